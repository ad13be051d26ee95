"""Storing a shard's counts, and joining the counts of all shards.

A file is one or more shards, so `cat` joins them too. A shard is the line `mtkit-phrase-counts VERSION`,
a line of JSON with its settings and sizes, the words a line each, the keys and counts of the word links as
little-endian int64, the sorted occurrences as little-endian int32, and a CRC-32 of everything after the first line.
"""

import json
import zlib
from collections.abc import Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np

from mtkit.arrays.spool import Spool, Workspace
from mtkit.formats.table_rows import LONGEST_PHRASE, Shape, shape_of
from mtkit.formats.table_writer import PHRASE_END
from mtkit.statistical.extraction.counts import Counts, occurrence_sorter
from mtkit.statistical.extraction.layout import columns_of
from mtkit.statistical.extraction.words import WordLinkCounter, WordLinks, sort_words
from mtkit.streams import FileName, Progress, UserError, name_of
from mtkit.streams.reading import BLOCK_BYTES, open_input

MAGIC = b"mtkit-phrase-counts"
VERSION = 1
_LONGEST_HEADER = 1000


class _Header(NamedTuple):
    max_phrase_length: int
    reordering_model: str
    word_bytes: int
    word_links: int
    occurrences: int
    sentence_pairs: int = 0

    def flags(self) -> str:
        return f"--max-phrase-length {self.max_phrase_length} --reordering-model {self.reordering_model}"


def write_counts(counts: Counts, reordering_model: str, file: IO[bytes]) -> None:
    rows = counts.occurrences.drain()  # The header needs their number once added up.
    words = "\n".join(counts.words).encode()
    header = _Header(counts.shape.source_width, reordering_model, len(words), len(counts.word_links.keys), len(rows),
                     counts.sentence_pairs)

    def parts() -> Iterator[bytes]:
        yield f"{json.dumps(header._asdict())}\n".encode() + words
        yield from (field.astype("<i8").tobytes() for field in counts.word_links)
        yield from (block.astype("<i4", copy=False).tobytes() for block in rows.blocks())

    file.write(b"%s %d\n" % (MAGIC, VERSION))
    checksum = 0
    for part in parts():
        file.write(part)
        checksum = zlib.crc32(part, checksum)
    file.write(checksum.to_bytes(4, "little"))


def read_counts(paths: Sequence[FileName], workspace: Workspace) -> Counts:
    shards = _Shards(workspace)
    with Progress("reading", len(paths), "files") as progress:
        for path in paths:
            with open_input(path) as file:
                reader = _Reader(file, name_of(path))
                for header in reader.headers():
                    shards.add(header, reader)
            progress.advance()
    return shards.joined()


class _Reader:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self.name, self._checksum = file, name, 0

    def headers(self) -> Iterator[_Header]:
        """The caller reads each shard's content before asking for the next."""
        line = self._receive(_LONGEST_HEADER, whole_line=True)
        if not line.startswith(MAGIC):
            raise UserError(f"{self.name} holds no phrase counts; make them with extract-phrases --counts")
        while line:
            magic, _, version = line.rstrip().partition(b" ")
            if magic != MAGIC or not version.isdigit():
                raise self.damaged()
            if int(version) > VERSION:
                raise UserError(f"{self.name} has format version {int(version)}, newer than {VERSION}; upgrade mtkit")
            self._checksum = 0
            yield self._header()
            if self._checksum.to_bytes(4, "little") != self.read(4):
                raise self.damaged()
            line = self._receive(_LONGEST_HEADER, whole_line=True)

    def read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:  # Piece by piece, since a damaged size may be huge.
            if not (piece := self._receive(min(size - len(data), BLOCK_BYTES))):
                raise self.damaged()
            data += piece
        return data

    def damaged(self) -> UserError:
        return UserError(f"{self.name} is damaged or cut short; run extract-phrases --counts on its shard again")

    def _header(self) -> _Header:
        try:
            header = _Header(**json.loads(self._receive(_LONGEST_HEADER, whole_line=True)))
        except (ValueError, TypeError):
            raise self.damaged() from None
        if not all(isinstance(size, int) for size in header[2:]) or header[0] not in range(1, LONGEST_PHRASE + 1):
            raise self.damaged()
        return header

    def _receive(self, size: int, whole_line: bool = False) -> bytes:
        try:
            data = self._file.readline(size) if whole_line else self._file.read(size)
        except Exception:  # Each compression library has error types of its own.
            raise self.damaged() from None
        self._checksum = zlib.crc32(data, self._checksum)
        return data


class _Shards:
    """Holds the shards under ids in order of first appearance, until all the words are known and can be sorted."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._ids = {PHRASE_END: 0}
        self._word_links = WordLinkCounter(workspace)
        self._sentence_pairs = 0
        self._first: tuple[str, _Header] | None = None

    def add(self, header: _Header, reader: _Reader) -> None:
        if self._first is None:
            self._first = reader.name, header
            self._shape = shape_of(header.max_phrase_length, header.max_phrase_length, end=0)
            self._rows = Spool(columns_of(self._shape).occurrence_width, self._workspace)
        if header.flags() != self._first[1].flags():
            raise UserError(
                f"{self._first[0]} was made with {self._first[1].flags()} but {reader.name} with {header.flags()}; "
                "extract every shard with the same flags"
            )
        self._sentence_pairs += header.sentence_pairs
        try:
            words = reader.read(header.word_bytes).decode().split("\n")
            new_ids = np.array([self._ids.setdefault(word, len(self._ids)) for word in words], np.int32)
            links = WordLinks(*(np.frombuffer(reader.read(8 * header.word_links), "<i8") for _ in WordLinks._fields))
            self._word_links.add(links.renumbered(new_ids))
            step = BLOCK_BYTES // (4 * self._rows.columns)
            for start in range(0, header.occurrences, step):
                data = reader.read(4 * self._rows.columns * min(step, header.occurrences - start))
                rows = np.frombuffer(data, "<i4").reshape(-1, self._rows.columns)
                self._rows.append(_renumbered(rows, self._shape, new_ids))
        except (UnicodeDecodeError, IndexError):
            raise reader.damaged() from None

    def joined(self) -> Counts:
        words, new_ids = sort_words(list(self._ids))
        shape = self._shape._replace(end=int(new_ids[0]))
        occurrences = occurrence_sorter(shape, self._workspace)
        occurrences.extend(lambda rows: _renumbered(rows, shape, new_ids), self._rows.blocks())
        return Counts(words, shape, self._word_links.total(new_ids), occurrences, self._sentence_pairs)


def _renumbered(rows: np.ndarray, shape: Shape, new_ids: np.ndarray) -> np.ndarray:
    words = shape.source_width + shape.target_width
    return np.hstack([new_ids[rows[:, :words]], rows[:, words:]])
