"""Each student gets a table of their own. The problem set is the guide's example, on a simulated table."""

import io
import json
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from autograder import check, personal_data
from autograder.checking.table_text import table_as_text, table_from_text
from autograder.checking.tables_file import NoTable, table_in
from autograder.common.errors import CourseError
from autograder.lms.class_list import read_class_list
from autograder.lms.sheet import read_sheet
from autograder.tasks.demo import completed
from tests.helpers import (
    auto_scores,
    cell,
    command,
    copy_course,
    edit_source,
    feedback,
    hand_in,
    labelled,
    nbgrader,
    snapshot,
    write_source,
)
from tests.small_course import SmallCourse, moodle, worksheet

GUIDE = (Path(__file__).parents[1] / "docs" / "authoring.md").read_text(encoding="utf-8")
SECTION = GUIDE.partition("## Personal data for each student")[2].partition("\n## ")[0]
EXERCISES, LOADING, ANSWER, TEST = re.findall(r"(?s)```python\n(.*?)```", SECTION)
PRINTED = re.search(r"(?s)```console\n.*?\n(.*?)```", SECTION)[1]
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,hw2 (7)
    Points Possible,,,,,2
"One, Sample",7700101,8800101,sampleone,A,
"Two, Sample",7700102,8800102,sampletwo,A,
"Three, Sample",7700103,8800103,samplethree,A,
"Four, Sample",7700104,8800104,samplefour,A,
"""
ONE, TWO, THREE, FOUR = (f"770010{number}" for number in range(1, 5))


def write_homework(course):
    for name in course.problem_sets():
        shutil.rmtree(course.source(name).parent)
    rng = np.random.default_rng(1)
    area = rng.uniform(20, 120, 500)
    (course.root / "exercises").mkdir()
    flats = pd.DataFrame({"rent": 300 + 9 * area + rng.normal(0, 150, 500), "area": area})
    flats.to_csv(course.root / "exercises/flats.csv", index=False)
    (course.root / "exercises/hw2.py").write_text(EXERCISES)
    cells = [
        labelled(LOADING, "loading", solution=True),
        labelled(ANSWER, "answer", solution=True),
        labelled(TEST, "my_slope", grade=True, points=2),
    ]
    write_source(course, "hw2", cells)


@pytest.fixture(scope="module")
def released(new_course, launcher, tmp_path_factory):
    folder = tmp_path_factory.mktemp("personal")
    small = SmallCourse(copy_course(new_course, folder / "course"), folder)
    write_homework(small.course)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograder.cli.opening.Launcher", lambda *_, **__: nullcontext(launcher))
        patch.chdir(small.course.root)
        small.printed = small("release", "hw2", "--roster", CANVAS)
    return small


@pytest.fixture
def hw(released, tmp_path, shared_launcher):
    return SmallCourse(copy_course(released.course, tmp_path / "course"), tmp_path)


@pytest.fixture
def unreleased(course, tmp_path, shared_launcher):
    write_homework(course)
    return SmallCourse(course, tmp_path)


def table(hw, student_id):
    return table_in(hw.course.release("hw2").parent, "my_flats", student_id)


def slope(hw, student_id):
    flats = table_from_text(table(hw, student_id))
    return float(np.polyfit(flats["area"], flats["rent"], 1)[0])


def work(hw, student_id, answer=None):
    """With the instructor's code, or with `answer` typed in."""
    answers = {"loading": f"student_id = {student_id!r}" if student_id else "pass"}
    return completed(hw.course, "hw2", answers | ({"answer": f"my_slope = {answer}"} if answer else {}))


def from_canvas(notebooks):
    return {f"sample_{student}_{number}_hw2.ipynb": each for number, (student, each) in enumerate(notebooks.items(), 5)}


def edit_exercises(hw, old, new):
    path = hw.course.root / "exercises/hw2.py"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def unpacked(data, prefix=""):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name.endswith(".zip"):
                yield from unpacked(archive.read(name), f"{name}/")
            else:
                yield prefix + name, archive.read(name)


def test_the_guide_shows_what_release_prints(released):
    assert released.printed == PRINTED


def test_the_handout_gives_away_nothing(released):
    files = dict(unpacked(released.course.handout("hw2").read_bytes()))
    assert "mlr-kit.zip/autograder/_notebooks/source/mlr-tables-hw2.jsonl" in files
    private = [released.course.secret(), "flats.csv", 'lm("rent ~ area"', "The response is the rent", "Sample One"]
    private += ["One, Sample", *re.findall(r"\d{7}|sample\w+", CANVAS)]
    private += [f"{slope(released, student):.9f}"[:-1] for student in (ONE, TWO, THREE, FOUR)]
    for name, content in files.items():
        assert not [text for text in private if text.encode() in content or text in name], name
    assert json.loads(files["hw2-checks.json"]) == {
        "my_slope": {"form": {"kind": "value", "shape": None, "options": []}}
    }


