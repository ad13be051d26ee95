"""Scoring a phrase after a history. The hidden layer is a sum of vectors that were worked out for the sentence."""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import inlined, kernel, summing

WORD_BITS = 21  # A history is three words in one integer, with the latest in the lowest bits.
WORD_MASK, HISTORY_MASK = (1 << WORD_BITS) - 1, (1 << 3 * WORD_BITS) - 1
SENTENCE_START = 0
UNKNOWN_HISTORY = 1 | 1 << WORD_BITS | 1 << 2 * WORD_BITS
TRUST = 0.5  # in a score after that history. On dev data this steers the search better than a guess at the true one.


class JointTerms(NamedTuple):
    """The sentence's target words are numbered from 2 here, after no word and an unknown one."""

    spans: np.ndarray  # int64 (options, 2): each one's part of `words` and `places`
    words: np.ndarray  # int64
    places: np.ndarray  # int64: see affiliation.py
    by_place: np.ndarray  # float32 (places, hidden): from the source, and the bias
    by_history: np.ndarray  # float32 (words, how far back, hidden)
    outputs: np.ndarray  # float32 (words, hidden + 1)


WITHOUT_MODEL = JointTerms(np.empty((0, 2), np.int64), np.empty(0, np.int64), np.empty(0, np.int64),
                           np.empty((0, 0), np.float32), np.empty((0, 0, 0), np.float32), np.empty((0, 0), np.float32))


@inlined
def score_phrase(terms: JointTerms, option: int, history: int) -> tuple[float, int]:
    """And the history after it."""
    total = 0.0
    for position in range(terms.spans[option, 0], terms.spans[option, 1]):
        total += _score_word(terms, terms.words[position], terms.places[position], history)
        history = (history << WORD_BITS | terms.words[position]) & HISTORY_MASK
    return total, history


@kernel
def add_estimates(terms: JointTerms, weight: float, estimates: np.ndarray) -> None:
    for option in range(len(terms.spans)):
        estimates[option] += TRUST * weight * score_phrase(terms, option, UNKNOWN_HISTORY)[0]


@summing
def _score_word(terms: JointTerms, word: int, place: int, history: int) -> float:
    source, output, last = terms.by_place[place], terms.outputs[word], terms.by_history[history & WORD_MASK, 0]
    second, third = terms.by_history[history >> WORD_BITS & WORD_MASK, 1], terms.by_history[history >> 2 * WORD_BITS, 2]
    total = np.float32(output[len(source)])
    for unit in range(len(source)):
        total += output[unit] * max(source[unit] + last[unit] + second[unit] + third[unit], np.float32(0))
    return float(total)
