"""Students' ids: when two are the same, and how one is written as a folder's name."""

import re
import unicodedata
from functools import lru_cache


def plain_id(student_id: str | int) -> str:
    """Without case or spacing. A student's own data are drawn from this, so it can never change."""
    text = str(student_id).encode(errors="replace").decode()
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=20_000)
def id_key(student_id: str) -> str:
    """Two ids are the same if their keys are. A spreadsheet drops leading zeros, and may add "'" or ".0"."""
    text = plain_id(student_id).lstrip("'")
    if number := re.fullmatch(r"(\d{1,30})(?:[.,]0+)?", text):
        return str(int(number[1]))
    return plain_id(folder_name(text)) if text else ""


def table_code(file_digest: str) -> str:
    """The short name by which a notebook and `mlr history` show one student's personal table."""
    return file_digest[:8]


def folder_name(text: str) -> str:
    """Safe on every system, in nbgrader's patterns, and in Formgrader's pages."""
    letters = unicodedata.normalize("NFC", text)
    kept = (letter if unicodedata.category(letter)[0] in "LMN" or letter in " ._@-" else "_" for letter in letters)
    name = "".join(kept).strip(" .").encode()[:120].decode(errors="ignore") or "_"
    return f"{name}_" if re.fullmatch(r"(?i)con|prn|aux|nul|com\d|lpt\d", name) else name
