"""What every command on a problem set begins and ends with: take up what others changed, and publish."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from autograder.course import Course
from autograder.ids import id_key
from autograder.records.editions import take_up_source
from autograder.records.filed import is_recopied
from autograder.records.gradebook import Gradebook, open_gradebook
from autograder.records.ledger import Ledger, open_ledger
from autograder.records.migration import migrate
from autograder.records.people import keep_promises
from autograder.records.takeup import take_up_gradebook
from autograder.reports.publish import Publication, Publisher
from autograder.reports.views import filed_signatures, load_views
from autograder.tasks.submitted import take_up_submitted


@dataclass(frozen=True)
class Term:
    ledger: Ledger
    gradebook: Gradebook
    publisher: Publisher
    #: Files in submitted/ that were passed over, with the reason.
    passed_over: dict[str, str]

    def publish(self) -> Publication:
        self.ledger.commit()
        return self.publisher.publish()


@contextmanager
def open_term(course: Course, name: str, *, reread: bool = False, opened: Gradebook | None = None) -> Iterator[Term]:
    """Nothing is stored before a commit, so a command that fails leaves the course as it was.

    With `reread`, every file in submitted/ is read, and not only those whose size or time has changed.
    `opened` is the gradebook, if the caller has it open already.
    """
    course.require_problem_set(name)
    with open_ledger(course, name) as ledger:
        migrate(ledger)
        take_up_source(ledger)
        views, folders = load_views(course, name), filed_signatures(course, name)
        written = {id_key(view.student): view.filed for view in views.values()}
        changed = [each for each, now in folders.items() if now != written.get(id_key(each))]
        recopied = {each for each in changed if is_recopied(written.get(id_key(each), ""), folders[each])}
        passed_over = take_up_submitted(ledger, list(folders) if reread else changed, recopied)
        with nullcontext(opened) if opened else open_gradebook(course, name) as gradebook:
            take_up_gradebook(gradebook, ledger)
            keep_promises(ledger)
            yield Term(ledger, gradebook, Publisher(ledger, gradebook, views, folders), passed_over)


def republish(course: Course, name: str) -> Publication:
    with open_term(course, name) as term:
        return term.publish()
