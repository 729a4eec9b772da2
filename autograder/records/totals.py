"""A student's total over the term, from where they stand in each problem set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.records.directory import Directory, set_of, sort_of
from autograder.records.people import Person, spellings_of, words_of
from autograder.records.standing import Status

#: A student is falling behind if their latest set is this many percentage points under their earlier ones.
_FALL = 25


@dataclass(frozen=True)
class Rules:
    #: What each set counts for. If there are none, each counts for its points.
    weights: Mapping[str, float] = field(default_factory=dict)
    drop: int = 0
    is_missing_zero: bool = False
    #: A student whose percentage so far is under this is falling behind.
    behind_below: float = 60.0


@dataclass(frozen=True)
class SetResult:
    #: `OUT` here means withdrawn. One whom the set does not know is missing.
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
    #: Over the sets that do have one.
    percent_so_far: float | None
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
    """`points` has what each graded set is out of, in the order of the course."""
    by_key = {term.person.key: term for term in terms}
    by_presence: dict[tuple[frozenset[str], frozenset[str]], list[StudentTerm]] = {}
    for term in terms:
        by_presence.setdefault((term.worked_in, term.listed_in), []).append(term)

    def other_self(term: StudentTerm, name: str) -> StudentTerm | None:
        """Someone with work in this set who may be the same person. Two who were seen side by side are not."""
        for key in directory.contested_with(term.person.key):
            if key in by_key and name in by_key[key].worked_in:
                return by_key[key]
        for (worked_in, listed_in), others in by_presence.items():
            if name not in worked_in or worked_in & term.worked_in or listed_in & term.listed_in:
                continue
            for other in others:
                if _may_be_one(term, other, directory):
                    return other
        return None

    found = []
    for term in terms:
        doubts = {}
        for name, result in term.results.items():
            if result.status is Status.MISSING:
                other = other_self(term, name)
                doubts[name] = result.doubt or (_advice(term, other) if other else "")
        found.append(_total(term, points, rules, doubts))
    return found


def _may_be_one(one: StudentTerm, other: StudentTerm, directory: Directory) -> bool:
    keys = {one.person.key, other.person.key}
    if directory.are_kept_apart(one.person.key, other.person.key):
        return False
    sorts = [{sort_of(student_id) for student_id in directory.course_wide_ids(key)} for key in keys]
    has_same_name = "".join(words_of(one.person.name)) in spellings_of(other.person.name)
    return has_same_name or not sorts[0] & sorts[1]


def _advice(term: StudentTerm, other: StudentTerm) -> str:
    if unknown := set_of(other.person.student) or set_of(term.person.student):
        return (
            f"Nothing says who the participants of {unknown} are. Give its grading worksheet, by `mlr grade {unknown} "
            "--roster FILE`, or use `mlr link`."
        )
    link = f"mlr link {term.person.student} {other.person.student}"
    return f"They may be {other.person.label}. If so, run `{link}`, and if not, add --undo to that."


def _total(term: StudentTerm, points: Mapping[str, float], rules: Rules, doubts: Mapping[str, str]) -> Total:
    """`doubts` says, for each set that seems to be missing, why it may not be."""
    shares, notes, missed = {}, [], []
    is_finished, is_in_doubt = True, False
    for name, out_of in points.items():
        result = term.results[name]
        is_missed = result.status is Status.MISSING and not (doubts[name] or result.is_not_due)
        if result.score is None:
            notes.append(f"{name}: {_why_no_score(result)}. {doubts.get(name) or result.hold}".strip())
        if result.status in (Status.EXCUSED, Status.OUT) or not out_of or not rules.weights.get(name, 1):
            continue
        is_in_doubt |= bool(doubts.get(name))
        if is_missed:
            missed.append(name)
        if result.score is not None or (is_missed and rules.is_missing_zero):
            shares[name] = (result.score or 0) / out_of
        else:
            is_finished = False

    weights = {name: rules.weights.get(name, points[name]) for name in shares}
    lowest_first = sorted(shares, key=lambda name: (shares[name], -weights[name]))
    dropped = lowest_first[: max(min(rules.drop, len(shares) - 1), 0)]
    kept = [name for name in shares if name not in dropped]
    total = sum(shares[name] * weights[name] for name in kept)
    out_of = sum(weights[name] for name in kept)
    percent = 100 * total / out_of if kept and not is_in_doubt else None
    is_finished = is_finished and percent is not None
    return Total(
        person=term.person,
        scores=[term.results[name].score for name in points],
        total=total if is_finished else None,
        out_of=out_of if is_finished else None,
        percent_so_far=percent,
        missed=missed,
        warning=_warning(percent, shares, missed, rules),
        notes=[*notes, *(f"{name}: dropped." for name in dropped if is_finished)],
    )


def _why_no_score(result: SetResult) -> str:
    if result.status is Status.MISSING and result.is_not_due:
        return "not due yet"
    return "withdrawn" if result.status is Status.OUT else result.status.replace("_", " ")


def _warning(percent: float | None, shares: Mapping[str, float], missed: Sequence[str], rules: Rules) -> str:
    if len(missed) > 1:
        return f"Has missed {len(missed)} sets."
    if percent is None:
        return ""
    if round(percent, 2) < rules.behind_below:
        return f"{percent:.3g}% so far."
    *earlier, last = shares
    earlier_mean = 100 * sum(shares[name] for name in earlier) / len(earlier) if earlier else 0
    if earlier_mean - 100 * shares[last] >= _FALL:
        return f"{100 * shares[last]:.0f}% in {last}, after {earlier_mean:.0f}% before."
    return ""
