"""Write the views of the whole class, in results/: grades.csv, report.html and not-graded.csv."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import quote

from autograder.common.files import write_whole
from autograder.records.facts import NotGraded, latest
from autograder.records.standing import Status
from autograder.reports.borrowed import find_similarities, with_similarity_notes
from autograder.reports.classwide import overview
from autograder.reports.pages import page
from autograder.reports.summary import Summary
from autograder.reports.tables import as_csv, grades_csv
from autograder.reports.views import View
from autograder.storage.ledger import Ledger
from autograder.sync.source import current_assignment

_STILL_ANONYMOUS = "Matches nobody in the download with names. If they handed in again, `mlr withdraw` this."


def class_summaries(views: Iterable[View]) -> list[Summary]:
    """Everyone in the results, by id, with those who handed in nothing at the end.

    Once some work has come with names, any that is still anonymous gets a concern.
    """
    summaries = [view.summary for view in views if view.summary]
    summaries.sort(key=lambda summary: (summary.status == Status.MISSING, summary.student))
    has_named_work = any(summary.scores and summary.name and not summary.is_anonymous for summary in summaries)
    if not has_named_work:
        return summaries
    return [_with_concern(summary, _STILL_ANONYMOUS) if summary.is_anonymous else summary for summary in summaries]


def write_class_files(ledger: Ledger, summaries: Sequence[Summary], notices: Sequence[str]) -> list[Summary]:
    """Returns the summaries as they were written, with notes on any work that is like someone else's."""
    similarities = find_similarities(current_assignment(ledger), summaries)
    summaries = with_similarity_notes(summaries, similarities)
    folder = ledger.course.results(ledger.name)

    write_whole(folder / "grades.csv", grades_csv(ledger.edition, summaries))

    feedback_file_name = ledger.course.feedback(ledger.name, "").name
    report = page(
        "report.html",
        name=ledger.name,
        feedback_path=quote(f"{ledger.name}/{feedback_file_name}"),
        notices=notices,
        similarities=similarities,
        **overview(ledger.edition, summaries),
    )
    write_whole(folder / "report.html", report)

    if not_graded := latest(NotGraded, ledger.class_facts()):
        write_whole(folder / "not-graded.csv", as_csv([("file", "reason"), *not_graded.files.items()]))
    return summaries


def _with_concern(summary: Summary, concern: str) -> Summary:
    return replace(summary, concerns=[*summary.concerns, concern], titled_concerns=[*summary.titled_concerns, concern])
