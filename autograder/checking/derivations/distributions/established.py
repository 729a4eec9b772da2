"""What a claim may rest on: the student's lines above it, and the exercise's known results."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.checking.derivations.distributions.claims import Claim, Group, Independent
from autograder.checking.derivations.distributions.variables import Variables, multiple
from autograder.checking.derivations.evaluation import Evaluator, Undefined
from autograder.checking.derivations.facts import Equation, Form, equations_of
from autograder.checking.derivations.goal import Chain
from autograder.checking.derivations.reasons import ProvedResult, justify
from autograder.checking.derivations.steps import StepChecker
from autograder.checking.derivations.substitution import substitute
from autograder.checking.derivations.tree import Kind, Node, names_in

#: Where something was shown: the numbers of the student's lines, and the text of known results.
Sources = tuple[int | str, ...]


@dataclass(frozen=True)
class Reason:
    """Why a claim holds."""

    rule: str
    sources: Sources = ()
    #: Whether it uses A5 itself, and not through an earlier line.
    needs_normality: bool = False


@dataclass(frozen=True)
class Premise:
    claim: Claim
    source: int | str

    @property
    def is_own(self) -> bool:
        return isinstance(self.source, int)


class Established:
    def __init__(self, checker: StepChecker, chains: Sequence[Chain]) -> None:
        """`chains` is the judge's own list, which grows as the proof is read."""
        self.checker = checker
        self.setting = checker.setting
        self.chains = chains
        #: The student's latest claim comes first, and the known results last.
        self.premises = [Premise(claim, str(claim)) for claim in reversed(self.setting.known_claims)]

    @cached_property
    def examples(self) -> list[Variables]:
        """One for each set of sizes. Every fact holds in them, and so does H0."""
        evaluators = [self.checker.evaluator(maker, self.setting.axioms) for maker in self.setting.makers]
        return [Variables(evaluate) for evaluate in evaluators if evaluate]

    @property
    def variables(self) -> Variables:
        """The example in which a rule is looked for. In it, no size is 1 and no two are equal."""
        return self.examples[1]

    @cached_property
    def _with_only_definitions(self) -> Evaluator:
        facts = [fact for fact in self.setting.axioms if not fact.assumptions]
        evaluate = self.checker.evaluator(self.setting.makers[1], facts)
        assert evaluate  # there is an example in which more than these facts hold
        return evaluate

    def equalities(self) -> Iterator[tuple[Sequence[Node], int | str]]:
        """Each list of expressions that are shown or known to be equal, with its source."""
        yield from ((chain.expressions, chain.last_line) for chain in self._proved_chains())
        yield from ((equation.sides, str(equation)) for equation in equations_of(self.setting.facts))

    def random_names(self, *nodes: Node) -> set[str]:
        return names_in(*nodes) & self.setting.random_names

    def names_built_from(self, *nodes: Node) -> set[str]:
        """The random names in these expressions, and those that are defined from them alone, as Ŷ is from β̂."""
        names = self.random_names(*nodes)
        definitions = equations_of(self.setting.axioms, Form.DEFINITION)
        while new := {eq.subject for eq in definitions if set() < self.random_names(eq.right) <= names} - names:
            names |= new
        return names

    def are_alike(self, a: Node, b: Node) -> bool:
        """Whether, by algebra and definitions, one is a fixed multiple of the other plus a constant."""

        def centred(node: Node) -> Any:
            array = self._with_only_definitions(node).array
            return array - array.mean(axis=0)

        try:
            return multiple(centred(a), centred(b)) is not None
        except Undefined:
            return False

    def forms(self, node: Node) -> dict[Node, Sources]:
        """The expression, and all those that the student's chains show to be like it, each with the lines used."""
        found: dict[Node, Sources] = {node: ()}
        remaining = self._proved_chains()
        waiting = [node]
        while waiting:
            form = waiting.pop(0)
            for chain in [chain for chain in remaining if any(self.are_alike(form, x) for x in chain.expressions)]:
                remaining.remove(chain)
                for expression in chain.expressions:
                    if expression not in found:
                        found[expression] = (*found[form], chain.last_line)
                        waiting.append(expression)
        return found

    def link(self, a: Node, b: Node) -> Sources | None:
        """The lines that show the two to be alike, or None if none do."""
        return next((sources for form, sources in self.forms(a).items() if self.are_alike(form, b)), None)

    def includes(self, written: Group, wanted: Group) -> bool:
        """Whether each wanted vector is among those written. For independence, s is as good as s² or SSE."""
        return all(any(self.link(_without_root(a), _without_root(b)) is not None for a in written) for b in wanted)

    def says_as_much(self, claim: Independent, other: Independent) -> bool:
        return any(
            self.includes(left, other.left) and self.includes(right, other.right)
            for left, right in ((claim.left, claim.right), (claim.right, claim.left))
        )

    def written_in(self, node: Node, names: set[str]) -> Sources | None:
        """The lines that write the expression with no random names but these, or None if none do."""
        forms = self.forms(node)
        for form, sources in forms.items():
            if self.random_names(form) <= names:
                return sources
        for form, sources in forms.items():
            for chain in self._proved_chains():
                old, new = sorted(
                    (chain.expressions[0], chain.expressions[-1]), key=lambda end: self.random_names(end) <= names
                )
                if self.random_names(old) and (rewritten := self._substituted(form, old, new)) != form:
                    form, sources = rewritten, (*sources, chain.last_line)
                if self.random_names(form) <= names:
                    return sources
        return None

    def one_step(self, a: Node, b: Node) -> Sources | None:
        """What a = b follows from, if a chain could take it as one step."""
        step = Equation(a, b)
        if not self.checker.is_true(step):
            return None
        proved = [
            ProvedResult(Equation(chain.expressions[0], chain.expressions[-1]), chain.last_line, chain.assumptions)
            for chain in self._proved_chains()
            # To try results about fixed matrices on a step about random vectors is slow, and seldom helps.
            if self.random_names(*chain.expressions) or not self.random_names(a, b)
        ]
        justification = justify(step, proved, self.checker)
        if justification is None:
            return None
        return (*(result.line for result in justification.results), *(fact.label for fact in justification.facts))

    def _proved_chains(self) -> list[Chain]:
        return [chain for chain in reversed(self.chains) if len(chain.expressions) > 1]

    def _substituted(self, node: Node, old: Node, new: Node) -> Node:
        return substitute(Equation(node, node), old, new, self.checker).left


def _without_root(node: Node) -> Node:
    if node.kind is Kind.ROOT:
        return node.inner
    return _without_root(node.inner) if node.kind in (Kind.ABBREVIATION, Kind.BRACKETS) else node
