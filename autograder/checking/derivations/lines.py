"""Read a derivation's text as numbered lines, each with its expressions and the assumptions that it cites."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder.checking.derivations.parser import Vocabulary, expression, sides
from autograder.checking.derivations.spelling import DECLARED_NAME, GREEK
from autograder.checking.derivations.tokens import ParseError, without_layout
from autograder.checking.derivations.tree import Kind, Node

MAX_LINES = 60

#: Without an r before the quotes, Python turns the start of these LaTeX commands into control characters.
_CONTROL_CHARACTER = re.compile(r"[\a\b\f\v]|\t(?=op|ext|imes|ilde|frac)|\r(?=ight|Vert)|\n(?=abla)")
_CITATION = r"(?<![A-Za-z])[Aa]\s?([1-5])(?!\d)"
#: As in "does not need A3" and "instead of A3". Neither cites A3.
_DENIAL = re.compile(
    r"(?i)(?:\bno|\bnot|n['’]t|\bnever)\s+(?:\w+\s+)?(?:need|use|requir)|\b(?:not|no|without)\s+A[1-5]"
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
_LET = re.compile(r"\s*(?:(?:let|define|where|write|set)\s+(\S+?)\s*:?=|(\S+?)\s*:=)", re.IGNORECASE)
_BLANK = re.compile(r"\.\.\.|…|\?")
_RESERVED_NAMES = ("E", "I", "Var", "Cov", "tr", "n", "p")


@dataclass(frozen=True)
class Line:
    #: Empty lines, and lines with only a comment, are not counted.
    number: int
    text: str
    #: The assumptions that its comment cites.
    cited: frozenset[str] = frozenset()
    #: The expressions between its equals signs.
    sides: tuple[Node, ...] = ()
    #: Whether an equals sign joins it to the line above.
    continues: bool = False
    #: The abbreviation that it defines, if it is a line such as `let A = X'X`.
    abbreviation: Node | None = None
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
    return frozenset(f"A{number}" for number in numbers)


def read_lines(text: str, vocabulary: Vocabulary) -> Iterator[Line]:
    """The lines of a derivation, up to and including the first that is blank or cannot be read."""
    names = dict(vocabulary)
    above_ends_with_equals = False
    for number, raw in enumerate(_raw_lines(text), 1):
        try:
            if number > MAX_LINES:
                raise ParseError(f"A derivation may have up to {MAX_LINES} lines. Find a shorter proof.", 0)
            if _BLANK.search(raw.mathematics):
                yield Line(number, raw.typed, is_blank=True)
                return
            if let := _LET.match(raw.mathematics):
                meaning = expression(" " * let.end() + raw.mathematics[let.end() :], names)
                abbreviation = _abbreviation(let[1] or let[2], meaning)
                names[abbreviation.text] = abbreviation
                yield Line(number, raw.typed, abbreviation=abbreviation)
                continue
            found = sides(raw.mathematics, names)
        except ParseError as problem:
            yield Line(number, raw.typed, problem=problem)
            return
        yield Line(
            number,
            raw.typed,
            cited=citations(raw.comment),
            sides=tuple(side for side in found if side is not None),
            continues=found[0] is None or above_ends_with_equals,
        )
        above_ends_with_equals = found[-1] is None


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


def _abbreviation(typed_name: str, meaning: Node) -> Node:
    words_for_letters = {letter: word for word, letter in GREEK.items()}
    name = words_for_letters.get(typed_name, typed_name.lstrip("\\"))
    if not DECLARED_NAME.fullmatch(name) or len(name) > 20 or name in _RESERVED_NAMES:
        raise ParseError(f"`{typed_name[:20]}` cannot be used as a new name. Choose a letter, such as `A`.", 0)
    return Node(Kind.ABBREVIATION, (meaning,), name)
