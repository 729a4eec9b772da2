"""Which ids belong to one person. A name is never evidence of that.

An id is written in one of three ways:

- `1001`, `asample` or `ann@example.org` holds for the whole course.
- `ps1:17` holds in one problem set alone, as Moodle's participant ids and Canvas's anonymous ones do.
- `number=1001` is a number from a sheet's other columns. It may equal another student's id in the LMS.
"""

from collections.abc import Iterable, Sequence

from autograder.records.facts import Contested, Fact, Identified, Linked

#: The kinds of number that a sheet may have: Canvas's user id, a student number, and a login that is all digits.
NUMBER_KINDS = ("canvas", "number", "login")


def local_id(problem_set: str, key: str) -> str:
    return f"{problem_set}:{key}"


def number_id(kind: str, key: str) -> str:
    return f"{kind}={key}"


def is_local(student_id: str) -> bool:
    return ":" in student_id


def set_of(student_id: str) -> str:
    """The problem set in which a local id holds. Empty for any other id."""
    return student_id.rpartition(":")[0]


def bare(student_id: str) -> str:
    """Without its problem set or its kind."""
    return student_id.rpartition(":")[2].rpartition("=")[2]


def sort_of(student_id: str) -> tuple[str, bool, bool]:
    """Two ids of one sort, such as two email addresses or two of Canvas's ids, are seldom one person's."""
    text = bare(student_id)
    return student_id.removesuffix(text), text.isdigit(), "@" in text


class Directory:
    """A person is known here by their key, which is one of their ids. Anyone who is not listed has just one id."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        #: All the ids of one person share one list.
        self._ids: dict[str, list[str]] = {}
        listings, decisions, contests = [], {}, []
        for fact in facts:
            if isinstance(fact, Identified):
                listings.append(fact)
            elif isinstance(fact, Linked):
                decisions[frozenset((fact.one, fact.other))] = fact
            elif isinstance(fact, Contested):
                contests.append(fact)
        #: The pairs of ids that the instructor has said are two people.
        self.kept_apart = [fact for fact in decisions.values() if not fact.is_same_person]
        for listing in listings:
            for student_id in listing.ids:
                self._join(listing.ids[0], student_id)
        for decision in decisions.values():
            if decision.is_same_person:
                self._join(decision.one, decision.other)
        self._names = {self.key(listing.ids[0]): listing.name for listing in listings if listing.name}
        self._apart = {frozenset((self.key(fact.one), self.key(fact.other))) for fact in self.kept_apart}
        self._contested = {frozenset((self.key(fact.one), self.key(fact.other))) for fact in contests} - self._apart

    def __contains__(self, student_id: str) -> bool:
        return student_id in self._ids

    def ids(self, student_id: str) -> Sequence[str]:
        return self._ids.get(student_id) or [student_id]

    def key(self, student_id: str, problem_set: str = "") -> str:
        """In a problem set, an id of that set's own comes before one that holds for the course."""
        local = local_id(problem_set, student_id)
        return self.ids(local if local in self._ids else student_id)[0]

    def name(self, key: str) -> str:
        """As the latest sheet gave it."""
        return self._names.get(key, "")

    def all_keys(self) -> list[str]:
        return [student_id for student_id, ids in self._ids.items() if ids[0] == student_id]

    def course_wide_ids(self, key: str) -> list[str]:
        """Those that read best come first."""
        ids = [student_id for student_id in self.ids(key) if not is_local(student_id)]
        return sorted(ids, key=lambda student_id: student_id != bare(student_id))

    def keys_with_number(self, number: str, kinds: Sequence[str] = NUMBER_KINDS) -> set[str]:
        ids = [number_id(kind, number) for kind in kinds]
        return {self.key(student_id) for student_id in ids if student_id in self._ids}

    def are_kept_apart(self, key: str, other: str) -> bool:
        return frozenset((key, other)) in self._apart

    def are_two(self, key: str, other: str) -> bool:
        """Whether they are surely different people. Nobody has two participant ids in one problem set, say."""
        sorts, other_sorts = set(map(sort_of, self.ids(key))), set(map(sort_of, self.ids(other)))
        return key != other and (self.are_kept_apart(key, other) or bool(sorts & other_sorts))

    def contested_with(self, key: str) -> list[str]:
        return [other for pair in self._contested if key in pair for other in pair - {key}]

    def _join(self, one: str, other: str) -> None:
        kept = self._ids.setdefault(one, [one])
        absorbed = self._ids.setdefault(other, [other])
        if kept is absorbed or self._must_stay_apart(kept + absorbed):
            return
        if len(absorbed) > len(kept):
            kept, absorbed = absorbed, kept
        kept += absorbed
        for student_id in absorbed:
            self._ids[student_id] = kept

    def _must_stay_apart(self, ids: Sequence[str]) -> bool:
        return any(fact.one in ids and fact.other in ids for fact in self.kept_apart)
