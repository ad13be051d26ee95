"""A joint model as arrays, and a sentence's options in its terms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mtkit.arrays.vocabulary import Vocabulary, WordTable
from mtkit.formats.joint_model import HISTORY, NO_WORD, REACH, UNKNOWN_WORD, WINDOW, JointNetwork
from mtkit.statistical.joint.affiliation import LinkedPairs, affiliations
from mtkit.statistical.joint.scoring import JointTerms


class JointArrays(NamedTuple):
    """Those of a JointNetwork. A word that a vocabulary lacks is ABSENT, which is UNKNOWN_WORD."""

    source_words: WordTable
    target_words: WordTable
    source: np.ndarray  # float32, as are the others
    target: np.ndarray
    layer: np.ndarray


def joint_arrays(network: JointNetwork) -> JointArrays:
    vectors = (table.astype(np.float32) for table in (network.source, network.target, network.layer))
    return JointArrays(_word_table(network.source_words), _word_table(network.target_words), *vectors)


def joint_terms(
    model: JointArrays, source: Sequence[str], spellings: Sequence[str], words: np.ndarray, pairs: LinkedPairs
) -> JointTerms:
    """`words` are the options' targets laid end to end, each as its place among the `spellings`."""
    width = model.source.shape[1]
    padded = np.pad(_ids(model.source_words, source), REACH, constant_values=NO_WORD)
    windows = model.source[sliding_window_view(padded, WINDOW)].reshape(len(source), -1)
    unlinked = windows @ model.layer[: WINDOW * width] + model.layer[-1]
    by_place = np.stack([unlinked, unlinked + model.layer[-2]], axis=1).reshape(2 * len(source), -1)
    target = model.target[[NO_WORD, UNKNOWN_WORD, *_ids(model.target_words, spellings).tolist()]]
    by_history = target[:, :width] @ np.hstack(np.split(model.layer[WINDOW * width : -2], HISTORY))
    spans = np.column_stack([pairs.target_starts[:-1], pairs.target_starts[1:]])
    return JointTerms(spans, words + 2, affiliations(pairs), by_place, by_history.reshape(len(target), HISTORY, -1),
                      np.ascontiguousarray(target[:, width:]))


def _word_table(words: Sequence[str]) -> WordTable:
    vocabulary = Vocabulary()
    vocabulary.encode_lines(words)
    return vocabulary.trimmed()


def _ids(table: WordTable, words: Sequence[str]) -> np.ndarray:
    """A required term may hold something that is not one token, and that is unknown."""
    text, ids = Vocabulary(table).encode_lines(words, grow=False), np.full(len(words), UNKNOWN_WORD)
    is_token = np.diff(text.starts) == 1
    ids[is_token] = text.words[text.starts[:-1][is_token]]
    return ids
