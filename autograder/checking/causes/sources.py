"""Read the source of a student's function and of its helpers, and compile it again with one edit."""

import ast
import inspect
import numbers
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, FunctionType
from typing import Any

from autograder.checking.causes.edits.building import CodeEdit, Scope
from autograder.checking.causes.guards import EDITED
from autograder.checking.exercise import Case
from autograder.checking.replay.functions import global_names

_MOST_FUNCTIONS = 5


@dataclass(frozen=True, eq=False)
class EditableTree:
    tree: ast.stmt | ast.Lambda

    def compiled(self) -> CodeType:
        return _compiled(self.tree)

    def compiled_as(self, tree: ast.AST) -> CodeType:
        """Compile a changed copy of the whole function."""
        return _compiled(ast.fix_missing_locations(tree))

    def compiled_with(self, edit: CodeEdit) -> CodeType:
        """Compile the function with one edit. The tree is changed and then restored, because copying it is slow."""
        if edit.old is self.tree:
            return self.compiled_as(edit.new)
        _add_positions(edit.new)
        parent, field = self._parents[edit.old]
        original = getattr(parent, field)
        if isinstance(original, list):
            setattr(parent, field, [edit.new if child is edit.old else child for child in original])
        else:
            setattr(parent, field, edit.new)
        try:
            return _compiled(self.tree)
        finally:
            setattr(parent, field, original)

    @cached_property
    def _parents(self) -> Mapping[ast.AST, tuple[ast.AST, str]]:
        """For each node, its parent, and the parent's field that holds it."""
        return {
            child: (node, field)
            for node in ast.walk(self.tree)
            for field, value in ast.iter_fields(node)
            for child in (value if isinstance(value, list) else [value])
            if isinstance(child, ast.AST)
        }


@dataclass(frozen=True, eq=False)
class FunctionSource(EditableTree):
    tree: ast.FunctionDef | ast.Lambda
    function: FunctionType
    lines: Sequence[str]
    #: The number of the function's first line in its cell.
    first_line: int
    scope: Scope


def read_sources(answer: Any, case: Case, skipped: Collection[str]) -> Iterator[FunctionSource]:
    """The answer's source, and then that of each function in the notebook that it calls, apart from those `skipped`."""
    if not isinstance(answer, FunctionType):
        return
    functions = [answer]
    notebook = answer.__globals__
    for function in functions:  # the list grows as helpers are found
        try:
            lines, first_line = inspect.getsourcelines(function)
            text = textwrap.dedent("".join(lines))
            module = ast.parse(text)
        except (OSError, SyntaxError):
            return
        tree = next(node for node in ast.walk(module) if isinstance(node, ast.FunctionDef | ast.Lambda))
        scope = _scope(function, tree, text, case if function is answer else None)
        yield FunctionSource(function=function, tree=tree, lines=lines, first_line=first_line, scope=scope)
        for name in sorted(global_names(function.__code__).difference(skipped)):
            helper: Any = notebook.get(name)
            is_own = isinstance(helper, FunctionType) and helper.__globals__ is notebook and helper.__name__ == name
            if is_own and helper not in functions and len(functions) < _MOST_FUNCTIONS:
                functions.append(helper)


def _scope(function: FunctionType, tree: ast.FunctionDef | ast.Lambda, text: str, case: Case | None) -> Scope:
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    arguments = [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    assigned = [name.id for name in names if isinstance(name.ctx, ast.Store)]
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    variables = list(dict.fromkeys([*arguments, *assigned]))
    notebook = function.__globals__
    global_numbers = [name for name in global_names(function.__code__) if isinstance(notebook.get(name), numbers.Real)]
    return Scope(
        parameters=_dimensions([parameter.arg for parameter in tree.args.args], case),
        variables=variables,
        unused=[name for name in variables if name not in read and name != "_"],
        global_numbers=sorted(global_numbers),
        text=text,
    )


def _dimensions(parameters: Sequence[str], case: Case | None) -> dict[str, int | None]:
    if case is None:  # a helper's arguments are not known, but a capital letter usually names a matrix
        return {name: 2 if name[0].isupper() else None for name in parameters}
    return {
        name: 1 if isinstance(value, list) else getattr(value, "ndim", 0)
        for name, value in zip(parameters, case, strict=False)
    }


def _add_positions(node: ast.AST) -> None:
    """Give each new node the line and column that `compile` requires. The student's own nodes already have them."""
    if "lineno" in node._attributes and not hasattr(node, "lineno"):
        vars(node).update(lineno=1, col_offset=0)
    for child in ast.iter_child_nodes(node):
        if not hasattr(child, "lineno"):
            _add_positions(child)


def _compiled(tree: Any) -> CodeType:
    if isinstance(tree, ast.Lambda):
        return compile(ast.Expression(tree), EDITED, "eval")
    return compile(ast.Module([tree], []), EDITED, "exec")
