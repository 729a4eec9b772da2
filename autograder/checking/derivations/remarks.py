"""Decide what the formulas in a proof's sentences mean for its chains."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile, zip_longest

from autograder.checking.derivations import faults
from autograder.checking.derivations.evaluation import SHAPES_DO_NOT_FIT, Undefined
from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.false_steps import diagnose_step
from autograder.checking.derivations.faults import ProofFault
from autograder.checking.derivations.goal import Chain, is_the_result
from autograder.checking.derivations.lines import Line
from autograder.checking.derivations.reasons import justify
from autograder.checking.derivations.steps import StepChecker
from autograder.checking.derivations.tree import IDENTITY, Kind, Node, kinds_in, walk

#: A general rule may use these letters with meanings of its own, as in Var(aX) = a² Var(X).
_LETTERS_OF_RULES = set("ABCDMUVWXYZabcduvxz")


def with_remarks_as_words(lines: Sequence[Line], checker: StepChecker) -> list[Line]:
    """The lines, with comments in place of general rules and of a result that is announced before it is proved."""
    formulas = [line for line in lines if line.sides]
    remarks = [line.number for line in formulas if _is_a_general_rule(line, checker)]
    for line, below in pairwise(formulas[:2]):
        is_one_equation = line.is_in_a_sentence and len(line.sides) == 2 and not below.continues
        if is_one_equation and not checker.setting.claim and is_the_result(Equation(*line.sides), checker):
            remarks.append(line.number)
    return as_words(remarks, lines)


def as_words(remarks: Sequence[int], lines: Sequence[Line]) -> list[Line]:
    """The lines, with comments in place of those that have these numbers. The others are numbered again."""
    changed = []
    for line, below in zip_longest(lines, lines[1:]):
        if line.number not in remarks:
            changed.append(replace(line, number=line.number - sum(remark < line.number for remark in set(remarks))))
        elif below is None or below.number != line.number:
            changed.append(line.as_words())
    return changed


def _is_a_general_rule(line: Line, checker: StepChecker) -> bool:
    equations = map(Equation, line.sides, line.sides[1:])
    return line.may_be_general and any(_has_other_meanings(equation, checker) for equation in equations)


def _has_other_meanings(equation: Equation, checker: StepChecker) -> bool:
    """Whether its letters must stand for other things than in the exercise, because it makes no sense with those."""
    if not equation.names <= _LETTERS_OF_RULES:
        return False
    try:
        for side in equation.sides:
            checker.evaluate(side)
    except Undefined as problem:
        return problem.cause == SHAPES_DO_NOT_FIT
    return False


def false_reason(line: Line, checker: StepChecker) -> ProofFault | None:
    """The fault, if a line's words quote an equation that is false."""
    for equation in line.quoted:
        if checker.is_true(equation) or _has_other_meanings(equation, checker) or _is_ambiguous(equation):
            continue
        try:
            checker.evaluate(equation.left)
        except Undefined as problem:
            return faults.false_reason(equation, str(problem))
        diagnosis = diagnose_step(equation, checker)
        return faults.false_reason(equation, diagnosis.message if diagnosis.cause else "")
    return None


def _is_ambiguous(equation: Equation) -> bool:
    """Whether its truth depends on what it leaves unsaid: the size of I in a trace, which indices, or what A is."""
    kinds = kinds_in(*equation.sides)
    has_trace_of_identity = Kind.TRACE in kinds and any(IDENTITY in walk(side) for side in equation.sides)
    applies_a_rule = equation.left.text in _LETTERS_OF_RULES - {"Y"}  # as in "with A = W"
    return has_trace_of_identity or Kind.ENTRY in kinds or applies_a_rule


def chain_to_continue(line: Line, chains: Sequence[Chain], checker: StepChecker) -> Chain | None:
    """The chain from which a line that begins with `=` truly follows. A sentence may have interrupted that chain."""
    candidates = []
    for chain in reversed(chains):
        candidates.append(chain)
        if not chain.begins_in_a_sentence or chain.expressions[0] == checker.setting.start[0]:
            break
    true = [chain for chain in candidates if checker.is_true(Equation(chain.expressions[-1], line.sides[0]))]
    return max(true, key=lambda chain: _likeness(chain.expressions[-1], line.sides[0]), default=None)


def _likeness(above: Node, below: Node) -> int:
    """How many parts two expressions have in common. Nobody means a step that changes nothing."""
    return -1 if above == below else len(set(walk(above)) & set(walk(below)))


def chain_restated(line: Line, chains: Sequence[Chain], checker: StepChecker) -> Chain | None:
    """The chain that a line continues by repeating its left side, as `A = C` does after `A = B`.

    It matters only if a step may use one fact. Otherwise `A = B` is a result that the step may use freely.
    """
    if checker.setting.declared.allowed > 1 or checker.setting.is_about_equations or len(line.sides) < 2:
        return None
    for chain in reversed(chains):
        if chain.expressions[0] == line.sides[0] and len(chain.expressions) > 1:
            step = Equation(chain.expressions[-1], line.sides[1])
            is_news = step.left != step.right and checker.is_true(step)
            return chain if is_news and justify(step, (), checker) else None
    return None


def start_in_words(line: Line, lines_above: Sequence[Line], is_first: bool, checker: StepChecker) -> Node | None:
    """The expression from which a line that begins with `=` follows, if the words above it name one."""
    words_above = takewhile(lambda above: not above.number, reversed(lines_above))
    mentioned = [expression for above in words_above for expression in reversed(above.mentioned)]
    equal = [expression for expression in mentioned if checker.is_true(Equation(expression, line.sides[0]))]
    if is_first:
        equal[:0] = [expression for expression in mentioned if expression == checker.setting.start[0]]
    return next(iter(equal), None)
