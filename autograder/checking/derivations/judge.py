"""Judge a derivation. The reply is the student's own proof, with a reason for each step and any fault marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from autograder.checking.derivations import faults
from autograder.checking.derivations.distributions.claims import Claim, Distributed, inequality
from autograder.checking.derivations.distributions.proof import NEEDS_H0, ClaimChecker
from autograder.checking.derivations.evaluation import TooMuchWork, Undefined
from autograder.checking.derivations.facts import Equation
from autograder.checking.derivations.false_steps import diagnose_step
from autograder.checking.derivations.faults import ProofFault
from autograder.checking.derivations.goal import Chain, is_same_equation, progress_of_chains, progress_of_equations
from autograder.checking.derivations.lines import Line, read_lines
from autograder.checking.derivations.reasons import Justification, ProvedResult, justify
from autograder.checking.derivations.setting import Derivation, Setting
from autograder.checking.derivations.spelling import pretty
from autograder.checking.derivations.steps import StepChecker
from autograder.checking.derivations.tree import (
    IDENTITY,
    ONE,
    Kind,
    Node,
    edited_once,
    name,
    parts_of_kind,
    walk,
    wrap,
)
from autograder.checking.derivations.typeset import typeset
from autograder.checking.plain import MAX_TEXT
from autograder.checking.verdict import Outcome, Row, Verdict

#: The credit for a complete proof whose only faults are in the assumptions that it cites.
CREDIT_FOR_THE_ALGEBRA = 0.5


def judge(derivation: Derivation, text: str) -> Verdict:
    if len(text) >= MAX_TEXT:
        return Verdict(Outcome.MISSHAPEN, f"A derivation must be under {MAX_TEXT:,} characters. Find a shorter proof.")
    setting = derivation.setting
    if derivation.flawed and text.split() == derivation.flawed.split():
        return Verdict(Outcome.NOT_ATTEMPTED, "Find the false step and fix it. Then run the cell, and check again.")
    lines = list(read_lines(text, setting.vocabulary))
    has_a_step = sum(len(line.sides) for line in lines) >= 2 or any(line.is_about_distributions for line in lines)
    if not has_a_step and not any(line.problem for line in lines):
        return Verdict(Outcome.NOT_ATTEMPTED, "Write your derivation, run its cell, and check again.")
    with np.errstate(all="ignore"):
        return _ProofReader(setting, StepChecker(setting)).verdict(lines)


class _CannotContinue(Exception):
    """A fault after which the rest of the proof cannot be judged."""

    def __init__(self, fault: ProofFault) -> None:
        self.fault = fault


@dataclass(frozen=True)
class _Citations:
    """The assumptions that must be cited for one step, and those that may be."""

    required: frozenset[str]
    permitted: frozenset[str]


@dataclass
class _ProofReader:
    """Reads one proof from top to bottom, and builds the table of its steps."""

    setting: Setting
    checker: StepChecker
    rows: list[Row] = field(default_factory=list)
    chains: list[Chain] = field(default_factory=list)
    #: Every step so far.
    steps: list[ProvedResult] = field(default_factory=list)
    #: The first line that cites the wrong assumptions. Reading continues after it.
    citation_fault: ProofFault | None = None

    #: H0 is supposed from the line that first cites it.
    supposed: frozenset[str] = frozenset()
    #: What the line above has just defined with `let`.
    just_defined: Node | None = None

    @cached_property
    def claims(self) -> ClaimChecker:
        return ClaimChecker(self.checker, self.chains)

    def verdict(self, lines: Sequence[Line]) -> Verdict:
        for i, line in enumerate(lines):
            try:
                self._read(line)
            except _CannotContinue as stop:
                return self._stopped_at(line, stop.fault, later_lines=lines[i + 1 :])
            except TooMuchWork:
                return self._stopped_at(line, faults.TOO_LONG, later_lines=lines[i + 1 :])
        if unfinished := self._unfinished():
            return self._refusal(self.citation_fault or unfinished)
        if self.citation_fault:
            return replace(self._refusal(self.citation_fault), credit=CREDIT_FOR_THE_ALGEBRA)
        return Verdict(Outcome.RIGHT, credit=1.0, proof=tuple(self.rows))

    def _unfinished(self) -> ProofFault | None:
        if self.setting.claim:
            try:
                return self.claims.unfinished()
            except TooMuchWork:
                return faults.TOO_LONG
        if self.setting.is_about_equations:
            progress = progress_of_equations([step.equation for step in self.steps], self.checker)
        else:
            progress = progress_of_chains(self.chains, self.checker)
        return faults.unfinished(progress, self.setting)

    def _stopped_at(self, line: Line, fault: ProofFault, later_lines: Sequence[Line]) -> Verdict:
        has_open_row = bool(self.rows) and self.rows[-1].line == line.number and not self.rows[-1].reason
        row = self.rows.pop() if has_open_row else _row_without_reason(line)
        self.rows.append(replace(row, reason=fault.label, is_fault=not line.is_blank))
        self.rows += map(_row_without_reason, later_lines)
        if self.citation_fault and not line.is_blank:
            return self._refusal(self.citation_fault)
        return self._refusal(_on_line(line, fault))

    def _refusal(self, fault: ProofFault) -> Verdict:
        return Verdict(fault.outcome, fault.message, example=fault.example, cause=fault.cause, proof=tuple(self.rows))

    def _read(self, line: Line) -> None:
        if line.problem:
            raise _CannotContinue(faults.unreadable(line, line.problem))
        if line.is_blank:
            raise _CannotContinue(faults.BLANK)
        self.supposed |= line.cited & {"H0"}
        line = self._carrying_on_a_definition(line)
        if line.is_about_distributions or line.inequalities:
            self._read_claims(line)
            return
        if line.abbreviation:
            self.rows.append(replace(_row_without_reason(line), reason="Your abbreviation"))
            return
        sides = list(line.sides)
        opening = ""
        if not line.continues:
            first = sides.pop(0)
            self._begin_chain(first, line)
            opening = typeset(first)
        elif not self.chains:
            raise _CannotContinue(faults.wrong_start(self.setting))
        if opening and not sides:
            self.rows.append(Row(line.number, opening, "The start" if len(self.chains) == 1 else "A new chain"))
            return
        citations = [self._read_step(side, line, opening if i == 0 else "") for i, side in enumerate(sides)]
        self._check_citations(line, citations)

    def _carrying_on_a_definition(self, line: Line) -> Line:
        """After `let Z = ...`, a line that begins with a sign is about Z, unless it fits the chain above."""
        defined, self.just_defined = self.just_defined, line.abbreviation
        if not defined or not line.continues:
            return line
        if (
            self.chains
            and line.sides
            and self.checker.is_true(Equation(self.chains[-1].expressions[-1], line.sides[0]))
        ):
            return line
        inequalities = tuple((position + 1, sign) for position, sign in line.inequalities)
        return replace(line, sides=(defined, *line.sides), inequalities=inequalities, continues=False)

    def _read_claims(self, line: Line) -> None:
        """Read a line that has an independence, or a chain with inequalities or a distribution."""
        if line.claim:
            self._read_claim(line.claim, str(line.claim), line)
            return
        if line.continues and not self.chains:
            raise _CannotContinue(faults.wrong_start(self.setting))
        signs = dict(line.inequalities)
        opening = ""
        for position, side in enumerate(line.sides):
            if position == 0 and not line.continues:
                self._begin_chain(side, line)
                opening = typeset(side)
                continue
            if sign := signs.get(position):
                self.chains[-1].has_claim = True
                claim = inequality(self.chains[-1].expressions[-1], sign, side)
                self._read_claim(claim, f"{opening} {sign} {typeset(side)}", line)
                self._begin_chain(side, line)
            else:
                citations = self._read_step(side, line, opening)
                self._check_citations(line, [replace(citations, permitted=line.cited)])
            opening = ""
        self.chains[-1].has_claim = True
        for distribution in line.distributions:
            self._read_claim(
                Distributed(self.chains[-1].expressions[-1], distribution), f"{opening} ∼ {distribution}", line
            )
            opening = ""

    def _read_claim(self, claim: Claim, text: str, line: Line) -> None:
        self.rows.append(Row(line.number, text.lstrip(), ""))
        judged = self.claims.judge(claim, line.number, line.cited | self.supposed)
        if isinstance(judged, ProofFault):
            raise _CannotContinue(judged)
        fault = judged.citation_fault
        self.rows[-1] = replace(self.rows[-1], reason=fault.label if fault else judged.reason, is_fault=bool(fault))
        if fault:
            self.citation_fault = self.citation_fault or _on_line(line, fault)

    def _begin_chain(self, first: Node, line: Line) -> None:
        if self.chains and len(self.chains[-1].expressions) == 1 and not self.chains[-1].has_claim:
            raise _CannotContinue(faults.NO_EQUALS_SIGN)
        self.chains.append(Chain([first], last_line=line.number))
        try:
            self.checker.evaluate(first)
        except Undefined as problem:
            fault = ProofFault(Outcome.MISTAKE, str(problem), label="Not defined", cause=problem.cause)
            raise _CannotContinue(fault) from None

    def _read_step(self, written: Node, line: Line, opening: str) -> _Citations:
        """Judge one equals sign, and add its row to the table. `opening` is the text before the sign in that row."""
        chain = self.chains[-1]
        self.rows.append(Row(line.number, f"{opening} = {typeset(written)}".lstrip(), ""))
        step = self._true_step(chain.expressions[-1], written)
        justification, reason = self._justified(step)

        needed = self.checker.assumptions_needed(step)
        citations = _citations(needed, justification)
        named_by_facts = {assumption for fact in justification.facts for assumption in fact.assumptions}
        if self.setting.claim:
            citations = _in_a_proof_of_a_claim(citations, named_by_facts, line.cited)
        if unnamed := (citations.required | (line.cited & needed)) - named_by_facts:
            reason += f" ({', '.join(sorted(unnamed))})"
        self.rows[-1] = replace(self.rows[-1], reason=reason)

        chain.expressions.append(step.right)
        chain.last_line = line.number
        chain.assumptions |= needed
        self.steps.append(ProvedResult(step, line.number, needed))
        return citations

    def _true_step(self, above: Node, written: Node) -> Equation:
        for reading in _readings(written):
            step = Equation(above, reading)
            if self.checker.is_true(step):
                return step
        if fault := self.claims.fault_in_covariance(Equation(above, written)):
            raise _CannotContinue(fault)
        diagnosis = diagnose_step(Equation(above, written), self.checker)
        outcome = Outcome.MISTAKE if diagnosis.cause else Outcome.WRONG
        raise _CannotContinue(ProofFault(outcome, diagnosis.message, label="False", cause=diagnosis.cause))

    def _justified(self, step: Equation) -> tuple[Justification, str]:
        """What a true step follows from, and the same in words."""
        if self.setting.is_about_equations and not self.steps:
            if not is_same_equation(step, self.setting.start, self.checker):
                raise _CannotContinue(faults.wrong_start(self.setting))
            return Justification(), "The start"
        justification = justify(step, self._proved_results(), self.checker)
        if justification is None:
            raise _CannotContinue(faults.too_large_a_step(self.setting))
        if justification.facts or justification.results:
            return justification, _in_words(justification)
        if self.setting.is_about_equations:
            return justification, "Algebra, or the same operation on both sides"
        return justification, _kind_of_algebra(step)

    def _proved_results(self) -> list[ProvedResult]:
        """The student's earlier results, which the next step may use freely."""
        if self.setting.is_about_equations:
            return self.steps
        results = []
        for chain in self.chains[:-1]:
            # If a step may use only one fact, then a chain of one step only restates a fact. It must not be free.
            only_restates = self.setting.declared.allowed == 1 and len(chain.expressions) <= 2
            if len(chain.expressions) > 1 and not only_restates:
                equation = Equation(chain.expressions[0], chain.expressions[-1])
                results.append(ProvedResult(equation, chain.last_line, chain.assumptions))
        return results

    def _check_citations(self, line: Line, steps: Sequence[_Citations]) -> None:
        """Compare a line's comment with what the steps on that line need. Their rows are the last in the table."""
        faulty_steps = [i for i, step in enumerate(steps) if step.required - line.cited - self.supposed]
        needless = line.cited.difference(*(step.permitted for step in steps))
        if faulty_steps and "H0" in steps[faulty_steps[0]].required - self.supposed:
            fault = NEEDS_H0
        elif faulty_steps:
            fault = faults.missing_citation(steps[faulty_steps[0]].required, line.cited)
        elif needless:
            fault = faults.needless_citation(min(needless))
            faulty_steps = [len(steps) - 1]
        else:
            return
        first_row = len(self.rows) - len(steps)
        for i in faulty_steps:
            self.rows[first_row + i] = replace(self.rows[first_row + i], reason=fault.label, is_fault=True)
        self.citation_fault = self.citation_fault or _on_line(line, fault)


