"""Write format-2.zip: a small course, with a generated class, that release 0.2.0 makes, grades and marks.

In a checkout of that release (commit 0f3e299), with its environment: PYTHONPATH=$PWD python THIS_FILE OUT.zip
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from autograder.course import Course
from autograder.files import zipped
from autograder.marking.entries import handle_of
from autograder.tasks.demo import completed
from autograder.tasks.mark import open_desk
from tests.helpers import command, download, gradebook, labelled, mark, write_source

RUBRIC = "- 2 points: names the slope\n- 1 point: holds the others fixed\n- 1 point: claims no cause\n"
folder = Path(tempfile.mkdtemp())
course = Course(folder / "course")
command("init", course.root)
for name in set(course.problem_sets()) - {"ps2"}:
    shutil.rmtree(course.source(name).parent)
    shutil.rmtree(course.root / "release" / name)


def run(*arguments):
    print(command(*arguments, "--course", course.root))


def write_set(name, essay_points=4, rubric=RUBRIC):
    """The answer x is its own score, out of 6."""
    model = f"### BEGIN SOLUTION\nModel.\n\n**Rubric.**\n\n{rubric}\n### END SOLUTION"
    cells = [
        labelled("### BEGIN SOLUTION\nx = 6\n### END SOLUTION", "answer", solution=True),
        labelled("x", "test", grade=True, points=6),
        labelled(model, "essay", "markdown", grade=True, solution=True, points=essay_points),
    ]
    write_source(course, name, cells)


def work(x, essay):
    cells = [labelled(f"x = {x}", "answer", solution=True), labelled("x", "test", grade=True)]
    return {"cells": [*cells, labelled(f"Generated answer {essay}.", "essay", "markdown", solution=True)]}


def grade(name, files, *options):
    run("grade", name, download(folder / "in.zip", files), *options)


def table(text):
    (folder / "table.csv").write_text(text)
    return folder / "table.csv"


def at_desk(name, student, ticked, comment=""):
    desk = open_desk(course, name)
    sheet = desk.answer({"handle": handle_of(course.secret(), name, student), "question": "essay"})
    desk.save(sheet | {"entry": {"ticked": ticked, "adjustment": 0, "score": None, "comment": comment}})


def packet(name, assistant):
    run("share", name, assistant)
    page = (course.results(name) / "packets" / f"{name}-{assistant}.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def merge(name, sent, ticked, comment):
    entry = {"ticked": ticked, "adjustment": 0, "score": None, "comment": comment}
    marks = [answer | {"entry": entry, "outOf": 4, "madeAt": "1"} for answer in sent["answers"]]
    (folder / "marks.json").write_text(json.dumps(sent | {"marks": marks}))
    run("merge", name, folder / "marks.json")


def blackboard(student, day):
    return f"HW_{student}_attempt_2027-02-{day:02}-11-00-00_hw.ipynb"


# Pairs, decisions and assistants.
write_set("hw")
run("release", "hw", "--due", "2027-02-01 12:00 America/New_York")
run("late", "hw", "--per-day", "10")
run("extend", "hw", "promised", "--days", "1")
days = {"plain": 1, "holder": 1, "extended": 4, "chosen": 1, "excused": 1, "gone": 1, "settled": 1, "open": 1}
days |= {"twice": 1, "undone": 1, "first": 1, "second": 1}
roster = "id,name\n" + "".join(f"{who},Sample {who}\n" for who in [*days, "partner", "mate", "ex", "absent"])
first = {blackboard(student, day): work(5, student) for student, day in days.items()}
grade("hw", first, "--roster", table(roster), "--timeout", "40")
for student in days.keys() - {"settled", "open"}:
    at_desk("hw", student, [1, 2], f"Generated comment for {student}.")
packets = [packet("hw", assistant) for assistant in ("ann", "bob")]
merge("hw", packets[0], [1], "Generated comment by ann.")
merge("hw", packets[1], [1, 3], "Generated comment by bob.")
at_desk("hw", "settled", [1, 2, 3], "Generated comment by ann.")
grade("hw", {blackboard("chosen", 2): work(1, "chosen"), blackboard("twice", 3): work(5, "twice")})
run("choose", "hw", "chosen", "1")
run("excuse", "hw", "excused")
run("withdraw", "hw", "gone", "--all-sets")
run("pair", "hw", "holder", "partner")
run("pair", "hw", "first", "second")
run("pair", "hw", "undone", "ex")
run("pair", "hw", "ex", "--undo")
run("extend", "hw", "extended", "--days", "3")
run("pair", "hw", "extended", "mate")
run("extend", "hw", "mate", "--days", "1")
with gradebook(course) as book:
    book.find_grade("essay", "hw", "hw", "plain").extra_credit = 0.5
    book.db.commit()
run("grade", "hw")

# A rubric that gained an item after its question's points had changed.
write_set("rubric")
grade("rubric", {"plain.ipynb": work(6, "plain")})
at_desk("rubric", "plain", [1, 2, 3])
write_set("rubric", 8)
run("grade", "rubric")
write_set("rubric", 8, RUBRIC + "- 1 point: gives an interval\n")
run("grade", "rubric")

# Anonymous work in Canvas, and one of the course's own sets.
run("late", "ps2", "--per-day", "10")
solved = completed(course, "ps2")
grade("ps2", {"anon_aB3x9_9001_ps2.ipynb": solved})
with gradebook(course) as book:
    waiting = [
        each.name for each in book.find_submission("ps2", "aB3x9").notebooks[0].grades if each.needs_manual_grade
    ]
mark(course, "aB3x9", "ps2", comment="Generated comment.", **dict.fromkeys(waiting, 1))
grade("ps2", {"sampleone_101_9001_ps2.ipynb": solved})

# Two sets in Moodle, each exported.
for name, participants in (("m1", (1, 2)), ("m2", (2, 1))):
    write_set(name, 0)
    people = list(zip(("One", "Two"), participants, (3, 6), strict=True))
    grade(name, {f"Sample {who}_{number}_assignsubmission_file/a.ipynb": work(x, who) for who, number, x in people})
    rows = "".join(f"Participant {number},Sample {who},{who}@example.org,,6\n" for who, number, _ in people)
    sheet = table(f"Identifier,Full name,Email address,Grade,Maximum Grade\n{rows}")
    run("export", name, "--to", "moodle", "--sheet", sheet)

files = {path.relative_to(course.root).as_posix(): path for path in sorted(course.root.rglob("*")) if path.is_file()}
Path(sys.argv[1]).write_bytes(zipped({name: path.read_bytes() for name, path in files.items()}))
