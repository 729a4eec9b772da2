"""Read a derivation's text as numbered lines, each with its expressions and the assumptions that it cites."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.checking.derivations.parser import Vocabulary
from autograder.checking.derivations.statements import Statement, read_statements, with_abbreviations
from autograder.checking.derivations.tokens import ParseError, without_layout

MAX_LINES = 60

#: Without an r before the quotes, Python turns the start of these LaTeX commands into control characters.
_CONTROL_CHARACTER = re.compile(r"[\a\b\f\v]|\t(?=op|ext|imes|ilde|frac)|\r(?=ight|Vert)|\n(?=abla)")
_CITATION = r"(?<![A-Za-z])[Aa]\s?([1-5])(?!\d)"
_NULL_HYPOTHESIS = re.compile(r"(?<![A-Za-z])(?:H[ _]?\{?[0₀]|h0|Ho\b)|(?i:null hypothesis|(?:under|by) (?:the )?null)")
#: As in "does not need A3" and "instead of A3". Neither cites A3.
_DENIAL = re.compile(
    r"(?i)(?:\bno|\bnot|n['’]t|\bnever)\s+(?:\w+\s+)?(?:need|use|requir)|\b(?:not|no|without)\s+(?:A[1-5]|H_?0)"
)
_REPLACED = re.compile(r"(?i)\b(?:place of|instead of|rather than|replac(?:es|ing)|stands in for)\s+A[1-5].*")
#: Where a comment begins.
_COMMENT = re.compile(
    r"#|//|(?<![%*])%(?!\*%)|\\tag\b|\\text\s*\{(?=[^{}]*(?:\s|[Aa][1-5]))"
    r"|(?<=\s)[(\[]?(?:(?:by|using|from)\s+)?A[1-5]\b"
)
#: What is ignored at the start of a line, such as "2." or "Hence", and at its end, such as "QED".
_OPENING = re.compile(
    r"\s*(?:\(?\d+[.):]\s+(?=\S))?(?:(?:(?:so|hence|thus|therefore|then|now|first|next|and|but|also)\b[,:]?"
    r"|<?==?>|->|[⇒⟹⇔⟺→∴]|\\(?:Rightarrow|Longrightarrow|Leftrightarrow|implies|iff|therefore)\b)\s*)*",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"(?:(?<!\.)[.,;])?\s{0,200}(?:Q\.?E\.?D\.?|qed|[□∎✓]|\\(?:black)?square|\\qed)?$")
_BLANK = re.compile(r"\.\.\.|…|\?")


@dataclass(frozen=True)
class Line(Statement):
    """One statement of a derivation. Several that were typed on one line have the same number."""

    #: Empty lines, and lines with only a comment, are not counted.
    number: int
    text: str
    #: The assumptions that its comment cites.
    cited: frozenset[str] = frozenset()
    #: Whether it still has the dots that the student should replace.
    is_blank: bool = False
    problem: ParseError | None = None


@dataclass(frozen=True)
class _RawLine:
    #: The line as it was typed, without its comment.
    typed: str
    #: The same, with spaces in place of layout and linking words, so that each character keeps its position.
    mathematics: str
    comment: str


def citations(comment: str) -> frozenset[str]:
    """The assumptions that a comment cites, singly or as a range such as "A1 to A4"."""
    clauses = re.split(r"[();]|[,.] |\bbut\b", comment)
    comment = "; ".join(_REPLACED.sub("", clause) for clause in clauses if not _DENIAL.search(clause))
    comment = re.sub(r"(?i)assumptions? ([1-5])(?: (?:and|&) ([1-5]))?", r"A\1 A\2", comment)
    numbers = {int(number) for number in re.findall(_CITATION, comment)}
    for first, last in re.findall(rf"{_CITATION}\s*(?:-|–|to|through|\.\.)\s*[Aa]?([1-5])\b", comment):
        numbers |= set(range(int(first), int(last) + 1))
    for run in re.findall(r"(?<![A-Za-z])[Aa][1-5]((?:[Aa]|[,/&+])[1-5](?:(?:[Aa]|[,/&+])[1-5])*)", comment):
        numbers |= set(map(int, re.findall(r"\d", run)))  # as in A3A4 or A3/4
    null_hypothesis = ["H0"] if _NULL_HYPOTHESIS.search(comment) else []
    return frozenset([*(f"A{number}" for number in numbers), *null_hypothesis])


def read_lines(text: str, vocabulary: Vocabulary) -> Iterator[Line]:
    """The lines of a derivation, up to and including the first that is blank or cannot be read."""
    above: list[Statement] = []
    for number, raw in enumerate(_raw_lines(text), 1):
        try:
            if number > MAX_LINES:
                raise ParseError(f"A derivation may have up to {MAX_LINES} lines. Find a shorter proof.", 0)
            if _BLANK.search(raw.mathematics):
                yield Line(number, raw.typed, is_blank=True)
                return
            # This tries distributions and independence first, then `let`, and then a chain.
            statements = read_statements(raw.mathematics, with_abbreviations(vocabulary, above), above)
        except ParseError as problem:
            yield Line(number, raw.typed, problem=problem)
            return
        for statement in statements:
            line = Line(number, raw.typed, cited=citations(raw.comment), **vars(statement))
            yield replace(line, continues=True) if above and above[-1].is_continued and line.sides else line
            above.append(statement)


def _raw_lines(text: str) -> list[_RawLine]:
    """The lines that hold mathematics. An expression that is split over several lines is joined into one."""
    text = _CONTROL_CHARACTER.sub(lambda match: "\\" + "abfvtrn"["\a\b\f\v\t\r\n".index(match[0])], text)
    lines: list[_RawLine] = []
    comment_above = ""
    for text_line in unicodedata.normalize("NFC", text).splitlines():
        line = _split_comment(text_line)
        if not line.mathematics.strip():
            if line.comment.rstrip().endswith(":"):  # as in "# by A1:" above its step
                comment_above = line.comment
            continue
        line = replace(line, comment=f"{comment_above} {line.comment}")
        comment_above = ""
        if lines and _continues_expression(lines[-1].mathematics, line.mathematics):
            above = lines.pop()
            line = _RawLine(
                typed=f"{above.typed} {line.typed}",
                mathematics=f"{above.mathematics.ljust(len(above.typed))} {line.mathematics}",
                comment=f"{above.comment} {line.comment}",
            )
        lines.append(line)
    return lines


def _split_comment(line: str) -> _RawLine:
    comment = _COMMENT.search(line)
    comment_start = comment.start() if comment else len(line)
    typed = line[:comment_start].strip()
    body = without_layout(typed).rstrip()
    opening = _OPENING.match(body)
    closing = _CLOSING.search(body)
    assert opening and closing  # both patterns match the empty string
    mathematics = " " * opening.end() + body[opening.end() : closing.start()]
    return _RawLine(typed=typed, mathematics=mathematics, comment=line[comment_start:])


def _continues_expression(above: str, line: str) -> bool:
    if "=" in line:
        return False
    starts_with_sign = line.lstrip()[0] in "+-−"
    follows_operator = above.rstrip()[-1] in "+-−*@"
    is_inside_brackets = above.count("(") > above.count(")")
    return starts_with_sign or follows_operator or is_inside_brackets
