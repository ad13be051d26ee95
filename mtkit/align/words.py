"""What a model knows about the words of one language: their keys at each level of back-off, and their spelling."""

import unicodedata
from collections.abc import Sequence
from itertools import repeat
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
    """The words of the training corpus and, for each level, their keys; the most frequent first."""

    def __init__(self, words: Sequence[str], levels: Sequence[int], keys: Sequence[Sequence[str]] = ()) -> None:
        self.words, self.levels = words, levels
        self.keys = keys or [list(dict.fromkeys(row)) for row in _keys(words, levels)]
        self._numbers = [dict(zip(row, range(len(row)), strict=True)) for row in self.keys]

    def features(self, words: Sequence[str], spelling: bool) -> Features:
        keys = np.empty((len(self.levels), len(words)), np.uint32)
        for row, names, numbers in zip(keys, _keys(words, self.levels), self._numbers, strict=True):
            row[:] = list(map(numbers.get, names, repeat(len(numbers))))
        signatures = _signatures(words) if spelling else np.zeros((len(words), 2), np.uint64)
        return Features(keys[0].astype(np.int32), keys, signatures)


def _keys(words: Sequence[str], levels: Sequence[int]) -> list[Sequence[str]]:
    folded = unicodedata.normalize("NFC", "\n".join(words).casefold()).split("\n")[: len(words)]
    return [words if level == AS_WRITTEN else [word[: level or None] for word in folded] for level in levels]


def _signatures(words: Sequence[str]) -> np.ndarray:
    """Romanised first, so that names and loan words match across scripts and accents."""
    spelt = [f" {(word if word.isascii() else anyascii(word) or word).lower()} " for word in words]
    letters = np.frombuffer("".join(spelt).encode("utf-32-le"), "<u4")
    owners = np.repeat(np.arange(len(words)), list(map(len, spelt)))
    inside = owners[:-1] == owners[1:]
    codes = (letters[:-1] * np.uint32(251) + letters[1:]) * np.uint32(0x9E3779B1)  # multiplicative hashing
    bits = np.zeros((len(words), SIGNATURE_BITS), bool)
    bits[owners[1:][inside], codes[inside] // (2**32 // SIGNATURE_BITS)] = True
    return np.packbits(bits, axis=1).view(np.uint64)
