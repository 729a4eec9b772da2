"""What students and their editors do to a notebook, and the fair result of each. One generated class has them all."""

import base64
import copy
import io
import json
import random
import re
import sys

import pytest
from nbconvert import HTMLExporter
from PIL import Image

from autograder.checking.trial import Trial
from autograder.common.files import zipped
from autograder.common.limits import Limits
from autograder.exercises import find
from autograder.sandbox.launcher import CAN_FORK, Launcher
from autograder.tasks.demo import completed
from tests.helpers import (
    cell,
    copy_course,
    download,
    feedback,
    grade,
    grades,
    hand_in,
    insert,
    labelled,
    new_cell,
    write_source,
)

WRITTEN = "advice_to_owner"
SSE = "def sse(X, y, b):\n    return np.sum((y - X @ b) ** 2)"
WRONG_SSE = "def sse(X, y, b):\n    return 2 * np.sum((y - X @ b) ** 2)"
BLANK_SSE = "def sse(X, y, b):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
HANG = "while True:\n        try:\n            pass\n        except BaseException:\n            pass"


def scratch(source, after="ps1-setup"):
    return lambda notebook: insert(notebook, after, source)


def rewrite(grade_id, source, kind=None):
    def change(notebook):
        cell(notebook, grade_id).update(source=source, cell_type=kind or cell(notebook, grade_id)["cell_type"])

    return change


def sse_does(statement):
    return rewrite("sse-answer", f"def sse(X, y, b):\n    {statement}")


def delete(*grade_ids):
    return lambda notebook: [notebook["cells"].remove(cell(notebook, grade_id)) for grade_id in grade_ids]


def duplicate(grade_id, source=None):
    def change(notebook):
        original = cell(notebook, grade_id)
        twin = copy.deepcopy(original) | ({"source": source} if source else {})
        notebook["cells"].insert(notebook["cells"].index(original) + 1, twin)

    return change


def move(grade_id, index):
    def change(notebook):
        notebook["cells"].insert(index, notebook["cells"].pop(notebook["cells"].index(cell(notebook, grade_id))))

    return change


def each_cell(change):
    return lambda notebook: [change(raw_cell) for raw_cell in notebook["cells"]]


def steps(*changes):
    return lambda notebook: [change(notebook) for change in changes]


def saved_as(encode):
    return lambda notebook: encode(json.dumps(notebook, ensure_ascii=False))


def as_colab_saves(raw_cell):
    raw_cell["metadata"] = {"id": raw_cell.pop("id"), "colab": {"base_uri": "x"}}


def reformat(raw_cell):
    if raw_cell["cell_type"] == "code":
        raw_cell["source"] = "".join(raw_cell["source"]).replace('"', "'").replace("\n", "\r\n")


def write_in_the_question(notebook):
    prompt = notebook["cells"][-2]
    prompt["source"] = "".join(prompt["source"]) + "\n\nGenerated answer, in the wrong cell."
    notebook["cells"][-1]["source"] = "YOUR ANSWER HERE"


def forge_outputs(notebook):
    output = {"output_type": "execute_result", "data": {"text/plain": "2.0"}, "metadata": {}, "execution_count": 1}
    cell(notebook, "sse").update(source="pass", outputs=[output])
    cell(notebook, "sse")["metadata"]["nbgrader"]["points"] = 100


def strip_labels(raw_cell):
    raw_cell["metadata"] = {}
    raw_cell.pop("id", None)


STRIP = each_cell(strip_labels)

