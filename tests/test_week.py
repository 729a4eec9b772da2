"""An instructor's whole week on each system, with generated downloads: release, grade, late work, mark, export."""

import json
import zipfile

import pytest

from autograder.common.files import zipped
from autograder.tasks.demo import MISTAKES, completed
from tests.helpers import command, feedback, gradebook, grades, mark

#: How each system begins the name of a file that student `n` handed in on this day of February.
NAMES = {
    "canvas": lambda n, day: f"samplé_{'LATE_' * (day > 1)}{n}_{day}00{n}_",
    "moodle": lambda n, day: f"Samplé Student_{n}_assignsubmission_file/",
    "blackboard": lambda n, day: f"Problem Set 1_{n}_attempt_2027-02-0{day}-12-00-00_",
    "brightspace": lambda n, day: f"{n}-900 - Samplé Student - Feb {day}, 2027 1200 PM/",
}
#: Student 2 hands in two days late. Canvas says only that it was late, and Moodle says when in its worksheet.
PENALTY = {"canvas": 2.4, "moodle": 4.8, "blackboard": 4.8, "brightspace": 4.8}
#: The rows that get a grade, and then the rest.
SHEETS = {
    "canvas": ("Student,ID,ps1 (7)\r\nPoints Possible,,100\r\nA,1,{}\r\nB,2,{}\r\n", "C,3,\r\nD,4,\r\nE,5,\r\n"),
    "moodle": (
        "Identifier,Grade,Maximum Grade,Last modified (submission)\r\n"
        'Participant 1,{},100,"Monday, 1 February 2027, 12:00 PM"\r\n'
        'Participant 2,{},100,"Wednesday, 3 February 2027, 12:00 PM"\r\n',
        "Participant 3,,100,-\r\n",
    ),
}


@pytest.mark.parametrize("system", NAMES)
def test_the_whole_week(course, tmp_path, system, shared_launcher):
    def run(*arguments):
        return command(*arguments, "--course", course.root)

    def download(title, files):
        (tmp_path / title).write_bytes(zipped(files))
        return tmp_path / title

    run("release", "ps1", "--due", "2027-02-01 17:00 Europe/Paris")
    assert zipfile.ZipFile(course.handout("ps1")).read("ps1.ipynb") == course.release("ps1").read_bytes()
    run("late", "ps1", "--per-day", "10")

    prefix = NAMES[system]
    right = json.dumps(completed(course, "ps1")).encode()
    wrong = json.dumps(completed(course, "ps1", MISTAKES["broadcasting"])).encode()
    first = {
        prefix(1, 1) + "my answers.ipynb": right,
        prefix(1, 1) + "data.csv": b"1,2",
        prefix(2, 1) + "ps1.ipynb": wrong,
        prefix(3, 1) + "ps1.pdf": b"%PDF",
        prefix(4, 1) + "work.zip": zipped({"ps1.ipynb": wrong, "__MACOSX/._ps1.ipynb": b""}),
    }
    (tmp_path / "roster.csv").write_text("Name;Student ID\n" + "".join(f"Sample {n};{n}\n" for n in range(1, 6)))
    printed = run("grade", "ps1", download("first.zip", first), "--roster", tmp_path / "roster.csv")
    assert "1 missing, 3 needs_marking, 1 unreadable" in printed
    assert "data.csv" in (course.results("ps1") / "not-graded.csv").read_text(encoding="utf-8")
    report = (course.results("ps1") / "report.html").read_text(encoding="utf-8")
    assert 'Lecture 3, Residuals are orthogonal to the columns</td><td class="number">2 of 3' in report
    for student in "12":
        mark(course, student, advice_to_owner=4, price_plot=2, comment="Well put.")

    second = {name: data for name, data in first.items() if data != wrong} | {prefix(2, 3) + "ps1.ipynb": right}
    run("grade", "ps1", download("second.zip", second))
    assert "graded already" in run("grade", "ps1", tmp_path / "first.zip")
    if system in SHEETS:
        (tmp_path / "sheet.csv").write_bytes("".join(SHEETS[system]).format("", "").encode())
        assert "3: unreadable" in run("export", "ps1", "--to", system, "--sheet", tmp_path / "sheet.csv")
    scores = {student: row["score"] for student, row in grades(course).items()}
    assert scores == {"1": "24", "2": f"{24 - PENALTY[system]:g}", "3": "", "4": "", "5": ""}
    assert "taken off" in feedback(course, "2")
    with gradebook(course) as book:
        assert book.find_submission("ps1", "2").late_submission_penalty == pytest.approx(PENALTY[system])

    if system in SHEETS:
        expected = SHEETS[system][0].format(100, 90 if system == "canvas" else 80)
        assert (course.results("ps1") / f"ps1-{system}.csv").read_bytes() == expected.encode()
        pages = zipfile.ZipFile(course.results("ps1") / f"ps1-{system}-feedback.zip")
        ending, count = {"canvas": ("ipynb", 2), "moodle": ("html", 3)}[system]  # Canvas would call one of them a PDF
        assert len(pages.namelist()) == count
        assert b"Well put." in pages.read(prefix(1, 1).replace("/", "_") + f"ps1-feedback.{ending}")

    run("extend", "ps1", "sample 2", "--days", "2")
    if system == "canvas":
        run("time", "ps1", "2", "2027-02-03 12:00")
    assert grades(course)["2"]["score"] == "24"
