"""Tell the words of a line from its mathematics. A mistyped name counts as mathematics, so that it is reported."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum, auto
from functools import lru_cache

from autograder.checking.derivations.common_words import (
    ARITHMETIC_WORDS,
    COMMON_WORDS,
    LINKING_WORDS,
    OPERATOR_WORDS,
    REASON_WORDS,
)
from autograder.checking.derivations.spelling import GREEK, pattern
from autograder.checking.derivations.tokens import ParseError, tokens

#: Where something starts and ends in a line.
Span = tuple[int, int]

_SIZE = r"(?:[1npq]|\(p\s?\+\s?1\))"
#: Words that have digits or full stops in them.
_LABEL = (
    r"(?<![\w\\])(?:[Aa][1-5](?:\s?[-–/+&]?\s?[Aa][1-5]|[-–/+&,][1-5])*|\d+(?:st|nd|rd|th)|H(?:_?\{?[0₀]\}?|o)"
    rf"|{_SIZE}\s?[x×]\s?{_SIZE}|b/c|w/o?|N\.B\.?|P\.S\.?"
    r"|(?i:(?:assumption|eq|eqn|equation|exercise|fact|lecture|lemma|line|part|property|ps|result|rule|section|set|step"
    r"|theorem)s?\.?\s?\(?\d+(?:\.\d+)?\)?|i\.e\.|e\.g\.|w\.r\.t\.?|q\.e\.d\.?|i\.i\.d\.?|s\.t\.|d\.h\.))(?!\w)"
)
_LATIN = "[A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ]"
#: Greek words, Cyrillic, the alphabets from Armenian to Khmer, and Chinese, Japanese and Korean.
_OTHER_SCRIPT = r"[Α-ω]*[ά-ίόύώ][Α-ώ]*|[Ѐ-ӿ]{2,}|[а-я]|[\u0530-\u17ff]+|[\u3040-\u9fff\uac00-\ud7af]+"
_RUN = re.compile(
    rf"(?P<label>{_LABEL})|(?P<other_script>{_OTHER_SCRIPT})"
    rf"|\b(?:[CcDdJjLlNnSs]|qu)['’][a-zé]{{2,}}|{_LATIN}{{2,}}(?:n['’]t|['’](?:s|ll|re|ve))\b|{_LATIN}+"
)
_JOINED_TO_WHAT_IS_BEFORE = re.compile(r"(?:[\\\dα-ωᵀ⁻¹²]|[_^]\s*\{?\s*|[A-Za-z)]\.|[\w)\]]['’′])$")
_JOINED_TO_WHAT_IS_AFTER = re.compile(r"[_^\dα-ωᵀ⁻²'’′\u0300-\u036f]|\.[A-Za-z]|\*\*|[(\[{]")
_SPELLED_NAMES = [*GREEK, "epsilon", "varepsilon", "betahat", "yhat", "var", "cov", "inv", "sqrt", "grad"]
_OPERATORS = tuple("=+-−–*/@·⋅×^~")
#: An unknown word of this length is not a short name for something, as `err` or `coef` might be.
_LONG = 6
#: What the typed text has where the writer left a space on purpose.
GAP = re.compile(r"\s\s|\t|\\q?quad|&&|\\text|\$")


class _Look(Enum):
    """What a run of letters seems to be, before its neighbours are considered."""

    COMMON_WORD = auto()
    OTHER_WORD = auto()
    #: Such as `We`, which may be W times e.
    WORD_OR_PRODUCT = auto()
    #: Such as `trace`.
    WORD_OR_OPERATOR = auto()
    #: Such as `betta`.
    MISTYPED_NAME = auto()
    MATHEMATICS = auto()


@dataclass(frozen=True)
class _Neighbours:
    """The text on each side of a run of letters, and the nearest word if nothing but spaces is in between."""

    before: str
    after: str
    previous_word: str
    next_word: str
    follows_a_gap: bool

    @property
    def follows_an_operator(self) -> bool:
        return self.before.endswith(_OPERATORS)

    @property
    def follows_a_formula(self) -> bool:
        return bool(self.before) and self.before[-1] not in ",;:.!?([{" and not self.previous_word

    @property
    def ends_a_clause(self) -> bool:
        return not self.after or self.after[0] in ",;:.!?)]"


def word_spans(text: str, typed: str, names: tuple[str, ...]) -> list[Span]:
    """Where the words are. `text` is `typed` with spaces in place of layout, and commas in place of dashes."""
    runs = list(_RUN.finditer(text))
    looks = [_look_in_place(run, text, names) for run in runs]
    spans: list[Span] = []
    for i, (run, look) in enumerate(zip(runs, looks, strict=True)):
        if look is _Look.MATHEMATICS and run[0] not in ("a", "A", "I", "y"):
            continue
        before = text[: run.start()].rstrip()
        # A hyphen, a slash or a plus sign may join two words.
        follows_a_word = bool(spans) and not text[spans[-1][1] : run.start()].strip(" -–/+")
        has_next = i + 1 < len(runs) and not text[run.end() : runs[i + 1].start()].strip(" ").strip("-")
        neighbours = _Neighbours(
            before=before,
            after=text[run.end() :].strip(),
            previous_word=text[slice(*spans[-1])].lower() if follows_a_word else "",
            next_word=runs[i + 1][0] if has_next and looks[i + 1] is not _Look.MATHEMATICS else "",
            follows_a_gap=bool(GAP.search(typed, len(before), run.start())),
        )
        if _is_word(run[0], look, neighbours, names):
            spans.append(run.span())
    return spans


def _is_word(run: str, look: _Look, near: _Neighbours, names: tuple[str, ...]) -> bool:
    word = run.lower()
    if near.follows_an_operator and not near.previous_word:
        return near.before.endswith("=") and (word in REASON_WORDS or bool(re.match(_LABEL, run)))
    touches_a_formula = near.follows_a_formula and not near.follows_a_gap
    if touches_a_formula and word in ARITHMETIC_WORDS and near.next_word not in ("of", "rule", "cancels", "is"):
        return False
    precedes_an_operator = near.after.startswith(tuple("=+*@·^"))
    match look:
        case _Look.COMMON_WORD:
            return True
        case _Look.WORD_OR_PRODUCT:
            is_among_words = bool(near.next_word or near.previous_word) or not near.follows_a_formula
            return run.islower() or (is_among_words and not precedes_an_operator and bool(near.after))
        case _Look.WORD_OR_OPERATOR:
            if word.startswith("one"):
                return bool(near.previous_word or near.next_word) and not near.follows_a_formula
            is_a_noun = bool(near.previous_word) and near.previous_word not in LINKING_WORDS
            return is_a_noun or bool(near.next_word) or near.ends_a_clause
        case _Look.MISTYPED_NAME:
            is_among_words = bool(near.previous_word or near.next_word) and not near.follows_a_formula
            return is_among_words and not precedes_an_operator
        case _Look.MATHEMATICS:
            return _is_a_word_of_one_letter(run, near, names)
    if not near.follows_a_formula:
        return True
    if precedes_an_operator and not near.follows_a_gap:
        return False
    begins_a_phrase = bool(near.next_word) and near.next_word.lower() not in REASON_WORDS
    could_be_a_factor = not near.ends_a_clause and not near.next_word and "=" not in near.after
    is_like_a_name = len(run) < _LONG and run.isascii()
    return near.follows_a_gap or begins_a_phrase or not (is_like_a_name or could_be_a_factor)


def _is_a_word_of_one_letter(letter: str, near: _Neighbours, names: tuple[str, ...]) -> bool:
    """For "a" and "I", and for the Spanish "y"."""
    is_a_name = letter in ("I", "y", *names)
    if near.next_word:
        begins_a_phrase = letter == "a" and near.follows_a_gap and near.next_word not in REASON_WORDS
        is_a_factor = near.follows_a_formula and is_a_name and not begins_a_phrase
        return not is_a_factor and not near.before.endswith(("_", "^", "\\"))
    comes_before_a_formula = bool(near.previous_word) and near.after[:1].isalpha() and near.after[0] not in "yYT"
    return comes_before_a_formula and (letter == "y" or (letter == "a" and not is_a_name))


def _look_in_place(run: re.Match[str], text: str, names: tuple[str, ...]) -> _Look:
    if run.lastgroup:
        return _Look.COMMON_WORD
    start, end = run.span()
    if len(run[0]) == 1 or _JOINED_TO_WHAT_IS_BEFORE.search(text, max(start - 20, 0), start):
        return _Look.MATHEMATICS
    if joined := _JOINED_TO_WHAT_IS_AFTER.match(text, end):
        only_lacks_a_space = joined[0] == "(" and _look(run[0], names) is _Look.COMMON_WORD
        return _Look.COMMON_WORD if only_lacks_a_space else _Look.MATHEMATICS
    if run[0] in ("hat", "tilde", "bar"):
        spelled_out = (match for name in names if run[0] in name for match in pattern(name).finditer(text))
        if any(match.start() <= start and end <= match.end() for match in spelled_out):
            return _Look.MATHEMATICS
    return _look(run[0], names)


@lru_cache(maxsize=4096)
def _look(run: str, names: tuple[str, ...]) -> _Look:
    word = run.lower()
    if word in OPERATOR_WORDS:
        return _Look.WORD_OR_OPERATOR
    has_the_case_of_a_word = run[1:].islower()
    if is_made_of_symbols(run, names):
        return _Look.WORD_OR_PRODUCT if word in COMMON_WORDS and has_the_case_of_a_word else _Look.MATHEMATICS
    if word in COMMON_WORDS and (has_the_case_of_a_word or len(run) > 2):
        return _Look.COMMON_WORD
    is_a_short_product = len(run) <= 3 and run[0].isupper() and run[0] in names
    if not has_the_case_of_a_word or is_a_short_product or (run.isascii() and not re.search("[aeiouy]", word)):
        return _Look.MISTYPED_NAME
    return _Look.MISTYPED_NAME if get_close_matches(word, _SPELLED_NAMES, cutoff=0.75) else _Look.OTHER_WORD


def is_made_of_symbols(run: str, names: tuple[str, ...]) -> bool:
    try:
        return tokens(run, names)[0].kind != "bare T"
    except ParseError:
        return False


def is_mistyped_name(run: str) -> bool:
    """Whether the letters are nearly, but not quite, a name such as beta."""
    return run.islower() and run not in _SPELLED_NAMES and bool(get_close_matches(run, GREEK, cutoff=0.8))
