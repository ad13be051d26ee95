"""Word classes that make a class bigram model of a text as likely as they can."""

from collections.abc import Iterable

import numpy as np

from mtkit.arrays.sorting import RowFormat, RowSorter
from mtkit.arrays.spool import Spool, Workspace
from mtkit.arrays.store import zeros_within
from mtkit.arrays.vocabulary import EncodedText, Vocabulary
from mtkit.lm.exchange_kernels import Bigrams, Clustering, Neighbours, Side, exchange_words
from mtkit.streams import Progress

MOST_PASSES = 15
SETTLED_SHARE = 0.002  # of the words: when fewer move in a pass, it is the last
WORDS_PER_CALL = 4096  # Signals wait for a kernel to return.
TABULATED_COUNTS = 1 << 16
BOUNDARY = 0  # Words are numbered from 1 here.
BIGRAM_ROWS = RowFormat(3, key_columns=2, group_columns=2, add_counts=True)


def learn_classes(blocks: Iterable[bytes], classes: int, max_memory: int) -> list[tuple[str, int]]:
    """Each word of the lines in `blocks`, most frequent first, with its class from 0 up."""
    vocabulary, workspace = Vocabulary(), Workspace(max_memory, threads=1)
    counted = _summed((_bigram_rows(vocabulary.encode(block)) for block in blocks), workspace)
    bigrams = _index(counted, len(vocabulary) + 1, workspace)
    by_frequency = 1 + np.argsort(-bigrams.frequencies[1:], kind="stable")
    assignment = np.full(len(vocabulary) + 1, classes, np.int32)
    # Each frequent word starts alone, and draws similar words out of the class that holds all the others.
    assignment[by_frequency] = np.minimum(np.arange(len(vocabulary)), classes - 1)
    clustering = _clustering(assignment, counted)
    with Progress("clustering", MOST_PASSES, "passes") as progress:
        for _ in range(MOST_PASSES):
            parts = np.array_split(by_frequency, 1 + len(by_frequency) // WORDS_PER_CALL)
            if sum(exchange_words(bigrams, clustering, part) for part in parts) <= SETTLED_SHARE * len(vocabulary):
                break
            progress.advance()
    words = vocabulary.words()
    return [(words[word - 1], int(assignment[word])) for word in by_frequency.tolist()]


def _bigram_rows(text: EncodedText) -> np.ndarray:
    words = np.insert(text.words + 1, np.unique(text.starts), BOUNDARY)
    return np.column_stack([words[:-1], words[1:], np.ones_like(words[1:])])


def _summed(parts: Iterable[np.ndarray], workspace: Workspace) -> Spool:
    """Rows of two words and a count, sorted and each pair once."""
    sorter = RowSorter(BIGRAM_ROWS, workspace)
    sorter.extend(np.ascontiguousarray, parts)
    return sorter.drain()


def _index(counted: Spool, words: int, workspace: Workspace) -> Bigrams:
    repeats, frequencies = np.zeros((2, words), np.int64)
    for rows in counted.blocks():
        first, second, counts = rows.T.astype(np.int64)
        repeats[first[first == second]] = counts[first == second]
        np.add.at(frequencies, first, counts)
    flipped = _summed((rows[:, [1, 0, 2]] for rows in counted.blocks()), workspace)
    following, preceding = (_neighbours(side, words, workspace.max_memory / 4) for side in (counted, flipped))
    return Bigrams(following, preceding, repeats, frequencies)


def _neighbours(counted: Spool, words: int, max_memory: float) -> Neighbours:
    others = zeros_within(max_memory / 3, len(counted), np.int32)
    counts = zeros_within(2 * max_memory / 3, len(counted), np.int64)
    sizes, end = np.zeros(words + 1, np.int64), 0
    for rows in counted.blocks():
        rows = rows[rows[:, 0] != rows[:, 1]]
        start, end = end, end + len(rows)
        others[start:end], counts[start:end] = rows[:, 1], rows[:, 2]
        np.add.at(sizes, rows[:, 0] + 1, 1)
    return Neighbours(sizes.cumsum(), others, counts)


def _clustering(assignment: np.ndarray, counted: Spool) -> Clustering:
    size = int(assignment[BOUNDARY]) + 1
    pairs = np.zeros((size, size), np.int64)
    for rows in counted.blocks():
        first, second, counts = rows.T.astype(np.int64)
        np.add.at(pairs.reshape(-1), assignment[first] * size + assignment[second], counts)
    following, preceding = Side(pairs.T.copy(), np.zeros(size, np.int64)), Side(pairs, np.zeros(size, np.int64))
    small = np.arange(TABULATED_COUNTS)
    n_log_n = small * np.log(np.maximum(small, 1))
    return Clustering(assignment, pairs.sum(axis=1), following, preceding, np.zeros(size), n_log_n)
