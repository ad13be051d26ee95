"""Scoring and searching the lattice of band.py.

A path's score is the log of how much likelier it makes the two texts than if they were unrelated: the sum of each
group's log prior and, if it has two sides, the evidence of its lengths and its words. A passage that only one side
has is a step of its own, far cheaper than leaving out its sentences one by one.
"""

import math
from typing import NamedTuple

import numpy as np

from mtkit.arrays.kernels import inlined, kernel, step
from mtkit.corpus.alignment.band import Band

# The shapes of group, by their numbers of sentences. Those with two sides come first.
SOURCES = (1, 1, 2, 2, 1, 0)
TARGETS = (1, 2, 1, 2, 0, 1)
TWO_SIDED, SHAPES = 4, 6

PASSAGE_START, PASSAGE_SENTENCE = -8.0, -0.15  # log weights
UNEXPLAINED = 0.15  # the share of a translation's terms that owe nothing to its source

# A node's byte in the search: a shape or a passage, and whether the best passages to end here began earlier.
_SOURCE_PASSAGE, _TARGET_PASSAGE, _MOVE = 6, 7, 7
_SOURCE_GOES_ON, _TARGET_GOES_ON = 8, 16
_IMPOSSIBLE = -1e30


class Lattice(NamedTuple):
    band: Band
    log_priors: np.ndarray  # by shape
    source_lengths: np.ndarray  # (sentences, 2, 2): see lengths.py
    target_lengths: np.ndarray
    word_evidence: np.ndarray  # float32 (nodes, TWO_SIDED), for the groups that end at a node; empty to ignore words


class Lexicon(NamedTuple):
    """p(emitted | given) / p(emitted) is `leftover[given]`, plus the ratio in the given term's row if it has one."""

    starts: np.ndarray
    emitted: np.ndarray
    ratios: np.ndarray
    leftover: np.ndarray


class Sentences(NamedTuple):
    terms: np.ndarray
    starts: np.ndarray


@inlined
def node_at(band: Band, i: int, j: int) -> int:
    """The index of node (i, j), or -1 if it is outside the band."""
    if 0 <= i < len(band.low) and band.low[i] <= j < band.high[i]:
        return band.starts[i] + j - band.low[i]
    return -1


@inlined
def group_score(lattice: Lattice, shape: int, i: int, j: int, node: int) -> float:
    """Of the group that ends at (i, j)."""
    score = lattice.log_priors[shape]
    if shape < TWO_SIDED:
        source, target = lattice.source_lengths, lattice.target_lengths
        rows, columns = shape // 2, shape % 2
        score += source[i - 1, rows, 1] + target[j - 1, columns, 1]
        score -= abs(source[i - 1, rows, 0] - target[j - 1, columns, 0])
        if len(lattice.word_evidence):
            score += lattice.word_evidence[node, shape]
    return score


@kernel
def find_moves(lattice: Lattice, rows: np.ndarray, moves: np.ndarray) -> float:
    """Viterbi search. `rows` is (4, columns) of scratch: three rows' scores, then each column's source passage."""
    return _find_moves(lattice, rows, moves)


@step
def _find_moves(lattice: Lattice, rows: np.ndarray, moves: np.ndarray) -> float:
    band, best = lattice.band, 0.0
    for column in range(rows.shape[1]):
        rows[3, column] = _IMPOSSIBLE
    for i in range(len(band.low)):
        across = _IMPOSSIBLE
        for j in range(band.low[i], band.high[i]):
            node = band.starts[i] + j - band.low[i]
            best, move = (0.0 if node == 0 else _IMPOSSIBLE), 0
            for shape in range(SHAPES):
                row, column = i - SOURCES[shape], j - TARGETS[shape]
                if node_at(band, row, column) >= 0:
                    score = rows[row % 3, column] + group_score(lattice, shape, i, j, node)
                    if score > best:
                        best, move = score, shape
            down = rows[3, j]
            if down > best:
                best, move = down, _SOURCE_PASSAGE
            if across > best:
                best, move = across, _TARGET_PASSAGE
            fresh = best + PASSAGE_START
            moves[node] = move + _SOURCE_GOES_ON * (down > fresh) + _TARGET_GOES_ON * (across > fresh)
            rows[i % 3, j] = best
            rows[3, j] = max(down, fresh) + PASSAGE_SENTENCE
            across = max(across, fresh) + PASSAGE_SENTENCE
    return best


