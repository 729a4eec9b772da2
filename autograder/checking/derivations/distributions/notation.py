"""Read a distribution, such as N(0, I), chi2(k) or F_{r, k}."""

import re
from contextlib import suppress
from dataclasses import replace

from autograder.checking.derivations.distributions.claims import Distribution, Family
from autograder.checking.derivations.excerpts import (
    blanked,
    excerpt,
    in_first_brackets,
    outside_brackets,
    split,
    start_of,
    without_enclosing_brackets,
)
from autograder.checking.derivations.parser import Vocabulary, expression
from autograder.checking.derivations.tokens import ParseError, in_plain_letters
from autograder.checking.derivations.tree import ONE, ZERO, Node, product

_SQUARED = r"(?:\^|\*\*)\s*(?:2|\{\s*2\s*\})|²"
_CHI = rf"(?:\\?chi|χ|𝜒|X(?=\^2|²))(?:\s*(?:{_SQUARED})|[-_. ]?(?:2|sq(?:uared?|r)?))?"
_NAMES = {
    Family.NORMAL: re.compile(r"(?i:(?:multivariate )?normal|mvn(?:ormal)?|norm|gaussian)|(?:\\mathcal\s*)?N|𝒩"),
    Family.CHI_SQUARED: re.compile(_CHI, re.IGNORECASE),
    Family.T: re.compile(r"(?i:(?:student(?:['’]s)?[-_ ]?)?t)"),
    Family.F: re.compile(r"F"),
}
_EXAMPLES = {
    Family.NORMAL: "A normal distribution needs its mean and its variance, as in `N(0, 1)`.",
    Family.CHI_SQUARED: "A χ² distribution needs its degrees of freedom, as in `chi2(k)`.",
    Family.T: "A t distribution needs its degrees of freedom, as in `t(k)`.",
    Family.F: "An F distribution needs both its degrees of freedom, as in `F(k, m)`.",
}
_FILLER = re.compile(
    r"(?i)\b(?:i\.?i\.?d\b\.?|the\b|distribut(?:ion|ed)\b|(?:random )?variable\b"
    r"|(?:mean|(?:co)?var(?:iance)?|df[12]?)\s*=|with\b|on\b"
    r"|degrees? of freedom|(?<=[\w)] )d\.?o?\.?f\b\.?(?=\s*$)|mean\b|(?:co)?variance(?: matrix)?\b)"
)
_STANDARD_NORMAL = re.compile(r"(?i)\s*standard normal\s*")
_LENGTH = re.compile(r"\s*(?:_\s*(?:\{([^{}]*)\}|\(([^()]*)\)|([\w+]+))|([npqr](?:\+1)?))(?=\s*[(\[])")
_EQUALS = re.compile(r"=")
_PUNCTUATION = re.compile(r"[\s_()\[\]{}]")
_COMMA = re.compile(r",|;|\band\b")
_SUBSCRIPT_MARK = re.compile(r"^\s*_")
_LATE_SQUARE = re.compile(rf"^\s*(?:{_SQUARED})")
_FINAL_TIMES = re.compile(r"(?:[*·×]|\\cdot|\\times)\s*$")


def read_distributions(text: str, names: Vocabulary) -> tuple[Distribution, ...]:
    """Distributions that have equals signs between them."""
    *earlier, last = split(_EQUALS, text)
    if earlier and re.search(r"\b(?:with|on)\b", earlier[0]):
        with suppress(ParseError):  # as in "chi-squared with tr(P) = k degrees of freedom"
            first = _distribution(earlier[0], names)
            others = [expression(blanked(_FILLER, part), names) for part in (*earlier[1:], last)]
            return first, *(replace(first, parameters=(*first.parameters[:-1], other)) for other in others)
    return tuple(
        _distribution(part, names) for part in [*(other for other in earlier if not _defines(other, last)), last]
    )


def _defines(text: str, distribution: str) -> bool:
    """Whether the text is the usual shorthand for this t or F distribution, such as N(0, 1) / sqrt(chi2(k) / k)."""
    text, distribution = (
        _PUNCTUATION.sub("", _NAMES[Family.CHI_SQUARED].sub("χ", part)) for part in (text, distribution)
    )
    if t := re.fullmatch(r"N0,1/(?:\\?sqrt|√)χ(.+)/\1", text):
        return distribution == f"t{t[1]}"
    f = re.fullmatch(r"χ(.+)/\1/χ(.+)/\2", text)
    return f is not None and distribution == f"F{f[1]},{f[2]}"


def _distribution(text: str, names: Vocabulary) -> Distribution:
    text = blanked(_FILLER, in_plain_letters(text).replace("₋", "-"))
    if _STANDARD_NORMAL.fullmatch(text):
        return Distribution(Family.NORMAL, (ZERO, ONE))
    family, name = _family(text)
    rest = excerpt(text, name.end())
    length = None
    if family is Family.NORMAL and (written := _LENGTH.match(text, name.end())):
        length = expression(excerpt(text, *written.span(written.lastindex or 0)), names)
        rest = excerpt(text, written.end())
    inside, after = _parameter_list(blanked(_SUBSCRIPT_MARK, rest))
    parameters = split(_COMMA, without_enclosing_brackets(inside))
    count = 2 if family in (Family.NORMAL, Family.F) else 1
    if len(parameters) != count or not all(map(str.strip, parameters)):
        raise ParseError(_EXAMPLES[family], name.start())
    factor = None
    if family is Family.CHI_SQUARED:
        factor = _factor(text[: name.start()], blanked(_LATE_SQUARE, after), names)
    elif after.strip():
        raise ParseError(
            "Only one distribution can stand here. To combine random variables, name each one with `let`.",
            start_of(after),
        )
    return Distribution(family, tuple(expression(parameter, names) for parameter in parameters), length, factor)


def _family(text: str) -> tuple[Family, re.Match[str]]:
    """The family, and where its name is. Only χ² may have a factor before it."""
    for family, pattern in _NAMES.items():
        name = pattern.match(text, start_of(text))
        if name and not re.match(r"[A-Za-z]{2}", text[name.end() :]):
            return family, name
    if found := outside_brackets(_NAMES[Family.CHI_SQUARED], text):
        return Family.CHI_SQUARED, found[0]
    raise ParseError("A distribution is needed here: `N(m, V)`, `chi2(k)`, `t(k)` or `F(k, m)`.", start_of(text))


def _parameter_list(text: str) -> tuple[str, str]:
    """The parameters, with or without brackets round them, and what comes after."""
    return in_first_brackets(text) or (re.sub(rf"(?:{_SQUARED})\s*$", "", text), "")


def _factor(before: str, after: str, names: Vocabulary) -> Node | None:
    """What multiplies χ² in σ² χ²(k) / k."""
    factors = [expression(blanked(_FINAL_TIMES, before), names)] if before.strip() else []
    if after.strip():
        place = start_of(after)
        if after[place] not in "/*":
            raise ParseError("Only a fixed factor can follow the distribution.", place)
        factors.append(expression(" " * (place - 1) + "1" + after[place:], names))
    return product(*factors) if factors else None
