"""A stored pair, with its word links and with what the model itself makes of its source."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import regex

from mtkit.system.reading.paragraph import Rendition
from mtkit.text import patterns
from mtkit.text.normalizing import plain_marks
from mtkit.text.spans import Span, overlapping

LEAST_UNCHANGED = 0.6  # as a share of the words
LONGEST_EDIT = 2

_WORD = regex.compile(rf"(?V1){patterns.WORD_OR_MARK}")
_FINAL_MARK = regex.compile(r"[\p{STerm}:…]|\.+")


class Words(NamedTuple):
    """The words and single marks of a text. A run is a range of them."""

    text: str
    spans: Sequence[Span]
    keys: Sequence[str]  # equal for words that differ only in case

    @staticmethod
    def of(text: str) -> "Words":
        found = list(_WORD.finditer(text))
        return Words(text, [Span(*word.span()) for word in found], [plain_marks(word[0]).casefold() for word in found])

    @property
    def whole(self) -> range:
        """All but the marks that end a sentence."""
        stop = len(self.keys)
        while stop and _FINAL_MARK.fullmatch(self.keys[stop - 1]):
            stop -= 1
        return range(stop)

    def span_of(self, run: range) -> Span:
        return Span(self.spans[run.start].start, self.spans[run.stop - 1].end)

    def text_of(self, run: range) -> str:
        return self.text[slice(*self.span_of(run))] if run else ""

    def within(self, span: Span) -> list[int]:
        return overlapping(self.spans, span)


class LinkedPair(NamedTuple):
    source: Words
    target: Words
    links: Collection[tuple[int, int]]

    @staticmethod
    def of(text: str, translation: Rendition) -> "LinkedPair":
        source, target = Words.of(text), Words.of(translation.text)
        return LinkedPair(source, target, frozenset(
            (i, j) for left, right in translation.links for i in source.within(left) for j in target.within(right)))

    def around(self, run: range) -> range:
        """From the first to the last of the words that a run of the source is linked to."""
        if run == self.source.whole:
            return self.target.whole
        return _covering(j for i, j in self.links if i in run)

    def projected(self, run: range) -> range:
        """The words that translate a run and nothing else (Och and Ney, 2004), if its first and last have links."""
        target, linked = self.around(run), {i for i, _ in self.links}
        is_sound = {run[0], run[-1]} <= linked and all(i in run for i, j in self.links if j in target)
        return target if is_sound or run == self.source.whole else range(0)


class Lesson(NamedTuple):
    stored: LinkedPair  # as the model or its aligner links it, if it can
    own: LinkedPair  # the same source, with the model's translation
    edits: Mapping[range, range]  # runs of the stored translation, and the model's words that they took the place of

    @staticmethod
    def of(stored: LinkedPair, own: LinkedPair) -> "Lesson":
        """Only in a light edit does the position of a word tell what it replaced."""
        matcher = SequenceMatcher(None, stored.target.keys, own.target.keys, autojunk=False)
        blocks = matcher.get_opcodes() if matcher.ratio() >= LEAST_UNCHANGED else []
        return Lesson(stored, own, {
            range(*block[:2]): range(*block[2:]) for kind, *block in blocks
            if kind == "replace" and max(block[1] - block[0], block[3] - block[2]) <= LONGEST_EDIT})

    def own_words(self, source: range, target: range) -> str:
        """What the model wrote in place of a phrase pair's target."""
        return self.own.target.text_of(self.edits.get(target) or self.own.around(source))


def _covering(places: Iterable[int]) -> range:
    places = sorted(places)
    return range(places[0], places[-1] + 1) if places else range(0)
