"""Serve the grader's requests for one submission: run a cell, call a function, report a value."""

import ast
import builtins
import math
import numbers
import os
import random
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import numpy.testing
import pandas.testing

import autograder
from autograder.checking.attempt import AnswerRun, RightValue, attempt_unshared, failure_from
from autograder.checking.causes.of_values.statements import study_statements
from autograder.checking.causes.repairs import Repair, try_edits
from autograder.checking.plain import from_plain, to_plain
from autograder.checking.recomputing import with_stand_ins
from autograder.checking.replay.copies import without_using_up
from autograder.checking.replay.history import History, read_history
from autograder.checking.table_text import announced_table
from autograder.sandbox.channel import Channel
from autograder.sandbox.child.shell import Outputs, Shell
from autograder.sandbox.child.snapshot import snapshot
from autograder.student.own_table import own_table

# What assertions are usually written with, as it was before any student's code ran.
_PRISTINE = [(module, dict(vars(module))) for module in (builtins, math, np, np.linalg, np.testing, pandas.testing)]


class _NoQuestion:
    """Stands in for what `practice` returns."""

    def check(self, *_: object) -> None:
        pass

    def solution(self) -> None:
        pass

    def __repr__(self) -> str:
        return "[practice questions are not shown during grading]"


@dataclass
class Worker:
    shell: Shell
    channel: Channel
    #: The notebook's variables at each point where the grader asked to remember them.
    snapshots: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: The cells that have been run, and how many of them came before each of those points.
    cells: list[str] = field(default_factory=list)
    cells_before: dict[str, int] = field(default_factory=dict)

    def serve(self) -> None:
        # The student's own calls would only repeat what the grader is about to do, with files that it cannot read.
        vars(autograder).update(dict.fromkeys(("check", "hint", "solution", "progress"), lambda *_, **__: None))
        # Practice earns nothing, and running a notebook again must not add to a learner's attempts.
        vars(autograder).update(practice=lambda *_, **__: _NoQuestion(), drills=lambda *_, **__: [])
        autograder.practice_data = lambda name, student_id="": self._ask(
            data=str(name), student_id=to_plain(student_id)
        )
        vars(autograder).update(personal_data=self._personal_data, own_table=own_table)
        _seed()
        process = os.getpid()
        self.channel.send(ready=True)
        while True:
            request = self.channel.receive()
            for postponed in request.pop("first", ()):
                getattr(self, postponed.pop("do"))(**postponed)
            reply = getattr(self, request.pop("do"))(**request)
            if os.getpid() != process:
                return  # the student's code forked, and only the original may answer
            self.channel.send(**reply)

    def run(self, source: str, skipped: list[int], draws: bool) -> dict[str, Any]:
        def announce(number: int) -> None:
            if number:  # the grader takes the first for granted
                self.channel.send(statement=number)

        self.cells.append(source)
        self.shell.display_formatter.formatters["image/png"].enabled = draws  # type: ignore[union-attr]
        self.shell.run(source, skipped, announce)
        return {"outputs": self.shell.outputs.items, "failures": list(map(asdict, self.shell.failures[:20]))}

    def remember(self, key: str, expressions: list[str]) -> dict[str, Any]:
        self.cells_before[key] = len(self.cells)
        self.snapshots[key] = snapshot(self.shell.user_ns, expressions)
        return {}

    def answer(
        self, key: str, answer: str, given: list[str], cases: Any, stand_ins: list[str], values: list[str]
    ) -> dict[str, Any]:
        """Try an answer with the variables remembered under `key`. Names that were defined later fill any gaps.

        `values` are those of the stand-ins that are not functions.
        """
        namespace = self.shell.user_ns
        namespace.update(self.snapshots[key])
        arguments = []
        try:
            arguments = [to_plain(eval(code, namespace)) for code in given]
            helpers = {name: self._stand_in(name) for name in stand_ins}
            helpers |= {name: RightValue(helpers[name]) for name in values}
            again = None
            if cases is None and helpers:
                again = with_stand_ins(answer, self._history(key), namespace, helpers)
            result = again or attempt_unshared(self._own(answer), from_plain(cases), helpers)
        except Exception as error:
            result = AnswerRun(failure=failure_from(error, {}))
        return asdict(replace(result, answers=())) | {
            "answers": list(map(to_plain, result.answers)),
            "given": arguments,
        }

    def edit(
        self, key: str, answer: str, cases: Any, stand_ins: list[str], spared: list[str], chosen: Any
    ) -> dict[str, Any]:
        """Try small edits of a function that is wrong."""
        namespace = self.shell.user_ns
        namespace.update(self.snapshots[key])
        helpers = {name: self._stand_in(name) for name in stand_ins}
        report = try_edits(eval(answer, namespace), from_plain(cases), helpers, spared, chosen)
        return vars(report) | {
            "repairs": _plain_repairs(report.repairs),
            "symptoms": _plain_repairs(report.symptoms),
            "unedited_answers": list(map(to_plain, report.unedited_answers)),
        }

    def study(self, key: str, answer: str, stand_ins: list[str], spared: list[str], value: Any) -> dict[str, Any]:
        """Read and edit the statements behind a value that is wrong."""
        namespace = self.shell.user_ns
        namespace.update(self.snapshots[key])
        helpers = {name: self._stand_in(name) for name in stand_ins}
        report = study_statements(answer, self._history(key), namespace, helpers, spared, from_plain(value))
        return vars(report) | {"repairs": _plain_repairs(report.repairs), "models": list(map(asdict, report.models))}

    def test(self, tools: str, code: str, asked_for: list[str], token: str) -> dict[str, Any]:
        """Run the instructor's assertions with the helpers that they were written for. `token` marks the end."""
        for module, contents in _PRISTINE:
            vars(module).update(contents)
        # The test runs among the notebook's own variables, so that one which it deletes is gone for the answer too.
        notebook = self.shell.user_ns
        shadows = [name for name in notebook if hasattr(builtins, name) and name not in asked_for and name[0] != "_"]
        set_aside = {name: notebook.pop(name) for name in shadows}
        notebook["__builtins__"] = builtins
        body = ast.parse(code).body
        last = body.pop().value if isinstance(body[-1], ast.Expr) else ast.Constant(None)  # type: ignore[attr-defined]
        try:
            with redirect_stdout(Outputs()), redirect_stderr(Outputs()):
                exec(tools, notebook)
                exec(compile(ast.Module(body, []), "<test>", "exec"), notebook)
                value = eval(compile(ast.fix_missing_locations(ast.Expression(last)), "<test>", "eval"), notebook)
        except BaseException as error:
            lines = [
                line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == "<test>"
            ]
            return {"failure": type(error).__name__, "message": str(error)[:500], "line_number": next(iter(lines), 0)}
        finally:
            notebook.update(set_aside | notebook)
        return {"token": token, "value": to_plain(value) if isinstance(value, numbers.Real | np.bool_) else None}

    def _own(self, answer: str) -> Any:
        namespace = self.shell.user_ns
        return without_using_up(eval(answer, namespace), namespace, *self.snapshots.values())

    def _history(self, key: str) -> History:
        count = self.cells_before[key]
        return read_history(self.cells[:count], self.shell.user_ns, later_cells=self.cells[count:])

    def _personal_data(self, name: str, student_id: object = "") -> pandas.DataFrame:
        return announced_table(name, self._ask(data=str(name), student_id=to_plain(student_id), is_personal=True))

    def _stand_in(self, name: str) -> Callable[..., Any]:
        """The grader computes a stand-in's result, so its code never enters this process."""
        return lambda *args, **kwargs: self._ask(stand_in=name, args=to_plain(args), kwargs=to_plain(kwargs))

    def _ask(self, **question: Any) -> Any:
        self.channel.send(**question)
        reply = self.channel.receive()
        if "error" in reply:
            raise ValueError(reply["error"])
        return from_plain(reply["value"])


def _plain_repairs(repairs: Sequence[Repair]) -> list[dict[str, Any]]:
    return [
        vars(repair) | {"kind": repair.kind.name, "answers": list(map(to_plain, repair.answers))} for repair in repairs
    ]


def _seed() -> None:
    """The same notebook must always get the same grade, even if it forgot its seed."""
    random.seed(0)
    np.random.seed(0)
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]
