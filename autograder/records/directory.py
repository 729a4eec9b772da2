"""Which ids belong to one person. A name is never evidence of that.

An id is written in one of three ways:

- `1001`, `asample` or `ann@example.org` holds for the whole course.
- `ps1:17` holds in one problem set alone, as Moodle's participant ids and Canvas's anonymous ones do.
- `number=1001` is a number from a sheet's other columns. It may equal another student's id in the LMS.
"""

from collections.abc import Iterable, Sequence

from autograder.records.facts import Contested, Fact, Identified, Linked, every

#: The kinds of fact that `Directory` reads.
DIRECTORY_KINDS = (Identified, Linked, Contested)
#: The kinds of number that a sheet may have: Canvas's user id, a student number, and a login that is all digits.
NUMBER_KINDS = ("canvas", "number", "login")


def local_id(problem_set: str, key: str) -> str:
    """An id that holds in one problem set alone."""
    return f"{problem_set}:{key}"


def number_id(kind: str, key: str) -> str:
    """An id for a number from a sheet. `kind` is one of `NUMBER_KINDS`."""
    return f"{kind}={key}"


def is_local(student_id: str) -> bool:
    return ":" in student_id


def set_of(student_id: str) -> str:
    """The problem set in which a local id holds. Empty for any other id."""
    return student_id.rpartition(":")[0]


def bare(student_id: str) -> str:
    """The id without its prefix, so 17 for `ps1:17` and 1001 for `number=1001`."""
    return student_id.rpartition(":")[2].rpartition("=")[2]


def form_of(student_id: str) -> tuple[str, bool, bool]:
    """An id's prefix, whether it is a number, and whether it is an email address.

    One person seldom has two ids of the same form, such as two email addresses or two of Canvas's ids.
    """
    text = bare(student_id)
    return student_id.removesuffix(text), text.isdigit(), "@" in text


class Directory:
    """Who is who. Each person has a key, which is one of their ids. Anyone who is not listed has just one id."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        facts = list(facts)
        listings = every(Identified, facts)
        # Only the instructor's latest decision about a pair of ids counts.
        links = {frozenset((link.one, link.other)): link for link in every(Linked, facts)}.values()

        #: The pairs of ids that the instructor has said are two people.
        self.kept_apart = [link for link in links if not link.is_same_person]
        #: By each id, all the ids of that person, with their key first. The ids of one person share one list.
        self._ids: dict[str, list[str]] = {}
        for listing in listings:
            for student_id in listing.ids:
                self._join(listing.ids[0], student_id)
        for link in links:
            if link.is_same_person:
                self._join(link.one, link.other)

        self._names = {self.key(listing.ids[0]): listing.name for listing in listings if listing.name}
        self._pairs_apart = {self._pair_of_keys(link) for link in self.kept_apart}
        self._contested_pairs = {self._pair_of_keys(fact) for fact in every(Contested, facts)} - self._pairs_apart

    def __contains__(self, student_id: str) -> bool:
        return student_id in self._ids

    def ids(self, student_id: str) -> Sequence[str]:
        """All the ids of the person who has this one."""
        return self._ids.get(student_id) or [student_id]

    def key(self, student_id: str, problem_set: str = "") -> str:
        """The key of the person who has this id. An id of the problem set's own is preferred to one of the course."""
        local = local_id(problem_set, student_id)
        return self.ids(local if local in self._ids else student_id)[0]

    def name(self, key: str) -> str:
        """The person's name, as the latest sheet gave it."""
        return self._names.get(key, "")

    def all_keys(self) -> list[str]:
        return [student_id for student_id, ids in self._ids.items() if ids[0] == student_id]

    def course_wide_ids(self, key: str) -> list[str]:
        """The person's ids that hold for the whole course. Those without a prefix come first."""
        ids = [student_id for student_id in self.ids(key) if not is_local(student_id)]
        return sorted(ids, key=lambda student_id: student_id != bare(student_id))

    def keys_with_number(self, number: str, kinds: Sequence[str] = NUMBER_KINDS) -> set[str]:
        """The keys of the people whom a sheet has given this number, as one of these kinds."""
        ids = [number_id(kind, number) for kind in kinds]
        return {self.key(student_id) for student_id in ids if student_id in self._ids}

    def are_kept_apart(self, key: str, other: str) -> bool:
        """Whether the instructor has said that these are two people."""
        return frozenset((key, other)) in self._pairs_apart

    def are_different_people(self, key: str, other: str) -> bool:
        """Whether these are surely two people. For example, nobody has two participant ids in one problem set."""
        if key == other:
            return False
        forms = {form_of(student_id) for student_id in self.ids(key)}
        have_ids_of_one_form = any(form_of(student_id) in forms for student_id in self.ids(other))
        return have_ids_of_one_form or self.are_kept_apart(key, other)

    def contested_with(self, key: str) -> list[str]:
        """The keys of the people with whom a sheet may have confused this person."""
        others: list[str] = []
        for pair in self._contested_pairs:
            if key in pair:
                others.extend(pair - {key})
        return others

    def _pair_of_keys(self, fact: Linked | Contested) -> frozenset[str]:
        return frozenset((self.key(fact.one), self.key(fact.other)))

    def _join(self, one: str, other: str) -> None:
        """Make the owners of two ids one person, unless that would join two ids that the instructor has parted."""
        kept = self._ids.setdefault(one, [one])
        absorbed = self._ids.setdefault(other, [other])
        if kept is absorbed or self._must_stay_apart(kept + absorbed):
            return
        if len(absorbed) > len(kept):
            kept, absorbed = absorbed, kept
        kept.extend(absorbed)
        for student_id in absorbed:
            self._ids[student_id] = kept

    def _must_stay_apart(self, ids: Sequence[str]) -> bool:
        return any(link.one in ids and link.other in ids for link in self.kept_apart)
