"""Build each notebook that is out of date, run the lectures and examples, and rewrite the tables of contents.

python notebooks/sync.py              every notebook that is out of date
python notebooks/sync.py 02 ps1       those whose names start so, changed or not
"""

import base64
import io
import os
import re
import sys
from collections import Counter
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from PIL import Image

from autograder import materials
from autograder.checking.display import WIDGET
from autograder.materials.route import FOLDER, OPTIONAL, SOURCE, stages
from notebooks.tools.borrowing import with_borrowed_text
from notebooks.tools.directives import with_exercises, with_practice
from notebooks.tools.tables import welcome_table, with_tables
from notebooks.tools.timing import hours, time_note

DOCUMENTS_WITH_TABLES = [FOLDER.parent / "README.md", FOLDER.parent / "docs" / "plan.md"]
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}
NBGRADER_DEFAULTS = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}


def texts_and_notebooks() -> list[tuple[Path, Path]]:
    """Each text file, with the notebook that is built from it."""
    notebooks = [materials.WELCOME, *materials.in_order(), *materials.reference_pages()]
    pairs = {SOURCE / notebook.stem / "text.md": notebook for notebook in notebooks}
    if unlisted := sorted(set(SOURCE.glob("*/text.md")) - pairs.keys()):
        raise SystemExit(f"{unlisted[0].parent.name} is not in the course yet. Add it to notebooks/source/route.toml.")
    return list(pairs.items())


def build(text: Path) -> NotebookNode:
    """The notebook that a text file describes, without outputs."""
    cells = jupytext.reads(_filled_in(text), fmt="md:myst").cells
    seen: Counter[str] = Counter()
    for cell in cells:
        # An id follows from the content, so that editing one cell leaves the others' ids alone.
        seen[cell.source] += 1
        cell.id = materials.cell_id(cell.source, seen[cell.source])
        if "nbgrader" in cell.metadata:
            settings = cell.metadata.nbgrader = NBGRADER_DEFAULTS | cell.metadata.nbgrader
            cell.id = settings["grade_id"]
            if settings["solution"] and cell.cell_type == "code":
                cell.metadata.tags = ["raises-exception"]  # so that Run All goes on past an unanswered question
    return nbformat.v4.new_notebook(cells=cells, metadata=METADATA)


def is_current(text: Path, path: Path) -> bool:
    def inputs(notebook: NotebookNode) -> list[tuple[str, str, dict]]:
        return [(cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]

    return path.exists() and inputs(build(text)) == inputs(nbformat.read(path, as_version=4))


def execute(notebook: NotebookNode, folder: Path) -> NotebookNode:
    """Run a notebook in a clean kernel, and keep only what a reader without a kernel can see."""
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, coalesce_streams=True)
    client.execute(cwd=str(folder), env=os.environ | {"MPLBACKEND": "inline"})
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        if cell.cell_type == "code" and re.search(r"^practice\(", cell.source, re.MULTILINE):
            cell.outputs = []  # its question is different every time
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            data.pop(WIDGET, None)
            if "image/png" in data:
                data["text/plain"] = cell.metadata.get("alt", "")
                output.metadata.setdefault("image/png", {})["alt"] = cell.metadata.get("alt", "")
    return notebook


def with_smaller_pictures(notebook: NotebookNode) -> NotebookNode:
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        if "image/png" in output.get("data", {}):
            output.data["image/png"] = _with_palette(output.data["image/png"])
    return notebook


def _filled_in(text: Path) -> str:
    """The text with its markers replaced: the exercises, the route, the times, and the note on an optional section."""
    markdown = with_exercises(with_borrowed_text(text.read_text(encoding="utf-8")))
    markdown = markdown.replace(
        OPTIONAL, "*This section is optional. If you skip it, run its cells, as later ones may need them.*"
    )
    for stage in stages():
        if stage.folder == text.parent.name:
            markdown = markdown.replace("<!-- time -->", time_note(stage))
            if not stage.is_problem_set:
                markdown = with_practice(markdown, stage.number)
    if "<!-- route -->" in markdown:
        whole = sum(hours(stage) for stage in stages())
        core = sum(hours(stage, core_only=True) for stage in stages())
        markdown = markdown.replace("<!-- route -->", welcome_table())
        markdown = markdown.replace("<!-- hours -->", f"{whole:.0f}").replace("<!-- core hours -->", f"{core:.0f}")
    return markdown


def _with_palette(png: str) -> str:
    """A third of the size, with no difference that shows in a plot."""
    image = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    smaller = io.BytesIO()
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(smaller, "png", optimize=True)
    return base64.b64encode(smaller.getvalue()).decode()


def main(prefixes: list[str]) -> None:
    for text, path in texts_and_notebooks():
        if path.stem.startswith(tuple(prefixes)) if prefixes else not is_current(text, path):
            notebook = build(text)
            has_code = any(cell.cell_type == "code" for cell in notebook.cells)
            if has_code and path.parent.name in ("lectures", "reference"):
                notebook = with_smaller_pictures(execute(notebook, path.parent))
            nbformat.write(notebook, path)
            print(f"Rebuilt {path.relative_to(FOLDER.parent)} ({path.stat().st_size // 1000} KB)")
    for path in DOCUMENTS_WITH_TABLES:
        document = path.read_text(encoding="utf-8")
        if (rewritten := with_tables(document)) != document:
            path.write_text(rewritten, encoding="utf-8")
            print(f"Rewrote a table in {path.name}")


if __name__ == "__main__":
    main(sys.argv[1:])
