"""`mlr exam`: the plan, the papers and keys, and that an exam never changes by itself."""

import csv
import random
import re
import tomllib
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

from autograder.common.errors import CourseError
from autograder.exams.balancing import balanced_plan, read_lectures
from autograder.exams.drawing import seed_from
from autograder.exams.exam import to_json, version_from_json
from autograder.exams.folder import ExamFolder
from autograder.exams.pages import paper
from autograder.exams.plan import read_plan
from autograder.materials.route import optional_sections
from autograder.materials.skills import skills
from autograder.questions import Number, rendering
from autograder.questions.catalogue import find_drill
from autograder.storage.course import Course
from tests.helpers import command, snapshot

GUIDE = (Path(__file__).resolve().parents[1] / "docs/exams.md").read_text(encoding="utf-8")
PLAN = re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1]
OWN_DRILL = """
from autograder.questions import Question, drill, number

@drill("Doubling", minutes=6)
def doubling(rng):
    x = int(rng.integers(101, 10**6))
    return Question(f"Double {x}.", [number("What is it?", 2 * x, working="Add it to itself.")])
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    (tmp_path / "course/source").mkdir(parents=True)
    (tmp_path / "course/nbgrader_config.py").touch()
    Course(tmp_path / "course").secret()
    monkeypatch.chdir(tmp_path / "course")
    return tmp_path / "course"


@pytest.fixture
def folder(root):
    """With the guide's plan in it, and nothing drawn."""
    (root / "exams/midterm").mkdir(parents=True)
    (root / "exams/midterm/plan.toml").write_text(PLAN, encoding="utf-8")
    return ExamFolder(root / "exams/midterm")


def text_of(path):
    return unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", path.read_text(encoding="utf-8"), flags=re.DOTALL))


@pytest.mark.parametrize(
    ("lectures", "minutes"),
    [("1-7", 50), ("1-13", 90), ("1-16", 120), ("14-16", 45), ("1-3", 20), ("6", 20), ("4,8-9", 30)],
)
def test_a_plan_fills_the_time_and_covers_the_lectures_evenly(lectures, minutes):
    numbers = read_lectures(lectures)
    for seed in range(3):
        plan = tomllib.loads(balanced_plan("exam", numbers, minutes, random.Random(seed)))
        drills = [find_drill(question["drill"]) for question in plan["question"]]
        asked = [skills()[drill.name].lecture for drill in drills]
        assert 0.8 * minutes <= sum(drill.minutes for drill in drills) <= minutes
        assert asked == sorted(asked) and set(asked) <= set(numbers) and len(set(drills)) == len(drills)
        assert len(set(asked)) == min(len(numbers), len(drills))
        assert not {drill.see for drill in drills} & optional_sections()


@pytest.mark.parametrize("lectures", ["", "7-1", "1-99", "one", "1-", "1;2", "-3"])
def test_lectures_that_cannot_be_read_are_refused(lectures):
    with pytest.raises(CourseError, match="as in --lectures 1-7"):
        read_lectures(lectures)


