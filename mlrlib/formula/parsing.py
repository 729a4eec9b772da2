"""Read a formula as an R user types it. formulaic expands the operators: +, -, :, *, /, ^, %in% and the dot."""

import ast
import keyword
import re
from dataclasses import dataclass
from functools import lru_cache

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import Factor, Term

from mlrlib.errors import FormulaError, unknown_name
from mlrlib.formula.functions import FUNCTIONS

_WORD = re.compile(r"""("[^"]*"|'[^']*')|`([^`]*)`|(?<![\w.])([^\W\d][\w.]*)(\s*\()?|\^""")
_ALIAS = re.compile(r"_column(\d+)_")
_PARSER = DefaultFormulaParser(feature_flags={"twosided"})


@dataclass(frozen=True)
class Variable:
    """A column, or an expression in columns such as log(x)."""

    label: str
    #: Python source, or None for a bare column.
    code: str | None
    #: The columns that it reads, each as (its name in `code`, its name in the data).
    sources: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Formula:
    response: Variable
    has_intercept: bool
    #: Main effects come first, then two-way interactions and so on, each in the order written.
    terms: tuple[tuple[Variable, ...], ...]

    @property
    def predictors(self) -> list[Variable]:
        return list(dict.fromkeys(variable for term in self.terms for variable in term))


@lru_cache(maxsize=256)
def parse(text: str, columns: tuple[str, ...]) -> Formula:
    aliases = {name: _alias(name, j) for j, name in enumerate(columns)}
    left, right = _expand(text, aliases)
    if len(left) != 1 or len(left[0].factors) != 1:
        raise FormulaError(f"{text!r} needs one response left of the ~. For arithmetic, wrap it: I(a + b) ~ x.")
    response = _variable(left[0].factors[0], aliases)

    products = sorted((term for term in right if term.degree > 0), key=lambda term: term.degree)
    # Terms that were subtracted count here too, so that a misspelt one cannot pass in silence.
    written = [factor for term in _expand(_without_subtraction(text), aliases)[1] for factor in term.factors]
    written += [factor for term in products for factor in term.factors]
    variables = {factor.expr: _variable(factor, aliases) for factor in written if factor.expr != "1"}
    # Within an interaction, R lists the variables in the order of their first appearance.
    used = [{factor.expr for factor in term.factors} for term in products]
    terms = tuple(tuple(variable for code, variable in variables.items() if code in each) for each in used)
    if any(response in term for term in terms):
        raise FormulaError(f"{response.label!r} is on both sides of the ~. Remove it from the right.")
    return Formula(response, len(products) < len(right), terms)


def _alias(name: str, position: int) -> str:
    """A name for the column that is valid Python, and cannot be mistaken for a function."""
    is_plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name) and name not in FUNCTIONS
    return name if is_plain else f"_column{position}_"


def _as_python(text: str, aliases: dict[str, str]) -> str:
    def translate(match: re.Match[str]) -> str:
        string, quoted, word, call = match.groups()
        if quoted is not None:
            if quoted not in aliases:
                raise FormulaError(unknown_name("column", quoted, aliases))
            return aliases[quoted]
        if word is None:
            return string or "**"  # in Python, ^ would be exclusive or
        if call and word in ("as.factor", "as.numeric", "is.na"):
            return word.replace(".", "_") + call
        head, dot, method = word.partition(".")
        if call:
            return (aliases.get(head, head) + dot + method if dot else word) + call
        is_keyword_argument = re.match(r"\s*=(?!=)", match.string[match.end() :])
        return word if is_keyword_argument else aliases.get(word, word)

    quoted_as_in_patsy = re.sub(r"""\bQ\((["'])(.*?)\1\)""", r"`\2`", text)
    return _WORD.sub(translate, quoted_as_in_patsy)


def _without_subtraction(text: str) -> str:
    return re.sub(r"(`[^`]*`|\"[^\"]*\"|'[^']*')|-(?!\s*[\d.])", lambda match: match[1] or "+", text)


def _expand(text: str, aliases: dict[str, str]) -> tuple[list[Term], list[Term]]:
    context = {"__formulaic_variables_available__": list(aliases.values())}
    try:
        sides = _PARSER.get_terms(_as_python(text, aliases), context=context)
    except (FormulaicError, SyntaxError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise FormulaError(
            f"Cannot read the formula {text!r}: {cause}. Write it like 'y ~ x + log(z)', "
            "with `backticks` round any name that has spaces."
        ) from None
    if not hasattr(sides, "lhs"):
        raise FormulaError(f"The formula {text!r} has no response. Write it like 'y ~ x + z'.")
    return list(sides.lhs), list(sides.rhs)


def _variable(factor: Factor, aliases: dict[str, str]) -> Variable:
    if factor.eval_method is Factor.EvalMethod.LITERAL:
        raise FormulaError(f"{factor.expr} cannot be part of a term. For arithmetic, wrap it: I(2 * x).")
    columns = {alias: name for name, alias in aliases.items()}
    if factor.eval_method is Factor.EvalMethod.LOOKUP:
        if factor.expr not in columns:
            raise FormulaError(unknown_name("column", factor.expr, aliases))
        return Variable(columns[factor.expr], None, ((factor.expr, columns[factor.expr]),))

    nodes = list(ast.walk(ast.parse(factor.expr, mode="eval")))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    names = [node for node in nodes if isinstance(node, ast.Name) and node.id not in FUNCTIONS]
    for node in names:
        if node in called:
            raise FormulaError(unknown_name("formula function", node.id, FUNCTIONS))
        if node.id not in columns:
            raise FormulaError(unknown_name("column", node.id, aliases))
    label = _ALIAS.sub(lambda match: columns[match[0]], factor.expr).replace(" ** ", "^")
    return Variable(label, factor.expr, tuple({node.id: columns[node.id] for node in names}.items()))
