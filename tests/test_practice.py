"""`practice()` from code, the record of attempts, and how the next skill is chosen."""

import random
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import nbformat
import pytest

from autograder import drills, practice
from autograder.materials.route import SOURCE, stages
from autograder.materials.skills import skills
from autograder.questions.drill import DrillError, mistake_name
from autograder.student.practice_record import PracticeAttempt, read_attempts
from autograder.student.schedule import histories, next_skill
from tests.helpers import command

NAME = "partial_f_from_printouts"
START = datetime(2030, 1, 1, 12, tzinfo=UTC)


@pytest.fixture
def study(tmp_path, monkeypatch, shared_launcher):
    command("study", tmp_path / "study", "--no-launch")
    monkeypatch.chdir(tmp_path / "study/lectures")
    return (tmp_path / "study").resolve()


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def key(question):
    return [part.answer for part in question.parts]


def state(folder):
    return histories(read_attempts(folder))[NAME].in_words(datetime.now(UTC))


def test_every_lecture_has_drills_and_ends_with_them():
    for stage in stages():
        if not stage.is_problem_set:
            assert drills(stage.number)
            text = (SOURCE / stage.folder / "text.md").read_text(encoding="utf-8")
            assert re.search(r"<!-- practice -->\n\n\*\*Next:\*\*(?:.+\n)*.+\Z", text.strip())


def test_a_seed_gives_one_question_and_no_seed_a_fresh_one(capsys):
    assert practice(NAME, seed=3) == practice(NAME, seed=3) != practice(NAME, seed=4)
    assert practice(7, seed=3) == practice("7", seed=3)
    random.seed(0)
    first = practice(NAME)
    random.seed(0)
    assert practice(NAME) != first == eval(repr(first))
    assert "Residual standard error" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("what", "seed", "phrase"),
    [(99, None, "from 0 to"), (True, None, "from 0 to"), (7.5, None, "from 0 to"), ("partial_f_from_printout", 1, NAME)]
    + [(7, -1, "whole number"), (7, "x", "whole number")],
)
def test_a_bad_request_says_what_to_give(what, seed, phrase):
    with pytest.raises(DrillError, match=phrase):
        practice(what, seed=seed)


def test_check_returns_a_verdict_that_names_the_mistake(capsys):
    question = practice(NAME, seed=3)
    wrong, explanation = next(iter(question.parts[0].mistakes.items()))
    verdict = question.check(wrong, question.parts[1].answer)
    assert (bool(verdict), verdict.outcome, verdict.credit) == (False, "recognised mistake", 0.25)
    assert explanation in verdict.message and "Reread lecture 7, The partial F-test." in capsys.readouterr().out
    assert question.check(*key(question)).is_right


def test_only_a_first_readable_try_counts(tmp_path):
    question = practice(NAME, seed=1)
    f, letter = key(question)
    marker = tmp_path / "ran"
    for answers in [(f"open('{marker}', 'w')", letter), (f, "z"), (f,), (f, None), (None, None), (1, 2, 3)]:
        assert not question.check(*answers)
    assert (state(tmp_path), marker.exists()) == ("new", False)
    for _ in range(3):
        question.check(f, letter)
    question.solution()
    assert state(tmp_path) == "shaky, 1 of 3 right in a row"

    for seed in (2, 3):
        question = practice(NAME, seed=seed)
        question.check(*key(question))
    assert state(tmp_path) == "secure"
    practice(NAME, seed=4).solution()
    question = practice(NAME, seed=4)
    assert question.check(*key(question)) and state(tmp_path) == "shaky, 0 of 3 right in a row"


