"""Follow each rubric item from one edition to the next, so that editing it rescores everyone who has it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import count
from math import isclose

from autograder.records.values import EditionQuestion, RubricItem

#: An item is an earlier one, reworded, if this fraction of their words is the same, or this fraction of their letters.
_SAME_WORDS = 0.6
_SAME_LETTERS = 0.85
_SMALL_WORDS = "a an and are as at be by for from in is it its of on or that the to with".split()  # noqa: SIM905


@dataclass(frozen=True)
class WrittenItem:
    """An item as the source notebook has it."""

    points: float
    text: str


def with_rubric(
    question: EditionQuestion, written: Sequence[WrittenItem], prose: str, earlier: Sequence[EditionQuestion]
) -> EditionQuestion:
    """The question, with the written items as its rubric. An item that an earlier edition had keeps its id.

    `prose` is the rest of the rubric's text, and `earlier` is this question in each earlier edition.
    """
    for version in reversed(earlier):
        if version.points == question.points and _as_written(version) == list(written):
            return _restored(question, version, previous=earlier[-1])

    previous = earlier[-1] if earlier else question
    all_earlier_items = _all_items(earlier)
    ids_by_position = _match_items(written, previous.rubric, all_earlier_items)
    kept_ids = set(ids_by_position.values())

    # An item that is gone may have become a new one. Or its points were mistyped, which leaves it in the prose.
    unclear = set(previous.unclear_items)
    has_new_item = len(ids_by_position) < len(written)
    prose = " ".join(prose.split())
    for old in previous.rubric:
        if has_new_item or not written or old.text[:40] in prose:
            unclear.add(old.id)
    unclear -= kept_ids

    new_ids = count(1 + max(_ids_of(all_earlier_items), default=0))
    rubric = []
    for position, item in enumerate(written):
        item_id = ids_by_position.get(position) or next(new_ids)
        rubric.append(
            RubricItem(id=item_id, text=item.text, written_points=item.points, written_out_of=question.points)
        )
    question = replace(question, rubric=tuple(rubric), unclear_items=tuple(sorted(unclear)))
    return _with_scales(question, earlier)


def _with_scales(question: EditionQuestion, earlier: Sequence[EditionQuestion]) -> EditionQuestion:
    """Work out what each item's written points are out of. On entry, they are all out of the question's points.

    Suppose that a question went from 4 to 8 points, and its items still say 2, 1 and 1. They are then worth 4, 2 and
    2, and stay so whatever items come or go. If the 2 is changed to 3, that may mean 3 of 4 or 3 of 8. Unless the
    items' total shows which, answers that have that item are marked again.
    """
    if not earlier:
        return question
    for version in reversed(earlier):
        if _has_same_numbers(version, question):  # nothing has changed, or an edit has been undone
            return _with_out_of(question, {item.id: item.written_out_of for item in version.rubric})

    last_versions = {item.id: item for item in _all_items(earlier)}
    known = [item for item in question.rubric if item.id in last_versions]
    edited = [item for item in known if item.written_points != last_versions[item.id].written_points]
    total = sum(item.written_points for item in question.rubric if item.written_points > 0)
    has_new_numbers = bool(edited) or question.points != earlier[-1].points
    if has_new_numbers and isclose(total, question.points):  # the items add up, so each means what it says
        return question

    out_of = {item.id: last_versions[item.id].written_out_of for item in known if item not in edited}
    unclear = set(question.unclear_items)
    are_all_edited = len(edited) == len(known)
    for item in edited:
        old = last_versions[item.id]
        was_rescaled = old.written_out_of not in (0, question.points)
        if not was_rescaled:
            continue
        has_same_worth = isclose(item.written_points, question.worth_of(old))
        if isclose(total, old.written_out_of):  # the items still add up to the old points
            out_of[item.id] = old.written_out_of
        elif not (are_all_edited or has_same_worth):
            unclear.add(item.id)
    return _with_new_ids(_with_out_of(question, out_of), unclear, highest_id=max(last_versions, default=0))


def _as_written(question: EditionQuestion) -> list[WrittenItem]:
    return [WrittenItem(item.written_points, item.text) for item in question.rubric]


def _all_items(versions: Iterable[EditionQuestion]) -> list[RubricItem]:
    return [item for version in versions for item in version.rubric]


def _ids_of(items: Iterable[RubricItem]) -> set[int]:
    return {item.id for item in items}


def _restored(question: EditionQuestion, version: EditionQuestion, previous: EditionQuestion) -> EditionQuestion:
    """The question with the rubric that it had in `version`, so that every mark from that time counts again."""
    ids = _ids_of(version.rubric)
    previous_ids = _ids_of(previous.rubric)
    unclear = set(previous.unclear_items)
    has_returning_item = bool(ids - previous_ids)
    if has_returning_item or not ids:  # an item that is gone may have become the one that returns, or prose
        unclear |= previous_ids
    return replace(question, rubric=version.rubric, unclear_items=tuple(sorted(unclear - ids)))


def _has_same_numbers(one: EditionQuestion, other: EditionQuestion) -> bool:
    def points_by_id(question: EditionQuestion) -> dict[int, float]:
        return {item.id: item.written_points for item in question.rubric}

    return one.points == other.points and points_by_id(one) == points_by_id(other)


def _with_out_of(question: EditionQuestion, out_of: dict[int, float]) -> EditionQuestion:
    """`out_of` is by the item's id. An item that it does not list is out of the question's points."""
    rubric = [replace(item, written_out_of=out_of.get(item.id) or question.points) for item in question.rubric]
    return replace(question, rubric=tuple(rubric))


def _with_new_ids(question: EditionQuestion, unclear: set[int], highest_id: int) -> EditionQuestion:
    """Give each unclear item a new id, which only marks that are made from now on will have."""
    new_ids = count(1 + max([highest_id, *_ids_of(question.rubric)]))
    rubric = [replace(item, id=next(new_ids)) if item.id in unclear else item for item in question.rubric]
    return replace(question, rubric=tuple(rubric), unclear_items=tuple(sorted(unclear)))


def _match_items(
    written: Sequence[WrittenItem], previous_rubric: Sequence[RubricItem], all_earlier_items: Sequence[RubricItem]
) -> dict[int, int]:
    """The id of each written item that is not new, by its position. Items are matched by their text alone."""
    ids: dict[int, int] = {}

    def match_if_both_free(position: int, old: RubricItem) -> None:
        if position not in ids and old.id not in ids.values():
            ids[position] = old.id

    # First, the items whose text is exactly as it was in some edition.
    for old in (*previous_rubric, *reversed(all_earlier_items)):
        for position, new in enumerate(written):
            if old.text == new.text:
                match_if_both_free(position, old)

    # Then those that have been reworded since the previous edition, with the most similar pairs first.
    similar_pairs = []
    for old in previous_rubric:
        for position, new in enumerate(written):
            similarity = _similarity(old.text, new.text)
            if similarity:
                similar_pairs.append((similarity, position, old))
    for _, position, old in sorted(similar_pairs, key=lambda pair: pair[0], reverse=True):
        match_if_both_free(position, old)
    return ids


def _similarity(old: str, new: str) -> float:
    """How similar two texts are, from 0 to 1. It is 0 unless one is clearly the other, reworded."""
    old_words = _main_words(old)
    new_words = _main_words(new)
    by_words = SequenceMatcher(None, old_words, new_words).ratio() if old_words and new_words else 0.0
    by_letters = SequenceMatcher(None, old.casefold(), new.casefold()).ratio()
    is_reworded = by_words >= _SAME_WORDS or by_letters >= _SAME_LETTERS
    return max(by_words, by_letters) if is_reworded else 0.0


def _main_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.casefold()) if word not in _SMALL_WORDS]
