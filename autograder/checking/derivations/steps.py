"""Decide whether a step is true, and which assumptions it needs. A step is an equation."""

from collections.abc import Hashable, Sequence

from autograder.checking.derivations.evaluation import Budget, Evaluator, Example, Undefined
from autograder.checking.derivations.examples import ExampleMaker
from autograder.checking.derivations.facts import Equation, ProofFact
from autograder.checking.derivations.setting import Setting
from autograder.checking.derivations.tree import Node
from autograder.checking.derivations.values import are_equal

#: About two seconds of work. The longest proof in the tests uses a small part of it.
MOST_EVALUATIONS = 200_000


class StepChecker:
    """Tests the steps of one proof. All the tests share one budget."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.budget = Budget(MOST_EVALUATIONS)
        #: The searches whose cost has been taken from the budget. A proof may be read more than once.
        self.paid_for: set[Hashable] = set()
        self._evaluators: dict[Example, Evaluator] = {}
        self._with_all_facts = [self.evaluator(maker, setting.axioms) for maker in setting.makers]
        self._with_no_facts = [self.evaluator(maker, []) for maker in setting.makers]

    @property
    def evaluate(self) -> Evaluator:
        """Evaluates in the smallest example in which every fact holds."""
        evaluator = self._with_all_facts[0]
        assert evaluator  # `Setting` has checked that this example exists
        return evaluator

    def is_true(self, step: Equation) -> bool:
        return all(holds(step, evaluate) for evaluate in self._with_all_facts)

    def equal_by_algebra(self, a: Node, b: Node) -> bool:
        """Whether two expressions are equal without the use of any fact."""
        return all(holds(Equation(a, b), evaluate) for evaluate in self._with_no_facts)

    def seem_equal_by_algebra(self, a: Node, b: Node) -> bool:
        """A faster form of `equal_by_algebra`, which tests only the smallest example."""
        return holds(Equation(a, b), self._with_no_facts[0])

    def assumptions_needed(self, step: Equation) -> frozenset[str]:
        """The assumptions without which the step is false. A2 always holds, and no equation needs A5."""
        maker = self.setting.makers[0]
        axioms = self.setting.axioms
        stated = {assumption for fact in axioms for assumption in fact.assumptions}
        return frozenset(
            assumption for assumption in stated if not holds(step, self.evaluator(maker, axioms, without=assumption))
        )

    def evaluator(self, maker: ExampleMaker, facts: Sequence[ProofFact], without: str = "") -> Evaluator | None:
        """An evaluator for the example in which these facts hold, or None if there is no such example."""
        example = maker.example(facts, without)
        if example is None:
            return None
        if example not in self._evaluators:
            self._evaluators[example] = Evaluator(example, self.budget)
        return self._evaluators[example]


def holds(step: Equation, evaluate: Evaluator | None) -> bool:
    try:
        return evaluate is not None and are_equal(evaluate(step.left), evaluate(step.right))
    except Undefined:
        return False
