"""Every problem set gives its solutions full marks and its blank 0, under both graders, and releases no secret."""

import json
import re

import pytest

from autograder import check, materials
from autograder.exercises import catalogue
from autograder.notebooks.assignment import read_assignment
from autograder.notebooks.handout import cut
from autograder.tasks.demo import completed
from tests.answers import BY_FOLDER
from tests.helpers import auto_scores, copy_course, grade, grades, hand_in, nbgrader

NAMES = [path.stem for path in materials.problem_sets()]
each_set = pytest.mark.parametrize("name", NAMES)


def load_assignment(course, name):
    return read_assignment(name, course.source(name).read_bytes(), course.release(name).read_bytes())


def submit_solutions_and_blank(course, name):
    hand_in(course.submitted(name, "right").parent, **{name: completed(course, name)})
    hand_in(course.submitted(name, "blank").parent, **{name: course.release(name).read_bytes()})


def assert_full_marks_and_zero(course, name):
    questions = load_assignment(course, name).questions
    assert auto_scores(course, "right", name) == {
        q.grade_id: None if q.is_marked_by_hand else q.points for q in questions
    }
    assert auto_scores(course, "blank", name) == {q.grade_id: 0 for q in questions}


@pytest.fixture(scope="module")
def graded_by_stock(new_course, tmp_path_factory):
    course = copy_course(new_course, tmp_path_factory.mktemp("stock") / "course")
    for name in NAMES:
        submit_solutions_and_blank(course, name)
    nbgrader(course.root, "autograde", "*")
    return course


@each_set
def test_under_stock_nbgrader(graded_by_stock, name):
    assert_full_marks_and_zero(graded_by_stock, name)


@each_set
def test_under_mlr_grade(course, launcher, name):
    submit_solutions_and_blank(course, name)
    run = grade(course, launcher, name=name)
    assert_full_marks_and_zero(course, name)
    assert grades(course, name)["blank"]["status"] == "graded"
    assert not [each for each in run.publication.summaries if each.concerns or each.repairs]


@each_set
def test_the_handout_holds_no_solution_or_hidden_check(new_course, name):
    def text(path):
        return "\n".join("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"])

    secrets = re.findall(r"### BEGIN (?:SOLUTION|HIDDEN TESTS)\n(.*?)### END", text(new_course.source(name)), re.DOTALL)
    lines = {line.strip() for secret in secrets for line in secret.splitlines() if len(line.strip()) > 15}
    assert lines
    for handout in (text(new_course.release(name)), cut(new_course.source(name)).handout.decode()):
        assert not [line for line in lines if line in handout]


@each_set
def test_every_question_has_its_help_and_gives_no_solution_away(new_course, name):
    for question in load_assignment(new_course, name).questions:
        assert "Rubric" in question.source or not question.is_marked_by_hand, f"{question.grade_id} needs a rubric"
        for exercise in (catalogue()[call.name] for call in question.checks):
            assert exercise.hints, f"{question.grade_id} needs hints"
            assert exercise.mistakes or exercise.derivation, f"{question.grade_id} needs a Mistake"
            assert not exercise.solution, f"{question.grade_id} would show its solution to students"


@each_set
def test_another_problem_set_is_unreadable(course, launcher, tmp_path, name):
    others = {other: completed(course, other) for other in NAMES if other != name}
    grade(course, launcher, hand_in(tmp_path / "in", **others), name)
    assert {(row["status"], row["auto_score"]) for row in grades(course, name).values()} == {("unreadable", "")}


def test_ps6_follows_the_id_and_flags_a_shared_one(course, launcher, tmp_path):
    def using(student_id):
        return completed(course, "ps6", {"student_id": f"student_id = {student_id!r}", "my_violation-answer": ""})

    typed = completed(course, "ps6", {"student_id": "student_id = 7", "my_model_f-answer": "my_model_f = 250.0"})
    grade(course, launcher, hand_in(tmp_path / "in", a=using("S1"), b=using(" s1"), c=using(2), d=typed), "ps6")
    rows = grades(course, "ps6")
    assert [rows[student]["auto_score"] for student in "abc"] == ["15"] * 3
    assert rows["d"]["my_model_f"] == "0"
    assert "same id (s1) as b" in rows["a"]["notes"]
    assert "same id (s1) as a" in rows["b"]["notes"]
    assert "same id" not in rows["c"]["notes"]


@pytest.mark.parametrize(
    ("proof", "credit"), [*((each, 1) for each in BY_FOLDER["ps7"].PROOFS), *BY_FOLDER["ps7"].FAULTY_PROOFS]
)
def test_proofs_of_the_variance_under_wrong_weights(proof, credit):
    assert check("derive_misweighted_variance", proof).credit == credit
