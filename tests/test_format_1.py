"""A course that release 0.1.0 made, graded and marked opens whole. data/make_format_1.py says what is in it."""

import json
import zipfile
from pathlib import Path

import pytest

from autograder.common.errors import CourseError
from autograder.migrations import format_1 as migration
from autograder.storage.course import Course
from autograder.tasks.problem_set import republish
from autograder.tasks.record import course_limits
from tests.helpers import command, download, feedback, gradebook, grades, mark, set_points, snapshot

pytestmark = pytest.mark.usefixtures("shared_launcher")


@pytest.fixture
def old(tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "data" / "format-1.zip") as archive:
        archive.extractall(tmp_path / "old")
    return Course(tmp_path / "old")


def run(course, *arguments):
    return command(*arguments, "--course", course.root)


def everything(course):
    """Every row of grades, except that of student 103, whose extension no longer cancels Canvas's LATE marker."""
    rows = {(name, student): row for name in ("ps1", "extra") for student, row in grades(course, name).items()}
    del rows["ps1", "103"]
    return rows


def test_it_opens_with_the_same_grades_before_and_after_a_regrade(old):
    before = everything(old)
    files = snapshot(old.records)
    _, _, after_heading = run(old, "history", "ps1", "101").partition("Final grades that changed:\n")
    change, _, _ = after_heading.partition("\nps1: ")
    assert change.startswith("  ps1, Sample 103 (103): from 22.5 of 24 to no final grade (needs_marking). Canvas marks")
    assert "\n" not in change and everything(old) == before
    for name in ("ps1", "extra"):
        assert "Final grades" not in run(old, "grade", name)  # which imports the course's own exercise
    assert everything(old) == before

    for student in ("101", "102", "103", "105", "106"):
        assert feedback(old, student).count(f"Generated comment for {student}.") == 2
    assert course_limits(old).step_seconds == 40
    assert "waived" in run(old, "extend", "ps2", "101")
    assert set(files.values()) <= set(snapshot(old.records).values())
    assert not list(old.records.glob("results/*"))
    with gradebook(old) as book:
        assert book.find_submission("ps1", "101").score == 23


def test_earlier_files_are_attempts_that_can_be_chosen(old):
    run(old, "grade", "ps1")
    assert f"Kept as {Path('.mlr/earlier/ps1/107')}" in run(old, "history", "ps1", "107")
    run(old, "choose", "ps1", "107", "1")
    assert grades(old)["107"]["score"] == "22.5"


def test_the_old_download_does_not_undo_an_old_correction(old, tmp_path):
    (replaced,) = old.earlier("ps1", "106").iterdir()
    first = download(tmp_path / "first.zip", {"emailed_106_9006_ps1.ipynb": replaced.read_bytes()})
    run(old, "grade", "ps1", first)
    assert grades(old)["106"]["score"] == "22.5"


def test_a_group_that_was_taken_for_the_number_in_its_name_keeps_its_marks(old, tmp_path):
    path = old.records / "results" / "ps1" / "101.jsonl"
    path.write_text(
        path.read_text().replace("marked_101_9001_", "team_101_9001_77777_", 1).replace("marked_101", "team_101")
    )
    work = {"team_101_9001_77777_ps1.ipynb": old.submitted("ps1", "101").read_bytes()}
    run(old, "grade", "ps1", download(tmp_path / "in.zip", work))
    assert ("101" in grades(old), grades(old)["9001"]["score"]) == (False, "23")


def test_marks_and_points_that_the_old_release_had_yet_to_publish(old):
    mark(old, "104", advice_to_owner=2)
    set_points(old, advice_to_owner=8)
    assert "Sample 101 (101): from 23 of 24 to 26 of 28" in run(old, "grade", "ps1")
    assert grades(old)["104"]["advice_to_owner"] == "4"


def test_an_extension_that_was_stored_under_a_name_now_applies(old):
    path = old.records / "deadlines" / "ps1.json"
    deadline = json.loads(path.read_text())
    deadline["extensions"]["Sample 102"] = "waived"
    path.write_text(json.dumps(deadline))
    assert "from 18.6 of 24 to 21 of 24" in run(old, "grade", "ps1")


@pytest.mark.parametrize(
    "step", ["_back_up", "_add_marks", "_require_same_grades", "_add_published_grades", "_archive", "migrate_limits"]
)
def test_an_interruption_loses_nothing(old, monkeypatch, step):
    before = everything(old)
    real = getattr(migration, step)

    def then_die(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(migration, step, then_die)
        republish(old, "ps1")
    republish(old, "ps1")
    assert everything(old) == before
    assert run(old, "history", "ps1", "101").count("Marked price_plot") == 1


def test_the_old_files_stay_if_the_record_would_differ(old, monkeypatch):
    before = snapshot(old.records / "results")
    monkeypatch.setattr(migration, "_add_marks", lambda *_: None)
    with pytest.raises(CourseError, match="would differ in .*price_plot"):
        republish(old, "ps1")
    assert snapshot(old.records / "results") == before


@pytest.mark.parametrize(("text", "message"), [('{"format": 7}\n{}', "in format 7"), ("{cut", "is damaged")])
def test_a_result_that_cannot_be_read_is_refused(old, text, message):
    (old.records / "results" / "ps1" / "103.jsonl").write_text(text)
    with pytest.raises(CourseError, match=message):
        republish(old, "ps1")
