"""What the reply says about a proof that is incomplete, takes too large a step, or cites the wrong assumptions."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.checking.derivations.facts import Equation, ProofFact, in_a_sentence
from autograder.checking.derivations.false_rules import RESIDUALS_ARE_NOT_ERRORS
from autograder.checking.derivations.goal import ProofProgress
from autograder.checking.derivations.lines import Line
from autograder.checking.derivations.setting import Setting
from autograder.checking.derivations.tokens import ParseError
from autograder.checking.derivations.typeset import typeset
from autograder.checking.verdict import Outcome

#: How much is shown of a line that cannot be read.
MOST_CHARACTERS_SHOWN = 300
_NOT_NEEDED = {
    "A1": "Linearity (A1) is not needed here.",
    "A3": "Constant variance (A3) is not needed here.",
    "A4": "Uncorrelated errors (A4) are not needed here.",
    "A5": "Normality (A5) is not needed here.",
}
_COUNTS_OF_FACTS = {1: "one fact", 2: "two facts", 3: "three facts"}
_CIRCULAR = "The result that is to be proved is quoted."
_TOO_LARGE_A_STEP = "A step is true, but too large."


@dataclass(frozen=True)
class ProofFault:
    outcome: Outcome
    message: str
    #: A few words for the column of reasons, if the fault belongs to one line.
    label: str = ""
    #: What the class report counts it under.
    cause: str = ""
    example: str = ""
    #: Whether the line is true, so that it does no harm if it is only a remark.
    may_be_ignored: bool = False
    #: Whether something is only left unsaid, so that the student's words might have said it.
    is_an_omission: bool = False


BLANK = ProofFault(
    Outcome.NOT_ATTEMPTED, "Replace the dots with your own step, and check again.", label="Not written yet"
)
NO_EQUALS_SIGN = ProofFault(
    Outcome.UNREADABLE, "Nothing joins this to the line above. Begin it with `=`.", label="Needs an equals sign"
)
EQUALS_SIGN_BEFORE_EQUATION = ProofFault(
    Outcome.UNREADABLE,
    "In this proof each line is an equation of its own. Remove the `=` at the start of this line, or write `=>`.",
    label="One equals sign too many",
)
WORDS_ON_THE_LEFT = ProofFault(
    Outcome.UNREADABLE,
    "This is not equal to the line above, and words cannot stand for its left side. Write both sides as formulas.",
    label="Cannot be read",
)
E_FOR_EPS = ProofFault(Outcome.MISTAKE, RESIDUALS_ARE_NOT_ERRORS, label="e is not ε", cause=RESIDUALS_ARE_NOT_ERRORS)
TOO_LONG = ProofFault(Outcome.UNREADABLE, "This is too much to check. Use fewer and simpler lines.", label="Too long")


def unreadable(line: Line, problem: ParseError) -> ProofFault:
    pointer = ""
    if problem.place < MOST_CHARACTERS_SHOWN:
        pointer = f"{line.text[:MOST_CHARACTERS_SHOWN]}\n{' ' * problem.place}^"
    message = f"This cannot be read, at character {problem.place + 1}. {problem}"
    return ProofFault(Outcome.UNREADABLE, message, label="Cannot be read", example=pointer)


def wrong_start(setting: Setting) -> ProofFault:
    if setting.claim:
        return ProofFault(Outcome.UNREADABLE, "Write an expression before this sign.", label="Has no left side")
    start = " = ".join(map(typeset, setting.start))
    goal = " = ".join(map(typeset, setting.goal))
    message = f"The proof must lead from {start} to {goal}. Begin with {start}, unchanged."
    return ProofFault(Outcome.WRONG, message, label="Not the start", may_be_ignored=True, is_an_omission=True)


def too_large_a_step(setting: Setting, facts: Sequence[ProofFact], is_circular: bool) -> ProofFault:
    listed = "; ".join(in_a_sentence(fact.label) for fact in facts)
    used = f": {listed}" if facts else ""
    uses = f"uses more than {_COUNTS_OF_FACTS[setting.declared.allowed]} in one step{used}"
    message = f"This is true, but it {uses}. Add a line that uses only some of them."
    if setting.is_about_equations:
        used = f" It also uses: {listed}." if facts else ""
        message = f"This is true, but it does not follow directly from the lines above.{used} Add a line in between."
    if is_circular:
        message = (
            "This step is the result that you are asked to prove, so to quote it is circular. "
            f"Otherwise it {uses}. Add lines that use these in turn."
        )
        return ProofFault(Outcome.MISTAKE, message, label="Circular", cause=_CIRCULAR, may_be_ignored=True)
    return ProofFault(Outcome.MISTAKE, message, label="Too large a step", cause=_TOO_LARGE_A_STEP, may_be_ignored=True)


def true_by_luck(correction: str) -> ProofFault:
    message = f"This is true only by luck here. {correction} Write the line in between, which shows why it holds."
    return ProofFault(Outcome.MISTAKE, message, label="True only by luck", cause=correction, may_be_ignored=True)


def false_reason(quoted: Equation, diagnosis: str) -> ProofFault:
    message = f"Your words say that {quoted}, which is false. {diagnosis}".strip()
    return ProofFault(Outcome.MISTAKE, message, label="A false reason", cause="A reason is false.")


def missing_citation(required: frozenset[str], cited: frozenset[str]) -> ProofFault:
    if required & cited:
        label = "Needs another assumption"
        message = "This step is true, but it needs another assumption. Name that assumption after a `#`."
    elif cited:
        label = "Needs an assumption"
        message = "This step is true, but it needs a different assumption from the one that you cite."
    else:
        label = "Needs an assumption"
        message = "This step is true, but it needs an assumption. End the line with `#` and its label, from A1 to A5."
    cause = "An assumption is used, but not cited."
    return ProofFault(Outcome.MISTAKE, message, label=label, cause=cause, may_be_ignored=True, is_an_omission=True)


def needless_citation(assumption: str) -> ProofFault:
    return ProofFault(
        Outcome.MISTAKE,
        f"{_NOT_NEEDED[assumption]} Cite an assumption only if the step would be false without it.",
        label=f"Does not need {assumption}",
        cause=f"{assumption} is cited, but not needed.",
    )


def unfinished(progress: ProofProgress | None, setting: Setting) -> ProofFault | None:
    """What is missing from a proof whose steps are all true, if anything is."""
    if progress is None:
        return wrong_start(setting)
    if not progress.is_complete:
        goal = " = ".join(map(typeset, setting.goal))
        message = f"Every step is true, but the proof stops at {progress.reached}. Continue to {goal}."
        return ProofFault(Outcome.WRONG, message, is_an_omission=True)
    fewest = setting.declared.fewest_steps
    if progress.steps < fewest:
        message = f"This is true, but it leaves out too much. Use at least {fewest} steps."
        return ProofFault(Outcome.MISTAKE, message, cause=_TOO_LARGE_A_STEP)
    return None
