"""Every lecture runs, matches its text, and keeps the course's conventions."""

import re
from functools import cache
from pathlib import Path

import nbformat
import pytest

from autograder import Exercise, materials
from autograder.checking.calls import checked_names
from autograder.exercises import catalogue, load
from autograder.materials.route import optional_sections
from notebooks import sync
from notebooks.tools.tables import with_tables
from tests.helpers import printed_numbers

LECTURES = sorted((sync.FOLDER / "lectures").glob("*.ipynb"))
each_lecture = pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
EXAMPLES = sorted((sync.FOLDER / "reference").glob("project-*.ipynb"))
each_with_outputs = pytest.mark.parametrize("path", [*LECTURES, *EXAMPLES], ids=lambda path: path.stem)
PAGES = [*LECTURES, *materials.reference_pages(), sync.FOLDER / "assignments/project.ipynb"]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
# GitHub's viewer refuses these, or does not carry them from one formula to the next.
UNSUPPORTED_MATHS = r"\\(operatorname|newcommand|renewcommand|def|DeclareMathOperator|label|eqref|bm|require)\b|\\[(\[]"


def read(path):
    return nbformat.read(path, as_version=4)


@cache
def sources(path, kind):
    return "\n\n".join(cell.source for cell in read(path).cells if cell.cell_type == kind)


def headings(path):
    prose = re.sub(r"```.*?```", "", sources(path, "markdown"), flags=re.DOTALL)
    return re.findall(r"^#+ (.*)$", prose, re.MULTILINE)


@pytest.mark.parametrize(("text", "path"), sync.texts_and_notebooks(), ids=lambda path: path.name)
def test_each_notebook_agrees_with_its_text(text, path):
    assert sync.is_current(text, path), "Run: python notebooks/sync.py"


def test_every_notebook_is_built_from_a_text():
    built = {path for _, path in sync.texts_and_notebooks()}
    assert {*sync.FOLDER.glob("*.ipynb"), *sync.FOLDER.glob("[lar]*/*.ipynb")} == built


def test_no_two_exercises_share_a_name():
    modules = [vars(load(path)) for path in materials.exercise_files()]
    names = [name for module in modules for name, each in module.items() if isinstance(each, Exercise)]
    assert sorted(names) == sorted(catalogue())


@each_with_outputs
def test_runs_from_a_clean_kernel_without_warnings(path, tmp_path):
    committed, fresh = read(path), sync.execute(read(path), tmp_path)
    for old, new in zip(committed.cells, fresh.cells, strict=True):
        outputs = new.get("outputs", [])
        assert not [output for output in outputs if output.get("name") == "stderr"]
        assert [output.output_type for output in outputs] == [output.output_type for output in old.get("outputs", [])]
        # What is 0 but for rounding differs from one machine to the next.
        assert printed_numbers(new) == pytest.approx(printed_numbers(old), rel=1e-6, abs=1e-9), new.source


@each_with_outputs
def test_is_small_and_every_figure_has_alt_text(path):
    assert path.stat().st_size < 600_000
    figures = [
        cell for cell in read(path).cells if any("image/png" in o.get("data", {}) for o in cell.get("outputs", []))
    ]
    assert figures
    assert all(len(cell.metadata.get("alt", "")) > 30 for cell in figures)


@each_page
def test_maths_suits_github(path):
    prose = re.sub(r"```.*?```|`[^`]*`|\\\\|\\\$", "", sources(path, "markdown"), flags=re.DOTALL)
    assert not re.search(UNSUPPORTED_MATHS, prose)
    for paragraph in prose.split("\n\n"):
        assert paragraph.count("$") % 2 == 0, paragraph
    for row in re.findall(r"^\|.*", prose, re.MULTILINE):
        assert not any("|" in maths for maths in re.findall(r"\$([^$]*)\$", row)), row


@each_page
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", sources(path, "markdown")):
        # A student's folder has lectures/ and assignments/ side by side, as the repository does.
        linked = path.parent / target if target else path
        assert linked.exists(), target
        assert not anchor or anchor in [heading.replace(" ", "-") for heading in headings(linked)], anchor


@each_lecture
def test_has_exercises_with_hints_and_solutions(path):
    names = checked_names(sources(path, "code"))
    assert len(names) >= 2
    assert all(len(catalogue()[name].hints) >= 2 and catalogue()[name].solution for name in names)


@pytest.mark.parametrize("name", catalogue())
def test_reread_advice_names_a_real_section(name):
    exercise = catalogue()[name]
    for see in {exercise.see, *(mistake.see for mistake in exercise.mistakes if mistake.see)}:
        number, heading = re.fullmatch(r"lecture (\d+), (.+)", see).groups()
        (path,) = [path for path in LECTURES if Path(path).name.startswith(f"{int(number):02}-")]
        assert heading in headings(path)


@pytest.mark.parametrize("path", LECTURES[1:], ids=lambda path: path.stem)
def test_opens_by_recalling_earlier_lectures(path):
    names = [name for cell in read(path).cells if cell.cell_type == "code" for name in checked_names(cell.source)]
    recalled = [name for name in names[:3] if name.startswith("recall_")]
    assert len(recalled) >= 2
    assert all(int(re.search(r"\d+", catalogue()[name].see)[0]) < int(path.name[:2]) for name in recalled)


def test_no_problem_set_rests_on_an_optional_section():
    optional = optional_sections()
    asked = {name for path in materials.problem_sets() for name in checked_names(sources(path, "code"))}
    assert optional and not optional & {catalogue()[name].see for name in asked}


@pytest.mark.parametrize("path", sync.DOCUMENTS_WITH_TABLES, ids=lambda path: path.name)
def test_the_tables_of_contents_follow_the_route(path):
    document = path.read_text(encoding="utf-8")
    without_a_lecture = re.sub(r"(?m)^\|.*\b7 F-tests.*\n", "", document)
    assert without_a_lecture != document
    assert with_tables(without_a_lecture) == document, "Run: python notebooks/sync.py"
