"""Split a line into tokens. Names may stand side by side, as in XY, so the result depends on the known names."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from autograder.checking.derivations.spelling import SUBSCRIPTS, pattern

MAX_TOKENS = 600


class ParseError(Exception):
    """Text that is not an expression. `place` is the number of characters before the problem."""

    def __init__(self, message: str, place: int) -> None:
        super().__init__(message)
        self.place = place


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    place: int


_NUMPY = r"(?:(?:np|numpy)\.(?:linalg\.)?)?"
_LETTER_T = r"\s*(?:T|t|\\top|\\intercal|\\prime|⊤)\s*"
_SIZE = r"[npqr0-9+ -]+"
_LOWER_LIMIT = r"(?:_\s*(?:[ijkl](?:=[01])?|[{(]\s*[ijkl]\s*(?:=\s*[01]\s*)?[)}])|[ᵢⱼₖₗ])"
#: The pattern of each kind of token, apart from names.
_KINDS = {
    "=": r"==?|≡",
    "transpose": rf"['′’ᵀ⊤]|\.T|\.transpose\(\)|\^(?:{_LETTER_T}|\{{{_LETTER_T}\}}|\({_LETTER_T}\))",
    "inverse": r"⁻¹|(?:\^|\*\*)\s*(?:[-−]\s*1(?![\d.])|\{\s*[-−]\s*1\s*\}|\(\s*[-−]\s*1\s*\))"
    r"|(?<=X['′’ᵀ⊤T]X\))[-−]1(?![\d.])",  # text that is pasted from a PDF loses its superscripts
    "inverse transpose": rf"\^(?:-{_LETTER_T}|[{{(]\s*-{_LETTER_T}[)}}])",
    "^": r"\^|\*\*",
    "superscript": r"[²³⁴]",
    "+": r"\+",
    "-": r"[-−–]",
    "*": r"[*@·⋅×]|\\cdot|\\times|%\*%|\.dot",
    "/": "/",
    ",": ",",
    "open": r"[(\[{]|\\\{",
    "close": r"[)\]}]|\\\}",
    "bars": r"\|\||‖|∥|\\\||\\[lr]?Vert",
    "number": r"\d+(?:\.\d+)?|\.\d+",
    "index": r"_\s*(?:[ijkl]{1,2}|\{\s*[ijkl]\s*,?\s*[ijkl]?\s*\})|\[\s*[ijkl]\s*(?:,\s*[ijkl]\s*)?\]|[ᵢⱼₖₗ]{1,2}",
    "identity": rf"(?:I|Id)(?:\s*_\s*(?:[{{(]{_SIZE}(?:(?:x|×|\\times){_SIZE})?[)}}]|p\+1|[npqr])|[ₙₚ][₊₁]*|n\b)?",
    "eye": rf"{_NUMPY}(?:eye|identity)",
    "frac": r"\\[dt]?frac",
    "summation": rf"(?:\\sum|[Ss]um|Σ|∑){_LOWER_LIMIT}?(?:\^\s*(?:[npq]|\{{{_SIZE}\}}))?",
    "mean": "E|𝔼",
    "covariance": r"\\?(?:[Vv]ar|VAR|[Cc]ov|COV)|V",
    "trace": rf"\\?{_NUMPY}(?:[Tt]race|[Tt]r)",
    "inv": rf"{_NUMPY}inv(?:erse)?",
    "solve": rf"{_NUMPY}solve",
    "t": r"(?:t|transpose)(?=\()",
    "root": rf"\\?{_NUMPY}sqrt|√",
    "rank": r"\\?rank",
    "norm": rf"{_NUMPY}norm",
    "gradient": r"(?:∇|\\?nabla|grad(?:ient)?)(?:_b|_\{b\})?|d/db|∂/∂b",
    "bare T": "[Tt]",
    "sigma squared": r"sigma_?(?:2|sq(?:uared)?)|sigma squared|σ2",
    "s squared": r"s_?sq(?:uared)?(?!rt)|s2|sigma_?hat_?2|sigma_?2_?hat",
    "row name": r"[hx](?=\s*_\s*\{?[ijkl]|[ᵢⱼₖₗ]|\[[ijkl])",
}
_PATTERNS = {kind: re.compile(text) for kind, text in _KINDS.items()}
_SPACE_BEFORE_TOKEN = re.compile(r"\s*(?=\S)")

_FONT = re.compile(
    r"\\(?:math(?:rm|bf|bb|sf|it|cal)|(?:inter)?text(?:bf|rm|it|sf|tt|normal)?|mbox|emph|operatorname|boldsymbol|bm)"
    r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_LAYOUT = re.compile(
    r"\\(?:begin|end)\{\w+\*?\}|\\(?:left|right|[Bb]igg?[lr]?|displaystyle|q?quad|math(?:rm|bf|bb)|boldsymbol)(?![a-z])"
    r"|\\(?:nonumber|notag|noindent|hfill|newline)|\\[\\,;:! \[\]()]|[&$`]"
    r"|(?:(?<!\|)\||\\mid)\s*X\s*(?=[\])]|\\right)"  # X is fixed, so to condition on it changes nothing
)


def without_layout(text: str, keep_line_breaks: bool = False) -> str:
    """Replace LaTeX's fonts and spacing by spaces. The length is kept, so an error can point to the right place."""
    text = re.sub(r"\\(?:mathbf|boldsymbol|bm)\s*(?:\{1\}|1)", lambda match: "𝟏".ljust(len(match[0])), text)
    for _ in range(2):
        text = _FONT.sub(lambda match: match[1].rjust(len(match[0]) - 1) + " ", text)
    return _LAYOUT.sub(lambda match: match[0] if keep_line_breaks and match[0] == r"\\" else " " * len(match[0]), text)


