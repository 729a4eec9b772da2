"""Rubrics, assistants' marks and borrowed work, through the commands and the desk's own requests."""

import csv
import json
import random
import re

import pytest
from markupsafe import Markup

from autograder.common.markup import markdown
from autograder.marking.entries import handle_of
from autograder.reports.likeness import matches
from autograder.tasks.demo import completed
from autograder.tasks.desk import DOUBTS, Refused
from autograder.tasks.mark import open_desk
from autograder.tasks.problem_set import republish
from tests.helpers import (
    cell,
    command,
    edit_source,
    feedback,
    grade,
    grades,
    hand_in,
    labelled,
    mark,
    write_source,
)

ITEMS = "- 2 points: names the slope in units\n- 1 point: holds the others fixed\n- 1 point: claims no cause\n"
MODEL = (
    "Among restaurants with the same service rating, those rated one point higher for decor charge about two dollars "
    "more on average. That is a comparison of different places in a survey, and says nothing of what "
    "redecorating would do."
)
ESSAY = (
    "My estimate came out at 1.90, which I read as the gap between two otherwise similar dining rooms. The owner has "
    "used the bigger figure, where nice waiters and nice curtains get mixed up together, so I would tell her to wait."
)


@pytest.fixture
def hw(course, launcher, tmp_path):
    """A set of one essay, with ways to hand it in and mark it."""

    class Homework:
        def source(self, rubric=ITEMS):
            text = f"### BEGIN SOLUTION\n\n{MODEL}\n\n**Rubric.**\n\n{rubric}\n### END SOLUTION"
            heading = {"cell_type": "markdown", "metadata": {}, "source": "## 1. Advice\n\nAdvise the owner."}
            write_source(
                course, "hw", [heading, labelled(text, "essay", "markdown", grade=True, solution=True, points=4)]
            )

        def hand_in(self, **texts):
            notebooks = {student: json.loads(course.source("hw").read_bytes()) for student in texts}
            for student, text in texts.items():
                cell(notebooks[student], "essay")["source"] = text
            folder = tmp_path / f"in{len(list(tmp_path.iterdir()))}"
            grade(course, launcher, hand_in(folder, **notebooks), name="hw")

        def mark(self, ticked=None, score=None, adjustment=0, comment=""):
            desk = open_desk(course, "hw")
            queues = desk.overview({})["queues"]
            sheet = desk.answer(dict(zip(("handle", "question"), [*queues["essay"], *queues[DOUBTS]][0], strict=False)))
            entry = {"ticked": ticked, "adjustment": adjustment, "score": score, "comment": comment}
            desk.save(sheet | {"entry": entry})

        def row(self, student="a"):
            republish(course, "hw")
            return grades(course, "hw")[student]

        def packet(self, assistant):
            command("share", "hw", assistant, "--again", "--course", course.root)
            page = (course.results("hw") / "packets" / f"hw-{assistant}.html").read_text(encoding="utf-8")
            return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])

        def merge(self, packet, ticked, at="1", comment="", ok=True):
            entry = {"ticked": ticked, "adjustment": 0, "score": None, "comment": comment}
            marks = [answer | {"entry": entry, "outOf": 4, "madeAt": at} for answer in packet["answers"]]
            (tmp_path / "marks.json").write_text(json.dumps(packet | {"marks": marks}), encoding="utf-8-sig")
            return command("merge", "hw", tmp_path / "marks.json", "--course", course.root, ok=ok)

    (made := Homework()).source()
    return made


@pytest.mark.parametrize(
    ("rubric", "score"),
    [
        (ITEMS.replace("2 points", "1.5 points"), "2.5"),
        (ITEMS.replace("names the slope in units", "gives dollars for each rating").replace("2 p", "1 p"), ""),
        (ITEMS.replace("names the slope in units", "names the slope, in its units").replace("2 p", "1 p"), "2"),
        ("".join(reversed(ITEMS.replace("2 points", "0.5 points").splitlines(keepends=True))), "1.5"),
        (f"- 1 point: is new\n{ITEMS}", "3"),
        (ITEMS.replace("- 1 point: holds the others fixed\n", ""), "2"),
        (ITEMS.replace("- 1 point: holds the others fixed\n", "") + "- 1 point: is another thing\n", ""),
        (ITEMS.replace("1 point: holds", "one point: holds"), ""),
    ],
)
def test_a_rubric_edited_in_the_source_rescores_without_a_regrade(hw, rubric, score):
    hw.hand_in(a="Generated.")
    hw.mark([1, 2])
    hw.source(rubric)
    assert hw.row()["score"] == score
    hw.source()
    assert hw.row()["score"] == "3"


