"""Say what part a formula plays in a proof, from the words round it."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from autograder.checking.derivations.claims_in_words import PRONOUN, is_about_a_matrix
from autograder.checking.derivations.common_words import (
    DEFINING_WORDS,
    LINKING_WORDS,
    REASON_WORDS,
    RESULT_WORDS,
    RULE_WORDS,
    first_word,
    words_in,
)

_SIGN_OF_A_CLAIM = r"[~∼](?!\s*\()|\\sim\b|[⊥⟂⫫]|\\(?:perp|indep)\b|_\|\|?_"
#: What makes a formula a statement.
SIGN = re.compile(rf"(?<![!<>])=|[≡≥≤⩾⩽]|[<>]=|\\[gl]eq?(?:slant)?\b|{_SIGN_OF_A_CLAIM}")
_LINK = re.compile("|".join([*LINKING_WORDS, r"\w+ing", "is"]))
_CONDITION = re.compile(
    r"(?i)\b(?:if|when|whenever|unless|whether|si|wenn)\s+(?!we\b|you\b|(?-i:I)\b|the\b|A[1-5]|H_?0)|\bwould\b"
)
_DENIAL_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|cannot|no longer|never|false|wrong|instead of|rather than)|n['’]t)\b[^,:]*$"
)
_DENIAL_AFTER = re.compile(
    r"(?i)\s*(?:(?:is|would be) (?:false|wrong|not|no longer)|does(?: not|n['’]t)|no longer|fails)\b"
)
_HYPOTHESIS = re.compile(r"(?:H_?\{?[0₀]\}?\s*(?::|says(?: that)?|is|means)|hypothesis(?: is| says)?(?: that|:)?)\s*$")
_FOR_ANY = re.compile(r"(?i)\b(?:for (?:a|an|any|all|every|each|fixed|constant)|in general|holds|always|when)\b")
_EQUALS_IN_WORDS = re.compile(
    r"(?i)(?:\b(?P<pronoun>which|this|that|it)\s+(?:\w+\s+)?)?"
    r"\b(?:(?P<is>is|gives(?: us)?|leaves|yields)|equals|becomes"
    r"|is equal to|(?:simplifies|reduces|collapses) to)(?: (?:just|exactly|simply|precisely))?[\s:]*$"
)
_OPERATOR_IN_WORDS = re.compile(
    r"(?i)\b(mean|expectation|expected value|(?:co)?variance(?: matrix)?|trace|transpose|inverse|rank|gradient) of\s*$"
)


class Role(Enum):
    #: Part of the proof.
    STEP = auto()
    #: An equation in a sentence. It is part of the proof only if the proof needs it.
    STATEMENT = auto()
    #: Quoted as the reason for a step, as in "since X'e = 0".
    REASON = auto()
    #: Gives something a name, as in "Let A = X'X".
    DEFINITION = auto()
    #: An expression in a sentence, as in "Start from Var(Y)".
    MENTION = auto()


@dataclass(frozen=True)
class Formula:
    typed: str
    #: The same, with spaces in place of layout and remarks, so that each character keeps its position.
    mathematics: str
    role: Role
    #: The words in and after it, up to the next formula that is part of the proof.
    comment: str = ""
    #: Whether it may be a general rule, whose letters are not those of the exercise.
    may_be_general: bool = False
    #: Whether the words do not assert it, as in "if X'X = I".
    may_be_false: bool = False
    #: Whether it is about a distribution or an independence.
    is_a_claim: bool = False
    #: Whether words stand for its left side, as in "the cross term = 0" and "which equals 0".
    has_words_on_the_left: bool = False
    #: Words that apply to its left side, such as "variance" in "the variance of Y = ...".
    operator: str = ""
    #: The word before it, in lower case.
    after_word: str = ""


@dataclass(frozen=True)
class Place:
    """Where a formula stands in its sentence."""

    #: The text before it, back to the previous statement or the start of the sentence.
    lead: str
    #: The rest of the sentence.
    tail: str
    #: The previous statement in the sentence.
    previous: Formula | None
    is_first_in_line: bool
    #: Whether an equals sign ends the formula before it.
    follows_equals: bool
    #: Whether `lead` has an expression in it.
    follows_a_mention: bool
    follows_an_arrow: bool
    #: Whether a comma or a line break comes between it and the previous statement.
    follows_a_mark: bool


def with_role(formula: Formula, place: Place, is_claim_in_words: bool, has_other_words: bool) -> Formula:
    """`is_claim_in_words` is for formulas such as "U and V are independent" and "H is idempotent"."""
    text = formula.mathematics
    is_a_property = is_claim_in_words and is_about_a_matrix(text)
    formula = replace(formula, is_a_claim=is_claim_in_words != is_a_property or bool(re.search(_SIGN_OF_A_CLAIM, text)))
    if not has_other_words and place.is_first_in_line and not is_a_property:
        return formula
    if text != "=" and not re.search(r"\w|\.\.\.", text):
        return replace(formula, role=Role.MENTION)
    if not is_claim_in_words and not SIGN.search(text):
        return _as_expression(formula, place)
    if SIGN.match(text):
        return _as_continuation(formula, place)
    lead_words = words_in(place.lead)
    role = _role_of_statement(text, place)
    operator = _OPERATOR_IN_WORDS.search(place.lead)
    has_a_pronoun = bool(PRONOUN.match(text)) and "independent" in text  # it may mean other things than we suppose
    is_only_a_part = not operator and lead_words[-1:] in (["of"], ["in"])  # as in "each entry of Var(Y) = ..."
    continues_a_list = role is Role.DEFINITION and place.previous is not None and set(lead_words) <= {"and"}
    return replace(
        formula,
        role=role,
        may_be_general=not RULE_WORDS.isdisjoint(lead_words) or bool(_FOR_ANY.search(place.tail)),
        may_be_false=_is_not_asserted(place) or is_only_a_part or has_a_pronoun,
        operator=operator[1].lower() if operator else "",
        after_word=place.previous.after_word if continues_a_list and place.previous else "".join(lead_words[-1:]),
    )


def _is_not_asserted(place: Place) -> bool:
    follows_a_condition = place.previous is not None and place.previous.may_be_false
    has_a_condition = bool(_CONDITION.search(place.lead) or _CONDITION.match(place.tail.lstrip(" ,")))
    since_result_word = re.split(r"(?i)\b(?:so|but|hence|thus|therefore|and)\b", place.lead)[-1]
    is_denied = bool(_DENIAL_BEFORE.search(since_result_word) or _DENIAL_AFTER.match(place.tail))
    return follows_a_condition or has_a_condition or is_denied


def _role_of_statement(text: str, place: Place) -> Role:
    lead_words = words_in(place.lead)
    previous = place.previous
    if re.match(r"[ijkl]\s*[=<>≤≥]|1\s*(?:<=|≤)", text) or _HYPOTHESIS.search(place.lead):  # as in "for i = 1"
        return Role.MENTION
    continues_a_list = previous is not None and set(lead_words) <= {"and"}
    if re.match(r"[\w\\{}\u0300-\u036f]+\s*:?=", text):
        is_defining = not DEFINING_WORDS.isdisjoint(lead_words[-3:]) or lead_words[-1:] in (["where"], ["with"])
        if is_defining or (previous and continues_a_list and previous.role is Role.DEFINITION):
            return Role.DEFINITION
    is_about_what_precedes = bool(PRONOUN.match(text)) and REASON_WORDS.isdisjoint(lead_words[-1:])
    if previous is None or is_about_what_precedes or place.follows_an_arrow or _has_result_word(place.lead):
        return Role.STATEMENT
    if continues_a_list and previous.role is Role.REASON:
        return Role.REASON
    is_another_result = set(lead_words) <= LINKING_WORDS and (bool(lead_words) or place.follows_a_mark)
    # In "Since H X = X, by A1 we see that ...", the reason has come first.
    follows_its_reason = previous.role is Role.STATEMENT and previous.after_word in REASON_WORDS
    return Role.STATEMENT if is_another_result or follows_its_reason else Role.REASON


def _as_continuation(formula: Formula, place: Place) -> Formula:
    """For a formula that begins with its sign. It continues the chain, unless words are its left side."""
    last_word = re.search(r"([a-z]+)\s*$", place.lead.lower())
    if not last_word or _LINK.fullmatch(last_word[1]):
        return formula
    is_in_a_reason = place.previous is not None and not _has_result_word(place.lead)
    role = Role.REASON if is_in_a_reason else Role.STATEMENT
    return replace(formula, role=role, has_words_on_the_left=True, may_be_false=True)


def _as_expression(formula: Formula, place: Place) -> Formula:
    """For a formula that has no sign."""
    text = formula.mathematics
    if place.follows_equals and (place.previous or place.is_first_in_line):
        return formula
    if place.previous and place.previous.role is Role.STEP and re.match(r"\+\s*\S", text):
        return formula  # more terms of the step
    if place.is_first_in_line and not words_in(place.lead):
        next_word = first_word(place.tail.lstrip(" ,"))
        is_followed_by_a_reason = not next_word or next_word in REASON_WORDS
        if is_followed_by_a_reason or text[0] in "+-−" or "..." in text:
            return formula
    verb = _EQUALS_IN_WORDS.search(place.lead)
    ends_its_clause = first_word(place.tail) in {"", "and", "which", *REASON_WORDS}
    if verb and verb["pronoun"] and ends_its_clause and not place.follows_a_mention:
        return replace(
            formula,
            typed=f"= {formula.typed}",
            mathematics=f"= {text}",
            role=Role.STATEMENT,
            may_be_false=bool(verb["is"]) or _is_not_asserted(place),
            has_words_on_the_left=True,
        )
    return replace(formula, role=Role.MENTION)


def _has_result_word(lead: str) -> bool:
    """Whether the words announce a result, and not a reason."""
    signals = [word for word in words_in(lead) if word in RESULT_WORDS | REASON_WORDS]
    return bool(signals) and (signals[-1] in RESULT_WORDS or (signals[0] in RESULT_WORDS and "since" not in signals))