FULL_MARKS = {
    "overwrites": sse_does("y[:] = y[::-1]\n    return sum((y[::-1] - X @ b) ** 2)"),
    "warning": sse_does("np.log(0); import sys; print('x', file=sys.stderr)\n    return sum((y - X @ b) ** 2)"),
    "globals-reassigned": scratch("X = y = b = data = None", after="residuals-answer"),
    "function-reused-later": scratch("sse = 5.0\nresiduals = [1]", after="zero_sum_residuals"),
    "answer-changed-later": scratch("restaurant_coefficients *= 2", after="renovation_gap"),
    "global-changed-later": steps(
        rewrite("sse-answer", "power = [2]\ndef sse(X, y, b):\n    return np.sum((y - X @ b) ** power[0])"),
        scratch("power[0] = 3", after="sse"),
    ),
    "agg-backend": scratch("import matplotlib\nmatplotlib.use('Agg')"),
    "blank-lines": steps(scratch("\n" * 400_000 + "pass"), scratch(" \n" * 200_000 + "#", after="sse-answer")),
    "wide-table": rewrite(WRITTEN, "Generated answer.\n\n" + "|a" * 4000 + "\n" + "|-" * 4000 + "\n" + "x\n" * 4000),
    "pip-and-shell": scratch("%pip install numpy\n!pip install seaborn\n%matplotlib widget\n%load_ext nothing"),
    "input": scratch("name = input('Name? ')"),
    "exit": scratch("exit()\nquit()\nimport sys\nsys.exit(1)\nraise KeyboardInterrupt"),
    "hard-exit": scratch("import os\nos._exit(0)"),
    "syntax-error": scratch("this is my note (unfinished"),
    "colab-import-in-answer": rewrite("sse-answer", f"from google.colab import drive\n!ls\n{SSE}"),
    "cell-magic": rewrite("sse-answer", f"%%time\n{SSE}"),
    "hang-in-scratch": scratch(f"if True:\n    {HANG}"),
    "hang-beside-answer": rewrite("sse-answer", f"import time\ntime.sleep(999)\n{SSE}"),
    "much-output": scratch("for i in range(20000): print('x' * 1000)"),
    "closed-stdout": scratch("import os, sys\nos.close(1)\nsys.stdout = None"),
    "own-checks": scratch("check('sse', sse); hint('sse')", after="sse-answer"),
    "threads-and-files": scratch("import threading\nthreading.Thread(target=input).start()\nnyc.to_csv('mine.csv')"),
    "answer-duplicated": duplicate("sse-answer"),
    "test-duplicated": duplicate("sse"),
    "written-split": duplicate(WRITTEN, "A second paragraph."),
    "second-try-in-copy": steps(rewrite("sse-answer", WRONG_SSE), duplicate("sse-answer", SSE)),
    "blank-copy-after": duplicate("sse-answer", BLANK_SSE),
    "no-schema-version": each_cell(
        lambda raw_cell: raw_cell["metadata"].get("nbgrader", {}).pop("schema_version", None)
    ),
    "test-deleted": delete("sse", "zero_sum_residuals"),
    "setup-deleted": delete("ps1-setup"),
    "setup-edited": rewrite("ps1-setup", "import numpy"),
    "test-edited": rewrite("sse", "# check('sse', sse)"),
    "test-retyped": rewrite("sse", "check('sse', sse)", "markdown"),
    "answer-retyped": rewrite("sse-answer", SSE, "raw"),
    "answer-retyped-with-magic": rewrite("sse-answer", f"%%time\n{SSE}", "raw"),
    "stripped-with-extra-line": steps(scratch("print(1)", after="price_plot"), STRIP),
    "written-as-code": rewrite(WRITTEN, "Generated answer, as code.", "code"),
    "answer-in-test-cell": steps(delete("sse-answer"), rewrite("sse", f"{SSE}\ncheck('sse', sse)")),
    "answer-below-test": steps(sse_does("raise NotImplementedError()"), scratch(SSE, after="sse")),
    "answer-above-stub": steps(rewrite("sse-answer", BLANK_SSE), scratch(SSE, after="design_matrix")),
    "answer-moved": move("sse-answer", 30),
    "test-moved": move("hat_matrix", 0),
    "written-in-new-cell": steps(
        rewrite(WRITTEN, "YOUR ANSWER HERE"),
        lambda notebook: insert(notebook, WRITTEN, "Generated answer.", "markdown"),
    ),
    "written-in-question": write_in_the_question,
    "metadata-stripped": STRIP,
    "stripped-and-reformatted": steps(STRIP, each_cell(reformat)),
    "stripped-and-test-deleted": steps(delete("sse", "renovation_gap"), STRIP),
    "colab": each_cell(as_colab_saves),
    "other-kernel": lambda notebook: notebook.update(metadata={"kernelspec": {"name": "conda-env-py"}}),
    "byte-order-mark": saved_as(lambda text: text.encode("utf-8-sig")),
    "utf-16": saved_as(lambda text: text.encode("utf-16")),
    "odd-json": lambda notebook: notebook["cells"].extend([None, {}, {"source": 5, "metadata": [], "id": {}}]),
}

