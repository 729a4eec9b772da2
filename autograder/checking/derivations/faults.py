"""What the reply says about a proof that is incomplete, takes too large a step, or cites the wrong assumptions."""

from dataclasses import dataclass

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


BLANK = ProofFault(
    Outcome.NOT_ATTEMPTED, "Replace the dots with your own step, and check again.", label="Not written yet"
)
NO_EQUALS_SIGN = ProofFault(
    Outcome.MISSHAPEN, "Nothing joins this to the line above. Begin it with `=`.", label="Needs an equals sign"
)
TOO_LONG = ProofFault(Outcome.MISSHAPEN, "This is too much to check. Use fewer and simpler lines.", label="Too long")


def unreadable(line: Line, problem: ParseError) -> ProofFault:
    pointer = ""
    if problem.place < MOST_CHARACTERS_SHOWN:
        pointer = f"{line.text[:MOST_CHARACTERS_SHOWN]}\n{' ' * problem.place}^"
    message = f"This cannot be read, at character {problem.place + 1}. {problem}"
    return ProofFault(Outcome.MISSHAPEN, message, label="Cannot be read", example=pointer)


def wrong_start(setting: Setting) -> ProofFault:
    if setting.claim:
        return ProofFault(Outcome.MISSHAPEN, "Write an expression before this sign.", label="Has no left side")
    start = " = ".join(map(typeset, setting.start))
    goal = " = ".join(map(typeset, setting.goal))
    message = f"The proof must lead from {start} to {goal}. Begin with {start}, unchanged."
    return ProofFault(Outcome.WRONG, message, label="Not the start")


def too_large_a_step(setting: Setting) -> ProofFault:
    if setting.is_about_equations:
        message = "This is true, but it does not follow directly from the lines above. Add a line in between."
    else:
        limit = _COUNTS_OF_FACTS[setting.declared.allowed]
        message = f"This is true, but it uses more than {limit} in one step. Add a line that uses only some of them."
    return ProofFault(Outcome.MISTAKE, message, label="Too large a step", cause=_TOO_LARGE_A_STEP)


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
    return ProofFault(Outcome.MISTAKE, message, label=label, cause="An assumption is used, but not cited.")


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
        return ProofFault(Outcome.WRONG, message)
    fewest = setting.declared.fewest_steps
    if progress.steps < fewest:
        message = f"This is true, but it leaves out too much. Use at least {fewest} steps."
        return ProofFault(Outcome.MISTAKE, message, cause=_TOO_LARGE_A_STEP)
    return None
