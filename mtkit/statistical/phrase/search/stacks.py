"""Filling one stack for each number of covered words, by cube pruning (Huang and Chiang 2007).

The hypotheses of a group, best first, and the options of a span, best first, are the two sides of a grid.
Each grid starts at its corner, and a popped candidate brings in its neighbours.
"""

from typing import Any

import numpy as np

from mtkit.arrays.hashing import ABSENT, HashTable, find_slot, mix
from mtkit.arrays.heap import pop, push
from mtkit.arrays.kernels import inlined, kernel, step
from mtkit.lm.automaton import Automaton
from mtkit.statistical.joint.scoring import SENTENCE_START
from mtkit.statistical.phrase.search.lattice import (
    DISCONTINUOUS,
    FORWARD,
    HIERARCHICAL_REORDERING,
    MONOTONE,
    NO_REORDERING,
    NONE,
    ROOT,
    SWAP,
    Choices,
    Rules,
    Workspace,
)
from mtkit.statistical.phrase.search.reordering import (
    cover,
    covered_from,
    future_after,
    is_covered,
    shift_and_reduce,
    span_bits,
)
from mtkit.statistical.phrase.search.scoring import score_candidate


@kernel
def fill_stacks(automaton: Automaton, rules: Rules, choices: Choices, work: Workspace, last: HashTable) -> int:
    """Returns the best complete hypothesis; all others are its rivals. `last` needs room for two beams."""
    words, root = len(choices.first), work.lattice.nodes[ROOT]
    root.score, root.future, root.next_in_group = 0.0, choices.future[0, words], NONE
    root.gap = root.ahead = root.end = root.block_end = root.blocks_hash = 0
    root.start = root.block_start = NONE
    root.history = SENTENCE_START
    for model in range(len(rules.lm_weights)):
        work.lattice.lm[ROOT, model].state = rules.lm_edges[model, 0]
    work.groups[0, 0], work.groups[0, 1] = ROOT, NONE
    for covered in range(1, words + 1):
        popped = _pop_best(automaton, rules, choices, work, _seed(rules, choices, work, covered))
        _recombine(rules, choices, work, last, covered, popped)
    return work.groups[words, 0]


@inlined
def _seed(rules: Rules, choices: Choices, work: Workspace, covered: int) -> int:
    """Make a candidate of the corner of every grid that leads to this stack, and count them."""
    count, limit = 0, rules.distortion_limit
    for size in range(1, min(covered, choices.first.shape[1] - 1) + 1):
        for head in work.groups[covered - size]:
            if head == NONE:
                break
            previous = work.lattice.nodes[head]
            # The jump there is limited, and so is the way back from the phrase's end to the first gap.
            last_start = min(previous.gap + max(limit - size, 0), previous.end + limit, len(choices.first) - size)
            for start in range(max(previous.gap, previous.end - limit), last_start + 1):
                option = choices.first[start, size - 1]
                if option < choices.first[start, size] and covered_from(previous, start) & span_bits(size) == 0:
                    node = work.candidates.nodes[count]
                    node.previous, node.option = head, option
                    node.future = future_after(choices.future, previous, start, start + size)
                    cover(node, previous, start, start + size)
                    count += 1
    return count


@inlined
def _pop_best(automaton: Automaton, rules: Rules, choices: Choices, work: Workspace, count: int) -> int:
    """Move up to a beam of candidates to the heap `work.popped`, and count them."""
    nodes = work.candidates.nodes
    scored = waiting = popped = 0
    while popped < rules.beam:
        while scored < count:
            score_candidate(automaton, rules, choices, work, scored)
            waiting = push(work.heap, waiting, nodes[scored].priority, scored)
            scored += 1
        if waiting == 0:
            break
        best, waiting = pop(work.heap, waiting)
        node = nodes[best]
        popped = push(work.popped, popped, node.priority, best)
        size = node.end - node.start
        if node.option + 1 < choices.first[node.start, size]:
            nodes[count] = node
            nodes[count].option += 1
            count += 1
        # Only the first column leads down, so that no cell is reached twice.
        next_in_group = work.lattice.nodes[node.previous].next_in_group
        if node.option == choices.first[node.start, size - 1] and next_in_group != NONE:
            nodes[count] = node
            nodes[count].previous = next_in_group
            count += 1
    return popped


@inlined
def _recombine(rules: Rules, choices: Choices, work: Workspace, last: HashTable, covered: int, popped: int) -> None:
    """Keep the popped candidates, best first, each at the end of its chain of rivals or else of its group."""
    nodes, groups = work.lattice.nodes, 0
    for slot in range(len(last.values)):
        last.values[slot] = ABSENT
    first = 1 + (covered - 1) * rules.beam
    for kept in range(first, first + popped):
        candidate, popped = pop(work.popped, popped)
        nodes[kept] = work.candidates.nodes[candidate]
        node = nodes[kept]
        node.rival = node.next_in_group = NONE
        group = mix(mix(0, node.ahead), (node.gap << 16) | node.end)
        signature = mix(group, _reordering_signature(rules, choices, nodes, node))
        if len(rules.jumps):
            signature = mix(signature, choices.heads[node.option, 1])
        if len(choices.joint.spans):
            signature = mix(signature, node.history)
        for model in range(len(rules.lm_weights)):
            work.lattice.lm[kept, model] = work.candidates.lm[candidate, model]
            signature = mix(signature, work.lattice.lm[kept, model].state)
        better = _append(last, signature if covered < len(choices.first) else 0, kept)
        if better != ABSENT:
            nodes[better].rival = kept
            continue
        better = _append(last, group, kept)
        if better != ABSENT:
            nodes[better].next_in_group = kept
        else:
            work.groups[covered, groups] = kept
            groups += 1
    work.groups[covered, groups] = NONE


@inlined
def _reordering_signature(rules: Rules, choices: Choices, nodes: np.ndarray, node: Any) -> int:
    """A hash of all that later reordering scores can depend on."""
    if rules.reordering == NO_REORDERING:
        return 0
    signature = _with_forward_score(0, choices.reordering, node.option, DISCONTINUOUS)
    if not is_covered(node, node.end):
        signature = _with_forward_score(signature, choices.reordering, node.option, MONOTONE)
    if not is_covered(node, node.start - 1):
        signature = _with_forward_score(mix(signature, node.start), choices.reordering, node.option, SWAP)
    if rules.reordering == HIERARCHICAL_REORDERING:
        shift_and_reduce(nodes, node)
        signature = mix(signature, node.blocks_hash)
    return signature


@inlined
def _with_forward_score(signature: int, reordering: np.ndarray, option: int, orientation: int) -> int:
    return mix(signature, np.float32(reordering[option, FORWARD + orientation]).view(np.int32))  # type: ignore[arg-type]


@step
def _append(last: HashTable, key: int, node: int) -> int:
    """Make `node` the last with this key, and return the one that was."""
    slot = find_slot(last, key)
    before = last.values[slot]
    last.keys[slot], last.values[slot] = key, node
    return before
