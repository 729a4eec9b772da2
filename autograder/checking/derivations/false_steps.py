"""Say what is wrong with a false step."""

from dataclasses import dataclass, replace

from autograder.checking.derivations.evaluation import SHAPES_DO_NOT_FIT, Undefined
from autograder.checking.derivations.facts import Equation, ProofFact, equations_of
from autograder.checking.derivations.false_rules import false_rules
from autograder.checking.derivations.steps import StepChecker, holds
from autograder.checking.derivations.tree import (
    IDENTITY,
    ONE,
    TWO,
    ZERO,
    Kind,
    Node,
    edited_once,
    factors_of,
    name,
    names_in,
    negated,
    product,
    substituted,
    wrap,
)
from autograder.checking.derivations.typeset import typeset
from autograder.checking.derivations.values import difference, is_diagonal


@dataclass(frozen=True)
class Diagnosis:
    message: str
    #: The same text for every student with this mistake. It is empty if the mistake was not recognised.
    cause: str = ""


def diagnose_step(step: Equation, checker: StepChecker) -> Diagnosis:
    """The mistake in a step that is not true. The step's left side must have a value."""
    if misreading := _b_for_beta_hat(step, checker) or _assumption_given_up(step, checker):
        return misreading
    evaluate = checker.evaluate
    try:
        left = evaluate(step.left)
        right = evaluate(step.right)
    except Undefined as problem:
        undefined = Diagnosis(str(problem), problem.cause)
        return _with_false_rule(undefined, step, checker) if problem.cause == SHAPES_DO_NOT_FIT else undefined

    if difference(left, right) is None:
        shapes = f"{evaluate.shape_in_words(left)} and {evaluate.shape_in_words(right)}"
        message = f"These two sides are {shapes}, so they cannot be equal."
        return _with_false_rule(Diagnosis(message, "The two sides of a step have different shapes."), step, checker)
    if rule := _false_rule_used(step, checker):
        return Diagnosis(rule, cause=rule)
    if left.is_random != right.is_random:
        random, fixed = step.sides if left.is_random else step.sides[::-1]
        message = f"{typeset(random)} is random, and {typeset(fixed)} is not, so they cannot be equal."
        return Diagnosis(message, cause="A random quantity is set equal to a fixed one.")
    if wrong_factor := _wrong_factor(step, checker):
        return wrong_factor
    if _is_trace_of_a_projection(step.left, checker) and step.right.kind is not Kind.TRACE:
        message = (
            "The trace of a projection matrix is its rank, which is the dimension of the space that it projects on."
        )
        return Diagnosis(f"This is not the value of {typeset(step.left)}. {message}", cause=message)
    return Diagnosis("The two sides are not equal. Try again with smaller steps.")


def _is_trace_of_a_projection(node: Node, checker: StepChecker) -> bool:
    return node.kind is Kind.TRACE and checker.is_true(Equation(product(node.inner, node.inner), node.inner))


def _b_for_beta_hat(step: Equation, checker: StepChecker) -> Diagnosis | None:
    if "b" not in step.names or "b" in names_in(*checker.setting.start) or not _is_plain_name("beta_hat", checker):
        return None
    if not checker.is_true(Equation(*(substituted(side, name("b"), name("beta_hat")) for side in step.sides))):
        return None
    message = (
        "Here b is any vector of coefficients. For the least squares estimate β̂, write `beta_hat` in place of `b`."
    )
    return Diagnosis(message, cause="b is written for β̂.")


