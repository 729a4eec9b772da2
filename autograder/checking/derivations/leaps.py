"""Say what is wrong with a true step that is too large: which facts it uses, and whether it is circular."""

from collections.abc import Sequence

from autograder.checking.derivations import faults
from autograder.checking.derivations.facts import RULES, Equation, Form, OperatorRule, ProofFact
from autograder.checking.derivations.faults import ProofFault
from autograder.checking.derivations.goal import is_the_result
from autograder.checking.derivations.reasons import ProvedResult, facts_of_a_leap, justify
from autograder.checking.derivations.steps import StepChecker, holds
from autograder.checking.derivations.substitution import substitute
from autograder.checking.derivations.tree import name, substituted

_RULES_FOR_MOMENTS = [fact for fact in RULES if fact.rules in ({OperatorRule.MEAN}, {OperatorRule.VARIANCE})]


def fault_of_leap(step: Equation, proved: Sequence[ProvedResult], checker: StepChecker) -> ProofFault:
    if _has_e_for_eps(step, proved, checker):
        return faults.E_FOR_EPS
    facts = facts_of_a_leap(step, proved, checker)
    return faults.too_large_a_step(checker.setting, facts, is_circular=_quotes_the_result(step, checker))


def _has_e_for_eps(step: Equation, proved: Sequence[ProvedResult], checker: StepChecker) -> bool:
    """Whether the step brings in e, and would be a good step with ε instead."""
    if "e" not in step.names or not {"e", "eps"} <= checker.setting.random_names:
        return False
    meant = Equation(*(substituted(side, name("e"), name("eps")) for side in step.sides))
    is_about_residuals = "e" in Equation(checker.setting.start[0], checker.setting.goal[0]).names
    return not is_about_residuals and checker.is_true(meant) and justify(meant, proved, checker) is not None


def _quotes_the_result(step: Equation, checker: StepChecker) -> bool:
    """Whether the step follows from the result that is to be proved, with no definition or assumption."""
    setting = checker.setting
    if setting.is_about_equations or setting.claim:
        return False
    if is_the_result(step, checker):
        return True
    result = Equation(setting.start[0], setting.goal[0])
    rewritten = substitute(step, *result.sides, checker)
    if checker.equal_by_algebra(*rewritten.sides):
        return True
    if result.form not in (Form.MEAN, Form.VARIANCE):
        return False
    facts = [ProofFact("", (result,)), *_RULES_FOR_MOMENTS]
    return holds(step, checker.evaluator(setting.makers[0].temporary_copy(), facts))
