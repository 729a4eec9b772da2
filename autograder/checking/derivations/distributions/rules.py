"""The rules by which a true claim about distributions follows from what is established.

Each rule yields every reason that it can find. If a premise is missing, it yields a `Gap` that says what kind of line
would supply it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations, permutations

from autograder.checking.derivations.distributions.claims import Distributed, Family, Group, Independent, JointlyNormal
from autograder.checking.derivations.distributions.established import Established, Premise, Reason, Sources
from autograder.checking.derivations.distributions.ratios import Ratio, as_ratio
from autograder.checking.derivations.distributions.variables import Variable, are_close, multiple
from autograder.checking.derivations.evaluation import Undefined
from autograder.checking.derivations.facts import Form, equations_of
from autograder.checking.derivations.tree import (
    ZERO,
    Kind,
    Node,
    factors_of,
    kinds_in,
    name,
    names_in,
    product,
    transposed,
)


class Gap(StrEnum):
    """What a proof lacks. The text follows "This is true, but" in the reply."""

    NORMAL_VECTOR = "no line above gives a normal vector of which this is a linear function."
    QUADRATIC_FORM = "no line above writes it as a quadratic form in the errors, εᵀPε / σ²."
    ZERO_MEAN = "the lemma is for a vector with mean 0. Add a line that writes this in terms of the errors."
    IDEMPOTENT = "no line above shows that the matrix of the quadratic form is idempotent."
    TRACE = "no line above finds the trace of the matrix of the quadratic form, which gives the degrees of freedom."
    EQUALITY = "no line above shows that this equals the quantity whose distribution you have."
    NORMAL_NUMERATOR = "no line above gives the normal distribution of the numerator."
    CHI_SQUARED_NUMERATOR = "no line above gives the χ² distribution in the numerator."
    CHI_SQUARED_DENOMINATOR = "no line above gives the χ² distribution in the denominator."
    INDEPENDENCE = "no line above says that the numerator and the denominator are independent."
    FUNCTIONS = "no line above writes these as functions of the vectors that are independent."
    ZERO_COVARIANCE = "no line above shows that their covariance is 0."
    INDEPENDENT_VECTORS = (
        "no line above gives two independent vectors of which these are functions. A zero covariance is enough "
        "only for vectors that are jointly normal, and a sum of squares is not normal."
    )


_EPS = name("eps")
_TRACES = {Kind.TRACE, Kind.RANK}
_EQUAL_THINGS = "Equal things have one distribution"


@dataclass(frozen=True)
class _Pair:
    """Two random vectors that are shown to be independent, or uncorrelated."""

    left: Variable
    right: Variable
    source: int | str


def reasons(claim: Distributed | Independent | JointlyNormal, established: Established) -> Iterator[Reason | Gap]:
    """The reasons for a true claim, with the simplest first."""
    if isinstance(claim, Independent):
        yield from _functions_of_independent_things(claim, established)
        yield from _normal_and_uncorrelated(claim, established)
    elif isinstance(claim, JointlyNormal):
        yield from _linear_map(claim.parts, established)
    elif claim.family is Family.NORMAL:
        yield from _equal_things(claim, established)
        yield from _linear_map((claim.subject,), established)
    elif claim.family is Family.CHI_SQUARED:
        yield from _equal_things(claim, established)
        yield from _squared_length(claim, established)
        yield from _sum_of_chi_squared(claim, established)
        yield from _projection_lemma(claim, established)
    else:
        yield from _equal_things(claim, established)
        yield from _definition_of_t_or_f(claim, established)


def _equal_things(claim: Distributed, established: Established) -> Iterator[Reason | Gap]:
    values = established.variables(claim.subject).values
    for earlier, premise in _distributions(claim.family, established):
        earlier_values = established.variables(earlier.subject).values
        if values.shape != earlier_values.shape or not are_close(values, earlier_values):
            continue
        equality = established.link(claim.subject, earlier.subject)
        if equality is None:
            equality = established.one_step(claim.subject, earlier.subject)
        if equality is None:
            yield Gap.EQUALITY
        elif claim.family is not Family.NORMAL and not _have_same_degrees(claim, [earlier], established):
            yield Gap.TRACE
        elif not premise.is_own and not equality:
            yield Reason("A known result")
        else:
            yield Reason(_EQUAL_THINGS, (premise.source, *equality))


def _linear_map(parts: Group, established: Established) -> Iterator[Reason | Gap]:
    rule = "A linear map of a normal vector is normal"
    variable = established.variables(*parts)
    moments = _lines_with_the_variance(parts, established)
    normals = _normal_vectors(established)
    for group, premise in normals:
        if variable.is_function_of(established.variables(*group)):
            # DY is a function of β̂, but nobody who writes DY is using the known distribution of β̂.
            names = established.names_built_from(*group)
            if premise.is_own or all(established.written_in(part, names) is not None for part in parts):
                yield Reason(rule, (premise.source, *moments))
    for (a, first), (b, second) in combinations(normals, 2):
        pair = established.variables(*a), established.variables(*b)
        if variable.is_function_of(*pair) and (independence := _covering(_independent_pairs(established), *pair)):
            yield Reason(
                "A sum of independent normal variables is normal", (first.source, second.source, *independence)
            )

    errors = established.variables.errors
    if all(_is_an_error(part, established) for part in parts):
        yield Reason("The errors are normal", needs_normality=True)
    model = [fact for fact in established.setting.axioms if "A1" in fact.assumptions]
    responses = {equation.subject for equation in equations_of(model, Form.DEFINITION)}
    lines = [established.written_in(part, responses | errors) for part in parts]
    goal = established.setting.claim
    # Where normality is the point of the exercise, the linear function must be written out.
    must_be_written = isinstance(goal, JointlyNormal) or (
        isinstance(goal, Distributed) and goal.family is Family.NORMAL
    )
    if None in lines and must_be_written:
        yield Gap.NORMAL_VECTOR
    else:
        sources = tuple(line for found in lines for line in found or ())
        # In β̂ = WY ~ N(...), the claim is about WY, and rests on the chain that leads there.
        for form, chain_lines in established.forms(parts[0]).items():
            if established.random_names(form) != established.random_names(parts[0]):
                sources += chain_lines
        yield Reason("A linear map of the normal errors is normal", (*sources, *moments), needs_normality=True)


def _squared_length(claim: Distributed, established: Established) -> Iterator[Reason]:
    """If U is N(m, V) with k entries, then (U − m)ᵀV⁻¹(U − m) is χ² on k degrees of freedom."""
    variable = established.variables(claim.subject)
    for normal, premise in _distributions(Family.NORMAL, established):
        vector = established.variables(normal.subject)
        if vector.length == len(vector.directions) == len(variable.directions) and variable.is_function_of(vector):
            lines = established.written_in(claim.subject, established.random_names(*established.forms(normal.subject)))
            if lines is not None:
                yield Reason("A sum of squares of independent standard normals is χ²", (premise.source, *lines))


def _sum_of_chi_squared(claim: Distributed, established: Established) -> Iterator[Reason]:
    variable = established.variables(claim.subject)
    for (a, first), (b, second) in permutations(_distributions(Family.CHI_SQUARED, established), 2):
        u, v = established.variables(a.subject), established.variables(b.subject)
        is_sum = are_close(variable.values, u.values + v.values)
        if is_sum or are_close(variable.values, u.values - v.values):
            independence = _covering(_independent_pairs(established), u if is_sum else variable, v)
            if independence:
                rule = "Independent χ² variables add, and so do their degrees of freedom"
                yield Reason(rule, (first.source, second.source, *independence))


def _projection_lemma(claim: Distributed, established: Established) -> Iterator[Reason | Gap]:
    variable = established.variables(claim.subject)
    form = _as_quadratic_form(claim.subject, established)
    if isinstance(form, Gap):
        yield form
        return
    is_identity = len(variable.directions) == established.variables.evaluate.example.sizes["n"]
    idempotent = () if is_identity else _shows_idempotent(variable, established)
    has_trace_as_degrees = bool(kinds_in(*claim.parameters) & _TRACES)
    trace = () if is_identity or has_trace_as_degrees else _shows_trace(variable, established)
    if idempotent is None:
        yield Gap.IDEMPOTENT
    elif trace is None:
        yield Gap.TRACE
    else:
        normality = _shows_normal(variable, established)
        sources = (*form, *idempotent, *trace, *(normality or ()))
        yield Reason("The projection lemma", sources, needs_normality=normality is None)


def _as_quadratic_form(subject: Node, established: Established) -> Sources | Gap:
    """The lines that write it in terms of the errors, or of another normal vector with mean 0."""
    variable = established.variables(subject)
    if (lines := established.written_in(subject, set(established.variables.errors))) is not None:
        return lines
    for normal, premise in _distributions(Family.NORMAL, established):
        vector = established.variables(normal.subject)
        if premise.is_own and are_close(vector.mean, 0) and variable.is_function_of(vector):
            names = established.random_names(*established.forms(normal.subject))
            if (lines := established.written_in(subject, names)) is not None:
                return (*lines, premise.source)
    if (lines := established.written_in(subject, {"Y"})) is None:
        return Gap.QUADRATIC_FORM
    zero_mean = _shows_zero_mean(variable, established)
    return Gap.ZERO_MEAN if zero_mean is None else (*lines, *zero_mean)


def _shows_idempotent(form: Variable, established: Established) -> Sources | None:
    for expressions, source in established.equalities():
        for matrix in _matrices_of(form, expressions, established):
            if any(established.checker.equal_by_algebra(product(matrix, matrix), other) for other in expressions):
                return (source,)
    return None


def _shows_trace(form: Variable, established: Established) -> Sources | None:
    for expressions, source in established.equalities():
        matrices = [node.inner for node in expressions if node.kind in _TRACES]
        is_worked_out = any(names_in(node) <= {"n", "p", "q"} for node in expressions)
        if is_worked_out and _matrices_of(form, matrices, established):
            return (source,)
    return None


def _shows_zero_mean(form: Variable, established: Established) -> Sources | None:
    """A line that shows PX, PXβ or βᵀXᵀPXβ to be 0, so that YᵀPY is εᵀPε."""
    for expressions, source in established.equalities():
        if isinstance(source, int) and ZERO in expressions:
            factors = [factor for node in expressions for factor in factors_of(node)]
            has_design = any(word.startswith("X") for word in names_in(*expressions))
            if has_design and _matrices_of(form, factors, established):
                return (source,)
    return None


def _matrices_of(form: Variable, candidates: Sequence[Node], established: Established) -> list[Node]:
    """Those of the candidates that are the P of this quadratic form εᵀPε / σ²."""
    evaluate = established.variables.evaluate
    n = evaluate.example.sizes["n"]
    return [
        matrix
        for matrix in candidates
        if not established.random_names(matrix)
        and "eps" in established.variables.errors
        and evaluate(matrix).shape == (n, n)
        and multiple(form.values, established.variables(product(transposed(_EPS), matrix, _EPS)).values)
    ]


def _definition_of_t_or_f(claim: Distributed, established: Established) -> Iterator[Reason | Gap]:
    for form, lines in established.forms(claim.subject).items():
        if ratio := as_ratio(form, claim.family, established.variables.evaluate):
            found = _premises_of_ratio(claim, ratio, established)
            yield found if isinstance(found, Gap) else Reason(f"The definition of {claim.family.value}", lines + found)


def _premises_of_ratio(claim: Distributed, ratio: Ratio, established: Established) -> Sources | Gap:
    is_t = claim.family is Family.T
    parts = (
        (ratio.numerator, Family.NORMAL, Gap.NORMAL_NUMERATOR)
        if is_t
        else (ratio.numerator, Family.CHI_SQUARED, Gap.CHI_SQUARED_NUMERATOR),
        (ratio.denominator, Family.CHI_SQUARED, Gap.CHI_SQUARED_DENOMINATOR),
    )
    sources: Sources = ()
    used = []
    for part, family, gap in parts:
        found = _distribution_of(part, family, established)
        if found is None:
            values = established.variables(part).values
            others = (established.variables(other.subject).values for other, _ in _distributions(family, established))
            return Gap.EQUALITY if any(multiple(values, other) for other in others) else gap
        if part is ratio.numerator and not isinstance(found[1][0], int):
            return gap  # with this premise known too, almost nothing would be left to write
        used.append(found[0])
        sources += found[1]
    # Even if it is known, the student must say it: this is the premise that is most often forgotten.
    independence = _covering(_independent_pairs(established, only_own=True), *map(established.variables, ratio))
    if not independence:
        return Gap.INDEPENDENCE
    return sources + independence if _have_same_degrees(claim, used, established) else Gap.TRACE


def _distribution_of(part: Node, family: Family, established: Established) -> tuple[Distributed, Sources] | None:
    for claim, premise in _distributions(family, established):
        if (lines := established.link(part, claim.subject)) is not None:
            return claim, (premise.source, *lines)
    return None


def _have_same_degrees(claim: Distributed, premises: Sequence[Distributed], established: Established) -> bool:
    """This fails if a premise has a trace as its degrees of freedom, and that trace is not worked out."""
    earlier = [node for premise in premises if premise.family is not Family.NORMAL for node in premise.parameters]
    return all(established.one_step(a, b) is not None for a, b in zip(earlier, claim.parameters, strict=True))


def _functions_of_independent_things(claim: Independent, established: Established) -> Iterator[Reason | Gap]:
    for known in established.setting.known_claims:
        if isinstance(known, Independent) and established.says_as_much(known, claim):
            yield Reason("A known result")
    left, right = established.variables(*claim.left), established.variables(*claim.right)
    # Where independence is the point of the exercise, the premise and the functions must both be written out.
    must_be_written = isinstance(established.setting.claim, Independent)
    if sources := _covering(_independent_pairs(established, only_own=must_be_written), left, right):
        if must_be_written and not _are_written_as_functions(claim, established):
            yield Gap.FUNCTIONS
        else:
            yield Reason("Functions of independent things are independent", sources)


def _are_written_as_functions(claim: Independent, established: Established) -> bool:
    premises = [premise.claim for premise in established.premises if premise.is_own]
    groups = [group for other in premises if isinstance(other, Independent) for group in (other.left, other.right)]
    names = [
        established.names_built_from(*(form for node in group for form in established.forms(node))) for group in groups
    ]
    return all(
        any(established.written_in(node, allowed) is not None for allowed in names)
        for node in (*claim.left, *claim.right)
    )


def _normal_and_uncorrelated(claim: Independent, established: Established) -> Iterator[Reason | Gap]:
    left, right = established.variables(*claim.left), established.variables(*claim.right)
    are_normal = left.is_linear and right.is_linear
    rule = "Jointly normal and uncorrelated means independent"
    sources = _covering(_uncorrelated_pairs(established), left, right) if are_normal else None
    if not sources:
        rule = "If AB = 0, then functions of Aε and of Bᵀε are independent"
        sources = _covering(_orthogonal_pairs(established), left, right)
    if sources:
        normality = _shows_normal(established.variables(*claim.left, *claim.right), established)
        yield Reason(rule, sources + (normality or ()), needs_normality=normality is None)
    else:
        yield Gap.ZERO_COVARIANCE if are_normal else Gap.INDEPENDENT_VECTORS


def _covering(pairs: Sequence[_Pair], u: Variable, v: Variable) -> Sources | None:
    """The sources of pairs such that U is a function of one side of them, and V of the other."""
    both_ways = [way for pair in pairs for way in (pair, _Pair(pair.right, pair.left, pair.source))]
    for pair in both_ways:
        if u.is_function_of(pair.left) and v.is_function_of(pair.right):
            return (pair.source,)
    for whole, other in ((u, v), (v, u)):
        used = [pair for pair in both_ways if other.is_function_of(pair.right)]
        if whole.is_function_of(*(pair.left for pair in used)):
            for pair in used[::-1]:
                if whole.is_function_of(*(kept.left for kept in used if kept is not pair)):
                    used = [kept for kept in used if kept is not pair]
            return tuple(pair.source for pair in used)
    return None


def _independent_pairs(established: Established, only_own: bool = False) -> list[_Pair]:
    variables = established.variables
    return [
        _Pair(variables(*premise.claim.left), variables(*premise.claim.right), premise.source)
        for premise in established.premises
        if isinstance(premise.claim, Independent) and (premise.is_own or not only_own)
    ]


def _uncorrelated_pairs(established: Established) -> list[_Pair]:
    return [
        _Pair(established.variables(node.parts[0]), established.variables(node.parts[1]), source)
        for expressions, source in established.equalities()
        if ZERO in expressions
        for node in expressions
        if node.kind is Kind.COVARIANCE and len(node.parts) == 2
    ]


def _orthogonal_pairs(established: Established) -> list[_Pair]:
    """Aε and Bᵀε, for each of the student's lines that shows AB = 0 for fixed matrices."""
    pairs = []
    for expressions, source in established.equalities():
        is_about_matrices = not established.random_names(*expressions) and "eps" in established.variables.errors
        if not isinstance(source, int) or ZERO not in expressions or not is_about_matrices:
            continue
        for factors in map(factors_of, expressions):
            for i in range(1, len(factors)):
                try:
                    left = established.variables(product(*factors[:i], _EPS))
                    right = established.variables(product(transposed(product(*factors[i:])), _EPS))
                except Undefined:
                    continue
                if left.is_independent_of(right):
                    pairs.append(_Pair(left, right, source))
    return pairs


