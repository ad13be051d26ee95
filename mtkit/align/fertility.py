"""Fertility by belief propagation: how much each link gains or loses, given the other links of its given word.

The model multiplies the HMM by a weight for the number of words that each given word emits. Östling and Tiedemann
(2016) sample from such a product. Here the HMM's posteriors are passed to the weights, and the weights' answer back
to the HMM, which needs no random draws. Each lane below is one given word.
"""

import numpy as np

from mtkit.align.lanes import load, load_some, store, store_some
from mtkit.align.lattice import Lattice
from mtkit.arrays.kernels import kernel, step
from mtkit.arrays.lanes import LANES, minimum, multiply_add, repeated

FERTILITIES = 4  # none, one, two, and three or more
FURTHER = 0.3  # the weight of each link after the third
STEP = (FERTILITIES + 1) * LANES  # the work space for one emitted word: each fertility so far, and its own posterior
SUREST = 0.9999  # With every link certain, all fertilities but one would underflow.


@kernel
def weigh_by_fertility(
    lattice: Lattice, weights: np.ndarray, ratios: np.ndarray, counts: np.ndarray, own: np.ndarray, work: np.ndarray
) -> None:
    """Multiply `ratios` by the factors that follow from the lattice's posteriors, and add to the fertilities' `counts`.

    `weights` and `counts` have a row for each of the commonest words, and a last one for all others.
    `own` is FERTILITIES * LANES ones, and `work` has a STEP for each word of the longest sentence and one more.
    """
    for pair in range(len(lattice.log_ratios)):
        first, given = lattice.given_starts[pair], lattice.given_starts[pair + 1] - lattice.given_starts[pair]
        emitted = lattice.emitted_starts[pair + 1] - lattice.emitted_starts[pair]
        for i in range(0, given, LANES):
            words, cell = min(given - i, LANES), lattice.cell_starts[pair] + i
            for lane in range(words):
                row = min(lattice.given[first + i + lane], len(weights) - 1)
                for fertility in range(FERTILITIES):
                    own[fertility * LANES + lane] = weights[row, fertility]
            _count_forward(lattice.cells, cell, words, given, emitted, work)
            _weigh_backward(ratios, cell, words, given, emitted, own, work)
            _set_beliefs(emitted * STEP, own, work)
            for lane in range(words):
                row = min(lattice.given[first + i + lane], len(weights) - 1)
                for fertility in range(FERTILITIES):
                    counts[row, fertility] += work[fertility * LANES + lane]


@step
def _count_forward(posteriors: np.ndarray, cell: int, words: int, given: int, emitted: int, work: np.ndarray) -> None:
    """Before each emitted word, and after the last: the probability of each number of links so far."""
    none, one, two, more = repeated(1), repeated(0), repeated(0), repeated(0)
    for j in range(emitted + 1):
        store(work, j * STEP, none)
        store(work, j * STEP + LANES, one)
        store(work, j * STEP + 2 * LANES, two)
        store(work, j * STEP + 3 * LANES, more)
        if j < emitted:
            # Adding and taking off 1 rounds tiny posteriors to zero, whose products would be slow subnormal numbers.
            free = repeated(1) - minimum(load_some(posteriors, cell + j * given, words), repeated(SUREST))
            linked = repeated(1) - free
            store(work, j * STEP + 4 * LANES, linked)
            more = multiply_add(linked, multiply_add(more, repeated(FURTHER), two), free * more)
            two = multiply_add(linked, one, free * two)
            one = multiply_add(linked, none, free * one)
            none = free * none


@step
def _weigh_backward(
    ratios: np.ndarray, cell: int, words: int, given: int, emitted: int, own: np.ndarray, work: np.ndarray
) -> None:
    """A link's factor is the word's expected weight with that link over its expected weight without it."""
    # The expected weight at the end of the sentence, for each number of links up to here.
    none, one, two, more = load(own, 0), load(own, LANES), load(own, 2 * LANES), load(own, 3 * LANES)
    further, tiny = repeated(FURTHER), repeated(1e-30)
    for j in range(emitted - 1, -1, -1):
        had_none, had_one = load(work, j * STEP), load(work, j * STEP + LANES)
        had_two, had_more = load(work, j * STEP + 2 * LANES), load(work, j * STEP + 3 * LANES)
        with_link = had_none * one + had_one * two + (had_two + had_more * further) * more
        without = had_none * none + had_one * one + had_two * two + had_more * more
        factor = (with_link + tiny * further) / (without + tiny)
        store_some(ratios, cell + j * given, words, load_some(ratios, cell + j * given, words) * factor)
        linked = load(work, j * STEP + 4 * LANES)
        free = repeated(1) - linked
        none = multiply_add(linked, one, free * none)
        one = multiply_add(linked, two, free * one)
        two = multiply_add(linked, more, free * two)
        more = multiply_add(linked, further, free) * more


@step
def _set_beliefs(end: int, own: np.ndarray, work: np.ndarray) -> None:
    """Put each fertility's posterior at the start of `work`."""
    mass = repeated(1e-30)
    for start in range(0, FERTILITIES * LANES, LANES):
        mass = multiply_add(load(work, end + start), load(own, start), mass)
    for start in range(0, FERTILITIES * LANES, LANES):
        store(work, start, load(work, end + start) * load(own, start) / mass)
