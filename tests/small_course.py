"""A course of small generated problem sets, driven through the commands. An answer `x` is its own score."""

import csv
import json
import re

from autograder.tasks.mark import open_desk
from autograder.tasks.problem_set import republish
from tests.helpers import command, download, grades, labelled, new_cell, write_source

RUBRIC = "- 2 points: names the slope\n- 1 point: holds the others fixed\n- 1 point: claims no cause\n"
DUE = "2027-02-01 12:00 UTC"


def work(x, essay=None, note=""):
    cells = [labelled(f"x = {x}", "answer", solution=True), labelled("x", "test", grade=True)]
    if note:
        cells.insert(0, new_cell(note, "markdown"))
    if essay:
        cells.append(labelled(essay, "essay", "markdown", solution=True))
    return {"cells": cells}


def blackboard(student, day):
    return f"HW_{student}_attempt_2027-02-{day:02}-11-00-00_hw.ipynb"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/hw.ipynb"


def worksheet(*rows, group=False):
    """Each row is the participant's number, name and email address, any group, and then the day of handing in."""
    lines = [f"Identifier,Full name,Email address,{'Group,' * group}Grade,Maximum grade,Last modified (submission)"]
    for number, *texts, day in rows:
        time = f'"Monday, {day} February 2027, 11:00 AM"' if day else "-"
        lines.append(f"Participant {number},{','.join(texts)},,10,{time}")
    return "\n".join(lines) + "\n"


class SmallCourse:
    def __init__(self, course, folder):
        self.course, self.folder, self.count = course, folder, 0

    def __call__(self, *arguments):
        """Run a command. A dict is a download, and text with lines is a CSV file."""
        return command(*map(self.as_file, arguments), "--course", self.course.root)

    def as_file(self, argument):
        self.count += 1
        if isinstance(argument, dict):
            return download(self.folder / f"{self.count}.zip", argument)
        if "\n" in str(argument):
            (self.folder / f"{self.count}.csv").write_text(argument, encoding="utf-8")
            return self.folder / f"{self.count}.csv"
        return argument

    def write(self, name, essay_points=None, rubric=RUBRIC):
        """Out of 10 or, with an essay, 6 and the essay's points."""
        points = 10 if essay_points is None else 6
        cells = [
            labelled(f"### BEGIN SOLUTION\nx = {points}\n### END SOLUTION", "answer", solution=True),
            labelled("x", "test", grade=True, points=points),
        ]
        if essay_points is not None:
            model = f"### BEGIN SOLUTION\nModel.\n\n**Rubric.**\n\n{rubric}\n### END SOLUTION"
            cells.append(labelled(model, "essay", "markdown", grade=True, solution=True, points=essay_points))
        write_source(self.course, name, cells)

    def penalise(self, name):
        self("release", name, "--due", DUE)
        self("late", name, "--per-day", "10")

    def email(self, name, student, notebook):
        path = self.folder / f"{student}.ipynb"
        path.write_text(json.dumps(notebook))
        return self("grade", name, path)

    def rows(self, name="q1"):
        republish(self.course, name)
        return grades(self.course, name)

    def scores(self, name="q1"):
        return {student: float(row["score"]) if row["score"] else None for student, row in self.rows(name).items()}

    def totals(self, *options):
        self.printed = self("totals", *options)
        return {row["student"]: row for row in self.table("totals.csv")}

    def percents(self, *options):
        return {student: row["percent"] for student, row in self.totals(*options).items()}

    def table(self, path):
        with (self.course.root / "results" / path).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def sheet(self, student, name="q1", question="essay"):
        desk = open_desk(self.course, name)
        return desk, desk.answer({"handle": desk.find({"text": student})["handle"], "question": question})

    def mark(self, student, ticked=None, name="q1", question="essay", score=None, comment=""):
        desk, sheet = self.sheet(student, name, question)
        desk.save(sheet | {"entry": {"ticked": ticked, "adjustment": 0, "score": score, "comment": comment}})

    def share(self, assistant, *options, name="q1"):
        (path,) = re.findall(r"(\S+\.html): \d+ answers", self("share", name, assistant, *options))
        page = (self.course.root / path).read_text(encoding="utf-8")
        return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])

    def merge(self, packet, ticked, comment="", at="1"):
        entry = {"ticked": ticked, "adjustment": 0, "score": None, "comment": comment}
        points = packet["questions"][0]["points"]
        marks = [answer | {"entry": entry, "outOf": points, "madeAt": at} for answer in packet["answers"]]
        (self.folder / "marks.json").write_text(json.dumps(packet | {"marks": marks}))
        return self("merge", packet["set"], self.folder / "marks.json")
