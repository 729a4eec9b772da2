"""Judge a derivation. The reply is the student's own proof, with a reason for each step and any fault marked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from autograder.checking.derivations import faults
from autograder.checking.derivations.common_words import words_in
from autograder.checking.derivations.distributions.claims import Claim, Distributed, inequality
from autograder.checking.derivations.distributions.proof import NEEDS_H0, ClaimChecker
from autograder.checking.derivations.evaluation import TooMuchWork, Undefined
from autograder.checking.derivations.facts import Equation, in_a_sentence
from autograder.checking.derivations.false_steps import diagnose_step
from autograder.checking.derivations.faults import ProofFault
from autograder.checking.derivations.goal import (
    Chain,
    chain_without_equals_sign,
    is_same_equation,
    progress_of_chains,
    progress_of_equations,
)
from autograder.checking.derivations.leaps import fault_of_leap
from autograder.checking.derivations.lines import Line, has_a_step, read_lines
from autograder.checking.derivations.lucky_steps import rule_behind_lucky_step
from autograder.checking.derivations.reasons import Justification, ProvedResult, justify
from autograder.checking.derivations.remarks import (
    as_words,
    chain_restated,
    chain_to_continue,
    false_reason,
    start_in_words,
    with_remarks_as_words,
)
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
#: Fewer words than this, as in "by A1" or "QED", could not fill a gap in a proof.
_WORDS_IN_A_SENTENCE = 4


def judge(derivation: Derivation, text: str) -> Verdict:
    if len(text) >= MAX_TEXT:
        return Verdict(Outcome.UNREADABLE, f"A derivation must be under {MAX_TEXT:,} characters. Find a shorter proof.")
    setting = derivation.setting
    if derivation.flawed and text.split() == derivation.flawed.split():
        return Verdict(Outcome.NOT_ATTEMPTED, "Find the false step and fix it. Then run the cell, and check again.")
    with np.errstate(all="ignore"):
        verdict = _verdict(text, setting)
        lacks_a_premise = any(row.reason in ("A line is missing", "Circular") for row in verdict.proof)
        if setting.claim and lacks_a_premise and "#" in text:
            # The premise may be in a comment, as in "~ t(k)  # Z and V are independent".
            with_comments = _verdict(text.replace("#", ", since "), setting)
            return with_comments if with_comments.credit > verdict.credit else verdict
        return verdict


def _verdict(text: str, setting: Setting) -> Verdict:
    checker = StepChecker(setting)
    ends = () if setting.is_about_equations or setting.claim else (setting.start[0], setting.goal[0])
    try:
        lines = with_remarks_as_words(list(read_lines(text, setting.vocabulary, ends, checker.is_true)), checker)
    except TooMuchWork:
        return Verdict(faults.TOO_LONG.outcome, faults.TOO_LONG.message)
    can_be_judged = has_a_step(lines) or any(line.problem for line in lines)
    return _best_reading(lines, checker) if can_be_judged else _without_a_step(lines)


def _without_a_step(lines: Sequence[Line]) -> Verdict:
    if any(line.comment for line in lines) and not any(line.is_blank for line in lines):
        message = "Words alone cannot be checked. Write each step as a formula, with `=` between the steps."
        return Verdict(Outcome.UNREADABLE, message)
    return Verdict(Outcome.NOT_ATTEMPTED, "Write your derivation, run its cell, and check again.")


def _best_reading(lines: list[Line], checker: StepChecker) -> Verdict:
    """A true equation in a sentence may be only a remark. If it is faulty as a step, the proof is read without it."""
    reader = _ProofReader(checker.setting, checker)
    verdict = reader.verdict(lines)
    remark = reader.faulty_remark
    if remark is None:
        return verdict
    other = _best_reading(as_words([remark], lines), checker)
    if other.credit != verdict.credit:
        return max(verdict, other, key=lambda reading: reading.credit)
    # Neither reading passes. Blame the remark only if the proof rests on it.
    below = next((line for line in lines if line.number > remark), None)
    is_continued = below is not None and below.continues
    has_another_fault = any(row.is_fault for row in other.proof) and not is_continued
    is_a_gap_either_way = other.cause.startswith("A line is missing")
    is_only_words = any(line.may_be_false for line in lines if line.number == remark)
    return other if is_only_words or (has_another_fault and not is_a_gap_either_way) else verdict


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
    #: The assumptions that the words name for the whole proof. H0 joins them at the line that first cites it.
    assumed: frozenset[str] = frozenset()
    #: The number of the first line that is faulty as a step, but may be only a remark.
    faulty_remark: int | None = None
    #: What the line above has just defined with `let`.
    just_defined: Node | None = None

    @cached_property
    def claims(self) -> ClaimChecker:
        return ClaimChecker(self.checker, self.chains)

    def verdict(self, lines: Sequence[Line]) -> Verdict:
        self.assumed = self.assumed.union(*(line.assumed for line in lines))
        for i, line in enumerate(lines):
            try:
                self._read(line, lines_above=lines[:i])
                self._read_words(line)
            except _CannotContinue as stop:
                return self._stopped_at(line, stop.fault, later_lines=lines[i + 1 :])
            except TooMuchWork:
                return self._stopped_at(line, faults.TOO_LONG, later_lines=lines[i + 1 :])
        if unfinished := self._unfinished():
            return self._refusal(self._forgotten_equals_sign() or self.citation_fault or unfinished)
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
        self._note_if_remark(line, fault)
        has_open_row = bool(self.rows) and self.rows[-1].line == line.number > 0 and not self.rows[-1].reason
        row = self.rows.pop() if has_open_row else _row_without_reason(line)
        self.rows.append(replace(row, reason=fault.label, is_fault=not line.is_blank, comment=line.comment))
        self.rows += [_row_without_reason(later) for later in later_lines if later.number or later.comment]
        if self.citation_fault and not line.is_blank and fault.outcome is not Outcome.UNREADABLE:
            return self._refusal(self.citation_fault)
        return self._refusal(_on_line(line.number, fault))

    def _note_if_remark(self, line: Line, fault: ProofFault) -> None:
        if line.is_in_a_sentence and (fault.may_be_ignored or line.may_be_false):
            self.faulty_remark = self.faulty_remark or line.number

    def _forgotten_equals_sign(self) -> ProofFault | None:
        """Mark the line that would join the proof up if it began with an equals sign."""
        is_one_chain = not self.setting.is_about_equations and not self.setting.claim
        chain = chain_without_equals_sign(self.chains, self.checker) if is_one_chain else None
        if chain is None:
            return None
        i = next(i for i, row in enumerate(self.rows) if row.line == chain.first_line)
        self.rows[i] = replace(self.rows[i], reason=faults.NO_EQUALS_SIGN.label, is_fault=True)
        return _on_line(chain.first_line, faults.NO_EQUALS_SIGN)

    def _refusal(self, fault: ProofFault) -> Verdict:
        has_a_sentence = any(len(words_in(row.comment)) >= _WORDS_IN_A_SENTENCE for row in self.rows)
        return Verdict(
            fault.outcome,
            fault.message,
            example=fault.example,
            cause=fault.cause,
            proof=tuple(self.rows),
            may_rest_on_words=fault.is_an_omission and has_a_sentence,
        )

    def _read(self, line: Line, lines_above: Sequence[Line]) -> None:
        if line.problem:
            raise _CannotContinue(faults.unreadable(line, line.problem))
        if line.is_blank:
            raise _CannotContinue(faults.BLANK)
        self.assumed |= line.named & {"H0"}
        if not line.number:
            return
        line = self._carrying_on_a_definition(line)
        if line.continues and line.sides and 0 not in dict(line.inequalities):
            line = self._joined_to_a_chain(line, lines_above)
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
            opening = typeset(first)
            if chain := chain_restated(line, self.chains, self.checker):
                self._go_back_to(chain)
            else:
                self._begin_chain(first, line)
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
        return line.with_left_side(defined)

    def _read_claims(self, line: Line) -> None:
        """Read a line that has an independence, or a chain with inequalities or a distribution."""
        if line.claim:
            self._read_claim(line.claim, str(line.claim), line)
            return
        if line.continues and not self.chains:
            raise _CannotContinue(faults.wrong_start(self.setting))
        if line.continues and not line.sides:
            random_chains = [chain for chain in self.chains if self.checker.evaluate(chain.expressions[-1]).is_random]
            self._go_back_to((random_chains or self.chains)[-1])
        signs = dict(line.inequalities)
        opening = ""
        for position, side in enumerate(line.sides):
            if position == 0 and not line.continues:
                self._begin_chain(side, line)
                opening = typeset(side)
                continue
            if sign := signs.get(position):
                claim = inequality(self.chains[-1].expressions[-1], sign, side)
                self._read_claim(claim, f"{opening} {sign} {typeset(side)}", line)
                self._begin_chain(side, line)
            else:
                citations = self._read_step(side, line, opening)
                self._check_citations(line, [replace(citations, permitted=line.cited)])
            opening = ""
        for distribution in line.distributions:
            self._read_claim(
                Distributed(self.chains[-1].expressions[-1], distribution), f"{opening} ∼ {distribution}", line
            )
            opening = ""

    def _read_claim(self, claim: Claim, text: str, line: Line) -> None:
        self.rows.append(Row(line.number, text.lstrip(), ""))
        judged = self.claims.judge(claim, line.number, line.named | self.assumed)
        if isinstance(judged, ProofFault):
            raise _CannotContinue(replace(judged, may_be_ignored=judged.label != "False"))
        fault = judged.citation_fault
        self.rows[-1] = replace(self.rows[-1], reason=fault.label if fault else judged.reason, is_fault=bool(fault))
        if fault:
            self._note_citation_fault(line, fault)

    def _read_words(self, line: Line) -> None:
        """Show a line's words, and check the equations that they quote."""
        if fault := false_reason(line, self.checker):
            self.rows = [row for row in self.rows if row.line != line.number or not line.number]
            raise _CannotContinue(fault)
        if line.number:
            self.rows[-1] = replace(self.rows[-1], comment=line.comment)
        elif line.comment and self.rows and not self.rows[-1].line:
            self.rows[-1] = replace(self.rows[-1], comment=f"{self.rows[-1].comment} {line.comment}")
        elif line.comment:
            self.rows.append(_row_without_reason(line))

    def _joined_to_a_chain(self, line: Line, lines_above: Sequence[Line]) -> Line:
        """For a line that begins with `=`. Go back to the chain that it continues, or give it its left side."""
        if chain := chain_to_continue(line, self.chains, self.checker):
            self._go_back_to(chain)
            return line
        if start := start_in_words(line, lines_above, is_first=not self.chains, checker=self.checker):
            return line.with_left_side(start)
        is_an_equation = len(line.sides) > 1
        if line.has_words_on_the_left and (is_an_equation or line.distributions) and not line.inequalities:
            return replace(line, continues=False)
        if line.has_words_on_the_left:
            raise _CannotContinue(faults.WORDS_ON_THE_LEFT)
        if self.setting.is_about_equations and is_an_equation and self.checker.is_true(Equation(*line.sides[:2])):
            raise _CannotContinue(faults.EQUALS_SIGN_BEFORE_EQUATION)
        if not self.chains:
            raise _CannotContinue(faults.wrong_start(self.setting))
        return line

    def _go_back_to(self, chain: Chain) -> None:
        self.chains.sort(key=lambda other: other is chain)

    def _begin_chain(self, first: Node, line: Line) -> None:
        self.chains.append(
            Chain([first], last_line=line.number, first_line=line.number, begins_in_a_sentence=line.is_in_a_sentence)
        )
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
        if unnamed := (citations.required | (line.named & needed)) - named_by_facts:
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
        proved = self._proved_results()
        justification = justify(step, proved, self.checker)
        if correction := rule_behind_lucky_step(step, justification, self.checker):
            raise _CannotContinue(faults.true_by_luck(correction))
        if justification is None and self.claims.is_a_moment_of_a_normal(self.chains[-1].expressions[0]):
            return Justification(), "The rules for means and variances"
        if justification is None:
            raise _CannotContinue(fault_of_leap(step, proved, self.checker))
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
        named = line.named | self.assumed
        faulty_steps = [i for i, step in enumerate(steps) if step.required - named]
        needless = line.cited.difference(*(step.permitted for step in steps))
        if faulty_steps and "H0" in steps[faulty_steps[0]].required - named:
            fault = NEEDS_H0
        elif faulty_steps:
            fault = faults.missing_citation(steps[faulty_steps[0]].required, line.named)
        elif needless:
            fault = faults.needless_citation(min(needless))
            faulty_steps = [len(steps) - 1]
        else:
            return
        first_row = len(self.rows) - len(steps)
        for i in faulty_steps:
            self.rows[first_row + i] = replace(self.rows[first_row + i], reason=fault.label, is_fault=True)
        self._note_citation_fault(line, fault)

    def _note_citation_fault(self, line: Line, fault: ProofFault) -> None:
        self._note_if_remark(line, replace(fault, may_be_ignored=True))
        self.citation_fault = self.citation_fault or _on_line(line.number, fault)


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