def test_a_rubric_keeps_its_shares_when_the_points_change(hw, course):
    hw.hand_in(a="Generated.")
    hw.mark([1], adjustment=0.5)
    edit_source(course, lambda notebook: cell(notebook, "essay")["metadata"]["nbgrader"].update(points=8), "hw")
    hw.hand_in(a="Generated.")
    assert hw.row()["score"] == "5"
    assert "+4" in feedback(course, "a", "hw") and "adjustment" in feedback(course, "a", "hw")


def test_deductions_and_a_prose_rubric(hw, course):
    hw.source("- -1 point: no units\n- -5 points: off the subject\n")
    hw.hand_in(a="Generated.")
    for ticked, score in (([], "4"), ([1], "3"), ([1, 2], "0"), (None, "")):
        hw.mark(ticked)
        assert hw.row()["score"] == score
    hw.source("Half for the slope; half for the caveat.\n")
    (question,) = open_desk(course, "hw").overview({})["questions"]
    assert (question["rubric"], "Half for the slope; half for the caveat." in question["notes"]) == ([], True)


@pytest.mark.parametrize(
    "wrong", [{"score": 4.5}, {"score": -1}, {"score": float("nan")}, {"score": "3"}, {"ticked": [9]}]
)
def test_a_mark_that_cannot_be_is_refused(hw, wrong):
    hw.hand_in(a="Generated.")
    with pytest.raises(Refused):
        hw.mark(**wrong)
    assert hw.row()["score"] == ""


@pytest.mark.parametrize(
    ("rubric", "score"),
    [("- -1 point: no units\n- 0.5 points: a bonus\n", "3"), ("- 4 points: no units\n", ""), ("Prose alone.\n", "")],
)
def test_a_rubric_that_changes_its_kind_never_makes_a_silent_zero(hw, rubric, score):
    hw.source("- -1 point: no units\n")
    hw.hand_in(a="Generated.")
    hw.mark([1])
    hw.source(rubric)
    assert hw.row()["score"] == score


def test_items_that_are_edited_after_a_change_of_points_count_as_written(hw, course):
    hw.source("- -1 point: no units\n")
    hw.hand_in(a="Generated.")
    hw.mark([1])
    desk = open_desk(course, "hw")
    sheet = desk.answer({"handle": desk.overview({})["queues"]["essay"][0][0], "question": "essay"})
    for rubric in ("- -1 point: no units\n", "- -2 points: no units\n"):
        hw.source(rubric)
        edit_source(course, lambda notebook: cell(notebook, "essay")["metadata"]["nbgrader"].update(points=8), "hw")
        hw.hand_in(a="Generated.")
        assert hw.row()["score"] == "6"
    with pytest.raises(Refused, match="changed elsewhere"):
        desk.save(sheet | {"entry": vars(sheet["entry"]) | {"ticked": []}})


def test_a_rubric_outside_the_solution_stops_a_release(hw, course):
    hw.source(f"### END SOLUTION\n**Rubric.**\n{ITEMS}### BEGIN SOLUTION")
    with pytest.raises(Exception, match="would go out to students"):
        command("release", "hw", "--course", course.root)


def test_a_mark_that_agreed_is_remembered(hw, course):
    hw.hand_in(a="Generated.")
    ann, bob = hw.packet("ann"), hw.packet("bob")
    hw.merge(ann, [1, 2])
    hw.merge(bob, [1, 3], comment="Good.")
    hw.merge(ann, [1], at="2", comment="On second thoughts.")
    desk = open_desk(course, "hw")
    sheet = desk.answer({"handle": desk.overview({})["queues"][DOUBTS][0][0], "question": "essay"})
    assert [candidate["entry"].comment for candidate in sheet["candidates"]] == ["On second thoughts.", "Good."]
    assert "ann 2, bob 3" in hw.row()["notes"]
    hw.mark(score=4)
    assert "already" in hw.merge(bob, [1, 3], comment="Good.") and hw.row()["score"] == "4"


def test_formgrader_and_the_desk_take_turns(hw, course):
    hw.hand_in(a="Generated.")
    hw.mark([1])
    assert hw.row()["score"] == "2"
    mark(course, "a", "hw", essay=3.5)
    hw.source(ITEMS.replace("2 points", "1 point"))
    assert hw.row()["score"] == "3.5"


