"""Grades and feedback go back to the right people: groups, anonymous work, drafts. The downloads are generated."""

import io
import json
import re
import zipfile

import nbformat
import pytest

from autograder.common.errors import CourseError
from autograder.common.files import zipped
from tests.helpers import command, download, gradebook, grades, labelled, mark, write_source

pytestmark = pytest.mark.usefixtures("shared_launcher")
MOODLE = "_assignsubmission_file"
CANVAS = "Student,ID,SIS Login ID,hw (1)\nPoints Possible,,,10\n" + "".join(
    f'"Sample, {name}",{n},s{n},\n' for n, name in enumerate(["Aa", "Bb", "Cc", "Dd", "Ee"], 101)
)


@pytest.fixture
def run(course, tmp_path):
    cells = [
        labelled("### BEGIN SOLUTION\nx = 10\n### END SOLUTION", "answer", solution=True),
        labelled("x", "test", grade=True, points=10),
    ]
    write_source(course, "hw", cells)

    def run(verb, *arguments):
        """A dict is a download, and text with lines is a CSV file."""
        given = list(arguments)
        for i, each in enumerate(given):
            if isinstance(each, dict):
                given[i] = download(tmp_path / "in.zip", each)
            elif "\n" in str(each):
                given[i] = tmp_path / f"{i}.csv"
                given[i].write_text(each, encoding="utf-8")
        return command(verb, "hw", *given, "--course", course.root)

    return run


def worth(score):
    return {"cells": [labelled(f"x = {score}", "answer", solution=True), labelled("x", "test", grade=True)]}


def exported(course, system, column=-1):
    """The grades, by the number in each row's id."""
    lines = (course.results("hw") / f"hw-{system}.csv").read_text(encoding="utf-8").splitlines()
    rows = lines[2 if system == "canvas" else 1 :]
    return {int(re.search(r"\d+", row)[0]): row.split(",")[column] for row in rows}


def replies(course, system):
    return zipfile.ZipFile(course.results("hw") / f"hw-{system}-feedback.zip")


@pytest.mark.parametrize("names", [("7", "8"), ("team1", "team2"), ("team_1", "team_2"), ("owls", "larks")])
def test_canvas_group_work_reaches_every_member_or_is_refused(course, run, names):
    run("grade", {f"{names[0]}_101_9001_hw.ipynb": worth(7), f"{names[1]}_104_9002_hw.ipynb": worth(4)})
    with pytest.raises(CourseError, match="group work"):
        run("export", "--to", "canvas", "--sheet", CANVAS)
    groups = "name,Canvas User ID,login_id,Group Name\nA,101,,One\nB,,s102,ONE\nC,103,,Two\nD,104,,Two\nE,105,,\n"
    assert "105: missing" in run("export", "--to", "canvas", "--sheet", CANVAS, "--groups", groups)
    assert exported(course, "canvas") == {101: "7", 102: "7", 103: "4", 104: "4"}
    run("export", "--to", "canvas", "--sheet", CANVAS, "--no-groups")
    assert exported(course, "canvas") == {101: "7", 104: "4"}
    run("excuse", "104")
    run("export", "--to", "canvas", "--sheet", CANVAS, "--groups", groups)
    assert exported(course, "canvas") == {101: "7", 102: "7", 103: "4", 104: "EX"}


def test_a_group_shares_attempts_and_extensions_but_not_excuses_or_withdrawals(course, run):
    run("late", "--per-day", "10")
    run("grade", {"team1_LATE_101_9001_hw.ipynb": worth(7)}, "--roster", CANVAS)
    run("withdraw", "101")
    run("extend", "103")
    run("grade", {"104.ipynb": worth(9)})
    run("excuse", "105")
    groups = "canvas_user_id,group_name\n" + "".join(f"{n},One\n" for n in range(101, 106))
    run("export", "--to", "canvas", "--sheet", CANVAS, "--groups", groups)
    assert exported(course, "canvas") == {102: "9", 103: "9", 104: "9", 105: "EX"}


def test_students_own_names_are_not_taken_for_groups(course, run):
    run("grade", {"sampleaa_101_9001_hw.ipynb": worth(7), "sampledd_104_9002_hw.ipynb": worth(4)})
    run("export", "--to", "canvas", "--sheet", CANVAS)
    assert exported(course, "canvas") == {101: "7", 104: "4"}


def test_canvas_feedback_opens_under_the_name_of_the_file_that_was_handed_in(course, run):
    inner = zipped({"hw.ipynb": json.dumps(worth(3)).encode()})
    files = {"sampleaa_101_1_hw.ipynb": worth(7), "samplebb_102_2_hw.zip": inner, "samplecc_103_3_hw.pdf": b"%PDF"}
    run("grade", files)
    assert "Canvas would call it hw.pdf" in run("export", "--to", "canvas", "--sheet", CANVAS)
    archive = replies(course, "canvas")
    notebook = nbformat.reads(archive.read("sampleaa_101_1_hw-feedback.ipynb").decode(), as_version=4)
    nbformat.validate(notebook)
    assert "**7 of 10**" in notebook.cells[1].source
    assert b"3 of 10" in zipfile.ZipFile(io.BytesIO(archive.read("samplebb_102_2_hw-feedback.zip"))).read(
        "hw-feedback.html"
    )


