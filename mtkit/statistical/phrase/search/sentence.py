"""One sentence's search from start to finish: sort the options, fill the stacks, read off the best paths."""

import numpy as np

from mtkit.arrays.hashing import new_hash_table
from mtkit.lm.automaton import Automaton
from mtkit.lm.lookup import LN_10
from mtkit.statistical.joint import scoring as joint_scoring
from mtkit.statistical.options import Options
from mtkit.statistical.phrase.search.lattice import FORWARD, MONOTONE, NONE, Choices, Hypotheses, Rules, new_workspace
from mtkit.statistical.phrase.search.nbest import OUT_OF_ROOM, STEP, Columns, Paths, find_distinct_paths, trace_paths
from mtkit.statistical.phrase.search.scoring import add_lm_estimates, estimate_future
from mtkit.statistical.phrase.search.stacks import fill_stacks

USUAL_STEPS_PER_WORD = 6  # For each translation asked for.


def search(
    options: Options, words: int, automaton: Automaton, weights: np.ndarray, rules: Rules, columns: Columns, nbest: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each translation, its options from left to right, padded with NONE, and its features.

    The options are sorted in place.
    """
    choices = _sorted_choices(options, words, automaton, weights, rules, columns)
    work = new_workspace(rules, choices)
    goal = fill_stacks(automaton, rules, choices, work, new_hash_table(2 * rules.beam))
    paths, found = _find_paths(options, work.lattice, goal, USUAL_STEPS_PER_WORD * words * nbest, nbest)
    used, features = np.full((found, words), NONE, np.int64), np.zeros((found, len(weights)))
    trace_paths(work.lattice, paths, options.arrays.reordering, options.arrays.features, columns, used, features)
    features[:, columns.language_models] *= LN_10
    return used, features


def _sorted_choices(
    options: Options, words: int, automaton: Automaton, weights: np.ndarray, rules: Rules, columns: Columns
) -> Choices:
    arrays, (lm_words, lengths, heads) = options.arrays, _ngram_units(options)
    scores, reordering = arrays.features @ weights, arrays.reordering
    if columns.reordering >= 0:
        reordering = reordering * weights[columns.reordering : columns.reordering + 2 * FORWARD].astype(np.float32)
    # Most phrases end up monotone; on dev data this steers the search better than the best orientation does.
    estimates = scores + reordering[:, MONOTONE] + reordering[:, FORWARD + MONOTONE]
    add_lm_estimates(automaton, rules.lm_weights, lm_words, lengths, estimates)
    if len((joint := options.joint_terms()).spans):
        joint_scoring.add_estimates(joint, rules.joint_weight, estimates)
    starts, sizes = arrays.spans[:, 0], arrays.spans[:, 1] - arrays.spans[:, 0]
    slots_per_start = int(sizes.max()) + 1
    slots = starts * slots_per_start + sizes - 1
    order = np.lexsort((-estimates, slots))
    options.arrays = arrays.select(order)
    first = np.searchsorted(slots[order], np.arange(words * slots_per_start)).reshape(words, slots_per_start)
    future = np.empty((words + 1, words + 1))
    estimate_future(first, estimates[order], future)
    return Choices(first, scores[order], lengths[order], lm_words[order], heads[order], reordering[order], future,
                   joint._replace(spans=joint.spans[order]) if len(joint.spans) else joint)


def _ngram_units(options: Options) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `lm_words`, `lengths` and `heads` of Choices."""
    words, encoded = options.lm_words(), options.operations()
    count, of_words, longest = words.shape
    lengths = np.repeat(options.arrays.lengths[:, None], of_words + len(encoded), axis=1)
    if not encoded:
        return words, lengths, np.empty((count, 0), np.int32)
    units = np.zeros((*lengths.shape, max(longest, encoded[0].ids.shape[1])), np.int32)
    units[:, :of_words, :longest] = words
    for model, (ids, counts, _) in enumerate(encoded, of_words):
        units[:, model, : ids.shape[1]], lengths[:, model] = ids, counts
    return units, lengths, encoded[0].heads


def _find_paths(options: Options, lattice: Hypotheses, goal: int, room: int, nbest: int) -> tuple[Paths, int]:
    while True:
        paths = Paths(np.empty(room, STEP), np.empty(room, np.int64), new_hash_table(room), np.empty(nbest, np.int64))
        found = find_distinct_paths(lattice.nodes, goal, options.arrays.words, options.arrays.lengths, paths)
        if found != OUT_OF_ROOM:
            return paths, found
        room *= 4
