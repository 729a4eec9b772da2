"""The speaker's notes of each slide, which are the lecture's prose around what the slide shows."""

from autograder.slides.lecture import Block, Lecture
from autograder.slides.outline import Slide


def speakers_notes(lecture: Lecture, slides: list[Slide]) -> list[str]:
    """In Markdown, one for each slide."""
    positions = lecture.positions
    shown = {positions[directive.label] for slide in slides for directive in slide.directives}
    notes = []
    for slide in slides:
        own = {positions[directive.label] for directive in slide.directives}
        around = {i for position in own for i in _prose_around(lecture.blocks, position, shown)}
        asked_for = {positions[directive.label] for directive in slide.directives if directive.kind == "notes"}
        notes.append("\n\n".join(lecture.blocks[i].text for i in sorted(around - (own - asked_for))))
    return notes


def _prose_around(blocks: tuple[Block, ...], position: int, shown: set[int]) -> list[int]:
    """The paragraph that leads to a block, and the prose after it as far as a heading or the next block on a slide."""
    start = position - 1 if position and position - 1 not in shown else position
    ends = (i for i in range(position + 1, len(blocks)) if i in shown or blocks[i].kind == "heading")
    return [i for i in range(start, next(ends, len(blocks))) if _is_prose(blocks[i])]


def _is_prose(block: Block) -> bool:
    is_exercise = block.text.startswith(("**Your turn", "- **(a)**"))
    return block.kind not in ("code", "heading", "fence") and not is_exercise
