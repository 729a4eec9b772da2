"""The project: its text, and the journey of a notebook and its table from a download to a grade."""

import base64
import io
import json
import re
import shutil
import zipfile

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

from autograder import materials
from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.files import zipped
from autograder.tasks.mark import open_desk
from mlrlib import load_penguins
from tests.helpers import cell, command, download, feedback, grade, grades, insert, printed_numbers
from tests.small_course import SmallCourse

SOURCE = materials.FOLDER / "assignments/project.ipynb"
EXAMPLE, REPORTS = (materials.FOLDER / f"reference/project-{name}.ipynb" for name in ("example", "reports"))
NO_TABLE = "without a table that can be used"


def prose(path):
    return "\n".join(each.source for each in nbformat.read(path, 4).cells if each.cell_type == "markdown")


def table(number):
    return f"x,y\n{number},1\n0,2\n".encode()


def work(notebook, read='own_table("data.csv")', text="My question."):
    """The handout with its first step done. Its output tells which table was read."""
    notebook = json.loads(notebook.read_bytes())
    cell(notebook, "question_code")["source"] = f'data = {read}\nprint("The sum is", data["x"].sum())'
    cell(notebook, "question")["source"] = text
    return json.dumps(notebook).encode()


@pytest.fixture
def handout(course):
    return course.release("project")


@pytest.fixture
def upload(course, launcher, tmp_path):
    def grade_files(files, name="download.zip"):
        return grade(course, launcher, download(tmp_path / name, files), "project")

    return grade_files


def sheet(course, student, question="question"):
    desk = open_desk(course, "project")
    return desk.answer({"handle": desk.find({"text": student})["handle"], "question": question})


def sums(course):
    """For each student, the number in the table that their code read. None if it read none."""
    found = {student: re.search(r"The sum is (\d+)", feedback(course, student, "project")) for student in rows(course)}
    return {student: match and int(match[1]) for student, match in found.items()}


def rows(course):
    return grades(course, "project")


# The text.


