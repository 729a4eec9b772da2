"""Work on the pages that Sphinx wrote: prepare the tables for a phone, and index each section for the search."""

import json
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, SoupStrainer, Tag

_SPHINX_SEARCH = re.compile(r"<script[^>]*search(?:index|tools)\.js[^>]*></script>")
_TABLE = re.compile(r'<table class="table">.*?</table>', re.DOTALL)
_CHARACTERS_ACROSS_A_PHONE = 36
_UNSEARCHED = "section, details, script, style, .headerlink, .cell_output, p.still, .toctree-wrapper"
_SIGNS = {"top": "ᵀ", "varepsilon": "ε", "le": "≤", "ge": "≥", "pm": "±", "sim": "~", "sum": "Σ", "sqrt": "√"}
_SIGNS |= {"times": "×", "dots": "…", "ne": "≠", "approx": "≈", "log": "log", "ast": "*", "lambda": "λ"}


def finish(book: Path) -> None:
    sections: list[dict[str, Any]] = []
    terms = _glossary_terms(book)
    for path in sorted(path for path in book.rglob("*.html") if "_static" not in path.relative_to(book).parts):
        text = _SPHINX_SEARCH.sub("", path.read_text(encoding="utf-8"))
        text = _TABLE.sub(lambda table: _table_for_phones(table[0]), text)
        path.write_text(text, encoding="utf-8")
        page = BeautifulSoup(text, "html.parser", parse_only=SoupStrainer("article"))
        sections += _sections(page, path.relative_to(book).as_posix())
    for section in sections:
        section["terms"] = terms.get(section["address"], [])
    # A script, since a page on file:// may not fetch data.
    (book / "_static/sections.js").write_text(f"const SECTIONS = {json.dumps(sections)};\n", encoding="utf-8")
    (book / "searchindex.js").unlink()


def _table_for_phones(html: str) -> str:
    """Mark a table that is too wide for a phone. book.css then stacks each row's cells, and shows their headings."""
    table = BeautifulSoup(html, "html.parser").select("table")[0]
    headings = [_readable(cell.get_text()) for cell in table.select("th")]
    if headings[:2] == ["Step", "Reason"]:
        table["class"] = "table stacked proof"
        return str(table)
    rows = [row.select("td") for row in table.select("tbody tr")]
    widths = [max(len(_readable(cell.get_text())) for cell in column) for column in zip(*rows, strict=True)]
    longest_words = [max(map(len, heading.split()), default=0) for heading in headings]
    if sum(max(pair) + 2 for pair in zip(widths, longest_words, strict=True)) <= _CHARACTERS_ACROSS_A_PHONE:
        return html
    table["class"] = "table stacked"
    for row in rows:
        for heading, cell in zip(headings[1:], row[1:], strict=True):
            cell["data-heading"] = heading if heading.endswith("?") else f"{heading}:"
    return str(table)


def _glossary_terms(book: Path) -> dict[str, list[str]]:
    """For each section's address, the terms that the glossary says it explains, under all their names."""
    text, terms = (book / "reference/glossary.html").read_text(encoding="utf-8"), dict[str, list[str]]()
    for row in BeautifulSoup(text, "html.parser", parse_only=SoupStrainer("tr")).select("tr"):
        if not row.select("td:nth-child(4) a"):
            continue
        term, _, others, see = row.select("td")
        names = re.split("[,;]", f"{term.get_text()};{others.get_text()}")
        address = str(see.select("a")[0]["href"]).removeprefix("../")
        terms.setdefault(address, []).extend(filter(None, map(str.strip, names)))
    return terms


def _sections(page: BeautifulSoup, address: str) -> Iterator[dict[str, str]]:
    """Each with its own text: not that of its subsections, hints or solutions. This takes the page apart."""
    for formula in page.select("article .math"):
        formula.string = _readable(formula.get_text())
    for link in page.select(".headerlink"):
        link.decompose()
    title = page.select_one("article h1")
    name = title.get_text() if title else ""
    for section in reversed(page.select("article section[id]")):
        heading = section.find(re.compile("^h[1-6]$"), recursive=False)
        if isinstance(heading, Tag):
            words = heading.extract().get_text()
            for part in section.select(_UNSEARCHED):
                part.extract()
            text = " ".join(section.get_text().split())
            yield {"page": name, "title": words, "address": f"{address}#{section['id']}", "text": text}


def _readable(tex: str) -> str:
    """Enough of a formula to be read in an excerpt."""

    def sign(command: re.Match[str]) -> str:
        word = command[1]
        try:
            return _SIGNS.get(word) or unicodedata.lookup(
                f"GREEK {'CAPITAL' if word.istitle() else 'SMALL'} LETTER {word}"
            )
        except KeyError:
            return ""

    tex = re.sub(r"\\hat *\{?(\\?[A-Za-z]+)\}?", "\\1\N{COMBINING CIRCUMFLEX ACCENT}", tex)
    tex = re.sub(r"\\sqrt\{((?:[^{}]|\{[^{}]*\})*)\}", r"√(\1)", tex)
    tex = re.sub(r"\\d?frac\{((?:[^{}]|\{[^{}]*\})*)\}\{((?:[^{}]|\{[^{}]*\})*)\}", r"(\1)/(\2)", tex)
    tex = re.sub(r"\\([A-Za-z]+)", sign, tex.replace(r"^\top", r"\top").replace("^2", "²").replace("^{-1}", "⁻¹"))
    return re.sub(r"\\.|[{}]", "", tex)
