"""What a derivation must show, and the names and facts that it may use."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.checking.derivations.citations import citations
from autograder.checking.derivations.distributions.claims import Claim, Distributed, inequality
from autograder.checking.derivations.distributions.mistakes import mistake_in
from autograder.checking.derivations.distributions.variables import Variables
from autograder.checking.derivations.drawing import Symbol
from autograder.checking.derivations.evaluation import Evaluator, NoExample, Undefined
from autograder.checking.derivations.examples import SIZES, ExampleMaker
from autograder.checking.derivations.facts import MOMENTS_OF_A_NAME, RULES, Equation, Form, ProofFact, equations_of
from autograder.checking.derivations.parser import expression, sides
from autograder.checking.derivations.spelling import DECLARED_NAME, pretty
from autograder.checking.derivations.statements import read_statements
from autograder.checking.derivations.tokens import ParseError, without_layout
from autograder.checking.derivations.tree import Kind, Node, name
from autograder.checking.derivations.values import are_equal

_MODEL_SYMBOLS = {
    "X": Symbol("n", "p + 1", structure="design"),
    "beta": Symbol("p + 1", "1"),
    "eps": Symbol("n", "1", is_random=True),
    "sigma": Symbol("1", "1"),
    "b": Symbol("p + 1", "1"),
    "ones": Symbol("n", "1", structure="ones"),
}
_MODEL_DEFINITIONS = ("beta_hat = (X'X)^-1 X'Y", "H = X (X'X)^-1 X'", "Y_hat = X beta_hat", "e = Y - X beta_hat")
_MODEL_SHORT = ("W = (X'X)^-1 X'", "C = (X'X)^-1", "M = I - H", "SSE = e'e", "SSE(b) = (Y - X b)'(Y - X b)")
_SIZE = r"1|n|q|p ?\+ ?1"
_SHAPE = re.compile(rf"(?:(?P<structure>symmetric|diagonal) )?\(?(?P<rows>{_SIZE})\)? [x×] \(?(?P<columns>{_SIZE})\)?")


class BadDerivation(ValueError):
    """A derivation that is declared wrongly. The message is for its author."""


@dataclass(frozen=True, eq=False)
class Derivation:
    """A proof to write. Expressions are written as students write them, and a fact may have a label after a `#`."""

    #: The start and the goal are both expressions, or both equations. If the start is empty, the goal is a
    #: distribution, an independence or an inequality.
    start: str
    goal: str
    #: More names, each with its shape: "n x 1", "p + 1 x q", "1 x 1", "symmetric n x n" or "diagonal n x n".
    fixed: Mapping[str, str] = field(default_factory=dict)
    random: Mapping[str, str] = field(default_factory=dict)
    #: Definitions, such as "B = W + D". Using one counts as a fact.
    define: Sequence[str] = ()
    #: Abbreviations, such as "D = H - H_red". Using one does not count as a fact.
    short: Sequence[str] = ()
    #: What is assumed, such as "D X = 0" or "E[U] = mu".
    given: Sequence[str] = ()
    #: Earlier results, each of which counts as one fact.
    known: Sequence[str] = ()
    #: The model, which is part of A1. With None the only names are n, p, q and those declared here.
    model: str | None = "Y = X beta + eps"
    #: What is assumed about the variance of the errors.
    errors: str = "Var(eps) = sigma^2 I  # A3 and A4"
    #: The most facts that one step may use.
    allowed: int = 2
    #: The fewest steps that the proof may have. It matters if the whole proof needs no more than `allowed` facts.
    fewest_steps: int = 2
    #: A flawed proof for the student to fix. If it is handed in unchanged, it counts as not attempted.
    flawed: str = ""

    @cached_property
    def setting(self) -> "Setting":
        try:
            return Setting(self)
        except NoExample:
            raise BadDerivation(f"In the derivation of {self.goal}, a name is defined in terms of itself.") from None
        except (ParseError, Undefined) as problem:
            raise BadDerivation(f"In the derivation of {self.goal} from {self.start}: {problem}") from None


class Setting:
    """A derivation's declaration, parsed and checked."""

    def __init__(self, declared: Derivation) -> None:
        _require_well_formed(declared)
        self.declared = declared
        symbols = {word: _symbol(shape, is_random=False) for word, shape in declared.fixed.items()}
        symbols |= {word: _symbol(shape, is_random=True) for word, shape in declared.random.items()}
        own_names = {*symbols, *map(_left_side, [*declared.define, *declared.short])}
        _require_valid_names(own_names)

        definitions = list(declared.define)
        abbreviations = list(declared.short)
        assumed = list(declared.given)
        model_symbols = {word: symbol for word, symbol in _MODEL_SYMBOLS.items() if word not in own_names}
        if declared.model:
            symbols = model_symbols | symbols
            definitions = [text for text in _MODEL_DEFINITIONS if _left_side(text) not in own_names] + definitions
            abbreviations = [text for text in _MODEL_SHORT if _left_side(text) not in own_names] + abbreviations
            assumed = [f"{declared.model}; E[eps] = 0  # A1", declared.errors, *assumed]
        # An assumption such as Y = X beta + eps introduces the name on its left, as a definition does.
        introduced = filter(DECLARED_NAME.fullmatch, map(_left_side, [*definitions, *assumed]))
        self.vocabulary = _vocabulary([*symbols, *introduced, *SIZES[0]], abbreviations)

        #: The goal, if it is a distribution, an independence or an inequality.
        self.claim = self._claim(declared.goal)
        known = {text: self._claim(text) for text in declared.known}
        self.known_claims = [claim for claim in known.values() if claim]
        #: The start and the goal each hold one expression, or the two sides of an equation.
        self.start, self.goal = self._start_and_goal()
        self.is_about_equations = len(self.start) == 2

        basic_facts = [*RULES]
        basic_facts += [self._fact(text, is_definition=True) for text in definitions]
        basic_facts += [self._fact(text) for text in assumed]
        _require_simple_moments(basic_facts)
        #: A step is true if it holds wherever all of these hold.
        self.axioms = list(basic_facts)
        if self.is_about_equations:
            self.axioms.append(ProofFact("The start", (Equation(*self.start),)))
        #: The facts that a step may use, in the order in which they are tried.
        self.facts = _with_assumptions_joined(basic_facts)
        #: The facts that follow from the axioms.
        self.results = [self._fact(text) for text, claim in known.items() if not claim]
        if declared.model and "e" not in own_names:
            self.results.insert(0, self._fact("e = Y - Y_hat", is_definition=True))
        self.facts += self.results

        #: To make H X = X hold, an example changes H and never X.
        self.never_solved_for = {*SIZES[0], *model_symbols}
        #: One for each set of sizes.
        self.makers = [ExampleMaker(symbols, self.axioms, self.never_solved_for, i) for i in range(len(SIZES))]
        self.random_names = self.makers[0].random_names
        self._require_true()

    def _sides(self, text: str) -> tuple[Node, ...]:
        return tuple(side for side in sides(without_layout(text), self.vocabulary) if side is not None)

    def _claim(self, text: str) -> Claim | None:
        """None if the text is an expression, or has only equations."""
        statement, *others = read_statements(without_layout(text.partition("#")[0]), self.vocabulary)
        if not statement.is_about_distributions and not statement.inequalities:
            return None
        if not others and not statement.continues:
            match statement.sides, statement.inequalities, statement.distributions:
                case (), (), ():
                    return statement.claim
                case (subject,), (), (distribution,):
                    return Distributed(subject, distribution)
                case (left, right), ((_, sign),), ():
                    return inequality(left, sign, right)
        raise BadDerivation(f"{text!r} must make one claim, such as U ~ N(0, 1).")

    def _start_and_goal(self) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
        if bool(self.declared.start) == bool(self.claim):
            raise BadDerivation(
                "Give a start and a goal for an equality. For a distribution, an independence or an inequality, give "
                'only the goal, as in derivation(goal="U ~ N(0, 1)").'
            )
        if self.claim:
            return (self.claim.first,), (self.claim.first,)
        return self._sides(self.declared.start), self._sides(self.declared.goal)

    def _fact(self, text: str, is_definition: bool = False) -> ProofFact:
        """Read equations that have semicolons between them, and perhaps a label after a `#`."""
        mathematics, _, label = map(str.strip, text.partition("#"))
        pairs = [self._sides(part) for part in mathematics.split(";")]
        if any(len(pair) != 2 for pair in pairs):
            raise BadDerivation(f"{text!r} must be an equation, with one equals sign.")
        equations = tuple(Equation(*pair) for pair in pairs)
        default_label = f"The definition of {pretty(equations[0].subject)}" if is_definition else str(equations[0])
        return ProofFact(label or default_label, equations, assumptions=citations(label))

    def _require_true(self) -> None:
        """Check that the goal and the known results follow from the axioms."""
        if len(self.start) != len(self.goal) or len(self.start) > 2:
            raise BadDerivation("The start and the goal must both be expressions, or both be equations.")
        claim = Equation(*self.goal) if self.is_about_equations else Equation(self.start[0], self.goal[0])
        for maker in self.makers:
            example = maker.example(self.axioms)
            if example is None:
                raise BadDerivation(
                    f"The equations given for {self.declared.goal} cannot all hold. "
                    "Check the shapes, and declare any unknown as random."
                )
            evaluate = Evaluator(example)
            for equation in [claim, *equations_of(self.facts)]:
                if not are_equal(evaluate(equation.left), evaluate(equation.right)):
                    raise BadDerivation(f"{equation} does not follow from what is defined and given.")
            self._require_true_claims(evaluate)
        for equation in equations_of(self.facts, *MOMENTS_OF_A_NAME):
            if equation.subject not in self.random_names:
                raise BadDerivation(f"In {equation}, E, Var or Cov must be of a random name, as in E[U].")

    def _require_true_claims(self, evaluate: Evaluator) -> None:
        claims = [claim for claim in (self.claim, *self.known_claims) if claim]
        if not claims:
            return
        if self.is_about_equations or not self.random_names:
            raise BadDerivation(f"{claims[0]} cannot be used in a proof with no random errors.")
        variables = Variables(evaluate)
        for claim in claims:
            if mistake := mistake_in(claim, variables):
                raise BadDerivation(f"{claim} does not follow from what is defined and given. {mistake.message}")


