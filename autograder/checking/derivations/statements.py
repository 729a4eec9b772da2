"""Read the mathematics of one line as statements: chains, abbreviations, distributions and independence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.checking.derivations.distributions.claims import Distribution, Group, Independent, JointlyNormal
from autograder.checking.derivations.distributions.notation import read_distributions
from autograder.checking.derivations.excerpts import (
    excerpt,
    outside_brackets,
    split,
    start_of,
    without_enclosing_brackets,
)
from autograder.checking.derivations.parser import Vocabulary, expression, sides
from autograder.checking.derivations.spelling import DECLARED_NAME, GREEK
from autograder.checking.derivations.tokens import ParseError, in_plain_letters
from autograder.checking.derivations.tree import ZERO, Kind, Node, product, transposed, wrap
from autograder.checking.derivations.typeset import typeset

_MOST_SEPARATORS = 12
_MOST_SIGNS = 40
_RESERVED_NAMES = ("E", "I", "Var", "Cov", "tr", "n", "p")

_DEFINITION = re.compile(r"\s*(\S+?)\s*:=")
#: A name that is short enough to be defined without `let`, if the exercise does not have it.
_SHORT_NAME = re.compile(r"\s*((?:[A-Za-z]|[A-Z]{2,3}|df|se|nu)(?:_?\d|_[A-Za-z]+)?)\s*=(?!=)")
_INEQUALITIES = {
    "≥": r">=|≥|⩾|\\geq?(?:slant)?(?![a-z])",
    "≤": r"<=(?![=>])|≤|⩽|\\leq?(?:slant)?(?![a-z])",
    ">": r"(?<![-=])>|\\gt(?![a-z])",
    "<": r"<(?![-=])|\\lt(?![a-z])",
}
_INEQUALITY = re.compile("|".join(_INEQUALITIES.values()))
_IS_DISTRIBUTED = re.compile(
    r"(?:\\(?:overset|stackrel)\s*\{[^{}]*\}\s*\{\s*\\sim\s*\}|\\sim(?![a-z])|[~∼～]"
    r"|\b(?:is distributed(?: as| like| according to)?|follows|has(?: distribution)?"
    r"|is(?=(?: an?)? (?:N\s*[(_]|(?:[Nn]ormal|t|F)(?:\s*[(_]"
    r"|[- ](?:(?:distribut\w+|(?:random )?variable) )?(?:with|on)\b)"
    r"|\\?[Cc]hi|χ|standard)))(?: an?(?= ))?(?= ))"
)
_INDEPENDENT = r"(?:(?:mutually|statistically|also) )?(?:independent(?:ly)?|indep\b\.?|indpt\b|ind\b\.?)"
_IS_INDEPENDENT_OF = re.compile(
    rf"(?:\b(?:is|are) +)?\b{_INDEPENDENT}(?: +(?:of|from)\b)?|[⊥⟂⫫]+|_\|\|?_|\\perp(?:\s*\\perp)?|\\indep\b"
)
_ARE = r"(?P<parts>.*?)(?:\b(?:is|are) +)?\b"
_ARE_INDEPENDENT = re.compile(rf"{_ARE}{_INDEPENDENT}(?: of (?:each other|one another))?\s*")
_ARE_UNCORRELATED = re.compile(rf"{_ARE}uncorrelated\s*")
_ARE_NORMAL = re.compile(rf"{_ARE}(?:(?:jointly|multivariate) )*(?:normal(?:ly distributed)?|[Gg]aussian)\s*")
_PROPERTY = r"(?:symmetric|idempotent|an? (?:orthogonal )?projection(?: matrix)?)"
_HAS_PROPERTIES = re.compile(
    rf"(?P<matrix>.+?) is (?P<properties>{_PROPERTY}(?:,? (?:and )?{_PROPERTY})*)"
    r"(?:,? (?:with|of|and has) (?P<measure>trace|rank) (?P<size>[^=]+))?\s*"
)
_GIVEN_X = re.compile(r"(?:(?<!\|)\||\\mid)\s*X\s*$")
_AND = re.compile(r",\s*and\b|[,;]|\band\b")
_SEPARATOR = re.compile(r"[,;](?:\s*(?:and|with)\b)?|\b(?:and|with)\b|(?<=[)}])\s+(?=(?:is |are )?indep)")


@dataclass(frozen=True, kw_only=True)
class Statement:
    #: The expressions of a chain.
    sides: tuple[Node, ...] = ()
    #: The inequality signs of the chain, each with the position in `sides` of the expression after it.
    inequalities: tuple[tuple[int, str], ...] = ()
    #: Whether a sign at its start joins it to the line above.
    continues: bool = False
    #: Whether an equals sign at its end joins it to the line below.
    is_continued: bool = False
    #: The distribution of the chain's last expression. There are several in U ~ N(0, AAᵀ) = N(0, I).
    distributions: tuple[Distribution, ...] = ()
    #: What it claims about several random vectors.
    claim: Independent | JointlyNormal | None = None
    #: The abbreviation that it defines, if it is a statement such as `let A = X'X`.
    abbreviation: Node | None = None

    @property
    def is_about_distributions(self) -> bool:
        return bool(self.distributions or self.claim)

    def typeset(self) -> str:
        if self.claim:
            return str(self.claim)
        signs = dict(self.inequalities)
        pieces = [piece for i, side in enumerate(self.sides) for piece in (signs.get(i, "="), typeset(side))]
        pieces += [f"∼ {distribution}" for distribution in self.distributions]
        return " ".join(pieces if self.continues else pieces[1:])


def read_statements(text: str, names: Vocabulary, above: Sequence[Statement] = ()) -> list[Statement]:
    """The statements in the text, which may have commas or "and" between them. `above` has the earlier ones."""
    separators = outside_brackets(_SEPARATOR, text)[:_MOST_SEPARATORS]
    ends = [(len(text), len(text)), *(separator.span() for separator in reversed(separators))]
    found: list[Statement] = []
    start = 0
    while start < len(text) or not found:
        problems = []
        for end, next_start in (span for span in ends if span[0] > start or span[0] == len(text)):
            try:
                statements = _statement(excerpt(text, start, end), with_abbreviations(names, found), [*above, *found])
            except ParseError as problem:
                problems.append(problem)
                continue
            is_whole_line = start == 0 and end == len(text)
            if is_whole_line or not _is_only_an_expression(statements[-1]):
                found += statements
                start = next_start
                break
        else:
            raise problems[-1] if problems else ParseError("This says nothing. Add `=` or `~`.", start)
    return found


def with_abbreviations(names: Vocabulary, statements: Sequence[Statement]) -> Vocabulary:
    abbreviations = [statement.abbreviation for statement in statements if statement.abbreviation]
    return {**names, **{abbreviation.text: abbreviation for abbreviation in abbreviations}}


def _is_only_an_expression(statement: Statement) -> bool:
    return len(statement.sides) == 1 and statement == Statement(sides=statement.sides)


def _statement(text: str, names: Vocabulary, above: Sequence[Statement]) -> list[Statement]:
    """One statement as the student wrote it. It may make several, as "P is symmetric and idempotent" does."""
    return (
        _about_distributions(text, names, above)
        or _about_a_matrix(text, names)
        or _with_abbreviation(text, names)
        or [_chain(text, names)]
    )


def _about_distributions(text: str, names: Vocabulary, above: Sequence[Statement]) -> list[Statement]:
    if signs := outside_brackets(_IS_DISTRIBUTED, text):
        return _with_distribution(text[: signs[0].start()], excerpt(text, signs[0].end()), names)
    if above and above[-1].distributions and text.lstrip().startswith("="):
        try:
            return _with_distribution("", excerpt(text, start_of(text) + 1), names)
        except ParseError:
            return []  # it continues the chain, and not the distribution

    subjects = tuple(statement.sides[-1] for statement in above if statement.distributions and statement.sides)
    if match := _ARE_INDEPENDENT.fullmatch(text):
        parts = _group(match["parts"], names, otherwise=_last_pair(above) or subjects[-2:], fewest=2)
        return [Statement(claim=Independent(parts[:i], (parts[i],))) for i in range(1, len(parts))]
    if signs := outside_brackets(_IS_INDEPENDENT_OF, text):
        left = _group(text[: signs[0].start()], names, otherwise=subjects[-1:])
        return [Statement(claim=Independent(left, _group(excerpt(text, signs[0].end()), names)))]
    if match := _ARE_NORMAL.fullmatch(text):
        return [Statement(claim=JointlyNormal(_group(match["parts"], names)))]
    if match := _ARE_UNCORRELATED.fullmatch(text):
        earlier = above[-1].claim if above else None
        parts = earlier.parts if isinstance(earlier, JointlyNormal) else ()
        first, *others = _group(match["parts"], names, otherwise=parts, fewest=2)
        return [Statement(sides=(wrap(Kind.COVARIANCE, first, other), ZERO)) for other in others]
    return []


def _last_pair(above: Sequence[Statement]) -> Group:
    """The vectors that have been called jointly normal or uncorrelated since the last distribution was stated."""
    for statement in reversed(above):
        if statement.distributions:
            break
        if isinstance(statement.claim, JointlyNormal) and len(statement.claim.parts) > 1:
            return statement.claim.parts
        if statement.sides and statement.sides[0].kind is Kind.COVARIANCE and len(statement.sides[0].parts) == 2:
            return statement.sides[0].parts
    return ()


def _with_distribution(before: str, after: str, names: Vocabulary) -> list[Statement]:
    statements = [Statement(continues=True)]
    before = _GIVEN_X.sub("", before)  # X is fixed, so to condition on it changes nothing
    if before.strip().lower() not in ("", "which", "it", "this", "that"):
        statements = _with_abbreviation(before, names) or [_chain(before, names)]
    if abbreviation := statements[-1].abbreviation:
        statements.append(Statement(sides=(abbreviation,)))
    distributions = read_distributions(after, names)
    return [*statements[:-1], replace(statements[-1], distributions=distributions, is_continued=False)]


def _group(text: str, names: Vocabulary, otherwise: Group = (), fewest: int = 1) -> Group:
    """The expressions in a list such as "U and V" or "(U, V)". If none are named, those in `otherwise` are meant."""
    if text.strip().lower() in ("", "they", "these", "the two", "it", "which", "this") and len(otherwise) >= fewest:
        return otherwise
    inside = without_enclosing_brackets(text)
    parts = split(_AND, inside if outside_brackets(_AND, inside) else text)
    group = tuple(expression(part, names) for part in parts[:_MOST_SEPARATORS])
    if not fewest <= len(parts) <= _MOST_SEPARATORS:
        raise ParseError("Name two things here, as in `U and V are independent`.", start_of(text))
    return group


def _about_a_matrix(text: str, names: Vocabulary) -> list[Statement]:
    """The equations that are meant by words such as "P is idempotent, with trace k"."""
    match = _HAS_PROPERTIES.fullmatch(text)
    if not match:
        return []
    matrix = expression(match["matrix"], names)
    equations = []
    if re.search("symmetric|projection", match["properties"]):
        equations.append((transposed(matrix), matrix))
    if re.search("idempotent|projection", match["properties"]):
        equations.append((product(matrix, matrix), matrix))
    if match["measure"]:
        size = expression(excerpt(text, *match.span("size")), names)
        equations.append((wrap(Kind.TRACE if match["measure"] == "trace" else Kind.RANK, matrix), size))
    return [Statement(sides=equation) for equation in equations]


def _with_abbreviation(text: str, names: Vocabulary) -> list[Statement]:
    """The statements in `A := ...`, where more of a chain may follow. A new short name needs only `=`."""
    if match := _DEFINITION.match(text):
        typed_name = match[1]
        if not _is_name(typed_name) and _is_expression(typed_name, names):  # as in "s^2 := ..."
            return [_chain(text.replace(":", " "), names)]
    elif (match := _SHORT_NAME.match(text)) and not _is_expression(match[1], names):
        typed_name = match[1]
    else:
        return []
    if not _is_name(typed_name):
        raise ParseError(f"`{typed_name[:20]}` cannot be used as a new name. Choose a letter, such as `A`.", 0)
    chain = _chain(excerpt(text, match.end()), names)
    if chain.continues:
        raise ParseError("An expression is needed here.", match.end())
    abbreviation = Node(Kind.ABBREVIATION, chain.sides[:1], as_declared(typed_name))
    rest = replace(chain, sides=(abbreviation, *chain.sides[1:]))
    return [Statement(abbreviation=abbreviation), *([] if _is_only_an_expression(rest) else [rest])]


def as_declared(typed_name: str) -> str:
    """The name as an exercise would declare it: beta for β, and Z_1 for Z1 or Z₁."""
    words_for_letters = {letter: word for word, letter in GREEK.items()}
    name = words_for_letters.get(typed_name, re.sub(r"[\\{}]", "", in_plain_letters(typed_name)))
    return re.sub(r"^([A-Za-z]+)(\d+)$", r"\1_\2", name)


def _is_name(typed_name: str) -> bool:
    name = as_declared(typed_name)
    return bool(DECLARED_NAME.fullmatch(name)) and len(name) <= 20 and name not in _RESERVED_NAMES


def _is_expression(text: str, names: Vocabulary) -> bool:
    try:
        expression(text, names)
    except ParseError:
        return False
    return True


def _chain(text: str, names: Vocabulary) -> Statement:
    """Expressions with equals signs or inequality signs between them."""
    signs = outside_brackets(_INEQUALITY, text)[:_MOST_SIGNS]
    for sign in signs:
        text = text[: sign.start()] + "=".ljust(len(sign[0])) + text[sign.end() :]
    found = sides(text, names)
    continues = found[0] is None
    inequalities = []
    for sign in signs:
        if not text[sign.end() :].strip():
            raise ParseError("Put this sign at the start of the next line.", sign.start())
        position = len(re.findall("==?|≡", text[: sign.end()])) - continues
        meaning = next(plain for plain, pattern in _INEQUALITIES.items() if re.fullmatch(pattern, sign[0]))
        inequalities.append((position, meaning))
    return Statement(
        sides=tuple(side for side in found if side is not None),
        inequalities=tuple(inequalities),
        continues=continues,
        is_continued=found[-1] is None,
    )