def tokens(text: str, names: Collection[str]) -> list[Token]:
    found: list[Token] = []
    place = 0
    while space := _SPACE_BEFORE_TOKEN.match(text, place):
        place = space.end()
        token, end = _longest_token(text, place, names)
        follows_a_letter = place > 0 and text[place - 1].isalpha()
        if token.kind == "number" and follows_a_letter and found[-1].kind != "frac":
            raise _unknown(text, place, names)  # X2 is an unknown name, and not X times 2
        found.append(token)
        if len(found) > MAX_TOKENS:
            raise ParseError(f"The line is over the limit of {MAX_TOKENS} symbols. Use more lines.", place)
        place = end
    return [*found, Token("end", "", len(text.rstrip()))]


def _longest_token(text: str, place: int, names: Collection[str]) -> tuple[Token, int]:
    """The longest token that starts at `place`, and where it ends. In a tie, a name wins."""
    matches = [(match, "name", name) for name in names if (match := pattern(name).match(text, place))]
    matches += [(match, kind, match[0]) for kind, regex in _PATTERNS.items() if (match := regex.match(text, place))]
    if not matches:
        raise _unknown(text, place, names)

    def preference(candidate: tuple[re.Match[str], str, str]) -> tuple[int, bool]:
        match, kind, spelling = candidate
        return match.end(), kind == "name" and spelling in text

    longest, kind, spelling = max(matches, key=preference)
    return Token(kind, spelling, place), longest.end()


def in_plain_letters(text: str) -> str:
    """The text with ordinary letters and digits in place of Unicode subscripts."""
    return text.translate({ord(small): plain for plain, small in SUBSCRIPTS.items()})


def _unknown(text: str, place: int, names: Collection[str]) -> ParseError:
    words = re.finditer(r"\\?\w+", text)
    word = next((match for match in words if match.start() <= place < match.end()), None)
    if word is None:
        advice = " Only exact statements can be checked." if text[place] in "≈≠" else ""
        return ParseError(f"The symbol `{text[place]}` has no meaning here.{advice}", place)
    known = ", ".join(f"`{name}`" for name in names)
    return ParseError(
        f"`{word[0][:40]}` is not a name in this exercise. The names are {known} and `I`. "
        "If it is a comment, put a `#` before it. `let A = ...` defines a new name.",
        word.start(),
    )
