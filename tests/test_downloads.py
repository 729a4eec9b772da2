"""Whose file is whose, in generated downloads that follow each system's naming."""

import zipfile

import pytest

from autograder.common.errors import CourseError
from autograder.common.files import zipped
from autograder.lms.archive import expanded, open_files
from autograder.lms.download import Names, sort_download
from autograder.notebooks.cells import Unreadable

MOODLE = "_assignsubmission_file"
CASES = {
    "canvas": {
        "a_101_9001_ps1.ipynb": "101",
        "a_102_9002_my_2027_01_notes.ipynb": "102",
        "b_LATE_103_9003_ps1.ipynb.txt": "103",
        "_104_9004_作业.ipynb": "104",
        "é_c_105_9005_ps1-1.ipynb": "105",
        "é_c_105_8005_ps1.ipynb": "105",
        "d_106_text.html": "106",
        "notes.txt": None,
        "__MACOSX/._a_101_9001_ps1.ipynb": None,
    },
    "canvas, groups": {
        "7_101_9001_ps1.ipynb": "101",
        "2027_LATE_102_9002_1_ps1.ipynb": "102",
        "team_1_103_9003_ps1.ipynb": "103",
        "owls_2_104_9004_ps1.ipynb": "104",
        "owls_3_LATE_105_9005_ps1.ipynb": "105",
        "sample_106_9006_20270001_ps1.ipynb": "106",
    },
    "blackboard, in Dutch": {
        "Opdracht 1_ab1_poging_2027-02-01-10-00-00_ps1.ipynb": "ab1",
        "Opdracht 1_cd2_poging_2027-02-01-10-00-00_ps1.ipynb": "cd2",
    },
    "canvas, in sections": {"a/x_101_9001_ps1.ipynb": "101", "b/y_102_9002_ps1.ipynb": "102"},
    "plain, with a system's names inside": {
        "a/ps1.ipynb": "a",
        **{f"b/x{n}_10{n}_900{n}_ps1.ipynb": "b" for n in range(5)},
    },
    "canvas, anonymous": {"anon_aB3x9_9001_ps1.ipynb": "aB3x9", "LATE_anon_77123_9002_ps1.ipynb": "77123"},
    "moodle": {
        f"Same Name_11{MOODLE}/ps1.ipynb": "11",
        f"Same Name_12{MOODLE}_/deep/er/ps1.ipynb": "12",
        f"Участник_13{MOODLE}_ps1.ipynb": "13",
        f"Participant_14{MOODLE}/Other_11{MOODLE}_ps1.ipynb": "14",
        f"Same Name_11{MOODLE}/.ipynb_checkpoints/ps1-checkpoint.ipynb": None,
    },
    "blackboard": {
        "Problem_Set 1_ab_1_attempt_2027-02-01-10-00-00_ps1.ipynb": "ab_1",
        "Problem_Set 1_ab_1_attempt_2027-02-02-09-00-00_second_try.ipynb": "ab_1",
        "Problem_Set 1_ab_1_attempt_2027-02-03-09-00-00_afterthought.pdf": "ab_1",
        "Problem_Set 1_cd2_attempt_2027-02-01-10-00-00_ps1.ipynb": "cd2",
    },
    "brightspace": {
        "21-900 - Double-Barrelled Name - Sep 24, 2024 926 PM/ps1.ipynb": "21",
        "21-900 - Double-Barrelled Name - Sep 24, 2024 1130 AM/ps1.ipynb": "21",
        "22-900 - Name - Oct 1, 2024 4:17 PM/ps1.ipynb": "22",
        "22-900 - Name - Sep 30, 2024 11_59 PM/ps1.ipynb": "22",
        "23-900 - Name - Feb 1, 2027 926 PM/ps1.ipynb": "23",
        "23-900 - Name - 3 February, 2027 2226/ps1.ipynb": "23",
        "24-900 - Name - Feb 1, 2027 926 PM/ps1.ipynb": "24",
        "24-900 - Name - 3 février 2027 22 h 26/ps1.ipynb": "24",
        "index.html": None,
    },
    "plain": {"a.ipynb": "a", "b/x.ipynb": "b", "c/ps1/ps1.ipynb": "c", "d.PDF": "d", ".DS_Store": None, "x.csv": None},
    "plain, like canvas": {"a_101_1_ps1.ipynb": "a_101_1_ps1", "b_101_1_ps1.ipynb": "b_101_1_ps1"},
}


def owners(path):
    """The student whom each file goes to, by the file's content. None for a file that is set aside."""
    with open_files(path) as files:
        download = sort_download(files, Names("ps1"))
        found = {}
        for submission in download.submissions:
            found |= {file.read().decode(): submission.student for file in submission.files}
        return found | {file.read().decode(): None for file in expanded(files) if file.path in download.set_aside}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("wrapping", ["none", "folder", "zip"])
