"""Slow, obvious versions of the alignment models: list every alignment, and count in dictionaries."""

import itertools
import math
from collections import Counter

import numpy as np

from mtkit.align.corpus import offsets
from mtkit.align.fertility import FURTHER
from mtkit.align.hmm import FIRST_JUMP, LAST_JUMP, WORD_JUMPS
from mtkit.align.lattice import Lattice


def random_lattice(shapes, seed, ranks=4):
    """`shapes` holds (given, emitted) lengths."""
    random = np.random.default_rng(seed)
    given, emitted = np.array(shapes).T
    return Lattice(
        random.integers(ranks, size=given.sum()).astype(np.int32),
        offsets(given),
        offsets(emitted),
        offsets(given * emitted),
        random.lognormal(0, 2, (given * emitted).sum()).astype(np.float32),
        random.lognormal(0, 1, emitted.sum()).astype(np.float32),
        np.zeros(len(shapes)),
    )


def pairs_of(lattice):
    """Copies of each pair's (ranks, cells, null)."""
    ranks = np.split(lattice.given, lattice.given_starts[1:-1])
    matrices = [(cells.astype(float), null.astype(float)) for cells, null in lattice.matrices()]
    return [(words, *parts) for words, parts in zip(ranks, matrices, strict=True)]


def enumerate_alignments(cells, null, prior):
    """Each alignment's posterior, and the log of the total. None stands for the null word."""
    emitted, given = cells.shape
    scores = {
        links: prior(links) * math.prod(null[j] if i is None else cells[j, i] for j, i in enumerate(links))
        for links in itertools.product([None, *range(given)], repeat=emitted)
    }
    total = sum(scores.values())
    return {links: score / total for links, score in scores.items()}, math.log(total)


def marginals(posteriors, shape):
    cells, null = np.zeros(shape), np.zeros(shape[0])
    for links, probability in posteriors.items():
        for j, i in enumerate(links):
            if i is None:
                null[j] += probability
            else:
                cells[j, i] += probability
    return cells, null


def diagonal_prior(links, given, tension, unaligned):
    probability = 1
    for j, i in enumerate(links):
        weights = [math.exp(-tension * abs((k + 1) / given - (j + 1) / len(links))) for k in range(given)]
        probability *= unaligned if i is None else (1 - unaligned) * weights[i] / sum(weights)
    return probability


def jumps_of(links, ranks, weights):
    """For each jump: its row of the table, its column, and the columns of the jumps possible in its place."""
    rows, longest = len(weights), weights.shape[1] // 2

    def column(distance):
        return max(-longest, min(longest, distance)) + longest

    last = -1
    for i in links:
        if i is not None:
            row = FIRST_JUMP if last < 0 else min(WORD_JUMPS + ranks[last], rows - 1)
            yield row, column(i - last), [column(other - last) for other in range(len(ranks))]
            last = i
    yield LAST_JUMP, column(len(ranks) - last), [column(len(ranks) - other) for other in range(-1, len(ranks))]


def hmm_prior(links, ranks, weights, unaligned):
    nulls = links.count(None)
    jumps = [weights[row, taken] / weights[row, others].sum() for row, taken, others in jumps_of(links, ranks, weights)]
    return unaligned**nulls * (1 - unaligned) ** (len(links) - nulls) * math.prod(jumps)


def expected_fertility_weight(posteriors, weights, extra):
    """Of a word with independent links of these probabilities, and `extra` certain ones."""
    expectation = 0
    for links in itertools.product([0, 1], repeat=len(posteriors)):
        count = sum(links) + extra
        chance = math.prod(p if linked else 1 - p for p, linked in zip(posteriors, links, strict=True))
        expectation += chance * weights[min(count, 3)] * FURTHER ** max(count - 3, 0)
    return expectation


def textbook_model1(pairs, passes):
    """t[given, emitted] by EM from a uniform start, with None as the null word."""
    table = {(e, f): 1.0 for given, emitted in pairs for e in [None, *given] for f in emitted}
    for _ in range(passes):
        counts, totals = Counter(), Counter()
        for given, emitted in pairs:
            for f in emitted:
                mass = sum(table[e, f] for e in [None, *given])
                for e in [None, *given]:
                    counts[e, f] += table[e, f] / mass
                    totals[e] += table[e, f] / mass
        table = {(e, f): count / totals[e] for (e, f), count in counts.items()}
    return table
