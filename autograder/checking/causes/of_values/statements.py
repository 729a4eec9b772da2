"""Read the statements behind a wrong value, and run edited copies of them. This happens in the student's process."""

import ast
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import CodeType, FrameType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from autograder.checking.attempt import StandIns
from autograder.checking.causes.code_mistakes import CodeMistake
from autograder.checking.causes.edits import edits_to_try
from autograder.checking.causes.edits.building import NUMPY, CodeEdit, Scope, function_name, literal_number
from autograder.checking.causes.edits.habits import edits_of_habits
from autograder.checking.causes.evidence import supported
from autograder.checking.causes.guards import EDITED, Runaway, memory_capped
from autograder.checking.causes.observing import RECORD, Observed, Observer
from autograder.checking.causes.of_values.comparison import EXACT, all_numbers
from autograder.checking.causes.of_values.edits import Alternatives, edits_of_choices
from autograder.checking.causes.of_values.other_fits import model_of
from autograder.checking.causes.of_values.rebuilding import WithAttributes
from autograder.checking.causes.repairs import Repair
from autograder.checking.causes.sources import EditableTree
from autograder.checking.compare import is_same
from autograder.checking.plain import plain_copy
from autograder.checking.replay.history import History, Statement
from autograder.checking.replay.replayer import REPLAYED, Replayer, Step, without_traces
from mlrlib import Fit, lm

#: The CPU time for all the edits together. If the statements are slow, only the first edits are tried.
SECONDS = 0.15
_MOST_STATEMENTS = 15
_MOST_OTHER_VARIABLES = 4
#: With more rows, an edit that makes an n × n matrix would be slow. Only the edits of choices are then tried.
_MOST_ROWS_FOR_ANY_EDIT = 500
_MOST_ROWS = 100_000
_LIKELY_ADDITIONS = {CodeMistake.DEGREES_OF_FREEDOM, CodeMistake.TAILS, CodeMistake.NO_EXP, CodeMistake.DEFAULT_LEVEL}
#: The edits of functions that say nothing true of a value's statements, or that make large matrices.
_NOT_FOR_VALUES = {
    CodeMistake.FIXED_NUMBER,
    CodeMistake.UNUSED,
    CodeMistake.SHARED,
    CodeMistake.OUTER,
    CodeMistake.ALONG_ROWS,
}


@dataclass(frozen=True)
class OwnModel:
    """A model that the student fitted with `lm`."""

    response: str
    terms: Sequence[str]
    n: int


@dataclass(frozen=True)
class ValueReport:
    """What was learned from reading and editing the statements behind a value."""

    repairs: Sequence[Repair] = ()
    #: The functions and methods that the statements call, both as "cdf" and as "norm.cdf".
    calls: Sequence[str] = ()
    models: Sequence[OwnModel] = ()
    #: The numbers with a decimal point that are typed in the statements.
    typed_numbers: Sequence[float] = ()
    is_random: bool = False
    #: Whether they use a table, but no model, no matrix product and none of the notebook's functions.
    uses_columns_alone: bool = False


def study_statements(
    expression: str,
    history: History,
    namespace: Mapping[str, Any],
    stand_ins: StandIns,
    spared: Collection[str],
    answer: Any,
) -> ValueReport:
    """`answer` is the wrong value. The statements are edited only if they give that value when they are run again.

    The statements that make the variables in `spared` are not edited, because those have passed checks of their own.
    """
    replayer = Replayer(expression, history, namespace, stand_ins)
    if len(replayer.statements) == 1 and expression.isidentifier():
        return ValueReport()
    editor = _Editor(replayer, spared, answer, deadline=time.thread_time() + SECONDS)
    with without_traces(), memory_capped():
        repairs = editor.repairs()
    nodes = [node for statement in replayer.statements for node in ast.walk(statement.tree)]
    variables = [namespace.get(name) for name in sorted(replayer.names)]
    fits = list(dict.fromkeys(editor.fits))
    is_algebra = any(isinstance(node, ast.MatMult | ast.FunctionDef | ast.For) for node in nodes)
    uses_model = bool(fits) or any(isinstance(value, Fit) for value in variables)
    has_table = any(isinstance(value, pd.DataFrame) for value in variables)
    return ValueReport(
        repairs=repairs,
        calls=sorted({name for node in nodes if isinstance(node, ast.Call) for name in _names_of(node)}),
        models=[OwnModel(model.response, model.terms, fit.n) for fit in fits if (model := model_of(fit))],
        typed_numbers=[number for node in nodes if isinstance(number := literal_number(node), float)],
        is_random=any(statement.is_random for statement in replayer.statements),
        uses_columns_alone=has_table and not (is_algebra or uses_model or replayer.names & stand_ins.keys()),
    )


@dataclass(frozen=True)
class _Target:
    """A statement to edit, and the steps that give the value when it is edited."""

    statement: Statement
    tree: EditableTree
    steps: Sequence[Step]