def test_the_code_that_students_are_told_to_copy_runs(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    flats = pd.DataFrame({"area": rng.uniform(30, 120, 60).round(), "age": rng.integers(0, 80, 60)})
    flats["district"] = ["North", "north", "South", "West"] * 15
    flats["Monthly rent ($)"] = 10 * flats["area"] * rng.lognormal(0, 0.1, 60)
    flats.loc[0, "area"] = 0
    flats.to_csv(tmp_path / "flats.csv", index=False)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("import numpy as np; from autograder import own_table; from mlrlib import lm, plots", names)
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", prose(SOURCE))), names)
    plt.close("all")
    final = names["final"]
    new_row = np.array([1, 0, 0, np.log(80), 30])
    assert final.n == 59
    assert names["h0"] == pytest.approx(new_row @ np.linalg.solve(final.X.T @ final.X, new_row))


@pytest.mark.parametrize(
    ("path", "not_outputs"),
    # These come from the credits, the units, the levels and the cases to predict.
    [
        (EXAMPLE, {10.24432, 4.0, 100, 95, 90, 1200}),
        (REPORTS, {4.0, 14, 60, 95, 100, 2600, 2025, 125, 1900, 1970, 1982, 208}),
    ],
    ids=["example", "reports"],
)
def test_the_numbers_in_the_prose_are_roundings_of_outputs(path, not_outputs):
    cells = nbformat.read(path, 4).cells
    outputs = np.abs([number for each in cells for number in printed_numbers(each)])
    text = re.sub(r"(?s)<details.*?</details>|\]\(.*?\)|## The rubric.*?(?=## Report A)", "", prose(path))
    unexplained = set()
    for written in re.findall(r"(?<![\w.])\d[\d,]*\d(?:\.\d+)?|\d\.\d+", text):
        number = float(written.replace(",", ""))
        decimals = len(written.partition(".")[2]) or -(written.endswith("0") and number > 1000)
        if not np.any(np.abs(outputs - number) <= 0.5001 * 10.0**-decimals):
            unexplained.add(number)
    years_cited = {1971, 1973, 1993, 2007, 2009}
    assert unexplained <= not_outputs | years_cited


def test_the_marks_of_the_flawed_reports_fit_the_rubric_and_add_up():
    items = [source.count(" point: ") for source in prose(SOURCE).split("### BEGIN SOLUTION")[1:]]
    folds = re.findall(r"(?s)<details.*?</details>", prose(REPORTS))
    assert len(folds) == 2
    for fold in folds:
        marks = [list(map(int, row.split(","))) for row in re.findall(r"(?m)^\| \d \| ([01, ]+) \|", fold)]
        assert list(map(len, marks)) == items
        assert f"**{sum(map(sum, marks))} of {sum(items)}**" in fold
    assert load_penguins().query("species == 'Adelie' and sex == 'female'")["flipper_length_mm"].max() == 202


def test_the_handout_has_the_rubric_and_nothing_of_the_examples(course, shared_launcher):
    assert "project is worth 30" in command("release", "project", "--course", course.root)
    with zipfile.ZipFile(course.handout("project")) as handed_out:
        assert sorted(handed_out.namelist()) == ["mlr-kit.zip", "project.ipynb"]
        notebook = handed_out.read("project.ipynb").decode()
        kit = zipfile.ZipFile(handed_out.open("mlr-kit.zip")).namelist()
    assert "The most influential observation is identified" in notebook
    assert "horsepower" not in notebook
    assert "autograder/student/own_table.py" in kit and not [name for name in kit if "project" in name]


# Two files from each student.

NAMING = {
    "canvas": "lee_{id}_{id}{n}_{file}",
    "moodle": "Lee {id}_{id}_assignsubmission_file/{file}",
    "moodle, flat": "Lee {id}_{id}_assignsubmission_file_{file}",
    "blackboard": "Project_{id}_attempt_2027-02-01-10-00-00_{file}",
    "brightspace": "{id}-77 - Lee {id} - Feb 1, 2027 926 PM - {file}",
    "folders": "{id}/{file}",
}


@pytest.mark.parametrize("naming", NAMING.values(), ids=NAMING)
def test_each_notebook_reads_its_own_table_and_no_other(course, handout, upload, naming):
    notebook = work(handout)
    students = {
        101: {"project.ipynb": notebook, "data.csv": table(1), "old data.csv": table(9)},
        102: {"project-1.ipynb": notebook, "DATA-1.CSV": table(2)},
        103: {"project.ipynb": notebook},
    }
    files = {
        naming.format(id=student, n=n, file=name): content
        for student, own in students.items()
        for n, (name, content) in enumerate(own.items())
    }
    upload(files)
    assert sums(course) == {"101": 1, "102": 2, "103": None}
    assert (rows(course)["103"]["status"], rows(course)["103"]["score"]) == ("needs_marking", "")
    assert NO_TABLE in sheet(course, "103")["html"]
    assert not sheet(course, "101")["isDoubt"]


def test_paths_zips_and_tables_that_cannot_be_used(course, handout, upload):
    notebook = work(handout)
    run = upload(
        {
            "windows/p.ipynb": work(handout, r'pd.read_csv("C:\Users\me\My Rents.csv")'),
            "windows/my_rents (1).csv": table(1),
            "joined/p.ipynb": work(handout, 'own_table("/Users/me/" + "Données.csv")'),
            "joined/Donne\u0301es.csv": table(2),
            "zipped.zip": zipped({"a/project.ipynb": notebook, "a/data.csv": table(3), "b/data.csv": table(9)}),
            "renamed/p.ipynb": notebook,
            "renamed/final.csv": table(4),
            "loose.ipynb": notebook,
            "loose.csv": table(5),
            "nameless.ipynb": notebook,
            "data.csv": table(9),
            "large/p.ipynb": notebook,
            "large/data.csv": table(9) + b"0,0\n" * (limits.OWN_TABLE_BYTES // 4),
            "unclear/p.ipynb": notebook,
            "unclear/a.csv": table(8),
            "unclear/b.csv": table(9),
            "only/data.csv": table(9),
        }
    )
    assert rows(course)["only"]["status"] == "unreadable"
    read = {"windows": 1, "joined": 2, "zipped": 3, "renamed": 4, "loose": 5}
    assert sums(course) == read | dict.fromkeys(["nameless", "large", "unclear", "only"])
    assert "over 5 MB" in run.set_aside["large/data.csv"]
    assert "whose it is" in run.set_aside["data.csv"]
    assert all(NO_TABLE in sheet(course, student)["html"] for student in ("nameless", "large", "unclear"))


def test_either_file_can_be_handed_in_again_alone(course, handout, upload, launcher, tmp_path):
    first = {"lee_101_1_project.ipynb": work(handout), "lee_101_2_data.csv": table(1)}
    only_table = {"lee_101_3_data-1.csv": table(2)}
    upload(first)
    assert "notebook is kept from attempt 1" in upload(only_table).publication.notices[0]
    assert sums(course) == {"101": 2}
    upload({"lee_101_4_project-1.ipynb": work(handout, text="A better question.")})
    assert upload(first).run_now == upload(only_table).run_now == 0
    assert sums(course) == {"101": 2} and "A better question." in sheet(course, "101")["html"]
    assert course.submitted("project", "101").with_name("data.csv").read_bytes() == table(2)

    upload({"lee_101_5_project-2.ipynb": work(handout, 'own_table("other.csv")')})
    assert sums(course) == {"101": None}  # the old table is not the one that it reads
    (tmp_path / "101.csv").write_bytes(table(3))
    grade(course, launcher, tmp_path / "101.csv", "project")
    assert sums(course) == {"101": 3}


def test_a_table_that_comes_first_and_a_late_one(course, handout, upload, tmp_path, shared_launcher):
    command("release", "project", "--due", "2027-02-01 23:59 UTC", "--course", course.root)
    command("late", "project", "--per-day", "10", "--course", course.root)
    upload(
        {
            "P_ann_attempt_2027-02-01-10-00-00.txt": b"Name: Ann (ann)",
            "P_ann_attempt_2027-02-01-10-00-00_data.csv": table(1),
            "P_ann_attempt_2027-02-01-10-01-00_project.ipynb": work(handout),
            "P_bob_attempt_2027-02-01-10-00-00_project.ipynb": work(handout),
            "P_bob_attempt_2027-02-02-10-00-00_data.csv": table(2),
        }
    )
    assert sums(course) == {"ann": 1, "bob": 2}
    small = SmallCourse(course, tmp_path)
    for student in ("ann", "bob"):
        small.mark(student, name="project", question="question", score=3)
    assert small.scores("project") == {"ann": 3, "bob": 0}  # a day costs 10% of 30


def test_a_table_that_is_put_in_submitted(course, handout, launcher, upload):
    notebook = course.submitted("project", "ann")
    notebook.parent.mkdir(parents=True)
    notebook.write_bytes(work(handout))
    for number in (None, 1, 2):
        if number:
            notebook.with_name("data.csv").write_bytes(table(number))
        grade(course, launcher, name="project")
        assert sums(course) == {"ann": number}
    assert grade(course, launcher, name="project").run_now == 0


# Marking.


def test_the_marker_sees_the_students_outputs_and_a_new_table_reopens_the_mark(
    course, handout, upload, tmp_path, shared_launcher
):
    notebook = json.loads(work(handout))
    insert(notebook, "question_code", 'plots.scatter(data, "x", "y");')
    cell(notebook, "question_code")["outputs"] = [{"output_type": "stream", "text": "At home it was 7"}]
    cell(notebook, "first_look_code")["source"] = "print(len(data), 'rows, and no text')"
    cell(notebook, "limits")["source"] = "Only these flats."
    upload({"ann/project.ipynb": notebook, "ann/data.csv": table(1), "bob/project.ipynb": notebook})
    small = SmallCourse(course, tmp_path)
    in_packet = {answer["question"]: answer["html"] for answer in small.share("cy", name="project")["answers"]}
    assert set(in_packet) == {"question", "first_look", "limits"}
    for html in (sheet(course, "ann")["html"], in_packet["question"], in_packet["limits"]):
        assert "The sum is 1" in html and "<img" in html and "My question." in html and "At home" not in html
    assert "At home it was 7" in sheet(course, "bob")["html"]

    for question in in_packet:
        small.mark("ann", name="project", question=question, score=2)
    assert small.scores("project") == {"ann": 6, "bob": None}
    assert small.percents()["ann"] == "20"
    upload({"ann/data.csv": table(2)})
    assert small.scores("project")["ann"] is None


def test_the_desk_shows_a_figure_once_with_the_steps_that_are_cited_and_a_count_of_words(course, handout, upload):
    notebook = json.loads(work(handout))
    insert(notebook, "question", "A second paragraph.", "markdown")
    picture = io.BytesIO()
    plt.Figure().savefig(picture)
    saved = {"output_type": "display_data", "data": {"image/png": base64.b64encode(picture.getvalue()).decode()}}
    cell(notebook, "assumptions_code").update(
        source='plots.scatter(data, "x", "y")\nraise NotImplementedError()', outputs=[saved]
    )
    cell(notebook, "report")["source"] = "## Rents\n\n- They rose by 6 dollars — or so."
    upload({"ann/project.ipynb": notebook, "ann/data.csv": table(1)})
    assumptions = sheet(course, "ann", "assumptions")["html"]
    assert assumptions.count("<img") == 1 and "saved with the notebook" not in assumptions
    assert "A second paragraph." in assumptions and "Words:" not in assumptions
    assert "Words: 8<" in sheet(course, "ann", "report")["html"]
    assert "by its position" not in feedback(course, "ann", "project")


def test_a_handout_says_why_it_shows_no_rubrics(handout, shared_launcher):
    with pytest.raises(CourseError, match="has no model answers"):
        command("check", handout, "--rubrics")


# Studying alone.


def test_progress_follows_the_notebook_and_its_table(tmp_path, shared_launcher):
    command("study", tmp_path, "--no-launch")
    project = tmp_path / "assignments/project.ipynb"

    def progress():
        return re.search(r"(?m)^. assignments/project.*(\n    .*)*", command("check", tmp_path, ok=False))[0]

    assert progress().startswith("○")
    notebook = json.loads(work(project))
    project.write_text(json.dumps(notebook))
    assert "1. The question and the table: FileNotFoundError: There is no file data.csv" in progress()
    project.with_name("Data.csv").write_bytes(table(1))
    assert "error" not in progress() and "Still to write: 2. A first look" in progress()

    for each in notebook["cells"]:
        if each["source"] in ("YOUR ANSWER HERE", ["YOUR ANSWER HERE"]):
            each["source"] = "My answer."
    project.write_text(json.dumps(notebook))
    assert progress().startswith("✓")
    renamed = shutil.copy(project, project.with_name("rents.ipynb"))
    assert "[ ] 1: the most influential observation" in command("check", renamed, "--rubrics")
