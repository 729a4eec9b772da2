"""Read a derivation's text as numbered lines, each with its expressions and the assumptions that it cites."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import pairwise

from autograder.checking.derivations.citations import assumptions_named
from autograder.checking.derivations.claims_in_words import ANY_LETTER
from autograder.checking.derivations.common_words import DEFINING_WORDS
from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.markup import plain_lines
from autograder.checking.derivations.parser import Vocabulary
from autograder.checking.derivations.passages import Passage, add_passage, read_passages
from autograder.checking.derivations.phrases import in_usual_words
from autograder.checking.derivations.roles import Formula, Role
from autograder.checking.derivations.spelling import DECLARED_NAME
from autograder.checking.derivations.statements import Statement, as_declared, read_statements, with_abbreviations
from autograder.checking.derivations.tokens import ParseError
from autograder.checking.derivations.tree import Kind, Node, names_in, wrap
from autograder.checking.derivations.words import is_made_of_symbols, is_mistyped_name

MAX_LINES = 60

_NAMING = re.compile(r"\s*([^\s=:]+?)\s*:?=")
_BLANK = re.compile(r"\.\.\.|\?")
_NAMES_OF_THE_MODEL = ("H", "e", "Y", "Y_hat", "beta_hat")
_OPERATORS = {
    "mean|expect": Kind.MEAN,
    "variance": Kind.COVARIANCE,
    "trace": Kind.TRACE,
    "transpose": Kind.TRANSPOSE,
    "inverse": Kind.INVERSE,
    "rank": Kind.RANK,
    "gradient": Kind.GRADIENT,
}


@dataclass(frozen=True)
class Line(Statement):
    """One statement of a derivation. Several that were typed as one have the same number."""

    #: Only lines with a formula are counted. A line of words has the number 0.
    number: int
    text: str
    #: The assumptions that its reason cites by label.
    cited: frozenset[str] = frozenset()
    #: Those, and the ones that its reason names in words.
    named: frozenset[str] = frozenset()
    #: The assumptions that it names for the whole proof.
    assumed: frozenset[str] = frozenset()
    #: Whether it still has the dots that the student should replace.
    is_blank: bool = False
    problem: ParseError | None = None
    #: The words to show with it.
    comment: str = ""
    #: The equations that its words quote.
    quoted: tuple[Equation, ...] = ()
    #: The expressions that its words mention.
    mentioned: tuple[Node, ...] = ()
    #: Whether it stands in a sentence, so that it may be only a remark.
    is_in_a_sentence: bool = False
    #: These three are as in `Formula`.
    may_be_general: bool = False
    may_be_false: bool = False
    has_words_on_the_left: bool = False

    def as_words(self) -> "Line":
        """The same line, as a comment."""
        comment = f"{self.text} {self.comment}".strip()
        assumed = self.assumed | self.named | assumptions_named(self.text)
        mentioned = self.sides if self.has_words_on_the_left else ()
        return Line(0, "", comment=comment, assumed=assumed, quoted=self.quoted, mentioned=mentioned)

    def with_left_side(self, left: Node) -> "Line":
        inequalities = tuple((position + 1, sign) for position, sign in self.inequalities)
        return replace(self, sides=(left, *self.sides), inequalities=inequalities, continues=False)


def has_a_step(lines: Sequence[Line]) -> bool:
    return sum(len(line.sides) for line in lines) >= 2 or any(line.is_about_distributions for line in lines)


def read_lines(
    text: str, vocabulary: Vocabulary, ends: Sequence[Node], is_true: Callable[[Equation], bool]
) -> Iterator[Line]:
    """The lines of a derivation, up to and including the first that is blank or cannot be read.

    `ends` are the two expressions that must be shown to be equal, if that is the goal.
    """
    words_for_ends = zip(("LHS", "RHS"), ends, strict=False)
    vocabulary = {**vocabulary, **{word: end for word, end in words_for_ends if word.lower() in _letters(text)}}
    above: list[Line] = []
    number = 1
    follows_equals = False
    text_lines = [in_usual_words(line) for line in plain_lines(text, may_negate_equations=not ends)]
    for passage in _passages(text_lines, vocabulary):
        formula = passage.formula
        if formula and formula.mathematics == "=":
            follows_equals = True
            continue
        lines = [Line(0, "", named=passage.named, assumed=passage.assumed, comment=passage.comment)]
        if formula:
            line = replace(lines[0], number=number, text=formula.typed, cited=passage.cited)
            lines = _with_formula(line, formula, with_abbreviations(vocabulary, above), above, is_true)
        if lines[0].number:
            lines[0] = replace(lines[0], continues=lines[0].continues or (follows_equals and bool(lines[0].sides)))
            follows_equals = lines[-1].is_continued
        for quoted in passage.quoted:
            lines[-1] = _with_quoted(lines[-1], quoted, with_abbreviations(vocabulary, [*above, *lines]))
        if lines[-1].problem or lines[-1].is_blank:
            yield replace(lines[-1], number=number)
            return
        yield from lines
        above += [line for line in lines if line.number]
        number += bool(lines[0].number)


def _letters(text: str) -> str:
    """The text in lower case, with "lhs" for "left-hand side" and "L.H.S.", and likewise on the right."""
    return re.sub(r"(l|r)(?:eft|ight)[- ]hand side", r"\1hs", text.lower().replace(".", ""))


def _passages(text_lines: Sequence[str], vocabulary: Vocabulary) -> list[Passage]:
    """The passages in the order in which to read them. An expression that is split over several lines is joined."""
    names = [word for word in vocabulary if not word.endswith("()")]
    passages: list[Passage] = []
    for i, text_line in enumerate(text_lines):
        if not text_line.strip():
            continue
        if word := _word_used_as_a_name(text_line, text_lines[i + 1 :], names):
            names.append(word)
            text_line = re.sub(r":?=", ":=", text_line, count=1)
        above = next((passage.formula for passage in reversed(passages) if passage.formula), None)
        follows_equals = above is not None and above.mathematics.endswith("=")
        for passage in read_passages(text_line, tuple(names), follows_equals):
            new_name = _new_name(passage.formula, names)
            names += [new_name] if new_name else []
            add_passage(passages, passage, new_name)
        if sum(bool(passage.formula) for passage in passages) > 3 * MAX_LINES:
            break
    return passages


def _word_used_as_a_name(text_line: str, lines_below: Sequence[str], names: Sequence[str]) -> str:
    """The word in a line such as "ratio = U / V", if a formula below has it too. Otherwise it is only a word."""
    naming = re.match(r"\s*(?:[Ll]et )?([A-Za-z][a-z]{2,19})\s*:?=(?!=)", text_line)
    if not naming or is_made_of_symbols(naming[1], tuple(names)):
        return ""
    if get_close_matches(naming[1], names, cutoff=0.8):
        return ""  # more likely a mistyped name
    in_a_formula = re.compile(rf"\b{naming[1]}\s*[~∼/*^]|[/*]\s*{naming[1]}\b")
    return naming[1] if any(map(in_a_formula.search, lines_below)) else ""


def _new_name(formula: Formula | None, names: Sequence[str]) -> str:
    naming = _NAMING.match(formula.mathematics) if formula else None
    word = as_declared(naming[1]) if naming else ""
    is_defined = formula is not None and (formula.role is Role.DEFINITION or len(word.partition("_")[0]) == 1)
    return word if is_defined and DECLARED_NAME.fullmatch(word) and word not in names else ""


def _with_formula(
    line: Line, formula: Formula, names: Vocabulary, above: Sequence[Line], is_true: Callable[[Equation], bool]
) -> list[Line]:
    """A line for each statement of the formula. The last has the comment."""
    if line.number > MAX_LINES:
        problem = ParseError(f"A derivation may have up to {MAX_LINES} lines. Find a shorter proof.", 0)
        return [replace(line, problem=problem)]
    if _BLANK.search(formula.mathematics):
        return [replace(line, is_blank=True) if formula.role is Role.STEP else line.as_words()]
    if ":=" in formula.mathematics:
        mathematics = formula.mathematics.replace(":=", " =")
        formula = replace(formula, mathematics=mathematics, role=Role.DEFINITION, after_word="let")
    if formula.role is not Role.DEFINITION and _reuses_a_letter(formula, names, is_true):
        formula = replace(formula, mathematics=re.sub(r" ?=", ":=", formula.mathematics, count=1))
    elif formula.role is Role.DEFINITION:
        as_equation = _sides_if_readable(formula, names)
        if not as_equation or _gives_a_new_meaning(formula, as_equation, is_true):
            formula = replace(formula, mathematics=re.sub(r" ?=", ":=", formula.mathematics, count=1))
        elif _applies_a_rule(formula, as_equation):
            return [line.as_words()]
    try:
        statements = _statements(formula, names, above)
    except ParseError as problem:
        is_only_words = formula.may_be_false or (formula.has_words_on_the_left and formula.role is not Role.STEP)
        if is_only_words or _is_general_rule(formula, names):
            return [_with_quoted(line.as_words(), formula, names)]
        return [replace(line, problem=problem)]
    line = replace(
        line,
        is_in_a_sentence=formula.role is not Role.STEP,
        may_be_general=formula.may_be_general,
        may_be_false=formula.may_be_false,
        has_words_on_the_left=formula.has_words_on_the_left,
    )
    lines = [replace(line, **vars(statement)) for statement in statements]
    return [*(replace(earlier, comment="") for earlier in lines[:-1]), lines[-1]]


def _statements(formula: Formula, names: Vocabulary, above: Sequence[Statement] = ()) -> list[Statement]:
    first, *others = read_statements(formula.mathematics, names, above)
    if first == Statement(continues=True, is_continued=True):
        raise ParseError("The line ends too soon.", len(formula.typed))
    operator = next((kind for words, kind in _OPERATORS.items() if re.search(words, formula.operator)), None)
    if operator and first.sides and not first.is_about_distributions:
        first = replace(first, sides=(wrap(operator, first.sides[0]), *first.sides[1:]))
    return [first, *others]


def _equations_if_readable(formula: Formula, names: Vocabulary) -> list[Statement]:
    """Its statements that are only chains of equalities."""
    with suppress(ParseError):
        statements = _statements(formula, names)
        if not any(part.abbreviation or part.inequalities or part.is_about_distributions for part in statements):
            return statements
    return []


def _sides_if_readable(formula: Formula, names: Vocabulary) -> list[Node]:
    return [side for statement in _equations_if_readable(formula, names) for side in statement.sides]


def _gives_a_new_meaning(formula: Formula, sides: Sequence[Node], is_true: Callable[[Equation], bool]) -> bool:
    """For "Let H = ...", where the exercise has an H. It may only recall what H is."""
    if formula.after_word not in DEFINING_WORDS or sides[0].kind not in (Kind.NAME, Kind.ABBREVIATION):
        return False
    if sides[0].text in _NAMES_OF_THE_MODEL and formula.after_word not in ("let", "define"):
        return False
    return sides[0].kind is Kind.ABBREVIATION or len(sides) < 2 or not is_true(Equation(*sides[:2]))


def _reuses_a_letter(formula: Formula, names: Vocabulary, is_true: Callable[[Equation], bool]) -> bool:
    """For "W = SSE / sigma^2 ~ ...", where the exercise's W is short for a fixed matrix. It must be a new name."""
    naming = re.match(r"([A-Z])\s*=(?!=)", formula.mathematics)
    if not naming or naming[1] not in names or names[naming[1]].kind is not Kind.ABBREVIATION:
        return False
    try:
        old, new = _statements(formula, names)[0].sides[:2]
    except (ParseError, ValueError):
        return False
    old_is_fixed, new_is_fixed = (is_true(Equation(side, wrap(Kind.MEAN, side))) for side in (old, new))
    return old_is_fixed and not new_is_fixed and is_true(Equation(new, new))


