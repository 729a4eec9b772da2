"""Bring a record of format 2 into format 3, in one transaction. Its facts stay in the table `format_2_fact`.

The facts are rewritten as plain JSON data, so that this goes on working when their classes change.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from math import isclose
from typing import Any

from autograder.common.errors import CourseError
from autograder.common.files import digest
from autograder.lms.sheet import read_sheet
from autograder.migrations.changes import explain_changes, is_same_score, published_scores
from autograder.records.facts import Received
from autograder.storage.course import Course
from autograder.storage.encoding import to_json
from autograder.storage.judgements import cells_digest
from autograder.storage.ledger import ALL, DIRECTORY, FACT_COLUMNS, Ledger, StoredFact, create_tables
from autograder.sync.stamps import read_table
from autograder.sync.worksheets import take_in_worksheet

Json = dict[str, Any]
#: Format 3 uses these names too, for its new table.
_OLD_TRIGGERS_AND_INDEXES = ("TRIGGER no_change", "TRIGGER no_removal", "INDEX fact_by_student", "INDEX fact_by_kind")


def migrate(db: sqlite3.Connection, course: Course) -> None:
    db.execute("BEGIN IMMEDIATE")
    for name in _OLD_TRIGGERS_AND_INDEXES:
        db.execute(f"DROP {name}")
    db.execute("ALTER TABLE fact RENAME TO format_2_fact")
    # Two copies of one record must get one id, so it comes from the first fact.
    first_fact = db.execute("SELECT at, body FROM format_2_fact ORDER BY id LIMIT 1").fetchone()
    create_tables(db, digest(repr(first_fact))[:32])

    ledger = Ledger(db, course, ALL)
    rewriter = _Rewriter(ledger, _off_the_roster(db))
    for columns in db.execute(f"SELECT {FACT_COLUMNS} FROM format_2_fact ORDER BY id"):
        for row in rewriter.rewrite(StoredFact(*columns)):
            ledger.append(row)
    for name in ledger.sets_with(Received):
        _take_in_exported_worksheet(ledger.of_set(name))
        explain_changes(ledger.of_set(name), rewriter.repaired.get(name, ()))
    db.commit()


def is_behind_its_results(db: sqlite3.Connection, course: Course) -> bool:
    """Whether the results or the gradebook show something that the record lacks. Format 2 left no stamp to say so."""
    return _lacks_a_published_grade(db, course) or _has_fewer_marks_than_gradebook(db, course)


def _lacks_a_published_grade(db: sqlite3.Connection, course: Course) -> bool:
    query = """
        SELECT student, json_extract(body, '$.score') FROM fact WHERE kind = 'Published' AND problem_set = ? ORDER BY id
    """
    for (name,) in db.execute("SELECT DISTINCT problem_set FROM fact WHERE problem_set != ''").fetchall():
        recorded_scores = dict(db.execute(query, (name,)))
        for student, published in published_scores(course, name).items():
            if not is_same_score(recorded_scores.get(student), published.score):
                return True
    return False


def _has_fewer_marks_than_gradebook(db: sqlite3.Connection, course: Course) -> bool:
    marks_written = """
        SELECT count(*) FROM mlr_written, json_each(state, '$.grades')
        WHERE assignment != '' AND student != '' AND json_extract(basis, '$.view') != ''
        AND json_extract(value, '$[1]') IS NOT NULL
    """
    marks_recorded = """
        SELECT count(DISTINCT json_array(problem_set, student, json_extract(body, '$.question')))
        FROM fact WHERE kind = 'Marked'
    """
    (recorded_count,) = db.execute(marks_recorded).fetchone()
    return any(written_count > recorded_count for (written_count,) in read_table(course.gradebook, marks_written))


def _off_the_roster(db: sqlite3.Connection) -> set[tuple[str, str]]:
    """The problem set and the id of each student whom a later roster removed, and who has no other reason to stay.

    In format 2 a roster replaced the one before, while in format 3 it only adds students.
    """
    enrolments = """
        SELECT problem_set, student, json_extract(body, '$.is_enrolled') FROM format_2_fact
        WHERE kind = 'Enrolled' ORDER BY id
    """
    is_enrolled = {(name, student): flag for name, student, flag in db.execute(enrolments)}
    removed = {set_and_student for set_and_student, flag in is_enrolled.items() if not flag}
    active = "SELECT problem_set, student FROM format_2_fact WHERE kind IN ('Received', 'Partnered', 'Extended')"
    return removed - set(db.execute(active))


def _take_in_exported_worksheet(ledger: Ledger) -> None:
    """Format 2 recorded nothing from Moodle's worksheets, but each export left a filled-in copy."""
    path = ledger.course.export_path(ledger.name, "moodle.csv", out=None)
    if not path.is_file():
        return
    last_receipt = ledger.entries_of_kind(Received)[-1]
    last_received_at = datetime.fromisoformat(last_receipt.at).replace(tzinfo=UTC)
    is_newer_than_work = path.stat().st_mtime > last_received_at.timestamp()
    with suppress(CourseError):  # the next `mlr export` or `mlr totals` will ask for the worksheet
        take_in_worksheet(ledger, read_sheet(path), with_times=is_newer_than_work)


