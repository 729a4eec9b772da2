"""People with several ids, teams and totals, through the commands. The students are generated."""

import shutil

import pytest

from autograder.common.errors import CourseError
from tests.helpers import feedback, gradebook, hand_in, snapshot
from tests.small_course import blackboard, moodle, work, worksheet

CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,q1 (1),Homework total (9)\nPoints Possible,,,,,10,50\n" + "".join(
    f'"Sample, {name}",{number},{5100 - number},{name.lower()},A,,\n'
    for number, name in enumerate(["Aa", "Bb", "Cc"], 101)
)
GROUPS = "name,canvas_user_id,login_id,group_name\nA,101,aa,Team 1\nB,102,bb,Team 1\nC,103,cc,\n"
ONE, TWO = "one@example.org", "two@example.org"


# Ids


@pytest.mark.parametrize("other_id", ["aa", "AA", "4999"])
@pytest.mark.parametrize("is_roster_first", [True, False])
def test_a_file_named_by_any_of_a_students_ids(small, other_id, is_roster_first):
    small("grade", "q1", {"sampleaa_101_1_q1.ipynb": work(5)}, *(["--roster", CANVAS] if is_roster_first else []))
    small.email("q1", other_id, work(8))
    small("grade", "q1", "--roster", CANVAS)
    assert small.scores() == {"101": 8, "102": None, "103": None}
    assert [path.name for path in (small.course.root / "submitted").iterdir()] == ["101"]
    assert "Sample, Aa (101) is excused" in small("excuse", "q1", other_id)


def test_one_students_number_may_be_anothers_canvas_id(small):
    sheet = "Student,ID,SIS User ID,SIS Login ID,q1 (1)\nA,1,2,a,\nB,2,1,b,\n"
    small("grade", "q1", {"a_1_11_q1.ipynb": work(5), "b_2_12_q1.ipynb": work(8)}, "--roster", sheet)
    assert small.scores() == {"1": 5, "2": 8}


def test_a_slip_in_a_roster_merges_nobody(small):
    small("grade", "q1", {"1.ipynb": work(5), "2.ipynb": work(8)}, "--roster", f"id,email\n1,{ONE}\n")
    assert "kept apart" in small("grade", "q1", "--roster", f"id,email\n2,{ONE}\n")
    small("grade", "q1", "--roster", "id,login,email\n1,N/A,tutor@example.org\n2,N/A,tutor@example.org\n")
    assert small.scores() == {"1": 5, "2": 8}


def test_a_link_can_be_undone(small):
    small("grade", "q1", {"b.ipynb": work(8), "c.ipynb": work(3)}, "--roster", "id,name\na,A\nc,C\n")
    before = small.scores()
    small("link", "a", "b")
    assert small.scores() == {"a": 8, "c": 3}
    small("link", "b", "a", "--undo")
    small("grade", "q1")
    assert small.scores() == before == {"a": None, "b": 8, "c": 3}
    with gradebook(small.course) as book:
        assert sorted(submission.student_id for submission in book.assignment_submissions("q1")) == ["b", "c"]
    small("link", "a", "b")
    assert small.scores() == {"a": 8, "c": 3}


def test_a_second_sections_roster_loses_nobody(small):
    small("grade", "q1", {"a.ipynb": work(5)}, "--roster", "id,name\na,A\nb,B\n")
    assert "does not list B (b)" in small("grade", "q1", {"c.ipynb": work(6)}, "--roster", "id,name\nc,C\nd,D\n")
    assert small.scores() == {"a": 5, "b": None, "c": 6, "d": None}


def test_a_file_that_was_graded_under_the_wrong_id(small):
    small.write("q1", essay_points=4)
    small("grade", "q1", {blackboard("a", 1): work(3, "By a.")})
    small.mark("a", [1])
    small.email("q1", "a", work(6, "By b."))
    small.mark("a", [1, 2], comment="Meant for b.")
    assert small.scores() == {"a": 9}
    with pytest.raises(CourseError, match="has 2 attempts"):
        small("retract", "q1", "a")
    assert "from 9 of 10 to 5 of 10" in small("retract", "q1", "a", "2")
    assert "was retracted" in small.email("q1", "a", work(6, "By b."))
    small.email("q1", "typo", work(1, "By a."))
    small("retract", "q1", "typo")
    small("grade", "q1")
    assert small.scores() == {"a": 5} and "Meant for b" not in feedback(small.course, "a", "q1")
    assert not list(small.course.root.glob("[afs]*/typo"))
    small("retract", "q1", "a", "2", "--undo")
    assert small.scores() == {"a": 9}


