"""One student's whole story for a problem set, and how it gives their grade."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from autograder.records import facts as kinds
from autograder.records.attempts import Attempt, same_attempt
from autograder.records.directory import bare, is_local
from autograder.records.facts import Entry
from autograder.records.people import Person, listed
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing, Status
from autograder.reports import summary
from autograder.reports.pages import number
from autograder.storage.ledger import Ledger
from autograder.sync.filed import earlier_file

#: Of a teammate's facts, these are no part of this student's story.
_PERSONAL_KINDS = kinds.Excused | kinds.Withdrawn | kinds.Enrolled | kinds.Published | kinds.Corrected


def history(ledger: Ledger, student: str) -> Iterator[str]:
    now = ledger.standing(student)
    yield f"{ledger.name}: {now.person.label}"
    ids = ledger.directory.ids(now.person.key)
    shown_ids = dict.fromkeys(student_id if is_local(student_id) else bare(student_id) for student_id in ids)
    if len(shown_ids) > 1:
        yield f"Their ids: {', '.join(shown_ids)}."
    if teammates := [member for member in now.team.members[1:] if not member.is_group]:
        team = f"In the group {now.team.group}" if now.team.group else "Paired"
        yield f"{team} with {listed(teammates)}. The attempts and the marks are the team's."
    yield ""
    yield "Attempts, earliest first:" if now.attempts else "Nothing has been handed in."
    for attempt in now.attempts:
        yield from _attempt(ledger, now, attempt)
    yield ""
    yield "Record:"
    own_links = [
        entry
        for entry in ledger.directory_entries()
        if isinstance(entry.fact, kinds.Linked) and (entry.fact.one in ids or entry.fact.other in ids)
    ]
    yield from _events([*ledger.class_entries(), *own_links], now)
    yield ""
    yield from _grade(now)


def _attempt(ledger: Ledger, now: Standing, attempt: Attempt) -> Iterator[str]:
    origin, result, file = attempt.origin, attempt.result, attempt.received.file
    about = [f"from {origin.system}" if origin.system else "a plain file"]
    if attempt.uploader != now.person:
        about.append(f"by {attempt.uploader.label}")
    if origin.time or origin.unread_time:
        about.append(f"handed in {origin.time.replace('T', ' ') or repr(origin.unread_time)}")
    if origin.is_marked_late:
        about.append("marked late")
    if attempt.is_retracted:
        about.append("RETRACTED")
    if attempt is now.attempt:
        about.append("CHOSEN" if now.is_chosen else "COUNTS")
    yield f"  {attempt.number}. {attempt.received.path} ({', '.join(about)})"
    if result.unreadable:
        yield f"     {result.unreadable}"
    elif attempt.judged:
        blank = sum(answer.is_blank for answer in result.answers)
        yield f"     Automatic score {number(result.auto_score)}, and {blank} left blank."
    if (path := earlier_file(ledger.course.earlier(ledger.name, attempt.uploader.student), file)).exists():
        yield f"     Kept as {path.relative_to(ledger.course.root)}"


def _events(class_entries: Sequence[Entry], now: Standing) -> Iterator[str]:
    events: list[tuple[Entry, Person]] = [(entry, now.person) for entry in class_entries]
    for member_fact in now.team.member_facts:
        if member_fact.member == now.person or not isinstance(member_fact.fact, _PERSONAL_KINDS):
            events.append((member_fact.entry, member_fact.member))
    grading_digest = ""
    for entry, about in sorted(events, key=lambda event: event[0].number):
        text = _about_class(entry.fact) or _about_work(entry.fact, about, now) or _about_person(entry.fact)
        if isinstance(entry.fact, kinds.Edition):
            if grading_digest and grading_digest != entry.fact.grading_digest:
                text = f"The problem set changed. It is worth {number(entry.fact.max_score)}."
            grading_digest = entry.fact.grading_digest
        if text:
            at = datetime.fromisoformat(entry.at).replace(tzinfo=UTC).astimezone(now.deadline.zone)
            whose = "" if about == now.person else f", for {about.student}"
            yield f"  {at:%Y-%m-%d %H:%M}  {entry.who}{whose}: {text}"


def _about_class(fact: kinds.Fact) -> str:
    match fact:
        case kinds.DueDate():
            return f"The class's due date is {fact.due}." if fact.due else "The class has no due date."
        case kinds.LatePolicy():
            grace = f", after {fact.grace_minutes:g} minutes' grace" if fact.grace_minutes else ""
            return f"Late work loses {fact.per_day:g}% a day, up to {fact.at_most:g}%{grace}."
        case kinds.LimitsSet():
            return f"The limits are {fact.step_seconds:g} seconds a step and {fact.memory_mb} MB."
    return ""


def _about_work(fact: kinds.Fact, member: Person, now: Standing) -> str:
    own = [attempt for attempt in now.attempts if attempt.uploader == member]
    numbers = {attempt.key: attempt.number for attempt in (*now.attempts, *own)}
    match fact:
        case kinds.Received():
            attempt = same_attempt(own, fact)
            return f"Received attempt {attempt.number if attempt else '?'}, {fact.path}."
        case kinds.ReceivedAgain():
            return f"Attempt {numbers.get(fact.attempt)} came in again."
        case kinds.Retimed() if fact.time or fact.unread_time:
            return f"The time of attempt {numbers.get(fact.attempt)} became {fact.time or repr(fact.unread_time)}."
        case kinds.Retimed():
            return f"By Moodle's worksheet, attempt {numbers.get(fact.attempt)} was {fact.minutes_late:g} minutes late."
        case kinds.Retracted():
            return f"{'Retracted' if fact.is_retracted else 'Restored'} attempt {numbers.get(fact.attempt)}."
        case kinds.Chose():
            return f"Chose attempt {numbers.get(fact.attempt)}." if fact.attempt else "Undid the choice of attempt."
        case kinds.Judged():
            which = " and ".join(str(attempt.number) for attempt in own if attempt.received.file == fact.file)
            outcome = "unreadable" if fact.result.unreadable else f"automatic score {number(fact.result.auto_score)}"
            return f"Checked attempt {which}: {outcome}."
        case kinds.Marked():
            return _mark(fact, counts=any(scored.mark is fact for scored in now.questions))
        case kinds.Unmarked():
            return f"Took back the mark on {fact.question.strip()}."
        case kinds.ExtraCredit():
            return f"The extra credit on {fact.question} is {number(fact.points)}."
        case kinds.Disputed():
            return f"{_mark(fact.mark, counts=True)} This disagreed with an earlier mark."
        case kinds.Seconded():
            return f"Agreed with the mark on {fact.mark.question}."
        case kinds.Dealt():
            return f"Gave {fact.question} to {fact.assistant} to mark."
        case kinds.Commented():
            answer = fact.answer.strip()
            return f'Comment on {answer}: "{fact.text}"' if fact.text else f"Comment on {answer} removed."
    return ""


def _about_person(fact: kinds.Fact) -> str:
    match fact:
        case kinds.Extended(is_waiver=True):
            return "Lateness waived."
        case kinds.Extended():
            return f"Extension until {fact.until}." if fact.until else "Extension ended."
        case kinds.ExtendedInLms():
            return f"Moodle gives an extension until {fact.until.replace('T', ' ')}."
        case kinds.Accommodated():
            return f"Extra days for every problem set: {fact.days:g}."
        case kinds.Joined(team=""):
            return "No longer in a team."
        case kinds.Joined():
            return f"In the group {fact.group}." if fact.group else "Paired."
        case kinds.Excused():
            return "Excused." if fact.is_excused else "No longer excused."
        case kinds.Withdrawn():
            return "Withdrawn." if fact.is_withdrawn else "No longer withdrawn."
        case kinds.Linked():
            return f"{fact.one} and {fact.other} are {'one person' if fact.is_same_person else 'two people'}."
        case kinds.Enrolled():
            return "On the class list."
        case kinds.Published(score=None):
            return "No final grade."
        case kinds.Published():
            return f"Final grade {number(fact.score)} of {number(fact.out_of)}."
        case kinds.Corrected():
            return fact.reason
    return ""


def _mark(mark: kinds.Marked, *, counts: bool) -> str:
    question = mark.question.strip()
    if mark.description:
        return f"On {question}: {mark.description}"
    if mark.score is not None:
        text = f"Marked {question} {number(mark.score)} of {number(mark.out_of)}"
        if mark.ticked is not None:
            text += ", by the rubric as it then stood"
    elif mark.settles is not None:
        text = f"Accepted the automatic score of {question}"
    else:
        text = f"Left {question} with no mark"
    return f"{text}." if counts else f"{text}. This does not count now."


def _grade(now: Standing) -> Iterator[str]:
    if now.attempt and now.status is not Status.UNREADABLE:
        yield f"Grade, from attempt {now.attempt.number}:"
        width = max((len(scored.question.grade_id) for scored in now.questions), default=0)
        for scored in now.questions:
            score = f"{number(scored.score) or '–'} / {number(scored.question.points)}"
            yield f"  {scored.question.grade_id:<{width}}  {score:>9}  {_basis(scored)}"
        if now.deadline.is_extended and now.deadline.due:
            yield f"  With the most generous extension, it was due at {now.deadline.due:%Y-%m-%d %H:%M}."
        if late := summary.lateness(now):
            yield f"  {late} The penalty is {number(100 * now.lateness.share)}% of the points."
    yield from (f"  {concern}" for concern in summary.concerns(now))
    if now.score is not None:
        working = f"{number(now.earned)} - {number(now.penalty)} = " if now.penalty else ""
        yield f"Final grade: {working}{number(now.score)} of {number(now.edition.max_score)}."
    else:
        yield f"No final grade: {'withdrawn, or not in the class' if now.status is Status.OUT else now.status}."


def _basis(scored: QuestionScore) -> str:
    if scored.score is None:
        return "waits for a person" if scored.answer else "not checked yet"
    basis = "automatic"
    if scored.mark and scored.mark.score is not None:
        basis = f"marked {number(scored.mark.score)} of {number(scored.mark.out_of)}"
    return f"{basis}, plus {number(scored.extra_credit)} of extra credit" if scored.extra_credit else basis
