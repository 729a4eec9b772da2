"""Grade sheets and rosters, as spreadsheets save them."""

from datetime import UTC, datetime

import pytest

from autograder.common.errors import CourseError
from autograder.lms import canvas, moodle
from autograder.lms.export import Grade, fill, ids_by_row
from autograder.lms.moodle_times import Times, read_times
from autograder.lms.roster import read_roster
from autograder.lms.sheet import read_sheet

GRADES = {"1": Grade(18), "2": Grade(None, "needs_marking"), "4": Grade(0), "5": Grade(9), "6": Grade(9)}
CANVAS = """Student,ID,SIS Login ID,Section,Notes,PS10 (70),Problem Set 1 (71),Final Score,Current Score (2027)
,,,,,,Manual Posting,,
    Points Possible,,,,,5,10,(read only),(read only)
"Sample, É",1,s1,A,old,4,,80,80
Sample B,2,s2,A,,,3,,
Sample C,3,s3,A,,,,,
Sample D,4,s4,A,,,,,
Sample E,5,s5,A,,,EX,,
Sample F,6,s6,A,,,N/A,,
"""
CANVAS_FILLED = """Student,ID,SIS Login ID,Section,Problem Set 1 (71)
    Points Possible,,,,10
"Sample, É",1,s1,A,7.5
Sample D,4,s4,A,0
"""
MOODLE = """Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 1,Sample É,Submitted,,10.00,-,Old
Participant 2,Sample B,Submitted,3,10.00,-,
Participant 4,Sample D,Submitted,,10.00,-,
"""
MOODLE_FILLED = """Identifier,Full name,Status,Grade,Maximum Grade,Last modified (grade)
Participant 1,Sample É,Submitted,7.5,10.00,2027-03-01 09:30 UTC
Participant 4,Sample D,Submitted,0,10.00,2027-03-01 09:30 UTC
"""
SAVED_AS = {
    "clean": lambda text: text.encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "windows": lambda text: text.encode("cp1252"),
    "utf-16 with tabs": lambda text: text.replace(", ", "§").replace(",", "\t").replace("§", "\t ").encode("utf-16"),
    "semicolons": lambda text: text.replace(", ", "; ").replace(",", ";").encode(),
    "capitals": lambda text: text.upper().encode(),
    "title and blank rows": lambda text: ("Regression, spring\r\n\r\n" + text + "\r\n,,,\r\n").encode(),
}


def filled(tmp_path, data, system, column=None):
    (tmp_path / "sheet.csv").write_bytes(data)
    sheet = read_sheet(tmp_path / "sheet.csv")
    place = system.grade_column(sheet, "ps1", column)
    rows = ids_by_row(sheet, place, list(GRADES))
    grades = {row: GRADES[student] for row, student in rows.items() if student in GRADES}
    outcome = fill(sheet, place, grades, 24, now=datetime(2027, 3, 1, 9, 30, tzinfo=UTC))
    return outcome.sheet.to_bytes(), outcome.left_out


@pytest.mark.parametrize("how", SAVED_AS)
@pytest.mark.parametrize(
    ("system", "text", "expected"),
    [(canvas, CANVAS, CANVAS_FILLED), (moodle, MOODLE, MOODLE_FILLED)],
    ids=["canvas", "moodle"],
)
def test_only_this_column_and_the_final_grades_go_back(tmp_path, system, text, expected, how):
    data, left_out = filled(tmp_path, SAVED_AS[how](text.replace("\n", "\r\n")), system)
    assert data == SAVED_AS["clean" if how.startswith("title") else how](expected.replace("\n", "\r\n"))
    assert "2: needs_marking" in left_out
    if system is canvas:
        assert "5: excused in the sheet" in left_out and left_out[-1].startswith("6: not assigned")


def test_a_translated_moodle_sheet_keeps_its_decimal_comma_and_loses_its_comments(tmp_path):
    text = "ID;Name;Bewertung;Bestwertung;Zuletzt;Kommentar\r\nTeilnehmer/in1;A;;10,00;-;Alt\r\n"
    expected = b"ID;Name;Bewertung;Bestwertung;Zuletzt\r\nTeilnehmer/in1;A;7,5;10,00;2027-03-01 09:30 UTC\r\n"
    assert filled(tmp_path, text.encode(), moodle)[0] == expected


