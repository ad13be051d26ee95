"""The arrays that the search reads and fills."""

from typing import NamedTuple

import numpy as np

from mtkit.statistical.joint.scoring import JointTerms

NONE = -1
ROOT = 0  # The empty hypothesis.
MONOTONE, SWAP, DISCONTINUOUS = range(3)
FORWARD = 3  # An option's reordering scores are three backward ones, then three forward ones.
NO_REORDERING, PHRASE_REORDERING, HIERARCHICAL_REORDERING = range(3)
WINDOW = 60  # Words beyond the first gap whose coverage a hypothesis can hold.
CACHE_SLOTS = 1 << 14

HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("future", np.float64),  # the estimate for the words still uncovered
        ("ahead", np.int64),  # bit i: word gap + i is covered
        ("history", np.int64),  # the last words, if there is a joint model
        ("joint", np.float32),  # that model's score of the last phrase
        ("priority", np.float32),
        ("previous", np.int32),
        ("option", np.int32),
        ("rival", np.int32),  # the next best hypothesis that recombined with this one
        ("next_in_group", np.int32),  # the next best one with the same coverage and end
        ("gap", np.int16),  # the first uncovered word
        ("start", np.int16),
        ("end", np.int16),
        ("jump", np.int16),  # the distortion charged for the last phrase
        ("backward", np.int16),  # its orientation
        ("forward", np.int16),  # the orientation charged to the phrase before it
        # Hierarchical reordering's stack of blocks: the top one, and the hypothesis that has the next on top.
        ("block_start", np.int16),
        ("block_end", np.int16),
        ("below", np.int32),
        ("blocks_hash", np.int32),
    ],
    align=True,
)
LM_STEP = np.dtype([("state", np.int32), ("probability", np.float32)], align=True)  # log10, of the last phrase
CACHED_STEP = np.dtype([("key", np.int64), ("state", np.int32), ("probability", np.float32)], align=True)


class Rules(NamedTuple):
    """What is the same for every sentence."""

    beam: int
    distortion_limit: int
    distortion_weight: float
    early_distortion: bool
    reordering: int
    lm_weights: np.ndarray  # float64 (models), for log10 probabilities
    lm_edges: np.ndarray  # int64 (models, 2): first state, and the id of </s>
    jumps: np.ndarray  # int32: for each of the last models, which are of operations, the ids of those without words
    joint_weight: float


class Choices(NamedTuple):
    """A sentence's options, weighted, and sorted by span and then by promise."""

    first: np.ndarray  # int64 (words, longest span + 1): those of `size` words from `start` begin at [start, size - 1]
    scores: np.ndarray  # float64: all that needs no context
    lengths: np.ndarray  # int32 (options, models)
    lm_words: np.ndarray  # int32 (options, models, longest): target words, or operations
    heads: np.ndarray  # int32 (options, 2): where its operations start and stop in the source, if a model reads them
    reordering: np.ndarray  # float32 (options, 6)
    future: np.ndarray  # float64 (words + 1, words + 1): the best estimate for [start, end]
    joint: JointTerms


class Hypotheses(NamedTuple):
    nodes: np.ndarray  # HYPOTHESIS
    lm: np.ndarray  # LM_STEP (nodes, models)


class Workspace(NamedTuple):
    lattice: Hypotheses  # what every stack kept
    candidates: Hypotheses  # for the stack being filled
    groups: np.ndarray  # int32 (stacks, beam + 1): each group's best hypothesis, then NONE
    heap: np.ndarray  # int64
    popped: np.ndarray  # int64 (beam): a heap too
    cache: np.ndarray  # CACHED_STEP by state, option and model


def new_workspace(rules: Rules, choices: Choices) -> Workspace:
    words, longest_span = choices.first.shape[0], choices.first.shape[1] - 1
    models = len(rules.lm_weights)
    # Each group of an earlier stack seeds one span size at each start in reach, and each pop adds two neighbours.
    candidates = rules.beam * (longest_span * min(rules.distortion_limit + 1, words) + 2)
    return Workspace(
        Hypotheses(np.empty(1 + words * rules.beam, HYPOTHESIS), np.empty((1 + words * rules.beam, models), LM_STEP)),
        Hypotheses(np.empty(candidates, HYPOTHESIS), np.empty((candidates, models), LM_STEP)),
        np.empty((words + 1, rules.beam + 1), np.int32),
        np.empty(candidates, np.int64),
        np.empty(rules.beam, np.int64),
        np.zeros(CACHE_SLOTS, CACHED_STEP),
    )
