"""What a student sees of a drill's question, for the second routes in notebooks/source/*/drill_answers.py.

Such a file has one function for each drill, with the drill's name. It is given a `Shown`, which holds no answer, and
returns a number or a letter for each part. Where it can, it makes data with the printed numbers, and asks statsmodels.
"""

import re
from dataclasses import dataclass

import numpy as np

NUMBER = r"[-−]?\d*\.?\d+(?:e[-+]?\d+)?"


@dataclass(frozen=True)
class Shown:
    text: str
    prompts: list
    #: For each part, its options by letter. A number has none.
    options: list
    #: The matplotlib axes of the question's figures.
    axes: list

    def option(self, part, *phrases):
        """The letter of the one option of this part, counted from 1, that matches all these regular expressions."""
        options = self.options[part - 1]
        (letter,) = (letter for letter in options if all(re.search(phrase, options[letter]) for phrase in phrases))
        return letter


def as_number(text):
    return float(text.replace("−", "-"))


def numbers_in(text):
    return [as_number(found) for found in re.findall(NUMBER, text)]


def numbers_after(pattern, text):
    """The number that follows each match of a regular expression."""
    return [as_number(found) for found in re.findall(rf"(?:{pattern})\s*({NUMBER})", text)]


def tables(text):
    """Each Markdown table, as its rows of text. The first row has the headings."""
    found = []
    for block in re.findall(r"(?m)(?:^\|.*\n?)+", text):
        heading, _, *rows = block.strip().splitlines()
        found.append([[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in (heading, *rows)])
    return found


def matrices(text):
    blocks = re.findall(r"\\begin\{pmatrix\}(.*?)\\end\{pmatrix\}", text, re.DOTALL)
    return [np.array([numbers_in(row) for row in block.split(r"\\")]) for block in blocks]


def coefficient_tables(text):
    """Each printout's coefficients: by term, the text of its estimate, standard error, t value and p-value."""
    found = []
    for block in re.findall(r"Coefficients:\n.*\n((?:[^`\n]+\n)+)", text):
        rows = [line.replace("< ", "<").rsplit(None, 4) for line in block.splitlines()]
        found.append({term: cells for term, *cells in rows})
    return found


def orthonormal_columns(n, how_many):
    """Columns of length 1 that are orthogonal to each other and to a column of ones."""
    noise = np.random.default_rng(0).normal(size=(n, how_many))
    return np.linalg.qr(np.column_stack([np.ones(n), noise]))[0][:, 1:]
