"""Follow each rubric item from one edition to the next, so that editing it rescores everyone who has it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import count, product
from math import isclose

from autograder.records.values import EditionQuestion, RubricItem

#: Two items are one, reworded, if this share of their words is the same, or this share of their letters.
_SAME_WORDS = 0.6
_SAME_LETTERS = 0.85
_SMALL_WORDS = frozenset(
    [
        "a",
        "an",
        "and",
        "are",
        "as",
        "at",
        "be",
        "by",
        "for",
        "from",
        "in",
        "is",
        "it",
        "its",
        "of",
        "on",
        "or",
        "that",
        "the",
        "to",
        "with",
    ]
)


@dataclass(frozen=True)
class WrittenItem:
    """An item as the source notebook has it."""

    points: float
    text: str


def with_rubric(
    question: EditionQuestion, written: Sequence[WrittenItem], prose: str, earlier: Sequence[EditionQuestion]
) -> EditionQuestion:
    """`prose` is the rest of the rubric, and `earlier` is this question in each earlier edition."""
    for version in reversed(earlier):
        if version.points == question.points and _as_written(version) == list(written):
            return _restored(question, version, earlier[-1])

    before = earlier[-1] if earlier else question
    all_earlier_items = [item for version in earlier for item in version.rubric]
    ids = _match_items(written, before.rubric, all_earlier_items)

    gone = [item for item in before.rubric if item.id not in ids.values()]
    has_new_item = len(ids) < len(written)
    prose = " ".join(prose.split())
    # An item that goes may have become a new one. Or its points were mistyped, which leaves it in the prose.
    doubtful = [item.id for item in gone if has_new_item or not written or item.text[:40] in prose]
    unclear = {*before.unclear_items, *doubtful} - set(ids.values())

    fresh_ids = count(1 + max((item.id for item in all_earlier_items), default=0))
    rubric = [
        RubricItem(ids.get(place) or next(fresh_ids), item.text, item.points, question.points)
        for place, item in enumerate(written)
    ]
    return with_worths(replace(question, rubric=tuple(rubric), unclear_items=tuple(sorted(unclear))), earlier)


def with_worths(question: EditionQuestion, earlier: Sequence[EditionQuestion]) -> EditionQuestion:
    """Work out what each item's written points are out of. They come in as out of the question's points.

    Suppose that a question went from 4 to 8 points, and its items still say 2, 1 and 1. They are then worth 4, 2 and
    2, and stay so whatever items come or go. If the 2 is changed to 3, that may mean 3 of 4 or 3 of 8. Unless the
    items' total shows which, answers that have that item are marked again.
    """
    if not earlier:
        return question
    for version in reversed(earlier):
        if _numbers(version) == _numbers(question):  # nothing has changed, or an edit has been undone
            return _with_out_of(question, {item.id: item.written_out_of for item in version.rubric})

    last = {item.id: item for version in earlier for item in version.rubric}
    known = [item for item in question.rubric if item.id in last]
    edited = [item for item in known if item.written_points != last[item.id].written_points]
    total = sum(item.written_points for item in question.rubric if item.written_points > 0)
    if isclose(total, question.points) and (edited or question.points != earlier[-1].points):
        return question

    out_of = {item.id: last[item.id].written_out_of for item in known if item not in edited}
    unclear = set(question.unclear_items)
    for item in edited:
        old = last[item.id]
        is_scaled = old.written_out_of not in (0, question.points)
        if is_scaled and isclose(total, old.written_out_of):
            out_of[item.id] = old.written_out_of
        elif is_scaled and len(edited) < len(known) and not isclose(item.written_points, question.worth_of(old)):
            unclear.add(item.id)
    return _with_new_ids(_with_out_of(question, out_of), unclear, max(last, default=0))


def _as_written(question: EditionQuestion) -> list[WrittenItem]:
    return [WrittenItem(item.written_points, item.text) for item in question.rubric]


def _restored(question: EditionQuestion, version: EditionQuestion, before: EditionQuestion) -> EditionQuestion:
    """The rubric is again as it was in `version`, so every mark from then is too."""
    ids = {item.id for item in version.rubric}
    gone = {item.id for item in before.rubric} - ids
    comes_back = bool(ids - {item.id for item in before.rubric})
    unclear = {*before.unclear_items, *(gone if comes_back or not ids else ())} - ids
    return replace(question, rubric=version.rubric, unclear_items=tuple(sorted(unclear)))


def _numbers(question: EditionQuestion) -> tuple[float, dict[int, float]]:
    return question.points, {item.id: item.written_points for item in question.rubric}


def _with_out_of(question: EditionQuestion, out_of: dict[int, float]) -> EditionQuestion:
    rubric = [replace(item, written_out_of=out_of.get(item.id) or question.points) for item in question.rubric]
    return replace(question, rubric=tuple(rubric))


def _with_new_ids(question: EditionQuestion, unclear: set[int], highest_id: int) -> EditionQuestion:
    """An item that is unclear lives on under a new id, which only marks made from now on will have."""
    fresh_ids = count(1 + max([highest_id, *(item.id for item in question.rubric)]))
    rubric = [replace(item, id=next(fresh_ids)) if item.id in unclear else item for item in question.rubric]
    return replace(question, rubric=tuple(rubric), unclear_items=tuple(sorted(unclear)))


def _match_items(
    written: Sequence[WrittenItem], last_rubric: Sequence[RubricItem], all_earlier_items: Sequence[RubricItem]
) -> dict[int, int]:
    """The id of each item that is not new, by its place. The place itself says nothing."""
    ids: dict[int, int] = {}

    def match(place: int, item: RubricItem) -> None:
        if place not in ids and item.id not in ids.values():
            ids[place] = item.id

    places = list(enumerate(written))
    for old, (place, new) in product([*last_rubric, *reversed(all_earlier_items)], places):
        if old.text == new.text:
            match(place, old)
    likenesses = [(_likeness(old.text, new.text), place, old) for old, (place, new) in product(last_rubric, places)]
    for likeness, place, old in sorted(likenesses, key=lambda pair: -pair[0]):
        if likeness:
            match(place, old)
    return ids


def _likeness(old: str, new: str) -> float:
    """0 unless one is clearly the other, reworded."""
    old_words, new_words = _main_words(old), _main_words(new)
    words = SequenceMatcher(None, old_words, new_words).ratio() if old_words and new_words else 0.0
    letters = SequenceMatcher(None, old.casefold(), new.casefold()).ratio()
    return max(words, letters) if words >= _SAME_WORDS or letters >= _SAME_LETTERS else 0.0


def _main_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.casefold()) if word not in _SMALL_WORDS]
