"""Forward-backward for the HMM of Vogel, Ney and Tillmann (1996), with the null states of Och and Ney (2003).

A sentence of n given words has n + 1 states: the last word that was linked, or, as state n, none yet. An emitted word
either jumps to a given word, or comes from the null word and leaves the state as it is. After the last emitted word
comes one more jump, to the position after the sentence.
"""

import math
from typing import NamedTuple

import numpy as np

from mtkit.align.lanes import load, load_some, store, store_some
from mtkit.align.lattice import Lattice
from mtkit.arrays.kernels import inlined, kernel, step
from mtkit.arrays.lanes import LANES, Lanes, aligned_empty, multiply_add, repeated, total

# The rows of the jump table. Later rows are for jumps from the commonest words; the last is for all other words.
FIRST_JUMP, LAST_JUMP, WORD_JUMPS = range(3)


class Jumps(NamedTuple):
    """Flat tables of `rows` by 3 * `reach` distances, from -`reach` up."""

    weights: np.ndarray
    taken: np.ndarray  # the expected number of jumps
    offered: np.ndarray  # what that number would be, per unit of weight, if the words did not matter
    rows: int
    reach: int


class Workspace(NamedTuple):
    """Flat float32 arrays, whose rows are the states padded to whole lanes."""

    moves: np.ndarray  # (from, to): transition probabilities
    moves_back: np.ndarray  # (to, from)
    before: np.ndarray  # (j, state): forward probability before emitted word j, scaled to sum to 1
    reached: np.ndarray  # (j, state): the same after its jump
    ahead: np.ndarray  # (j, state): backward probability from emitting word j there
    behind: np.ndarray  # (state): backward probability after the current word
    stops: np.ndarray  # (state): probability of the last jump
    inverse_sums: np.ndarray  # (state): 1 / the sum of its jumps' weights
    row: np.ndarray  # (state): scratch
    scales: np.ndarray  # (j): 1 / p(word j | the words before it)


class Shape(NamedTuple):
    """One sentence pair's place in the lattice."""

    given: int
    emitted: int
    width: int  # the states, padded
    first_given: int
    first_emitted: int
    first_cell: int


