"""Ask a student's process to do things, and turn its replies, which may be anything at all, into typed values."""

import json
import secrets
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from autograder.checking.attempt import LIBRARIES, AnswerRun, Failure, RightValue, StandIns
from autograder.checking.calls import Check
from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.of_values.statements import OwnModel, ValueReport
from autograder.checking.causes.repairs import Repair, Report
from autograder.checking.exercise import Case
from autograder.checking.plain import from_plain, to_plain
from autograder.common import limits
from autograder.notebooks.pictures import checked_picture
from autograder.sandbox.session import Listener, Message, OutOfTime, Session, Stopped

_TOO_LARGE = "these arguments are too large for the stand-in"
_OUT_OF_MEMORY = "used too much memory, so it was stopped"


@dataclass
class CellRun:
    #: (media type, content), for plain text and pictures only.
    outputs: list[tuple[str, str]] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    stopped: Stopped | None = None

    @property
    def errors(self) -> list[Failure]:
        """The failures, apart from those of a stub that is still blank."""
        return [failure for failure in self.failures if failure.kind != "NotImplementedError"]

    @property
    def has_figure(self) -> bool:
        return any(media_type != "text/plain" for media_type, _ in self.outputs)


def run_cell(session: Session, source: str, *, draws: bool = True) -> CellRun:
    """Run a cell. If one statement hangs or crashes, run the cell again without it."""
    run = CellRun()
    skipped: list[int] = []
    current = [-1]

    def follow(message: Message) -> None:
        current[0] = number if isinstance(number := message.get("statement"), int) else -1

    while True:
        current[0] = 0
        request = {"do": "run", "source": source, "skipped": list(skipped), "draws": draws}
        try:
            reply = session.do(request, follow)
            with _distrusting(session):
                failures = [_failure(raw) for raw in reply["failures"][:20]]
                _require_memory(session, failures)
                run.outputs, run.failures = _outputs(reply["outputs"]), failures
            session.keep(request | {"draws": False})  # nobody sees a replay's figures
            return run
        except Stopped as stopped:
            run.stopped = stopped if isinstance(stopped, OutOfTime) else run.stopped or stopped
            if isinstance(stopped, OutOfTime) or current[0] in (-1, *skipped):
                return run
            skipped.append(current[0])


def remember(session: Session, key: str, checks: Sequence[Check]) -> None:
    """Keep the answers to these checks as they now stand."""
    expressions = [expression for check in checks for expression in (check.answer, *check.given)]
    session.do_with_next({"do": "remember", "key": key, "expressions": expressions})


def try_answer(session: Session, key: str, check: Check, cases: Any, stand_ins: StandIns) -> tuple[AnswerRun, Case]:
    """The attempt, and the values of the check's further arguments. `cases` are already plain data, or None."""
    used: set[str] = set()
    stand_in = _serving(stand_ins, used)
    request = {"do": "answer", "key": key, "answer": check.answer, "given": check.given}
    values = [name for name, right in stand_ins.items() if isinstance(right, RightValue)]
    reply = session.do(request | {"cases": cases, "stand_ins": list(stand_ins), "values": values}, stand_in)
    with _distrusting(session):
        failure = _failure(reply["failure"]) if reply["failure"] else None
        _require_memory(session, [failure] if failure else [])
        answers = [from_plain(answer) for answer in reply["answers"]]
        is_function = bool(reply["is_function"]) and cases is not None
        if not failure and len(answers) != (len(cases[1]) if is_function else 1):
            raise ValueError("not one answer for each case")
        attempt = AnswerRun(
            answers,
            failure,
            is_function=is_function,
            printed=bool(reply["printed"]),
            library=reply["library"] if reply["library"] in LIBRARIES.values() else "",
            global_data=[name[:60] for name in reply["global_data"][:5] if name.isidentifier()],
            stand_ins_used=sorted(used),
            overwritten=[int(position) for position in reply["overwritten"][:20]],
        )
        given = tuple(from_plain(argument) for argument in reply["given"])
        if len(given) != len(check.given) and not failure:
            raise ValueError("not one value for each argument")
        return attempt, given


def try_edits(
    session: Session,
    key: str,
    check: Check,
    stand_ins: StandIns,
    spared: Sequence[str],
    cases: Sequence[Case],
    chosen: Sequence[int] | None,
) -> Report:
    request = {"do": "edit", "key": key, "answer": check.answer, "cases": to_plain(cases), "chosen": chosen}
    reply = session.do(request | {"stand_ins": list(stand_ins), "spared": list(spared)}, _serving(stand_ins, set()))
    with _distrusting(session):
        repairs = [_repair(raw, len(cases)) for raw in reply["repairs"]]
        unused, numbers = (
            [name[:60] for name in reply[part][:9] if name.isidentifier()]
            for part in ("unused_arguments", "global_numbers")
        )
        return Report(
            repairs=repairs,
            unused_arguments=unused,
            global_numbers=numbers,
            symptoms=[_repair(raw, 0) for raw in reply["symptoms"]],
            unedited_answers=list(map(from_plain, reply["unedited_answers"][:1])),
        )