def test_each_of_a_students_ids_loads_their_own_rows(released):
    assert len({table(released, student) for student in (ONE, TWO, THREE, FOUR)}) == 4
    assert {table(released, typed) for typed in (int(ONE), "08800101", " SampleOne ")} == {table(released, ONE)}
    rows = table_from_text(table(released, ONE))
    assert len(rows.merge(pd.read_csv(released.course.root / "exercises/flats.csv"))) == 80
    for typed, advice in [(..., "Fill that in"), ("", "Fill that in"), ("7700199", "ask your instructor")]:
        with pytest.raises(NoTable, match=advice):
            table(released, typed)


def test_a_student_works_from_the_kit_alone_and_checks_their_notebook(hw, tmp_path):
    folder = tmp_path / "student"
    zipfile.ZipFile(hw.course.handout("hw2")).extractall(folder)
    hand_in(folder, right=work(hw, "sampletwo"), mistyped=work(hw, "sampletoo"))
    assert "no table" not in command("check", folder / "right.ipynb")
    assert "There is no table for the id 'sampletoo'" in command("check", folder / "mistyped.ipynb", ok=False)

    (folder / "mlr-tables-hw2.jsonl").unlink()
    code = [
        "import sys; sys.path.insert(0, 'mlr-kit.zip'); import mlr_kit; mlr_kit.load()",
        *("".join(each["source"]) for each in work(hw, "sampletwo")["cells"][1:]),
        "import autograder; assert 'mlr-kit-' in autograder.__file__; print(my_slope)",
    ]
    run = subprocess.run([sys.executable, "-Xutf8", "-c", "\n".join(code)], cwd=folder, capture_output=True)
    assert b"Ready to hand in" in run.stdout, run.stderr
    assert float(run.stdout.split()[-1]) == pytest.approx(slope(hw, TWO))


def test_the_instructor_tries_it_in_the_source_notebook(hw, monkeypatch):
    monkeypatch.chdir(hw.course.source("hw2").parent)
    flats = personal_data("my_flats", "example")
    assert check("my_slope", np.polyfit(flats["area"], flats["rent"], 1)[0])
    assert check("my_slope", np.polyfit(flats["rent"], flats["area"], 1)[0]).credit == 0.5


def test_work_on_another_table_waits_until_it_is_settled(hw):
    same_file = work(hw, "sampleone")
    notebooks = {ONE: same_file, TWO: same_file, THREE: work(hw, THREE, slope(hw, ONE)), "7700199": work(hw, FOUR)}
    hw("grade", "hw2", from_canvas(notebooks))
    assert hw.scores("hw2") == {ONE: 2, TWO: None, THREE: 0, FOUR: None, "7700199": None}
    assert "the table of One, Sample (7700101)" in hw.sheet(TWO, "hw2", "my_slope")[1]["html"]
    assert "Waiting for the marker" in feedback(hw.course, TWO, "hw2")
    assert "One, Sample" not in feedback(hw.course, TWO, "hw2")

    hw("pair", "hw2", ONE, TWO)
    hw("link", "7700199", FOUR)
    assert hw.scores("hw2") == {ONE: 2, TWO: 2, THREE: 0, "7700199": 2}
    hw("pair", "hw2", TWO, "--undo")
    assert hw.scores("hw2")[TWO] is None


def test_a_pair_may_type_numbers_from_either_table(hw):
    hw("pair", "hw2", ONE, TWO)
    hw("grade", "hw2", from_canvas({ONE: work(hw, ONE, slope(hw, TWO))}))
    assert [hw.scores("hw2")[student] for student in (ONE, TWO)] == [2, 2]


def test_without_an_id_the_uploaders_table_is_used(hw):
    typed = work(hw, None, slope(hw, ONE))
    blank = hw.course.release("hw2").read_bytes()
    notebooks = {ONE: typed, TWO: typed, THREE: work(hw, "example"), FOUR: blank, "7700199": blank}
    hw("grade", "hw2", from_canvas(notebooks))
    assert hw.scores("hw2") == {ONE: 2, TWO: None, THREE: 2, FOUR: 0, "7700199": None}
    assert "was given no table" in hw("history", "hw2", "7700199")