class _Rewriter:
    """Turns each old fact into new ones, in order, remembering what later ones depend on."""

    def __init__(self, ledger: Ledger, off_the_roster: set[tuple[str, str]]) -> None:
        self.ledger = ledger
        self.off_the_roster = off_the_roster
        #: By problem set, the marks that a fault of format 2 may have changed, as `explain_changes` takes them.
        self.repaired: dict[str, set[tuple[str, str]]] = {}
        #: The latest old edition, by problem set.
        self._editions: dict[str, Json] = {}
        #: The latest new rubric item, by problem set, grade id and the item's id.
        self._items: dict[tuple[str, str, int], Json] = {}
        #: The keys of the attempts so far, by problem set and student.
        self._attempt_keys: dict[tuple[str, str], list[str]] = {}
        #: The latest old mark, and below it the latest comment, by problem set, student and grade id.
        self._marks: dict[tuple[str, str, str], Json] = {}
        self._comments: dict[tuple[str, str, str], str] = {}
        self._moodle_sets: set[str] = set()

    def rewrite(self, row: StoredFact) -> Iterator[StoredFact]:
        old = json.loads(row.body)
        name = row.problem_set
        student = row.student
        match row.kind:
            case "Edition":
                yield _rewritten(row, "Edition", self._edition(name, old))
            case "Modelled":
                yield _rewritten(row, "SolutionsRun", {"grading_digest": old["substance"], "cells": old["cells"]})
            case "LimitsSet":
                yield _rewritten(row, "LimitsSet", old["limits"])
            case "SetAside":
                yield _rewritten(row, "NotGraded", old)
            case "Received":
                yield from self._received(row, old)
            case "Identified":
                attempt_keys = self._attempt_keys.get((name, student), [])
                self._attempt_keys.setdefault((name, old["student"]), []).extend(attempt_keys)
                yield _identified(row, old["student"], f"{name}:{student}")
            case "Enrolled":
                if name in self._moodle_sets and student.isdigit():
                    yield _identified(row, f"{name}:{student}")
                if old["is_enrolled"] and (name, student) not in self.off_the_roster:
                    yield _rewritten(row, "Enrolled", {"student": old["student"], "name": old["name"]})
            case "Partnered":
                yield from _partnered(row, holder=old["holder"])
            case "Chose":
                candidates = self._attempt_keys.get((name, student), [])
                yield _rewritten(row, "Chose", {"attempt": old["attempt"], "candidates": candidates})
            case "Judged":
                yield _rewritten(row, "Judged", _judged(old))
            case "Marked":
                yield from self._marked(row, old)
            case "Disputed":
                other_comment = self._comments.get((name, student, old["mark"]["question"]), "")
                yield _rewritten(row, "Disputed", old | {"mark": _mark(old["mark"]), "other_comment": other_comment})
            case "Seconded":
                yield _rewritten(row, "Seconded", {"mark": _mark(old["mark"])})
            case "Commented":
                self._comments[name, student, old["answer"]] = old["text"]
                yield _rewritten(row, "Commented", old | {"seen": _seen(old["seen"])})
            case "Unmarked":
                yield _rewritten(row, "Unmarked", old | {"seen": _seen(old["seen"])})
            case _:
                yield row

    def _received(self, row: StoredFact, old: Json) -> Iterator[StoredFact]:
        is_from_moodle = old["origin"]["system"] == "Moodle"
        if is_from_moodle:
            self._moodle_sets.add(row.problem_set)
        if is_from_moodle or old["origin"]["is_anonymous"]:  # such an id holds in this problem set alone
            yield _identified(row, f"{row.problem_set}:{row.student}")
        self._attempt_keys.setdefault((row.problem_set, row.student), []).append(_attempt_key(old))
        content = self.ledger.file(old["file"]) if self.ledger.has_file(old["file"]) else b""
        yield _rewritten(row, "Received", old | {"cells_digest": cells_digest(content)})

    def _edition(self, name: str, old: Json) -> Json:
        previous = self._editions.get(name, {})
        # The desk followed its edit of the source with a second edition, which had the items' true worth.
        is_from_desk = previous.get("made_from") == old["made_from"]
        self._editions[name] = old
        return {
            "source_digest": old["made_from"],
            "grading_digest": old["substance"],
            "inputs_digest": old["inputs"],
            "notebook": old["notebook"],
            "source": old["source"],
            "master": old["master"],
            "handout": old["handout"],
            "questions": [self._question(name, question, is_from_desk=is_from_desk) for question in old["questions"]],
        }

    def _question(self, name: str, old: Json, *, is_from_desk: bool) -> Json:
        """Format 2 had one scale for a whole rubric, and wrongly forgot it when an item was added or removed."""
        grade_id = old["grade_id"]
        points = old["points"]
        with_previous = [(item, self._items.get((name, grade_id, item["id"]))) for item in old["rubric"]]
        is_edited = any(previous and previous["written_points"] != item["points"] for item, previous in with_previous)
        adds_up = isclose(sum(max(item["points"], 0) for item in old["rubric"]), points)
        is_scale_right = is_from_desk or is_edited or adds_up

        rubric = []
        for item, previous in with_previous:
            if previous and not is_scale_right:
                out_of = previous["written_out_of"] or points
            else:
                out_of = points / (old["scale"] or 1)
            if not isclose(out_of * old["scale"], points):
                self.repaired.setdefault(name, set()).add((grade_id, ALL))
            new = {"id": item["id"], "text": item["text"], "written_points": item["points"], "written_out_of": out_of}
            rubric.append(new)
            self._items[name, grade_id, item["id"]] = new
        return {
            "grade_id": grade_id,
            "points": points,
            "by_hand": old["by_hand"],
            "title": old["title"],
            "rubric": rubric,
            "unclear_items": old["unclear"],
        }

    def _marked(self, row: StoredFact, old: Json) -> Iterator[StoredFact]:
        """Extra credit was part of a mark. Entering it alone in Formgrader replaced the mark's items by their total."""
        key = (row.problem_set, row.student, old["question"])
        previous = self._marks.get(key, {})
        extra_credit = old["extra_credit"] or 0
        is_extra_changed = extra_credit != (previous.get("extra_credit") or 0)
        repeats_rubric_mark = (
            previous.get("ticked") and previous["score"] == old["score"] and previous["seen"] == old["seen"]
        )

        if is_extra_changed and repeats_rubric_mark and row.who == "nbgrader":  # so the previous mark stays
            self._marks[key] = previous | {"extra_credit": old["extra_credit"]}
            self.repaired.setdefault(row.problem_set, set()).add((old["question"], row.student))
        else:
            self._marks[key] = old
            yield _rewritten(row, "Marked", _mark(old))
            row = row._replace(once=None)  # two facts cannot have the same `once`

        if is_extra_changed or extra_credit:
            fields = {"question": old["question"], "seen": _seen(old["seen"]), "points": extra_credit}
            yield _rewritten(row, "ExtraCredit", fields)


