"""Run edited copies of a student's function. This happens in the student's process, and only on the visible cases."""

import ast
import copy
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType
from typing import Any

import numpy as np

from autograder.checking.attempt import StandIns, silenced
from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits import edits_to_try
from autograder.checking.causes.edits.building import NUMPY, CodeEdit
from autograder.checking.causes.edits.habits import edits_of_habits
from autograder.checking.causes.evidence import supported
from autograder.checking.causes.guards import Runaway, memory_capped, run_guarded
from autograder.checking.causes.observing import RECORD, Observed, Observer
from autograder.checking.causes.sources import FunctionSource, read_sources
from autograder.checking.causes.symptoms import symptoms_in
from autograder.checking.exercise import Case
from autograder.checking.plain import plain_copy
from autograder.checking.replay.copies import variables_kept
from autograder.checking.replay.harmless import only_computes

#: The CPU time for all the edits together. If the function is slow, only the first edits are tried.
SECONDS = 0.35


@dataclass(frozen=True)
class Repair:
    """One edit that ran without an exception, and the answers that the edited function gave."""

    #: The edit's position among all the edits. It is used to ask for the same edit again, on more cases.
    number: int
    kind: CodeMistake
    quoted: str
    line_number: int
    line: str
    is_in_helper: bool
    #: One for each case.
    answers: Sequence[Any]
    #: Whether the edit only puts something round the student's expression.
    only_adds: bool = False


@dataclass(frozen=True)
class Report:
    """What was learned from reading and editing a function."""

    repairs: Sequence[Repair] = ()
    unused_arguments: Sequence[str] = ()
    #: The notebook's variables that the function reads, and that hold numbers.
    global_numbers: Sequence[str] = ()
    #: The faults that were seen in the unedited function. They have no answers.
    symptoms: Sequence[Repair] = ()
    #: What the unedited function gave on the first case. It is empty after an exception.
    unedited_answers: Sequence[Any] = ()


def try_edits(
    answer: Any, cases: Sequence[Case], stand_ins: StandIns, spared: Collection[str], chosen: Sequence[int] | None
) -> Report:
    """Try the edits whose numbers are `chosen`, or all of them if that is None.

    The edits depend on the values in the first case, so the same numbers need the same first case.
    The helpers named in `spared` are not edited, because they are exercises with checks of their own.
    """
    sources = list(read_sources(answer, cases[0], spared))
    if not sources or not only_computes(answer):
        return Report()
    main = sources[0]
    unedited = {source: source.compiled() for source in sources}
    run = run_guarded if _has_loop(sources) else _run_directly

    repairs = []
    deadline = time.thread_time() + SECONDS
    with _floating_point_errors(sources), silenced(), variables_kept(answer), memory_capped():
        observed, unedited_answers = _observe(sources, cases[0], stand_ins, run)
        symptoms = [
            _repair(0, CodeEdit(kind, node, node, quoted), source, [], is_in_helper=source is not main)
            for source in sources
            for kind, node, quoted in symptoms_in(source.tree, source.scope, observed)
        ]
        is_random = any(symptom.kind is CodeMistake.RANDOM for symptom in symptoms)
        edits = [] if is_random or chosen == [] else _edits_in_order(sources, observed)
        for number in range(len(edits)) if chosen is None else chosen:
            if time.thread_time() > deadline or number >= len(edits):
                break
            source, edit = edits[number]
            try:
                function = _define(unedited | {source: source.compiled_with(edit)}, stand_ins)
                answers = [plain_copy(run(function, copy.deepcopy(case))) for case in cases]
            except (Exception, SystemExit, Runaway):
                continue
            repairs.append(_repair(number, edit, source, answers, is_in_helper=source is not main))
    return Report(
        repairs=repairs,
        unused_arguments=[name for name in main.scope.parameters if name in main.scope.unused],
        global_numbers=[name for source in sources for name in source.scope.global_numbers],
        symptoms=symptoms,
        unedited_answers=unedited_answers,
    )


def _observe(
    sources: Sequence[FunctionSource], case: Case, stand_ins: StandIns, run: Callable[..., Any]
) -> tuple[Observed, list[Any]]:
    """The values that the unedited functions compute, up to any exception, and the answer if there is one."""
    observer = Observer()
    answers = []
    with suppress(Exception, SystemExit, Runaway):
        compiled = {source: source.compiled_as(observer.with_recording(source.tree)) for source in sources}
        answers.append(plain_copy(run(_define(compiled, stand_ins, record=observer.record), copy.deepcopy(case))))
    return observer.values, answers


def _edits_in_order(sources: Sequence[FunctionSource], observed: Observed) -> list[tuple[FunctionSource, CodeEdit]]:
    """The likeliest come first, in case the time runs out."""
    edits = []
    for source in sources:
        every = [*edits_of_habits(source.tree, source.scope, observed), *edits_to_try(source.tree, source.scope)]
        edits += [(source, edit) for edit in supported(every, source.tree, observed)]
    return sorted(edits, key=lambda pair: (pair[1].kind is CodeMistake.WRONG_NAME, pair[1].only_adds))


def _has_loop(sources: Sequence[FunctionSource]) -> bool:
    nodes = (node for source in sources for node in ast.walk(source.tree))
    return any(isinstance(node, ast.For | ast.While | ast.comprehension) for node in nodes)


def _run_directly(function: Callable[..., Any], case: Case) -> Any:
    return function(*case)


def _floating_point_errors(sources: Sequence[FunctionSource]) -> np.errstate:
    """Raise them if the code calls LAPACK's SVD, which may print or never return when given an infinity."""
    text = "".join(line for source in sources for line in source.lines)
    if any(function in text for function in ("lstsq", "pinv", "svd")):
        return np.errstate(divide="raise", invalid="raise", over="raise")
    return np.errstate(all="ignore")


def _define(
    compiled: Mapping[FunctionSource, CodeType], stand_ins: StandIns, record: Callable[..., Any] | None = None
) -> Callable[..., Any]:
    """Define all the functions in a copy of the notebook's variables, and return the first."""
    answer = next(iter(compiled)).function
    closure = zip(answer.__code__.co_freevars, answer.__closure__ or (), strict=True)
    namespace = {
        **answer.__globals__,
        **{name: cell.cell_contents for name, cell in closure},
        NUMPY: np,
        RECORD: record,
    }
    # A lambda is the value of its code. A `def` has no value, and puts its function in the namespace.
    functions = [eval(code, namespace) or namespace[source.function.__name__] for source, code in compiled.items()]
    for function, source in zip(functions, compiled, strict=True):
        # `variables_kept` has copied these, while the new ones would be the notebook's own variables.
        function.__defaults__ = source.function.__defaults__
        function.__kwdefaults__ = source.function.__kwdefaults__
    namespace.update(stand_ins)
    return functions[0]


def _repair(number: int, edit: CodeEdit, source: FunctionSource, answers: list[Any], is_in_helper: bool) -> Repair:
    line_index = (edit.line or getattr(edit.old, "lineno", 1)) - 1
    return Repair(
        number=number,
        kind=edit.kind,
        quoted=edit.quoted[:60],
        line_number=source.first_line + line_index,
        line=source.lines[line_index].strip()[:200],
        is_in_helper=is_in_helper,
        answers=answers,
        only_adds=edit.only_adds,
    )
