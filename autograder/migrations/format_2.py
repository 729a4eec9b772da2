"""Bring a record of format 2 into format 3, in one transaction. Its facts stay in the table `format_2_fact`.

The facts are rewritten as plain JSON data, so that this goes on working when their classes change.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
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
from autograder.storage.ledger import DIRECTORY, FACT_COLUMNS, Ledger, StoredFact, create_tables
from autograder.sync.stamps import read_table
from autograder.sync.worksheets import take_in_worksheet

Json = dict[str, Any]
_OLD_NAMES = ("TRIGGER no_change", "TRIGGER no_removal", "INDEX fact_by_student", "INDEX fact_by_kind")


def migrate(db: sqlite3.Connection, course: Course) -> None:
    db.execute("BEGIN IMMEDIATE")
    for name in _OLD_NAMES:
        db.execute(f"DROP {name}")
    db.execute("ALTER TABLE fact RENAME TO format_2_fact")
    # Two copies of one record must get one id, so it comes from the first fact.
    first_fact = db.execute("SELECT at, body FROM format_2_fact ORDER BY id LIMIT 1").fetchone()
    create_tables(db, digest(repr(first_fact))[:32])

    ledger = Ledger(db, course, "")
    rewriter = _Rewriter(ledger, _off_the_roster(db))
    for columns in db.execute(f"SELECT {FACT_COLUMNS} FROM format_2_fact ORDER BY id"):
        for row in rewriter.rewrite(StoredFact(*columns)):
            ledger.append(row)
    for name in ledger.sets_with(Received):
        _take_in_exported_worksheet(ledger.of_set(name))
        explain_changes(ledger.of_set(name), rewriter.repaired.get(name, ()))
    db.commit()


def is_behind_its_results(db: sqlite3.Connection, course: Course) -> bool:
    """Format 2 left no stamp. But what it published must have come from facts that the record has."""
    for (name,) in db.execute("SELECT DISTINCT problem_set FROM fact WHERE problem_set != ''").fetchall():
        query = "SELECT student, json_extract(body, '$.score') FROM fact WHERE kind = 'Published' AND problem_set = ?"
        recorded = dict(db.execute(f"{query} ORDER BY id", (name,)))
        for student, published in published_scores(course, name).items():
            if not is_same_score(recorded.get(student), published.score):
                return True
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
    return any(count > recorded_count for (count,) in read_table(course.gradebook, marks_written))


def _off_the_roster(db: sqlite3.Connection) -> set[tuple[str, str]]:
    """In format 2 a roster took the place of the one before. Those whom that left with no row still have none."""
    query = (
        "SELECT problem_set, student, json_extract(body, '$.is_enrolled') FROM format_2_fact WHERE kind = 'Enrolled'"
    )
    is_enrolled = {(name, student): flag for name, student, flag in db.execute(f"{query} ORDER BY id")}
    query = "SELECT problem_set, student FROM format_2_fact WHERE kind IN ('Received', 'Partnered', 'Extended')"
    return {place for place, flag in is_enrolled.items() if not flag} - set(db.execute(query))


def _take_in_exported_worksheet(ledger: Ledger) -> None:
    """Format 2 recorded nothing from Moodle's worksheets, but each export left a filled-in copy."""
    path = ledger.course.export_path(ledger.name, "moodle.csv", None)
    if path.is_file():
        last_receipt = datetime.fromisoformat(ledger.entries_of_kind(Received)[-1].at).replace(tzinfo=UTC)
        with suppress(CourseError):  # the next export or totals asks for the worksheet
            take_in_worksheet(ledger, read_sheet(path), with_times=path.stat().st_mtime > last_receipt.timestamp())