def _on_line(number: int, fault: ProofFault) -> ProofFault:
    return replace(fault, message=f"Line {number}: {fault.message}") if number else fault


def _row_without_reason(line: Line) -> Row:
    if not line.number:
        return Row(0, "", "", comment=line.comment)
    if line.abbreviation:
        return Row(line.number, f"{typeset(line.abbreviation)} = {typeset(line.abbreviation.inner)}", "")
    if not line.sides and not line.is_about_distributions:
        return Row(line.number, line.text[: faults.MOST_CHARACTERS_SHOWN], "", is_as_typed=True)
    return Row(line.number, line.typeset(), "", comment=line.comment)


def _in_words(justification: Justification) -> str:
    line_numbers = sorted(result.line for result in justification.results)
    first, *others = [f"Line {number}" for number in line_numbers] + [fact.label for fact in justification.facts]
    return "; ".join([first, *map(in_a_sentence, others)])


def _kind_of_algebra(step: Equation) -> str:
    """The reason for a step that uses no fact."""
    abbreviations_before = {part.text for part in parts_of_kind(Kind.ABBREVIATION, step.left)}
    abbreviations_after = {part.text for part in parts_of_kind(Kind.ABBREVIATION, step.right)}
    if changed := abbreviations_before ^ abbreviations_after:
        return f"What {pretty(min(changed))} stands for"
    if set(parts_of_kind(Kind.TRANSPOSE, step.left)) != set(parts_of_kind(Kind.TRANSPOSE, step.right)):
        return "Algebra, and the rules for transposes"
    return "Algebra"