def _vocabulary(names: Sequence[str], abbreviations: Sequence[str]) -> dict[str, Node]:
    vocabulary = {word: name(word) for word in names}
    for text in abbreviations:
        word = _left_side(text)
        meaning = expression(without_layout(text.partition("=")[2]), vocabulary)
        vocabulary[word] = meaning if word.endswith("()") else Node(Kind.ABBREVIATION, (meaning,), word)
    return vocabulary


def _with_assumptions_joined(facts: Sequence[ProofFact]) -> list[ProofFact]:
    """Join all the parts of A1 into one fact, and all the parts of A3 and A4 into another, and those of H0 too."""
    joined = [fact for fact in facts if not fact.assumptions]
    for group in ({"A1"}, {"A3", "A4"}, {"H0"}):
        parts = [fact for fact in facts if fact.assumptions & group]
        if parts:
            assumptions = frozenset(assumption for fact in parts for assumption in fact.assumptions)
            label = " and ".join(sorted(assumptions))
            joined.append(ProofFact(label, tuple(equations_of(parts)), assumptions=assumptions))
    return joined


def _require_valid_names(names: Iterable[str]) -> None:
    for word in names:
        if not DECLARED_NAME.fullmatch(word.removesuffix("()")):
            raise BadDerivation(f"{word!r} cannot be a name. Write it like A, gamma, beta_tilde or X_red.")