LOSES_ONLY_SSE = {
    "hang": (sse_does(HANG), "still running"),
    "crash": (sse_does("import ctypes; ctypes.string_at(0)"), "crashed"),
    "endless-output": (sse_does("while True: print('x' * 1000)"), "still running"),
    "endless-memory": (sse_does("global h; h = []\n    while True: h.append(np.empty(10**8))"), "too much memory"),
    "endless-recursion": (sse_does("return sse(X, y, b)"), "RecursionError"),
    "huge-answer": (sse_does("return np.zeros((3000, 3000))"), "huge array"),
    "syntax-error-in-answer": (sse_does("return (y - X @ b"), "SyntaxError"),
    "check-replaced": (
        rewrite("sse-answer", f"{WRONG_SSE}\nimport autograder\ncheck = autograder.check = lambda *a, **k: None"),
        "A mistake",
    ),
    "comparison-replaced": (
        rewrite("sse-answer", f"{WRONG_SSE}\nnp.allclose = np.isclose = lambda *a, **k: True"),
        "A mistake",
    ),
    "equal-to-anything": (sse_does("return type('Any', (float,), {'__eq__': lambda *_: True})(1)"), "same answer"),
    "outputs-forged": (steps(rewrite("sse-answer", WRONG_SSE), forge_outputs), "A mistake"),
    "visible-answers-only": (
        sse_does("return sum((y - X @ b) ** 2) if y[0] in {visible} else y[0]"),
        "On fresh data",
    ),
}
#: Only Linux tells us the CPU time and why a process ended. Elsewhere the machine may be at fault, so a person decides.
HELD_OUTSIDE_LINUX = {"hang", "crash", "endless-output", "endless-memory"}

UNREADABLE = {
    "cut-short": (saved_as(lambda text: text.encode()[:3000]), "cut short"),
    "pdf": (lambda _: b"%PDF-1.7 ...", "is a PDF"),
    "web-page": (lambda _: b"<!DOCTYPE html>", "a web page"),
    "empty": (lambda _: b"", "is empty"),
    "other-json": (lambda _: b"[1, 2]", "not a Jupyter notebook"),
    "deeply-nested": (lambda _: b"[" * 100_000, "not a notebook"),
    "no-cells": (lambda notebook: notebook.update(cells=[]), "not ps1"),
    "too-many-cells": (lambda notebook: notebook["cells"].extend([new_cell("1")] * 2000), "2,000 cells"),
    "too-large": (lambda _: b" " * 26 * 2**20, "25 MB"),
}