# Moodle


def test_a_name_alone_gives_no_total_and_an_email_address_does(small):
    small("grade", "q1", {moodle("Sample Before", 1): work(9), moodle("Sample Two", 2): work(4)})
    small("grade", "q2", {moodle("Sample After", 2): work(7), moodle("Sample Two", 1): work(2)})
    assert set(small.percents("--missing-as-zero").values()) == {""} and "grading worksheet" in small.printed
    first = worksheet((1, "Sample Before", ONE, 1), (2, "Sample Two", TWO, 1))
    with pytest.raises(CourseError, match="another assignment's"):
        small("grade", "q2", "--roster", first)
    small("export", "q1", "--to", "moodle", "--sheet", first)
    assert set(small.percents("--missing-as-zero").values()) == {""}
    small("grade", "q2", "--roster", worksheet((2, "Sample After", ONE, 1), (1, "Sample Two", TWO, 1)))
    assert small.percents() == {ONE: "80", TWO: "30"} and small.totals()[ONE]["name"] == "Sample After"


def test_linking_by_name_leaves_namesakes_to_the_instructor(small):
    small("grade", "q1", {moodle("Same", 1): work(9), moodle("Same", 2): work(4), moodle("Other", 3): work(1)})
    small("grade", "q2", {moodle("Same", 4): work(7), moodle("Same", 5): work(2), moodle("Other", 6): work(3)})
    assert "two students have this name" in small("link", "--by-name")
    assert sorted(small.percents("--missing-as-zero").values()) == ["", "", "", "", "20"]
    with pytest.raises(CourseError, match="q1:1"):
        small("link", "1", "4")
    small("link", "q1:1", "q2:4")
    small("link", "q1:2", "q2:5")
    assert sorted(small.percents().values()) == ["20", "30", "80"]


def test_lateness_comes_from_the_worksheet_and_an_old_one_times_no_new_upload(small):
    small.penalise("q1")
    small("grade", "q1", {moodle("One", 1): work(8), moodle("Two", 2): work(8)})
    assert small.scores() == {"1": None, "2": None} and "worksheet" in small.rows()["1"]["notes"]
    old = worksheet((1, "One", ONE, 1), (2, "Two", TWO, 4))
    small("export", "q1", "--to", "moodle", "--sheet", old)
    assert [row["Grade"] for row in small.table("q1/q1-moodle.csv")] == ["8", "5"]
    new = worksheet((1, "One", ONE, 3), (2, "Two", TWO, 4))
    assert "later upload than was graded, from One (1)" in small("export", "q1", "--to", "moodle", "--sheet", new)
    small("grade", "q1", {moodle("One", 1): work(9)}, "--roster", old)
    assert small.scores() == {"1": None, "2": 5}
    small("grade", "q1", "--roster", new)
    assert small.scores() == {"1": 7, "2": 5}


def test_going_back_to_an_earlier_version_is_told_from_an_old_download(small):
    first = small.as_file({moodle("One", 1): work(8)})
    for download in (first, {moodle("One", 1): work(5)}, first):
        small("grade", "q1", download)
    assert small.scores() == {"1": 5}
    small("grade", "q1", {moodle("One", 1): work(8)})
    assert small.scores() == {"1": None} and "has come in again" in small.rows()["1"]["notes"]
    small("choose", "q1", "1", "1")
    small("grade", "q1", {moodle("One", 1): work(8)})
    assert small.scores() == {"1": 8}
    small.email("q1", "1", work(9))
    small("choose", "q1", "1", "--undo")
    small("grade", "q1", {moodle("One", 1): work(8)})
    assert small.scores() == {"1": 9}


