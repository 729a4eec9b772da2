"""When a person must decide which attempt counts.

A rival of the attempt that counts is another attempt with different work, which could count in its place.
"""

from collections.abc import Sequence

from autograder.records.attempts import Attempt, choice_of, chosen_attempt
from autograder.records.facts import Chose, Received, ReceivedAgain
from autograder.records.reasons import Cause, Reason
from autograder.records.teams import Team


def doubt_about_attempt(attempts: Sequence[Attempt], counting: Attempt, team: Team) -> Reason | None:
    """Why another attempt may be the one that should count. The first rule that applies gives the reason."""
    if rival := _rival_received_again(attempts, counting, team):
        return reason_between(Cause.RECEIVED_AGAIN, rival, counting)

    later_rivals = _rivals_after(attempts, counting)
    choice = choice_of(team)
    if choice and chosen_attempt(attempts, team):
        # The choice has settled every doubt about the attempts that the instructor could choose from.
        new_rivals = [attempt for attempt in later_rivals if attempt.key not in choice.candidates]
        return reason_between(Cause.AFTER_CHOICE, new_rivals[-1], counting) if new_rivals else None

    if later_rivals:  # if one of them could be read, it would be the one that counts
        return reason_between(Cause.LATER_UNREADABLE, later_rivals[-1], counting)
    if rival := _lost_rival(attempts, counting):
        return reason_between(Cause.ATTEMPT_LOST, rival, counting)
    if rival := _partners_rival(attempts, counting, team):
        return reason_between(Cause.PARTNERS_DIFFER, rival, counting)
    if rival := _emailed_rival(attempts, counting):
        return reason_between(Cause.ORDER_UNKNOWN, rival, counting)
    return None


def answers_left_out(attempts: Sequence[Attempt], counting: Attempt) -> dict[str, Reason]:
    """By grade id, the questions that the counting attempt leaves blank, though an earlier attempt answered them."""
    blank = {answer.grade_id for answer in counting.result.answers if answer.is_blank}
    left_out = {}
    for earlier in _graded_rivals_before(attempts, counting):
        for answer in earlier.result.answers:
            if answer.grade_id in blank and not answer.is_blank:
                left_out[answer.grade_id] = reason_between(Cause.LEFT_OUT, earlier, counting)
    return left_out


def reason_between(cause: Cause, first: Attempt, second: Attempt) -> Reason:
    """A reason whose sentence names two attempts by their numbers."""
    return Reason(cause, (str(first.number), str(second.number)))


def _is_rival(attempt: Attempt, counting: Attempt) -> bool:
    return attempt.work != counting.work and attempt.is_eligible and not attempt.is_unrelated


def _rivals_before(attempts: Sequence[Attempt], counting: Attempt) -> list[Attempt]:
    earlier = attempts[: attempts.index(counting)]
    return [attempt for attempt in earlier if _is_rival(attempt, counting)]


def _rivals_after(attempts: Sequence[Attempt], counting: Attempt) -> list[Attempt]:
    later = attempts[attempts.index(counting) + 1 :]
    return [attempt for attempt in later if _is_rival(attempt, counting)]


def _graded_rivals_before(attempts: Sequence[Attempt], counting: Attempt) -> list[Attempt]:
    return [attempt for attempt in _rivals_before(attempts, counting) if attempt.result.answers]


def _rival_received_again(attempts: Sequence[Attempt], counting: Attempt, team: Team) -> Attempt | None:
    """An older attempt that has come in again, with no new attempt and no choice since."""
    events = [fact for fact in team.facts_not_set_aside if isinstance(fact, Received | ReceivedAgain | Chose)]
    last_event = events[-1] if events else None
    if not isinstance(last_event, ReceivedAgain):
        return None
    for attempt in attempts:
        if attempt.key == last_event.attempt and _is_rival(attempt, counting):
            return attempt
    return None


def _lost_rival(attempts: Sequence[Attempt], counting: Attempt) -> Attempt | None:
    """An earlier notebook that a recovered record has no copy of, where the other rules would have looked inside it."""
    has_blank_answer = any(answer.is_blank for answer in counting.result.answers)
    for attempt in _rivals_before(attempts, counting):
        is_lost = attempt.received.problem and attempt.received.cells_digest and not attempt.judged
        may_be_correction = attempt.is_plain_file and not counting.is_plain_file
        if is_lost and (has_blank_answer or may_be_correction):
            return attempt
    return None


def _partners_rival(attempts: Sequence[Attempt], counting: Attempt, team: Team) -> Attempt | None:
    """Partners who each hand in a different notebook may have split up. One that is emailed later is a correction."""
    if team.group:  # in an LMS's group, any member may replace the group's upload
        return None
    uploaders_work = {attempt.work for attempt in attempts if attempt.uploader == counting.uploader}
    last_by_uploader = {attempt.uploader: attempt for attempt in _graded_rivals_before(attempts, counting)}
    for attempt in last_by_uploader.values():
        were_both_uploaded = not attempt.is_plain_file and not counting.is_plain_file
        came_together = bool(attempt.received.download) and attempt.received.download == counting.received.download
        if attempt.work not in uploaders_work and (were_both_uploaded or came_together):
            return attempt
    return None


def _emailed_rival(attempts: Sequence[Attempt], counting: Attempt) -> Attempt | None:
    """An emailed file has no time, so it may be a correction of an upload that was graded after it."""
    if counting.is_plain_file:
        return None
    emailed = [attempt for attempt in _graded_rivals_before(attempts, counting) if attempt.is_plain_file]
    if emailed and _may_earn_more(emailed[-1], counting):
        return emailed[-1]
    return None


def _may_earn_more(rival: Attempt, counting: Attempt) -> bool:
    """Whether the rival has a higher automatic score, or a different answer to a question that is marked by hand."""
    if not (rival.judged and counting.judged and counting.result.answers):
        return False
    counting_contents = {grade_id: seen.content for grade_id, seen in counting.judged.seen.items()}
    for answer in rival.result.answers:
        is_written_answer = answer.by_hand and not answer.is_blank
        if is_written_answer and rival.judged.seen[answer.grade_id].content != counting_contents.get(answer.grade_id):
            return True
    return rival.result.auto_score > counting.result.auto_score
