"""Find a Canvas student's real id, where their work was first recorded under an anonymous id or a group's number."""

from collections import defaultdict
from collections.abc import Sequence

from autograder.common.ids import id_key
from autograder.grading.submission import Submission
from autograder.records.directory import bare, local_id
from autograder.records.facts import Identified, Received
from autograder.records.values import Origin, System
from autograder.storage.ledger import Ledger

#: A student's real id, and another that stood in for it.
_IdPair = tuple[str, str]


def link_stand_in_ids(ledger: Ledger, submissions: Sequence[Submission]) -> None:
    """Compare a new download with the earlier ones, and record which of their ids are one student's."""
    from_canvas = [submission for submission in submissions if submission.origin.system is System.CANVAS]
    if not from_canvas:
        return
    earlier = [receipt for _, receipt in ledger.all_of(Received)]
    pairs = _pairs_with_group_numbers(ledger, submissions, earlier) + _pairs_with_anonymous_ids(from_canvas, earlier)
    new_pairs = [(real, stand_in) for real, stand_in in pairs if ledger.key(real) != ledger.key(stand_in)]
    for real, stand_in in dict.fromkeys(new_pairs):
        ledger.add(Identified(ids=(real, local_id(ledger.name, bare(stand_in)))))


def _pairs_with_anonymous_ids(submissions: Sequence[Submission], earlier: Sequence[Received]) -> list[_IdPair]:
    """Canvas gives an upload the same number whether or not it shows names, which tells who was who."""
    real_ids: defaultdict[int, set[str]] = defaultdict(set)
    anonymous_ids: defaultdict[int, set[str]] = defaultdict(set)
    uploads: list[Submission | Received] = [*submissions, *earlier]
    for upload in uploads:
        number = upload.origin.attempt
        if number:
            ids = anonymous_ids if upload.origin.is_anonymous else real_ids
            ids[number].add(id_key(upload.student))

    pairs = []
    for number in anonymous_ids:
        if len(real_ids[number]) == 1 and len(anonymous_ids[number]) == 1:
            (real_id,) = real_ids[number]
            (anonymous_id,) = anonymous_ids[number]
            pairs.append((real_id, anonymous_id))
    return pairs


def _pairs_with_group_numbers(
    ledger: Ledger, submissions: Sequence[Submission], earlier: Sequence[Received]
) -> list[_IdPair]:
    """A course of format 1 may hold a group's work, and its marks, under the number in the group's name."""
    uploaders_by_file = {
        _name_in_download(submission.origin): submission.student
        for submission in submissions
        if submission.origin.reply
    }
    keys_of_uploaders = {ledger.key(id_key(submission.student)) for submission in submissions}
    pairs = []
    for receipt in earlier:
        uploader = uploaders_by_file.get(_name_in_download(receipt.origin))
        if uploader and ledger.key(id_key(receipt.student)) not in keys_of_uploaders:
            pairs.append((id_key(uploader), id_key(receipt.student)))
    return pairs


def _name_in_download(origin: Origin) -> str:
    return origin.reply + origin.returned_as
