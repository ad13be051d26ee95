"""The best distinct translations in the lattice.

Paths grow backwards from the end, best first; a hypothesis' own score is the exact cost of the best way to
finish. A path that reaches a hypothesis with the same words as an earlier one is dropped there, so the many
segmentations of one sentence are never enumerated (after Mohri and Riley 2002).
"""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.hashing import ABSENT, HashTable, find_slot, mix
from mtkit.arrays.heap import pop, push
from mtkit.arrays.kernels import kernel
from mtkit.statistical.phrase.search.lattice import FORWARD, NONE, ROOT, Hypotheses

OUT_OF_ROOM = -1
# `node` and the steps `after` it are the end of a translation; `loss` is its distance from the best one.
STEP = np.dtype([("loss", np.float64), ("words_hash", np.int64), ("node", np.int32), ("after", np.int32)], align=True)


class Paths(NamedTuple):
    steps: np.ndarray  # STEP
    heap: np.ndarray  # int64, as many
    seen: HashTable  # with room for as many
    first_steps: np.ndarray  # int64 (nbest)


class Columns(NamedTuple):
    """Where features stand in the model's vector; -1 for one that it lacks."""

    distortion: int
    reordering: int
    joint: int
    language_models: np.ndarray  # int64


@kernel
def find_distinct_paths(nodes: np.ndarray, goal: int, words: np.ndarray, lengths: np.ndarray, paths: Paths) -> int:
    """How many were found, or OUT_OF_ROOM."""
    steps = paths.steps
    steps[0].loss, steps[0].words_hash, steps[0].node, steps[0].after = 0.0, 0, goal, NONE
    count, waiting, found = 1, push(paths.heap, 0, 0.0, 0), 0
    while waiting and found < len(paths.first_steps):
        current, waiting = pop(paths.heap, waiting)
        while True:
            if count + 2 > len(steps):
                return OUT_OF_ROOM
            step = steps[current]
            node, words_hash = nodes[step.node], step.words_hash
            if node.rival != NONE:
                steps[count] = step
                steps[count].node = node.rival
                steps[count].loss += node.score - nodes[node.rival].score
                count, waiting = count + 1, push(paths.heap, waiting, -steps[count].loss, count)
            for position in range(lengths[node.option] - 1, -1, -1):
                words_hash = mix(words_hash, words[node.option, position])
            key = mix(words_hash, node.previous)
            slot = find_slot(paths.seen, key)
            if paths.seen.values[slot] != ABSENT:
                break
            paths.seen.keys[slot], paths.seen.values[slot] = key, current
            if node.previous == ROOT:
                paths.first_steps[found] = current
                found += 1
                break
            before = steps[count]
            before.loss, before.words_hash, before.node, before.after = step.loss, words_hash, node.previous, current
            current, count = count, count + 1
    return found


@kernel
def trace_paths(
    lattice: Hypotheses, paths: Paths, reordering: np.ndarray, option_features: np.ndarray, columns: Columns,
    options: np.ndarray, features: np.ndarray,
) -> None:
    """Fill each path's row of `options`, left to right, and add up its `features`, language models in log10."""
    for path in range(len(options)):
        current, phrases = paths.first_steps[path], 0
        while current != NONE:
            index = paths.steps[current].node
            node = lattice.nodes[index]
            for column in range(features.shape[1]):
                features[path, column] += option_features[node.option, column]
            for model, column in enumerate(columns.language_models):
                features[path, column] += lattice.lm[index, model].probability
            if columns.distortion >= 0:
                features[path, columns.distortion] -= node.jump
            if columns.joint >= 0:
                features[path, columns.joint] += node.joint
            if columns.reordering >= 0:
                features[path, columns.reordering + node.backward] += reordering[node.option, node.backward]
                if phrases:
                    forward = FORWARD + node.forward
                    features[path, columns.reordering + forward] += reordering[options[path, phrases - 1], forward]
            options[path, phrases] = node.option
            current, phrases = paths.steps[current].after, phrases + 1