@pytest.mark.parametrize(("points", "grade"), [("1,200.00", b"900"), ("1.202,00", b'"901,5"'), ("12,5", b'"9,38"')])
def test_points_with_thousands_or_a_decimal_comma(tmp_path, points, grade):
    text = f'Student,ID,ps1 (1)\nPoints Possible,,"{points}"\nA,1,\n'
    assert filled(tmp_path, text.encode(), canvas)[0].split()[-1] == b"A,1," + grade


@pytest.mark.parametrize(
    ("status", "modified", "expected"),
    [
        ("Submitted for grading -  - ", "Monday, 1 February 2027, 11:59 PM", ("2027-02-01T23:59:00", "", 0)),
        ("Submitted for grading - 2 days 3 hours late - Graded", "-", ("", "", 3060)),
        ("Submitted for grading - 5 mins late", "Tuesday, February 2, 2027, 12:04 AM", ("2027-02-02T00:04:00", "", 5)),
        (
            "No submission - Extension granted until: 5 February 2027, 17:00",
            "-",
            ("", "2027-02-05T17:00:00", None),
        ),
        ("Draft (not submitted) - 1 day late", "Monday, 1 February 2027, 11:59 PM", ("", "", None)),
        ("Zur Bewertung abgegeben - 2 Tage zu spät", "Mittwoch, 3. Februar 2027, 12:00", ("", "", None)),
    ],
)
def test_times_in_moodles_worksheet(tmp_path, status, modified, expected):
    text = f'Identifier,Status,Last modified (submission)\nParticipant 1,"{status}","{modified}"\n'
    (tmp_path / "sheet.csv").write_text(text, encoding="utf-8")
    assert read_times(read_sheet(tmp_path / "sheet.csv"), 0, [1]) == {1: Times(*expected)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Student,ID,Homework (1),Quiz (2)\nA,1,,\n", "--column: 'Homework \\(1\\)', 'Quiz \\(2\\)'"),
        ("Student,ID,Current Score (2027)\nA,1,\n", "--column: \\(there are none"),
        ("Student,ID,PS2 (1)\nA,1,\n", "--column: 'PS2"),
        ("Student,ID,PS1 (1)\nA,77,\n", "No graded student"),
        ("Student,ID,PS1 (1)\nA,1,\nB,1,\n", "two rows"),
        ("Student,ID,PS1 (1)\nPoints Possible,,0\nA,1,\n", "worth 0 points"),
        ("PK\x03\x04", "Save it as CSV"),
        ("", "no ID column"),
    ],
)
def test_an_ambiguous_sheet_is_refused(tmp_path, text, message):
    with pytest.raises(CourseError, match=message):
        filled(tmp_path, text.encode(), canvas)


def test_a_translated_points_row_still_sets_the_scale(tmp_path):
    assert b"A,1,7.5" in filled(tmp_path, b"Estudiante,ID,ps1 (1)\nPuntos posibles,,10\nA,1,\n", canvas)[0]


def test_the_column_can_be_named(tmp_path):
    assert b"A,1,18" in filled(tmp_path, b"Student,ID,Homework (1),Quiz (2)\nA,1,,\n", canvas, "quiz")[0]


def roster(tmp_path, data, students, column=None):
    (tmp_path / "roster.csv").write_bytes(data)
    return {row.student: row.name for row in read_roster(read_sheet(tmp_path / "roster.csv"), [students], column)}


@pytest.mark.parametrize("how", SAVED_AS)
@pytest.mark.parametrize(
    ("text", "students", "everyone"),
    [
        ("Name,Student ID\nA,7\nB,8\nC,9\n", ["008"], ["7", "008", "9"]),
        ("login,name\naa,A\nbb,B\n", ["bb"], ["aa", "bb"]),
        (CANVAS, ["s2"], ["s1", "s2", "s3", "s4", "s5", "s6"]),
        (MOODLE, ["2"], ["1", "2", "4"]),
    ],
)
def test_roster(tmp_path, text, students, everyone, how):
    assert [student.lower() for student in roster(tmp_path, SAVED_AS[how](text), students)] == everyone


def test_a_roster_with_no_header_loses_nobody(tmp_path):
    assert list(roster(tmp_path, b"aa\nbb\n", ["bb"])) == ["aa", "bb"]


def test_an_ambiguous_roster_names_the_candidates(tmp_path):
    text = b"Name,ID,Seat\nA,1,3\nB,2,1\n"
    with pytest.raises(CourseError, match="--id-column: 'ID', 'Seat'"):
        roster(tmp_path, text, ["1"])
    assert roster(tmp_path, text, ["1"], "id") == {"1": "A", "2": "B"}