@dataclass
class _Editor:
    replayer: Replayer
    spared: Collection[str]
    answer: Any
    deadline: float
    #: The fits that the statements make or read, when they are not edited.
    fits: list[Fit] = field(default_factory=list)
    _is_editing: bool = False
    _remembered_fits: dict[tuple[str, int], Fit] = field(default_factory=dict)

    def repairs(self) -> list[Repair]:
        copies = self.replayer.copies
        for name in self.replayer.names:
            if _is_code(self.replayer.namespace.get(name)) and self.replayer.can_copy(name):
                copies[name] = self._lm if copies[name] is lm else _refusing_infinities(copies[name])
        edits = sorted(self._edits(), key=lambda pair: _rank(pair[0]))
        self._is_editing = True
        repairs = []
        for number, (edit, target) in enumerate(edits):
            if time.thread_time() > self.deadline:
                break
            with suppress(Exception, SystemExit, Runaway):
                value = self._run(target, target.tree.compiled_with(edit), self._new_inputs(edit, target.statement))
                if 0 < all_numbers(value).size <= all_numbers(self.answer).size + 10:
                    repairs.append(_repair(number, edit, target.statement, value))
        return repairs

    def _edits(self) -> Iterator[tuple[CodeEdit, _Target]]:
        for statement in self._editable():
            steps = self.replayer.steps(edited=statement)
            rows = max((_rows(value) for step in steps for value in step.inputs.values()), default=0)
            if rows > _MOST_ROWS or any(_is_costly(step.statement) for step in steps):
                return
            if time.thread_time() > self.deadline or all(step.statement is not statement for step in steps):
                continue
            # An edit replaces a node in its parent, so the statement is given one.
            tree = ast.fix_missing_locations(ast.If(ast.Constant(True), [self.replayer.harmless_part(statement)], []))
            target = _Target(statement, EditableTree(tree), steps)
            if (observed := self._observed(target)) is None:
                continue
            if not statement.makes.isdisjoint(self.spared):
                continue
            edits = list(edits_of_choices(tree, self._alternatives))
            if all(_rows(value) <= _MOST_ROWS_FOR_ANY_EDIT for value in observed.values()):
                edits += self._edits_of_code(tree, observed)
            yield from ((edit, target) for edit in edits)

    def _editable(self) -> list[Statement]:
        """From the last statement backwards, since a mistake is seldom in the cells that came with the notebook."""
        *statements, last = self.replayer.statements
        if not self.replayer.expression.isidentifier():
            statements.append(last)
        code = [statement for statement in statements if not isinstance(statement.tree, ast.Import | ast.ImportFrom)]
        return code[::-1][:_MOST_STATEMENTS]

    def _observed(self, target: _Target) -> Observed | None:
        """The value of each expression in the statement. None if the steps do not give the student's answer."""
        observer = Observer()
        with suppress(Exception, SystemExit, Runaway):
            code = target.tree.compiled_as(observer.with_recording(target.tree.tree))
            value = self._run(target, code, {RECORD: observer.record})
            if is_same(all_numbers(value), all_numbers(self.answer), EXACT):
                self.fits += [value for value in observer.values.values() if isinstance(value, Fit)]
                return observer.values
        return None

    def _edits_of_code(self, tree: ast.AST, observed: Observed) -> Iterator[CodeEdit]:
        """The edits that are tried on functions."""
        namespace = self.replayer.namespace
        own = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
        names = dict.fromkeys([*own, *sorted(self.replayer.names & namespace.keys())])
        variables = [name for name in names if not _is_code(namespace.get(name))]
        scope = Scope(parameters={}, variables=variables, unused=[], global_numbers=[], text=ast.unparse(tree))
        for edit in supported([*edits_of_habits(tree, scope, observed), *edits_to_try(tree, scope)], tree, observed):
            if edit.kind not in _NOT_FOR_VALUES and not isinstance(observed.get(edit.old), Fit | str | dict):
                yield edit

    @cached_property
    def _alternatives(self) -> Alternatives:
        namespace = self.replayer.namespace
        labels = []
        variables = {}
        for name in sorted(self.replayer.names):
            value = namespace.get(name)
            if isinstance(value, Fit):
                labels.append(value.design.columns)
            elif isinstance(value, pd.DataFrame | pd.Series | dict) and len(value.keys()) <= 20:
                labels.append(tuple(label for label in value.keys() if isinstance(label, str)))  # noqa: SIM118
            if isinstance(value, Fit | pd.DataFrame):
                others = [other for other, thing in namespace.items() if type(thing) is type(value) and other != name]
                others = [other for other in others if other[0] != "_" and _rows(namespace[other]) <= _MOST_ROWS]
                variables[name] = others[-_MOST_OTHER_VARIABLES:]
        return Alternatives(labels, variables)

    def _new_inputs(self, edit: CodeEdit, statement: Statement) -> dict[str, Any]:
        """The edit may bring in a variable that the statement did not read."""
        names = {node.id for node in ast.walk(edit.new) if isinstance(node, ast.Name)} - statement.reads
        return {name: self.replayer.copies[name] for name in names if self.replayer.can_copy(name)} | {NUMPY: np}

    def _run(self, target: _Target, code: CodeType, new_inputs: Mapping[str, Any]) -> Any:
        """The value, with `code` in place of the target's statement."""
        steps = [
            replace(step, code=code, inputs={**step.inputs, **new_inputs})
            if step.statement is target.statement
            else step
            for step in target.steps
        ]
        with np.errstate(all="ignore"), _stopped_at(self.deadline, self._has_loop):
            return plain_copy(self.replayer.run(steps, {}))

    @cached_property
    def _has_loop(self) -> bool:
        nodes = (node for statement in self.replayer.statements for node in ast.walk(statement.tree))
        return any(isinstance(node, ast.For | ast.While | ast.comprehension | ast.FunctionDef) for node in nodes)

    def _lm(self, formula: str, data: Any, **options: Any) -> Fit:
        """Most edits leave the fit as it was, so it is made only once."""
        key = (formula, id(data))
        if options or all(data is not table for table in self.replayer.copies.values()):
            fit = lm(formula, data, **options)
        elif key in self._remembered_fits:
            fit = self._remembered_fits[key]
        else:
            fit = self._remembered_fits[key] = lm(formula, data)
        if not self._is_editing:
            self.fits.append(fit)
        return fit