def study_statements(
    session: Session, key: str, check: Check, stand_ins: StandIns, spared: Sequence[str], value: Any
) -> ValueReport:
    """`value` is the student's own wrong value."""
    request = {
        "do": "study",
        "key": key,
        "answer": check.answer,
        "stand_ins": list(stand_ins),
        "spared": list(spared),
        "value": to_plain(value),
    }
    reply = session.do(request, _serving(stand_ins, set()))
    with _distrusting(session):
        return ValueReport(
            repairs=[_repair(raw, 1) for raw in reply["repairs"]],
            calls=list(map(str, reply["calls"])),
            models=[
                OwnModel(str(raw["response"])[:60], [str(term)[:200] for term in raw["terms"][:100]], int(raw["n"]))
                for raw in reply["models"][:100]
            ],
            typed_numbers=list(map(float, reply["typed_numbers"][:50])),
            is_random=bool(reply["is_random"]),
            uses_columns_alone=bool(reply["uses_columns_alone"]),
        )


def _repair(raw: Message, n_cases: int) -> Repair:
    if len(raw["answers"]) != n_cases:
        raise ValueError("not one answer for each case")
    place = int(raw["line_number"]), str(raw["line"])[:200], bool(raw["is_in_helper"])
    return Repair(
        int(raw["number"]),
        CodeMistake[raw["kind"]],
        str(raw["quoted"])[:60],
        *place,
        list(map(from_plain, raw["answers"])),
        bool(raw["only_adds"]),
    )


def _serving(stand_ins: StandIns, used: set[str]) -> Listener:
    """Answers the child's calls of stand-ins, and notes their names in `used`."""

    def stand_in(message: Message) -> Message:
        try:
            function = stand_ins[message["stand_in"]]
            used.add(message["stand_in"])
            if len(json.dumps(message)) > limits.STAND_IN_BYTES:
                raise ValueError(_TOO_LARGE)
            args, kwargs = from_plain(message["args"]), from_plain(message["kwargs"])
            if any(_longest_side(argument) > limits.STAND_IN_ROWS for argument in (*args, *kwargs.values())):
                raise ValueError(_TOO_LARGE)  # a hat matrix has the square of this many entries
            return {"value": to_plain(function(*args, **kwargs))}
        except Exception as error:
            return {"error": str(error)}

    return stand_in


def _longest_side(value: Any) -> int:
    if isinstance(value, list | tuple | dict):
        return max([len(value), *map(_longest_side, value.values() if isinstance(value, dict) else value)])
    return max(getattr(value, "shape", ()), default=0)


def run_assertions(session: Session, tools: str, code: str, asked_for: Collection[str]) -> tuple[Failure | None, Any]:
    """The exception that the instructor's code raised, or else None and the value of its last line."""
    token = secrets.token_hex(16)
    request = {"do": "test", "tools": tools, "code": code, "asked_for": sorted(asked_for), "token": token}
    reply = session.do(request)
    session.keep(request)
    if reply.get("token") == token:
        return None, reply.get("value")
    number, lines = reply.get("line_number"), dict(enumerate(code.split("\n"), 1))
    line = lines.get(number, "") if isinstance(number, int) else ""
    return Failure(
        str(reply.get("failure") or "Exception"), str(reply.get("message", ""))[:500], line=line.strip()
    ), None


@contextmanager
def _distrusting(session: Session) -> Iterator[None]:
    try:
        yield
    except Stopped:
        raise
    except Exception:
        session.close()
        raise Stopped("interfered with the grader's messages") from None


def _require_memory(session: Session, failures: Sequence[Failure]) -> None:
    if any("MemoryError" in failure.kind for failure in failures):
        session.close()  # it may still hold all that memory
        raise Stopped(_OUT_OF_MEMORY)


def _failure(raw: Message) -> Failure:
    place = int(raw["line_number"]), str(raw["line"])[:200], str(raw["shapes"])[:300]
    return Failure(str(raw["kind"])[:80], str(raw["message"])[:500], *place)


def _outputs(raw: list[Any]) -> list[tuple[str, str]]:
    outputs = []
    for media_type, content in raw[:200]:
        if media_type == "text/plain":
            outputs.append(("text/plain", str(content)[: limits.CELL_TEXT + 100]))
        elif picture := checked_picture(content):
            outputs.append(picture)
    return outputs
