"""Compare the title of a column in a grade sheet with the name of a problem set or an exam."""

import re


def has_name(title: str, name: str) -> bool:
    return bool(re.search(rf"\b{re.escape(_tidied(name))}(?!\d)", _tidied(title)))


def is_name(title: str, name: str) -> bool:
    return _tidied(title).strip() == _tidied(name)


def has_other_number(title: str, name: str) -> bool:
    """True for "Homework 2" and ps1."""
    numbers = re.findall(r"\d+", title)
    return bool(numbers) and numbers != re.findall(r"\d+", name)


def _tidied(title: str) -> str:
    """So that "Problem Set #01" reads as "ps1", and "final-exam" as "final exam"."""
    words = re.sub(r"[-_]", " ", title.casefold())
    return re.sub(r"(?<=[a-z])\W*0*(?=\d)", "", re.sub(r"problem\W*set|pset", "ps", words))
