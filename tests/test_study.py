"""A learner's folder: making it, upgrading it, and checking the work in it."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest

from autograder import materials
from autograder.tasks.demo import MISTAKES, completed
from notebooks import sync
from tests.helpers import cell, command, hand_in, insert

pytestmark = pytest.mark.usefixtures("shared_launcher")
LECTURE = "lectures/00-start-here.ipynb"


@pytest.fixture
def folder(tmp_path):
    command("study", tmp_path / "study", "--no-launch")
    return tmp_path / "study"


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_a_new_folder_has_every_notebook_that_the_command_says_it_added(tmp_path):
    printed = command("study", tmp_path, "--no-launch")
    written = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.ipynb")}
    ours = [*materials.in_order(), *materials.reference_pages()]
    assert written == {"welcome.ipynb", *(f"{path.parent.name}/{path.name}" for path in ours)}
    assert f"Added {len(written)} notebooks" in printed


def test_the_welcome_page_links_to_the_whole_route_in_order(folder):
    links = re.findall(r"\| \**\[.*?\]\((.*?)\)", (folder / "welcome.ipynb").read_text(encoding="utf-8"))
    assert links == [f"{path.parent.name}/{path.name}" for path in materials.in_order()]
    assert all((folder / link).exists() for link in [*links, "datasets/nyc.csv"])


def test_the_welcome_page_runs_and_names_the_next_step(folder):
    welcome = sync.execute(nbformat.read(folder / "welcome.ipynb", as_version=4), folder)
    assert "Next: open lectures" in "".join(output.text for output in welcome.cells[-2].outputs)


def test_an_upgrade_restores_refreshes_and_never_overwrites(folder, tmp_path, monkeypatch):
    assert "Nothing was changed" in command("study", folder, "--no-launch")
    replace_in(folder / "assignments/ps1.ipynb", "# YOUR CODE HERE", "# my work")
    replace_in(folder / LECTURE, '"execution_count": 1,', '"execution_count": 99,')  # run, but not edited
    (folder / "assignments/ps2.ipynb").write_text("damaged, but mine")
    (folder / "lectures/03-geometry.ipynb").unlink()
    mine = (folder / "assignments/ps1.ipynb").read_bytes()

    monkeypatch.setattr(materials, "FOLDER", shutil.copytree(materials.FOLDER, tmp_path / "upgraded"))
    replace_in(materials.FOLDER / LECTURE, "Start here", "Begin here")
    replace_in(materials.FOLDER / "assignments/ps1.ipynb", "from scratch", "from nothing")
    printed = command("study", folder, "--no-launch")
    assert (
        f"Added lectures/03-geometry.ipynb.\nRefreshed {LECTURE}.\nKept your edits to assignments/ps1.ipynb" in printed
    )
    assert "newer version" in printed
    assert "Begin here" in (folder / LECTURE).read_text(encoding="utf-8")

    (folder / ".mlr-study.json").unlink()
    command("study", folder, "--no-launch")
    assert (folder / "assignments/ps1.ipynb").read_bytes() == mine
    assert (folder / "assignments/ps2.ipynb").read_text() == "damaged, but mine"


def test_progress_from_nothing_to_the_end(folder):
    assert command("check", folder, ok=False).endswith(f"Next: open {folder / LECTURE}\n")
    replace_in(folder / LECTURE, "restaurant_count = ...", "restaurant_count = len(nyc)")
    printed = command("check", folder, ok=False)
    assert re.search(rf"{LECTURE} +1 of 6", printed)
    assert "Next: finish" in printed
    lines = command("check", folder / LECTURE, ok=False).splitlines()
    assert [line.partition(":")[0] for line in lines[:-1]] == ["✓ Right"] + ["○ Not attempted"] * 5

    assert not (folder / "solutions").exists()
    command("study", folder, "--no-launch", "--solutions")
    worked = (folder / "solutions/ps1.ipynb").read_text(encoding="utf-8")
    assert "Model answer" in worked
    assert "BEGIN" not in worked
    shutil.copy(folder / "solutions/ps1.ipynb", folder / "assignments")
    assert "04-means-and-variances" in command("check", folder, ok=False).splitlines()[-1]
    shutil.copytree(folder / "solutions", folder / "assignments", dirs_exist_ok=True)
    assert "finished every problem set" in command("check", folder)


def test_a_lecture_may_follow_the_last_problem_set(folder, monkeypatch):
    first_set = materials.problem_sets()[0]
    monkeypatch.setattr(materials, "in_order", lambda: [first_set, materials.FOLDER / LECTURE])
    (folder / "assignments/ps1.ipynb").write_text(materials.worked_version(first_set), encoding="utf-8")
    finished, suggested = command("check", folder).splitlines()[-2:]
    assert "finished every problem set" in finished
    assert suggested == f"Next: open {folder / LECTURE}"


def test_a_problem_set_is_judged_by_the_questions_that_it_was_handed_out_with(folder, tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / "data" / "format-1.zip") as old_course:
        finished = materials.worked_version(Path(old_course.extract("source/ps2/ps2.ipynb", tmp_path)))
    (folder / "assignments" / "ps2.ipynb").write_text(finished, encoding="utf-8")
    assert "derive_ridge_mean" in command("check", folder / "assignments" / "ps2.ipynb").partition("do not count")[2]
    assert "✓ assignments/ps2.ipynb" in command("check", folder, ok=False)

    current = json.loads(materials.worked_version(materials.problem_sets()[1]))
    current["cells"] = [kept for kept in current["cells"] if "derive_ridge_mean" not in kept["source"]]
    assert "Not attempted: derive_ridge_mean" in command(
        "check", hand_in(tmp_path, new=current) / "new.ipynb", ok=False
    )


def test_check_shows_each_question(new_course, tmp_path):
    mistakes = MISTAKES["residual-sign"] | {"sse-answer": "raise NotImplementedError()"}
    hand_in(tmp_path, right=completed(new_course, "ps1"), wrong=completed(new_course, "ps1", mistakes))
    printed = command("check", tmp_path / "right.ipynb")
    assert "10 of 10 passed. Score: 18 of 18" in printed
    assert "Warning" not in printed
    printed = command("check", tmp_path / "wrong.ipynb", ok=False)
    for expected in ("✓ Right: design_matrix", "○ Not attempted: sse", "wrong sign", "Reread lecture 3", "14 of 18"):
        assert expected in printed


def test_check_warns_of_cells_run_out_of_order(new_course, tmp_path):
    answers = {"sse-answer": "return total(y - X @ b)", "change_of_units-answer": "change_of_units = deleted_since"}
    notebook = insert(completed(new_course, "ps1", answers), "residuals", "def total(e):\n    return e @ e")
    cell(notebook, "change_of_units")["outputs"] = [{"data": {"text/plain": "✓ Right: change_of_units"}}]
    (tmp_path / "ps1.ipynb").write_text(json.dumps(notebook))
    printed = command("check", tmp_path / "ps1.ipynb", ok=False)
    assert "`total` is used above the cell that defines it" in printed
    assert "`change_of_units` passed when you saved" in printed


def test_an_earlier_wording_of_a_question_is_not_taken_for_its_answer(folder, shared_launcher):
    path = folder / "assignments" / "ps1.ipynb"
    notebook = json.loads(path.read_bytes())
    wording = notebook["cells"][-2]
    wording["source"] = "## 12. An owner asks\n\nSay what your slope means. These were the words of an earlier release."
    wording["id"] = materials.cell_id(wording["source"])
    path.write_text(json.dumps(notebook))
    assert re.search("Still to write:.*Advice to an owner", command("check", path, ok=False), re.DOTALL)