def test_every_file_has_an_owner_or_a_reason(tmp_path, case, wrapping):
    files = {("work_2027_02_01/" if wrapping == "folder" else "") + name: name.encode() for name in CASES[case]}
    (tmp_path / "in.zip").write_bytes(zipped({"inner.zip": zipped(files)} if wrapping == "zip" else files))
    assert owners(tmp_path / "in.zip") == CASES[case]


def test_folders_of_students_are_not_taken_for_students(tmp_path):
    (tmp_path / "in.zip").write_bytes(zipped({f"section{i}/{s}{i}/ps1.ipynb": b"" for i in "12" for s in "ab"}))
    with pytest.raises(CourseError, match="'section1' seems to hold several students"):
        owners(tmp_path / "in.zip")


def test_a_students_own_zip_is_opened_and_a_broken_one_costs_only_them(tmp_path):
    files = {"a_1_11_work.zip": zipped({"work/ps1.ipynb": b"inside"}), "b_2_22_work.zip": b"broken"}
    (tmp_path / "in.zip").write_bytes(zipped(files))
    with open_files(tmp_path / "in.zip") as opened:
        a, b = sort_download(opened, Names("ps1")).submissions
        assert (a.student, expanded(a.files)[0].read(), b.student) == ("1", b"inside", "2")
        with pytest.raises(Unreadable, match="whole zip"):
            expanded(b.files)[0].read()


def test_utf8_names_that_the_zip_does_not_declare(tmp_path):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("eXX.ipynb", "x")
    (tmp_path / "in.zip").write_bytes((tmp_path / "in.zip").read_bytes().replace(b"eXX", "e\u0301".encode()))
    assert owners(tmp_path / "in.zip") == {"x": "é"}


def test_a_blackboard_receipt_gives_the_name_and_the_whole_username(tmp_path):
    start = "PS1_s_1_attempt_2027-02-01-10-00-00"
    files = {f"{start}.txt": b"Name: Sample Student (s_1)\r\nAssignment: PS1", f"{start}_ps1.ipynb": b""}
    (tmp_path / "in.zip").write_bytes(zipped(files))
    with open_files(tmp_path / "in.zip") as opened:
        (only,) = sort_download(opened, Names("ps1")).submissions
    assert (only.student, only.origin.name, only.origin.time) == ("s_1", "Sample Student", "2027-02-01T10:00:00")


def submissions(tmp_path, files):
    (tmp_path / "in.zip").write_bytes(zipped(dict.fromkeys(files, b"") if isinstance(files, list) else files))
    with open_files(tmp_path / "in.zip") as opened:
        return sort_download(opened, Names("ps1")).submissions


@pytest.mark.parametrize(
    ("case", "student", "times"),
    [
        ("blackboard", "ab_1", ["2027-02-01T10:00:00", "2027-02-02T09:00:00", "2027-02-03T09:00:00"]),
        ("brightspace", "21", ["2024-09-24T11:30:00", "2024-09-24T21:26:00"]),
        ("brightspace", "22", ["2024-09-30T23:59:00", "2024-10-01T16:17:00"]),
        ("brightspace", "23", ["2027-02-01T21:26:00", "2027-02-03T22:26:00"]),
    ],
)
def test_attempts_come_earliest_first(tmp_path, case, student, times):
    found = submissions(tmp_path, list(reversed(CASES[case])))
    assert [submission.origin.time for submission in found if submission.student == student] == times


def test_a_time_that_cannot_be_read_is_kept_with_the_latest_attempt(tmp_path):
    found = submissions(tmp_path, list(CASES["brightspace"]))
    (only,) = [submission for submission in found if submission.student == "24"]
    assert only.origin.unread_time == "3 février 2027 22 h 26"


def test_only_canvass_own_field_marks_work_as_late(tmp_path):
    names = [
        "chocolate_1_11_ps1.ipynb",
        "too_late_2_12_ps1.ipynb",
        "slate_LATE_3_13_ps1.ipynb",
        "a_4_14_LATE_ps1.ipynb",
    ]
    assert [submission.student for submission in submissions(tmp_path, names) if submission.origin.is_marked_late] == [
        "3"
    ]


def test_two_files_of_a_canvas_download_are_one_attempt(tmp_path):
    (only,) = submissions(tmp_path, ["a_1_11_ps1.ipynb", "a_1_12_ps1-1.ipynb", "a_1_13_notes.pdf"])
    assert (len(only.files), only.origin.attempt, only.origin.reply) == (3, 13, "a_1_11_")


@pytest.mark.parametrize(
    ("notebook", "own_zip", "students"),
    [("a.ipynb", "b.zip", ["a", "b"]), ("a_1_11_ps1.ipynb", "b_2_12_work.zip", ["1", "2"])],
)
def test_the_names_inside_a_students_zip_do_not_change_whose_it_is(tmp_path, notebook, own_zip, students):
    inner = zipped({f"Sample_{n}{MOODLE}/ps1.ipynb": b"" for n in range(1, 9)})
    first, second = submissions(tmp_path, {notebook: b"", own_zip: inner})
    assert [first.student, second.student] == students
    assert [file.path for file in (*first.files, *second.files)] == [notebook, own_zip]
