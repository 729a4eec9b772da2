"""A student's total over the term, from where they stand in each problem set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.records.directory import Directory, form_of, set_of
from autograder.records.people import Person, joined_words, spellings_of
from autograder.records.standing import Status

#: A student is falling behind if their latest set is this many percentage points under their earlier ones.
_WORRYING_FALL = 25


@dataclass(frozen=True)
class Rules:
    """How the instructor wants the problem sets to be added up."""

    #: What each set counts for. If there are none, each counts for its points.
    weights: Mapping[str, float] = field(default_factory=dict)
    #: How many of the lowest scores to drop.
    drop: int = 0
    is_missing_zero: bool = False
    #: A student whose percentage so far is under this is falling behind.
    behind_below: float = 60.0


@dataclass(frozen=True)
class SetResult:
    """Where one student stands in one problem set."""

    #: `OUT` here means withdrawn. A student whom the set does not know is `MISSING`.
    status: Status = Status.MISSING
    score: float | None = None
    has_work: bool = False
    #: A roster or a worksheet of this set lists them.
    is_listed: bool = False
    #: Their due date has not passed.
    is_not_due: bool = False
    #: Why work that seems to be missing may not be.
    doubt: str = ""
    #: Why a grade waits, apart from answers that are yet to be marked.
    hold: str = ""


@dataclass(frozen=True)
class StudentTerm:
    person: Person
    #: By problem set.
    results: Mapping[str, SetResult]

    @cached_property
    def worked_in(self) -> frozenset[str]:
        return frozenset(name for name, result in self.results.items() if result.has_work)

    @cached_property
    def listed_in(self) -> frozenset[str]:
        return frozenset(name for name, result in self.results.items() if result.is_listed)


@dataclass(frozen=True)
class Total:
    person: Person
    scores: Sequence[float | None]
    #: None until every set that counts has a final grade.
    total: float | None
    out_of: float | None
    #: The percentage over the sets that have a final grade.
    percent_so_far: float | None
    #: The sets that are past their due date, and surely were not handed in.
    missed: Sequence[str]
    #: Why they seem to be falling behind. Empty if they do not.
    warning: str
    notes: Sequence[str]

    @property
    def percent(self) -> float | None:
        return None if self.total is None else self.percent_so_far


def totals(
    terms: Sequence[StudentTerm], points: Mapping[str, float], rules: Rules, directory: Directory
) -> list[Total]:
    """Each student's total. `points` has what each graded set is out of, in the order of the course."""
    duplicates = _PossibleDuplicates(terms, directory)
    student_totals = []
    for term in terms:
        doubts = _doubts_about_missing_work(term, duplicates)
        student_totals.append(_total(term, points, rules, doubts))
    return student_totals


class _PossibleDuplicates:
    """Finds one person who appears as two students, under ids that nothing has linked yet."""

    def __init__(self, terms: Sequence[StudentTerm], directory: Directory) -> None:
        self._directory = directory
        self._by_key = {term.person.key: term for term in terms}
        # Most students appear in the same sets, so whole groups can be ruled out at once.
        self._by_sets: dict[tuple[frozenset[str], frozenset[str]], list[StudentTerm]] = {}
        for term in terms:
            self._by_sets.setdefault((term.worked_in, term.listed_in), []).append(term)

    def find(self, term: StudentTerm, problem_set: str) -> StudentTerm | None:
        """Someone who has work in this problem set, and may be the same person as this student."""
        for key in self._directory.contested_with(term.person.key):
            other = self._by_key.get(key)
            if other and problem_set in other.worked_in:
                return other

        for (worked_in, listed_in), others in self._by_sets.items():
            # Two students who both have work in one set, or are both on one list, are two people.
            appear_together = worked_in & term.worked_in or listed_in & term.listed_in
            if problem_set not in worked_in or appear_together:
                continue
            for other in others:
                if self._may_be_one_person(term.person, other.person):
                    return other
        return None

    def _may_be_one_person(self, one: Person, other: Person) -> bool:
        if self._directory.are_kept_apart(one.key, other.key):
            return False
        has_same_name = joined_words(one.name) in spellings_of(other.name)
        have_ids_of_one_form = bool(self._forms_of_ids(one) & self._forms_of_ids(other))
        return has_same_name or not have_ids_of_one_form

    def _forms_of_ids(self, person: Person) -> set[tuple[str, bool, bool]]:
        return {form_of(student_id) for student_id in self._directory.course_wide_ids(person.key)}


