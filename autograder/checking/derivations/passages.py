"""Cut a derivation's text into passages, each with one formula or none, and with the words that belong to it."""

import re
from dataclasses import dataclass, field, replace

from autograder.checking.derivations.citations import assumptions_named, citations
from autograder.checking.derivations.common_words import DEFINING_WORDS, LINKING_WORDS, REASON_WORDS, RULE_WORDS
from autograder.checking.derivations.roles import SIGN, Formula, Role
from autograder.checking.derivations.sentences import read_sentences

#: Where a comment begins that is never read as mathematics.
_COMMENT_SIGN = re.compile(r"#|//|(?<![%*])%(?!\*%)|\\tag\b")
#: The words after a formula that give its reason. Any later words may be about the next step.
_REASON = re.compile(
    rf"(?i)(?:[(\[{{∵]|A[1-5]|(?:{'|'.join(REASON_WORDS - {'under', 'for'})})\b)"
    r".*?(?=\.\s|\b(?:so|now|next|then|hence|therefore|thus)\b|$)"
)


@dataclass
class Passage:
    #: None if the passage has only words.
    formula: Formula | None
    #: The words to show.
    comment: str = ""
    #: The assumptions that its reason cites by label.
    cited: frozenset[str] = frozenset()
    #: Those, and the ones that its reason names in words.
    named: frozenset[str] = frozenset()
    #: The assumptions that are named outside any reason. They count for every step of the proof.
    assumed: frozenset[str] = frozenset()
    #: The formulas in its words.
    quoted: list[Formula] = field(default_factory=list)
    #: What its reason says that a distribution or an independence follows from. These are read first, as lines.
    premises: list["Passage"] = field(default_factory=list)


def read_passages(text_line: str, names: tuple[str, ...], follows_equals: bool) -> list[Passage]:
    sign = _COMMENT_SIGN.search(text_line)
    typed, after_sign = (text_line[: sign.start()], text_line[sign.start() :]) if sign else (text_line, "")
    sentences = read_sentences(typed.strip(), names, follows_equals)
    opening = Passage(None, _worth_showing(sentences.opening), assumed=assumptions_named(sentences.opening))
    passages = [opening]
    for formula in sentences.formulas:
        if formula.role is Role.REASON and _is_a_premise(formula, passages[-1].formula):
            passages[-1].premises.append(Passage(replace(formula, role=Role.STATEMENT, may_be_general=True)))
        elif formula.role in (Role.REASON, Role.MENTION):
            passages[-1].quoted.append(formula)
        else:
            passages.append(_with_reason(formula))

    if len(passages) == 1:
        opening.assumed |= assumptions_named(after_sign)
    elif len(passages) == 2:
        passages[1].cited |= citations(after_sign)
    named = assumptions_named(after_sign).union(*(passage.named for passage in passages))
    for passage in passages:
        for part in (passage, *passage.premises):
            part.named = named
    return passages if opening.comment or opening.assumed or opening.quoted else passages[1:]


def _worth_showing(comment: str) -> str:
    """Nothing, if the comment is only a word such as "So" or "Let"."""
    is_only_a_link = set(re.findall(r"\w+", comment.lower())) <= {*LINKING_WORDS, *DEFINING_WORDS, "where"}
    return "" if is_only_a_link else comment


def _is_a_premise(reason: Formula, step: Formula | None) -> bool:
    return not reason.has_words_on_the_left and (reason.is_a_claim or (step is not None and step.is_a_claim))


def _with_reason(formula: Formula) -> Passage:
    match = _REASON.match(formula.comment)
    reason = match[0] if match and formula.role is not Role.DEFINITION else ""
    # A statement such as "Y = X beta + eps by A1" is made so that later steps can use it.
    for_this_step_only = assumptions_named(reason) if formula.role is Role.STEP else frozenset()
    return Passage(
        formula,
        _worth_showing(formula.comment),
        cited=citations(reason),
        named=assumptions_named(reason),
        assumed=assumptions_named(formula.comment) - for_this_step_only,
    )


def add_passage(passages: list[Passage], passage: Passage, new_name: str) -> None:
    """Put a passage where it must be read. `new_name` is the name that it defines, if any."""
    if passages and (whole := _joined(passages[-1], passage)):
        passages[-1] = whole
        return
    is_defined_late = bool(new_name) and passage.formula is not None and passage.formula.role is Role.DEFINITION
    place = _first_use(new_name, passages) if is_defined_late else len(passages)
    passages.insert(place, passage)
    # A premise must not come between the lines of a chain.
    while place > 0 and ((formula := passages[place].formula) is None or SIGN.match(formula.mathematics)):
        place -= 1
    passages[place:place] = passage.premises


def _first_use(word: str, passages: list[Passage]) -> int:
    """Where to put a definition such as "where A = ...", which may follow the step that uses it."""
    for place in reversed(range(len(passages))):
        formula = passages[place].formula
        if formula and formula.role is not Role.DEFINITION:
            is_used = formula.after_word not in RULE_WORDS and re.search(rf"{word}(?!ar|ov)", formula.mathematics)
            return place if is_used else len(passages)
    return len(passages)


def _joined(above: Passage, below: Passage) -> Passage | None:
    """The two as one passage, if they hold the two parts of one expression."""
    if not above.formula or not below.formula or SIGN.search(below.formula.mathematics) or below.formula.is_a_claim:
        return None
    first, second = above.formula.mathematics, below.formula.mathematics
    is_split = second[0] in "+-−" or first[-1] in "+-−*@" or first.count("(") > first.count(")")
    if not is_split:
        return None
    typed = f"{above.formula.typed} {below.formula.typed}"
    return Passage(
        replace(above.formula, typed=typed, mathematics=f"{first} {second}"),
        f"{above.comment} {below.comment}".strip(),
        cited=above.cited | below.cited,
        named=above.named | below.named,
        assumed=above.assumed | below.assumed,
        quoted=above.quoted + below.quoted,
        premises=below.premises,
    )
