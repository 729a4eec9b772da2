"""The false rules that students use, such as (AB)ᵀ = AᵀBᵀ, each with the reply that it gets."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.tree import (
    IDENTITY,
    ONE,
    TWO,
    ZERO,
    Kind,
    Node,
    factors_of,
    name,
    negated,
    parts_of_kind,
    product,
    substituted,
    terms_of,
    transposed,
    walk,
    wrap,
)

#: Gives each expression that a node can be rewritten as. It gives none if it does not apply to the node.
Rewrite = Callable[[Node], Iterator[Node]]
_MOST_FACTORS_REORDERED = 14


@dataclass(frozen=True)
class FalseRule:
    """A false rule explains a step if one use of `rewrite` makes the step true."""

    rewrite: Rewrite
    message: str
    #: If true, `rewrite` fixes the mistake in the step's right side. If not, it makes the mistake in the left side.
    fixes: bool = False
    #: Whether the message makes sense for a step.
    applies_to: Callable[[Equation], bool] = lambda step: True


def _variance(node: Node) -> Node:
    return wrap(Kind.COVARIANCE, node)


def _is_variance(node: Node) -> bool:
    return node.kind is Kind.COVARIANCE and len(node.parts) == 1


def _splits(node: Node) -> Iterator[tuple[Node, Node]]:
    """Every way to write a product as a left part times a right part."""
    factors = factors_of(node.inner if node.kind is Kind.ABBREVIATION else node)
    return ((product(*factors[:i]), product(*factors[i:])) for i in range(1, len(factors)))


def _variance_of_a_product(wrong_results: Callable[[Node, Node], list[Node]]) -> Rewrite:
    """Rewrite Var(AU) as each of `wrong_results(A, Var(U))`."""

    def rewrite(node: Node) -> Iterator[Node]:
        if _is_variance(node):
            for term in terms_of(node.inner):  # any other terms may be constants
                for fixed, random in _splits(term.inner if term.kind is Kind.MINUS else term):
                    yield from wrong_results(fixed, _variance(random))

    return rewrite


def _on_one_side(A: Node, V: Node) -> list[Node]:
    return [product(A, V), product(V, transposed(A))]


def _on_the_wrong_sides(A: Node, V: Node) -> list[Node]:
    At = transposed(A)
    return [product(A, A, V), product(At, V, A), product(A, V, A), product(At, A, V), product(A, At, V)]


def _number_out_unsquared(node: Node) -> Iterator[Node]:
    """Var(U / c) becomes Var(U) / c."""
    if _is_variance(node):
        for random, number in _splits(node.inner):
            yield product(_variance(random), number)


def _covariance_without_transpose(node: Node) -> Iterator[Node]:
    if node.kind is Kind.COVARIANCE and len(node.parts) == 2:
        for A, U in _splits(node.parts[0]):
            for B, V in _splits(node.parts[1]):
                yield product(A, wrap(Kind.COVARIANCE, U, V), B)
                yield product(A, B, wrap(Kind.COVARIANCE, U, V))


def _variances_subtracted(node: Node) -> Iterator[Node]:
    """Var(U − V) becomes Var(U) − Var(V)."""
    terms = terms_of(node.inner) if _is_variance(node) else ()
    if len(terms) > 1 and any(term.kind is Kind.MINUS for term in terms):
        variances = [negated(_variance(term)) if term.kind is Kind.MINUS else _variance(term) for term in terms]
        yield wrap(Kind.SUM, *variances)


def _variances_added(node: Node) -> Iterator[Node]:
    """Var(U + V) becomes Var(U) + Var(V)."""
    terms = terms_of(node.inner) if _is_variance(node) else ()
    if len(terms) > 1:
        yield wrap(Kind.SUM, *map(_variance, terms))


def _constant_kept_in_variance(node: Node) -> Iterator[Node]:
    if node.kind is Kind.COVARIANCE and len(terms_of(node.inner)) > 1:
        for term in terms_of(node.inner):
            yield wrap(Kind.SUM, term, node)
            yield wrap(Kind.SUM, product(term, transposed(term)), node)


def _factor_by_factor(operator: Kind) -> Rewrite:
    """f(AB) becomes f(A) f(B)."""

    def rewrite(node: Node) -> Iterator[Node]:
        if node.kind is operator:
            for left, right in _splits(node.inner):
                yield product(wrap(operator, left), wrap(operator, right))

    return rewrite


def _inverse_term_by_term(node: Node) -> Iterator[Node]:
    if node.kind is Kind.INVERSE and len(terms_of(node.inner)) > 1:
        yield wrap(Kind.SUM, *(wrap(Kind.INVERSE, term) for term in terms_of(node.inner)))


def _random_factor_taken_out(node: Node) -> Iterator[Node]:
    if node.kind is Kind.MEAN:
        for left, right in _splits(node.inner):
            yield product(left, wrap(Kind.MEAN, right))
            yield product(wrap(Kind.MEAN, left), right)


def _mean_dropped(node: Node) -> Iterator[Node]:
    if node.kind is Kind.MEAN:
        yield node.inner


def _product_has_mean_zero(node: Node) -> Iterator[Node]:
    if node.kind is Kind.MEAN and len(factors_of(node.inner)) > 1:
        yield ZERO


def _without_cross_terms(node: Node) -> Iterator[Node]:
    """(a + b)(c + d) becomes ac + bd, or ac − bd."""

    def terms_in(factor: Node) -> list[Node]:
        if factor.kind is Kind.TRANSPOSE:
            return [transposed(term) for term in terms_of(factor.inner)]
        return list(terms_of(factor))

    factors = factors_of(node)
    for i in range(len(factors) - 1):
        left_terms = terms_in(factors[i])
        right_terms = terms_in(factors[i + 1])
        if len(left_terms) == len(right_terms) > 1:
            first, *others = map(product, left_terms, right_terms)
            yield product(*factors[:i], wrap(Kind.SUM, first, *others), *factors[i + 2 :])
            yield product(*factors[:i], wrap(Kind.SUM, first, *map(negated, others)), *factors[i + 2 :])


def _factors_to_reorder(node: Node) -> tuple[Node, ...]:
    return node.parts if node.kind is Kind.PRODUCT and len(node.parts) <= _MOST_FACTORS_REORDERED else ()


def _factors_reversed(node: Node) -> Iterator[Node]:
    """Reverse any run of factors."""
    factors = _factors_to_reorder(node)
    for start, last in combinations(range(len(factors)), 2):
        yield product(*factors[:start], *factors[start : last + 1][::-1], *factors[last + 1 :])


def _factors_moved(node: Node) -> Iterator[Node]:
    """Swap any two neighbouring runs of factors."""
    factors = _factors_to_reorder(node)
    for start, middle, end in combinations(range(len(factors) + 1), 3):
        yield product(*factors[:start], *factors[middle:end], *factors[start:middle], *factors[end:])


def _added_or_removed(operator: Kind) -> Rewrite:
    def rewrite(node: Node) -> Iterator[Node]:
        if node.kind is operator:
            yield node.inner
        elif node.kind in (Kind.NAME, Kind.ABBREVIATION, Kind.BRACKETS):
            yield wrap(operator, node)

    return rewrite


def _one_term(replacements: Callable[[Node], list[Node]]) -> Rewrite:
    """Replace any one term of a sum by each of `replacements(term)`."""

    def rewrite(node: Node) -> Iterator[Node]:
        if node.kind is Kind.SUM:
            for i, term in enumerate(node.parts):
                for new in replacements(term):
                    yield replace(node, parts=(*node.parts[:i], new, *node.parts[i + 1 :]))

    return rewrite


def _doubled_or_halved(term: Node) -> list[Node]:
    return [product(TWO, term), product(term, wrap(Kind.DIVISOR, TWO))]


def _trace_added(node: Node) -> Iterator[Node]:
    if node.kind in (Kind.PRODUCT, Kind.BRACKETS, Kind.COVARIANCE):
        yield wrap(Kind.TRACE, node)


def _replacing(old: Node, new: Node) -> Rewrite:
    """Put `new` for `old`, in one place or throughout one part of the expression."""

    def rewrite(node: Node) -> Iterator[Node]:
        if node == old:
            yield new
        elif list(walk(node)).count(old) > 1:
            yield substituted(node, old, new)

    return rewrite


def _confused(first: Node, second: Node, message: str) -> Iterator[FalseRule]:
    """The rules by which either of two names is written for the other, or treated as the other."""
    for old, new in ((first, second), (second, first)):
        yield FalseRule(_replacing(old, new), message, fixes=True)
        yield FalseRule(_replacing(old, new), message)


def _expands(operator: Kind) -> Callable[[Equation], bool]:
    """A test of whether a step expands the operator's value at a product or a sum, as from (AB)ᵀ to BᵀAᵀ."""

    def is_expanded(node: Node, step: Equation) -> bool:
        is_of_product_or_sum = any(_splits(node.inner)) or len(terms_of(node.inner)) > 1
        return is_of_product_or_sum and node not in walk(step.right)

    return lambda step: any(is_expanded(node, step) for node in parts_of_kind(operator, step.left))


