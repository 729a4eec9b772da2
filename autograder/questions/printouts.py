"""A fit's summary in R's layout, with the numbers exactly as the student sees them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from autograder.questions.drill import require
from mlrlib import Fit

COLUMNS = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")
_NUMBER = r"(?:< ?)?-?[\d.]+(?:e[-+]\d+)?"


@dataclass(frozen=True, kw_only=True)
class Printout:
    """Every number is rounded as it is printed. A p-value that is printed as a bound is given as that bound."""

    #: Markdown.
    text: str
    estimate: Mapping[str, float]
    std_error: Mapping[str, float]
    t_value: Mapping[str, float]
    p_value: Mapping[str, float]
    s: float
    df: int
    r_squared: float
    adj_r_squared: float
    f: float

    def __str__(self) -> str:
        return self.text


def printout(
    fit: Fit, *, blanks: Mapping[tuple[str, str], str] | None = None, without: Collection[str] = ()
) -> Printout:
    """`blanks` maps a term and a column's heading to what stands in that place, such as "A".

    `without` names what to leave out, from "Call", "Coefficients", "Residual standard error", "Multiple R-squared"
    and "F-statistic". The residuals' quantiles and the stars are always left out.
    """
    summary = fit.summary()
    lines = repr(summary).splitlines()
    first_row = lines.index("Coefficients:") + 2
    terms = list(summary.coefficients.index)
    cells = {term: re.findall(_NUMBER, line[len(term) :]) for term, line in zip(terms, lines[first_row:], strict=False)}
    cells = {term: [text for text in row if text != "."] for term, row in cells.items()}  # the mark for p < 0.1
    # In R's scientific notation, a printout is hard to copy from.
    require(not any("e" in text for row in cells.values() for text in row[:3]), "the printout has exponents")

    blocks = {"Call": f"Call: {summary.call}\n", "Coefficients": _coefficient_table(cells, blanks or {}) + "\n"}
    for heading in ("Residual standard error", "Multiple R-squared", "F-statistic"):
        blocks[heading] = next((line for line in lines if line.startswith(heading)), "").replace("\t", "  ")
    if unknown := set(without) - set(blocks):
        raise ValueError(f"a printout has no {unknown.pop()!r} to leave out")
    text = "\n".join(block for heading, block in blocks.items() if block and heading not in without).strip("\n")

    def column(position: int) -> dict[str, float]:
        return {term: float(row[position].lstrip("< ")) for term, row in cells.items()}

    def figure_after(label: str) -> float:
        found = re.search(rf"{label}: +({_NUMBER})", "\n".join(lines))
        return float(found[1]) if found else float("nan")

    return Printout(
        text=f"```text\n{text}\n```",
        estimate=column(0),
        std_error=column(1),
        t_value=column(2),
        p_value=column(3),
        s=figure_after("Residual standard error"),
        df=fit.df_resid,
        r_squared=figure_after("Multiple R-squared"),
        adj_r_squared=figure_after("Adjusted R-squared"),
        f=figure_after("F-statistic"),
    )


def _coefficient_table(cells: Mapping[str, list[str]], blanks: Mapping[tuple[str, str], str]) -> str:
    for term, heading in blanks:
        if term not in cells or heading not in COLUMNS:
            raise ValueError(f"the printout has no row {term!r} with a column {heading!r}")
    rows = [["", *COLUMNS]]
    for term, row in cells.items():
        rows.append([term, *(blanks.get((term, heading), text) for heading, text in zip(COLUMNS, row, strict=True))])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]) for name, *figures in rows]
    return "\n".join(["Coefficients:", *lines])