def _citations(needed: frozenset[str], justification: Justification) -> _Citations:
    required = needed.difference(*(result.assumptions for result in justification.results))
    permitted = needed | {"A2", "H0"}
    if needed & {"A3", "A4"}:
        # As in the lectures, "A3 and A4" is enough for Var(Y) or E[εεᵀ], and the two may always be cited together.
        required -= {"A1"}
        permitted |= {"A3", "A4"}
    return _Citations(required, permitted)


def _in_a_proof_of_a_claim(citations: _Citations, named_by_facts: set[str], cited: frozenset[str]) -> _Citations:
    """Such a proof assumes A1 to A5 throughout, so any may be cited. A known result needs no citation but H0."""
    required = {"H0"} if "H0" in citations.required else citations.required & named_by_facts
    return _Citations(frozenset(required), permitted=cited)


def _readings(node: Node) -> Iterator[Node]:
    """The expression as written, and then with tr(I) read as p + 1 or q, and not n. Few people write the size of I."""

    def with_smaller_identity(part: Node) -> Iterator[Node]:
        if part.kind is Kind.TRACE and len(part.parts) == 1 and IDENTITY in walk(part):
            yield wrap(Kind.TRACE, part.inner, wrap(Kind.SUM, name("p"), ONE))
            yield wrap(Kind.TRACE, part.inner, name("q"))

    yield node
    yield from islice(edited_once(node, with_smaller_identity), 8)