def _applies_a_rule(formula: Formula, sides: Sequence[Node]) -> bool:
    """Whether it gives a value to a letter of a general rule, as in "with A = W", though the exercise has an A too."""
    letter = sides[0].text
    is_of_the_model = letter in _NAMES_OF_THE_MODEL and formula.after_word != "with"
    return len(letter) == 1 and len(sides) == 2 and not is_of_the_model


def _is_general_rule(formula: Formula, names: Vocabulary) -> bool:
    """Whether it is a rule such as Var(AU) = A Var(U) A', with letters that the exercise does not have."""
    try:
        statement, *_ = _statements(formula, {**ANY_LETTER, **names})
    except ParseError:
        return False
    if formula.role is Role.STEP:
        return False
    if statement.is_about_distributions:
        return formula.may_be_general
    # A letter that is on one side only is more likely a slip of the finger.
    new_letters = Counter(letter for side in statement.sides for letter in names_in(side) - set(names))
    has_only_new_letters = names_in(*statement.sides).isdisjoint(names)
    return has_only_new_letters or (formula.may_be_general and max(new_letters.values(), default=0) > 1)


def _with_quoted(line: Line, formula: Formula, names: Vocabulary) -> Line:
    """The line with a formula from its words. That may be in any notation, but must not have a mistyped name."""
    statements = _equations_if_readable(formula, names)
    if formula.role is Role.MENTION:
        return replace(
            line, mentioned=(*line.mentioned, *(part.sides[0] for part in statements if len(part.sides) == 1))
        )
    if not statements and not line.problem:
        for word in re.finditer(r"[A-Za-z]+", formula.mathematics):
            if is_mistyped_name(word[0]):
                problem = ParseError(f"`{word[0]}` is not a name in this exercise. Check its spelling.", word.start())
                return Line(line.number, formula.typed, problem=problem)
    if formula.may_be_false:
        return line
    equations = [Equation(*pair) for part in statements for pair in pairwise(part.sides)]
    return replace(line, quoted=(*line.quoted, *equations))
