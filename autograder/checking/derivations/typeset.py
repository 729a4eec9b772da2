"""Write an expression in the lectures' notation, as Unicode text."""

from autograder.checking.derivations.spelling import SUBSCRIPTS, pretty
from autograder.checking.derivations.tree import Kind, Node

_SUPERSCRIPTS = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
#: The kinds that need brackets when they are a factor.
_LOW_PRECEDENCE = (Kind.SUM, Kind.MINUS, Kind.SUMMATION)


def typeset(node: Node) -> str:
    match node.kind:
        case Kind.NAME:
            return pretty(node.text)
        case Kind.ABBREVIATION:
            return pretty(node.text) + "".join(f"({typeset(argument)})" for argument in node.parts[1:])
        case Kind.NUMBER:
            return node.text
        case Kind.IDENTITY:
            return "I" + "".join(_as_subscript(typeset(size)) for size in node.parts)
        case Kind.BRACKETS:
            return f"({typeset(node.inner)})"
        case Kind.SUM:
            return typeset(node.inner) + "".join(map(_with_sign, node.parts[1:]))
        case Kind.MINUS:
            return f"−{_as_term(node.inner)}"
        case Kind.PRODUCT:
            return _side_by_side(node.parts)
        case Kind.DIVISOR:
            return f"/ {_as_operand(node.inner)}"
        case Kind.TRANSPOSE:
            return f"{_as_base(node.inner)}ᵀ"
        case Kind.INVERSE:
            return f"{_as_base(node.inner)}⁻¹"
        case Kind.POWER:
            exponent = typeset(node.parts[1].without_brackets)
            is_integer = exponent.strip("−").isdigit()
            return _as_base(node.inner) + (exponent.translate(_SUPERSCRIPTS) if is_integer else f"^({exponent})")
        case Kind.ENTRY:
            return _as_base(node.inner) + _as_subscript(node.text)
        case Kind.ROOT:
            return f"√{_as_operand(node.inner)}"
        case Kind.NORM:
            return f"‖{typeset(node.inner)}‖"
        case Kind.RANK:
            return f"rank({typeset(node.inner)})"
        case Kind.TRACE:
            return f"tr({typeset(node.inner)})"
        case Kind.MEAN:
            return f"E[{typeset(node.inner)}]"
        case Kind.COVARIANCE:
            return f"{'Var' if len(node.parts) == 1 else 'Cov'}({', '.join(map(typeset, node.parts))})"
        case Kind.GRADIENT:
            return f"∇{_as_operand(node.inner)}"
        case Kind.SUMMATION:
            return f"∑{_as_subscript(node.text)} {_as_term(node.inner)}"


def _with_sign(term: Node) -> str:
    return f" − {_as_term(term.inner)}" if term.kind is Kind.MINUS else f" + {typeset(term)}"


def _as_term(node: Node) -> str:
    return f"({typeset(node)})" if node.kind in (Kind.SUM, Kind.MINUS) else typeset(node)


def _as_operand(node: Node) -> str:
    return f"({typeset(node)})" if node.kind in (*_LOW_PRECEDENCE, Kind.PRODUCT) else typeset(node)


def _as_base(node: Node) -> str:
    """What a superscript or subscript is attached to. Two superscripts in a row would be read as one."""
    is_raised = node.kind in (Kind.TRANSPOSE, Kind.INVERSE, Kind.POWER, Kind.GRADIENT, Kind.ROOT)
    return f"({typeset(node)})" if is_raised else _as_operand(node)


def _as_subscript(text: str) -> str:
    plain = text.replace(" ", "")
    return "".join(map(SUBSCRIPTS.__getitem__, plain)) if set(plain) <= set(SUBSCRIPTS) else f"_({plain})"


def _side_by_side(factors: tuple[Node, ...]) -> str:
    """A product. A factor that is a word, such as SSE, has spaces around it, and a number has a dot before it."""
    text = ""
    follows_a_word = False
    for i, factor in enumerate(factors):
        is_final_summation = factor.kind is Kind.SUMMATION and i == len(factors) - 1
        needs_brackets = factor.kind in _LOW_PRECEDENCE and not is_final_summation
        part = f"({typeset(factor)})" if needs_brackets else typeset(factor)
        starts_with_letters = part[:2].isascii() and part[:2].isalpha()
        is_word = len(part) > 1 and (starts_with_letters or part[0] in "E∑/" or "_" in part)
        if text and part[0].isdigit():
            text += " · "
        elif text and (is_word or follows_a_word):
            text += " "
        text += part
        follows_a_word = is_word
    return text