def test_an_error_costs_marks_once_and_each_student_sees_their_own_figure(hw):
    with (hw.course.root / "exercises/hw2.py").open("a") as file:
        file.write('ten_more = Exercise(data="my_flats", reference=lambda flats: 10 * my_slope.reference(flats))\n')
    figure = "import matplotlib.pyplot as plt\nprint('First rent', flats['rent'][0])\nplt.plot(flats['rent']);"
    further_cells = [
        labelled("### BEGIN SOLUTION\nten_more = 10 * my_slope\n### END SOLUTION", "second", solution=True),
        labelled('check("ten_more", ten_more)', "ten_more", grade=True, points=4),
        labelled(figure, "figure", locked=True),
    ]
    edit_source(hw.course, lambda notebook: notebook["cells"].extend(further_cells), "hw2")
    hw("release", "hw2")
    hw("grade", "hw2", from_canvas({ONE: work(hw, ONE, 'lm("area ~ rent", flats).coef["rent"]')}))
    assert hw.scores("hw2")[ONE] == 1 + 4
    assert f"First rent {table_from_text(table(hw, ONE))['rent'][0]}" in feedback(hw.course, ONE, "hw2")


def test_saved_output_shows_whose_table_typed_numbers_came_from(hw, monkeypatch, capsys):
    monkeypatch.chdir(hw.course.release("hw2").parent)
    personal_data("my_flats", ONE)
    notebook = work(hw, TWO, slope(hw, ONE))
    cell(notebook, "loading")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": capsys.readouterr().out}
    ]
    hw("grade", "hw2", from_canvas({TWO: notebook}))
    assert hw.scores("hw2")[TWO] is None
    assert "the table of One, Sample" in hw("history", "hw2", TWO)


def test_tables_outlast_a_new_recipe_a_late_joiner_a_replacement_and_a_lost_record(hw):
    before = {student: table(hw, student) for student in (ONE, TWO, THREE, FOUR)}
    on_old_table = work(hw, ONE, slope(hw, ONE))
    edit_exercises(hw, "sample(80", "sample(60")
    assert "1 drawn now, 4 unchanged" in hw("release", "hw2", "--roster", "id\n8800101\nlatecomer1\n")
    assert {student: table(hw, student) for student in before} == before
    assert table(hw, "8800101") == before[ONE]
    assert len(table_from_text(table(hw, "latecomer1"))) == 60

    assert "5 drawn now" in hw("release", "hw2", "--replace-tables")
    assert not {table(hw, student) for student in before} & set(before.values())
    notebooks = {ONE: on_old_table, TWO: work(hw, TWO, slope(hw, TWO)), THREE: work(hw, THREE, 1.5)}
    (hw.course.root / "exercises/flats.csv").unlink()
    hw("grade", "hw2", from_canvas(notebooks))
    expected = {ONE: 2, TWO: 2, THREE: 0, FOUR: None, "latecomer1": None}
    assert hw.scores("hw2") == expected

    newest = table(hw, FOUR)
    shutil.rmtree(hw.course.records)
    hw("recover")
    assert hw.scores("hw2") == expected
    assert "0 drawn now, 5 unchanged" in hw("release", "hw2")
    assert table(hw, FOUR) == newest


def test_work_on_an_earlier_table_that_the_reference_cannot_read_waits(hw):
    on_old_table = work(hw, ONE)
    edit_exercises(hw, "random_state=rng)", "random_state=rng).rename(columns={'area': 'size'})")
    edit_exercises(hw, 'lm("rent ~ area", flats).coef["area"]', 'lm("rent ~ size", flats).coef["size"]')
    source = hw.course.source("hw2")
    source.write_text(source.read_text().replace("area", "size"))
    assert "--replace-tables" in refusal(hw)
    hw("release", "hw2", "--replace-tables")
    hw("grade", "hw2", from_canvas({ONE: on_old_table, TWO: work(hw, TWO)}))
    assert [hw.scores("hw2")[student] for student in (ONE, TWO)] == [None, 2]
    assert "reference fails" in hw("history", "hw2", ONE)


def test_moodles_worksheet_serves_as_the_roster(unreleased):
    hw = unreleased
    sheet = worksheet((17, "Sample One", "one@example.org", None), (18, "Sample Two", "two@example.org", None))
    hw("release", "hw2", "--roster", sheet)
    uploads = {
        moodle("Sample One", 17): work(hw, "One@example.org"),
        moodle("Sample Six", 18): work(hw, "two@example.org"),
    }
    hw("grade", "hw2", uploads)
    assert hw.scores("hw2") == {"17": 2, "18": None, "two@example.org": None}  # 18 has another name in the worksheet


