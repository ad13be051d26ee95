"""Scoring an option in its context, and estimating it without one."""

from typing import Any

import numpy as np

from mtkit.arrays.hashing import mix
from mtkit.arrays.kernels import inlined, kernel
from mtkit.lm.automaton import EMPTY_CONTEXT, Automaton, advance
from mtkit.statistical.joint.scoring import score_phrase
from mtkit.statistical.operations.jumps import BITS, MASK
from mtkit.statistical.operations.kernels import compiled_jump
from mtkit.statistical.phrase.search.lattice import (
    CACHE_SLOTS,
    FORWARD,
    HIERARCHICAL_REORDERING,
    ROOT,
    Choices,
    Rules,
    Workspace,
)
from mtkit.statistical.phrase.search.reordering import distortion, hierarchical_forward, orientation


@inlined
def score_candidate(automaton: Automaton, rules: Rules, choices: Choices, work: Workspace, candidate: int) -> None:
    node = work.candidates.nodes[np.uint64(candidate)]
    option, previous = np.uint64(node.option), work.lattice.nodes[np.uint64(node.previous)]
    node.jump = distortion(previous, node.start, node.end, rules.early_distortion)
    if rules.reordering == HIERARCHICAL_REORDERING:
        node.backward = orientation(previous.block_start, previous.block_end, node.start, node.end)
        node.forward = hierarchical_forward(previous, node.start, node.end)
    else:
        node.backward = node.forward = orientation(previous.start, previous.end, node.start, node.end)
    score = previous.score + choices.scores[option] - rules.distortion_weight * node.jump
    score += choices.reordering[option, np.uint64(node.backward)]
    if node.previous != ROOT:
        score += choices.reordering[np.uint64(previous.option), np.uint64(FORWARD + node.forward)]
    is_complete = node.gap == len(choices.first)
    for model in range(len(rules.lm_weights)):
        state = work.lattice.lm[np.uint64(node.previous), model].state
        probability, of_operations = 0.0, model + len(rules.jumps) - len(rules.lm_weights)
        if of_operations >= 0:
            moves = _jump_to(choices, previous, node)
            while moves:
                of_move, state = advance(automaton, state, rules.jumps[of_operations, moves & MASK])
                probability, moves = probability + of_move, moves >> BITS
        of_phrase, state = _phrase_probability(automaton, choices, work.cache, state, node.option, model)
        probability += of_phrase
        if is_complete:
            probability += advance(automaton, state, rules.lm_edges[model, 1])[0]
        lm_step = work.candidates.lm[np.uint64(candidate), model]
        lm_step.state, lm_step.probability = state, probability
        score += rules.lm_weights[model] * probability
    if len(choices.joint.spans):
        node.joint, node.history = score_phrase(choices.joint, node.option, previous.history)
        score += rules.joint_weight * node.joint
    node.score = score
    # Costs that this phrase has made all but certain, though the next ones will pay them.
    owed = 0.0
    if not is_complete:
        owed = -np.inf
        for column in range(FORWARD, 2 * FORWARD):
            owed = max(owed, choices.reordering[option, column])
        if not rules.early_distortion:
            owed -= max(rules.distortion_weight, 0.0) * abs(node.end - node.gap)
    node.priority = score + node.future + owed


@inlined
def _jump_to(choices: Choices, previous: Any, node: Any) -> int:
    head, goal = 0 if node.previous == ROOT else choices.heads[previous.option, 1], choices.heads[node.option, 0]
    return compiled_jump(previous.ahead, head - previous.gap, goal - previous.gap) if head != goal else 0


@inlined
def _phrase_probability(
    automaton: Automaton, choices: Choices, cache: np.ndarray, state: int, option: int, model: int
) -> tuple[float, int]:
    # The same phrase follows the same words under many coverages.
    key = (state << 32) | (1 + option * choices.lm_words.shape[1] + model)
    cached = cache[np.uint64(mix(0, key) & (CACHE_SLOTS - 1))]
    if cached.key != key:
        total = 0.0
        for position in range(choices.lengths[option, model]):
            probability, state = advance(automaton, state, choices.lm_words[option, model, position])
            total += probability
        cached.key, cached.probability, cached.state = key, total, state
    return cached.probability, cached.state


@kernel
def add_lm_estimates(
    automaton: Automaton, lm_weights: np.ndarray, lm_words: np.ndarray, lengths: np.ndarray, estimates: np.ndarray
) -> None:
    """Add the weighted score of each phrase as if nothing came before it."""
    for option in range(len(lengths)):
        for model in range(len(lm_weights)):
            state = EMPTY_CONTEXT
            for position in range(lengths[option, model]):
                probability, state = advance(automaton, state, lm_words[option, model, position])
                estimates[option] += lm_weights[model] * probability


@kernel
def estimate_future(first: np.ndarray, estimates: np.ndarray, future: np.ndarray) -> None:
    """The best way to cover each span, with no regard for order (Koehn 2010, section 6.3.3)."""
    for end in range(len(future)):
        future[end, end] = 0.0
        for start in range(end - 1, -1, -1):
            best = -np.inf
            for size in range(1, min(end - start, first.shape[1] - 1) + 1):
                if first[start, size - 1] < first[start, size]:
                    best = max(best, estimates[first[start, size - 1]] + future[start + size, end])
            future[start, end] = best
