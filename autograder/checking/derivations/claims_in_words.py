"""Find the claims that are made partly in words, such as "U and V are independent", so that they stay whole."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import takewhile

from autograder.checking.derivations.common_words import RESULT_WORDS
from autograder.checking.derivations.distributions.claims import Distribution, Family
from autograder.checking.derivations.spelling import GREEK
from autograder.checking.derivations.statements import Statement, read_statements
from autograder.checking.derivations.tokens import ParseError
from autograder.checking.derivations.tree import ONE, name
from autograder.checking.derivations.words import Span

#: A general rule may use any of these as names.
ANY_LETTER = {letter: name(letter) for letter in [*string.ascii_letters, *GREEK] if letter not in "EIT"}
PRONOUN = re.compile(r"(?i)(?:they|these|the two|which|it|this|that|independent)\b")

_PROPERTY = r"symmetric|idempotent|projection"
_KEY_WORD = re.compile(
    r"(?i)~|∼|\\sim|\bind|uncorrelated|normal|gaussian|distribut|follows|chi|χ"
    rf"|\b(?:is|has) (?:an? )?[NtF]\b|{_PROPERTY}"
)
#: The words that a claim may have in it.
_CLAIM_WORD = re.compile(
    r"(?i)is|are|and|an?|of|from|with|on|the|as|like|according|to|has|follows|they|these|this|that|two|which|it|each|one"
    r"|an?other|also|mutually|statistically|ind(?:ep(?:endent(?:ly)?)?|pt)?|uncorrelated|jointly|multivariate"
    r"|normal(?:ly)?|mvn|random|variable"
    r"|gaussian|standard|distribut(?:ed|ion)|chi|sq(?:uared?)?|student(?:['’]s)?|degrees?|freedom|do?f|mean|matrix"
    rf"|(?:co)?variance|i\.?i\.?d\.?|orthogonal|trace|rank|{_PROPERTY}"
)
_BEFORE_AN_OBJECT = re.compile(r"(?i)\b(?:of|on|in|by|from|to|with|through|given|only|involves?|uses?|contains?)\s*$")
_MOST_PIECES = 24
#: Stands in for the lines above, to which "they" refers.
_TWO_SUBJECTS = [Statement(sides=(ONE,), distributions=(Distribution(Family.T, (ONE,)),))] * 2


def claim_spans(text: str, formulas: Sequence[Span], words: Sequence[Span], names: Sequence[str]) -> Iterator[Span]:
    """From each formula or pronoun, the longest stretch that has words and can be read as a claim."""
    if not _KEY_WORD.search(text):
        return
    # A name may be defined on this very line, so any letter of its formulas counts as one.
    letters = " ".join(text[start:end] for start, end in formulas)
    new_names = [word for word in (*ANY_LETTER, "T") if re.search(rf"(?<![a-z]){word}(?![a-z])", letters)]
    vocabulary = {word: name(word) for word in (*new_names, *names)}
    pieces = sorted([*formulas, *words])
    formula_spans = set(formulas)
    covered = 0
    for i, (start, first_end) in enumerate(pieces):
        if start < covered or not _may_begin_a_claim(text, start, first_end, (start, first_end) in formula_spans):
            continue
        possible = takewhile(
            lambda piece: piece in formula_spans or _CLAIM_WORD.fullmatch(text, *piece), pieces[i : i + _MOST_PIECES]
        )
        stretch = list(possible)
        for _, end in reversed(stretch):
            excerpt = text[start:end]
            has_words = any(piece[0] < end and piece not in formula_spans for piece in stretch)
            if not has_words or not _KEY_WORD.search(excerpt) or re.search(r"\b(?:with|on|the|and)$", excerpt):
                continue
            try:
                statements = read_statements(excerpt, vocabulary, _TWO_SUBJECTS)
            except ParseError:
                continue
            if statements[-1].is_about_distributions or re.search(f"uncorrelated|{_PROPERTY}", excerpt):
                yield start, end
                covered = end
                break


def is_about_a_matrix(claim: str) -> bool:
    return bool(re.search(_PROPERTY, claim))


def _may_begin_a_claim(text: str, start: int, end: int, is_a_formula: bool) -> bool:
    if is_a_formula:
        if re.match(r"[\s)]*,", text[end:]) and _BEFORE_AN_OBJECT.search(text[:start]):
            return False  # as in "since Z depends only on U, Z and V are independent"
        is_only_an_equation = "=" in text[start:end] and not _KEY_WORD.search(text[start:end])
        return not is_only_an_equation or bool(re.match(r"\s+(?:is|has|follows)\b", text[end:]))
    if text.startswith("independent", start):  # as in "and hence independent"
        return not RESULT_WORDS.isdisjoint(text[:start].lower().split()[-2:])
    return bool(PRONOUN.match(text, start))
