"""Find the formulas in a line that may also have words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.checking.derivations.claims_in_words import claim_spans
from autograder.checking.derivations.common_words import REASON_WORDS, VERBS, first_word
from autograder.checking.derivations.roles import SIGN, Formula, Place, Role, with_role
from autograder.checking.derivations.tokens import without_layout
from autograder.checking.derivations.words import GAP, Span, word_spans

_ARROW = (
    r"<?(?:==?|--?)>|<--?(?=\s)|[⇒⟹⇔⟺→⟶←⇐∴]"
    r"|\\(?:(?:Long)?[Rr]ightarrow|(?:Longl|L)eftrightarrow|implies|iff|therefore|to)\b"
)
_END_OF_PROOF = r"[□∎■◻◼▪✓✔✅☐]|\\(?:(?:black)?square|qed(?:here)?|Box|checkmark)\b|[:;]-?\)"
#: A single dash is a minus sign, unless a phrase follows it.
_DASH = (
    r"—|(?<=\s)--+(?=\s)|(?<=\s)[-–](?=\s+(?:A[1-5]\b|(?i:as|because|by|from|since|so|using|which|definition|symmetry)\b"
    r"|[A-Za-z]{7,}(?:ent|ic|ity|ing|ion|ce)\b|(?:[A-Za-z]{2,} ){2}[a-z]{2,}\b(?<!eps)(?<!beta)))"
)
#: Dots that lead from a step to its reason.
_LEADER = r"(?<=[\w)\]'] )\.{3,}(?=\s*(?:\(|A[1-5]|[a-z]{2}))"
_SEPARATOR = re.compile(rf"{_ARROW}|{_END_OF_PROOF}|{_DASH}|{_LEADER}|∵|\\because|[\"“”«»。、¿¡]")
#: These end a formula only if they are outside its brackets.
_PUNCTUATION = re.compile(r"[,;]|:(?!=)|!(?!=)|(?<![.\s])\s*\.(?![\w.])|\\\\")
_SENTENCE_END = re.compile(r"(?<!\.\w)[.!?](?:\s|$)|[。;]")
#: As in "tr(H) equals p + 1".
_EQUALS = re.compile(
    r"(?<=\s)(?:equals|is equal to)(?=\s)(?!.*\b(?:times|minus|plus|over|transposed?|inverse|squared)\b)"
)


@dataclass(frozen=True)
class Sentences:
    """One line of text."""

    #: The words before the first formula that is part of the proof.
    opening: str
    formulas: list[Formula]


def read_sentences(
    typed: str, names: tuple[str, ...], follows_equals: bool = False, is_a_remark: bool = False
) -> Sentences:
    """`follows_equals` says that the line above ends with `=`, and `is_a_remark` that this text was in brackets."""
    plain = without_layout(typed, keep_line_breaks=True)
    text = _SEPARATOR.sub(lambda match: ",".ljust(len(match[0])), plain)
    words = word_spans(text, typed, names)
    remarks = _remarks_in_brackets(text, typed, words)
    if is_a_remark:  # brackets within brackets are only shown
        text, remarks = _blanked(text, remarks), []
    formula_text = _blanked(text, remarks)
    if remarks and not formula_text.strip(" .,"):  # the whole line is in brackets
        start, end = remarks[-1]
        return read_sentences(_blanked(typed, [(start, start + 1), (end - 1, end)]), names, is_a_remark=True)
    words = [span for span in words if formula_text[span[0]] != " "]
    formula_text, words = _with_equals_signs(formula_text, words)
    spans = list(_formula_spans(formula_text, typed, words))
    claims = list(claim_spans(formula_text, spans, words, names))
    has_other_words = bool(remarks or _outside(claims, words))

    found: list[tuple[Span, Formula]] = []
    for start, end in sorted([*claims, *_outside(claims, spans)]):
        begins_inside_a_command = typed[:start].endswith("{")
        formula = Formula((plain if begins_inside_a_command else typed)[start:end], formula_text[start:end], Role.STEP)
        place = _place((start, end), found, formula_text, plain, follows_equals)
        found.append(((start, end), with_role(formula, place, (start, end) in claims, has_other_words)))
    sentences = _with_comments(found, plain, remarks)
    for start, end in remarks:
        for formula in read_sentences(typed[start + 1 : end - 1], names, is_a_remark=True).formulas:
            if formula.role is Role.DEFINITION:
                sentences.formulas.append(formula)
            elif formula.role is not Role.MENTION:
                sentences.formulas.append(replace(formula, role=Role.REASON, comment=""))
    return sentences


def _with_equals_signs(text: str, words: list[Span]) -> tuple[str, list[Span]]:
    """The text with `=` for each "equals" that stands between two formulas, and the words that are left."""
    for verb in _EQUALS.finditer(text):
        before = text[: verb.start()].rstrip()
        next_start = len(text) - len(text[verb.end() :].lstrip())
        touches_a_word = any(end == len(before) or start == next_start for start, end in words)
        if before and before[-1] not in ",;:." and next_start < len(text) and not touches_a_word:
            text = text[: verb.start()] + "=".ljust(len(verb[0])) + text[verb.end() :]
            words = _outside([verb.span()], words)
    return text, words


def _outside(covers: list[Span], spans: list[Span]) -> list[Span]:
    return [span for span in spans if not any(start <= span[0] < end for start, end in covers)]


def _remarks_in_brackets(text: str, typed: str, words: list[Span]) -> list[Span]:
    """The outermost brackets that hold words or an equation, and a number such as (2) that labels the line."""
    remarks: list[Span] = []
    openings = []
    without_remarks = text
    for bracket in re.finditer(r"[()\[\]{}]", text):
        if bracket[0] in "([{":
            openings.append(bracket.start())
        elif openings:
            start, end = openings.pop(), bracket.end()
            inside = without_remarks[start + 1 : end - 1]
            has_words = any(start < first < end and inside[first - start - 1] != " " for first, _ in words)
            stands_apart = not re.search(r"(?:[^\s,.:;]|[_^]\s*)$", text[max(start - 20, 0) : start])
            is_a_reason = first_word(inside) in REASON_WORDS or bool(re.match(r"A[1-5]|[^\x00-\u03ff]", inside))
            is_set_off = bool(GAP.search(typed, len(text[:start].rstrip()), start)) and not text[end:].strip(" .,\\")
            is_a_label = is_set_off and bool(re.fullmatch(r"\d\d?|[*†]+|[ivx]+", inside))
            has_an_equation = bool(re.search(r"(?<![_{(][ijkl])(?<![_{(][ijkl] )=", inside))  # not the limit of a sum
            if is_a_label or (stands_apart and (has_words or has_an_equation)) or (has_words and is_a_reason):
                remarks = [span for span in remarks if span[0] < start] + [(start, end)]
                without_remarks = _blanked(without_remarks, [(start, end)])
    return remarks


def _formula_spans(text: str, typed: str, words: list[Span]) -> Iterator[Span]:
    """The stretches between words and punctuation."""
    breaks = words + [mark.span() for mark in _PUNCTUATION.finditer(text) if _is_outside_brackets(text, mark.start())]
    breaks += [(end, mark.end()) for _, end in words if (mark := re.compile(r"[.?]+").match(text, end))]
    breaks += _gaps_before_reasons(text, typed, words)
    start = 0
    for end, next_start in [*sorted(breaks), (len(text), len(text))]:
        if content := re.compile(r"\S(?:.*\S)?").search(text, start, max(start, end)):
            yield content.span()
        start = max(start, next_start)


def _gaps_before_reasons(text: str, typed: str, words: list[Span]) -> Iterator[Span]:
    """The wide spaces in lines such as `= H   H is symmetric` and `= e'e   X'e = 0`."""
    for gap in re.finditer(r"(?<=[\w)\]}'ᵀ])\s{2,}(?=[\w(\\])", text):
        if not SIGN.search(text, 0, gap.start()) or not _is_outside_brackets(text, gap.start()):
            continue
        next_word = next((span for span in words if span[0] >= gap.end()), (len(text), len(text)))
        between = text[gap.end() : next_word[0]]
        has_a_verb = text[slice(*next_word)] in VERBS and "  " not in between.strip()
        typed_gap = typed[slice(*gap.span())]
        is_wide = bool(re.search(r"\s{3}|\t|\\q?quad|&&", typed_gap))
        if (has_a_verb and GAP.search(typed_gap)) or (is_wide and "=" in between):
            yield gap.span()


def _place(span: Span, earlier: list[tuple[Span, Formula]], text: str, plain: str, follows_equals: bool) -> Place:
    statements = [(place, formula) for place, formula in earlier if formula.role is not Role.MENTION]
    lead_start = statements[-1][0][1] if statements else 0
    *finished_sentences, lead = _SENTENCE_END.split(text[lead_start : span[0]])
    return Place(
        lead=lead,
        tail=_SENTENCE_END.split(text[span[1] :], maxsplit=1)[0],
        previous=statements[-1][1] if statements and not finished_sentences else None,
        is_first_in_line=not earlier,
        follows_equals=earlier[-1][1].mathematics.endswith("=") if earlier else follows_equals,
        follows_a_mention=bool(earlier) and earlier[-1][0][0] >= span[0] - len(lead),
        follows_an_arrow=bool(re.search(rf"(?:{_ARROW})(?<!<-)(?<!←)[\s$]*$", plain[lead_start : span[0]])),
        follows_a_mark=bool(re.search(r"[,;]|\\\\", plain[lead_start : span[0]])),
    )


def _with_comments(found: list[tuple[Span, Formula]], typed: str, remarks: list[Span]) -> Sentences:
    """Give each formula that is part of the proof the words that follow it."""
    in_proof = [span for span, formula in found if formula.role not in (Role.REASON, Role.MENTION)]
    starts = [start for start, _ in in_proof] + [len(typed)]
    comments = {}
    for (start, end), next_start in zip(in_proof, starts[1:], strict=True):
        inner_remarks = [typed[slice(*remark)] for remark in remarks if start < remark[0] < end]
        comments[start, end] = _tidied(" ".join([*inner_remarks, typed[end:next_start]]))
    formulas = [replace(formula, comment=comments.get(span, "")) for span, formula in found]
    return Sentences(_tidied(typed[: starts[0]]), formulas)


def _tidied(comment: str) -> str:
    """The comment without spare punctuation, or "" if it has no words."""
    text = " ".join(comment.replace("\\\\", " ").split()).lstrip(",;.:。、-–—<← ")
    return text if re.search(r"(?<![\\\w])[^\W\d]|=.*\w", text) else ""


def _blanked(text: str, spans: list[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _is_outside_brackets(text: str, place: int) -> bool:
    return len(re.findall(r"[(\[{]", text[:place])) <= len(re.findall(r"[)\]}]", text[:place]))
