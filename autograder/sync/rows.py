"""Write the record into the gradebook, as nbgrader itself would lay it out. Call these within a transaction."""

import json
import re
from collections.abc import Mapping
from datetime import timedelta
from pathlib import PurePath

from autograder.notebooks.bundle import unbundled
from autograder.records.deadlines import deadline
from autograder.records.facts import Named
from autograder.records.standing import Standing
from autograder.records.values import Seen
from autograder.storage.ledger import ALL, Ledger
from autograder.sync.gradebook import Basis, Gradebook, GradebookCell, stored_interval, stored_time

#: For each of nbgrader's kinds of cell: its flag in a cell's metadata, and its table.
_CELL_FLAGS = {"GradeCell": "grade", "SolutionCell": "solution", "TaskCell": "task"}
_CELL_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}


def write_assignment(gradebook: Gradebook, ledger: Ledger) -> None:
    """Write the due date, and the cells with their points. Unlike nbgrader, we can add and remove cells at any time."""
    if gradebook.assignment_id is None:
        gradebook.add_assignment()
    class_due = deadline(ledger.class_facts()).class_due
    gradebook.put("assignment", {"name": gradebook.name}, duedate=stored_time(class_due))
    gradebook.remember(gradebook.name, ALL, gradebook.due(), Basis(view=gradebook.assignment_id or ""))

    edition = ledger.edition
    masters = unbundled(ledger.file(edition.master), edition.notebook)
    names = [PurePath(file_name).stem for file_name in masters]
    if len(names) == 1 and len(gradebook.notebooks()) == 1:  # the only notebook may have been renamed
        gradebook.put("notebook", {"assignment_id": gradebook.assignment_id}, name=names[0])
    for name, notebook_id in gradebook.notebooks().items():
        if name not in names:
            _remove_notebook(gradebook, notebook_id)
    for name, master in zip(names, masters.values(), strict=True):
        _write_notebook(gradebook, name, json.loads(master))


def write_submission(gradebook: Gradebook, standing: Standing, view: str, notes: Mapping[str, str]) -> None:
    """Write one student's time, penalty, grades and comments.

    `view` is the digest of the notebook that Formgrader shows. `notes` are shown beside its answers, by grade id.
    """
    student = standing.person.student
    submitted_notebook_ids = _write_submitted_notebooks(gradebook, standing)
    questions = {scored.question.grade_id: scored for scored in standing.questions}
    basis = Basis(
        view=view,
        seen=standing.seen,
        doubts={grade_id: scored.doubt.cause for grade_id, scored in questions.items() if scored.doubt},
        points={grade_id: scored.question.points for grade_id, scored in questions.items()},
    )
    _, old_basis = gradebook.written(student)

    for cell in gradebook.cells():
        key = {"cell_id": cell.cell_id, "notebook_id": submitted_notebook_ids[cell.notebook_id]}
        if _looks_different(cell, old_basis, basis):
            # The new rows get new ids, so a page that was left open on the old answer or points cannot mark them.
            _remove_grades_and_comments(gradebook, "cell_id = :cell_id AND notebook_id = :notebook_id", key)
        if cell.kind != "SolutionCell":
            scored = questions[cell.grade_id]
            gradebook.put(
                "grade",
                key,
                auto_score=scored.automatic,
                manual_score=scored.by_marker,
                extra_credit=scored.extra_credit,
                needs_manual_grade=scored.score is None,
            )
        if cell.kind != "GradeCell":
            comment = standing.comments.get(cell.grade_id)
            gradebook.put("comment", key, auto_comment=notes.get(cell.grade_id), manual_comment=comment)
    gradebook.remember_rows(student, basis)


def remove_submission(gradebook: Gradebook, student: str) -> None:
    for notebook_id in gradebook.submitted_notebooks(student):
        _remove_grades_and_comments(gradebook, "notebook_id = :notebook_id", {"notebook_id": notebook_id})
        gradebook.db.execute("DELETE FROM submitted_notebook WHERE id = ?", (notebook_id,))
    query = "DELETE FROM submitted_assignment WHERE assignment_id = ? AND student_id = ?"
    gradebook.db.execute(query, (gradebook.assignment_id, student))
    gradebook.remember_rows(student, Basis())


def write_name(gradebook: Gradebook, standing: Standing, named: Named | None, *, is_from_roster: bool) -> None:
    """Write a student's name. One list serves every problem set, so a name from a download never replaces another."""
    student = standing.person.student
    query = "SELECT coalesce(first_name, ''), coalesce(last_name, '') FROM student WHERE id = ?"
    first, last = gradebook.db.execute(query, (student,)).fetchone()
    if named and (named.first or named.last):
        first = named.first
        last = named.last
    elif is_from_roster or not (first or last):
        first, last = _first_and_last(standing.person.name)
    gradebook.put("student", {"id": student}, first_name=first or None, last_name=last or None)
    gradebook.remember(ALL, student, f"{first}\n{last}", Basis())


def stored_extension(standing: Standing) -> str | None:
    """The student's extension, as nbgrader stores it. A waiver shows as an extension to the moment of handing in."""
    class_due = standing.deadline.class_due
    until = standing.deadline.due
    if until is None and standing.timing:
        until = standing.deadline.handed_in(standing.timing.origin)
    if until is None or class_due is None:
        return None
    return stored_interval(timedelta(seconds=until.timestamp() - class_due.timestamp()))