def _rewritten(row: StoredFact, kind: str, fields: Json) -> StoredFact:
    """A new fact with the old row's time, author, problem set and student."""
    return row._replace(kind=kind, body=to_json(fields))


def _identified(row: StoredFact, *ids: str) -> StoredFact:
    """A fact for the directory, which says that these ids are one person's."""
    fact = _rewritten(row, "Identified", {"ids": ids, "name": ""})
    return fact._replace(problem_set=DIRECTORY, student=ALL, once=None)


def _partnered(row: StoredFact, holder: str) -> Iterator[StoredFact]:
    """Format 2 named the partner whose notebook counted. With no such holder, the pair was undone."""
    team = f"pair {holder}" if holder else ""
    if holder:
        yield _rewritten(row, "Joined", {"team": team})._replace(student=holder)
    yield _rewritten(row, "Joined", {"team": team, "gives_way": bool(holder)})


def _attempt_key(receipt: Json) -> str:
    """The same as `Received.key`."""
    origin = receipt["origin"]
    return digest(
        f"{receipt['file']} {origin['time']} {origin['unread_time']} {origin['attempt']} {origin['is_marked_late']}"
    )


def _judged(old: Json) -> Json:
    result = {key: value for key, value in old["result"].items() if key not in ("questions", "cells")}
    return {
        "file": old["file"],
        "grading_digest": old["edition"],
        "checker_digest": old["setting"],
        "result": result | {"answers": old["result"]["questions"]},
        "cells": old["cells"],
        "seen": {grade_id: _seen(seen) for grade_id, seen in old["seen"].items()},
    }


def _mark(old: Json) -> Json:
    fields = {key: value for key, value in old.items() if key != "extra_credit"}
    return fields | {"seen": _seen(old["seen"])}


def _seen(old: Json) -> Json:
    return {"run": old["run"], "outcome": old["gist"], "content": old["detail"]}
