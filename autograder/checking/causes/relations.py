"""Find a relation between a wrong answer and the expected one that holds in every case, such as being its square."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from autograder.checking.causes.factors import FEWEST_CASES, Factor
from autograder.checking.causes.finding import Finding
from autograder.checking.causes.parts import WIDTH, Arrays, Parts, are_close, split_alike


@dataclass(frozen=True)
class _Relation:
    function: Callable[[Any], Any]
    #: In the message, {} names the answer or one part of it.
    message: str
    #: Whether it is common enough to be looked for together with another mistake.
    is_common: bool = False
    #: The lecture section to reread.
    see: str = ""

    def applied_to(self, arrays: Arrays) -> Arrays | None:
        try:
            return [np.asarray(self.function(array)) for array in arrays]
        except (IndexError, TypeError, ValueError):
            return None


_WRONG_SIGN = _Relation(np.negative, "{} has the wrong sign. Did you subtract in the wrong order?", is_common=True)
#: Each function turns the right answer into a wrong one.
_FROM_RIGHT_TO_WRONG = (
    _WRONG_SIGN,
    _Relation(np.square, "{} is the square of the right one. Is a square root missing?", is_common=True),
    _Relation(
        np.sqrt,
        "{} is the square root of the right one. Is there a square root too many, or a square missing?",
        is_common=True,
    ),
    _Relation(
        np.reciprocal, "{} is 1 divided by the right one. Are a numerator and a denominator swapped?", is_common=True
    ),
    _Relation(
        lambda right: 1 - right,
        "{} is 1 minus the right one. Did you take the other tail, or the remaining proportion?",
        is_common=True,
    ),
    _Relation(np.abs, "{} is the absolute value of the right one. Keep the signs.", is_common=True),
    _Relation(np.linalg.inv, "{} is the inverse of the right matrix.", is_common=True),
    _Relation(lambda right: np.eye(len(right)) - right, "{} is I minus the right matrix."),
    _Relation(lambda right: right + 1, "{} is 1 more than it should be."),
    _Relation(lambda right: right - 1, "{} is 1 less than it should be."),
    _Relation(lambda right: 1 - 1 / right, "{} is 1 − 1/r, where r is the right one. The last step is missing."),
    _Relation(np.exp, "{} is the exponential of the right one."),
    _Relation(np.log, "{} is the logarithm of the right one."),
    _Relation(np.transpose, "{} is the transpose of the right one: rows and columns are swapped.", is_common=True),
    _Relation(lambda right: right[..., ::-1], "{} has the right numbers, in the reverse order.", is_common=True),
    _Relation(np.sort, "{} has the right numbers, but sorted. Keep them in their original order."),
    _Relation(lambda right: np.roll(right, -1, axis=-1), "{} has the first entry or column at the end."),
    _Relation(np.diag, "{} is a diagonal where a whole matrix is needed, or the reverse.", is_common=True),
    _Relation(np.sum, "{} is the sum of the right values. Give each of them."),
    _Relation(
        lambda right: np.sum(right**2) if right.size > 1 else np.nan,
        "{} is the sum of the squares of the right values, such as `lstsq` returns. Give each value.",
    ),
    _Relation(np.mean, "{} is the mean of the right values. Give each of them."),
    _Relation(
        lambda right: right[1:],
        "{} is missing its first entry, for the intercept or the first observation.",
        is_common=True,
    ),
    _Relation(lambda right: right[:-1], "{} is missing its last entry. Does a loop stop too soon?"),
    _Relation(lambda right: right[0], "{} is only the first of the right values."),
    _Relation(lambda right: right[-1], "{} is only the last of the right values."),
    _Relation(lambda right: right[1:, 1:], "{} is missing the intercept's row and column.", is_common=True),
)
#: Each function turns a wrong answer that holds too much into the right one.
_FROM_WRONG_TO_RIGHT = (
    _Relation(np.diagonal, "{} is a whole matrix, but only its diagonal is needed.", is_common=True),
    _Relation(
        lambda given: given[1:],
        "{} has an extra first entry. There should be no entry for the intercept.",
        is_common=True,
    ),
    _Relation(
        lambda given: given[1:, 1:],
        "{} has a row and a column for the intercept, which should be left out.",
        is_common=True,
    ),
    _Relation(np.sum, "{} has the right terms, but they are never added up."),
)


def find_relation(
    answers: Sequence[Any], expected: Sequence[Any], factors: Sequence[Factor], *, is_second_mistake: bool = False
) -> Finding | None:
    """How the answers are related to the expected ones.

    With `is_second_mistake`, `expected` holds the answers of a listed mistake. Then only common relations are tried,
    and every wrong part must be explained.
    """
    given, wanted = split_alike(answers, expected)
    if is_second_mistake and not any(array.any() for arrays in given.values() for array in arrays):
        return None  # there are many ways to get nothing but zeros
    with np.errstate(all="ignore"):
        wrong = [name for name in wanted if not are_close(given[name], wanted[name])]
        if len(wrong) > 1 and _is_in_another_order(given, wanted):
            return Finding("The parts are all there, but not in the order that the question asks for.")
        findings = [_explain_part(name, given[name], wanted[name], factors, is_second_mistake) for name in wrong]
    first = findings[0] if findings else None
    if first is None or (is_second_mistake and None in findings):
        return None
    if len(wanted) == 1:
        return first
    sentences = [finding.message for finding in findings[:2] if finding]
    if len(wrong) == 1 and not is_second_mistake:
        sentences.append("The rest is right.")
    return Finding(" ".join(sentences), cause=first.identity, see=first.see)


def _is_in_another_order(given: Parts, wanted: Parts) -> bool:
    return any(all(map(are_close, given.values(), order)) for order in permutations(wanted.values()))


def _explain_part(
    name: str, given: Arrays, wanted: Arrays, factors: Sequence[Factor], is_second_mistake: bool
) -> Finding | None:
    relations = list(_relations_that_hold(given, wanted, factors, common_only=is_second_mistake))
    # In a single case, two relations may hold by chance: 4 is both twice 2 and the square of 2.
    is_ambiguous = len(given) == 1 and len(relations) > 1
    if relations and not is_ambiguous:
        if name == WIDTH and relations[0] is _WRONG_SIGN:
            return Finding("The lower and upper limits of the interval are swapped.")
        return Finding(relations[0].message.format(name), see=relations[0].see)
    if is_second_mistake or len(given) < FEWEST_CASES:
        return None
    if are_close(list(map(_sorted_numbers, given)), list(map(_sorted_numbers, wanted))):
        return Finding(f"{name} has the right numbers, but they are not in the right places.")
    for first_message, corrected in _with_one_mistake_undone(given, wanted, factors):
        if np.shape(corrected[0]) != np.shape(wanted[0]):
            continue  # the second relation would only change the shape back
        second = next(_relations_that_hold(corrected, wanted, factors, common_only=True), None)
        if second and second.message != first_message:
            second_finding = Finding(second.message.format("Apart from that, it"), see=second.see)
            return Finding(first_message.format(name)).with_another(second_finding)
    return None


def _sorted_numbers(array: Any) -> Any:
    return np.sort(array, axis=None)


def _relations_that_hold(
    given: Arrays, wanted: Arrays, factors: Sequence[Factor], common_only: bool
) -> Iterator[_Relation | Factor]:
    for relation in _FROM_RIGHT_TO_WRONG:
        if relation.is_common or not common_only:
            made_wrong = relation.applied_to(wanted)
            if made_wrong and are_close(given, made_wrong):
                yield relation
    ratios = _ratios(given, wanted)
    if ratios is not None:
        for factor in factors:
            if (factor.is_common or not common_only) and (np.abs(ratios / factor.values - 1) < 1e-6).all():
                yield factor
    for relation in _FROM_WRONG_TO_RIGHT:
        if relation.is_common or not common_only:
            made_right = relation.applied_to(given)
            if made_right and are_close(made_right, wanted):
                yield relation


def _ratios(given: Arrays, wanted: Arrays) -> Any | None:
    """If each given array is a multiple of the wanted one, the multiple in each case."""
    pairs = list(zip(given, wanted, strict=True))
    if any(np.squeeze(answer).shape != np.squeeze(right).shape for answer, right in pairs):
        return None
    ratios = []
    for answer, right in pairs:
        largest = np.abs(right).argmax()
        ratios.append(answer.flat[largest] / right.flat[largest])
    multiples = [ratio * right for ratio, right in zip(ratios, wanted, strict=True)]
    return np.array(ratios) if are_close(given, multiples) else None


def _with_one_mistake_undone(given: Arrays, wanted: Arrays, factors: Sequence[Factor]) -> Iterator[tuple[str, Arrays]]:
    """For each common mistake that can be undone: its message, and the given arrays without it."""
    if np.ndim(wanted[0]) > 0:
        for relation in _FROM_WRONG_TO_RIGHT:
            if relation.is_common and (corrected := relation.applied_to(given)):
                yield relation.message, corrected
    for factor in factors:
        if factor.is_common and not factor.see:
            yield factor.message, [array / value for array, value in zip(given, factor.values, strict=True)]
    yield _WRONG_SIGN.message, [-array for array in given]
