"""Why something needs a person. A reason is kept as data, and becomes a sentence only to be shown."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Cause(StrEnum):
    """The values are stored, so they must not change."""

    # Doubts about one question.
    NOT_FROM_HANDOUT = auto()
    OLDER_HANDOUT = auto()
    MISNAMED = auto()
    ELSEWHERE = auto()
    LACKING = auto()
    BORROWED_NAME = auto()
    OUT_OF_TIME = auto()
    CUT_SHORT = auto()
    SEVERAL_VERSIONS = auto()
    LEFT_OUT = auto()
    POINTS_UNCLEAR = auto()
    RUBRIC_UNCLEAR = auto()
    MARKS_DIFFER = auto()
    SOLUTION_FAILS = auto()
    BLANK_PASSES = auto()
    PASSED_WHEN_SAVED = auto()
    DEPENDS_ON_VERSIONS = auto()
    NOTEBOOK_MISSING = auto()
    OTHERS_TABLE = auto()
    NO_TABLE = auto()
    TABLE_NOT_LOADED = auto()
    REFERENCE_FAILS = auto()
    PROOF_UNREADABLE = auto()
    OWN_TABLE_MISSING = auto()
    OWN_TABLE_UNREAD = auto()
    #: Format 1 kept only the sentence.
    AS_WRITTEN = auto()
    # Reasons that a whole grade is not final.
    NOT_JUDGED = auto()
    STALE = auto()
    LATER_UNREADABLE = auto()
    AFTER_CHOICE = auto()
    ORDER_UNKNOWN = auto()
    MARKER_CHANGED = auto()
    TIME_UNKNOWN = auto()
    TIME_NOT_KEPT = auto()
    ZONE_UNKNOWN = auto()
    UNCLAIMED_EXTENSION = auto()
    PARTNERS_DIFFER = auto()
    RECEIVED_AGAIN = auto()
    ATTEMPT_LOST = auto()
    WORKSHEET_NEEDED = auto()
    NO_DUE_DATE = auto()
    LATE_WITH_EXTENSION = auto()


SENTENCES = {
    Cause.NOT_FROM_HANDOUT: "The notebook was not made from the handout, so an answer may be under another name.",
    Cause.OLDER_HANDOUT: "The notebook is from an older handout, which did not have this question as it now stands.",
    Cause.MISNAMED: "The answer cell has work in it, but gives no answer under the name that was asked for.",
    Cause.ELSEWHERE: "The answer cell is blank, but another cell may hold the answer.",
    Cause.LACKING: "The code needs a package, file or permission that grading does not have ({}).",
    Cause.BORROWED_NAME: "The answer uses `{}`, which comes from a cell that failed here or that runs later.",
    Cause.OUT_OF_TIME: "The notebook used up its total time before this question was checked.",
    Cause.CUT_SHORT: "Some of the code was stopped by the wall clock or the system, so the machine may be at fault.",
    Cause.SEVERAL_VERSIONS: "Several versions were handed in ({}). The fullest that could be read, {}, was graded.",
    Cause.LEFT_OUT: "Attempt {} answered this, but attempt {} leaves it blank. Settle which counts with `mlr choose`.",
    Cause.POINTS_UNCLEAR: "A mark of {} was entered while the points were changing from {} to {}. Enter it again.",
    Cause.RUBRIC_UNCLEAR: "A rubric item that this answer had has gone, or has become something else. Mark it again.",
    Cause.MARKS_DIFFER: "The markers disagree ({}).",
    Cause.SOLUTION_FAILS: "The instructor's own solution does not pass this here, so no automatic score is trusted. {}",
    Cause.BLANK_PASSES: "The blank handout earns points for this, so no automatic score is trusted.",
    Cause.PASSED_WHEN_SAVED: 'The saved notebook shows this passing, with {}. Here, with {}, the result is "{}".',
    Cause.DEPENDS_ON_VERSIONS: "The code fails here, with {}, in a way that it would not with other versions, such as "
    "Colab's ({}).",
    Cause.NOTEBOOK_MISSING: "{} was not among the files that were handed in, or cannot be read.",
    Cause.OTHERS_TABLE: "The work is on the table of {}, and was checked against that table. If that is this student "
    "under another id, use `mlr link`, or give `mlr grade` a roster with both ids. If it is a partner, use `mlr pair`.",
    Cause.NO_TABLE: "This student was given no table. If the roster has them under another id, use `mlr link`. If not, "
    "add them with `mlr release` and `--roster`. Then run `mlr grade` again.",
    Cause.TABLE_NOT_LOADED: "The notebook does not load {} with the id of any student, so the answer may be for "
    "another table. It was checked against this student's own.",
    Cause.REFERENCE_FAILS: "The instructor's reference fails on this student's table ({}).",
    Cause.PROOF_UNREADABLE: "The checker cannot follow all of this derivation, which may still be right.",
    Cause.OWN_TABLE_MISSING: "The notebook came without a table that can be used, so its code could not be run. The "
    "table must be one CSV file of at most {} MB. It can be handed in alone, and is then joined to this notebook.",
    Cause.OWN_TABLE_UNREAD: "A table came with the notebook, but the code could not read its data here ({}).",
    Cause.AS_WRITTEN: "{}",
    Cause.NOT_JUDGED: "Some of this work has not been checked yet. Run `mlr grade`.",
    Cause.STALE: "The problem set changed after grading. Run `mlr grade` again.",
    Cause.LATER_UNREADABLE: "Attempt {} is later than attempt {}, but cannot be read. Settle which counts with "
    "`mlr choose`, or grade a copy that can be read.",
    Cause.AFTER_CHOICE: "Attempt {} came in after attempt {} was chosen. Settle which counts with `mlr choose`.",
    Cause.ORDER_UNKNOWN: "Attempt {} has no time, so it may be a correction of attempt {}. Settle which counts with "
    "`mlr choose`.",
    Cause.MARKER_CHANGED: "One file came in as on time (attempt {}), and then as late (attempt {}). Settle which "
    "counts with `mlr choose`.",
    Cause.TIME_UNKNOWN: "The time {!r} could not be read, so lateness is unknown. Give the right one with "
    "`mlr time`, or waive the lateness with `mlr extend`.",
    Cause.TIME_NOT_KEPT: "Version 0.1.0 did not keep this attempt's time. Grade the download that held it again, or "
    "waive lateness with `mlr extend`.",
    Cause.ZONE_UNKNOWN: "The download's times are local, and nbgrader's due date does not say where. Give the due date "
    "with its zone, by `mlr release` and `--due`.",
    Cause.UNCLAIMED_EXTENSION: "The extension given to {!r} matches nobody, and may have been meant for this student.",
    Cause.PARTNERS_DIFFER: "The partners handed in different notebooks, attempts {} and {}. Settle which counts with "
    "`mlr choose`, or split them up with `mlr pair` and `--undo`.",
    Cause.RECEIVED_AGAIN: "Attempt {} has come in again, after attempt {}. The student may have gone back to it, or "
    "the download may be an old one. Settle which counts with `mlr choose`.",
    Cause.ATTEMPT_LOST: "The file of attempt {} was lost with the record, and may have had answers that attempt {} "
    "lacks. Grade the download that held it again, or settle which counts with `mlr choose`.",
    Cause.WORKSHEET_NEEDED: "Moodle's download has no times, so lateness is unknown. Download the grading worksheet in "
    "English, and give it to `mlr grade` as --roster, or to `mlr export`. Or give the time with `mlr time`.",
    Cause.NO_DUE_DATE: "There is a late policy, but no due date. Give one with `mlr release` and `--due`.",
    Cause.LATE_WITH_EXTENSION: "Canvas marks this as late, and does not say whether it came within the extension. Give "
    "the time that Canvas shows with `mlr time`. Or remove the penalty, by `mlr extend` with no --days or --until.",
}


@dataclass(frozen=True)
class Reason:
    cause: Cause
    #: These fill the gaps in the cause's sentence, in order.
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        return SENTENCES[self.cause].format(*self.details)
