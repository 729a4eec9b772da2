"""Say whether a claim is false in a numerical example, and name the mistake."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from autograder.checking.derivations.distributions.claims import (
    Claim,
    Distributed,
    Family,
    Independent,
    Inequality,
    JointlyNormal,
    typeset_group,
)
from autograder.checking.derivations.distributions.ratios import Ratio, as_ratio
from autograder.checking.derivations.distributions.variables import Variables, are_close, multiple
from autograder.checking.derivations.evaluation import SHAPES_DO_NOT_FIT, Undefined
from autograder.checking.derivations.tree import Node
from autograder.checking.derivations.typeset import typeset
from autograder.checking.derivations.values import TOLERANCE, Value, difference


class Cause(StrEnum):
    """What the class report counts a false claim under."""

    NOT_RANDOM = "A fixed quantity is treated as random."
    RANDOM_PARAMETER = "A distribution has a random parameter."
    NOT_NORMAL = "A quantity that is not linear in the errors is called normal."
    S_FOR_SIGMA = "s stands for σ, so the distribution is t or F."
    SIGMA_FOR_S = "σ stands for s, so the distribution is normal or χ²."
    WRONG_MEAN = "A normal distribution has the wrong mean."
    WRONG_VARIANCE = "A normal distribution has the wrong variance."
    STANDARD_DEVIATION = "A standard deviation is given in place of a variance."
    SINGULAR_VARIANCE = "A projection of the errors, such as the residuals, is given the covariance σ²I."
    SIGMA_SQUARED_MISSING = "σ² is missing."
    NOT_CHI_SQUARED = "A quantity that is not a sum of independent squares is called χ²."
    NOT_CENTRED = "A mean that is not 0 is taken to be 0."
    WRONG_DEGREES = "The degrees of freedom are wrong."
    SWAPPED_DEGREES = "The two degrees of freedom of F are in the wrong order."
    WRONG_FACTOR = "A statistic is wrong by a fixed factor."
    NOT_A_RATIO = "A statistic does not have the form that t or F needs."
    DEPENDENT = "Quantities that are dependent are taken to be independent."
    ONE_CONTAINS_THE_OTHER = "A sum of squares is taken to be independent of a part of itself."
    WRONG_DIRECTION = "An inequality points the wrong way."
    NO_INEQUALITY = "An inequality does not always hold."


@dataclass(frozen=True)
class FalseClaim:
    message: str
    cause: str


def mistake_in(claim: Claim, variables: Variables, forms: Sequence[Node] = ()) -> FalseClaim | None:
    """None if the claim is true. `forms` has other ways to write a t or F statistic, or a multiple of it."""
    try:
        match claim:
            case Independent():
                return _in_independence(claim, variables)
            case JointlyNormal():
                return next(filter(None, (_not_normal(part, variables) for part in claim.parts)), None)
            case Inequality():
                return _in_inequality(claim, variables)
        return _in_distribution(claim, variables, forms)
    except Undefined as problem:
        return FalseClaim(str(problem), problem.cause)


def _in_distribution(claim: Distributed, variables: Variables, forms: Sequence[Node]) -> FalseClaim | None:
    if variables(claim.subject).is_fixed:
        return _not_random(typeset(claim.subject))
    for parameter in claim.parameters:
        if variables.evaluate(parameter).is_random:
            message = f"{typeset(parameter)} is random. The parameters of a distribution are fixed, even if unknown."
            return FalseClaim(message, Cause.RANDOM_PARAMETER)
    if claim.family is Family.NORMAL:
        return _not_normal(claim.subject, variables) or _in_normal_parameters(claim, variables)
    if variables(claim.subject).length > 1:
        message = f"{typeset(claim.subject)} is a vector, and {claim.distribution} is the distribution of one number."
        return FalseClaim(message, SHAPES_DO_NOT_FIT)
    if claim.family is Family.CHI_SQUARED:
        return _in_chi_squared(claim, variables)
    return _in_t_or_f(claim, variables, forms)


def _not_random(text: str) -> FalseClaim:
    return FalseClaim(f"{text} is not random: it has the same value in every sample.", Cause.NOT_RANDOM)


def _not_normal(subject: Node, variables: Variables) -> FalseClaim | None:
    if variables(subject).is_linear:
        return None
    ratio = as_ratio(subject, Family.T, variables.evaluate) if variables(subject).length == 1 else None
    if ratio and variables(ratio.numerator).is_linear and variables(ratio.denominator).as_chi_squared:
        return FalseClaim(
            "The denominator is random, because s stands in place of σ. That leads to a t distribution, and not to a "
            "normal one.",
            Cause.S_FOR_SIGMA,
        )
    message = f"{typeset(subject)} is not a linear function of the errors, and is not normal."
    return FalseClaim(message, Cause.NOT_NORMAL)


def _in_normal_parameters(claim: Distributed, variables: Variables) -> FalseClaim | None:
    variable = variables(claim.subject)
    subject = typeset(claim.subject)
    length = claim.distribution.length
    if length and _number(length, variables) != variable.length:
        return FalseClaim(f"{subject} does not have {typeset(length)} entries.", SHAPES_DO_NOT_FIT)
    mean = _with_shape(claim.parameters[0], "mean", (variable.length, 1), variables)
    variance = _with_shape(claim.parameters[1], "variance", (variable.length, variable.length), variables)
    if not are_close(variable.mean, mean[:, 0]):
        return FalseClaim(f"{subject} is normal, but its mean is not {typeset(claim.parameters[0])}.", Cause.WRONG_MEAN)
    if are_close(variable.variance, variance):
        return None

    wrong = f"{subject} is normal, but its variance is not {typeset(claim.parameters[1])}."
    factor = multiple(variable.variance, variance)
    if _is_power_of_sigma(factor, (2, -2), variables):
        return FalseClaim(f"{wrong} The two differ by a factor of σ².", Cause.SIGMA_SQUARED_MISSING)
    if _is_power_of_sigma(factor, (1,), variables) or are_close(variable.variance, variance @ variance):
        advice = "The second parameter of N is the variance, and not the standard deviation."
        return FalseClaim(f"{wrong} {advice}", Cause.STANDARD_DEVIATION)
    is_projection = multiple(variable.variance @ variable.variance, variable.variance) is not None
    if factor is None and is_projection and multiple(variance, np.eye(variable.length)):
        advice = "Unlike the errors, its entries are correlated, and their variances are unequal."
        return FalseClaim(f"{wrong} {advice}", Cause.SINGULAR_VARIANCE)
    return FalseClaim(f"{wrong} Work it out with Var(AU) = A Var(U) Aᵀ.", Cause.WRONG_VARIANCE)


def _in_chi_squared(claim: Distributed, variables: Variables) -> FalseClaim | None:
    subject = typeset(claim.subject)
    found = variables(claim.subject).as_chi_squared
    if found is None:
        ratio = as_ratio(claim.subject, Family.F, variables.evaluate)
        if ratio and all(variables(part).as_chi_squared for part in ratio):
            return FalseClaim(
                "The denominator is random, because s² stands in place of σ². That leads to an F distribution, and "
                "not to χ².",
                Cause.S_FOR_SIGMA,
            )
        return _not_chi_squared(claim.subject, variables)
    factor, degrees = found
    if _is_power_of_sigma(factor, (1, 2, -2), variables):
        message = f"The distribution of {subject} depends on σ, and χ² does not. Divide the sum of squares by σ², once."
        return FalseClaim(message, Cause.SIGMA_SQUARED_MISSING)
    if not are_close(factor, 1):
        message = f"{subject} is a multiple of a χ² variable, but is not χ² itself. Check its fixed factors."
        return FalseClaim(message, Cause.WRONG_FACTOR)
    return _in_degrees(claim, [degrees], variables)


def _not_chi_squared(subject: Node, variables: Variables) -> FalseClaim:
    variable = variables(subject)
    if variable.quadratic_part is not None and not variable.is_quadratic_form:
        message = f"{typeset(subject)} is not χ², nor a multiple of it, because what is squared does not have mean 0."
        return FalseClaim(message, Cause.NOT_CENTRED)
    return FalseClaim(
        f"{typeset(subject)} is not χ², nor a multiple of it. That needs the form εᵀPε, with P idempotent.",
        Cause.NOT_CHI_SQUARED,
    )


def _in_t_or_f(claim: Distributed, variables: Variables, forms: Sequence[Node]) -> FalseClaim | None:
    variable = variables(claim.subject)
    is_t = claim.family is Family.T
    if variable.is_linear if is_t else variable.as_chi_squared:
        return FalseClaim(
            f"The denominator is not random, so this is {'normal' if is_t else 'a multiple of χ²'}. "
            f"The {claim.family.value} distribution arises when σ is replaced by its estimate.",
            Cause.SIGMA_FOR_S,
        )
    ratios = [as_ratio(form, claim.family, variables.evaluate) for form in (claim.subject, *forms)]
    mistakes = [_in_ratio(claim, ratio, variables) for ratio in ratios if ratio]
    if None in mistakes:
        return None
    return mistakes[0] if mistakes else _not_a_ratio(claim.family)


def _not_a_ratio(family: Family) -> FalseClaim:
    form = (
        "Z / √(V / k), with Z standard normal and V χ²" if family is Family.T else "(U / j) / (V / k), with U and V χ²"
    )
    return FalseClaim(f"This is not written in the form {form}.", Cause.NOT_A_RATIO)


def _in_ratio(claim: Distributed, ratio: Ratio, variables: Variables) -> FalseClaim | None:
    numerator, denominator = map(variables, ratio)
    is_t = claim.family is Family.T
    if not denominator.as_chi_squared or (not numerator.is_linear if is_t else numerator.quadratic_part is None):
        return _not_a_ratio(claim.family)
    if dependent := _in_independence(Independent((ratio.numerator,), (ratio.denominator,)), variables):
        message = f"The numerator and the denominator must be independent. {dependent.message}"
        return FalseClaim(message, dependent.cause)
    factor, degrees = denominator.as_chi_squared
    mean_square = denominator.values / (factor * degrees)
    if is_t:
        if not are_close(numerator.mean, 0):
            message = f"The numerator must have mean 0, and {typeset(ratio.numerator)} does not."
            return FalseClaim(message, Cause.NOT_CENTRED)
        all_degrees = [degrees]
        statistic = numerator.values / np.sqrt(numerator.variance * mean_square)
    else:
        if not numerator.as_chi_squared:
            return _not_chi_squared(ratio.numerator, variables)
        numerator_factor, numerator_degrees = numerator.as_chi_squared
        all_degrees = [numerator_degrees, degrees]
        statistic = numerator.values / (numerator_factor * numerator_degrees) / mean_square
    values = variables(claim.subject).values
    if are_close(values, statistic) or (is_t and are_close(values, -statistic)):
        return _in_degrees(claim, all_degrees, variables)
    advice = "The numerator must have variance 1, and the" if is_t else "Each"
    return FalseClaim(
        f"This is wrong by a fixed factor. {advice} χ² variable must be divided by its degrees of freedom.",
        Cause.WRONG_FACTOR,
    )


def _in_degrees(claim: Distributed, degrees: list[int], variables: Variables) -> FalseClaim | None:
    written = [_number(parameter, variables) for parameter in claim.parameters]
    if written == degrees:
        return None
    if written == degrees[::-1]:
        return FalseClaim("The numerator's degrees of freedom come first.", Cause.SWAPPED_DEGREES)
    wrong = next(node for node, a, b in zip(claim.parameters, written, degrees, strict=True) if a != b)
    advice = "They are those of the χ² variable."
    if claim.family is Family.CHI_SQUARED:
        advice = "For εᵀPε / σ² they are the trace of P."
    return FalseClaim(f"The degrees of freedom are not {typeset(wrong)}. {advice}", Cause.WRONG_DEGREES)


def _in_independence(claim: Independent, variables: Variables) -> FalseClaim | None:
    for group in (claim.left, claim.right):
        if variables(*group).is_fixed:
            return _not_random(typeset_group(group))
    left, right = variables(*claim.left), variables(*claim.right)
    if left.is_independent_of(right):
        return None
    both = f"{typeset_group(claim.left)} and {typeset_group(claim.right)}"
    if left.as_chi_squared and right.as_chi_squared:
        shared = np.sum((left.directions @ right.directions.T) ** 2)
        if are_close(shared, min(len(left.directions), len(right.directions))):
            message = f"{both} are not independent, because one of these sums of squares contains the other."
            return FalseClaim(message, Cause.ONE_CONTAINS_THE_OTHER)
    if left.is_linear and right.is_linear:
        return FalseClaim(f"{both} are correlated, so they are not independent.", Cause.DEPENDENT)
    return FalseClaim(f"{both} depend on the same part of the errors.", Cause.DEPENDENT)


def _in_inequality(claim: Inequality, variables: Variables) -> FalseClaim | None:
    """An inequality between matrices says that their difference is positive semidefinite."""
    gap = variables.evaluate(claim.difference).array
    if gap.shape[1] != gap.shape[2] or not are_close(gap, gap.swapaxes(1, 2)):
        return FalseClaim("An inequality compares two numbers, or two symmetric matrices.", SHAPES_DO_NOT_FIT)
    eigenvalues = np.linalg.eigvalsh(gap)
    if eigenvalues.min() > (TOLERANCE if claim.is_strict else -TOLERANCE):
        return None
    if eigenvalues.max() < TOLERANCE and eigenvalues.min() < -TOLERANCE:
        message = (
            f"{typeset(claim.larger)} can be smaller than {typeset(claim.smaller)}. Check which way the sign points."
        )
        return FalseClaim(message, Cause.WRONG_DIRECTION)
    return FalseClaim("This inequality does not always hold.", Cause.NO_INEQUALITY)


def _number(node: Node, variables: Variables) -> float:
    return round(_with_shape(node, "number", (1, 1), variables).item(), 6)


def _with_shape(node: Node, role: str, shape: tuple[int, int], variables: Variables) -> Any:
    """The value of a parameter. Subtracting zeros gives I and 0 their size."""
    evaluate = variables.evaluate
    zeros = Value(np.zeros((1, *shape)))
    array = difference(evaluate(node), zeros)
    if array is None:
        advice = " For the identity, write I." if evaluate(node).is_number and shape[0] == shape[1] else ""
        raise Undefined(
            f"{typeset(node)} is {evaluate.shape_in_words(evaluate(node))}, and this {role} must be "
            f"{evaluate.shape_in_words(zeros)}.{advice}",
            SHAPES_DO_NOT_FIT,
        )
    if not are_close(array, array.real):
        raise Undefined(f"{typeset(node)} is not a real number.", "The root of a negative number.")
    return array[0].real


def _is_power_of_sigma(factor: float | None, powers: Sequence[int], variables: Variables) -> bool:
    sigma = variables.evaluate.example.values.get("sigma")
    return factor is not None and sigma is not None and any(are_close(factor, sigma**power) for power in powers)
