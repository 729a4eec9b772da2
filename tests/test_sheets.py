"""Grade sheets and rosters, as spreadsheets save them."""

import pytest

from autograder.errors import CourseError
from autograder.lms import canvas, moodle
from autograder.lms.export import Grade, fill, rows_by_id
from autograder.lms.roster import read_roster
from autograder.lms.sheet import read_sheet

GRADES = {"1": Grade(18, "graded"), "2": Grade(None, "needs_marking"), "4": Grade(0, "graded"), "5": Grade(9, "graded")}
CANVAS = """Student,ID,SIS Login ID,Section,PS10 (70),Problem Set 1 (71),Final Score
    Points Possible,,,,5,10,(read only)
"Sample, É",1,s1,A,4,{},80
Sample B,2,s2,A,,,
Sample C,3,s3,A,,,
Sample D,4,s4,A,,{},
Sample E,5,s5,A,,EX,
"""
MOODLE = """Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed
Participant 1,Sample É,Submitted,{},10.00,Yes
Participant 2,Sample B,Submitted,,10.00,Yes
Participant 4,Sample D,Submitted,{},10.00,Yes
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
    outcome = fill(sheet, place, GRADES, rows_by_id(sheet, place, list(GRADES)), 24)
    return sheet.to_bytes(), outcome.left


@pytest.mark.parametrize("how", SAVED_AS)
@pytest.mark.parametrize(("system", "text"), [(canvas, CANVAS), (moodle, MOODLE)], ids=["canvas", "moodle"])
def test_only_final_grades_change(tmp_path, system, text, how):
    save, text = SAVED_AS[how], text.replace("\n", "\r\n")
    data, left = filled(tmp_path, save(text.format("", "")), system)
    assert data == save(text.format("7.5", "0"))
    assert "2: needs_marking" in left
    assert ("5: excused in the sheet" if system is canvas else "5: not in the sheet") in left


def test_a_translated_moodle_sheet_keeps_its_decimal_comma(tmp_path):
    text = "ID;Name;Bewertung;Bestwertung\r\nTeilnehmer/in1;A;{};10,00\r\nTeilnehmer/in2;B;;10,00\r\n"
    assert filled(tmp_path, text.format("").encode(), moodle)[0] == text.format("7,5").encode()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Student,ID,Homework (1),Quiz (2)\nA,1,,\n", "--column: 'Homework \\(1\\)', 'Quiz \\(2\\)'"),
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
    assert b"A,1,,18" in filled(tmp_path, b"Student,ID,Homework (1),Quiz (2)\nA,1,,\n", canvas, "quiz")[0]


def roster(tmp_path, data, students, column=None):
    (tmp_path / "roster.csv").write_bytes(data)
    return read_roster(read_sheet(tmp_path / "roster.csv"), students, column)


@pytest.mark.parametrize("how", SAVED_AS)
@pytest.mark.parametrize(
    ("text", "students", "everyone"),
    [
        ("Name,Student ID\nA,7\nB,8\nC,9\n", ["008"], ["7", "008", "9"]),
        ("login,name\naa,A\nbb,B\n", ["bb"], ["aa", "bb"]),
        (CANVAS, ["s2"], ["s1", "s2", "s3", "s4", "s5"]),
        (MOODLE, ["2"], ["1", "2", "4"]),
    ],
)
def test_roster(tmp_path, text, students, everyone, how):
    assert [each.lower() for each in roster(tmp_path, SAVED_AS[how](text), students)] == everyone


def test_a_roster_with_no_header_loses_nobody(tmp_path):
    assert list(roster(tmp_path, b"aa\nbb\n", ["bb"])) == ["aa", "bb"]


def test_an_ambiguous_roster_names_the_candidates(tmp_path):
    text = b"Name,ID,Seat\nA,1,3\nB,2,1\n"
    with pytest.raises(CourseError, match="--id-column: 'ID', 'Seat'"):
        roster(tmp_path, text, ["1"])
    assert roster(tmp_path, text, ["1"], "id") == {"1": "A", "2": "B"}