@pytest.mark.parametrize(
    ("old", "new", "line", "phrase"),
    [
        ('"partial_f_from_printouts"', '"partial_f_from_printout"', 6, "Did you mean 'partial_f_from_printouts'"),
        ("points = 8", "points = 0", 7, "number above 0"),
        ("points = 8", "points = nan", 7, "number above 0"),
        ("points = 8", 'points = "8"', 7, "number above 0"),
        ("points = 8", "pionts = 8", 7, "Did you mean 'points'"),
        ("points = 8", "points = eight", 7, "Invalid value"),
        ("points = 6\n", "", 9, "Give the points"),
        ("minutes = 25", "minutes = 90", 2, "about 23 minutes, so they cannot fill 90"),
        ("minutes = 25", "minutes = 10", 2, "do not fit in 10"),
        ('"derive_covariance"', '"hat_matrix"', 11, "not a derivation"),
        ("points = 6", "points = 6\nanswer = '''Var[beta_hat]\n= sigma^2 X'X\n'''", 11, "not a right proof"),
        ("'''A colleague drops every predictor whose", '"$\\beta$"\n# ', 15, "backslashes of its maths"),
        (PLAN[PLAN.index("[[question]]") :], "", 1, "no questions, and so no points"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_faulty_plan_is_refused_with_its_line_and_nothing_is_written(folder, old, new, line, phrase):
    folder.plan.write_text(PLAN.replace(old, new), encoding="utf-8")
    with pytest.raises(CourseError, match=f"plan.toml, line {line}: .*{phrase}"):
        command("exam", "midterm")
    assert [path.name for path in folder.path.parent.rglob("*")] == ["midterm", "plan.toml"]


def test_a_plan_saved_on_windows_is_the_same_plan(folder):
    command("exam", "midterm", "--versions", 1)
    folder.plan.write_bytes(f"\ufeff# A comment\n{PLAN}".replace("\n", "\r\n").encode())
    assert "exists already" in command("exam", "midterm")


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--lectures", "0", "--minutes", 180], "cannot fill --minutes 180"),
        (["--lectures", "1-7", "--minutes", 1], "Allow more time"),
        (["--lectures", "1-7", "--versions", 10**12], "at most 5,000"),
        ([], "Say which lectures"),
    ],
)
def test_an_exam_that_cannot_be_made_leaves_nothing(root, arguments, phrase):
    with pytest.raises(CourseError, match=phrase):
        command("exam", "midterm", *arguments)
    assert not (root / "exams").exists()


def test_papers_have_the_questions_and_only_keys_have_the_answers(root, folder):
    command("exam", "midterm", "--versions", 3)
    source = folder.pages("papers", 1).read_text(encoding="utf-8")
    papers, keys, grid = text_of(folder.pages("papers", 1)), text_of(folder.pages("keys", 1)), text_of(folder.grid)
    secret, versions = Course(root).secret(), list(folder.read_versions())
    assert len({version.questions[0].text for version in versions}) == 3
    for version in versions:
        question = version.questions[0]
        seed = seed_from(secret, "midterm", 1, version.number, 1)
        assert question.text == find_drill(question.name).draw(seed).text and question.points == 8
        assert version_from_json(to_json(version)) == version
        statistic = question.parts[0]
        assert rendering.answer_text(statistic) in keys and rendering.with_minus(statistic.answer) in grid
        assert all(re.search(rf"{rendering.with_minus(wrong)}(: You| or )", keys) for wrong in statistic.mistakes)
        assert papers.count(f"Version {version.number}Page") == 4
        for path in folder.path.iterdir():
            assert str(seed) not in path.read_text("utf-8") and secret not in path.read_text("utf-8")
    assert "use a partial F-test" in keys and "An inverse cancels" in keys
    assert not re.search("use a partial F-test|inverse cancels|accepted|partial_f|seed", source)


def test_a_paper_is_the_same_whatever_the_answers_are(folder):
    """So nothing in it, even in its source, can tell of them."""
    command("exam", "midterm", "--versions", 1)
    exam, (version,) = folder.read_exam(), folder.read_versions()
    drawn = [find_drill(name).draw(1) for name in skills()]

    def blanked(part):
        other = {"answer": 0.0, "accepted": (0, 0)} if isinstance(part, Number) else {"answer": "z"}
        return replace(part, mistakes={}, working="", from_earlier=None, **other)

    without = [replace(each, parts=[*map(blanked, each.parts)], name="", title="", see="") for each in drawn]
    assert paper(exam, replace(version, questions=drawn)) == paper(exam, replace(version, questions=without))


def test_an_exam_changes_only_when_it_is_replaced(root, folder):
    (root / "exercises").mkdir()
    (root / "exercises/mine.py").write_text(OWN_DRILL)
    folder.plan.write_text(PLAN.replace("partial_f_from_printouts", "doubling"), encoding="utf-8")
    command("exam", "midterm", "--versions", 2)
    before = snapshot(folder.path)

    (root / "exercises/mine.py").write_text(OWN_DRILL.replace("Double {x}", "Find twice {x}"))
    assert "were not changed" in command("exam", "MidTerm", "--versions", 2)
    folder.pages("keys", 1).unlink()
    folder.plan.unlink()
    assert "written again" in command("exam", "midterm")
    for arguments in (["--versions", 3], ["--versions", 1], ["--lectures", "1-3"], ["--minutes", 30]):
        with pytest.raises(CourseError, match="was not changed.*--replace"):
            command("exam", "midterm", *arguments)
    assert snapshot(folder.path) == before

    folder.plan.write_text(folder.plan.read_text("utf-8").replace("points = 8", "points = 10"), encoding="utf-8")
    with pytest.raises(CourseError, match="has been edited"):
        command("exam", "midterm")
    assert "2 versions, 20 points" in command("exam", "midterm", "--replace")
    old, new = (text_of(path / "papers.html") for path in (folder.replaced / "1", folder.path))
    assert (folder.replaced / "1/keys.html").read_bytes() == before[folder.pages("keys", 1)]
    assert "edition 2" in new and not set(re.findall(r"twice (\d+)", new)) & set(re.findall(r"Double (\d+)", old))


def test_a_drill_that_fails_in_one_version_leaves_the_old_exam(root, folder):
    command("exam", "midterm", "--versions", 1)
    (root / "exercises").mkdir()
    (root / "exercises/mine.py").write_text(OWN_DRILL)
    first = find_drill("doubling", root).draw(0).parts[0].answer // 2
    (root / "exercises/mine.py").write_text(OWN_DRILL.replace("    return", f"    assert x == {first}\n    return"))
    folder.plan.write_text(PLAN.replace("partial_f_from_printouts", "doubling"), encoding="utf-8")
    before = snapshot(root / "exams")
    with pytest.raises(CourseError, match="'doubling' failed with seed .*Nothing was written"):
        command("exam", "midterm", "--replace", "--versions", 14)
    assert snapshot(root / "exams") == before


def test_a_late_joiner_gets_a_paper_and_names_stay_text(root, folder):
    roster = root / "roster.csv"
    roster.write_text('id,name\n1001,<script>alert(1)</script>\n1002,"$x$ **b** ""}"""\n', encoding="utf-8")
    command("exam", "midterm", "--roster", roster)
    first = folder.pages("papers", 1).read_bytes()
    assert b"<script" not in first and '$x$ **b** "}"' in text_of(folder.pages("papers", 1))
    assert "<script>alert(1)</script>" in text_of(folder.grid)

    roster.write_text("id,name\n1000,Student C\n1002,Student B\n", encoding="utf-8")
    with pytest.raises(CourseError, match="--add"):
        command("exam", "midterm", "--roster", roster)
    assert "papers-from-3.html" in command("exam", "midterm", "--roster", roster, "--add")
    assert folder.pages("papers", 1).read_bytes() == first and "Student C" in text_of(folder.pages("papers", 3))
    assert [version.student.id for version in folder.read_versions()] == ["1001", "1002", "1000"]


def test_many_versions_are_split_into_files_and_do_not_depend_on_how_many_there_are(root, folder, monkeypatch):
    monkeypatch.setattr("autograder.tasks.exam.VERSIONS_PER_FILE", 5)
    command("exam", "midterm", "--versions", 2)
    first_two = list(folder.read_versions())
    for path in folder.made_files():
        path.unlink()
    command("exam", "midterm", "--versions", 12)
    assert list(folder.read_versions())[:2] == first_two
    assert set(re.findall(r"Version (\d+)", text_of(folder.pages("papers", 11)))) == {"11", "12"}


def test_damaged_questions_are_reported_and_never_drawn_again(folder):
    command("exam", "midterm", "--versions", 2)
    folder.questions.write_bytes(folder.questions.read_bytes()[:-100])
    before = snapshot(folder.path)
    with pytest.raises(CourseError, match="Line 3 .* is damaged"):
        command("exam", "midterm")
    assert snapshot(folder.path) == before

    folder.questions.unlink()
    with pytest.raises(CourseError, match="is missing, so nothing was changed"):
        command("exam", "midterm")
    assert "earlier papers" in command("exam", "midterm", "--replace", "--versions", 1)


def test_an_exam_names_the_lectures_that_it_has_no_time_for(root, monkeypatch):
    monkeypatch.chdir(root / "source")
    said = command("exam", "short", "--lectures", "4", "--lectures", "6,12", "--minutes", 10, "--versions", 1)
    assert "no question on these lectures" in said and "12." in said
    assert ExamFolder(root / "exams/short").read_exam().lectures == [4, 6, 12]


def test_a_learner_gets_a_fresh_mock_exam_each_time(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CourseError, match="neither a course nor a study folder"):
        command("exam", "--lectures", "14-16")
    command("study", "--no-launch")
    assert "Made mock-1: 1 version" in command("exam", "--lectures", "14-16", "--minutes", 20)
    monkeypatch.chdir(tmp_path / "mlr-study/lectures")
    assert "Made mock-2" in command("exam", "--lectures", "14-16", "--minutes", 20)
    first, second = (next(ExamFolder(path).read_versions()) for path in (tmp_path / "mlr-study/exams").iterdir())
    assert first != second and {skills()[question.name].lecture for question in first.questions} == {14, 15, 16}


def test_every_command_in_the_teaching_plan_makes_an_exam():
    plan = (Path(__file__).resolve().parents[1] / "docs/plan.md").read_text(encoding="utf-8")
    commands = re.findall(r"mlr exam (\w+) --lectures (\S+) --minutes (\d+)", plan)
    assert commands
    for name, lectures, minutes in commands:
        text = balanced_plan(name, read_lectures(lectures), int(minutes), random.Random(0))
        assert read_plan(text, "plan.toml", None).minutes == int(minutes)


def test_a_class_goes_from_papers_to_a_canvas_sheet(root, folder):
    sheet = root / "gradebook.csv"
    sheet.write_text(
        "Student,ID,SIS User ID,SIS Login ID,Section,Midterm (72)\n    Points Possible,,,,,36\n"
        '"A, Student",11,1001,a1,1,\n"B, Student",12,1002,b2,1,\n"Student, Test",99,,x,1,\n'
    )
    assert "2 versions, 18 points" in command("exam", "midterm", "--roster", sheet)
    for system, name in (("moodle", "midterm-moodle.xml"), ("Canvas", "midterm-canvas.zip")):
        assert "not been tried on a live" in command("exam", "midterm", "--to", system)
        assert b"Student" not in (folder.path / name).read_bytes()

    (root / "marks.csv").write_text("id,score\n11,18\n21,4.5\n")
    with pytest.raises(CourseError, match="Row 3, 21: No student has this id"):
        command("scores", "midterm", "marks.csv")
    (root / "marks.csv").write_text("id,score\n11,18\n12,4.5\n")
    assert "out of 18" in command("scores", "midterm", "marks.csv")
    command("totals")
    totals = csv.DictReader((root / "results/totals.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {row["student"]: float(row["percent"]) for row in totals} == {"11": 100, "12": 25}
    command("export", "midterm", "--to", "canvas", "--sheet", sheet)
    exported = csv.DictReader((root / "results/midterm/midterm-canvas.csv").read_text("utf-8-sig").splitlines())
    assert {row["ID"]: row["Midterm (72)"] for row in exported if row["ID"]} == {"11": "36", "12": "9"}

    folder.plan.write_text(PLAN.replace("points = 8", "points = 10"), encoding="utf-8")
    command("exam", "midterm", "--replace")
    with pytest.raises(CourseError, match="have been replaced, and are out of 20"):
        command("scores", "midterm", "marks.csv")


def test_a_short_exam_has_a_question_on_every_lecture():
    for seed in range(40):
        plan = tomllib.loads(balanced_plan("exam", [14, 15, 16], 20, random.Random(seed)))
        assert {skills()[question["drill"]].lecture for question in plan["question"]} == {14, 15, 16}