def test_a_moodle_team_counts_in_the_totals_and_a_later_worksheet_moves_nobody(small):
    small("grade", "q1", {moodle("Owls", 2): work(8), moodle("Larks", 1): work(4)})
    small("grade", "q2", {moodle("One", 7): work(6)}, "--roster", worksheet((7, "One", ONE, 1), (8, "Two", TWO, 0)))
    assert set(small.percents("--missing-as-zero").values()) == {""}
    small("grade", "q1", "--roster", worksheet((1, "One", ONE, "Owls", 1), (2, "Two", TWO, "Larks", 1), group=True))
    assert small.percents("--missing-as-zero") == {ONE: "70", TWO: "20"}
    moved = worksheet((1, "One", ONE, "Owls", 1), (2, "Two", TWO, "Owls", 1), group=True)
    assert "2: in the group 'Owls' here, but 'Larks' before" in small(
        "export", "q1", "--to", "moodle", "--sheet", moved
    )
    assert small.scores() == {"participant-1": 8, "participant-2": 4}
    small("grade", "q1", "--roster", moved)
    small("excuse", "q1", ONE)
    assert small.scores() == {"participant-1": None, "participant-2": 8}


# Pairs and Canvas's groups


def test_a_late_pairs_other_partner_emails_a_correction(small):
    small.write("q1", essay_points=4)
    small.penalise("q1")
    small("grade", "q1", {blackboard("a", 3): work(3, "Ours.")})
    small("pair", "q1", "a", "b")
    small.mark("b", [1, 2], comment="Kept.")
    small.email("q1", "b", work(6, "Ours."))
    assert small.scores() == {"a": 7, "b": 7} and "Kept." in feedback(small.course, "a", "q1")
    small("choose", "q1", "b", "1")
    assert small.scores() == {"a": 4, "b": 4}
    small("choose", "q1", "b", "--undo")
    small("grade", "q1")
    assert small.scores() == {"a": 7, "b": 7} and "2. b.ipynb (a plain file, by b, COUNTS)" in small(
        "history", "q1", "a"
    )


def test_a_pair_that_was_undone_stays_undone(small):
    small("grade", "q1", {"a.ipynb": work(8, note="Partner: b")}, "--roster", "id,name\na,A\nb,B\n")
    assert small.percents("--missing-as-zero")["b"] == ""
    small("pair", "q1", "--named")
    assert small.scores() == {"a": 8, "b": 8}
    small("pair", "q1", "b", "--undo")
    small("pair", "q1", "--named")
    assert small.scores() == {"a": 8, "b": None} and small.percents("--missing-as-zero")["b"] == "0"


def test_naming_a_pair_again_says_whose_notebook_counts(small):
    small("grade", "q1", {blackboard("a", 1): work(8), blackboard("b", 1): work(5)})
    for first, second, score in ("ab8", "ab8", "ba5", "ab8"):
        small("pair", "q1", first, second)
        assert small.scores() == {"a": int(score), "b": int(score)}


def test_every_member_of_a_canvas_group_has_its_grade_in_the_totals(small):
    small("grade", "q1", {"team1_101_1_q1.ipynb": work(8)}, "--roster", CANVAS)
    assert small.percents("--missing-as-zero") == {"101": "80", "102": "", "103": ""} and "--groups" in small.printed
    small("export", "q1", "--to", "canvas", "--sheet", CANVAS, "--groups", GROUPS)
    assert small.percents("--missing-as-zero") == {"101": "80", "102": "80", "103": "0"}
    small("grade", "q1", {"team1_102_2_q1.ipynb": work(9)})
    small("export", "q1", "--to", "canvas", "--sheet", CANVAS)
    assert [(row["ID"], row["q1 (1)"]) for row in small.table("q1/q1-canvas.csv")[1:]] == [("101", "9"), ("102", "9")]
    with pytest.raises(CourseError, match="The work of the group 'Team 1' is under 101"):
        small("grade", "q1", "--groups", GROUPS.replace("aa,Team 1", "aa,Team 2"))


# Lateness


