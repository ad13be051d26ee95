"""Byte strings to dense ids and back, in arrays that kernels can use and files can map."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mtkit.arrays.hashing import ABSENT, mix, slots_for
from mtkit.arrays.kernels import inlined, kernel, step

NEWLINE = 10


class WordTable(NamedTuple):
    """Word `i` is `text[starts[i]:starts[i + 1]]`. Ids count up in order of first appearance."""

    text: np.ndarray  # uint8
    starts: np.ndarray  # int64
    slots: np.ndarray  # int32 ids by hash, a power of two of them
    size: np.ndarray  # int64, one element: the number of words


class EncodedText(NamedTuple):
    """Line `i` is `words[starts[i]:starts[i + 1]]`."""

    words: np.ndarray  # int32
    starts: np.ndarray  # int64


class Vocabulary:
    """A `WordTable` that grows."""

    def __init__(self, table: WordTable | None = None) -> None:
        self.table = table or WordTable(
            np.zeros(0, np.uint8), np.zeros(1, np.int64), np.full(slots_for(0), ABSENT, np.int32), np.zeros(1, np.int64)
        )

    def __len__(self) -> int:
        return int(self.table.size[0])

    def __getitem__(self, word: int) -> str:
        return self.table.text[self.table.starts[word] : self.table.starts[word + 1]].tobytes().decode()

    def words(self) -> list[str]:
        starts = self.table.starts[: len(self) + 1].tolist()
        text = self.table.text[: starts[-1]].tobytes()
        return [text[start:end].decode() for start, end in zip(starts, starts[1:], strict=False)]

    def encode(self, data: bytes, grow: bool = True) -> EncodedText:
        """The tokens of lines that each end in a line feed. Unless `grow`, an unknown word is ABSENT."""
        most_words = len(data) // 2 + 1
        if grow:
            self.reserve(most_words, len(data))
        words, starts = np.empty(most_words, np.int32), np.zeros(data.count(b"\n") + 1, np.int64)
        _encode(self.table, np.frombuffer(data, np.uint8), grow, words, starts)
        return EncodedText(words[: starts[-1]].copy(), starts)

    def encode_lines(self, lines: Iterable[str], grow: bool = True) -> EncodedText:
        return self.encode("\n".join([*lines, ""]).encode(), grow)

    def reserve(self, words: int, text_bytes: int) -> None:
        """Make room, so that a kernel can call `add_word` this many times."""
        words += len(self)
        text_bytes += int(self.table.starts[len(self)])
        if words >= len(self.table.starts) or text_bytes > len(self.table.text):
            self.table = self._resized(words + words // 2, text_bytes + text_bytes // 2)

    def trimmed(self) -> WordTable:
        """The table without spare room, for storing."""
        return self._resized(len(self), int(self.table.starts[len(self)]))

    def _resized(self, words: int, text_bytes: int) -> WordTable:
        old, used_bytes = self.table, self.table.starts[len(self)]
        slots = np.full(slots_for(words), ABSENT, np.int32)
        new = WordTable(np.empty(text_bytes, np.uint8), np.empty(words + 1, np.int64), slots, old.size.copy())
        new.text[:used_bytes] = old.text[:used_bytes]
        new.starts[: len(self) + 1] = old.starts[: len(self) + 1]
        _rehash(new)
        return new


def concatenate(parts: Iterable[EncodedText]) -> EncodedText:
    words, starts = [np.zeros(0, np.int32)], [np.zeros(1, np.int64)]
    offset = 0
    for part in parts:
        words.append(part.words)
        starts.append(part.starts[1:] + offset)
        offset += len(part.words)
    return EncodedText(np.concatenate(words), np.concatenate(starts))


@inlined
def is_space(byte: int) -> bool:
    return byte == 32 or 9 <= byte <= 13


@inlined
def find_word(table: WordTable, data: np.ndarray, start: int, end: int) -> int:
    """The id of `data[start:end]`, or ABSENT."""
    return table.slots[_find_slot(table, data, start, end)]


@inlined
def add_word(table: WordTable, data: np.ndarray, start: int, end: int) -> int:
    """The id of `data[start:end]`, new if need be. The caller has reserved room."""
    slot = _find_slot(table, data, start, end)
    if table.slots[slot] == ABSENT:
        word = table.size[0]
        offset = table.starts[word] - start
        for position in range(start, end):
            table.text[offset + position] = data[position]
        table.starts[word + 1] = offset + end
        table.slots[slot] = word
        table.size[0] += 1
    return table.slots[slot]


@inlined
def _find_slot(table: WordTable, data: np.ndarray, start: int, end: int) -> int:
    # Unsigned indices spare each access Numba's test for a negative one.
    code = 0
    for position in range(start, end):
        code = code * 257 + data[np.uint64(position)]
    mask = len(table.slots) - 1
    slot = mix(0, code) & mask
    while table.slots[slot] != ABSENT:
        word = table.slots[slot]
        if table.starts[word + 1] - table.starts[word] == end - start:
            position, offset = start, table.starts[word] - start
            while position < end and data[np.uint64(position)] == table.text[np.uint64(offset + position)]:
                position += 1
            if position == end:
                break
        slot = (slot + 1) & mask
    return slot


@kernel
def _rehash(table: WordTable) -> None:
    for word in range(table.size[0]):
        table.slots[_find_slot(table, table.text, table.starts[word], table.starts[word + 1])] = word


@kernel
def _encode(table: WordTable, data: np.ndarray, grow: bool, words: np.ndarray, starts: np.ndarray) -> None:
    _encode_tokens(table, data, grow, words, starts)


@step
def _encode_tokens(table: WordTable, data: np.ndarray, grow: bool, words: np.ndarray, starts: np.ndarray) -> None:
    count = line = start = 0
    for position in range(len(data)):
        if data[position] <= 32 and is_space(data[position]):
            if start < position:
                if grow:
                    words[count] = add_word(table, data, start, position)
                else:
                    words[count] = find_word(table, data, start, position)
                count += 1
            start = position + 1
            if data[position] == NEWLINE:
                line += 1
                starts[line] = count