@pytest.mark.parametrize(
    "damage", [b"\xff\xfe\0garbage", b'{"drill": "x", "se', b"[]\n", b'{"drill": 1}\n', b"[" * 10**5]
)
def test_a_damaged_record_is_kept_and_practice_goes_on(tmp_path, damage):
    record = tmp_path / ".mlr-practice.jsonl"
    for seed in (1, 2, 3):
        question = practice(NAME, seed=seed)
        question.check(*key(question))
        if seed == 1:
            damaged = record.read_bytes() + damage
            record.write_bytes(damaged)
    assert (state(tmp_path), record.read_bytes()) == ("secure", damaged)
    assert practice().name in drills(7)


def test_a_record_that_cannot_be_written_lasts_while_python_runs(tmp_path, capsys):
    (tmp_path / ".mlr-practice.jsonl").symlink_to(tmp_path / "no folder/record")
    question = practice(NAME, seed=1)
    assert question.check(*key(question))
    assert "cannot be saved" in capsys.readouterr().out and state(tmp_path) == "shaky, 1 of 3 right in a row"


def attempt(name, day, is_right):
    time = (START + timedelta(days=day)).isoformat()
    return PracticeAttempt(drill=name, seed=random.getrandbits(60), time=time, is_right=is_right)


@pytest.mark.parametrize(
    ("days_right", "gap"), [([0, 0, 0], 2), ([0, 0, 0, 0], 2), ([0, 0, 0, 2], 4), ([0, 0, 0, 2, 6], 8)]
)
def test_the_gap_before_a_review_grows(days_right, gap):
    history = histories([attempt(NAME, day, True) for day in days_right])[NAME]
    due = START + timedelta(days=days_right[-1] + gap)
    assert history.is_due(due) and not history.is_due(due - timedelta(hours=1))


def test_missed_skills_come_first_and_learnt_ones_come_back():
    everything = list(skills().values())
    missed, learnt = everything[0], everything[-1]
    attempts = [attempt(missed.name, 0, False), *(attempt(learnt.name, 0, True) for _ in range(3))]

    def chosen(day, last_shown=None):
        rng = random.Random(0)
        now = START + timedelta(days=day)
        return Counter(next_skill(everything, attempts, last_shown, now, rng) for _ in range(500))

    assert chosen(0)[missed] > 300 and chosen(0)[learnt] < 15 and chosen(3)[learnt] > 100
    assert missed.lecture not in {skill.lecture for skill in chosen(0, last_shown=missed)}


def edit(path):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("1 + 1"))
    nbformat.write(notebook, path)


def test_practice_keeps_to_the_lectures_that_have_been_started(study):
    def lectures():
        return {skills()[practice().name].lecture for _ in range(12)}

    assert lectures() == {0}
    edit(study / "lectures/06-t-tests-and-intervals.ipynb")
    edit(study / "lectures/08-r-squared.ipynb")
    assert lectures() == {6, 8}
    edit(study / "assignments/ps1.ipynb")
    assert {6, 8} != lectures() <= {0, 1, 2, 3, 6, 8}


def test_progress_shows_each_skill_and_the_most_frequent_mistakes(study):
    assert f"All {len(drills())} skills are new" in command("check", study, ok=False)
    for seed, position in [(1, 1), (2, 0), (3, 0)]:
        question = practice(NAME, seed=seed)
        wrong, explanation = list(question.parts[0].mistakes.items())[position]
        question.check(wrong, None)
        question.check(wrong, None)
    before = (study / ".mlr-practice.jsonl").read_bytes()
    lecture = nbformat.read(study / "lectures/00-start-here.ipynb", 4)
    lecture.cells[1:] = [
        nbformat.v4.new_code_cell(f"from autograder import practice\npractice('{NAME}').check(1, 'a')")
    ]
    nbformat.write(lecture, study / "lectures/00-start-here.ipynb")

    shown = command("check", study, ok=False)
    assert re.search(rf"◐  7  {NAME} +shaky, 0 of 3", shown) and re.search(rf"○  0  {drills(0)[0]} +new", shown)
    assert f"frequent mistakes:\n  2 × {mistake_name(explanation)} ({NAME})\n  1 × " in shown
    assert (study / ".mlr-practice.jsonl").read_bytes() == before
