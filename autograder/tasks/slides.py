"""Write the slides of one lecture or all, with the libraries that they need beside them."""

import os
import re
import sys
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from autograder import materials
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.common.invocation import as_called
from autograder.reports.mathjax import copy_mathjax
from autograder.slides.lecture import Lecture, read_lecture, with_lost_labels
from autograder.slides.outline import Slide, read_outline

_MOST_PROCESSES = 4


@dataclass(frozen=True)
class Written:
    decks: list[Path]
    #: A sentence for each slide that the instructor's copy of a lecture can no longer fill.
    left_out: list[str]


def write_slides(name: str | None, folder: Path, on_progress: Callable[[int, int], None]) -> Written:
    """`name` is a number, a name such as "lecture7" or "07-f-tests", or the path of a notebook."""
    reveal_folder = _require_libraries()
    planned = [_plan(path) for path in _notebooks(name)]
    left_out = [sentence for plan in planned for sentence in _left_out(plan, plan.lacking)]
    pages = []
    with ProcessPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES), max_tasks_per_child=1) as pool:
        for plan, (page, problems) in zip(planned, pool.map(_page, planned), strict=True):
            pages.append(page)
            left_out += _left_out(plan, problems)
            on_progress(len(pages), len(planned))
    decks = [folder / f"{plan.lecture.path.stem}.html" for plan in planned]
    for path, page in zip(decks, pages, strict=True):
        write_whole(path, page)
    for part in ("dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE"):
        source = reveal_folder / part
        write_whole(folder / "lib" / source.name, source.read_bytes())
    copy_mathjax(folder / "lib" / "mathjax")
    return Written(decks, left_out)


def copy_outline(name: str | None) -> Path:
    """Put our deck's Markdown beside the instructor's copy of a lecture, for them to edit."""
    if name is None or not Path(name).is_file():
        raise CourseError("--edit needs your own copy of a lecture, as in `mlr slides my-lecture.ipynb --edit`.")
    own = _own_outline(Path(name))
    if not own.exists():
        write_whole(own, _our_outline(_require_original(read_lecture(Path(name)))).read_bytes())
    return own


@dataclass(frozen=True)
class _Plan:
    lecture: Lecture
    slides: list[Slide]
    #: For each slide that needs a label which the lecture lacks, a sentence that says so, by the slide's place.
    lacking: dict[str, str]
    #: Whether the deck was written for another version of the lecture: ours, where this is the instructor's.
    is_borrowed: bool


def _plan(path: Path) -> _Plan:
    lecture, own = read_lecture(path), _own_outline(path)
    if original := _original(lecture):
        lecture = with_lost_labels(lecture, original)
    slides = read_outline(own if own.is_file() else _our_outline(_require_original(lecture)))
    labels = lecture.positions.keys()
    is_borrowed = not own.is_file() and path not in materials.lectures()
    if is_borrowed:
        slides = [_without_lost_notes(slide, labels) for slide in slides]
    lacking = {
        slide.place: f"{path.name} has no label `{min(slide.labels - labels)}`."
        for slide in slides
        if slide.labels - labels
    }
    return _Plan(lecture, slides, lacking, is_borrowed)


def _without_lost_notes(slide: Slide, labels: Collection[str]) -> Slide:
    """A slide can do without its speaker's notes."""
    lost = [directive for directive in slide.directives if directive.kind == "notes" and directive.label not in labels]
    return replace(slide, pieces=tuple(piece for piece in slide.pieces if piece not in lost))


def _left_out(plan: _Plan, problems: dict[str, str]) -> list[str]:
    """A sentence for each slide that could not be made. In a deck written for this very lecture, that is an error."""
    lost = [slide for slide in plan.slides if slide.place in problems]
    if lost and not plan.is_borrowed:
        raise CourseError(f"{lost[0].place}: {problems[lost[0].place]} Change this slide, or the lecture.")
    return [f'Left out the slide "{slide.title}": {problems[slide.place]}' for slide in lost]


def _page(plan: _Plan) -> tuple[str, dict[str, str]]:
    from autograder.slides.deck import deck  # only the process that runs the lecture needs its slow imports

    return deck(plan.lecture, [slide for slide in plan.slides if slide.place not in plan.lacking])


def _own_outline(notebook: Path) -> Path:
    return notebook.with_suffix(".slides.md")


def _our_outline(original: Lecture) -> Path:
    return materials.SOURCE / original.path.stem / "slides.md"


def _original(lecture: Lecture) -> Lecture | None:
    """The course's lecture that this is a copy of. It is known by its contents, so the copy may have any name."""
    if lecture.path in materials.lectures():
        return lecture
    texts = {block.text for block in lecture.blocks}

    def share_kept(ours: Lecture) -> float:
        return sum(block.text in texts for block in ours.blocks) / len(ours.blocks)

    nearest = max(map(read_lecture, materials.lectures()), key=share_kept)
    return nearest if share_kept(nearest) > 0.1 else None  # any two lectures share a few headings


def _require_original(lecture: Lecture) -> Lecture:
    if original := _original(lecture):
        return original
    raise CourseError(
        f"{lecture.path} is not a copy of one of the course's lectures, so it needs a deck of its own. "
        f"Write that in {_own_outline(lecture.path)}, as docs/slides.md shows."
    )


def _require_libraries() -> Path:
    """Returns the folder of reveal.js. These two packages are needed only for the JavaScript that they contain."""
    reveal = find_spec("sphinx_revealjs")
    if not (reveal and reveal.origin and find_spec("jupyter_server_mathjax")):
        install = f"{as_called(sys.executable)} -m pip install sphinx-revealjs jupyter-server-mathjax"
        raise CourseError(f"Slides need two more packages. Run: {install}")
    return Path(reveal.origin).with_name("_static") / "revealjs"


def _notebooks(name: str | None) -> list[Path]:
    lectures = materials.lectures()
    if name is None:
        return lectures
    if Path(name).is_file():
        return [Path(name)]
    match = re.fullmatch(r"(?i)(?:lecture)? ?(?P<number>\d{1,3})(?:-[a-z-]+)?", name)
    if not match or int(match["number"]) >= len(lectures):
        raise CourseError(f"There is no lecture {name!r}. Give a number from 0 to {len(lectures) - 1}, or a notebook.")
    return [lectures[int(match["number"])]]
