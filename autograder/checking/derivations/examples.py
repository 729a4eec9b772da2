"""Make a numerical example in which the chosen facts hold, and as little else as possible.

Every name starts as seeded random numbers. Then a definition replaces its name, a stated mean or variance transforms
the outcomes of its name, and any other equation is solved by changing the values as little as possible.
"""

import copy
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from autograder.checking.derivations.constraints import solve
from autograder.checking.derivations.drawing import Symbol, draw, draw_like
from autograder.checking.derivations.evaluation import Evaluator, Example, NoExample, Undefined
from autograder.checking.derivations.facts import (
    MOMENTS_OF_A_NAME,
    Equation,
    Form,
    OperatorRule,
    ProofFact,
    equations_of,
)
from autograder.checking.derivations.moments import with_moments
from autograder.checking.derivations.tree import Node, names_in

#: In each set, n, p + 1 and q differ. The three points (n, p) are not on a line, so different linear expressions in
#: n and p, such as n − p − 1 and p + 1, never agree in all three.
SIZES = ({"n": 6, "p": 2, "q": 2}, {"n": 8, "p": 4, "q": 3}, {"n": 9, "p": 3, "q": 2})


class ExampleMaker:
    """Makes the examples of one exercise at one set of sizes, and remembers them."""

    def __init__(
        self, symbols: Mapping[str, Symbol], axioms: Sequence[ProofFact], never_solved_for: Collection[str], index: int
    ) -> None:
        """`index` chooses among `SIZES`. The names in `never_solved_for` are never changed to satisfy an equation."""
        self._index = index
        self._sizes = SIZES[index]
        self._never_solved_for = never_solved_for
        self._examples: dict[Any, Example | None] = {}
        self._solutions: dict[Any, dict[str, Any]] = {}
        self._drawn = {name: np.full((1, 1, 1), float(size)) for name, size in self._sizes.items()}
        self._drawn |= {name: draw(self._generator(name), symbol, self._sizes) for name, symbol in symbols.items()}
        self.random_names = {name for name, symbol in symbols.items() if symbol.is_random}

        # A defined name needs random numbers too, for the examples in which its definition is switched off.
        definitions = _definitions(axioms)
        evaluate = Evaluator(Example(self._sizes, self._drawn, definitions, rules=frozenset(OperatorRule)))
        for name, definition in definitions.items():
            self._drawn[name] = draw_like(self._generator(name), evaluate(definition).array)
            if len(self._drawn[name]) > 1:
                self.random_names.add(name)

    def temporary_copy(self) -> "ExampleMaker":
        """A copy to use with facts from one student's proof, so that their examples are not remembered for ever."""
        maker = copy.copy(self)
        maker._examples = {}
        maker._solutions = dict(self._solutions)
        return maker

    def example(self, facts: Sequence[ProofFact], without: str = "") -> Example | None:
        """An example in which the facts hold, apart from the assumption `without`. None if there is no such example."""
        key = (frozenset(facts), without)
        if key not in self._examples:
            try:
                self._examples[key] = self._make([fact for fact in facts if fact.assumptions != {without}], without)
            except (NoExample, Undefined, np.linalg.LinAlgError):
                self._examples[key] = None
        return self._examples[key]

    def _make(self, facts: Sequence[ProofFact], without: str) -> Example:
        definitions = _definitions(facts)
        moments = equations_of(facts, *MOMENTS_OF_A_NAME)
        claims = [(equation.subject, equation.form) for equation in equations_of(facts, Form.DEFINITION) + moments]
        is_stated_twice = len(set(claims)) < len(claims)
        if is_stated_twice or any(equation.subject in definitions for equation in moments):
            raise NoExample
        rules = frozenset(rule for fact in facts for rule in fact.rules)
        example = Example(self._sizes, self._drawn, definitions, rules)

        constraints = equations_of(facts, Form.CONSTRAINT)
        on_fixed = tuple(equation for equation in constraints if not equation.names & self.random_names)
        on_random = [equation for equation in constraints if equation.names & self.random_names]
        if on_fixed:
            example = replace(example, values={**example.values, **self._fixed_solution(on_fixed, example)})
        broken = equations_of([fact for fact in facts if without in fact.assumptions], Form.VARIANCE)
        example = with_moments(example, moments, broken=broken, without=without)
        if on_random:
            unknowns = self.random_names.difference(definitions, self._never_solved_for)
            solution = solve(on_random, example, unknowns, is_random=True)
            example = replace(example, values={**example.values, **solution})
        return example

    def _fixed_solution(self, equations: tuple[Equation, ...], example: Example) -> dict[str, Any]:
        """Solve equations among fixed names. Many examples share one solution, so it is remembered."""
        definitions = example.definitions
        fixed_definitions = frozenset((name, definitions[name]) for name in definitions.keys() - self.random_names)
        key = (equations, fixed_definitions, example.rules & {OperatorRule.INVERSE, OperatorRule.TRACE})
        if key not in self._solutions:
            unknowns = set(self._drawn).difference(self.random_names, definitions, self._never_solved_for)
            self._solutions[key] = solve(equations, example, unknowns, is_random=False)
        return self._solutions[key]

    def _generator(self, name: str) -> np.random.Generator:
        return np.random.default_rng([self._index, zlib.crc32(name.encode())])


def _definitions(facts: Sequence[ProofFact]) -> dict[str, Node]:
    """Each defined name with its definition. Circular definitions raise `NoExample`."""
    definitions = {equation.subject: equation.right for equation in equations_of(facts, Form.DEFINITION)}
    unresolved = set(definitions)
    while unresolved:
        resolved = {name for name in unresolved if not names_in(definitions[name]) & unresolved}
        if not resolved:
            raise NoExample
        unresolved -= resolved
    return definitions
