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
from autograder.sync.gradebook import Basis, Gradebook, stored_interval, stored_time

_CELL_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}


def write_assignment(gradebook: Gradebook, ledger: Ledger) -> None:
    """The due date, and the cells with their points. Unlike nbgrader, we can add and remove cells at any time."""
    edition = ledger.edition
    if gradebook.ids["assignment"] is None:
        gradebook.put("assignment", {"name": gradebook.name}, course_id="")
        del gradebook.ids
    gradebook.put("assignment", {"name": gradebook.name}, duedate=stored_time(deadline(ledger.class_facts()).class_due))
    gradebook.remember(gradebook.name, ALL, gradebook.due(), Basis(gradebook.ids["assignment"] or ""))
    masters = unbundled(ledger.file(edition.master), edition.notebook)
    names = [PurePath(file_name).stem for file_name in masters]
    before = gradebook.notebooks()
    if len(before) == len(names) == 1:  # which may have been renamed
        gradebook.put("notebook", {"assignment_id": gradebook.ids["assignment"]}, name=names[0])
    for name, notebook in gradebook.notebooks().items():
        if name not in names:
            _remove_notebook(gradebook, notebook)
    for name, master in zip(names, masters.values(), strict=True):
        _write_notebook(gradebook, name, json.loads(master))


def _write_notebook(gradebook: Gradebook, name: str, master: dict) -> None:
    kernel = json.dumps(master["metadata"].get("kernelspec", {}))
    notebook = gradebook.put(
        "notebook", {"assignment_id": gradebook.ids["assignment"], "name": name}, kernelspec=kernel
    )
    _keep_only(gradebook, notebook, {row for cell in master["cells"] for row in _write_cell(gradebook, notebook, cell)})


def _remove_notebook(gradebook: Gradebook, notebook: str) -> None:
    _keep_only(gradebook, notebook, set())
    gradebook.db.execute("DELETE FROM submitted_notebook WHERE notebook_id = ?", (notebook,))
    gradebook.db.execute("DELETE FROM notebook WHERE id = ?", (notebook,))


def _keep_only(gradebook: Gradebook, notebook: str, wanted: set[str]) -> None:
    for table in ("base_cell", "source_cell"):
        for (row,) in gradebook.db.execute(f"SELECT id FROM {table} WHERE notebook_id = ?", (notebook,)).fetchall():
            if row not in wanted:
                _remove_cell(gradebook, row)


def write_submission(gradebook: Gradebook, standing: Standing, view: str, notes: Mapping[str, str]) -> None:
    """`view` is the digest of the notebook that Formgrader shows, and `notes` go beside its answers."""
    assert standing.timing
    student, seen = standing.person.student, standing.seen
    gradebook.put("student", {"id": student})
    submission = gradebook.put(
        "submitted_assignment",
        {"assignment_id": gradebook.ids["assignment"], "student_id": student},
        timestamp=stored_time(standing.deadline.handed_in(standing.timing.origin)),
        extension=stored_extension(standing),
    )
    submitted: dict[str, str] = {}
    for notebook in gradebook.notebooks().values():
        penalty = 0.0 if submitted else standing.penalty  # nbgrader adds up those of the notebooks
        key = {"assignment_id": submission, "notebook_id": notebook}
        submitted[notebook] = gradebook.put("submitted_notebook", key, late_submission_penalty=penalty)
    query = "UPDATE submitted_notebook SET flagged = 0 WHERE assignment_id = ? AND flagged IS NULL"
    gradebook.db.execute(query, (submission,))

    questions = {scored.question.grade_id: scored for scored in standing.questions}
    points = {name: scored.question.points for name, scored in questions.items()}
    _, shown = gradebook.written(student)
    for notebook, cell, name, kind in gradebook.cells():
        key = {"cell_id": cell, "notebook_id": submitted[notebook]}
        is_other_answer = name in shown.seen and _appearance(shown.seen[name]) != _appearance(seen.get(name))
        if is_other_answer or (name in shown.points and shown.points[name] != points.get(name)):
            _remove_rows(gradebook, "cell_id = :cell_id AND notebook_id = :notebook_id", key)
        if kind != "SolutionCell":
            scored = questions[name]
            scores = {"auto_score": scored.automatic, "manual_score": scored.by_marker}
            gradebook.put(
                "grade", key, **scores, extra_credit=scored.extra_credit, needs_manual_grade=scored.score is None
            )
        if kind != "GradeCell":
            gradebook.put("comment", key, auto_comment=notes.get(name), manual_comment=standing.comments.get(name))
    doubts = {name: scored.doubt.cause for name, scored in questions.items() if scored.doubt}
    gradebook.remember_rows(student, Basis(view, seen, doubts, points))