def forward_backward(lattice: Lattice, weights: np.ndarray, unaligned: float, count: bool) -> np.ndarray:
    """Replace the lattice's ratios by posteriors. `unaligned` is the probability of the null word.

    `weights` has a column for each distance from -n to n; longer jumps weigh the same as the longest. Returns
    `Jumps.taken` and `Jumps.offered` in that shape, or zeros unless `count`.
    """
    rows, columns = weights.shape
    states = (max(int(np.diff(lattice.given_starts).max()), columns // 2) // LANES + 1) * LANES
    steps = int(np.diff(lattice.emitted_starts).max()) + 1
    column_of = np.clip(np.arange(-states, 2 * states) + columns // 2, 0, columns - 1)
    sums = np.zeros((2, rows * len(column_of)), np.float32)
    jumps = Jumps(weights.astype(np.float32).take(column_of, axis=1).ravel(), sums[0], sums[1], rows, states)
    sizes = [states * states] * 2 + [steps * states] * 3 + [states] * 4 + [steps]
    _infer_pairs(lattice, jumps, unaligned, count, Workspace(*map(aligned_empty, sizes)))
    return np.add.reduceat(sums.reshape(2, rows, -1), np.searchsorted(column_of, range(columns)), axis=2).astype(float)


@kernel
def _infer_pairs(lattice: Lattice, jumps: Jumps, unaligned: float, count: bool, work: Workspace) -> None:
    for pair in range(len(lattice.log_ratios)):
        first_given, first_emitted = lattice.given_starts[pair], lattice.emitted_starts[pair]
        given, emitted = lattice.given_starts[pair + 1] - first_given, lattice.emitted_starts[pair + 1] - first_emitted
        if given:
            width = (given // LANES + 1) * LANES
            shape = Shape(given, emitted, width, first_given, first_emitted, lattice.cell_starts[pair])
            _set_moves(lattice, shape, jumps, 1 - unaligned, work)
            lattice.log_ratios[pair] = _forward(lattice, shape, unaligned, work)
            if count:
                _count_stops(shape, jumps, work)
            _backward(lattice, shape, unaligned, work)
            if count:
                _count_jumps(lattice, shape, jumps, work)


@inlined
def _position(shape: Shape, state: int) -> int:
    return -1 if state == shape.given else state


@inlined
def _jump_to_first(lattice: Lattice, shape: Shape, jumps: Jumps, state: int) -> int:
    """Where the tables have the jump from `state` to position 0; those to later positions follow it."""
    row = FIRST_JUMP
    if state < shape.given:
        row = min(WORD_JUMPS + lattice.given[shape.first_given + state], jumps.rows - 1)
    return (3 * row + 1) * jumps.reach - _position(shape, state)


@inlined
def _last_jump(shape: Shape, jumps: Jumps, state: int) -> int:
    return (3 * LAST_JUMP + 1) * jumps.reach + shape.given - _position(shape, state)


@inlined
def _combine(
    weights: np.ndarray, first: int, stride: int, matrix: np.ndarray, start: int, width: int, rows: int
) -> Lanes:
    """The sum over r < rows of weights[first + r * stride] times the lanes at matrix[start + r * width]."""
    even = odd = repeated(0)  # Two sums, so that an addition need not wait for the one before it.
    for _ in range(rows // 2):
        even = multiply_add(repeated(weights[np.uint64(first)]), load(matrix, start), even)
        odd = multiply_add(repeated(weights[np.uint64(first + stride)]), load(matrix, start + width), odd)
        first, start = first + 2 * stride, start + 2 * width
    if rows % 2:
        even = multiply_add(repeated(weights[np.uint64(first)]), load(matrix, start), even)
    return even + odd


@step
def _set_moves(lattice: Lattice, shape: Shape, jumps: Jumps, aligned: float, work: Workspace) -> None:
    given, width = shape.given, shape.width
    for state in range(given):
        store(work.moves_back, (state + 1) * width - LANES, repeated(0))
    store(work.stops, width - LANES, repeated(0))
    stops = 0.0
    for state in range(given + 1):
        start, sums = _jump_to_first(lattice, shape, jumps, state), repeated(0)
        for to in range(0, width, LANES):
            sums = sums + load_some(jumps.weights, start + to, given - to)
        work.inverse_sums[state] = 1 / total(sums)
        scale = repeated(aligned * work.inverse_sums[state])
        for to in range(0, width, LANES):
            store(work.moves, state * width + to, scale * load_some(jumps.weights, start + to, given - to))
        for to in range(given):
            work.moves_back[np.uint64(to * width + state)] = work.moves[np.uint64(state * width + to)]
        work.stops[state] = jumps.weights[_last_jump(shape, jumps, state)]
        stops += work.stops[state]
    for state in range(0, width, LANES):
        store(work.stops, state, load(work.stops, state) * repeated(1 / stops))


@step
def _forward(lattice: Lattice, shape: Shape, unaligned: float, work: Workspace) -> float:
    """Returns the log likelihood ratio, and leaves in `behind` the backward probabilities after the last word."""
    given, width = shape.given, shape.width
    for state in range(0, width, LANES):
        store(work.before, state, repeated(0))
    work.before[given] = 1
    log_ratio = 0.0
    for j in range(shape.emitted):
        here, sums = j * width, repeated(0)
        null = repeated(unaligned * lattice.null[shape.first_emitted + j])
        for to in range(0, width, LANES):
            reached = _combine(work.before, here, 1, work.moves, to, width, given + 1)
            store(work.reached, here + to, reached)
            ratios = load_some(lattice.cells, shape.first_cell + j * given + to, given - to)
            after = multiply_add(reached, ratios, null * load(work.before, here + to))
            store(work.row, to, after)
            sums = sums + after
        work.scales[j] = 1 / total(sums)
        log_ratio -= math.log(work.scales[j])
        for to in range(0, width, LANES):
            store(work.before, here + width + to, load(work.row, to) * repeated(work.scales[j]))
    sums = repeated(0)
    for state in range(0, width, LANES):
        sums = multiply_add(load(work.before, shape.emitted * width + state), load(work.stops, state), sums)
    for state in range(0, width, LANES):
        store(work.behind, state, load(work.stops, state) / repeated(total(sums)))
    return log_ratio + math.log(total(sums))


@step
def _backward(lattice: Lattice, shape: Shape, unaligned: float, work: Workspace) -> None:
    given, width = shape.given, shape.width
    for j in range(shape.emitted - 1, -1, -1):
        here, cell, staying = j * width, shape.first_cell + j * given, repeated(0)
        null = repeated(unaligned * lattice.null[shape.first_emitted + j] * work.scales[j])
        for state in range(0, width, LANES):
            behind = load(work.behind, state)
            ahead = load_some(lattice.cells, cell + state, given - state) * repeated(work.scales[j]) * behind
            store(work.ahead, here + state, ahead)
            store_some(lattice.cells, cell + state, given - state, ahead * load(work.reached, here + state))
            staying = multiply_add(null * behind, load(work.before, here + state), staying)
        lattice.null[shape.first_emitted + j] = total(staying)
        for state in range(0, width, LANES):
            jumping = _combine(work.ahead, here, 1, work.moves_back, state, width, given)
            store(work.behind, state, multiply_add(null, load(work.behind, state), jumping))


@step
def _count_jumps(lattice: Lattice, shape: Shape, jumps: Jumps, work: Workspace) -> None:
    given, width = shape.given, shape.width
    for state in range(given + 1):
        start, leaving = _jump_to_first(lattice, shape, jumps, state), repeated(0)
        for to in range(0, given, LANES):
            taken = _combine(work.before, state, width, work.ahead, to, width, shape.emitted)
            taken = taken * load(work.moves, state * width + to)
            store(jumps.taken, start + to, load(jumps.taken, start + to) + taken)
            leaving = leaving + taken
        offered = repeated(total(leaving) * work.inverse_sums[state])
        for to in range(0, given, LANES):
            store_some(jumps.offered, start + to, given - to, load(jumps.offered, start + to) + offered)


@step
def _count_stops(shape: Shape, jumps: Jumps, work: Workspace) -> None:
    for state in range(shape.given + 1):
        jump = _last_jump(shape, jumps, state)
        jumps.taken[jump] += work.before[shape.emitted * shape.width + state] * work.behind[state]
        jumps.offered[jump] += work.stops[state] / jumps.weights[jump]
