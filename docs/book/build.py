"""Build the lectures as a static book, from the committed notebooks and without running them.

python docs/book/build.py [OUT]       OUT is build/book by default. Needs `pip install ".[book]"`.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from autograder.checking.calls import checked_names
from autograder.checking.derivations.judge import judge
from autograder.checking.diagnose import labelled
from autograder.checking.display import Card, prose
from autograder.checking.exercise import Exercise
from autograder.checking.trial import Trial
from autograder.exercises import find
from autograder.materials.route import stages, stages_by_question
from autograder.reports.mathjax import copy_mathjax

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LECTURES = [ROOT / "notebooks" / stage.notebook for stage in stages() if not stage.is_problem_set]
# These notebooks hold their solutions. The book takes only their titles.
PROBLEM_SETS = [ROOT / "notebooks" / stage.notebook for stage in stages() if stage.is_problem_set]
# The project is mostly advice, so the book has it too, without its answer cells.
PROJECT = ROOT / "notebooks/assignments/project.ipynb"

#: Each source in the repository, and its name in the book.
PAGES = {
    **{path: path.name for path in (HERE / "pages").glob("*.md")},
    **{path: f"lectures/{path.name}" for path in LECTURES},
    **{path: f"reference/{path.name}" for path in (ROOT / "notebooks/reference").glob("*.ipynb")},
    PROJECT: "assignments/project.ipynb",
    ROOT / "docs/library.md": "library.md",
    ROOT / "datasets/README.md": "data.md",
}
#: Where a link leads, for files that have no page of their own.
STAND_INS = {ROOT / "mlrlib/model.py": "model-source.md", **dict.fromkeys(PROBLEM_SETS, "problem-sets.md")}

LINK = re.compile(r"\[([^\[\]]+)\]\((?!\w+:)([^)#\s]+)(#[^)\s]*)?\)")
ANCHOR = re.compile(r"(\]\((?!\w+:)[^)#\s]*#)([^)\s]+)")
HELP = re.compile(r'^#hint\("(\w+)"', re.MULTILINE)
PRACTICE = re.compile(r"^practice\((\d+)\)", re.MULTILINE)
STILL = "{.still}\nThis is a still picture. In the [notebook](../problem-sets.md), it has controls that you can move."
ABOUT_THE_BOOK = """\
```{note}
This lecture speaks of running cells, which you can do [in the notebooks](../problem-sets.md). In this book every cell
has been run for you, and an exercise's hints and solution are folded beneath it.
```"""


def relink(markdown: str, source: Path) -> str:
    """Point links that are written for the repository at the book's pages."""

    def replace(link: re.Match[str]) -> str:
        text, target = link[1], (source.parent / unquote(link[2])).resolve()
        if page := PAGES.get(target) or STAND_INS.get(target):
            relative = Path(os.path.relpath(page, Path(PAGES[source]).parent)).as_posix()
            return f"[{text}]({relative}{link[3] or ''})" if target in PAGES else f"[{text}]({relative})"
        if target.exists() and target.is_relative_to(ROOT):
            return f"{text} (`{target.relative_to(ROOT).as_posix()}` in the repository)"
        return link[0]  # Sphinx reports it

    return ANCHOR.sub(lambda anchor: anchor[1] + slug(anchor[2]), LINK.sub(replace, markdown))


def slug(anchor: str) -> str:
    """Jupyter's anchors keep a heading's capitals and punctuation, and MyST's do not."""
    return re.sub(r"[^\w-]", "", unquote(anchor).lower())


def fold(kind: str, label: str, *blocks: str) -> str:
    return "\n\n".join([f'<details class="fold {kind}"><summary>{label}</summary>', *blocks, "</details>"])


def paragraph(text: str) -> str:
    """An exercise's messages are plain text with `code`, and must not be read as Markdown."""
    return f"<p>{prose(text)}</p>"


def result_of(name: str, exercise: Exercise) -> str:
    """What the solution gives, for a reader who cannot run it."""
    trial = Trial(name, exercise)
    if exercise.options:
        return ""
    if exercise.derivation:
        names: dict[str, Any] = {}
        exec(textwrap.dedent(exercise.solution), names)
        card = Card("Set out, with reasons", "", proof=judge(exercise.derivation, names[name]).proof)
        return " ".join(card.html().split())
    arguments = zip(exercise.parameters, trial.cases[0] if trial.cases else (), strict=False)
    lines = [labelled(f"{parameter} =", value) for parameter, value in arguments]
    lines.append(labelled("gives" if trial.cases else f"{name} =", trial.expected[0]))
    text = escape("\n".join(lines)).replace("\n", "&#10;")  # a blank line would end the HTML
    return f'<p>{"For example:" if trial.cases else "The result:"}</p>\n<div><pre class="result">{text}</pre></div>'