def _distributions(family: Family, established: Established) -> list[tuple[Distributed, Premise]]:
    return [
        (premise.claim, premise)
        for premise in established.premises
        if isinstance(premise.claim, Distributed) and premise.claim.family is family
    ]


def _normal_vectors(established: Established) -> list[tuple[Group, Premise]]:
    found = []
    for premise in established.premises:
        claim = premise.claim
        if isinstance(claim, JointlyNormal):
            found.append((claim.parts, premise))
        elif isinstance(claim, Distributed) and claim.family is Family.NORMAL:
            # To give the distribution of εᵢ is the usual way to state A5.
            is_entry = claim.subject.kind is Kind.ENTRY and _is_an_error(claim.subject, established)
            found.append(((claim.subject.inner if is_entry else claim.subject,), premise))
    return found


def _shows_normal(variable: Variable, established: Established) -> Sources | None:
    """A line that gives one normal vector of which this is a function."""
    for group, premise in _normal_vectors(established):
        if premise.is_own and variable.is_function_of(established.variables(*group)):
            return (premise.source,)
    return None


def _is_an_error(node: Node, established: Established) -> bool:
    whole = node.inner if node.kind is Kind.ENTRY else node
    return whole.kind is Kind.NAME and whole.text in established.variables.errors


def _lines_with_the_variance(parts: Group, established: Established) -> Sources:
    return tuple(
        source
        for expressions, source in established.equalities()
        if isinstance(source, int)
        and any(
            node.kind is Kind.COVARIANCE and len(node.parts) == 1 and established.are_alike(node.inner, parts[0])
            for node in expressions
        )
    )
