"""Teaching a network to copy any word, and not only the names that its corpus has.

    Mar@@ sh@@ all spoke .  ->  Mar@@ sh@@ all sprach .      becomes
    Mar@@ fu@@ all spoke .  ->  Mar@@ fu@@ all sprach .

A network soon knows the names and rare terms of a small corpus by heart, and then has no reason to read their spelling.
So at each update, some copied pieces are replaced on both sides by random ones that take the same place in a word.
"""

import numpy as np

from mtkit.neural.training.corpus import Corpus, WordParts, joined_ranges
from mtkit.neural.training.linked_sources import Sources, uniform
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.text.subwords import Segmenter

REPLACED_SHARE = 0.15
MOST_TOKENS = 2_000_000  # in which replacements are looked for
JOINS_NEXT, JOINS_PREVIOUS = 1, 2


def word_parts(corpus: Corpus, vocabulary: NeuralVocabulary, segmenter: Segmenter) -> WordParts:
    kinds = np.array([0 if token is None else JOINS_NEXT * segmenter.joins_next(token)
                      + JOINS_PREVIOUS * segmenter.joins_previous(token) for token in vocabulary.tokens])
    ids = corpus.target.ids[:MOST_TOKENS].astype(np.int64)
    goes_on = _goes_on(kinds[ids])
    parts = np.setdiff1d(ids[goes_on | np.roll(goes_on, 1)], [vocabulary.end, vocabulary.unknown])
    return WordParts(kinds, {kind: parts[kinds[parts] == kind] for kind in set(kinds[parts].tolist())})


def with_random_copies(
    source: Sources, gold: np.ndarray, lengths: np.ndarray, pairs: np.ndarray, parts: WordParts, seed: int
) -> tuple[Sources, np.ndarray]:
    """The new sources and targets. The draws for a pair do not depend on the rest of the batch."""
    starts, ends = source.links.T
    offsets = (source.lengths.cumsum() - source.lengths).repeat(lengths)
    linked, own = joined_ranges(offsets + starts, ends - starts), np.arange(len(gold)).repeat(ends - starts)
    ids, gold, kinds = source.ids.copy(), gold.copy(), parts.kinds[gold]
    pieces = ids.reshape(len(ids), -1)[:, 0]  # Factors and roles follow each piece.
    keys = pairs.repeat(lengths) * len(parts.kinds) + gold
    draws = uniform(~keys, seed) / REPLACED_SHARE  # Hints have the positive keys.
    goes_on = _goes_on(kinds)
    # Translations share single pieces by chance, so a neighbour in the word must have been copied too.
    with_next = goes_on[own] & (np.roll(pieces, -1)[linked] == np.roll(gold, -1)[own])
    with_previous = np.roll(goes_on, 1)[own] & (np.roll(pieces, 1)[linked] == np.roll(gold, 1)[own])
    is_chosen = (pieces[linked] == gold[own]) & (with_next | with_previous) & (draws[own] < 1)
    for kind, choices in parts.by_kind.items():
        of_kind = is_chosen & (kinds[own] == kind)
        pieces[linked[of_kind]] = gold[own[of_kind]] = choices[(draws[own[of_kind]] * len(choices)).astype(np.int64)]
    return source._replace(ids=ids), gold


def _goes_on(kinds: np.ndarray) -> np.ndarray:
    """Whether each piece of a text is in one word with the next."""
    return ((kinds & JOINS_NEXT) | (np.roll(kinds, -1) & JOINS_PREVIOUS)) > 0
