"""What a deck takes from its lecture, and from an instructor's own copy."""

import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from matplotlib.figure import Figure
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder import materials
from autograder.common.errors import CourseError
from autograder.slides.figures import for_slide
from autograder.slides.lecture import read_lecture
from autograder.slides.outline import NUMBER, Directive, Pause, read_outline
from tests.helpers import command

#: Levels, quantiles and rules of thumb, which no cell computes.
CONVENTIONAL_NUMBERS = {"0.01", "0.025", "0.05", "0.1", "0.5", "0.95", "0.975", "0.99", "1.96", "2.5", "97.5"}


@pytest.mark.parametrize("path", materials.lectures(), ids=lambda path: path.stem)
def test_a_deck_asks_the_room_and_copies_no_formula_or_number(path):
    slides = read_outline(materials.SOURCE / path.stem / "slides.md")
    assert set().union(*(slide.labels for slide in slides)) == read_lecture(path).positions.keys()
    assert slides[0].title == "The question" and slides[-1].title.startswith("Recap")
    questions = [slide for slide in slides if slide.title.startswith("Question for the room")]
    assert len(questions) in (2, 3) and all(Pause() in slide.pieces for slide in questions)

    lecture_text = "".join(block.text for block in read_lecture(path).blocks)
    for slide in slides:
        own_text = NUMBER.sub("", "".join([slide.title, *(piece for piece in slide.pieces if isinstance(piece, str))]))
        for formula in re.findall(r"(?s)\$\$(.*?)\$\$", own_text):
            assert "".join(formula.split()) not in "".join(lecture_text.split()), slide.place
        if slide not in questions:  # a question may have numbers of its own
            assert set(re.findall(r"\d+\.\d+", own_text)) <= CONVENTIONAL_NUMBERS, slide.place


def made(notebook, folder):
    said = command("slides", notebook, "--out", folder)
    page = BeautifulSoup((folder / f"{notebook.stem}.html").read_text(encoding="utf-8"), "html.parser")
    return said, page.select("section")[1:]


@pytest.mark.parametrize("has_labels", [True, False])
def test_an_instructors_copy_gives_a_deck_with_their_changes(tmp_path, has_labels):
    notebook = nbformat.read(materials.lectures()[7], 4)
    notebook.cells = [cell for cell in notebook.cells if cell.metadata.get("label") != "order"]
    for cell in notebook.cells:
        cell.source = cell.source.replace("load_nyc()", "load_nyc().head(150)")
        cell.source = cell.source.replace("Is it worth\nalso asking", "Is it sensible\nalso asking")
        if not has_labels:
            cell.source = re.sub(r"<!-- label: \S+ -->\n*", "", cell.source)
            cell.metadata.pop("label", None)
    nbformat.write(notebook, tmp_path / "week 4.ipynb")

    said, slides = made(tmp_path / "week 4.ipynb", tmp_path)
    assert "Is it sensible" in slides[0].text and "150 restaurants" in slides[0].text
    assert said.count("Left out") == 1 and "Sequential sums of squares depend on the order" in said
    assert len(slides) == len(read_outline(materials.SOURCE / "07-f-tests" / "slides.md")) - 1


def test_a_variable_that_was_renamed_in_a_copy_costs_only_the_slide_that_uses_it(tmp_path):
    copy = tmp_path / "week 4.ipynb"
    copy.write_bytes(materials.lectures()[7].read_bytes().replace(b"rejections", b"counts"))
    said, slides = made(copy, tmp_path)
    assert said.count("Left out") == 1 and "Noise nearly always looks significant" in said
    assert len(slides) == len(read_outline(materials.SOURCE / "07-f-tests" / "slides.md")) - 1


def test_the_markdown_is_copied_once_and_never_overwritten(tmp_path):
    notebook, outline = tmp_path / "mine.ipynb", tmp_path / "mine.slides.md"
    notebook.write_bytes(materials.lectures()[7].read_bytes())
    command("slides", notebook, "--edit")
    assert outline.read_bytes() == (materials.SOURCE / "07-f-tests" / "slides.md").read_bytes()
    outline.write_text("## Mine")
    command("slides", notebook, "--edit")
    assert outline.read_text() == "## Mine"


@pytest.fixture
def own_lecture(tmp_path):
    cells = [
        new_markdown_cell("# Mine\n\nBefore.\n\n<!-- label: list -->\n\n- one\n- <b>two</b>\n- three\n\nAfter."),
        new_code_cell("an_unfinished_exercise("),
        new_code_cell("x = -1.25\nprint('first\\nsecond')\n7", metadata={"label": "cell"}),
        new_code_cell("x = 1 / 0", metadata={"label": "broken"}),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "mine.ipynb")
    return tmp_path / "mine.ipynb"


def test_a_lecture_of_ones_own_takes_its_deck_from_the_file_beside_it(own_lecture, tmp_path):
    with pytest.raises(CourseError, match="needs a deck of its own. Write that in .*mine.slides.md"):
        made(own_lecture, tmp_path)
    text = "## At {{ cell: 2 * x:.2f }}\n<!-- show: list rows=2-3 -->\n\n## Output\n<!-- output: cell rows=2,3 -->\n"
    own_lecture.with_suffix(".slides.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    _, (first, second) = made(own_lecture, tmp_path)
    assert first.h2.text == "At −2.50"
    assert [item.text for item in first.select("li")] == ["<b>two</b>", "three"]
    assert BeautifulSoup(first["data-notes"], "html.parser").text.split() == ["Before.", "After."]
    assert second.pre.text == "second\n7"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("<!-- show: lost -->", "line 1: mine.ipynb has no label `lost`"),
        ("<!-- shew: list -->", "line 2: cannot read"),
        ("<!-- show: list height=300 -->", "line 2: `show` has no option `height`"),
        ("<!-- show: list rows=3-1 -->", "line 2: `3-1` must count upwards"),
        ("<!-- figure: cell height=9000 -->", "from 150 to 620"),
        ("<!-- show: cell -->", "`cell` is a code cell"),
        ("<!-- output: broken -->", "raised ZeroDivisionError"),
    ],
)
def test_a_fault_in_a_deck_is_named_and_nothing_is_written(own_lecture, tmp_path, line, words):
    own_lecture.with_suffix(".slides.md").write_text(f"## A slide\n{line}\n")
    with pytest.raises(CourseError, match=words):
        made(own_lecture, tmp_path / "slides")
    assert not (tmp_path / "slides").exists()


@pytest.mark.parametrize("lecture", ["99", "nothing.ipynb", __file__])
def test_what_is_no_lecture_is_refused(tmp_path, lecture):
    with pytest.raises(CourseError):
        command("slides", lecture, "--out", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_panel_keeps_the_scale_that_it_shared_with_the_others():
    def first_panel(limits):
        figure = Figure()
        kept, dropped = figure.subplots(1, 2, sharey=True)
        kept.plot([0, 1])
        dropped.plot([0, 100])
        if limits:
            kept.set_ylim(limits)
        return for_slide(figure, Directive("figure", "scales", parts=(1,))).png

    assert first_panel(None) == first_panel((-5, 105))
