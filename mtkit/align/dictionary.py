"""Bilingual dictionaries: the one that training yields, and the one that a user supplies."""

import numpy as np

from mtkit.align.corpus import offsets
from mtkit.align.levels import Rows
from mtkit.align.translation import Evidence, join_rows, pooled_parts

LEAST_LINKS = 0.1
LEAST_PROBABILITY = 0.001


def make_lexicon(evidence: Evidence, agreed: bool, threads: int) -> Rows:
    """p(target | source) and p(source | target) for words as written, as shares of each word's expected links."""
    source_ids, target_ids = (np.arange(len(side), dtype=np.uint32) for side in evidence.frequencies)
    starts, targets, counts = join_rows(pooled_parts(evidence, (source_ids, target_ids), LEAST_LINKS, threads))
    sources = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    if agreed:
        counts[:, 1] = counts[:, 0]
    for column, words in enumerate((sources, targets)):
        counts[:, column] /= np.maximum(np.bincount(words, counts[:, column]), LEAST_LINKS)[words]
    kept = counts.max(axis=1) >= LEAST_PROBABILITY
    return Rows(offsets(np.bincount(sources[kept], minlength=len(starts) - 1)), targets[kept], counts[kept])
