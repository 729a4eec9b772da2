"""Which personal tables a notebook is run on, and judged against.

A notebook gets the tables of the id that it gives, or else those of the student who handed it in. Its result says which
it got. Whether they were the student's to use is decided later, by `standing`, so that a link or a pair can settle it.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from autograder.checking.tables_file import NoTable, typed_id, unknown_id
from autograder.common.ids import table_code
from autograder.records.facts import TablesGiven
from autograder.records.values import UsedTable

#: A notebook that may be on other tables is run again on no more than this many.
_MOST_ALTERNATIVES = 10


@dataclass(frozen=True)
class ClassTables:
    """All the tables of a problem set, as they are offered to one notebook."""

    #: Earliest first.
    given: Sequence[TablesGiven] = ()
    #: The text of each table, by its file.
    texts: Mapping[str, str] = field(default_factory=dict)
    #: Those of the student who handed the notebook in, and of their teammates. The likeliest comes first.
    own: Sequence[TablesGiven] = ()
    #: For `mlr check`, which has a handout in place of the record. It takes the table's name and the student's id.
    from_handout: Callable[[str, object], str] | None = None


@dataclass
class TableLoader:
    """Answers the calls of `personal_data` in one run of a notebook, and keeps track of them."""

    tables: ClassTables
    #: The codes of the tables that the notebook's saved output shows.
    saved_codes: Collection[str] = ()
    #: If this is set, every call gets it, whatever the id.
    forced: TablesGiven | None = None
    #: The names that were asked for with an id that has a table.
    names_with_known_id: set[str] = field(default_factory=set)
    _loaded: list[TablesGiven] = field(default_factory=list)
    _possible: list[TablesGiven] = field(default_factory=list)

    def load(self, name: str, student_id: object) -> str:
        """The table's text. Raises NoTable if there is none."""
        if self.tables.from_handout:
            return self.tables.from_handout(name, student_id)
        with_id = [given for given in self._tables_of(student_id) if name in given.files]
        possible = with_id or [given for given in self.tables.own if name in given.files]
        if not possible:
            typed_id(student_id)  # raises a better message if there is no id at all
            is_known_name = any(name in given.files for given in self.tables.given)
            raise unknown_id(student_id) if is_known_name else NoTable(f"There are no tables called {name!r}.")
        if with_id:
            self.names_with_known_id.add(name)
        self._possible += [given for given in possible if given not in self._possible]
        chosen = self.forced if self.forced and name in self.forced.files else self._likeliest(possible)
        if chosen not in self._loaded:
            self._loaded.append(chosen)
        return self.tables.texts[chosen.files[name]]

    def text_to_judge_by(self, name: str) -> str:
        """Empty if there is no such table for this notebook."""
        files = (given.files[name] for given in self._in_use() if name in given.files)
        return self.tables.texts.get(next(files, ""), "")

    def used(self) -> list[UsedTable]:
        return [UsedTable(file, given.owner) for given in self._in_use() for file in given.files.values()]

    def alternatives(self) -> list[TablesGiven]:
        """Other tables that the work may have been done on, such as a partner's or those of an earlier handout."""
        in_use = self._in_use()
        in_saved_output = [given for given in self.tables.given if self._is_in_saved_output(given)]
        is_on_own_table = all(given in self.tables.own for given in in_use)
        own = self.tables.own if is_on_own_table else []
        others: list[TablesGiven] = []
        for given in [*in_saved_output, *self._possible, *own]:
            if not any(given.files == other.files for other in [*in_use[:1], *others]):
                others.append(given)
        return others[:_MOST_ALTERNATIVES]

    @property
    def agrees_with_saved_output(self) -> bool:
        return not self.saved_codes or any(self._is_in_saved_output(given) for given in self._in_use())

    def _in_use(self) -> list[TablesGiven]:
        """The answers are judged against the first of these."""
        if self._loaded:
            return self._loaded
        if self.forced:
            return [self.forced]
        return [self._likeliest(self.tables.own)] if self.tables.own else []

    def _tables_of(self, student_id: object) -> list[TablesGiven]:
        """The newest comes first. If two students have this id, only the one who handed in is meant."""
        try:
            key = typed_id(student_id)
        except NoTable:
            return []
        with_id = [given for given in reversed(self.tables.given) if key in given.ids]
        return [given for given in with_id if given in self.tables.own] or with_id

    def _likeliest(self, possible: Sequence[TablesGiven]) -> TablesGiven:
        return next((given for given in possible if self._is_in_saved_output(given)), possible[0])

    def _is_in_saved_output(self, given: TablesGiven) -> bool:
        return any(table_code(file) in self.saved_codes for file in given.files.values())
