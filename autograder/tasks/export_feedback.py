"""Make the feedback files that an LMS returns to students, each as a reply to one of their uploads."""

from collections.abc import Mapping

from autograder.common.files import zipped
from autograder.grading.submission import looks_like_notebook
from autograder.lms.export import reply_name
from autograder.records.standing import Standing, Status
from autograder.reports.feedback import feedback_notebook, feedback_page
from autograder.storage.ledger import Ledger


def feedback_files(
    ledger: Ledger, standings: Mapping[str, Standing], without_row: set[str]
) -> tuple[dict[str, bytes], list[str]]:
    """The files by name, and a line for each student whose feedback the LMS cannot return.

    `without_row` has the keys of those who have no row that takes a grade. They get no feedback.
    """
    with_feedback = {key: standing for key, standing in standings.items() if _gets_feedback(key, standing, without_row)}
    files = {}
    unsent = []
    for standing in with_feedback.values():
        who = standing.person.label
        teammates = standing.team.members[1:]
        if teammates and not _has_upload(standing):
            # The LMS shows a group's feedback to all of its members, but it knows nothing of a pair that we made.
            is_sent_to_teammate = any(
                member.key in with_feedback and _has_upload(with_feedback[member.key]) for member in teammates
            )
            if not (standing.team.group and is_sent_to_teammate):
                unsent.append(f"{who}: they made no upload to reply to. Send it from feedback/.")
        elif file := _feedback_file(ledger, standing):
            file_name, content = file
            files[file_name] = content
        else:
            unsent.append(f"{who}: Canvas would call it {standing.reply.returned_as}. Send it from feedback/.")
    return files, unsent


def _gets_feedback(key: str, standing: Standing, without_row: set[str]) -> bool:
    if standing.status not in (Status.GRADED, Status.UNREADABLE):
        return False
    if standing.person.is_group:
        return any(member.key not in without_row for member in standing.team.members[1:])
    return key not in without_row


def _has_upload(standing: Standing) -> bool:
    return bool(standing.reply.reply)


def _feedback_file(ledger: Ledger, standing: Standing) -> tuple[str, bytes] | None:
    """The name and content of the file, or None if we cannot write the kind of file that is needed.

    Canvas gives a returned file the name of the one that was handed in, so it opens only if it is of the same kind.
    """
    upload = standing.reply
    prefix = upload.reply or f"{standing.person.student}_"
    stem = f"{ledger.name}-feedback"
    returned_as = upload.returned_as.lower()
    if returned_as.endswith(".zip"):
        page = _encoded(feedback_page(ledger, standing))
        return reply_name(prefix, f"{stem}.zip"), zipped({f"{stem}.html": page})
    if looks_like_notebook(returned_as):
        return reply_name(prefix, f"{stem}.ipynb"), _encoded(feedback_notebook(ledger, standing))
    is_returned_as_page = returned_as.endswith((".html", ".htm")) and upload.attempt
    if not returned_as or is_returned_as_page:
        return reply_name(prefix, f"{stem}.html"), _encoded(feedback_page(ledger, standing))
    return None


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
