"""Tell a dollar sign that marks a price from one that opens a formula."""

import re

#: A lone dollar sign, or something to pass over with any dollar signs in it: an escape, code, or a displayed formula.
_DOLLAR_OR_SKIPPED = re.compile(r"\\.|`+[^`]*`+|\$\$[^$]{1,2000}\$\$|\$", re.DOTALL)
#: From one dollar sign to the next in the same paragraph, and the character after that.
_POSSIBLE_FORMULA = re.compile(r"\$(?P<inside>(?:\\.|[^$\n\\]|\n(?!\n)){1,2000})\$(?P<after>.?)", re.DOTALL)
_WORD = re.compile(r"\s[A-Za-z]{2,}[\s,.;]")
_NUMBER = re.compile(r" ?[-−]?\.?\d")
_IN_BRACES = re.compile(r"\{[^{}]*\}")


def with_prices_escaped(text: str, escaped: str = r"\$") -> str:
    """Put `escaped` in place of each dollar sign that does not open or close a formula."""
    pieces = []
    copied_up_to = 0
    position = 0
    while found := _DOLLAR_OR_SKIPPED.search(text, position):
        position = found.end()
        if found[0] != "$":
            continue
        dollar = found.start()
        formula = _POSSIBLE_FORMULA.match(text, dollar)
        before = text[dollar - 1 : dollar]
        if formula and not _is_price(before, formula["inside"], formula["after"]):
            position = formula.start("after")
        else:
            pieces += [text[copied_up_to:dollar], escaped]
            copied_up_to = position
    return "".join(pieces) + text[copied_up_to:]


def _is_price(before: str, inside: str, after: str) -> bool:
    """Whether the first dollar sign marks a price, in a text that reads `{before}${inside}${after}`."""
    if after.isdigit():  # $5 or $6
        return True
    has_words = bool(_WORD.search(_IN_BRACES.sub("", inside)))  # a formula may have words in \text{...}
    if before.isdigit():  # 1.90$
        return has_words or inside[0] in " ).,;/"
    if _NUMBER.match(inside):  # $5, unless it is the start of a formula such as $5x$
        second_sign_opens_formula = after == "\\" or (inside[-1] in " (\n" and inside[0] != " ")
        return has_words or second_sign_opens_formula
    if inside[0] == " ":  # in $ per meal
        return has_words and "\\" not in inside
    return inside[0] in ").,;/"  # price ($)
