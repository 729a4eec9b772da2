"""The lines that `mlr history` prints: one student's attempts and facts, and the grade that follows from them."""

from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo

from autograder.common.ids import table_code
from autograder.records import facts as kinds
from autograder.records.attempts import Attempt, same_attempt
from autograder.records.directory import bare, is_local
from autograder.records.exam_standing import ExamStanding
from autograder.records.facts import Entry
from autograder.records.people import Person, listed
from autograder.records.scores import QuestionScore
from autograder.records.standing import Standing, Status
from autograder.reports import summary
from autograder.reports.pages import number
from autograder.storage.ledger import Ledger
from autograder.sync.filed import earlier_file

#: A teammate's facts of these kinds do not affect this student, and so are not shown.
_PERSONAL_KINDS = kinds.Excused | kinds.Withdrawn | kinds.Enrolled | kinds.Published | kinds.Corrected


def history(ledger: Ledger, student: str) -> Iterator[str]:
    standing = ledger.standing(student)
    yield from _heading(ledger, standing)
    yield ""
    yield "Attempts, earliest first:" if standing.attempts else "Nothing has been handed in."
    for attempt in standing.attempts:
        yield from _attempt(ledger, standing, attempt)
    yield ""
    yield "Record:"
    yield from _events(ledger, standing)
    yield ""
    yield from _grade(standing)


def exam_history(ledger: Ledger, standing: ExamStanding) -> Iterator[str]:
    yield f"{ledger.name}: {standing.person.label}"
    yield from _other_ids(ledger, standing.person)
    yield ""
    yield "Record:"
    maximums = [entry for entry in ledger.class_entries() if isinstance(entry.fact, kinds.MaximumSet)]
    entries = [*maximums, *_links(ledger, standing.person), *standing.entries]
    for entry in sorted(entries, key=lambda entry: entry.number):
        yield f"  {_time(entry, zone=None)}  {entry.who}: {_about_exam(entry.fact) or _about_person(entry.fact)}"
    yield ""
    if standing.score is not None:
        yield f"Final grade: {number(standing.score)} of {number(standing.out_of)}."
    else:
        yield f"No final grade: {standing.status_in_words}. {standing.hold}".strip()


def _other_ids(ledger: Ledger, person: Person) -> Iterator[str]:
    ids = ledger.directory.ids(person.key)
    shown_ids = dict.fromkeys(student_id if is_local(student_id) else bare(student_id) for student_id in ids)
    if len(shown_ids) > 1:
        yield f"Their ids: {', '.join(shown_ids)}."


def _time(entry: Entry, zone: tzinfo | None) -> str:
    """With no zone, it is this computer's."""
    return f"{datetime.fromisoformat(entry.at).replace(tzinfo=UTC).astimezone(zone):%Y-%m-%d %H:%M}"


def _heading(ledger: Ledger, standing: Standing) -> Iterator[str]:
    yield f"{ledger.name}: {standing.person.label}"
    yield from _other_ids(ledger, standing.person)
    teammates = [member for member in standing.team.members[1:] if not member.is_group]
    if teammates:
        team = f"In the group {standing.team.group}" if standing.team.group else "Paired"
        yield f"{team} with {listed(teammates)}. The attempts and the marks are the team's."


def _attempt(ledger: Ledger, standing: Standing, attempt: Attempt) -> Iterator[str]:
    yield f"  {attempt.number}. {attempt.received.path} ({', '.join(_attempt_details(standing, attempt))})"
    result = attempt.result
    if result.unreadable:
        yield f"     {result.unreadable}"
    elif attempt.judged:
        blank_count = sum(answer.is_blank for answer in result.answers)
        yield f"     Automatic score {number(result.auto_score)}, and {blank_count} left blank."
    folder = ledger.course.earlier(ledger.name, attempt.uploader.student)
    copy = earlier_file(folder, attempt.received.file)
    if copy.exists():
        yield f"     Kept as {copy.relative_to(ledger.course.root)}"


def _attempt_details(standing: Standing, attempt: Attempt) -> Iterator[str]:
    origin = attempt.origin
    yield f"from {origin.system}" if origin.system else "a plain file"
    if attempt.uploader != standing.person:
        yield f"by {attempt.uploader.label}"
    if origin.time:
        yield f"handed in {origin.time.replace('T', ' ')}"
    elif origin.unread_time:
        yield f"handed in {origin.unread_time!r}"
    if origin.is_marked_late:
        yield "marked late"
    if attempt.is_retracted:
        yield "RETRACTED"
    if attempt is standing.attempt:
        yield "CHOSEN" if standing.is_chosen else "COUNTS"


