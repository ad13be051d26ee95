"""Turning batches of pairs into piece ids. Worker processes run this, so it does not load torch.

The vocabulary is known only at the end, so each encoder numbers the pieces as it meets them, and reports the new ones.
"""

import os
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtkit.streams import split_tokens
from mtkit.text.subwords import Segmenter

CACHED_WORDS = 400_000
ID_BYTES = 4
_END = bytes(ID_BYTES)

Rows = Sequence[Sequence[str]]
WordPairs = Sequence[tuple[list[str], list[str]]]


class Chunk(NamedTuple):
    rows: Rows
    first_line: int


@dataclass
class Tally:
    pairs: int = 0
    one_sided: int = 0  # how many were skipped for each reason
    overlong: int = 0
    languages: array = field(default_factory=lambda: array("H"))  # of each kept pair, if there are several
    tags: set[str] = field(default_factory=set)
    factor_values: Counter[str | None] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        self.pairs += other.pairs
        self.one_sided += other.one_sided
        self.overlong += other.overlong
        self.languages += other.languages
        self.tags |= other.tags
        self.factor_values.update(other.factor_values)


@dataclass
class Kept:
    """What an encoder makes of a chunk's pairs."""

    sources: list[bytes] = field(default_factory=list)
    targets: list[bytes] = field(default_factory=list)
    places: list[int] = field(default_factory=list)  # of those pairs in the chunk
    tally: Tally = field(default_factory=Tally)


class EncodedSide(NamedTuple):
    ids: bytes  # int32, in the numbering of one encoder
    lengths: array
    numbering: int  # which encoder that was
    new_pieces: list[str | None]  # Its numbering goes on with these. None is the end symbol.
    characters: set[str]


class Linked(NamedTuple):
    ranges: bytes = b""  # with --links, two uint16 for each target id
    hints: EncodedSide | None = None  # with --hints
    hint_spans: bytes = b""  # two uint16 for each of their ids


class Encoded(NamedTuple):
    source: EncodedSide
    target: EncodedSide
    words: bytes  # the chunk's text, however its files were laid out
    tally: Tally
    linked: Linked


class SideEncoder(dict[str, bytes]):
    """Maps a word to its ids, packed, since joining bytes is several times faster than chaining lists."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self._ids: dict[str | None, int] = {None: 0}
        self._new_pieces: list[str | None] = [None]
        self._characters: set[str] = set()

    def __missing__(self, word: str) -> bytes:
        if len(self) >= CACHED_WORDS:
            for _ in range(CACHED_WORDS // 2):  # The words that came first are the common ones.
                self.popitem()
        self._characters.update(word)
        self[word] = self.packed(self.segmenter.split_uncached(word))
        return self[word]

    def encode(self, words: Sequence[str]) -> bytes:
        return b"".join(map(self.__getitem__, words)) + _END

    def packed(self, pieces: Iterable[str | None]) -> bytes:
        ids = array("i")
        for piece in pieces:
            if piece not in self._ids:
                self._ids[piece] = len(self._ids)
                self._new_pieces.append(piece)
            ids.append(self._ids[piece])
        return ids.tobytes()

    def handed_over(self, sentences: Sequence[bytes]) -> EncodedSide:
        lengths = array("i", [len(sentence) // ID_BYTES for sentence in sentences])
        side = EncodedSide(b"".join(sentences), lengths, os.getpid(), self._new_pieces, self._characters)
        self._new_pieces, self._characters = [], set()
        return side


class PairEncoder:
    row_size = 1  # ids at each position of the source
    links: Callable[[Chunk, WordPairs, Sequence[int]], Linked] | None = None  # of the pairs at these places

    def __init__(self, source: Segmenter, target: Segmenter, name: str, max_length: int) -> None:
        self.source, self.target = SideEncoder(source), SideEncoder(target)
        self.name, self.max_length = name, max_length
        self._most_bytes = (max_length + 1) * ID_BYTES

    def chunks(self, batches: Iterable[Rows]) -> Iterator[Chunk]:
        """Parts of the corpus that can be encoded apart."""
        line = 1
        for rows in batches:
            yield Chunk(rows, line)
            line += len(rows)

    def encode(self, chunk: Chunk) -> Encoded:
        pairs = [(split_tokens(source), split_tokens(target)) for source, target, *_ in chunk.rows]
        words = "".join([f"{' '.join(source)}\t{' '.join(target)}\n" for source, target in pairs]).encode()
        kept = self._kept(pairs, chunk.first_line)
        kept.tally.pairs = len(kept.sources) + kept.tally.one_sided + kept.tally.overlong
        linked = self.links(chunk, pairs, kept.places) if self.links else Linked()
        sources, targets = self.source.handed_over(kept.sources), self.target.handed_over(kept.targets)
        return Encoded(sources, targets, words, kept.tally, linked)

    def _kept(self, pairs: WordPairs, first_line: int) -> Kept:
        kept = Kept()
        for place, (source, target) in enumerate(pairs):
            if not (source and target):
                kept.tally.one_sided += 1
                continue
            source_ids, target_ids = self.source.encode(source), self.target.encode(target)
            if len(source_ids) > self._most_bytes or len(target_ids) > self._most_bytes:
                kept.tally.overlong += 1
            else:
                kept.sources.append(source_ids)
                kept.targets.append(target_ids)
                kept.places.append(place)
        return kept