_P = name("p")
_SIGMA = name("sigma")
_EPS = name("eps")
_VARIANCE_RULE = "A fixed matrix comes out of a variance on both sides: Var(AU) = A Var(U) Aᵀ."
_SIDES = f"{_VARIANCE_RULE} A itself goes on the left, and its transpose on the right."
_CONSTANT = "Adding a constant does not change a variance: Var(c + U) = Var(U)."
_INVERSE = "The inverse of a product has its factors in reverse order: (AB)⁻¹ = B⁻¹A⁻¹, if A and B are square."
COMMUTE = "Matrices do not commute: in general, AB is not BA. Only numbers may change places."
RESIDUALS_ARE_NOT_ERRORS = "The residuals e are not the errors ε: e = Y − Xβ̂, but ε = Y − Xβ. For ε, type `eps`."
_SUBTRACTED = "Variances do not subtract: Var(U − V) = Var(U) + Var(V) − Cov(U, V) − Cov(V, U)."
#: The false rules that often give a true result in regression, because H is symmetric and idempotent.
LUCKY_RULES = (
    FalseRule(_variance_of_a_product(_on_one_side), _VARIANCE_RULE),
    FalseRule(_variance_of_a_product(_on_the_wrong_sides), _VARIANCE_RULE),
    FalseRule(_variances_subtracted, _SUBTRACTED),
)
#: The first rule that explains a step is reported, so they are listed from the specific to the general.
_FALSE_RULES = [
    FalseRule(_variance_of_a_product(_on_one_side), f"{_VARIANCE_RULE} A number comes out squared."),
    FalseRule(_number_out_unsquared, "A number comes out of a variance squared: Var(U / c) = Var(U) / c²."),
    FalseRule(_variance_of_a_product(_on_the_wrong_sides), _SIDES),
    FalseRule(_factors_reversed, _SIDES, fixes=True, applies_to=_expands(Kind.COVARIANCE)),
    FalseRule(_covariance_without_transpose, "The second matrix comes out transposed: Cov(AU, BV) = A Cov(U, V) Bᵀ."),
    FalseRule(_variances_subtracted, _SUBTRACTED),
    FalseRule(
        _variances_added,
        "These terms are correlated, so the variance of their sum also includes their covariances.",
    ),
    FalseRule(_constant_kept_in_variance, _CONSTANT),
    FalseRule(
        _mean_dropped,
        "A random quantity is not equal to its mean: Y is random, and E[Y] is not. "
        "Keep the E until everything inside it is fixed.",
    ),
    FalseRule(
        _factor_by_factor(Kind.MEAN), "The mean of a product of correlated factors is not the product of their means."
    ),
    FalseRule(
        _product_has_mean_zero,
        "A vector can have mean 0 while its square does not: E[εεᵀ] is the covariance matrix of ε.",
        applies_to=lambda step: _EPS in walk(step.left),
    ),
    FalseRule(
        _random_factor_taken_out, "Only a fixed factor can be taken out of E. The one that you took out is random."
    ),
    FalseRule(
        _factor_by_factor(Kind.TRACE),
        "The trace of a product is not the product of the traces. The rule is tr(AB) = tr(BA).",
    ),
    FalseRule(_inverse_term_by_term, "The inverse of a sum is not the sum of the inverses."),
    FalseRule(_factor_by_factor(Kind.INVERSE), _INVERSE),
    FalseRule(_factors_reversed, _INVERSE, fixes=True, applies_to=_expands(Kind.INVERSE)),
    FalseRule(
        _factors_reversed,
        "The transpose of a product has its factors in reverse order: (AB)ᵀ is BᵀAᵀ.",
        fixes=True,
        applies_to=_expands(Kind.TRANSPOSE),
    ),
    FalseRule(_one_term(lambda term: [negated(term)]), "One term has the wrong sign.", fixes=True),
    *_confused(name("e"), _EPS, RESIDUALS_ARE_NOT_ERRORS),
    *_confused(
        name("beta_hat"), name("beta"), "The estimate β̂ is not the true β. The estimate is random, and β is fixed."
    ),
    *_confused(name("Y_hat"), name("Y"), "The fitted values Ŷ are not the responses Y. They differ by the residuals."),
    FalseRule(
        _replacing(_EPS, ZERO), "The errors have mean 0, but ε itself is not 0: Y = Xβ + ε, and only E[Y] is Xβ."
    ),
    FalseRule(_replacing(name("Y"), product(name("X"), name("beta"))), "Y is Xβ + ε. Only its mean is Xβ."),
    FalseRule(_replacing(_SIGMA, wrap(Kind.POWER, _SIGMA, TWO)), "An error's variance is σ², and not σ.", fixes=True),
    FalseRule(
        _replacing(_P, wrap(Kind.SUM, _P, ONE)),
        "X has p + 1 columns, including the intercept's, so tr H = p + 1.",
        fixes=True,
    ),
    FalseRule(
        _trace_added,
        "A trace is missing. uᵀu is a number and uuᵀ a matrix, and only their traces are equal.",
        fixes=True,
    ),
    FalseRule(_factors_moved, COMMUTE, fixes=True),
    FalseRule(_factors_reversed, COMMUTE, fixes=True),
    FalseRule(_without_cross_terms, "Multiplying out two brackets gives four terms. The cross terms are missing."),
    FalseRule(
        _replacing(name("H"), IDENTITY), "H is not I. In X(XᵀX)⁻¹Xᵀ the inverse is not next to XᵀX, so nothing cancels."
    ),
    FalseRule(_added_or_removed(Kind.TRANSPOSE), "A transpose is missing, or there is one too many.", fixes=True),
    FalseRule(_added_or_removed(Kind.INVERSE), "An inverse is missing, or there is one too many.", fixes=True),
    FalseRule(_one_term(_doubled_or_halved), "One term is wrong by a factor of 2.", fixes=True),
    FalseRule(_one_term(lambda term: [ZERO]), "You have dropped a term that is not 0."),
    FalseRule(_one_term(lambda term: [ZERO]), "There is one term too many.", fixes=True),
]


def false_rules(vocabulary: Mapping[str, Node]) -> Iterator[FalseRule]:
    """The rules to try in an exercise. The first ones confuse its own names, such as H_red, with shorter ones."""
    for longer in sorted(vocabulary):
        shorter, _, suffix = longer.rpartition("_")
        if shorter in vocabulary and suffix != "hat":
            message = f"`{shorter}` is not `{longer}`. Check which you mean, on each side of this step."
            yield from _confused(vocabulary[shorter], vocabulary[longer], message)
    yield from _FALSE_RULES
