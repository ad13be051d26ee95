"""What a model knows about the words of one language: their keys at each level of back-off, and their spelling."""

import functools
import unicodedata
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from anyascii import anyascii

# A level is named by how many characters of the lower-cased word it keeps, or by one of these.
AS_WRITTEN, LOWER_CASE = -1, 0
SIGNATURE_BITS = 128


class Features(NamedTuple):
    """One row for each word of some text. An unseen word or key gets the number after the last seen one."""

    ranks: np.ndarray  # int32: place in the training corpus's frequency list, by the finest level's key
    keys: np.ndarray  # uint32 (levels, words)
    signatures: np.ndarray  # uint64 (words, 2): a bit for each pair of letters


class Words:
    """The words of the training corpus, the most frequent first."""

    def __init__(self, words: Sequence[str], levels: Sequence[int]) -> None:
        self.words, self.levels = words, levels
        self._ids = [
            {key: number for number, key in enumerate(dict.fromkeys(_keys(words, level)))} for level in levels
        ]

    def features(self, words: Sequence[str], spelling: bool) -> Features:
        keys = np.empty((len(self.levels), len(words)), np.uint32)
        for row, level, ids in zip(keys, self.levels, self._ids, strict=True):
            row[:] = [ids.get(key, len(ids)) for key in _keys(words, level)]
        bits = b"".join(map(_signature, words)) if spelling else bytes(len(words) * SIGNATURE_BITS // 8)
        return Features(keys[0].astype(np.int32), keys, np.frombuffer(bits, "<u8").reshape(-1, 2).copy())


def _keys(words: Sequence[str], level: int) -> Sequence[str]:
    if level == AS_WRITTEN:
        return words
    return [unicodedata.normalize("NFC", word.casefold())[: level or None] for word in words]


def _signature(word: str) -> bytes:
    """Romanised first, so that names and loan words match across scripts and accents."""
    letters = f" {anyascii(word).lower() or word} "
    bits = sum(set(map(_bit, letters, letters[1:])))
    return bits.to_bytes(SIGNATURE_BITS // 8, "little")


@functools.cache
def _bit(first: str, second: str) -> int:
    return 1 << zlib.crc32(f"{first}{second}".encode()) % (SIGNATURE_BITS - 1)  # A CRC's low bits alone are too regular.
