"""Choose the fewest statements that must run again to give a value, and run them among copies of the variables."""

import ast
import builtins
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from autograder.checking.attempt import silenced
from autograder.checking.replay.copies import CannotCopy, private_copy, random_state_kept
from autograder.checking.replay.functions import is_own
from autograder.checking.replay.harmless import harmless_part, is_harmless
from autograder.checking.replay.history import RESULT, History, Statement

#: The file name under which statements are compiled.
REPLAYED = "<replayed>"
#: These only hand out a table, which is the same each time.
_DATA_FUNCTIONS = ("practice_data", "personal_data")


class CannotReplay(Exception):
    """The value needs a statement that is not safe to run again, or a variable whose earlier value is lost."""


@dataclass(frozen=True)
class Step:
    statement: Statement
    code: CodeType
    #: The variables that it reads and that no earlier step makes.
    inputs: Mapping[str, Any]
    #: Whether a stand-in or an edit can alter what it does.
    is_affected: bool


@dataclass
class Replayer:
    expression: str
    history: History
    namespace: Mapping[str, Any]
    #: The values that take the place of some variables. The statements that made those variables are not run.
    stand_ins: Mapping[str, Any] = field(default_factory=dict)
    #: The copies that have been made of the notebook's variables.
    copies: dict[str, Any] = field(default_factory=dict)
    _uncopyable: set[str] = field(default_factory=set)
    _harmless_parts: dict[Statement, ast.stmt] = field(default_factory=dict)

    @cached_property
    def statements(self) -> list[Statement]:
        """Those that the value came from, in order. The last one assigns the value to RESULT."""
        found = [self.history.asking_for(self.expression)]
        needed = found[0].reads.difference(self.stand_ins)
        for statement in reversed(self.history.statements):
            if needed & statement.writes:
                found.append(statement)
                needed = ((needed - statement.makes) | statement.reads).difference(self.stand_ins)
        return found[::-1]

    @cached_property
    def names(self) -> frozenset[str]:
        """Every name that those statements read."""
        return frozenset().union(*(statement.reads for statement in self.statements))

    def steps(self, edited: Statement | None = None) -> list[Step]:
        """What must run, because of the stand-ins or because one statement is to be edited.

        A variable that they do not affect is copied from the notebook, if it has not changed since it was read.
        Otherwise the statements that made it run too.
        """
        affected_before = self._affected_names(edited)
        steps = []
        needed = {RESULT}
        for statement in reversed(self.statements):
            if not needed & statement.writes:
                continue
            affected = affected_before[statement]
            unchanged = statement.reads - affected - self._written_from[statement]
            inputs = {name: self.copies[name] for name in unchanged if self.can_copy(name)}
            inputs |= {name: self.stand_ins[name] for name in statement.reads & self.stand_ins.keys()}
            needed = (needed - statement.makes) | (statement.reads - inputs.keys())
            code = compile(ast.Module([self.harmless_part(statement)], []), REPLAYED, "exec")
            steps.append(Step(statement, code, inputs, statement is edited or bool(statement.reads & affected)))
        return steps[::-1]

    def run(self, steps: Sequence[Step], scope: dict[str, Any]) -> Any:
        """The value, worked out in the empty dict `scope`. Call this inside `without_traces`."""
        scope.update(self._modules)
        for step in steps:
            scope.update(step.inputs)
            try:
                exec(step.code, scope)
            except NameError as error:
                if error.name is None or error.name in self.namespace:
                    raise CannotReplay from error
                if step.is_affected:
                    raise
            except Exception:
                if step.is_affected:
                    raise  # any other statement failed for the student too, who went on without it
        if RESULT not in scope:
            raise CannotReplay
        return scope[RESULT]

    def can_copy(self, name: str) -> bool:
        """Whether the notebook's variable holds only data, or harmless code from a library. If so, it is copied."""
        if name not in self.copies and name not in self._uncopyable and name in self.namespace:
            try:
                value = self.namespace[name]
                self.copies[name] = value if name in _DATA_FUNCTIONS else private_copy(value)
            except CannotCopy:
                self._uncopyable.add(name)
        return name in self.copies

    def harmless_part(self, statement: Statement) -> ast.stmt:
        if statement not in self._harmless_parts:
            own_names = self._written_from[self.statements[0]].intersection(self.namespace) - {"exit", "quit"}
            self._harmless_parts[statement] = harmless_part(statement.tree, self._is_harmful, own_names)
        return self._harmless_parts[statement]

    def _is_harmful(self, name: str) -> bool:
        """Whether the variable holds something from another library, such as a figure or an open file."""
        if name in self.stand_ins or name in _DATA_FUNCTIONS or name not in self.namespace:
            return False
        value = self.namespace[name]
        if isinstance(value, np.ndarray) and value.dtype == object and value.size:
            value = value.flat[0]  # it may be an array of axes
        return not is_own(value, self.namespace) and not is_harmless(value)

    def _affected_names(self, edited: Statement | None) -> dict[Statement, frozenset[str]]:
        """For each statement, the variables that may have another value by then."""
        affected = frozenset(self.stand_ins)
        before = {}
        for statement in self.statements:
            before[statement] = affected
            if statement is edited or statement.reads & affected:
                affected |= statement.writes
            else:
                affected -= statement.makes.difference(self.stand_ins)
        return before

    @cached_property
    def _written_from(self) -> dict[Statement, frozenset[str]]:
        """For each statement, the variables that it or any later statement may have changed."""
        written = self.history.changed_later
        found = {self.statements[-1]: written}
        for statement in reversed(self.history.statements):
            written = written if statement.writes <= written else written | statement.writes
            found[statement] = written
        return found

    @cached_property
    def _modules(self) -> dict[str, Any]:
        """A formula of statsmodels may name a module inside its text, where it cannot be seen."""
        variables = self.namespace.items()
        modules = {name: value for name, value in variables if isinstance(value, ModuleType) and is_harmless(value)}
        return modules | {"__builtins__": builtins, "__name__": "__main__"}


@contextmanager
def without_traces() -> Iterator[None]:
    with silenced(), random_state_kept():
        yield