@dataclass
class _Rewriter:
    """Turns each old fact into new ones, in order, remembering what later ones depend on."""

    ledger: Ledger
    off_the_roster: set[tuple[str, str]]
    #: By problem set, the marks that a fault of format 2 may have changed, as `explain_changes` takes them.
    repaired: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    # Each of these is by problem set, and then by whatever else tells its entries apart.
    _editions: dict[str, Json] = field(default_factory=dict)
    _items: dict[tuple[str, str, int], Json] = field(default_factory=dict)
    _attempts: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    _marks: dict[tuple[str, str, str], Json] = field(default_factory=dict)
    _comments: dict[tuple[str, str, str], str] = field(default_factory=dict)
    _moodle_sets: set[str] = field(default_factory=set)

    def rewrite(self, row: StoredFact) -> Iterator[StoredFact]:
        old, name, student = json.loads(row.body), row.problem_set, row.student

        def new(kind: str, fields: Json, about: str = student) -> StoredFact:
            return row._replace(kind=kind, body=to_json(fields), student=about)

        def one_person(*ids: str) -> StoredFact:
            return new("Identified", {"ids": ids, "name": ""}, about="")._replace(problem_set=DIRECTORY, once=None)

        match row.kind:
            case "Edition":
                yield new("Edition", self._edition(name, old))
            case "Modelled":
                yield new("SolutionsRun", {"grading_digest": old["substance"], "cells": old["cells"]})
            case "LimitsSet":
                yield new("LimitsSet", old["limits"])
            case "SetAside":
                yield new("NotGraded", old)
            case "Received":
                if old["origin"]["system"] == "Moodle":
                    self._moodle_sets.add(name)
                if old["origin"]["system"] == "Moodle" or old["origin"]["is_anonymous"]:
                    yield one_person(f"{name}:{student}")
                self._attempts.setdefault((name, student), []).append(_attempt_key(old))
                content = self.ledger.file(old["file"]) if self.ledger.has_file(old["file"]) else b""
                yield new("Received", old | {"cells_digest": cells_digest(content)})
            case "Identified":
                self._attempts.setdefault((name, old["student"]), []).extend(self._attempts.get((name, student), []))
                yield one_person(old["student"], f"{name}:{student}")
            case "Enrolled":
                if name in self._moodle_sets and student.isdigit():
                    yield one_person(f"{name}:{student}")
                if old["is_enrolled"] and (name, student) not in self.off_the_roster:
                    yield new("Enrolled", {"student": old["student"], "name": old["name"]})
            case "Partnered":
                team = f"pair {old['holder']}" if old["holder"] else ""
                if team:
                    yield new("Joined", {"team": team}, about=old["holder"])
                yield new("Joined", {"team": team, "gives_way": bool(team)})
            case "Chose":
                yield new("Chose", {"attempt": old["attempt"], "candidates": self._attempts.get((name, student), [])})
            case "Judged":
                yield new("Judged", _judged(old))
            case "Marked":
                for place, (kind, fields) in enumerate(self._marked(row, old)):
                    yield new(kind, fields)._replace(once=None if place else row.once)
            case "Disputed":
                other_comment = self._comments.get((name, student, old["mark"]["question"]), "")
                yield new("Disputed", old | {"mark": _mark(old["mark"]), "other_comment": other_comment})
            case "Seconded":
                yield new("Seconded", {"mark": _mark(old["mark"])})
            case "Commented":
                self._comments[name, student, old["answer"]] = old["text"]
                yield new("Commented", old | {"seen": _seen(old["seen"])})
            case "Unmarked":
                yield new("Unmarked", old | {"seen": _seen(old["seen"])})
            case _:
                yield row

    def _edition(self, name: str, old: Json) -> Json:
        before = self._editions.get(name, {})
        # The desk followed its edit of the source with a second edition, which had the items' true worth.
        is_from_desk = before.get("made_from") == old["made_from"]
        self._editions[name] = old
        return {
            "source_digest": old["made_from"],
            "grading_digest": old["substance"],
            "inputs_digest": old["inputs"],
            **{key: old[key] for key in ("notebook", "source", "master", "handout")},
            "questions": [self._question(name, question, is_from_desk) for question in old["questions"]],
        }

    def _question(self, name: str, old: Json, is_from_desk: bool) -> Json:
        """Format 2 had one scale for a whole rubric, and wrongly forgot it when an item came or went."""
        grade_id, points = old["grade_id"], old["points"]
        pairs = [(self._items.get((name, grade_id, item["id"])), item) for item in old["rubric"]]
        is_edited = any(known and known["written_points"] != item["points"] for known, item in pairs)
        adds_up = isclose(sum(max(item["points"], 0) for item in old["rubric"]), points)
        rubric = []
        for known, item in pairs:
            out_of = points / (old["scale"] or 1)
            if known and not (is_from_desk or is_edited or adds_up):
                out_of = known["written_out_of"] or points
            if not isclose(out_of * old["scale"], points):
                self.repaired.setdefault(name, set()).add((grade_id, ""))
            rubric.append(
                {"id": item["id"], "text": item["text"], "written_points": item["points"], "written_out_of": out_of}
            )
            self._items[name, grade_id, item["id"]] = rubric[-1]
        kept = {key: old[key] for key in ("grade_id", "points", "by_hand", "title")}
        return kept | {"rubric": rubric, "unclear_items": old["unclear"]}

    def _marked(self, row: StoredFact, old: Json) -> Iterator[tuple[str, Json]]:
        """Extra credit was part of a mark. Entering it alone in Formgrader replaced the mark's items by their total."""
        answer = (row.problem_set, row.student, old["question"])
        before = self._marks.get(answer, {})
        self._marks[answer] = old
        is_extra_changed = (old["extra_credit"] or 0) != (before.get("extra_credit") or 0)
        is_same_mark = before.get("ticked") and (before["score"], before["seen"]) == (old["score"], old["seen"])
        if is_extra_changed and is_same_mark and row.who == "nbgrader":
            self._marks[answer] = before | {"extra_credit": old["extra_credit"]}
            self.repaired.setdefault(row.problem_set, set()).add((old["question"], row.student))
        else:
            yield "Marked", _mark(old)
        if is_extra_changed or old["extra_credit"]:
            points = old["extra_credit"] or 0
            yield "ExtraCredit", {"question": old["question"], "seen": _seen(old["seen"]), "points": points}


def _attempt_key(receipt: Json) -> str:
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
    return {key: value for key, value in old.items() if key != "extra_credit"} | {"seen": _seen(old["seen"])}


def _seen(old: Json) -> Json:
    return {"run": old["run"], "outcome": old["gist"], "content": old["detail"]}