def _on_line(line: Line, fault: ProofFault) -> ProofFault:
    return replace(fault, message=f"Line {line.number}: {fault.message}")


def _row_without_reason(line: Line) -> Row:
    if line.abbreviation:
        return Row(line.number, f"{typeset(line.abbreviation)} = {typeset(line.abbreviation.inner)}", "")
    if not line.sides and not line.is_about_distributions:
        return Row(line.number, line.text[: faults.MOST_CHARACTERS_SHOWN], "", is_as_typed=True)
    return Row(line.number, line.typeset(), "")


def _in_words(justification: Justification) -> str:
    line_numbers = sorted(result.line for result in justification.results)
    first, *others = [f"Line {number}" for number in line_numbers] + [fact.label for fact in justification.facts]
    return "; ".join([first, *map(_without_capital, others)])


def _without_capital(label: str) -> str:
    """A label for the middle of a sentence. One that begins with a symbol, such as H or A1, is unchanged."""
    first_word = label.split()[0]
    is_capitalised_word = first_word[0].isupper() and first_word[1:].isalpha() and first_word[1:].islower()
    return label[0].lower() + label[1:] if is_capitalised_word else label


def _kind_of_algebra(step: Equation) -> str:
    """The reason for a step that uses no fact."""
    abbreviations_before = {part.text for part in parts_of_kind(Kind.ABBREVIATION, step.left)}
    abbreviations_after = {part.text for part in parts_of_kind(Kind.ABBREVIATION, step.right)}
    if changed := abbreviations_before ^ abbreviations_after:
        return f"What {pretty(min(changed))} stands for"
    if set(parts_of_kind(Kind.TRANSPOSE, step.left)) != set(parts_of_kind(Kind.TRANSPOSE, step.right)):
        return "Algebra, and the rules for transposes"
    return "Algebra"
