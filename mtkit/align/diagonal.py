"""The E-steps of IBM Models 1 and 2, in which each emitted word picks its given word independently."""

import math

import numpy as np

from mtkit.align.lanes import load, load_some, store_some
from mtkit.align.lattice import Lattice
from mtkit.arrays.kernels import inlined, kernel
from mtkit.arrays.lanes import LANES, minimum, multiply_add, repeated, total


@kernel
def infer_uniform(lattice: Lattice) -> None:
    """Model 1: every given word, and the null word, is equally likely."""
    for pair in range(len(lattice.log_ratios)):
        row, given = lattice.cell_starts[pair], lattice.given_starts[pair + 1] - lattice.given_starts[pair]
        for token in range(lattice.emitted_starts[pair], lattice.emitted_starts[pair + 1]):
            sums = repeated(0)
            for i in range(0, given, LANES):
                sums = sums + load_some(lattice.cells, row + i, given - i)
            mass = total(sums) + lattice.null[token]
            _scale_row(lattice.cells, row, given, 1 / mass)
            lattice.null[token] /= mass
            lattice.log_ratios[pair] += math.log(mass / (given + 1))
            row += given


@kernel
def infer_diagonal(lattice: Lattice, tension: float, unaligned: float, work: np.ndarray) -> tuple[float, float, float]:
    """Model 2 with the prior of Dyer, Chahuneau and Smith (2013), in which the null word has probability `unaligned`:

        p(i | j) is proportional to exp(-tension * d),  d = |(i + 1) / given - (j + 1) / emitted|

    Returns the sum of d over the links, and its expectation and variance under the prior.
    `work` is zeros, with room for three padded sentences.
    """
    observed = expected = variance = 0.0
    for pair in range(len(lattice.log_ratios)):
        given = lattice.given_starts[pair + 1] - lattice.given_starts[pair]
        first, emitted = lattice.emitted_starts[pair], lattice.emitted_starts[pair + 1] - lattice.emitted_starts[pair]
        _tabulate(given, tension, work)
        for j in range(emitted):
            row, place = lattice.cell_starts[pair] + j * given, (j + 1) / emitted
            linked, distance, norm, mean, square = _weigh_row(lattice.cells, row, given, place, tension, work)
            null = unaligned * lattice.null[first + j]
            mass = (1 - unaligned) * linked / norm + null
            scale = (1 - unaligned) / (norm * mass)
            _scale_row(lattice.cells, row, given, scale)
            lattice.null[first + j] = null / mass
            lattice.log_ratios[pair] += math.log(mass)
            observed += distance * scale
            expected += (1 - null / mass) * mean
            variance += (1 - null / mass) * (square - mean * mean)
    return observed, expected, variance


@inlined
def _tabulate(given: int, tension: float, work: np.ndarray) -> None:
    """For each LANES of given words: their places x = (i + 1) / given, then exp(tension * x), then its inverse."""
    factor, power = math.exp(tension / max(given, 1)), 1.0
    for i in range(given):
        slot = 3 * (i - i % LANES) + i % LANES
        power *= factor
        work[slot], work[slot + LANES], work[slot + 2 * LANES] = (i + 1) / given, power, 1 / power


@inlined
def _weigh_row(cells: np.ndarray, row: int, given: int, place: float, tension: float, work: np.ndarray) -> tuple:
    """Multiply a row by the unnormalised prior. Returns the sums of row, row * d and prior, and the prior's moments."""
    up = repeated(math.exp(tension * place))
    linked = distance = norm = moment = square = repeated(0)
    for i in range(0, given, LANES):
        # exp(-|a - b|) is the smaller of exp(a) / exp(b) and its inverse, which leaves no exp in this loop.
        rising, falling = load_some(work, 3 * i + LANES, given - i), load(work, 3 * i + 2 * LANES)
        prior, offset = minimum(rising / up, falling * up), load(work, 3 * i) - repeated(place)
        gap = repeated(0) - minimum(offset, repeated(0) - offset)
        weighted = load_some(cells, row + i, given - i) * prior
        store_some(cells, row + i, given - i, weighted)
        linked, distance = linked + weighted, multiply_add(weighted, gap, distance)
        norm, moment, square = norm + prior, multiply_add(prior, gap, moment), multiply_add(prior * gap, gap, square)
    return total(linked), total(distance), total(norm), total(moment) / total(norm), total(square) / total(norm)


@inlined
def _scale_row(cells: np.ndarray, row: int, given: int, factor: float) -> None:
    for i in range(0, given, LANES):
        store_some(cells, row + i, given - i, load_some(cells, row + i, given - i) * repeated(factor))