@pytest.mark.parametrize(("kind", "role"), [("code", "solution"), ("markdown", "solution"), ("markdown", "task")])
@pytest.mark.parametrize("text", ["x = 1", "# Start.\n### BEGIN SOLUTION\nx = 1\n### END SOLUTION"])
def test_a_rubric_made_at_the_desk_is_never_handed_out(course, launcher, tmp_path, kind, role, text):
    settings = {"task": True, "locked": True} if role == "task" else {"solution": True, "grade": True}
    question = labelled(text if role != "task" else "Do it.", "q", kind, points=2, **settings)
    write_source(course, "hw", [labelled("w = 1", "work", solution=True), question])
    notebook = json.loads(course.source("hw").read_bytes())
    notebook["cells"][0]["source"] += "\ny = 2"
    grade(course, launcher, hand_in(tmp_path / "in", a=notebook), name="hw")
    desk = open_desk(course, "hw")
    (before,) = desk.overview({})["questions"]
    desk.rubric(
        {"question": "q", "revision": before["rubricRevision"], "items": [{"id": 0, "points": 2, "text": "Secret"}]}
    )
    assert [item["text"] for item in open_desk(course, "hw").overview({})["questions"][0]["rubric"]] == ["Secret"]
    command("release", "hw", "--course", course.root)
    assert b"Secret" not in course.release("hw").read_bytes()


def test_assistants_who_disagree_and_one_who_thinks_again(hw):
    hw.hand_in(a="Generated.")
    ann, bob = hw.packet("ann"), hw.packet("bob")
    hw.merge(ann, [1], at="1")
    hw.merge(ann, [1, 2], at="2")
    assert "already" in hw.merge(ann, [1], at="1") and hw.row()["score"] == "3"
    hw.merge(bob, [1, 3])
    assert hw.row()["score"] == "3"
    assert "in dispute" in hw.merge(bob, [3], at="2", comment="Too vague.")
    assert (hw.row()["score"], "ann 3, bob 1" in hw.row()["notes"]) == ("", True)
    hw.mark(score=2)
    hw.merge(bob, [3], at="2")
    assert hw.row()["score"] == "2"
    hw.mark()
    assert "ann 3, bob 1" in hw.row()["notes"]


def test_a_file_from_a_packet_that_is_already_out_is_merged(hw, course, tmp_path):
    """Packets stay with assistants across upgrades, so this file's form and its digests must not change."""
    hw.hand_in(a="Generated.")
    saved_mark = {
        "handle": handle_of(course.secret(), "hw", "a"),
        "question": "essay",
        "seen": ["0123456789abcdef", "f16e58665245a9ff", "d7d35ee0ea3985b9"],
        "outOf": 4,
        "fromFull": False,
        "madeAt": "2027-01-02T10:00:00.000Z",
        "entry": {"ticked": [1, 3], "adjustment": -0.5, "score": None, "comment": "Nearly."},
    }
    origin = handle_of(course.secret(), "hw", "")
    saved = {"format": "mlr marks 1", "origin": origin, "set": "hw", "assistant": "ann", "marks": [saved_mark]}
    (tmp_path / "hw-ann-marks.json").write_text(json.dumps(saved))
    command("merge", "hw", tmp_path / "hw-ann-marks.json", "--course", course.root)
    assert hw.row()["score"] == "2.5"
    assert "Nearly." in feedback(course, "a", "hw")


def test_an_assistants_mark_on_an_answer_that_has_changed(hw):
    hw.hand_in(a="Generated.")
    packet = hw.packet("ann")
    hw.hand_in(a="Generated again.")
    assert "since changed" in hw.merge(packet, [1, 2, 3])
    assert (hw.row()["score"], "marked 4 of 4" in hw.row()["notes"]) == ("", True)


@pytest.mark.parametrize("change", [{"origin": "another"}, {"format": "other"}, {"assistant": None}])
def test_a_file_of_marks_from_elsewhere_is_refused(hw, change):
    hw.hand_in(a="Generated.")
    with pytest.raises(Exception, match="Nothing was changed"):
        hw.merge(hw.packet("ann") | change, [1])
    assert hw.row()["score"] == ""


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("$1.90 against $2.49", "$1.90 against $2.49"),
        ("From $5-$6, or $7/$8.", "From $5-$6, or $7/$8."),
        ("1.90$ against 2.49$, or US$ 3 and US$ 4", "1.90$ against 2.49$, or US$ 3 and US$ 4"),
        (
            r"It is $1.90, so $\beta_1 = 1.9$ and not $2.49 ($\hat\gamma$).",
            "It is $1.90, so [β1=1.9] and not $2.49 ([γ^]).",
        ),
        (r"$2\sigma$ and $1 - R^2$ and $ x + y $ and $$3 x$$", "[2σ] and [1−R2] and [x+y] and [3x]"),
        (r"$0 \le h \text{ for all rows} \le 1$", "[0≤h for all rows≤1]"),
        (r"$\$1.90$ and $$\begin{aligned}a&=b\\c&=d\end{aligned}$$", "[$1.90] and [a=bc=d]"),
    ],
)
def test_prices_stay_as_typed_and_formulas_are_typeset(text, shown):
    """In `shown`, each typeset formula is in square brackets."""
    html = re.sub(r"<math[^>]*>", "[", markdown(text)).replace("</math>", "]")
    assert " ".join(Markup(html).striptags().split()) == shown


