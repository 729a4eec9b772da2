"""Write a rubric that was edited at the desk into the source notebook, where rubrics are kept."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from autograder.common import limits
from autograder.common.errors import CourseError
from autograder.common.files import write_whole
from autograder.notebooks.bundle import id_prefix
from autograder.notebooks.rubrics import with_items
from autograder.records.facts import Edition, every
from autograder.records.rubrics import WrittenItem
from autograder.records.values import EditionQuestion, RubricItem
from autograder.storage.ledger import Ledger
from autograder.sync.source import new_edition, versions_of


def edit_rubric(ledger: Ledger, question: EditionQuestion, rows: Any) -> None:
    """Give a question the rubric in `rows`, which are as the page sent them.

    The notebook is put back as it was if the edit would change the students' handout or the tests.
    """
    items = _read_items(rows, question, every(Edition, ledger.class_facts()))
    path, cell_grade_id = _find_cell(ledger, question)
    original = path.read_bytes()
    write_whole(path, _with_rubric(original, cell_grade_id, items))
    try:
        edition = new_edition(ledger)
        read_back = edition.question(question.grade_id)
        has_same_items = read_back and [item.text for item in read_back.rubric] == [item.text for item in items]
        changes_grading = edition.grading_digest != ledger.edition.grading_digest
        if not has_same_items or changes_grading:
            raise CourseError(f"It cannot be written without changing the question. Edit it in {path.name} instead.")
    except CourseError:
        write_whole(path, original)
        raise
    edited = _with_new_items(question, items)
    questions = tuple(edited if other is read_back else other for other in edition.questions)
    ledger.add(replace(edition, questions=questions))


def _find_cell(ledger: Ledger, question: EditionQuestion) -> tuple[Path, str]:
    """The source notebook that has this question, and the grade id of the question's cell in that notebook."""
    names = ledger.course.notebooks(ledger.name)
    name_by_prefix = {id_prefix(name): name for name in names} if len(names) > 1 else {"": names[0]}
    prefix = next(prefix for prefix in name_by_prefix if question.grade_id.startswith(prefix))
    path = ledger.course.source(ledger.name).with_name(name_by_prefix[prefix]).resolve()
    return path, question.grade_id.removeprefix(prefix)


def _with_new_items(question: EditionQuestion, items: Sequence[RubricItem]) -> EditionQuestion:
    """The question with its edited rubric. The page sends each item's id, so items need not be matched by words."""
    unclear_ids = set(question.unclear_items)
    if not items:  # the answers that were marked by the rubric become doubts
        unclear_ids |= {item.id for item in question.rubric}
    unclear_ids -= {item.id for item in items}
    return replace(question, rubric=tuple(items), unclear_items=tuple(sorted(unclear_ids)))


def _read_items(rows: Any, question: EditionQuestion, editions: Sequence[Edition]) -> list[RubricItem]:
    """Check the rows that the page sent, and make them items. A new item gets an id that the question has never had."""
    if not isinstance(rows, list) or len(rows) > limits.RUBRIC_ITEMS:
        raise CourseError(f"A rubric may have up to {limits.RUBRIC_ITEMS} items.")
    known_ids = {item.id for version in versions_of(question.grade_id, editions) for item in version.rubric}
    unused_ids = count(max(known_ids, default=0) + 1)
    items: list[RubricItem] = []
    for row in rows:
        match row:
            case {"id": int(old_id), "points": int(points) | float(points), "text": str(text)} if text.strip():
                if not abs(points) <= question.points:
                    raise CourseError(f"An item cannot be worth more than the question's {question.points:g} points.")
                keeps_id = old_id in known_ids and all(item.id != old_id for item in items)
                new_item = RubricItem(
                    id=old_id if keeps_id else next(unused_ids),
                    text=" ".join(text[:1000].split()),
                    written_points=round(points, 4),
                    written_out_of=question.points,
                )
                items.append(new_item)
            case _:
                raise CourseError("Each item needs points and words.")
    return items


def _with_rubric(source: bytes, grade_id: str, items: Sequence[RubricItem]) -> str:
    """The text of the notebook `source`, with these items as the rubric of one cell."""
    notebook = json.loads(source)
    written = [WrittenItem(item.written_points, item.text) for item in items]
    for cell in notebook["cells"]:
        settings = cell["metadata"].get("nbgrader", {})
        if settings.get("grade_id") == grade_id:
            text = with_items("".join(cell["source"]), cell["cell_type"], written, is_task=bool(settings.get("task")))
            cell["source"] = text.splitlines(keepends=True)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