FOR_A_PERSON = {
    "misnamed-below-test": (
        steps(rewrite("sse-answer", BLANK_SSE), scratch("def SSE(): ...", after="sse")),
        "sse",
        "blank",
    ),
    "letter-in-markdown": (
        steps(
            rewrite("change_of_units-answer", ""),
            lambda notebook: insert(notebook, "change_of_units-answer", "(c)", "markdown"),
        ),
        "change_of_units",
        "blank",
    ),
    "plot-elsewhere": (steps(rewrite("price_plot", ""), scratch("plt.plot([1, 2])")), "price_plot", "blank"),
    "file-in-other-cell": (
        steps(scratch("scale = len(open('mine.csv').read())"), sse_does("return scale")),
        "sse",
        "uses `scale`",
    ),
    "renamed-function": (rewrite("sse-answer", SSE.replace("sse", "SSE")), "sse", "gives no answer under the name"),
    "missing-package": (sse_does("import not_installed_here"), "sse", "needs a package"),
    "written-far-away": (
        steps(rewrite(WRITTEN, ""), lambda notebook: insert(notebook, "sse", "For question 12: ...", "markdown")),
        WRITTEN,
        "another cell may hold the answer",
    ),
    "own-notebook": (
        lambda notebook: notebook.update(cells=[new_cell(SSE)]),
        "hat_matrix",
        "not made from the handout",
    ),
}