def test_a_file_that_is_collected_again_unchanged_is_on_time(small):
    small.penalise("q1")
    for when, saved in (
        ("2027-02-01 10:00:00 UTC", {}),
        ("2027-02-04 10:00:00 UTC", {}),
        ("2027-02-05 10:00:00 UTC", {"a": 1}),
    ):
        folder = small.course.submitted("q1", "a").parent
        shutil.rmtree(folder, ignore_errors=True)
        (hand_in(folder, q1=work(8) | {"metadata": saved}) / "timestamp.txt").write_text(when)
        small("grade", "q1")
        assert small.scores() == {"a": 8}
    (folder / "timestamp.txt").write_text("2027-02-04 10:00:00 UTC")
    assert small.scores() == {"a": 5}


@pytest.mark.parametrize("is_before_any_grading", [True, False])
def test_an_accommodation_covers_past_sets_and_those_with_no_due_date_yet(small, is_before_any_grading):
    small.penalise("q1")
    late = {blackboard(student, 3): work(8) for student in ("s1", "other")}
    if is_before_any_grading:
        assert "Nobody has that id yet" in small("extend", "--all-sets", "s1", "--days", "2")
    small("grade", "q1", late)
    if not is_before_any_grading:
        assert "q1, s1: from 6 of 10 to 8 of 10" in small("extend", "--all-sets", "s1", "--days", "2")
    small.penalise("q2")
    small("grade", "q2", late)
    assert small.scores("q1") == small.scores("q2") == {"s1": 8, "other": 6}
    before = snapshot(small.course.root)
    for arguments in (["nobody", "--days", "1"], ["s1"]):
        with pytest.raises(CourseError):
            small("extend", "--all-sets", *arguments)
    assert snapshot(small.course.root) == before
    small("extend", "q1", "s1", "--all-sets", "--days", "0")
    assert small.scores("q2") == {"s1": 6, "other": 6}


# Totals


def test_the_record_says_what_is_graded(small):
    small("grade", "q1", {"a.ipynb": work(4)})
    shutil.rmtree(small.course.root / "results")
    small("grade", "q2", {"a.ipynb": work(8)})
    assert small.percents() == {"a": "60"}
    shutil.rmtree(small.course.source("q1").parent)
    assert small.percents() == {"a": "60"} and "source/q1 is gone" in small.printed
    assert small.percents("--weights", "q1=0,q2=1") == {"a": "80"}


def test_percentages_so_far_and_who_is_falling_behind(small):
    small.write("q3", essay_points=4)
    scores = {"steady": (9, 8), "low": (5, 4), "falling": (10, 6), "absent": (9, None)}
    for place, name in enumerate(("q1", "q2")):
        small("grade", name, {f"{who}.ipynb": work(own[place]) for who, own in scores.items() if own[place]})
    small("grade", "q3", {f"{who}.ipynb": work(6, "Not yet marked.") for who in scores})
    rows = small.totals()
    assert {who: (row["percent"], row["percent_so_far"], row["missed"]) for who, row in rows.items()} == {
        "steady": ("", "85", ""),
        "low": ("", "45", ""),
        "falling": ("", "80", ""),
        "absent": ("", "90", "q2"),
    }
    assert (
        "Missed work:\n  absent: q2\nFalling behind:\n  falling: 60% in q2, after 100% before.\n  low: 45%"
        in small.printed
    )


def test_work_is_not_missed_while_an_extension_runs(small):
    small("release", "q1", "--due", "2020-02-01 12:00 UTC")
    small("grade", "q1", {"a.ipynb": work(8)}, "--roster", "id\na\nb\nc\n")
    small("extend", "q1", "b", "--until", "2999-01-01")
    small("extend", "q1", "c", "--days", "2")
    assert small.percents("--missing-as-zero") == {"a": "80", "b": "", "c": "0"}


def test_ids_of_two_kinds_give_no_total_until_the_instructor_says(small):
    small("grade", "q1", {"a_1_11_q1.ipynb": work(8), "b_2_12_q1.ipynb": work(4)})
    small("grade", "q2", {"b_2_22_q2.ipynb": work(4)})
    small.email("q2", "login", work(6))
    assert small.percents("--missing-as-zero") == {"1": "", "2": "40", "login": ""} and "link 1 login" in small.printed
    small("link", "1", "login", "--undo")
    assert small.percents("--missing-as-zero") == {"1": "40", "2": "40", "login": "30"}
    small("link", "1", "login")
    assert small.percents() == {"1": "70", "2": "40"}