def _rank(edit: CodeEdit) -> int:
    """Edits of a lower rank are more often right, and are tried first."""
    if edit.kind in (CodeMistake.LABEL, CodeMistake.OTHER_MODEL, CodeMistake.EXTRA_PART):
        return 1
    if edit.kind.is_general:
        return 3
    return 2 if edit.only_adds and edit.kind not in _LIKELY_ADDITIONS else 0


def _refusing_infinities(variable: Any) -> Any:
    """LAPACK's SVD may print, or never return, when it is given an infinity or a NaN."""
    if variable is np:
        return WithAttributes(np, polyfit=_refusing_infinities(np.polyfit), linalg=_refusing_infinities(np.linalg))
    if variable is np.linalg:
        functions = {name: _refusing_infinities(getattr(np.linalg, name)) for name in ("lstsq", "pinv", "svd")}
        return WithAttributes(np.linalg, **functions)
    if not any(variable is function for function in (np.polyfit, np.linalg.lstsq, np.linalg.pinv, np.linalg.svd)):
        return variable

    def checked(*args: Any, **kwargs: Any) -> Any:
        for argument in (*args, *kwargs.values()):
            np.asarray_chkfinite(0 if argument is None else argument, dtype=float)
        with np.errstate(divide="raise", invalid="raise", over="raise"):
            return variable(*args, **kwargs)

    return checked


def _is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _names_of(call: ast.Call) -> list[str]:
    owner = getattr(call.func, "value", None)
    owner_name = (
        function_name(owner) if isinstance(owner, ast.Call) else getattr(owner, "attr", getattr(owner, "id", ""))
    )
    return [function_name(call), f"{owner_name}.{function_name(call)}"]


def _is_costly(statement: Statement) -> bool:
    """Whether it draws random numbers or reads a file. Either may make a great deal of data."""
    calls = [function_name(node) for node in ast.walk(statement.tree) if isinstance(node, ast.Call)]
    return statement.is_random or any(
        name.startswith("read_") or name in ("load", "loadtxt", "genfromtxt") for name in calls
    )


def _rows(value: Any) -> int:
    if isinstance(value, Fit):
        return value.n
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return max(value.shape, default=0)
    return len(value) if isinstance(value, list) else 0


@contextmanager
def _stopped_at(deadline: float, is_needed: bool) -> Iterator[None]:
    """An edit may make a loop that never ends."""

    def watch(frame: FrameType, *_: Any) -> Callable[..., Any] | None:
        if frame.f_code.co_filename not in (EDITED, REPLAYED):
            return None
        if time.thread_time() > deadline:
            raise Runaway
        return watch

    previous = sys.gettrace()
    sys.settrace(watch if is_needed else previous)
    try:
        yield
    finally:
        sys.settrace(previous)


def _repair(number: int, edit: CodeEdit, statement: Statement, value: Any) -> Repair:
    line_number = edit.line or getattr(edit.old, "lineno", statement.tree.lineno)
    return Repair(
        number=number,
        kind=edit.kind,
        quoted=edit.quoted[:60],
        line_number=line_number,
        line=statement.lines[line_number - 1].strip()[:200],
        is_in_helper=False,
        answers=[value],
        only_adds=edit.only_adds,
    )
