"""Find texts that are nearly the same, in time that is proportional to their number.

A text is compared by its phrases: each run of three words. All numbers count as the same word.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

Phrase = tuple[str, ...]
#: A stretch of a text, and whether the other text has it too.
Piece = tuple[str, bool]

_WORD = re.compile(r"\\[a-zA-Z]+|\d+(?:[.,]\d+)*|[^\W\d_]+")
_WORDS_PER_PHRASE = 3
_MAX_CHARACTERS = 20_000
#: Two answers can share fewer phrases than this by chance.
_MIN_SHARED_PHRASES = 25
#: The proportion of the shorter text's phrases that must be in the other text.
_MIN_OVERLAP = 0.55
#: Two texts must also share this proportion of the longer one, or else this number of phrases that few students use.
_NEARLY_ALL = 0.8
_MIN_RARE_PHRASES = 15
#: These two limits keep the work for each text small, however large the class is.
_MAX_AUTHORS_PER_PHRASE = 8
_MAX_COMPARISONS_PER_TEXT = 5


@dataclass(frozen=True)
class Match:
    author: str
    #: None for the model answer.
    other: str | None
    #: The proportion of the shorter text's phrases that are in the other.
    share: float


def matches(texts: Mapping[str, str], question: str, model_answer: str) -> Iterator[Match]:
    """At most one match for each text: the model answer, or else an earlier text. `texts` are by author.

    Phrases that are in the `question` do not count.
    """
    question_phrases = phrases(question)
    model_phrases = phrases(model_answer) - question_phrases
    phrases_by_author = {author: phrases(text) - question_phrases for author, text in texts.items()}

    # Identical texts count once, so that a phrase stays rare however many students copy the whole answer.
    use_counts: Counter[Phrase] = Counter()
    for distinct_phrases in set(phrases_by_author.values()):
        use_counts.update(distinct_phrases)
    max_rare_uses = max(6, len(texts) // 50)

    earlier_authors: dict[Phrase, list[str]] = defaultdict(list)
    for author, own_phrases in phrases_by_author.items():
        overlap = _overlap(own_phrases, model_phrases)
        if overlap >= _MIN_OVERLAP:
            yield Match(author, None, overlap)
            continue

        for other in _most_likely_sources(own_phrases, earlier_authors):
            other_phrases = phrases_by_author[other]
            shared = own_phrases & other_phrases
            is_nearly_all = len(shared) >= _NEARLY_ALL * max(len(own_phrases), len(other_phrases))
            # Phrases that many in the class use come from the lectures, and are no sign of copying.
            rare_count = sum(use_counts[phrase] <= max_rare_uses for phrase in shared)
            overlap = _overlap(own_phrases, other_phrases)
            if overlap >= _MIN_OVERLAP and (is_nearly_all or rare_count >= _MIN_RARE_PHRASES):
                yield Match(author, other, overlap)
                break

        if len(own_phrases) >= _MIN_SHARED_PHRASES:
            for phrase in own_phrases:
                if len(earlier_authors[phrase]) < _MAX_AUTHORS_PER_PHRASE:
                    earlier_authors[phrase].append(author)


def phrases(text: str) -> frozenset[Phrase]:
    return frozenset(phrase for phrase, _, _ in _phrases_with_positions(text))


def in_common(text: str, other: str) -> list[Piece]:
    """Cut `text` into pieces, which are by turns missing from `other` and shared with it."""
    pieces = []
    position = 0
    for start, end in _shared_spans(text, other):
        pieces.append((text[position:start], False))
        pieces.append((text[start:end], True))
        position = end
    pieces.append((text[position:_MAX_CHARACTERS], False))
    return pieces


def _shared_spans(text: str, other: str) -> list[tuple[int, int]]:
    """The start and end of each stretch of `text` whose phrases are in `other`. Phrases that overlap are joined."""
    other_phrases = phrases(other)
    spans: list[tuple[int, int]] = []
    for phrase, start, end in _phrases_with_positions(text):
        if phrase not in other_phrases:
            continue
        if spans and start <= spans[-1][1]:
            start, _ = spans.pop()
        spans.append((start, end))
    return spans


def _most_likely_sources(own_phrases: frozenset[Phrase], authors: Mapping[Phrase, Sequence[str]]) -> list[str]:
    """The few authors who have used the most of these phrases."""
    counts = Counter(author for phrase in own_phrases for author in authors.get(phrase, ()))
    ranked = sorted(counts, key=lambda author: (-counts[author], author))
    return ranked[:_MAX_COMPARISONS_PER_TEXT]


def _phrases_with_positions(text: str) -> Iterator[tuple[Phrase, int, int]]:
    """Each phrase, with where it starts and ends in the text."""
    found = list(_WORD.finditer(text[:_MAX_CHARACTERS]))
    words = [_normalised(match[0]) for match in found]
    for first in range(len(words) - _WORDS_PER_PHRASE + 1):
        last = first + _WORDS_PER_PHRASE - 1
        yield tuple(words[first : last + 1]), found[first].start(), found[last].end()


def _normalised(word: str) -> str:
    return "0" if word[0].isdigit() else unicodedata.normalize("NFKC", word).casefold()


def _overlap(one: frozenset[Phrase], other: frozenset[Phrase]) -> float:
    """The proportion of the shorter text's phrases that are in the other. It is 0 if they are too few to count."""
    shared_count = len(one & other)
    if shared_count < _MIN_SHARED_PHRASES:
        return 0.0
    return shared_count / min(len(one), len(other))
