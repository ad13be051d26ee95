"""The E-step of IBM Models 1 and 2, in which each emitted word picks its given word independently."""

import math

import numpy as np

from mtkit.align.lattice import Lattice
from mtkit.arrays.kernels import inlined, kernel

ONE_MORE_WORD = -1.0  # as a null probability: the null word is as likely as any other


@kernel
def infer_diagonal(lattice: Lattice, tension: float, null_probability: float, rising: np.ndarray) -> tuple[float, ...]:
    """Posteriors under the prior of Dyer, Chahuneau and Smith (2013), which without tension is Model 1's:

        p(i | j) is proportional to exp(-tension * d),  d = |(i + 1) / given - (j + 1) / emitted|

    Returns the sum of d over the links, its expectation under the prior, and its variance there.
    `rising` is scratch space of (2, longest sentence).
    """
    observed = expected = variance = 0.0
    for pair in range(len(lattice.log_ratios)):
        width = lattice.given_starts[pair + 1] - lattice.given_starts[pair]
        first, height = lattice.emitted_starts[pair], lattice.emitted_starts[pair + 1] - lattice.emitted_starts[pair]
        unaligned = 1 / (width + 1) if null_probability == ONE_MORE_WORD else null_probability
        # exp(-|a - b|) is the smaller of exp(a) / exp(b) and its inverse, which leaves no exp in the inner loop.
        for i in range(width):
            rising[0, i] = math.exp(tension * (i + 1) / width)
            rising[1, i] = 1 / rising[0, i]
        for j in range(height):
            row = lattice.cell_starts[pair] + j * width
            mass, linked, distance, mean, square = _weigh(lattice.cells, row, width, (j + 1) / height, tension, rising)
            scale, null = (1 - unaligned) / mass, unaligned * lattice.null[first + j]
            total = linked * scale + null
            for i in range(width):
                lattice.cells[np.uint64(row + i)] *= np.float32(scale / total)
            lattice.null[first + j] = null / total
            lattice.log_ratios[pair] += math.log(total)
            observed += distance * scale / total
            expected += (1 - null / total) * mean
            variance += (1 - null / total) * (square - mean * mean)
    return observed, expected, variance


@inlined
def _weigh(
    cells: np.ndarray, row: int, width: int, place: float, tension: float, rising: np.ndarray
) -> tuple[float, float, float, float, float]:
    """Multiply a row by the unnormalised prior. Returns the sums of prior, row and row * d, and the prior's moments."""
    up = math.exp(tension * place)
    down, spacing = 1 / up, 1 / width
    mass = linked = distance = moment = square = 0.0
    for i in range(width):
        prior = min(rising[0, np.uint64(i)] * down, rising[1, np.uint64(i)] * up)
        gap = abs((i + 1) * spacing - place)
        weight = cells[np.uint64(row + i)] * prior
        cells[np.uint64(row + i)] = weight
        mass += prior
        linked += weight
        distance += weight * gap
        moment += prior * gap
        square += prior * gap * gap
    return mass, linked, distance, moment / mass, square / mass
