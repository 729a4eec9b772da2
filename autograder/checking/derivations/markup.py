"""Remove what only decorates a derivation: fonts from a PDF, Markdown, bullets and the numbers of its lines."""

import re
import unicodedata

#: Without an r before the quotes, Python turns the start of these LaTeX commands into control characters.
_CONTROL_CHARACTER = re.compile(
    r"[\a\b\f\v]|\t(?=op\b|ext|imes\b|ilde|frac|ag\b|herefore)|\r(?=ight|Vert)|\n(?=abla|otag|onumber)"
)
_LOOKALIKES = str.maketrans("‐‑‒∗∙‘´ʼ⊺ᵗ", "---*·'''ᵀᵀ", "\u200b\u200c\u200d\u2060\u2061\u2062\ufeff\ufe0f\u00ad")
_BRACES = r"\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}"
#: Each pattern is replaced by the text beside it, in this order.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"ˆ\s?([βY])|([βYy])\s?ˆ", "\\1\\2\u0302"),
        (r"^\s*```\w*|\\(?:label|hspace|vspace)\*?\{[^{}]*\}|(?<=\\\\)\[\w+\]", ""),
        (rf"\\(?:overset|stackrel)\s*{_BRACES}\s*(?:\{{\s*=\s*\}}|=)", r"= (\1) "),
        (rf"\\(?:under|over)brace\s*{_BRACES}\s*[_^]\s*(?:{_BRACES}|\w)", r"(\1)"),
        (rf"\\(?:boxed|section\*?|paragraph)\s*{_BRACES}", r"\1"),
        (r"(?<![\w)\]'*])\*\*(?=[^\s*])(.+?)(?<=\S)\*\*(?![\w(])", r"\1"),  # bold
        (r"(?<!\S)([*_])([A-Za-z][A-Za-z\d .:]{2,})(?<=\S)\1(?![\w(])", r"\2"),  # italic
        (r"^\s*(?:[-=_*~]{4,}|---|\|[-:| ]+\|)\s*$", ""),  # a rule
    )
]
_BULLET = r"[•◦‣▸●]|\*(?=\s)|>(?=\s.*(?:=|[a-z] [a-z]{2}))|\\item\b"
_LINE_NUMBER = r"(?i:step|line)\s*\d+\s*[.:)–—-]?|\(?\d+[.):](?=\s|$)|\d+[.)](?=[A-Z=])|\[\d+\]"
_LINE_LETTER = r"\(?(?:[a-d]|[ivx]+)[.)](?=\s+[^\s+*^'-])"
_MARKER = re.compile(rf"\s*(?:(?:{_BULLET}|{_LINE_NUMBER}|{_LINE_LETTER})\s*)*")
_DASH = re.compile(r"\s*[-–]\s+")
#: What could not follow a minus sign.
_AFTER_A_BULLET = re.compile(
    r"[=\-−$`]|.*(?::=|~|\\sim|independent)|[A-Z][a-z]+,? [a-z]{2,} "
    r"|(?:[Ss]o|By|Then|Now|Let|Since|Hence|Thus|Step|Therefore)\b"
)


def plain_lines(text: str, may_negate_equations: bool) -> list[str]:
    """The lines without their markup. A dash before an equation is a minus sign if `may_negate_equations`."""
    text = _CONTROL_CHARACTER.sub(lambda match: "\\" + "abfvtrn"["\a\b\f\v\t\r\n".index(match[0])], text)
    text = "".join(map(_plain_character, text.translate(_LOOKALIKES).replace("½", "(1/2)")))
    lines = [_without_markup(line) for line in text.splitlines()]
    if _has_dashes_for_bullets(lines, may_negate_equations):
        lines = [line[dash.end() :] if (dash := _DASH.match(line)) else line for line in lines]
    return [_MARKER.sub("", line, count=1) for line in lines]


def _plain_character(character: str) -> str:
    """H for the italic 𝐻, and ( for the wide （. Superscripts, subscripts and the bold 1 keep their meaning."""
    keeps_its_form = character in "𝟏𝟙" or unicodedata.decomposition(character).startswith(("<super>", "<sub>"))
    return character if keeps_its_form else unicodedata.normalize("NFKC", character)


def _without_markup(line: str) -> str:
    for pattern, replacement in _REWRITES:
        line = pattern.sub(replacement, line)
    if re.fullmatch(r"\s*\|[^|].*\|\s*", line):  # a row of a table
        cells = re.split(r"(?<![|\\])\|(?!\|)", line)
        line = ",  ".join(cell.strip() for cell in cells if not re.fullmatch(r"\s*\d*\s*", cell))
    return unicodedata.normalize("NFC", line)


def _has_dashes_for_bullets(lines: list[str], may_negate_equations: bool) -> bool:
    items = [line[dash.end() :] for line in lines if (dash := _DASH.match(line))]
    if any(_AFTER_A_BULLET.match(item) for item in items):
        return True
    return not may_negate_equations and len(items) > 1 and all("=" in item for item in items)
