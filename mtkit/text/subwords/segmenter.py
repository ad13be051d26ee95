"""What every kind of subword unit has in common."""

import copy
import math
import random
from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from typing import Self

from mtkit.decoding.limits import MAX_WORD_CHARACTERS

CACHED_WORDS = 500_000


def zipf_count(ids: Sequence[int]) -> float:
    """About how often a word of these pieces occurs in ten million, if the vocabulary lists common pieces first."""
    return 10**7 * math.prod(0.1 / (number + 1) for number in ids)


def is_overlong(word: str) -> bool:
    """Too long to be language: a key, a checksum or encoded data. A clause in a script without spaces is not."""
    if len(word) <= MAX_WORD_CHARACTERS:
        return False
    import regex

    from mtkit.text.patterns import UNSPACED

    return not regex.search(rf"[{UNSPACED}\p{{Tibetan}}]", word)


class Segmenter(ABC):
    """A word's pieces never depend on its neighbours, and joining them gives the word back."""

    def __init__(self) -> None:
        self._vocabulary: Container[str] | None = None
        self._splits_overlong = True
        self._cache: dict[str, tuple[str, ...]] = {}

    def segment(self, words: Sequence[str], dropout: float = 0.0, seed: int = 0) -> tuple[list[str], list[int]]:
        """The pieces, and for each the position of its word."""
        if dropout:
            draws = random.Random(seed)
            split = [self.sample_word(word, dropout, draws) for word in words]
        else:
            split = [self.split_word(word) for word in words]
        return [piece for pieces in split for piece in pieces], [i for i, pieces in enumerate(split) for _ in pieces]

    def join(self, pieces: Sequence[str]) -> tuple[list[str], list[int]]:
        """The words, and for each piece the position of its word (-1 if there are no words at all)."""
        words: list[str] = []
        word_of_piece: list[int] = []
        start = 0
        for end, piece in enumerate(pieces, 1):
            if end == len(pieces) or not (self.joins_next(piece) or self.joins_previous(pieces[end])):
                # A model can write a marker with no text, which then counts as part of the word before.
                if word := self._spell(pieces[start:end]):
                    words.append(word)
                word_of_piece += [max(len(words) - 1, 0)] * (end - start)
                start = end
        return words, word_of_piece if words else [-1] * len(pieces)

    def split_word(self, word: str) -> tuple[str, ...]:
        pieces = self._cache.get(word)
        if pieces is None:
            if len(self._cache) >= CACHED_WORDS:
                self._cache.clear()
            pieces = self._cache[word] = self.split_uncached(word)
        return pieces

    def split_uncached(self, word: str) -> tuple[str, ...]:
        """For a caller with a cache of its own."""
        return (word,) if not self._splits_overlong and is_overlong(word) else self._split(word)

    def restricted_to(self, vocabulary: Container[str]) -> Self:
        """A segmenter that splits any piece outside `vocabulary` further, where it can."""
        restricted = copy.copy(self)
        restricted._vocabulary, restricted._cache = vocabulary, {}
        return restricted

    def for_decoding(self, vocabulary: Container[str]) -> Self:
        """Like `restricted_to`, but an overlong word stays one piece, which a network reads as one unknown word."""
        restricted = self.restricted_to(vocabulary)
        restricted._splits_overlong = False
        return restricted

    def sample_word(self, word: str, dropout: float, draws: random.Random) -> tuple[str, ...]:
        """One of the word's segmentations; the higher `dropout`, the less often the usual one."""
        return self.split_word(word)

    def single_characters(self, word: str) -> list[str]:
        """The pieces that spell any word made of this word's characters."""
        return []

    def cuts(self, piece: str) -> list[tuple[str, str]]:
        """The ways to write it as two pieces, from left to right."""
        return []

    def joins_next(self, piece: str) -> bool:
        return False

    def joins_previous(self, piece: str) -> bool:
        return False

    @abstractmethod
    def _split(self, word: str) -> tuple[str, ...]: ...

    @abstractmethod
    def _spell(self, pieces: Sequence[str]) -> str:
        """The text of one word's pieces."""


class WholeWords(Segmenter):
    """For a model without codes, which reads and writes tokens as they are."""

    def _split(self, word: str) -> tuple[str, ...]:
        return (word,)

    def _spell(self, pieces: Sequence[str]) -> str:
        return pieces[0]
