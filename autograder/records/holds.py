"""Why a whole grade is not final, even if every question has a score."""

from collections.abc import Sequence

from autograder.records.attempts import Attempt
from autograder.records.deadlines import has_extension
from autograder.records.facts import Edition
from autograder.records.lateness import Lateness, is_same_upload
from autograder.records.people import is_near, open_promises
from autograder.records.reasons import Cause, Reason
from autograder.records.rivals import doubt_about_attempt, reason_between
from autograder.records.teams import Team


def holds_on_work(team: Team, edition: Edition, attempts: Sequence[Attempt], counting: Attempt) -> list[Reason]:
    """Why the scores may change: the work must be checked again, or another attempt may be the one that counts."""
    holds = [_needs_grading(attempts, counting, edition), doubt_about_attempt(attempts, counting, team)]
    return [hold for hold in holds if hold]


def holds_on_lateness(
    team: Team, late: Lateness, attempts: Sequence[Attempt], *, counting: Attempt, timing: Attempt, is_chosen: bool
) -> list[Reason]:
    """Why the penalty cannot be worked out, or may be unfair. `timing` is the attempt that `late` comes from."""
    holds = [late.doubt]
    if late.share:
        holds.append(_time_not_kept(counting))
        if not is_chosen:
            holds.append(_late_marker_changed(attempts, timing))
        holds.append(_unclaimed_extension(team))
    return [hold for hold in holds if hold]


def _needs_grading(attempts: Sequence[Attempt], counting: Attempt, edition: Edition) -> Reason | None:
    """The other attempts must have been checked too, as they may have answers that the counting one leaves out."""
    eligible = [attempt for attempt in attempts if attempt.is_eligible]
    for attempt in (counting, *eligible):
        if attempt.judged is None and not attempt.received.problem:
            return Reason(Cause.NOT_JUDGED)
    if counting.judged and counting.judged.grading_digest != edition.grading_digest:
        return Reason(Cause.STALE)
    return None


def _time_not_kept(counting: Attempt) -> Reason | None:
    """Format 1 kept a file that had been replaced, but not the time at which it came."""
    if counting.received.is_superseded and counting.is_plain_file:
        return Reason(Cause.TIME_NOT_KEPT)
    return None


def _late_marker_changed(attempts: Sequence[Attempt], timing: Attempt) -> Reason | None:
    """Canvas works out its LATE marker again for each download, and nothing says which download is the newer."""
    is_late_by_marker_alone = timing.origin.is_marked_late and not timing.origin.time
    if not is_late_by_marker_alone:
        return None
    for attempt in attempts:
        is_on_time = not attempt.origin.is_marked_late and not attempt.is_retracted
        if is_on_time and is_same_upload(attempt, timing):
            return reason_between(Cause.MARKER_CHANGED, attempt, timing)
    return None


def _unclaimed_extension(team: Team) -> Reason | None:
    """An extension whose id matches nobody may have been meant, with a typing error, for a member who has none."""
    without_extension = [member for member in team.members if not has_extension(team.facts_of(member))]
    for promise in open_promises(team.class_facts):
        if any(is_near(promise.who, member) for member in without_extension):
            return Reason(Cause.UNCLAIMED_EXTENSION, (promise.who,))
    return None