def test_an_anonymous_download_hides_no_name_that_is_known(course, run):
    run("grade", {"sampleaa_101_9001_hw.ipynb": worth(7)})
    run("grade", {"anon_aB3x9_9001_hw.ipynb": worth(7)})
    run("export", "--to", "canvas", "--sheet", CANVAS)
    assert (list(grades(course, "hw")), exported(course, "canvas")[101]) == (["101"], "7")


def test_anonymous_work_keeps_its_marks_when_names_are_shown(course, run):
    anonymous = {"anon_aB3x9_9001_hw.ipynb": worth(7), "LATE_anon_77123_9002_hw.ipynb": worth(4)}
    run("grade", anonymous)
    mark(course, "aB3x9", "hw", test=8)
    assert "No grades were filled in" in run("export", "--to", "canvas", "--sheet", CANVAS)
    assert sorted(replies(course, "canvas").namelist()) == [
        name.replace("hw", "hw-feedback") for name in sorted(anonymous)
    ]

    named = {"sampleaa_101_9001_hw.ipynb": worth(7), "samplebb_LATE_102_9002_hw.ipynb": worth(4)}
    assert "0 checked now" in run("grade", named)
    run("grade", anonymous)
    assert {student: row["score"] for student, row in grades(course, "hw").items()} == {"101": "8", "102": "4"}
    assert sorted(path.parent.name for path in course.root.glob("[afs][ue]*/*/hw")) == ["101"] * 3 + ["102"] * 3
    with gradebook(course) as book:
        assert sorted(each.student_id for each in book.assignment_submissions("hw")) == ["101", "102"]
    run("export", "--to", "canvas", "--sheet", CANVAS)
    assert exported(course, "canvas") == {101: "8", 102: "4"}


@pytest.mark.parametrize(
    "header", ["Identifier,Full name,Status,Group,Grade,Maximum Grade", "ID,Name,Status,Gruppe,Bewertung,Bestwertung"]
)
def test_moodle_team_grades_go_by_the_groups_name(course, run, header):
    run("grade", {f"Red team_3{MOODLE}/hw.ipynb": worth(7), f"Blue_1{MOODLE}/hw.ipynb": worth(4)})
    groups = ["Red_team", "Red_team", "Blue", "Green"]
    sheet = f"{header}\n" + "".join(f"Participant {n},Sample {n},Submitted,{g},,10\n" for n, g in enumerate(groups, 1))
    assert "4: missing" in run("export", "--to", "moodle", "--sheet", sheet)
    assert exported(course, "moodle", -2) == {1: "7", 2: "7", 3: "4"}
    run("grade", "--roster", sheet)
    assert [row["score"] for row in grades(course, "hw").values()] == ["7", "7", "4", ""]
    assert len(replies(course, "moodle").namelist()) == 2
    with pytest.raises(CourseError, match="none of its groups"):
        run(
            "export",
            "--to",
            "moodle",
            "--sheet",
            sheet.replace("Red_team", "A").replace("Blue", "B").replace("Gruppe", "Group"),
        )
    with pytest.raises(CourseError, match="3 is the number of a group, and of a participant"):
        run("grade", {"3.ipynb": worth(9)})
    run("grade", {"2.ipynb": worth(9)})
    run("export", "--to", "moodle", "--sheet", sheet)
    assert exported(course, "moodle", -2) == {1: "9", 2: "9", 3: "4"}


@pytest.mark.parametrize(
    "words",
    [
        "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed|Submitted|Draft (not submitted)|Yes|No",
        "ID,Name,Status,Bewertung,Bestwertung,Änderbar|Zur Bewertung abgegeben|Entwurf (nicht abgegeben)|Ja|Nein",
    ],
)
def test_moodle_drafts_and_locked_rows_are_left_alone(course, run, words):
    header, submitted, draft, yes, no = words.split("|")
    run("grade", {f"Sample_{n}{MOODLE}/hw.ipynb": worth(n) for n in (1, 2, 3)})
    rows = [(f"{submitted} - 2 days (late)", yes), (f"{draft} - Overdue", yes), (submitted, no)]
    sheet = f"{header}\n" + "".join(f"Participant {n},Sample,{s},,10,{c}\n" for n, (s, c) in enumerate(rows, 1))
    printed = run("export", "--to", "moodle", "--sheet", sheet)
    assert exported(course, "moodle", 3) == {1: "1"}
    assert "2: a draft" in printed
    assert "3: Moodle does not let" in printed
    assert len(replies(course, "moodle").namelist()) == 1
