"""The statements that a notebook has run, in order, each with the variables that it reads and writes."""

import ast
import random
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from types import ModuleType
from typing import Any

import numpy as np

from autograder.checking.replay.effects import RANDOM_STATE, CallEffects, Effects, call_effects_of, effects_of

#: The variable that receives the value of the expression that is asked for.
RESULT = "_mlr_result"
#: The magics that run their code once, among the notebook's variables.
_PLAIN_MAGICS = ("time", "capture", "prun")
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


@dataclass(frozen=True, eq=False)
class Statement:
    tree: ast.stmt
    #: The lines of its cell.
    lines: Sequence[str]
    #: With those that are read by the notebook's functions that it calls.
    reads: frozenset[str]
    #: The names that it certainly gives a new value.
    makes: frozenset[str]
    #: The names that it may give a new value, or whose contents it may change, even through another name.
    writes: frozenset[str]
    is_random: bool


@dataclass(frozen=True)
class History:
    statements: Sequence[Statement]
    #: The names whose contents were changed after the last of those statements.
    changed_later: frozenset[str]
    _reader: "_Reader"

    def last_written(self, names: Collection[str]) -> str | None:
        """Which of these variables was written last. None if no statement wrote any."""
        written = (name for statement in reversed(self.statements) for name in names if name in statement.writes)
        return next(written, None)

    def asking_for(self, expression: str) -> Statement:
        """One more statement, which assigns the value of the expression to RESULT."""
        return self._reader.described(_parsed(f"{RESULT} = {expression}")[0])[0]


def read_history(
    cells: Sequence[str], namespace: Mapping[str, Any], *, later_cells: Sequence[str] = (), last_line: int | None = None
) -> History:
    """`last_line` says how far the last of the `cells` has run, if it is still running."""
    parsed = [statement for cell in cells[:-1] for statement in _parsed(cell)]
    for statement in _parsed(cells[-1]) if cells else ():
        if last_line is None or statement.tree.lineno <= last_line:
            parsed.append(statement)
    reader = _Reader(namespace)
    statements = [reader.read(statement)[0] for statement in parsed]
    later_reader = _Reader(namespace, dict(reader.functions), dict(reader.aliases))
    changes = [later_reader.read(statement)[1] for cell in later_cells for statement in _parsed(cell)]
    return History(statements, frozenset().union(*changes), reader)


@dataclass(frozen=True)
class _Parsed:
    tree: ast.stmt
    lines: Sequence[str]
    effects: Effects
    call_effects: CallEffects | None


@dataclass
class _Reader:
    """Follows the statements in order, to know which functions exist and which names share their contents."""

    namespace: Mapping[str, Any]
    functions: dict[str, CallEffects] = field(default_factory=dict)
    aliases: dict[str, frozenset[str]] = field(default_factory=dict)

    def read(self, parsed: _Parsed) -> tuple[Statement, frozenset[str]]:
        """The statement, and the names whose contents it changes."""
        effects = parsed.effects
        for name in effects.makes - effects.reads:
            for other in self.aliases.pop(name, frozenset()) - {name}:
                self.aliases[other] = self.aliases.get(other, frozenset()) - {name}
        for group in effects.aliases:
            joined = self._with_aliases(self._variables(group))
            self.aliases.update(dict.fromkeys(joined, joined))
        described = self.described(parsed)
        for name in effects.makes:
            self.functions.pop(name, None)
            if parsed.call_effects:
                self.functions[name] = parsed.call_effects
        return described

    def described(self, parsed: _Parsed) -> tuple[Statement, frozenset[str]]:
        effects = parsed.effects
        reads = set(effects.reads)
        changes = set(effects.changes)
        pending = list(reads & self.functions.keys())
        for name in pending:  # the list grows as more functions are found
            function = self.functions[name]
            pending += (function.reads - reads) & self.functions.keys()
            reads |= function.reads
            changes |= function.writes
            if function.changes_arguments:
                changes |= effects.reads - self.functions.keys()
        # To use a generator or an iterator is to change it.
        generators = {name for name in reads if isinstance(self.namespace.get(name), _GENERATORS)}
        changes |= generators | {name for name in reads if self._changes_when_used(name)}
        changed = self._with_aliases(self._variables(changes))
        statement = Statement(
            tree=parsed.tree,
            lines=parsed.lines,
            reads=frozenset(reads),
            makes=effects.makes,
            writes=effects.may_make | changed,
            is_random=bool(generators) or RANDOM_STATE in reads,
        )
        return statement, changed

    def _changes_when_used(self, name: str) -> bool:
        value = self.namespace.get(name)
        is_of_own_class = type(value).__name__ in self.functions
        return isinstance(value, Iterator) or (
            is_of_own_class and self.functions[type(value).__name__].changes_arguments
        )

    def _variables(self, names: Collection[str]) -> frozenset[str]:
        """Without the modules, since `np.append(a, b)` does not change `np`."""
        return frozenset(name for name in names if not isinstance(self.namespace.get(name), ModuleType))

    def _with_aliases(self, names: frozenset[str]) -> frozenset[str]:
        return names.union(*(self.aliases.get(name, ()) for name in names))


@lru_cache(maxsize=2000)
def _parsed(cell: str) -> list[_Parsed]:
    """The statements of a cell. The code inside a magic such as %time counts as ordinary statements."""
    found = []
    lines = cell.split("\n")
    for tree in _trees(cell):
        if (code := _code_inside_magic(tree)) is not None:
            found += _parsed(code)
            continue
        try:
            found.append(_Parsed(tree, lines, effects_of(tree), call_effects_of(tree)))
        except RecursionError:  # an expression of many hundreds of terms
            continue
    return found


def _trees(cell: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):
        try:
            try:
                module = ast.parse(cell)
            except SyntaxError:
                from IPython.core.inputtransformer2 import TransformerManager  # slow to load, outside a notebook

                module = ast.parse(TransformerManager().transform_cell(cell))
            compile(module, "<cell>", "exec")  # this finds further errors, such as `return` outside a function
            return module.body
        except (SyntaxError, ValueError, RecursionError):
            return []


def _code_inside_magic(tree: ast.stmt) -> str | None:
    """Blank lines come before the code, so that it keeps its line numbers."""
    match getattr(tree, "value", None):
        case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("time"), ast.Constant(str(code))]):
            targets = "".join(f"{ast.unparse(target)} = " for target in getattr(tree, "targets", ()))
            return "\n" * (tree.lineno - 1) + targets + code
        case ast.Call(ast.Attribute(attr="run_cell_magic"), [ast.Constant(magic), _, ast.Constant(str(code))]):
            return "\n" + code if magic in _PLAIN_MAGICS else None
    return None
