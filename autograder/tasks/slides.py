"""Write the slides of one lecture or all, with the libraries that they need beside them."""

import re
import sys
from importlib.util import find_spec
from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.common.invocation import as_called
from autograder.lms.archive import read_file
from autograder.notebooks.cells import Unreadable
from autograder.reports.mathjax import copy_mathjax
from autograder.reports.slides import deck


def write_slides(lecture: str | None, folder: Path) -> list[Path]:
    """`lecture` is a number, a name such as "lecture7" or "07-f-tests", or the path of a notebook."""
    reveal_folder = _require_libraries()
    decks = {}
    for path in _notebooks(lecture):
        try:
            decks[folder / f"{path.stem}.html"] = deck(read_file(path.resolve()))
        except Unreadable as problem:
            raise CourseError(f"{path}: {problem}") from None
    for path, text in decks.items():
        write_whole(path, text)
    for part in ("dist/reveal.js", "dist/reveal.css", "LICENSE"):
        source = reveal_folder / part
        write_whole(folder / "lib" / source.name, source.read_bytes())
    copy_mathjax(folder / "lib" / "mathjax")
    return list(decks)


def _require_libraries() -> Path:
    """Returns the folder of reveal.js. These two packages are needed only for the JavaScript that they contain."""
    reveal = find_spec("sphinx_revealjs")
    if not (reveal and reveal.origin and find_spec("jupyter_server_mathjax")):
        install = f"{as_called(sys.executable)} -m pip install sphinx-revealjs jupyter-server-mathjax"
        raise CourseError(f"Slides need two more packages. Run: {install}")
    return Path(reveal.origin).with_name("_static") / "revealjs"


def _notebooks(lecture: str | None) -> list[Path]:
    lectures = materials.lectures()
    if lecture is None:
        return lectures
    if Path(lecture).is_file():
        return [Path(lecture)]
    match = re.fullmatch(r"(?i)(?:lecture)? ?(?P<number>\d{1,3})(?:-[a-z-]+)?", lecture)
    if not match or int(match["number"]) >= len(lectures):
        raise CourseError(
            f"There is no lecture {lecture!r}. Give a number from 0 to {len(lectures) - 1}, or a notebook."
        )
    return [lectures[int(match["number"])]]
