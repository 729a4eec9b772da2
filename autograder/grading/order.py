"""Spot a notebook that works only because its cells were run out of order."""

import builtins
import json
import re
import symtable
import warnings
from collections.abc import Iterator

from autograder.grading.result import Result
from autograder.notebooks.assignment import Role
from autograder.notebooks.matching import without_magics
from autograder.notebooks.repair import Repaired


def order_warnings(data: bytes, notebook: Repaired, result: Result) -> list[str]:
    found = [f"`{name}` is used above the cell that defines it. Move that cell up." for name in _used_early(notebook)]
    saved_as_right = set(re.findall(r"✓ Right: (\w+)", json.dumps(json.loads(data, strict=False), ensure_ascii=False)))
    return found + [
        f"`{question.grade_id}` passed when you saved, but not in a run from the top. It may rely on a cell that has "
        "since been changed or deleted, or that was run out of order."
        for question in result.questions
        if question.grade_id in saved_as_right and not question.by_hand and not question.is_right
    ]


def _used_early(notebook: Repaired) -> list[str]:
    defined, early, in_functions = set(dir(builtins)), set[str](), set[str]()
    for placed in notebook.cells:
        if placed.role is Role.TEST:  # a function needs its names by the time that it is checked
            early |= in_functions - defined
        elif placed.cell.kind == "code" and (table := _symbols(placed.cell.source)):
            defined |= {
                symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned() or symbol.is_imported()
            }
            early |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_referenced()} - defined
            in_functions |= set(_globals_within(table))
    return sorted(early & defined)


def _symbols(source: str) -> symtable.SymbolTable | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return symtable.symtable(without_magics(source), "cell", "exec")
    except SyntaxError:
        return None


def _globals_within(table: symtable.SymbolTable) -> Iterator[str]:
    for inner in table.get_children():
        yield from (
            symbol.get_name() for symbol in inner.get_symbols() if symbol.is_global() and symbol.is_referenced()
        )
        yield from _globals_within(inner)
