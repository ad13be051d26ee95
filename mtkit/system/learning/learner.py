"""From the stored sentences that are like a new one to the phrases that are suggested for it."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from mtkit.decoding.protocol import STRONG
from mtkit.system.learning.lessons import Lesson
from mtkit.system.learning.linking import relinked
from mtkit.system.learning.phrases import Change, Extractor
from mtkit.system.learning.studying import Student
from mtkit.system.memory.memories import Memories, Shelf
from mtkit.system.memory.neighbours import Neighbour, keys_of, weight_of
from mtkit.system.search.suggesting import Phrase
from mtkit.system.spans.kept import Keeper
from mtkit.system.spans.masking import Source
from mtkit.text.spans import overlap

LEAST_STRENGTH = 0.3
MOST_LESSONS = 4  # for a sentence, from each memory; the model has to translate the source of each
LIGHTEST_WORD = 3  # A sentence is not retrieved for a lighter one.
MOST_PHRASES = 200
MOST_WORDS = 200  # in either side of a lesson, or in a new sentence


class _Retrieved(NamedTuple):
    shelf: Shelf
    pair: tuple[str, str]
    similarity: float


class _Findings(NamedTuple):
    extractor: Extractor
    phrases: list[Phrase]
    change: Change | None  # from the nearest stored sentence that can be mended
    filling: str  # a stored translation of the words that changed, if there is one


class Learner:
    def __init__(self, student: Student, keeper: Keeper, target_language: str) -> None:
        self._student, self._keeper, self._language = student, keeper, target_language

    def phrases(self, sentences: Sequence[tuple[Source, Memories]]) -> list[list[Phrase]]:
        retrieved = [_retrieve(source.text, memories) if memories else [] for source, memories in sentences]
        lessons = self._student.lessons([one.pair for found in retrieved for one in found])
        findings = [_extract(Extractor(source, self._keeper, self._language), found, lessons) if found else None
                    for (source, _), found in zip(sentences, retrieved, strict=True)]
        own = self._student.own_translations(
            [one.extractor.words.text for one in findings if one and one.change and not one.filling])
        for extractor, phrases, change, filling in filter(None, findings):
            if change:
                phrases += extractor.mended(change, filling or extractor.filling(change, own[extractor.words.text]))
        return [one.phrases if one else [] for one in findings]


def _retrieve(text: str, memories: Memories) -> list[_Retrieved]:
    """For each word, the most similar sentence that has it, and the newest. Corrections come first."""
    if len(keys_of(text)) > MOST_WORDS:
        return []
    words, chosen = [word for word in keys_of(text) if weight_of(word) >= LIGHTEST_WORD], []
    for shelf in (shelf for shelf in memories.shelves if shelf.least_similarity < 1):
        near = list(filter(_teaches, shelf.neighbours.of(text, shelf.least_similarity)))
        wanted: set[Neighbour] = set()
        for word in words:
            if holding := [one for one in near if word in keys_of(one.entry.source)]:
                wanted.update([holding[0], max(holding, key=lambda one: one.entry.time)])
        chosen += [_Retrieved(shelf, one.entry[:2], one.similarity) for one in near if one in wanted][:MOST_LESSONS]
    return chosen


def _teaches(neighbour: Neighbour) -> bool:
    """A sentence that was left as it is was most likely never translated. A plural form suits only some counts."""
    source, target = map(keys_of, neighbour.entry[:2])
    is_translated = source != target or len(source) < 2
    return is_translated and max(len(source), len(target)) <= MOST_WORDS and not neighbour.entry.place.counts


def _extract(extractor: Extractor, found: Sequence[_Retrieved], lessons: dict[tuple[str, str], Lesson]) -> _Findings:
    phrases: list[Phrase] = []
    change = None
    for shelf, of_shelf in groupby(found, lambda one: one.shelf):
        settled = [one.span for one in phrases if one.strength >= STRONG]  # by a correction
        for _, pair, similarity in of_shelf:
            lesson = relinked(lessons[pair], shelf.neighbours)
            phrases += [one for one in extractor.shared(lesson, similarity, shelf.neighbours)
                        if one.strength >= LEAST_STRENGTH and not any(overlap(one.span, span) for span in settled)]
            if not (change or settled):
                change = extractor.change(lesson.stored, similarity)
    phrases.sort(key=lambda one: one.strength)
    strongest = {one._replace(strength=0): one for one in phrases[-MOST_PHRASES:]}
    changed = extractor.words.span_of(change.new) if change else None
    filling = next((one.text for one in reversed(phrases) if one.span == changed and one.strength >= STRONG), "")
    return _Findings(extractor, list(strongest.values()), change, filling)