def _write_notebook(gradebook: Gradebook, name: str, master: dict) -> None:
    kernel = json.dumps(master["metadata"].get("kernelspec", {}))
    notebook_id = gradebook.put("notebook", {"assignment_id": gradebook.assignment_id, "name": name}, kernelspec=kernel)
    row_ids = set()
    for cell in master["cells"]:
        row_ids.update(_write_cell(gradebook, notebook_id, cell))
    _remove_cells(gradebook, notebook_id, keep=row_ids)


def _write_cell(gradebook: Gradebook, notebook_id: str, cell: dict) -> list[str]:
    """Write the rows that describe one cell of the assignment, and return their ids."""
    settings = cell["metadata"].get("nbgrader", {})
    kinds = [kind for kind, flag in _CELL_FLAGS.items() if settings.get(flag)]
    if not (kinds or settings.get("locked")):
        return []
    key = {"name": settings["grade_id"], "notebook_id": notebook_id}
    source_id = gradebook.put(
        "source_cell",
        key,
        locked=not settings.get("solution") and bool(settings.get("grade") or settings.get("locked")),
        cell_type=cell["cell_type"],
        source="".join(cell["source"]),
        checksum=settings.get("checksum"),
    )
    row_ids = [source_id]
    for kind in kinds:
        cell_id = gradebook.put("base_cell", key | {"type": kind})
        row_ids.append(cell_id)
        if kind == "SolutionCell":
            gradebook.put(_CELL_TABLES[kind], {"id": cell_id})
        else:
            gradebook.put(
                _CELL_TABLES[kind], {"id": cell_id}, max_score=settings["points"], cell_type=cell["cell_type"]
            )
    return row_ids


def _write_submitted_notebooks(gradebook: Gradebook, standing: Standing) -> dict[str, str]:
    """Write the rows that a student's grades belong to. Returns each submitted notebook's id, by its notebook's id."""
    assert standing.timing
    student = standing.person.student
    gradebook.put("student", {"id": student})
    submission_id = gradebook.put(
        "submitted_assignment",
        {"assignment_id": gradebook.assignment_id, "student_id": student},
        timestamp=stored_time(standing.deadline.handed_in(standing.timing.origin)),
        extension=stored_extension(standing),
    )
    submitted_ids = {}
    for position, notebook_id in enumerate(gradebook.notebooks().values()):
        penalty = standing.penalty if position == 0 else 0.0  # nbgrader adds up the penalties of the notebooks
        key = {"assignment_id": submission_id, "notebook_id": notebook_id}
        submitted_ids[notebook_id] = gradebook.put("submitted_notebook", key, late_submission_penalty=penalty)
    query = "UPDATE submitted_notebook SET flagged = 0 WHERE assignment_id = ? AND flagged IS NULL"
    gradebook.db.execute(query, (submission_id,))
    return submitted_ids


def _looks_different(cell: GradebookCell, old: Basis, new: Basis) -> bool:
    """Whether Formgrader showed another answer, or other points, for this cell when we last wrote."""
    grade_id = cell.grade_id
    has_new_answer = grade_id in old.seen and _appearance(old.seen[grade_id]) != _appearance(new.seen.get(grade_id))
    has_new_points = grade_id in old.points and old.points[grade_id] != new.points.get(grade_id)
    return has_new_answer or has_new_points


def _appearance(seen: Seen | None) -> tuple[str, str] | None:
    return (seen.outcome, seen.content) if seen else None


def _remove_notebook(gradebook: Gradebook, notebook_id: str) -> None:
    _remove_cells(gradebook, notebook_id, keep=set())
    gradebook.db.execute("DELETE FROM submitted_notebook WHERE notebook_id = ?", (notebook_id,))
    gradebook.db.execute("DELETE FROM notebook WHERE id = ?", (notebook_id,))


def _remove_cells(gradebook: Gradebook, notebook_id: str, keep: set[str]) -> None:
    """Remove the rows of a notebook's cells, apart from those whose ids are in `keep`."""
    for table in ("base_cell", "source_cell"):
        rows = gradebook.db.execute(f"SELECT id FROM {table} WHERE notebook_id = ?", (notebook_id,)).fetchall()
        for (cell_id,) in rows:
            if cell_id not in keep:
                _remove_cell(gradebook, cell_id)


def _remove_cell(gradebook: Gradebook, cell_id: str) -> None:
    _remove_grades_and_comments(gradebook, "cell_id = :cell_id", {"cell_id": cell_id})
    for table in (*_CELL_TABLES.values(), "base_cell", "source_cell"):
        gradebook.db.execute(f"DELETE FROM {table} WHERE id = ?", (cell_id,))


def _remove_grades_and_comments(gradebook: Gradebook, where: str, values: Mapping[str, object]) -> None:
    for table in ("grade", "comment"):
        gradebook.db.execute(f"DELETE FROM mlr_edit WHERE id IN (SELECT id FROM {table} WHERE {where})", values)
        gradebook.db.execute(f"DELETE FROM {table} WHERE {where}", values)


def _first_and_last(name: str) -> tuple[str, str]:
    """Split "Lee, Ann" or "Ann Lee". Formgrader does not escape names, so unsafe characters are removed."""
    valid_text = name.encode(errors="replace").decode()
    text = re.sub(r'[<>"\\`\n]', "", valid_text)
    if "," in text:
        last, _, first = text.partition(",")
    else:
        first, _, last = text.rpartition(" ")
    return first.strip(), last.strip()
