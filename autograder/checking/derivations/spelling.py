"""The ways to spell a name such as beta_hat or x_0: in plain text, in Unicode and in LaTeX."""

import re
import unicodedata
from functools import cache

GREEK = {
    "alpha": "α",
    "beta": "β",
    "gamma": "γ",
    "delta": "δ",
    "eps": "ε",
    "eta": "η",
    "theta": "θ",
    "lambda": "λ",
    "mu": "μ",
    "nu": "ν",
    "rho": "ρ",
    "sigma": "σ",
    "tau": "τ",
    "Lambda": "Λ",
    "Omega": "Ω",
    "Sigma": "Σ",
}
SUBSCRIPTS = dict(zip("0123456789ijklnp+", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₗₙₚ₊", strict=True))
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304"}
_OTHER_SPELLINGS = {
    "eps": r"\\?(?:var)?epsilon|ϵ|ɛ",
    "Y": "y",
    "mu": "µ",
    "lambda": "lambda_?|lam",
    "beta": "ß",
    "ones": "𝟏|𝟙|ones?",
}
_LATEX_ACCENTS = {"hat": "hat|widehat", "tilde": "tilde|widetilde", "bar": "bar|overline"}
#: How a name is declared: letters, then perhaps an accent, then perhaps a subscript, as in beta_hat_w.
DECLARED_NAME = re.compile(r"([A-Za-z]+)(?:_(hat|tilde|bar))?(?:_([A-Za-z0-9]+))?")


def _parts(name: str) -> tuple[str, str | None, str | None]:
    """A name's base, accent and subscript."""
    match = DECLARED_NAME.fullmatch(name)
    assert match, name
    return match[1], match[2], match[3]


def pretty(name: str) -> str:
    """The name in Unicode: β̂ for beta_hat."""
    base, accent, subscript = _parts(name)
    letter = "𝟏" if base == "ones" else GREEK.get(base, base)
    text = _with_accent(letter, accent) if accent else letter
    if subscript is None:
        return text
    return text + SUBSCRIPTS.get(subscript, f"_{subscript}")


@cache
def pattern(name: str) -> re.Pattern[str]:
    """A pattern that matches every spelling of the name."""
    base, accent, subscript = _parts(name)
    spellings = [_OTHER_SPELLINGS.get(base, base), base]
    if base in GREEK:
        spellings += [rf"\\{base}", GREEK[base]]
    text = _any_of(*spellings)
    if accent:
        if base == "beta" and accent == "hat":
            text = _any_of(text, "b")
        letters = ["Y", "y"] if base == "Y" else [GREEK.get(base, base)]
        command = rf"\\?(?:{_LATEX_ACCENTS[accent]})"
        text = _any_of(
            rf"{text}(?:[_. -]?{accent}|{_ACCENTS[accent]})",
            *(_with_accent(letter, accent) for letter in letters),
            rf"{command}\s*\{{\s*{text}\s*\}}",
            rf"{command}\(\s*{text}\s*\)",
            rf"{command}[\s_]*{text}",
        )
    if subscript:
        text += _any_of(
            rf"\s*_\s*\{{\s*{subscript}\s*\}}",
            rf"\s*_\s*{subscript}",
            subscript,
            SUBSCRIPTS.get(subscript, subscript),
        )
    return re.compile(text)


def _with_accent(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter + _ACCENTS[accent])


def _any_of(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"