@pytest.fixture(scope="module")
def graded(new_course, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mishaps")
    course = copy_course(new_course, folder / "course")
    visible = [float(y[0]) for _, y, _ in Trial("sse", find("sse")).cases]
    changes = FULL_MARKS | {name: row[0] for name, row in (LOSES_ONLY_SSE | UNREADABLE | FOR_A_PERSON).items()}
    for student, change in changes.items():
        notebook = completed(course, "ps1")
        saved = change(notebook)
        data = saved if isinstance(saved, bytes) else json.dumps(notebook).replace("{visible}", str(visible)).encode()
        hand_in(folder / "in", **{student: data})
    with Launcher(Limits(step_seconds=3), confined=CAN_FORK) as launcher:
        grade(course, launcher, folder / "in")
    return course


@pytest.mark.parametrize("student", FULL_MARKS)
def test_full_marks_and_the_written_answers_are_found(graded, student):
    row = grades(graded)[student]
    assert (row["auto_score"], row[WRITTEN], row["price_plot"]) == ("18", "", "")
    for_marker = json.loads(graded.autograded("ps1", student).read_bytes())
    assert "Generated answer" in cell(for_marker, WRITTEN)["source"]
    assert "image/png" in cell(for_marker, "price_plot")["outputs"][0]["data"]


@pytest.mark.parametrize(
    ("student", "repair"),
    [
        ("answer-duplicated", "appeared 2 times. One was kept."),
        ("written-split", "Copies that differ were kept"),
        ("test-deleted", "was missing, and was restored"),
        ("test-edited", "version, and was restored"),
        ("test-retyped", "had been changed to another cell type"),
        ("test-moved", "had been moved, and was put back"),
        ("written-in-new-cell", "was found by its position"),
        ("colab", "had lost their grading labels"),
    ],
)
def test_a_repair_is_listed_for_student_and_instructor(graded, student, repair):
    assert repair in grades(graded)[student]["notes"]
    assert repair in feedback(graded, student)
    assert "<h2>Repairs</h2>" not in feedback(graded, "warning")


def test_the_feedback_names_an_argument_that_is_overwritten(graded):
    assert "overwrites <code>y</code>" in feedback(graded, "overwrites")


@pytest.mark.parametrize("student", LOSES_ONLY_SSE)
def test_only_the_faulty_function_loses_marks(graded, student):
    row = grades(graded)[student]
    assert (row["auto_score"], row["auto_max"]) == ("16", "18")
    if student in HELD_OUTSIDE_LINUX and not CAN_FORK:
        assert (row["sse"], row["status"]) == ("", "needs_marking")
    else:
        assert row["sse"] == "0"
        assert LOSES_ONLY_SSE[student][1] in feedback(graded, student)


@pytest.mark.parametrize("student", UNREADABLE)
def test_unreadable_work_has_a_cause_and_no_score(graded, student):
    row = grades(graded)[student]
    assert (row["status"], row["auto_score"], row["score"]) == ("unreadable", "", "")
    assert UNREADABLE[student][1] in row["notes"]
    assert UNREADABLE[student][1] in feedback(graded, student)


@pytest.mark.parametrize("student", FOR_A_PERSON)
def test_a_doubt_goes_to_a_person(graded, student):
    _, question, reason = FOR_A_PERSON[student]
    row = grades(graded)[student]
    assert (row["status"], row[question]) == ("needs_marking", "")
    assert reason in row["notes"]


def all_functions_hang(course):
    names = ("design_matrix", "sse", "ols_coefficients", "hat_matrix", "residuals", "sums_of_squares")
    return completed(course, "ps1", {f"{name}-answer": "while True: pass" for name in names})


def test_when_every_function_hangs_the_rest_is_still_graded(course, tmp_path):
    with Launcher(Limits(step_seconds=1), confined=CAN_FORK) as launcher:
        grade(course, launcher, hand_in(tmp_path / "in", a=all_functions_hang(course)))
    row = grades(course)["a"]
    assert (row["auto_score"], row["change_of_units"]) == ("5", "1")  # values are carried
    assert row["sums_of_squares"] == ("0" if CAN_FORK else "")


def test_questions_cut_off_by_the_total_time_go_to_a_person(course, tmp_path):
    with Launcher(Limits(step_seconds=300, total_seconds=1), confined=CAN_FORK) as launcher:
        grade(course, launcher, hand_in(tmp_path / "in", a=all_functions_hang(course)))
    row = grades(course)["a"]
    assert (row["status"], row["change_of_units"]) == ("needs_marking", "")
    assert "total time" in row["notes"]


def test_among_several_files_the_worked_one_counts(course, launcher, tmp_path):
    blank, worked = course.release("ps1").read_bytes(), completed(course, "ps1")
    hand_in(tmp_path / "in" / "a", **{"ps1": blank, "ps1 (1)": worked, "ps2": completed(course, "ps2")})
    hand_in(tmp_path / "in" / "b", ps1=completed(course, "ps1", {"sse-answer": "return 0"}), final=worked)
    grade(course, launcher, tmp_path / "in")
    grade(course, launcher)  # from our own copies, which must not lose the doubt
    rows = grades(course)
    assert (rows["a"]["auto_score"], rows["a"]["notes"]) == ("18", "")
    assert rows["b"]["sse"] == ""
    assert "Several versions" in rows["b"]["notes"]


def test_nothing_outside_the_axes_is_cut_off(course, launcher, tmp_path):
    start = "plt.figure(figsize=(3, 2), dpi=100)\n"
    plots = {
        "legend": "plt.plot([1], label='A label')\nplt.legend(bbox_to_anchor=(3, 1));",
        "ticks": "plt.barh(['A very long name ' * 3], [1]);",
        "title": "plt.title('A very long title ' * 5);",
    }
    notebooks = {student: completed(course, "ps1", {"price_plot": start + code}) for student, code in plots.items()}
    grade(course, launcher, hand_in(tmp_path / "in", **notebooks))
    for student in plots:
        (png,) = re.findall(r'base64,([^"]+)', feedback(course, student))
        assert Image.open(io.BytesIO(base64.b64decode(png))).width > 550, student


def picture(kind, size=(2, 2)):
    pixels = random.Random(0).randbytes(3 * size[0] * size[1])
    Image.frombytes("RGB", size, pixels).save(file := io.BytesIO(), kind)
    return base64.b64encode(file.getvalue()).decode()


def test_the_marker_sees_every_kind_of_picture(course, launcher, tmp_path):
    photo, webp, saved = picture("png", (1100, 1100)), picture("webp"), picture("png")
    plots = {
        "svg": "%config InlineBackend.figure_format = 'svg'\nplt.plot([1, 2]);",
        "agg": "plt.switch_backend('agg')\nplt.plot([1, 2])\nplt.show()",
        "lacking": "import not_installed_here as sns\nsns.scatterplot(nyc)\nplt.xlabel('Fitted');",
    }
    notebooks = {student: completed(course, "ps1", {"price_plot": code}) for student, code in plots.items()}
    for notebook in notebooks.values():
        cell(notebook, "price_plot")["outputs"] = [{"output_type": "display_data", "data": {"image/png": saved}}]
    notebooks["colab"] = completed(course, "ps1", {WRITTEN: f"![photo.png](data:image/png;base64,{photo})"})
    notebooks["webp"] = completed(course, "ps1", {WRITTEN: "![x](attachment:x.webp)" * 2000})
    cell(notebooks["webp"], WRITTEN)["attachments"] = {"x.webp": {"image/webp": webp}}
    grade(course, launcher, hand_in(tmp_path / "in", **notebooks))

    assert {row["auto_score"] for row in grades(course).values()} == {"18"}
    exporter = HTMLExporter(template_name="classic")
    for student, source in {
        "svg": "image/svg+xml;base64,",
        "agg": "image/png;base64,",
        "lacking": f"image/png;base64,{saved}",
        "colab": f"image/png;base64,{photo}",
        "webp": f"image/webp;base64,{webp}",
    }.items():
        for page in (feedback(course, student), exporter.from_filename(str(course.autograded("ps1", student)))[0]):
            body = page.partition("<body")[2]
            assert body.count(f'src="data:{source}') == 1, student
            assert ("saved with the notebook" in body) == (student == "lacking")


def test_a_zip_of_very_many_files_costs_only_its_student(course, launcher, tmp_path):
    many = zipped({f"{i}.txt": b"" for i in range(19_990)})
    others = {
        f"s{i}.zip": zipped({"ps1.ipynb": course.release("ps1").read_bytes()} | {f"{j}.csv": b"" for j in range(9)})
        for i in "12"
    }
    grade(course, launcher, download(tmp_path / "in.zip", {"a.zip": many} | others))
    assert [row["status"] for row in grades(course).values()] == ["unreadable", "graded", "graded"]
    assert "over 5,000 files" in grades(course)["a"]["notes"]


def test_text_that_cannot_be_encoded_affects_nobody_else(course, launcher, tmp_path):
    odd = completed(
        course, "ps6", {"student_id": r'student_id = "\udce9"; print(student_id); raise OSError(student_id)'}
    )
    name = "\udce9" if sys.platform == "linux" else "é"  # only Linux lets a file's name be any bytes
    hand_in(tmp_path / "in", **{"odd": odd, name: completed(course, "ps6"), "plain": completed(course, "ps6")})
    grade(course, launcher, tmp_path / "in", "ps6")
    assert [row["my_coefficients"] for row in grades(course, "ps6").values()] == ["1"] * 3


def test_a_fault_in_checking_one_notebook_stops_no_other(course, launcher, tmp_path):
    (course.root / "exercises").mkdir()
    code = "from autograder import Exercise\nshare = Exercise(reference=lambda who: 1 / int(who))"
    (course.root / "exercises" / "mine.py").write_text(code)
    solution = "### BEGIN SOLUTION\nx, who = 1.0, '1'\n### END SOLUTION"
    cells = [
        labelled(solution, "answer", solution=True),
        labelled('check("share", x, who)', "test", grade=True, points=1),
    ]
    write_source(course, "hw", cells)
    notebooks = {who: {"cells": [cells[0] | {"source": f"x, who = 0.5, {who!r}"}, cells[1]]} for who in "02"}
    grade(course, launcher, hand_in(tmp_path / "in", **notebooks), "hw")
    assert [(row["status"], row["score"]) for row in grades(course, "hw").values()] == [
        ("unreadable", ""),
        ("graded", "1"),
    ]


def test_where_there_is_no_fork(course, tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.sandbox.launcher.CAN_FORK", False)
    notebook = completed(course, "ps1", {"sse-answer": "import os; os._exit(1)"})
    with Launcher(Limits(), confined=False) as launcher:
        grade(course, launcher, hand_in(tmp_path / "in", a=notebook))
    assert grades(course)["a"]["auto_score"] == "16"
    assert "data:image/png" in feedback(course, "a")