def remove_submission(gradebook: Gradebook, student: str) -> None:
    for notebook in gradebook.submitted_notebooks(student):
        _remove_rows(gradebook, "notebook_id = :notebook_id", {"notebook_id": notebook})
        gradebook.db.execute("DELETE FROM submitted_notebook WHERE id = ?", (notebook,))
    key = gradebook.ids | {"student": student}
    gradebook.db.execute(
        "DELETE FROM submitted_assignment WHERE assignment_id = :assignment AND student_id = :student", key
    )
    gradebook.remember_rows(student, Basis())


def write_name(gradebook: Gradebook, standing: Standing, named: Named | None, *, is_from_roster: bool) -> None:
    """One list serves every problem set, so a name from a download never replaces another."""
    student = standing.person.student
    query = "SELECT coalesce(first_name, ''), coalesce(last_name, '') FROM student WHERE id = ?"
    first, last = gradebook.db.execute(query, (student,)).fetchone()
    if named and (named.first or named.last):
        first, last = named.first, named.last
    elif is_from_roster or not (first or last):
        first, last = _first_and_last(standing.person.name)
    gradebook.put("student", {"id": student}, first_name=first or None, last_name=last or None)
    gradebook.remember(ALL, student, f"{first}\n{last}", Basis())


def _first_and_last(name: str) -> tuple[str, str]:
    text = re.sub(r'[<>"\\`\n]', "", name.encode(errors="replace").decode())  # Formgrader puts it in its pages as it is
    if "," in text:
        last, _, first = text.partition(",")
    else:
        first, _, last = text.rpartition(" ")
    return first.strip(), last.strip()


def _write_cell(gradebook: Gradebook, notebook: str, cell: dict) -> list[str]:
    """The ids of the cell's rows."""
    settings = cell["metadata"].get("nbgrader", {})
    kinds = [kind for kind in _CELL_TABLES if settings.get(kind.removesuffix("Cell").lower())]
    if not (kinds or settings.get("locked")):
        return []
    key = {"name": settings["grade_id"], "notebook_id": notebook}
    is_locked = not settings.get("solution") and bool(settings.get("grade") or settings.get("locked"))
    text = {"cell_type": cell["cell_type"], "source": "".join(cell["source"]), "checksum": settings.get("checksum")}
    rows = [gradebook.put("source_cell", key, locked=is_locked, **text)]
    for kind in kinds:
        rows.append(gradebook.put("base_cell", key | {"type": kind}))
        points = {} if kind == "SolutionCell" else {"max_score": settings["points"], "cell_type": cell["cell_type"]}
        gradebook.put(_CELL_TABLES[kind], {"id": rows[-1]}, **points)
    return rows


def _remove_cell(gradebook: Gradebook, row: str) -> None:
    _remove_rows(gradebook, "cell_id = :cell_id", {"cell_id": row})
    for table in (*_CELL_TABLES.values(), "base_cell", "source_cell"):
        gradebook.db.execute(f"DELETE FROM {table} WHERE id = ?", (row,))


def _remove_rows(gradebook: Gradebook, where: str, key: Mapping[str, object]) -> None:
    """A row that is made again has a new id, so a page left open on an old answer or old points cannot mark it."""
    for table in ("grade", "comment"):
        gradebook.db.execute(f"DELETE FROM mlr_edit WHERE id IN (SELECT id FROM {table} WHERE {where})", key)
        gradebook.db.execute(f"DELETE FROM {table} WHERE {where}", key)


def _appearance(seen: Seen | None) -> tuple[str, str] | None:
    return (seen.outcome, seen.content) if seen else None


def stored_extension(standing: Standing) -> str | None:
    """nbgrader has no waiver, so that shows as an extension to the moment of handing in."""
    due, timing = standing.deadline, standing.timing
    until = due.due or (due.handed_in(timing.origin) if timing else None)
    if not (until and due.class_due):
        return None
    return stored_interval(timedelta(seconds=until.timestamp() - due.class_due.timestamp()))