def test_totals_go_back_to_canvas(small):
    small("grade", "q1", {"sampleaa_101_1_q1.ipynb": work(8), "samplebb_102_2_q1.ipynb": work(4)})
    small("grade", "q2", {"aa.ipynb": work(5)})
    printed = small("export", "totals", "--to", "canvas", "--sheet", CANVAS, "--weights", "q1=2,q2=1")
    assert "102: q2: missing" in printed and "103: not in the results" in printed
    assert (small.course.root / "results" / "totals-canvas.csv").read_text().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Homework total (9)",
        "Points Possible,,,,,50",
        '"Sample, Aa",101,4999,aa,A,35',
    ]
    small("export", "totals", "--to", "canvas", "--sheet", CANVAS, "--missing-as-zero", "--drop-lowest", "1")
    assert [row["Homework total (9)"] for row in small.table("totals-canvas.csv")] == ["50", "40", "20"]
    with pytest.raises(CourseError, match="--column"):
        small("export", "totals", "--to", "canvas", "--sheet", CANVAS.replace("Homework total", "Exam"))


@pytest.mark.parametrize(
    ("sheet", "column", "expected"),
    [
        (worksheet((1, "Two", TWO, 0), (2, "One", ONE, 0)), "Grade", ["4", "8"]),
        (
            f"First name,Email address,Total (Real),Course total (Real)\nTwo,{TWO},-,3\nOne,{ONE},-,3\n",
            "Total (Real)",
            ["40", "80"],
        ),
    ],
)
def test_totals_go_back_to_moodle_by_email_address(small, sheet, column, expected):
    small("grade", "q1", {moodle("One", 1): work(8), moodle("Two", 2): work(4)})
    with pytest.raises(CourseError, match="a name is not enough"):
        small("export", "totals", "--to", "moodle", "--sheet", sheet)
    small("grade", "q1", "--roster", worksheet((1, "One", ONE, 1), (2, "Two", TWO, 1)))
    small("export", "totals", "--to", "moodle", "--sheet", sheet)
    assert [row[column] for row in small.table("totals-moodle.csv")] == expected


# From scenarios that a model wrote without sight of the code


def test_those_in_moodles_default_group_are_no_team(small):
    files = {moodle("Owls", 9): work(8), "Default group_assignsubmission_file/q1.ipynb": work(6)}
    rows = [(1, "One", ONE, "Owls", 1), *((n, "Other", f"{n}@example.org", "Default group", 0) for n in (2, 3, 4))]
    assert "Moodle does not say who" in small("grade", "q1", files, "--roster", worksheet(*rows, group=True))
    small.email("q1", "2@example.org", work(5))
    small("pair", "q1", "default-group", "participant-3")
    assert small.scores() == {"participant-1": 8, "participant-2": 5, "participant-3": 6, "participant-4": None}


def test_a_name_that_two_students_have_is_refused_though_one_handed_in_nothing(small):
    small("grade", "q1", {moodle("Sample Twin", 1): work(8), moodle("Sample Twin", 2): work(4)})
    small("grade", "q2", {moodle("Sample Twin", 3): work(8)})
    with pytest.raises(CourseError, match="could be several"):
        small("excuse", "q2", "Sample Twin")


def test_a_link_lists_the_grade_that_it_changes(small):
    small("grade", "q1", {"a_1_11_q1.ipynb": work(9)})
    small.email("q1", "other", work(5))
    assert "(1): from 9 of 10 to 5 of 10" in small("link", "other", "1")
    assert "(1): from 5 of 10 to 9 of 10" in small("link", "other", "1", "--undo")
    assert "other and 1 are two people" in small("history", "q1", "1")


def test_an_emailed_file_whose_number_is_two_students(small):
    sheet = "Student,ID,SIS User ID,SIS Login ID\nA,1,2,aa\nB,2,3,bb\n"
    small("grade", "q1", {"b_2_12_q1.ipynb": work(8)}, "--roster", sheet)
    with pytest.raises(CourseError, match=r"aa \(A\) or bb \(B\)"):
        small.email("q1", "2", work(1))