def _require_simple_moments(facts: Sequence[ProofFact]) -> None:
    if others := equations_of(facts, Form.OTHER_MOMENT):
        raise BadDerivation(
            f"{others[0]} cannot be given. Give the mean or variance of a random name, as in E[U] = mu, "
            "or Cov(U, V) = 0. If it follows from those, list it as known."
        )


def _require_well_formed(declared: Derivation) -> None:
    for field_name in ("define", "short", "given", "known"):
        texts = getattr(declared, field_name)
        if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
            raise BadDerivation(f'{field_name} must be a list of equations in quotes, such as ["H X = X"].')
    for shapes in (declared.fixed, declared.random):
        if not isinstance(shapes, Mapping) or not all(isinstance(shape, str) for shape in shapes.values()):
            raise BadDerivation('fixed and random give each name its shape, as in {"A": "n x n"}.')
    if twice := set(declared.fixed) & set(declared.random):
        raise BadDerivation(f"{min(twice)} is both fixed and random. Choose one.")
    if declared.allowed not in (1, 2, 3) or not isinstance(declared.fewest_steps, int):
        raise BadDerivation("allowed must be 1, 2 or 3, and fewest_steps a whole number.")
    if any(citations(text.partition("#")[2]) & {"A2", "A5"} for text in (*declared.given, declared.errors)):
        raise BadDerivation("A given equation can be part of A1, A3, A4 or H0. A2 and A5 are built in.")


def _left_side(equation: str) -> str:
    """The text before the equals sign, without any argument: "SSE()" for "SSE(b) = ..."."""
    return re.sub(r"\(.*", "()", equation.partition("=")[0].strip())


def _symbol(shape: str, is_random: bool) -> Symbol:
    match = _SHAPE.fullmatch(shape)
    if match:
        structure = match["structure"] or ""
        if not structure or match["rows"] == match["columns"]:
            rows, columns = ("p + 1" if "+" in size else size for size in match.group("rows", "columns"))
            return Symbol(rows, columns, is_random=is_random, structure=structure)
    raise BadDerivation(f'{shape!r} is not a shape. Write it like "n x 1", with 1, n, p + 1 or q on each side.')