def test_borrowed_prose_is_noted_for_the_instructor_alone(hw, course):
    edited = ESSAY.upper().replace("1.90", "1.87").replace("CURTAINS", "chairs")
    hw.hand_in(
        a=ESSAY, b=f"Here goes. {edited}", c=MODEL, d="It is not causal.", e="It is not causal.", f="YOUR ANSWER HERE"
    )
    notes = {student: hw.row(student)["notes"] for student in "abcde"}
    assert "like that of b" in notes["a"] and "like that of a" in notes["b"] and "model answer" in notes["c"]
    assert notes["d"] == notes["e"] == ""
    assert {hw.row(student)["status"] for student in "abcde"} == {"needs_marking"}
    assert "like" not in feedback(course, "b", "hw")
    report = (course.results("hw") / "report.html").read_text(encoding="utf-8")
    assert "<mark>My estimate came out" in report and "1. Advice" in report
    assert all(f"feedback/{student}/hw" in report for student in "abcdef")
    assert "feedback/f/" in report.partition("Handed in a blank")[2].partition("<h2>")[0]


def test_answers_built_from_stock_sentences_are_not_noted_but_a_ring_is():
    rng = random.Random(1)
    stock = re.split(r"(?<=[.,]) ", f"{MODEL} {ESSAY}")

    def own_words():
        return " ".join("".join(rng.choices("abcdefgh", k=5)) for _ in range(12))

    texts = {f"s{i}": " ".join([*rng.sample(stock, 5), own_words()]) for i in range(300)}
    ring = own_words() + own_words() + own_words()
    found = matches(texts | {f"r{i}": ring for i in range(40)}, "", "")
    assert {match.author for match in found} == {f"r{i}" for i in range(1, 40)}


def test_data_from_an_id_that_is_not_ones_own(course, launcher, tmp_path):
    used = {"a": "worked-example", "b": "C", "c": "mine", "d": "d", "e": "nickname"}
    work = {who: completed(course, "ps6", {"student_id": f"student_id = {text!r}"}) for who, text in used.items()}
    grade(course, launcher, hand_in(tmp_path / "in", **work), name="ps6")
    notes = {student: row["notes"] for student, row in grades(course, "ps6").items()}
    assert "worked example" in notes["a"] and "another student's id" in notes["b"]
    assert notes["c"] == notes["d"] == notes["e"] == ""
    assert any("<img" in question["model"] for question in open_desk(course, "ps6").overview({})["questions"])


def test_a_derivation_that_cannot_be_followed_waits_for_a_person(course, launcher, tmp_path):
    start = "E[beta_hat] = W E[Y]\n= W X beta  # A1\n"
    answer = 'derive_mean = """{}"""'.format
    cells = [
        labelled("from autograder import check", "setup", locked=True),
        labelled(f"### BEGIN SOLUTION\n{answer(start + '= beta')}\n### END SOLUTION", "answer", solution=True),
        labelled('check("derive_mean", derive_mean)', "proof", grade=True, points=4),
    ]
    write_source(course, "hw", cells)
    endings = {
        "wordy": "= beta, because the inverse cancels.",
        "unreadable": "= Idn beta",
        "unsaid": "The inverse cancels, and we are left with the true coefficients.",
        "false": "= 2 beta, because the inverse cancels.",
        "unfinished": "",
    }
    for student, ending in endings.items():
        notebook = json.loads(course.source("hw").read_bytes())
        cell(notebook, "answer")["source"] = answer(start + ending)
        hand_in(course.submitted("hw", student).parent, hw=notebook)
    grade(course, launcher, name="hw")
    scores = {"wordy": "4", "unreadable": "", "unsaid": "", "false": "0", "unfinished": "0"}
    assert {student: row["score"] for student, row in grades(course, "hw").items()} == scores
    assert "Waiting for the marker" in feedback(course, "unreadable", "hw")

    def exported():
        sheet = tmp_path / "sheet.csv"
        sheet.write_text("Student,ID,hw (1)\n" + "".join(f"{student},{student},\n" for student in endings))
        command("export", "hw", "--to", "canvas", "--sheet", sheet, "--course", course.root)
        rows = csv.DictReader((course.results("hw") / "hw-canvas.csv").read_text("utf-8-sig").splitlines())
        return {row["ID"]: row["hw (1)"] for row in rows if row["ID"]}

    assert exported() == {"wordy": "4", "false": "0", "unfinished": "0"}
    desk = open_desk(course, "hw")
    for handle, question, *_ in desk.overview({})["queues"][DOUBTS]:
        sheet = desk.answer({"handle": handle, "question": question})
        assert "cannot follow all of this derivation" in str(sheet) and "The rule for means" in str(sheet)
        desk.save(sheet | {"entry": {"ticked": None, "adjustment": 0, "score": 3, "comment": ""}})
    assert exported() == scores | {"unreadable": "3", "unsaid": "3"}