@pytest.mark.parametrize(("name", "percents"), [("Sample One", {"old": "60"}), ("Sample Uno", {"old": "", "new": ""})])
def test_a_new_login_with_the_same_student_number(small, name, percents):
    small("grade", "q1", {blackboard("old", 1): work(8)}, "--roster", "Username,Name,Student ID\nold,Sample One,7\n")
    small("grade", "q2", {blackboard("new", 1): work(4)}, "--roster", f"Username,Name,Student ID\nnew,{name},7\n")
    assert small.percents("--missing-as-zero") == percents


def test_an_export_does_not_follow_groups_that_have_since_changed(small):
    small("grade", "q1", {"team1_101_1_q1.ipynb": work(8)}, "--groups", GROUPS)
    with pytest.raises(CourseError, match="has 102 in other groups"):
        small("export", "q1", "--to", "canvas", "--sheet", CANVAS, "--groups", GROUPS.replace("bb,Team 1", "bb,Team 2"))


def test_a_time_that_was_given_holds_when_the_upload_comes_under_a_teammates_id(small):
    small.penalise("q1")
    small("grade", "q1", {"team1_LATE_101_1_q1.ipynb": work(8)}, "--groups", GROUPS)
    small("time", "q1", "102", "2027-02-04 11:00")
    small("grade", "q1", {"team1_LATE_102_1_q1.ipynb": work(8)})
    assert small.scores() == {"101": 5, "102": 5}


def test_an_export_finds_its_column_again_and_leaves_a_grade_that_was_raised_by_hand(small):
    def export(titles, grades, *options):
        sheet = f"Student,ID,{titles}\nPoints Possible,,20,10\n" + "".join(f"S,{n},{grades[n - 1]},\n" for n in (1, 2))
        printed = small("export", "q1", "--to", "canvas", "--sheet", sheet, *options)
        return printed, [list(row.values())[1:] for row in small.table("q1/q1-canvas.csv")[1:]]

    small("grade", "q1", {"s_1_11_q1.ipynb": work(6), "s_2_12_q1.ipynb": work(8)})
    export("q1 (802),q1 corrections (803)", ["", "0"], "--column", "802")
    small("grade", "q1", {"s_2_22_q1.ipynb": work(7)})
    printed, rows = export("Homework (802),q1 corrections (803)", ["18", "16"])
    assert rows == [["2", "14"]] and "1: the sheet has 18" in printed and "'Homework (802)'" in printed
    assert export("Homework (802),Other (803)", ["18", "16"], "--replace")[1] == [["1", "12"], ["2", "14"]]


def test_work_that_is_not_due_yet_is_not_missed(small):
    small("grade", "q1", {"a.ipynb": work(8), "b.ipynb": work(9), "c.ipynb": work(9)})
    small("release", "q2", "--due", "2999-01-01 12:00 UTC")
    small("grade", "q2", {"a.ipynb": work(8)})
    late = small.totals("--missing-as-zero")["b"]
    assert (late["percent"], late["percent_so_far"], late["missed"], late["notes"]) == (
        "",
        "90",
        "",
        "q2: not due yet.",
    )


def test_a_mistyped_id_is_pointed_out(small):
    small("grade", "q1", {"s_1001_11_q1.ipynb": work(6)})
    assert "1010 is a new student" in small.email("q1", "1010", work(9))
    assert "new student" not in small.email("q1", "1001", work(9))


def test_older_moodle_names_a_teams_work_once_for_each_member(small):
    files = {moodle(f"Owls-Sample {name}", number): work(7) for name, number in (("A", 11), ("B", 12))}
    small("grade", "q1", files)
    rows = [(11, "Sample A", "a@example.org", "Owls", 1), (12, "Sample B", "b@example.org", "Owls", 1)]
    printed = small("export", "q1", "--to", "moodle", "--sheet", worksheet(*rows, group=True))
    (path,) = small.course.results("q1").glob("*moodle*.csv")
    assert [row["Grade"] for row in small.table(path)] == ["7", "7"], printed
