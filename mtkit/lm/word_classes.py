"""Word classes that make a class bigram model of a text as likely as they can."""

from collections.abc import Iterable

import numpy as np

from mtkit.arrays.vocabulary import EncodedText, Vocabulary
from mtkit.lm.exchange_kernels import Bigrams, Clustering, Neighbours, Side, exchange_words
from mtkit.streams import Progress

MOST_PASSES = 15
SETTLED_SHARE = 0.002  # of the words: when fewer move in a pass, it is the last
WORDS_PER_CALL = 4096  # Signals wait for a kernel to return.
TABULATED_COUNTS = 1 << 16
BOUNDARY = 0  # Words are numbered from 1 here.


def learn_classes(blocks: Iterable[bytes], classes: int) -> list[tuple[str, int]]:
    """Each word of the lines in `blocks`, most frequent first, with its class from 0 up."""
    vocabulary = Vocabulary()
    first, second, counts = _count_bigrams(vocabulary.encode(block) for block in blocks)
    bigrams = _index(first, second, counts, len(vocabulary) + 1)
    by_frequency = 1 + np.argsort(-bigrams.frequencies[1:], kind="stable")
    assignment = np.full(len(vocabulary) + 1, classes, np.int32)
    # Each frequent word starts alone, and draws similar words out of the class that holds all the others.
    assignment[by_frequency] = np.minimum(np.arange(len(vocabulary)), classes - 1)
    clustering = _clustering(assignment, first, second, counts)
    with Progress("clustering", MOST_PASSES, "passes") as progress:
        for _ in range(MOST_PASSES):
            parts = np.array_split(by_frequency, 1 + len(by_frequency) // WORDS_PER_CALL)
            if sum(exchange_words(bigrams, clustering, part) for part in parts) <= SETTLED_SHARE * len(vocabulary):
                break
            progress.advance()
    words = vocabulary.words()
    return [(words[word - 1], int(assignment[word])) for word in by_frequency.tolist()]


def _count_bigrams(texts: Iterable[EncodedText]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct bigrams' first words, second words and counts. Memory grows with their number only."""
    parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for text in texts:
        words = np.insert(text.words.astype(np.int64) + 1, np.unique(text.starts), BOUNDARY)
        parts.append(np.unique(words[:-1] << 32 | words[1:], return_counts=True))
        if sum(len(keys) for keys, _ in parts[1:]) > len(parts[0][0]):
            parts = [_merged(parts)]
    keys, counts = _merged(parts)
    return keys >> 32, keys & 0xFFFFFFFF, counts


def _merged(parts: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    keys, places = np.unique(np.concatenate([keys for keys, _ in parts]), return_inverse=True)
    return keys, _sums(places, np.concatenate([counts for _, counts in parts]), len(keys))


def _index(first: np.ndarray, second: np.ndarray, counts: np.ndarray, words: int) -> Bigrams:
    def neighbours(own: np.ndarray, other: np.ndarray) -> Neighbours:
        order = np.argsort(own, kind="stable")
        order = order[own[order] != other[order]]
        starts = np.searchsorted(own[order], np.arange(words + 1))
        return Neighbours(starts, other[order].astype(np.int32), counts[order])

    repeats = _sums(first, counts * (first == second), words)
    return Bigrams(neighbours(first, second), neighbours(second, first), repeats, _sums(first, counts, words))


def _clustering(assignment: np.ndarray, first: np.ndarray, second: np.ndarray, counts: np.ndarray) -> Clustering:
    size = int(assignment[BOUNDARY]) + 1
    pairs = _sums(assignment[first] * np.int64(size) + assignment[second], counts, size * size).reshape(size, size)
    following, preceding = Side(pairs.T.copy(), np.zeros(size, np.int64)), Side(pairs, np.zeros(size, np.int64))
    small = np.arange(TABULATED_COUNTS)
    n_log_n = small * np.log(np.maximum(small, 1))
    return Clustering(assignment, pairs.sum(axis=1), following, preceding, np.zeros(size), n_log_n)


def _sums(places: np.ndarray, counts: np.ndarray, size: int) -> np.ndarray:
    return np.bincount(places, counts, size).astype(np.int64)
