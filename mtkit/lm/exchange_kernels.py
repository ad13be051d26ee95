"""One pass of the exchange algorithm (Kneser and Ney 1993; Martin, Liermann and Ney 1998).

With f(n) = n log n, the log likelihood of a class bigram model is, up to a constant,

    sum over classes c and d of f(N(c, d))  -  2 * sum over classes c of f(N(c))

Moving one word changes only its class's row and column of N(c, d), at the classes of the word's neighbours.
"""

import math
from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import inlined, kernel, step


class Neighbours(NamedTuple):
    """The words on one side of word `w` are `words[starts[w]:starts[w + 1]]`, without `w` itself."""

    starts: np.ndarray  # int64
    words: np.ndarray  # int32
    counts: np.ndarray  # int64


class Bigrams(NamedTuple):
    following: Neighbours
    preceding: Neighbours
    repeats: np.ndarray  # int64: how often each word follows itself
    frequencies: np.ndarray  # int64


class Side(NamedTuple):
    """Class bigram counts, laid out so that a word's gain for every class reads along rows."""

    pairs: np.ndarray  # int64 (classes, classes): [the neighbour's class, the word's class]
    tally: np.ndarray  # int64 (classes,): the classes of the current word's neighbours


class Clustering(NamedTuple):
    """The last class holds the sentence boundary alone."""

    classes: np.ndarray  # int32, of each word
    sizes: np.ndarray  # int64: N(c)
    following: Side
    preceding: Side
    gains: np.ndarray  # float64 (classes,) of working space
    n_log_n: np.ndarray  # float64: f of the small counts


@kernel
def exchange_words(bigrams: Bigrams, clustering: Clustering, words: np.ndarray) -> int:
    """Move each of `words` in turn to its best class, and return how many moved."""
    moved = 0
    for word in words:
        old = clustering.classes[word]
        _tally(bigrams.following, clustering.classes, word, clustering.following.tally)
        _tally(bigrams.preceding, clustering.classes, word, clustering.preceding.tally)
        _count_in(bigrams, clustering, word, old, -1)
        new = _best_class(bigrams, clustering, word, old)
        _count_in(bigrams, clustering, word, new, 1)
        clustering.classes[word] = new
        moved += new != old
    return moved


@step
def _tally(neighbours: Neighbours, classes: np.ndarray, word: int, tally: np.ndarray) -> None:
    for other in range(len(tally)):
        tally[other] = 0
    for index in range(neighbours.starts[word], neighbours.starts[word + 1]):
        tally[classes[neighbours.words[index]]] += neighbours.counts[index]


@step
def _count_in(bigrams: Bigrams, clustering: Clustering, word: int, own: int, sign: int) -> None:
    following, preceding = clustering.following, clustering.preceding
    for other in range(len(clustering.sizes)):
        if following.tally[other] or preceding.tally[other]:
            following.pairs[other, own] += sign * following.tally[other]
            preceding.pairs[own, other] += sign * following.tally[other]
            preceding.pairs[other, own] += sign * preceding.tally[other]
            following.pairs[own, other] += sign * preceding.tally[other]
    following.pairs[own, own] += sign * bigrams.repeats[word]
    preceding.pairs[own, own] += sign * bigrams.repeats[word]
    clustering.sizes[own] += sign * bigrams.frequencies[word]


@step
def _best_class(bigrams: Bigrams, clustering: Clustering, word: int, old: int) -> int:
    """For a word that has been counted out. It stays in `old` unless another class is clearly better."""
    gains, table = clustering.gains, clustering.n_log_n
    for own in range(len(gains) - 1):
        inside = clustering.following.tally[own] + clustering.preceding.tally[own] + bigrams.repeats[word]
        gains[own] = -2 * _growth(table, clustering.sizes[own], bigrams.frequencies[word])
        if inside:
            gains[own] += _growth(table, clustering.following.pairs[own, own], inside)
    _add_gains(clustering.following, table, gains)
    _add_gains(clustering.preceding, table, gains)
    best = old
    for own in range(len(gains) - 1):
        if gains[own] > gains[best] + 1e-6:
            best = own
    return best


@step
def _add_gains(side: Side, table: np.ndarray, gains: np.ndarray) -> None:
    for other in range(np.uint64(len(gains))):
        if side.tally[other]:
            for own in range(np.uint64(len(gains) - 1)):
                if own != other:
                    gains[own] += _growth(table, side.pairs[other, own], side.tally[other])


@inlined
def _growth(table: np.ndarray, count: int, added: int) -> float:
    if count + added < len(table):
        return table[np.uint64(count + added)] - table[np.uint64(count)]
    return (count + added) * math.log(count + added) - count * math.log(max(count, 1))
