"""Marks from an exam or a quiz, through the commands. The students and their marks are generated."""

import shutil

import pytest

from autograder.common.errors import CourseError
from autograder.lms.score_cells import read_score
from autograder.lms.sheet import Sheet
from autograder.storage.course import Course
from tests.helpers import command, snapshot
from tests.small_course import SmallCourse, moodle, work, worksheet

ROSTER = "ID,SIS User ID,SIS Login ID,Email,Student\n" + "".join(
    f"{101 + place},{5001 + place},{login},{login}@example.org,{login.title()} Sample\n"
    for place, login in enumerate(["aa", "bb", "cc"])
)
TYPED = "id,score\n101,45\n102,20.5\n103,\n"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,q1 (1),Midterm (2),Total (9),Current Score
,,,,,,Manual Posting,,
    Points Possible,,,,,10.00,50.00,200.00,(read only)
"Sample, Aa",101,5001,aa,A,5.00,45.00,,83.33
"Sample, Bb",102,5002,bb,A,8.00,20.50,,47.50
"Sample, Cc",103,5003,cc,A,,N/A,,
"Student, Test",999,,f00d,A,,50.00,,100.00
"""
MOODLE_QUIZ = """\
"Last name","First name","Email address",State,"Started on",Completed,"Time taken",Grade/50.00,"Q. 1 /25.00"
Sample,Aa,aa@example.org,"Never submitted","1 March 2027  9:00 AM",-,-,-,-
Sample,Aa,aa@example.org,Finished,"1 March 2027  9:10 AM","1 March 2027  9:50 AM","40 mins",45.00,25.00
Sample,Bb,BB@example.org,Finished,"1 March 2027  9:00 AM","1 March 2027  9:50 AM","50 mins",20.50,10.00
Sample,Cc,cc@example.org,-,-,-,-,-,-
"Overall average",,,,,,,32.75,17.50
"""
MOODLE_GRADEBOOK = """\
"First name","Last name","ID number",Institution,"Email address","Assignment: q1 (Real)","Quiz: Midterm (Real)",\
"Quiz: Midterm (Percentage)","Course total (Real)","Last downloaded from this course"
Aa,Sample,5001,,aa@example.org,5.00,45.00,"90.00 %",50.00,1803891600
Bb,Sample,,,bb@example.org,8.00,20.50,"41.00 %",28.50,1803891600
Cc,Sample,5003,,cc@example.org,-,-,-,-,1803891600
"""
GRADESCOPE = """\
Name,SID,Email,Total Score,Max Points,Status,Submission ID,View Count,1: Slopes (25.0 pts)
Aa Sample,5001,aa@example.org,45.0,50.0,Graded,7001,0,25.0
Bb Sample,,bb@example.org,20.5,50.0,Graded,7002,2,10.0
Cc Sample,5003,cc@example.org,,50.0,Missing
"""
GRADESCOPE_COURSE = """\
Name,SID,Email,Quiz 1,Quiz 1 - Max Points,Midterm,Midterm - Max Points
Aa Sample,5001,aa@example.org,3.0,5.0,45.0,50.0
Bb Sample,5002,bb@example.org,4.0,5.0,20.5,50.0
"""
EXPORTS = [CANVAS, MOODLE_QUIZ, MOODLE_GRADEBOOK, GRADESCOPE, GRADESCOPE_COURSE]


@pytest.fixture
def graded(small):
    """In q1, 101 has 5 of 10, 102 has 8 and 103 has 10."""
    small(
        "grade",
        "q1",
        {"aa_101_1_q1.ipynb": work(5), "bb_102_2_q1.ipynb": work(8), "cc_103_3_q1.ipynb": work(10)},
        "--roster",
        ROSTER,
    )
    return small


@pytest.fixture
def midterm(small):
    """A course that has only these scores."""
    small("scores", "midterm", TYPED, "--out-of", 50, "--roster", ROSTER)
    return small


def scores(small, name="midterm"):
    return {student: float(row[name]) if row[name] else None for student, row in small.totals().items()}


def refusal(small, *arguments):
    before = snapshot(small.course.root)
    with pytest.raises(CourseError) as raised:
        small(*arguments)
    assert snapshot(small.course.root) == before
    return str(raised.value)


# Reading a sheet


def test_each_layout_gives_the_same_scores(graded):
    typed = [
        TYPED,
        "101,45\n102,20.5\n",
        "Midterm, A\n\nName;Student number;Version;Mark (out of 50)\nA;005001;1;45/50\nB;5002.0;2;20,5\nMean;;;32\n",
        "Candidate code,Q1,Q2,Total\nAA,20,25,45\nbb@example.org,10,10.5,20.5\nAverage,15,17.75,32.75\n",
    ]
    for sheet in [*typed, *EXPORTS]:
        graded("scores", "midterm", sheet, "--out-of", 50)
        assert scores(graded) == {"101": 45, "102": 20.5, "103": None}, sheet
        graded("scores", "midterm", "--remove")
    assert "midterm" not in graded.totals()["101"]


def test_a_course_with_no_students_takes_its_class_from_the_first_sheet(small):
    for sheet in [TYPED, *EXPORTS]:
        fresh = SmallCourse(Course(shutil.copytree(small.course.root, small.folder / str(hash(sheet)))), small.folder)
        assert "now its class" in fresh("scores", "midterm", sheet, "--out-of", 50)
        assert sorted(filter(None, scores(fresh).values())) == [20.5, 45]
        assert "2 unchanged" in fresh("scores", "midterm", sheet)
    section = "SID,score\n5009.0,30\n"
    assert "--roster" in refusal(fresh, "scores", "midterm", section)
    fresh("scores", "midterm", section, "--roster", section)
    assert scores(fresh)["5009"] == 30


def test_a_later_roster_may_give_the_same_numbers_as_plain_ids(small):
    small("scores", "midterm", "Student number,score\n1,10\n2,20\n", "--out-of", 50)
    small("grade", "q1", {"1.ipynb": work(5)}, "--roster", "id,name\n1,A\n2,B\n")
    small("totals", "--missing-as-zero")
    assert [(row["student"], row["total"]) for row in small.table("totals.csv")] == [("1", "15"), ("2", "20")]


def test_a_student_number_is_not_taken_for_a_later_canvas_id(small):
    small("scores", "midterm", "Student number,score\n1,10\n2,20\n", "--out-of", 50)
    roster = "Student,ID,SIS User ID,SIS Login ID\nA,1,2,a\nB,2,1,b\n"
    small("grade", "q1", {"a_1_11_q1.ipynb": work(5), "b_2_12_q1.ipynb": work(8)}, "--roster", roster)
    assert {row["q1"]: row["midterm"] for row in small.totals().values()} == {"5": "20", "8": "10"}
    assert "an id of two students" in refusal(small, "scores", "final", "id,score\n1,3\n", "--out-of", 50)


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("0", 0),
        ("2.05E+01", 20.5),
        ("45,5", 45.5),
        ("45 / 2000", 45),
        ("'7", 7),
        ("1,200.50", 1200.5),
        ("4.125", 4.125),
        (".5", 0.5),
    ]
    + [(text, None) for text in ("absent", "4 5", "1_0", "1e1", "nan", "90%", "45/50", "-1", "2001", "1,200", "N/A")],
)
def test_a_cell_is_a_score_or_a_problem(text, score):
    sheet = Sheet("marks.csv", [["id", "score"], ["101", text]], ";", "utf-8")
    cell = read_score(sheet, 0, 1, 1, 2000, allow_extra_credit=False)
    assert (cell.score, bool(cell.problem)) == (score, score is None)


def test_every_bad_row_is_listed_and_nothing_is_recorded(midterm):
    sheet = "id,score\n101,1\n109,40\naa,2\n102,51\n103,absent\n,12\n1.23E+11,9\n110,4,5\n111,\n"
    lines = refusal(midterm, "scores", "midterm", sheet).splitlines()
    causes = ["row 4", "No student", "row 2", "above the maximum", "'absent'", "no id", "rounded", "two cells"]
    assert lines[0].startswith("8 rows")
    for number, (line, cause) in enumerate(zip(lines[1:-1], causes, strict=True), 2):
        assert f"Row {number}" in line
        assert cause in line


def test_what_is_unclear_is_refused(midterm):
    for name, sheet, cause in [
        ("midterm", "id,first,second\n101,1,2\n", "--score-column: 'first', 'second'"),
        ("quiz1", "id,Quiz 2\n101,1\n", "--score-column"),
        ("midterm", "name,score\nAa Sample,1\n", "--id-column"),
        ("midterm", "id,name,score\n101,Bb Sample,1\n", "but the name of Bb Sample (102)"),
        ("midterm", "login,email,score\naa,bb@example.org,1\n", "the ids of"),
        ("midterm", GRADESCOPE.replace("Graded", "Ungraded"), "not final"),
        ("midterm", MOODLE_QUIZ.replace("Grade/50", "Grade/60"), "are out of 60"),
        ("midterm", "id,score\n101,\n", "no scores"),
        ("final", TYPED, "--out-of"),
        ("Midterm", TYPED, "called midterm"),
        ("Q1", TYPED, "name of a problem set"),
        ("../up", TYPED, "cannot be the name"),
        ("totals", TYPED, "another use"),
    ]:
        assert cause in refusal(midterm, "scores", name, sheet)
    for maximum in ("0", "nan", "inf", "100"):
        assert f"{maximum}." in refusal(midterm, "scores", "final", MOODLE_QUIZ, "--out-of", maximum)
    midterm(
        "scores",
        "midterm",
        "who,first,second\n101,1,52\n",
        "--id-column",
        "who",
        "--score-column",
        "second",
        "--extra-credit",
    )
    assert scores(midterm)["101"] == 52


# Changing scores


def test_a_second_sheet_adds_to_the_first(midterm):
    before = snapshot(midterm.course.root)
    assert "0 recorded, 2 unchanged" in midterm("scores", "midterm", TYPED, "--out-of", 50)
    assert snapshot(midterm.course.root) == before

    printed = midterm("scores", "midterm", "login,mark\naa,\nbb,22\ncc,0\n")
    assert "Bb Sample (102): from 20.5 of 50 to 22 of 50" in printed
    assert "22, where the sheet has 20.5" in midterm("scores", "midterm", TYPED)
    assert scores(midterm) == {"101": 45, "102": 22, "103": 0}
    midterm("scores", "midterm", TYPED, "--replace")
    assert scores(midterm) == {"101": 45, "102": 20.5, "103": 0}


def test_a_score_and_an_exam_can_be_taken_back(midterm):
    assert "from 45 of 50 to no final grade" in midterm("retract", "midterm", "aa")
    assert scores(midterm)["101"] is None
    midterm("retract", "midterm", "aa", "--undo")
    history = midterm("history", "midterm", "Aa Sample")
    assert "Took back the score." in history
    assert history.endswith("Final grade: 45 of 50.\n")

    assert "name of an exam" in refusal(midterm, "new", "Midterm")
    midterm("excuse", "midterm", "101")
    midterm("scores", "midterm", "--remove")
    assert "Nothing has been graded" in refusal(midterm, "totals")
    midterm("scores", "midterm", "id,score\n101,9\n", "--out-of", 10)
    assert midterm.percents() == {"101": "90", "102": "", "103": ""}


def test_the_maximum_changes_only_when_asked(midterm):
    assert "is out of 50" in refusal(midterm, "scores", "midterm", "id,score\n103,30\n", "--out-of", 60)
    assert "Aa Sample (101)" in refusal(midterm, "scores", "midterm", "--out-of", 40)
    assert "from 45 of 50 to 45 of 60" in midterm("scores", "midterm", "--out-of", 60)
    assert midterm.percents()["101"] == "75"


def test_two_scores_of_one_person_wait_and_a_link_can_be_undone(midterm):
    midterm("link", "101", "102")
    assert "45 as" in midterm("history", "midterm", "101")
    assert set(scores(midterm).values()) == {None}
    midterm("scores", "midterm", "id,score\n101,44\n")
    assert 44 in scores(midterm).values()
    midterm("link", "101", "102", "--undo")
    assert scores(midterm) == {"101": 44, "102": 20.5, "103": None}


def test_commands_for_problem_sets_say_that_it_is_an_exam(midterm):
    for name, *rest in (
        ["grade"],
        ["late", "--per-day", 5],
        ["extend", "101"],
        ["mark"],
        ["release"],
        ["pair", 101, 102],
    ):
        assert "midterm is an exam" in refusal(midterm, name, "midterm", *rest)
    midterm.write("midterm")
    assert "Give source/midterm another name" in refusal(midterm, "release", "midterm")


# Totals and exports


def test_scores_count_in_the_totals(graded):
    assert "No score yet:\n  Cc Sample (103)" in graded("scores", "midterm", TYPED, "--out-of", 50)
    graded("grade", "q2", {"aa_101_4_q2.ipynb": work(10), "bb_102_5_q2.ipynb": work(9), "cc_103_6_q2.ipynb": work(5)})
    rows = graded.totals()
    assert list(rows["101"])[1:4] == ["q1", "midterm", "q2"]
    assert (rows["101"]["total"], rows["101"]["out_of"]) == ("60", "70")
    assert (rows["103"]["percent"], rows["103"]["percent_so_far"], rows["103"]["missed"]) == ("", "75", "midterm")
    weights = ["--weights", "q1=25,q2=25,midterm=50"]
    assert graded.percents(*weights, "--missing-as-zero") == {"101": "82.5", "102": "63", "103": "37.5"}
    assert graded.percents(*weights, "--drop-lowest", 1)["102"] == "85"

    graded("scores", "midterm", "id,score\n103,EX\n")
    graded("withdraw", "midterm", "101")
    assert "midterm, Bb Sample (102): from 20.5 of 50" in graded("withdraw", "--all-sets", "102")
    assert graded.percents() == {"101": "75", "103": "75"}


def test_scores_and_totals_go_to_canvas(midterm):
    sheet = CANVAS.replace("10.00,50.00", "10.00,100.00").replace("N/A", "").replace("45.00", "95.00")
    midterm("excuse", "midterm", "cc")
    assert "101: the sheet has 95.00" in midterm("export", "midterm", "--to", "canvas", "--sheet", sheet)
    midterm("export", "midterm", "--to", "canvas", "--sheet", sheet, "--replace")
    assert [row["Midterm (2)"] for row in midterm.table("midterm/midterm-canvas.csv")] == ["100.00", "90", "41", "EX"]
    midterm("export", "totals", "--to", "canvas", "--sheet", sheet)
    assert [row["Total (9)"] for row in midterm.table("totals-canvas.csv")] == ["200.00", "180", "82"]


def test_scores_go_to_moodle(small):
    small("grade", "q1", {moodle("Aa Sample", 7): work(5), moodle("Bb Sample", 8): work(8)})
    assert "grading worksheet" in refusal(small, "scores", "midterm", MOODLE_QUIZ)
    small(
        "grade",
        "q1",
        "--roster",
        worksheet((7, "Aa Sample", "aa@example.org", 1), (8, "Bb Sample", "bb@example.org", 1)),
    )
    small("scores", "midterm", MOODLE_QUIZ)

    other_numbers = worksheet((8, "Aa Sample", "aa@example.org", 0), (7, "Bb Sample", "bb@example.org", 0))
    for sheet, column, expected in [
        (other_numbers, "Grade", ["9", "4.1"]),
        (MOODLE_GRADEBOOK, "Quiz: Midterm (Real)", ["45", "20.5"]),
    ]:
        small("export", "midterm", "--to", "moodle", "--sheet", sheet)
        rows = small.table("midterm/midterm-moodle.csv")
        assert [row[column] for row in rows] == expected
        assert rows[0]["Email address"] == "aa@example.org"


# The record


def test_scores_are_rebuilt_from_the_gradebook_and_not_copied_to_next_year(midterm):
    shutil.rmtree(midterm.course.records)
    assert "mlr recover" in refusal(midterm, "history", "midterm", "101")
    midterm("recover")
    assert scores(midterm) == {"101": 45, "102": 20.5, "103": None}

    command("init", midterm.folder / "next", "--from", midterm.course.root)
    next_year = SmallCourse(Course(midterm.folder / "next"), midterm.folder)
    assert "Nothing has been graded" in refusal(next_year, "totals")


def test_two_copies_are_joined(midterm):
    other = SmallCourse(Course(shutil.copytree(midterm.course.root, midterm.folder / "other")), midterm.folder)
    other("scores", "midterm", "id,score\n102,21\n103,30\n")
    midterm("scores", "midterm", "--out-of", 60)
    shutil.copy(other.course.record, midterm.course.records / "record (conflicted copy).db")
    assert "midterm, 102: the score differs" in midterm("recover")
    assert scores(midterm) == {"101": 45, "102": 20.5, "103": None}
    assert "30 was out of 50, and not 60" in midterm.printed