def test_stock_nbgrader_uses_the_table_of_the_folder(hw):
    for student in (ONE, TWO):
        hand_in(hw.course.submitted("hw2", student).parent, hw2=work(hw, "sampleone"))
    nbgrader(hw.course.root, "autograde", "hw2")
    assert [auto_scores(hw.course, student, "hw2")["my_slope"] for student in (ONE, TWO)] == [2, 0]


def refusal(hw, *options):
    before = snapshot(hw.course.root)
    with pytest.raises(CourseError) as refused:
        hw("release", "hw2", *options)
    assert snapshot(hw.course.root) == before
    return str(refused.value)


@pytest.mark.parametrize(
    ("old", "new", "phrase"),
    [
        ("sample(80", "sample(800", "The recipe of 'my_flats' raised ValueError"),
        ("random_state=rng)", "random_state=rng)['rent']", "'my_flats' must return a DataFrame"),
        ("random_state=rng", "random_state=1", "'my_flats' gives everyone the same table"),
        ("sample(80", "sample(500", "'my_flats' gives everyone the same table"),
        ("sample(80", "sample(60_000, replace=True", "the limit is 100,000"),
        ('.coef["area"]', '.coef["Area"]', "The reference of 'my_slope' fails on the table of One, Sample"),
        ('data="my_flats",', 'data="my_flats", shared=True,', "cannot be shared"),
        ('data="my_flats"', 'data="my_flat"', "my_flat = PersonalData"),
    ],
)
def test_a_faulty_recipe_or_question_releases_nothing(unreleased, old, new, phrase):
    edit_exercises(unreleased, old, new)
    assert phrase in refusal(unreleased, "--roster", CANVAS)


def test_a_roster_is_needed_and_gradescope_is_refused(unreleased):
    assert "Add --roster" in refusal(unreleased)
    with pytest.raises(CourseError, match="has personal data"):
        unreleased("export", "hw2", "--to", "gradescope")


def test_a_table_keeps_its_types_and_digits():
    drawn = pd.DataFrame(
        {
            "number": [0.1 + 0.2, np.nan, -np.inf],
            "whole": np.array([1, 2, 2**62]),
            "small": np.array([0.1, 2, 3], dtype="float32"),
            "gaps": pd.array([1, None, 3], dtype="Int64"),
            "truth": [True, False, True],
            "code": ["007", "NA", "é\n"],
            "grade": pd.Categorical(["low", None, "high"], ["low", "middle", "high"], ordered=True),
            "day": pd.to_datetime(["2027-01-02", None, "2027-07-01"]),
            "time": pd.to_datetime(["2027-01-02 10:00", None, "2027-07-01 10:00"]).tz_localize("Europe/Paris"),
            "wait": pd.to_timedelta([1, None, 3], unit="h"),
        }
    )
    text = table_as_text(drawn.set_axis([7, 3, 5]))
    pd.testing.assert_frame_equal(table_from_text(text), drawn, check_exact=True)
    assert "\n" not in text
    assert table_from_text(table_as_text(drawn.set_index("code")))["code"].tolist() == ["007", "NA", "é\n"]


@pytest.mark.parametrize(
    "text",
    [
        "1001\n1002\n",
        "Statistics 101\n\n1001\n1002\n",
        "Kennung\n1001\n1002\n",
        "\ufeffStatistics 101;\n\nNAME;Student ID\nSample One;1001\n\nSample Two;1002\nNAME;Student ID\n",
        "student,name\n1001,Sample One\n1002,Sample Two\n1002,Sample Two\n",
        "Sample,One,1001\nSample,Two,1002\n",
        "First name,Last name,ID number,Email address\nSample,One,1001,a@example.org\nSample,Two,1002,b@example.org\n",
        "OrgDefinedId,Last Name\n#1001,One\n#1002,Two\n",
    ],
)
def test_the_column_of_ids_is_found_without_a_download(text, tmp_path):
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    assert {row.student for row in read_class_list(read_sheet(tmp_path / "roster.csv"), None).rows} == {"1001", "1002"}


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "Cannot tell which column"),
        ("Name,Team\nSample One,Owls\nSample Two,Owls\n", "--id-column"),
        ("id,name\n1001,Sample One\n1001,Sample Two\n", "to both"),
        ("id,name\n1.23E+11,Sample One\n", "rounded"),
        (worksheet((17, "Sample One", "", None)), "no student with an id"),
    ],
)
def test_an_unclear_roster_is_refused(text, phrase, tmp_path):
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    with pytest.raises(CourseError, match=phrase):
        read_class_list(read_sheet(tmp_path / "roster.csv"), None)