def _events(ledger: Ledger, standing: Standing) -> Iterator[str]:
    grading_digest = ""
    for entry, member in _entries_in_order(ledger, standing):
        fact = entry.fact
        if isinstance(fact, kinds.Edition):
            has_changed = bool(grading_digest) and grading_digest != fact.grading_digest
            text = f"The problem set changed. It is worth {number(fact.max_score)}." if has_changed else ""
            grading_digest = fact.grading_digest
        else:
            text = _about_class(fact) or _about_work(fact, member, standing) or _about_person(fact)
        if text:
            for_teammate = "" if member == standing.person else f", for {member.student}"
            yield f"  {_time(entry, standing.deadline.zone)}  {entry.who}{for_teammate}: {text}"


def _entries_in_order(ledger: Ledger, standing: Standing) -> list[tuple[Entry, Person]]:
    """Every entry of the record that affects this student, with the member of their team whom it is about."""
    person = standing.person
    entries = [(entry, person) for entry in (*ledger.class_entries(), *_links(ledger, person))]
    for member_fact in standing.team.member_facts:
        if member_fact.member == person or not isinstance(member_fact.fact, _PERSONAL_KINDS):
            entries.append((member_fact.entry, member_fact.member))
    return sorted(entries, key=lambda pair: pair[0].number)


def _links(ledger: Ledger, person: Person) -> Iterator[Entry]:
    own_ids = ledger.directory.ids(person.key)
    for entry in ledger.directory_entries():
        if isinstance(entry.fact, kinds.Linked) and (entry.fact.one in own_ids or entry.fact.other in own_ids):
            yield entry


# Each of the next four functions puts some kinds of fact into words, and returns "" for the other kinds.


def _about_exam(fact: kinds.Fact) -> str:
    match fact:
        case kinds.MaximumSet():
            return f"The exam is out of {number(fact.out_of)}." if fact.out_of else "The exam was removed."
        case kinds.Scored(score=None):
            return "Took back the score."
        case kinds.Scored():
            return f"Scored {number(fact.score)} of {number(fact.out_of)}, from {fact.sheet}."
    return ""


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


def _about_work(fact: kinds.Fact, member: Person, standing: Standing) -> str:
    own_attempts = [attempt for attempt in standing.attempts if attempt.uploader == member]
    # Two members' attempts may have the same key. This member's come last, so that their numbers are the ones kept.
    numbers = {attempt.key: attempt.number for attempt in (*standing.attempts, *own_attempts)}
    match fact:
        case kinds.Received():
            attempt = same_attempt(own_attempts, fact)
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
            checked = [str(attempt.number) for attempt in own_attempts if attempt.received.file == fact.file]
            outcome = "unreadable" if fact.result.unreadable else f"automatic score {number(fact.result.auto_score)}"
            return f"Checked attempt {' and '.join(checked)}: {outcome}."
        case kinds.Marked():
            return _mark(fact, counts=any(scored.mark is fact for scored in standing.questions))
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
        case kinds.TablesGiven() if fact.ids:
            tables = ", ".join(f"{name} (table {table_code(file)})" for name, file in fact.files.items())
            return f"The handout gives them {tables}."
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


def _grade(standing: Standing) -> Iterator[str]:
    if standing.attempt and standing.status is not Status.UNREADABLE:
        yield f"Grade, from attempt {standing.attempt.number}:"
        yield from _question_scores(standing)
        if standing.deadline.is_extended and standing.deadline.due:
            yield f"  With the most generous extension, it was due at {standing.deadline.due:%Y-%m-%d %H:%M}."
        if how_late := summary.lateness(standing):
            yield f"  {how_late} The penalty is {number(100 * standing.lateness.share)}% of the points."
    for concern in summary.concerns(standing):
        yield f"  {concern}"
    yield _final_grade(standing)


def _question_scores(standing: Standing) -> Iterator[str]:
    width = max((len(scored.question.grade_id) for scored in standing.questions), default=0)
    for scored in standing.questions:
        score = f"{number(scored.score) or '–'} / {number(scored.question.points)}"
        yield f"  {scored.question.grade_id:<{width}}  {score:>9}  {_source_of_score(scored)}"


def _final_grade(standing: Standing) -> str:
    if standing.status is Status.OUT:
        return "No final grade: withdrawn, or not in the class."
    if standing.score is None:
        return f"No final grade: {standing.status}."
    subtraction = f"{number(standing.earned)} - {number(standing.penalty)} = " if standing.penalty else ""
    return f"Final grade: {subtraction}{number(standing.score)} of {number(standing.edition.max_score)}."


def _source_of_score(scored: QuestionScore) -> str:
    if scored.score is None:
        return "waits for a person" if scored.answer else "not checked yet"
    source = "automatic"
    if scored.mark and scored.mark.score is not None:
        source = f"marked {number(scored.mark.score)} of {number(scored.mark.out_of)}"
    return f"{source}, plus {number(scored.extra_credit)} of extra credit" if scored.extra_credit else source