def hints_and_solution(name: str, exercise: Exercise) -> str:
    if not exercise.solution:
        raise SystemExit(f"The exercise {name!r} has no solution to show. Does it belong to a problem set?")
    hints = [fold("hint", f"Hint {number}", paragraph(hint)) for number, hint in enumerate(exercise.hints, 1)]
    worked = [f"```python\n{textwrap.dedent(exercise.solution).strip()}\n```", result_of(name, exercise)]
    worked.append(paragraph(exercise.remark))
    if exercise.options:
        for mistake in exercise.mistakes:
            option = mistake.answer()
            label = f"({option})" if len(option) == 1 else f"<code>{prose(option)}</code>"
            worked.append(f"<p><strong>Why not {label}?</strong> {prose(mistake.message)}</p>")
    return "\n\n".join([*hints, fold("solution", "Solution", *worked)])


def for_reading(cell: NotebookNode, source: Path) -> list[NotebookNode]:
    """What takes a cell's place for a reader who has no kernel."""
    if cell.metadata.get("nbgrader", {}).get("solution"):
        return []
    if cell.cell_type == "markdown":
        return [new_markdown_cell(relink(cell.source, source))]
    if asked := HELP.search(cell.source):
        return [new_markdown_cell(hints_and_solution(asked[1], find(asked[1])))]
    if lecture := PRACTICE.search(cell.source):
        # book.js fills this in when the reader comes near it, so the drills cost the page nothing before that.
        attributes = f'class="mlr-question mlr-practice tex2jax_ignore" data-lecture="{lecture[1]}"'
        return [new_markdown_cell(f"<div {attributes}><noscript>The questions need JavaScript.</noscript></div>")]
    if checked_names(cell.source):
        cell.outputs = []  # the "Not attempted" card
    if "alt" in cell.metadata:
        cell.metadata.mystnb = {"image": {"alt": cell.metadata.alt}}
    return [cell, new_markdown_cell(STILL)] if re.search(r"^explorer\(", cell.source, re.MULTILINE) else [cell]


def chapter(lecture: Path) -> str:
    notebook = nbformat.read(lecture, as_version=4)
    notebook.cells = [shown for cell in notebook.cells for shown in for_reading(cell, lecture)]
    if lecture == LECTURES[0]:
        heading, _, rest = notebook.cells[0].source.partition("\n")
        notebook.cells[0].source = f"{heading}\n\n{ABOUT_THE_BOOK}\n{rest}"
    return nbformat.writes(notebook)


def title(notebook: Path) -> str:
    return nbformat.read(notebook, as_version=4).cells[0].source.splitlines()[0].removeprefix("# ")


def route_rows() -> Iterator[str]:
    for group in stages_by_question():
        in_book = [stage for stage in group if ROOT / "notebooks" / stage.notebook in PAGES]
        links = [f"[{stage.numbered_title}]({stage.notebook})" for stage in in_book]
        yield f"| {group[0].question} | {', '.join(links)} |"


def gather(folder: Path) -> None:
    """Lay out everything that Sphinx reads."""
    generated = {
        "<!-- lectures -->": "\n".join(
            f"{title(path).removeprefix('Lecture ').replace(':', '.', 1)} <lectures/{path.stem}>" for path in LECTURES
        ),
        "<!-- route -->": "\n".join(route_rows()),
        "<!-- problem sets -->": "\n".join(f"| {title(path)} | `assignments/{path.name}` |" for path in PROBLEM_SETS),
        "<!-- model.py -->": (ROOT / "mlrlib/model.py").read_text(encoding="utf-8"),
    }
    for source, name in PAGES.items():
        text = chapter(source) if source.suffix == ".ipynb" else relink(source.read_text(encoding="utf-8"), source)
        for marker, content in generated.items():
            text = text.replace(marker, content)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def build(out: Path, questions_per_drill: int) -> None:
    """Any warning stops the build, and leaves `out` as it was."""
    from finishing import finish
    from practice_pages import write_drills
    from sphinx.cmd.build import build_main

    with tempfile.TemporaryDirectory() as scratch:
        sources, html, cache = (Path(scratch).resolve() / name for name in ("sources", "html", "cache"))
        gather(sources)
        options = ["--quiet", "--fail-on-warning", "--nitpicky", "--conf-dir", HERE, "--doctree-dir", cache]
        if build_main(list(map(str, [*options, sources, html]))):
            raise SystemExit("The book was not built. Correct what is reported above.")
        finish(html)
        write_drills(html / "_static", questions_per_drill)
        copy_mathjax(html / "_static/mathjax")
        shutil.copytree(html, out, dirs_exist_ok=True)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", metavar="OUT", nargs="?", type=Path, default=ROOT / "build/book")
    parser.add_argument("--questions", type=int, default=30, help="how many to draw from each drill (default: 30)")
    options = parser.parse_args(arguments)
    out = options.out.resolve()
    if options.questions < 1:
        raise SystemExit("Each drill needs at least one question.")
    if out.is_file():
        raise SystemExit(f"{out} is a file. Name a folder for the book.")
    if not all(map(find_spec, ["myst_nb", "sphinx_book_theme", "jupyter_server_mathjax"])):
        raise SystemExit('The book needs more packages. In the top folder of the project, run: pip install ".[book]"')
    build(out, options.questions)
    print(f"Open {(out / 'index.html').as_uri()}")


if __name__ == "__main__":
    main(sys.argv[1:])