@kernel
def trace_back(band: Band, moves: np.ndarray, path: np.ndarray) -> int:
    """Write the best path at the end of `path`, a passage as one step a sentence, and return where it starts."""
    i, j, position = len(band.low) - 1, band.high[-1] - 1, len(path) - 1
    move = moves[-1] & _MOVE
    while i or j:
        path[position, 0], path[position, 1] = i, j
        position -= 1
        shape = move if move < SHAPES else move - _SOURCE_PASSAGE + TWO_SIDED
        i, j = i - SOURCES[shape], j - TARGETS[shape]
        code = moves[node_at(band, i, j)]
        if move < SHAPES or not code & (_SOURCE_GOES_ON if move == _SOURCE_PASSAGE else _TARGET_GOES_ON):
            move = code & _MOVE
    path[position, 0] = path[position, 1] = 0
    return position


@inlined
def _log_add(first: float, second: float) -> float:
    difference = abs(first - second)
    return max(first, second) + (math.log1p(math.exp(-difference)) if difference < 20 else 0.0)


@kernel
def sum_paths(lattice: Lattice, direction: int, down: np.ndarray, sums: np.ndarray) -> None:
    """The log of the summed weights of all paths to each node: from the start if `direction` is 1, else the end."""
    band = lattice.band
    for column in range(len(down)):
        down[column] = _IMPOSSIBLE
    for row in range(len(band.low)):
        i = row if direction == 1 else len(band.low) - 1 - row
        across = _IMPOSSIBLE
        for column in range(band.high[i] - band.low[i]):
            j = band.low[i] + column if direction == 1 else band.high[i] - 1 - column
            node = node_at(band, i, j)
            total = 0.0 if row == column == 0 else _log_add(down[j], across)
            for shape in range(SHAPES):
                other_i, other_j = i - direction * SOURCES[shape], j - direction * TARGETS[shape]
                other = node_at(band, other_i, other_j)
                if other >= 0:
                    score = group_score(lattice, shape, max(i, other_i), max(j, other_j), max(node, other))
                    total = _log_add(total, sums[other] + score)
            sums[node] = total
            down[j] = _log_add(down[j], total + PASSAGE_START) + PASSAGE_SENTENCE
            across = _log_add(across, total + PASSAGE_START) + PASSAGE_SENTENCE


@kernel
def weigh_groups(
    lattice: Lattice, forward: np.ndarray, backward: np.ndarray, scores: np.ndarray, posteriors: np.ndarray
) -> None:
    """For each node, the score and the probability of each two-sided group that ends there."""
    band = lattice.band
    for i in range(len(band.low)):
        for j in range(band.low[i], band.high[i]):
            node = node_at(band, i, j)
            for shape in range(TWO_SIDED):
                before = node_at(band, i - SOURCES[shape], j - TARGETS[shape])
                if before >= 0:
                    score = scores[node, shape] = group_score(lattice, shape, i, j, node)
                    posteriors[node, shape] = math.exp(forward[before] + score + backward[node] - forward[-1])


@kernel
def explain_terms(
    given: Sentences, emitted: Sentences, lexicon: Lexicon, band: Band, sums: np.ndarray, evidence: np.ndarray
) -> None:
    """IBM Model 1's log p(emitted | given) / p(emitted) for the two-sided groups that end at each node.

    The band's rows are given sentences. `sums` has a zero for each term, before and after.
    """
    for i in range(1, len(band.low)):
        leftover, size = 0.0, min(i, 2)
        for span in range(size):
            leftover += _add_rows(given, i - 1 - span, lexicon, sums, 1.0)
            length = given.starts[i] - given.starts[i - 1 - span]
            share = (1 - UNEXPLAINED) / max(length, 1)
            floor = UNEXPLAINED + share * leftover if length else 1.0
            previous = 0.0
            for j in range(max(band.low[i] - 1, 1), band.high[i]):
                current = _log_ratio(emitted, j - 1, sums, share, floor)
                node = node_at(band, i, j)
                if node >= 0:
                    evidence[node, 2 * span], evidence[node, 2 * span + 1] = current, previous + current
                previous = current
        for span in range(size):
            _add_rows(given, i - 1 - span, lexicon, sums, 0.0)


@step
def _add_rows(given: Sentences, sentence: int, lexicon: Lexicon, sums: np.ndarray, keep: float) -> float:
    """Add up the rows of a sentence's terms, or with `keep` 0 clear them again. Returns their leftovers' sum."""
    leftover = 0.0
    for position in range(given.starts[sentence], given.starts[sentence + 1]):
        term = given.terms[position]
        leftover += lexicon.leftover[term]
        for entry in range(lexicon.starts[term], lexicon.starts[term + 1]):
            sums[lexicon.emitted[entry]] = keep * (sums[lexicon.emitted[entry]] + lexicon.ratios[entry])
    return leftover


@inlined
def _log_ratio(emitted: Sentences, sentence: int, sums: np.ndarray, share: float, floor: float) -> float:
    total, product = 0.0, 1.0  # One logarithm for many factors.
    for position in range(emitted.starts[sentence], emitted.starts[sentence + 1]):
        product *= floor + share * sums[emitted.terms[position]]
        if not 1e-200 < product < 1e200:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)
