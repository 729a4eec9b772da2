"""Write a rubric that was edited at the desk into the source notebook, which is its one home."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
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
    """`rows` are as the page sent them. The notebook is put back if the edit would reach students or tests."""
    items = _read_items(rows, question, every(Edition, ledger.class_facts()))
    notebooks = ledger.course.notebooks(ledger.name)
    prefixes = {id_prefix(name): name for name in notebooks} if len(notebooks) > 1 else {"": notebooks[0]}
    prefix = next(prefix for prefix in prefixes if question.grade_id.startswith(prefix))
    path = ledger.course.source(ledger.name).with_name(prefixes[prefix]).resolve()
    original = path.read_bytes()
    write_whole(path, _with_rubric(original, question.grade_id.removeprefix(prefix), items))
    try:
        edition = new_edition(ledger)
        written = edition.question(question.grade_id)
        is_read_back = written and [item.text for item in written.rubric] == [item.text for item in items]
        if not is_read_back or edition.grading_digest != ledger.edition.grading_digest:
            raise CourseError(f"It cannot be written without changing the question. Edit it in {path.name} instead.")
    except CourseError:
        write_whole(path, original)
        raise
    # Here we know which item is which, and need not go by their words.
    emptied = [] if items else [item.id for item in question.rubric]
    unclear = {*question.unclear_items, *emptied} - {item.id for item in items}
    edited = replace(question, rubric=tuple(items), unclear_items=tuple(sorted(unclear)))
    ledger.add(replace(edition, questions=tuple(edited if other is written else other for other in edition.questions)))


def _read_items(rows: Any, question: EditionQuestion, editions: Sequence[Edition]) -> list[RubricItem]:
    """An item that is new gets an id that the question has never had."""
    if not isinstance(rows, list) or len(rows) > limits.RUBRIC_ITEMS:
        raise CourseError(f"A rubric may have up to {limits.RUBRIC_ITEMS} items.")
    known = {item.id for version in versions_of(question.grade_id, editions) for item in version.rubric}
    fresh_ids = count(max(known, default=0) + 1)
    items: list[RubricItem] = []
    for row in rows:
        match row:
            case {"id": int(old_id), "points": int(points) | float(points), "text": str(text)} if text.strip():
                if not abs(points) <= question.points:
                    raise CourseError(f"An item cannot be worth more than the question's {question.points:g} points.")
                is_kept = old_id in known and all(item.id != old_id for item in items)
                item_id = old_id if is_kept else next(fresh_ids)
                items.append(RubricItem(item_id, " ".join(text[:1000].split()), round(points, 4), question.points))
            case _:
                raise CourseError("Each item needs points and words.")
    return items


def _with_rubric(source: bytes, grade_id: str, items: Sequence[RubricItem]) -> str:
    notebook = json.loads(source)
    written = [WrittenItem(item.written_points, item.text) for item in items]
    for cell in notebook["cells"]:
        settings = cell["metadata"].get("nbgrader", {})
        if settings.get("grade_id") == grade_id:
            text = with_items("".join(cell["source"]), cell["cell_type"], written, is_task=bool(settings.get("task")))
            cell["source"] = text.splitlines(keepends=True)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