def _doubts_about_missing_work(term: StudentTerm, duplicates: _PossibleDuplicates) -> dict[str, str]:
    """By problem set, why work that seems to be missing may not be. A set with no such doubt is left out."""
    doubts = {}
    for name, result in term.results.items():
        if result.status is not Status.MISSING:
            continue
        if result.doubt:
            doubts[name] = result.doubt
        elif other := duplicates.find(term, name):
            doubts[name] = _how_to_link(term.person, other.person)
    return doubts


def _how_to_link(person: Person, other: Person) -> str:
    set_with_own_ids = set_of(other.student) or set_of(person.student)
    if set_with_own_ids:
        return (
            f"Nothing says who the participants of {set_with_own_ids} are. Give its grading worksheet, by "
            f"`mlr grade {set_with_own_ids} --roster FILE`, or use `mlr link`."
        )
    link = f"mlr link {person.student} {other.student}"
    return f"They may be {other.label}. If so, run `{link}`, and if not, add --undo to that."


def _total(term: StudentTerm, points: Mapping[str, float], rules: Rules, doubts: Mapping[str, str]) -> Total:
    """One student's total. `doubts` says, by problem set, why work that seems to be missing may not be."""
    counted = [name for name in points if _counts(name, term.results[name], points[name], rules)]

    missed = []
    fractions = {}  # of its points, for each set that has a final grade
    for name in counted:
        result = term.results[name]
        is_missed = result.status is Status.MISSING and name not in doubts and not result.is_not_due
        if is_missed:
            missed.append(name)
        if result.score is not None:
            fractions[name] = result.score / points[name]
        elif is_missed and rules.is_missing_zero:
            fractions[name] = 0.0

    weights = {name: rules.weights.get(name, points[name]) for name in fractions}
    dropped = _sets_to_drop(fractions, weights, rules.drop)
    kept = [name for name in fractions if name not in dropped]
    total = sum(fractions[name] * weights[name] for name in kept)
    out_of = sum(weights[name] for name in kept)

    is_in_doubt = any(name in doubts for name in counted)
    percent = 100 * total / out_of if kept and not is_in_doubt else None
    is_final = percent is not None and len(fractions) == len(counted)

    notes = []
    for name in points:
        result = term.results[name]
        if result.score is None:
            notes.append(f"{name}: {_why_no_score(result)}. {doubts.get(name, result.hold)}".strip())
    if is_final:
        notes += [f"{name}: dropped." for name in dropped]

    return Total(
        person=term.person,
        scores=[term.results[name].score for name in points],
        total=total if is_final else None,
        out_of=out_of if is_final else None,
        percent_so_far=percent,
        missed=missed,
        warning=_warning(percent, fractions, missed, rules),
        notes=notes,
    )


def _counts(name: str, result: SetResult, out_of: float, rules: Rules) -> bool:
    """Whether this problem set counts towards the student's total."""
    is_required = result.status not in (Status.EXCUSED, Status.OUT)
    return is_required and out_of != 0 and rules.weights.get(name) != 0


def _sets_to_drop(fractions: Mapping[str, float], weights: Mapping[str, float], number: int) -> list[str]:
    """The lowest, but never all of them. Of two that are equally low, the one with more weight is dropped."""
    lowest_first = sorted(fractions, key=lambda name: (fractions[name], -weights[name]))
    all_but_the_best = lowest_first[:-1]
    return all_but_the_best[: max(number, 0)]


def _why_no_score(result: SetResult) -> str:
    if result.status is Status.MISSING and result.is_not_due:
        return "not due yet"
    if result.status is Status.OUT:
        return "withdrawn"
    return result.status.replace("_", " ")


def _warning(percent: float | None, fractions: Mapping[str, float], missed: Sequence[str], rules: Rules) -> str:
    """Why the student seems to be falling behind. Empty if they do not."""
    if len(missed) > 1:
        return f"Has missed {len(missed)} sets."
    if percent is None:
        return ""
    if round(percent, 2) < rules.behind_below:
        return f"{percent:.3g}% so far."
    *earlier, last = fractions
    earlier_percent = 100 * sum(fractions[name] for name in earlier) / len(earlier) if earlier else 0
    last_percent = 100 * fractions[last]
    if earlier_percent - last_percent >= _WORRYING_FALL:
        return f"{last_percent:.0f}% in {last}, after {earlier_percent:.0f}% before."
    return ""