def _assumption_given_up(step: Equation, checker: StepChecker) -> Diagnosis | None:
    """For an exercise in which Var(ε) is not σ²I, and a step that would be true if it were."""
    setting = checker.setting
    of_errors = wrap(Kind.COVARIANCE, name("eps"))
    stated = next((equation for equation in equations_of(setting.axioms) if equation.left == of_errors), None)
    usual = product(wrap(Kind.POWER, name("sigma"), TWO), IDENTITY)
    if not stated or not _is_plain_name("sigma", checker) or checker.is_true(Equation(of_errors, usual)):
        return None
    facts = [fact for fact in setting.axioms if stated not in fact.equations]
    facts.append(ProofFact("", (Equation(of_errors, usual),)))
    meant = Equation(*(substituted(side, stated.right, usual) for side in step.sides))
    if not holds(meant, checker.evaluator(setting.makers[0].temporary_copy(), facts)):
        return None
    given_up = "Constant variance (A3) has"
    if not is_diagonal(checker.evaluate(of_errors).array):
        given_up = "Constant variance (A3) and uncorrelated errors (A4) have"
    message = f"{given_up} been given up here, so Var(ε) is not σ²I. Use {stated}."
    return Diagnosis(message, cause="Var(ε) = σ²I is used where it has been given up.")


def _with_false_rule(wrong_shapes: Diagnosis, step: Equation, checker: StepChecker) -> Diagnosis:
    """A diagnosis of wrong shapes, preceded by the false rule that led to them if one is found."""
    rule = _false_rule_used(step, checker)
    return Diagnosis(f"{rule} {wrong_shapes.message}", cause=rule) if rule else wrong_shapes


def _false_rule_used(step: Equation, checker: StepChecker) -> str:
    """The message of the first false rule that explains the step, or "" if none does."""
    left_sides = [step.left]
    if _is_plain_name("H", checker):
        left_sides = list(dict.fromkeys([step.left, _with_hat_matrix(step.left, checker)]))
    for rule in false_rules(checker.setting.vocabulary):
        if not rule.applies_to(step):
            continue
        if rule.fixes:
            edited = (Equation(step.left, right) for right in edited_once(step.right, rule.rewrite))
        else:
            edited = (Equation(left, step.right) for side in left_sides for left in edited_once(side, rule.rewrite))
        if any(_explains(equation, step, checker) for equation in edited):
            return rule.message
    return ""


def _is_plain_name(text: str, checker: StepChecker) -> bool:
    """Whether the exercise has this name, and not as an abbreviation. The false rules use the model's names."""
    return checker.setting.vocabulary.get(text) == name(text)


def _explains(edited: Equation, step: Equation, checker: StepChecker) -> bool:
    new_names = edited.names - step.names
    if not all(_is_plain_name(text, checker) for text in new_names) or not checker.is_true(edited):
        return False
    if "e" in new_names and checker.is_true(Equation(*(substituted(side, name("e"), ZERO) for side in edited.sides))):
        return False  # We and Xᵀe are 0, so the edit has only removed a term
    # Many edits make both sides 0. That shows nothing, unless the student wrote 0.
    return ZERO in step.sides or not checker.is_true(Equation(edited.left, ZERO))


def _with_hat_matrix(node: Node, checker: StepChecker) -> Node:
    """The expression with H in place of each X(XᵀX)⁻¹Xᵀ, so that a false rule about H applies to it."""
    factors = factors_of(node)
    for i in range(len(factors) - 2):
        if checker.is_true(Equation(product(*factors[i : i + 3]), name("H"))):
            return _with_hat_matrix(product(*factors[:i], name("H"), *factors[i + 3 :]), checker)
    return replace(node, parts=tuple(_with_hat_matrix(part, checker) for part in node.parts))


def _wrong_factor(step: Equation, checker: StepChecker) -> Diagnosis | None:
    factors = {"a factor of −1": negated(ONE), "a factor of 2": TWO, "a factor of n": name("n")}
    if _is_plain_name("sigma", checker):
        factors["a factor of σ²"] = wrap(Kind.POWER, name("sigma"), TWO)
    for words, factor in factors.items():
        for side, other_side in (step.sides, step.sides[::-1]):
            if checker.is_true(Equation(product(factor, side), other_side)):
                return Diagnosis(f"The two sides differ by {words}.", cause=f"A step is wrong by {words}.")
    return None
