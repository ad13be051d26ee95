"""Bilingual dictionaries: the one that training yields, and the one that a user supplies."""

from collections.abc import Sequence

import numpy as np

from mtkit.align.cooccurrence import index_cells
from mtkit.align.corpus import offsets, slice_pairs
from mtkit.align.estimation import Evidence, join_rows, pooled_parts
from mtkit.align.lattice import ONE_COUNT
from mtkit.align.levels import Rows
from mtkit.align.sweep import Sweeper
from mtkit.formats.lexicon import Entry

LEAST_LINKS = 0.1
LEAST_PROBABILITY = 0.001
LINKS_PER_ENTRY = 10.0


def prior_counts(sweeper: Sweeper, prior: Sequence[Entry], agreed: bool) -> tuple[np.ndarray, np.ndarray]:
    """The table entries that a user's dictionary speaks for, and the counts that every pass starts them with.

    An entry of several words shares its links among all its pairs of words.
    """
    corpus = sweeper.corpus
    if not prior:
        return np.zeros(0, int), np.zeros((0, 2), np.int64)
    pairs = slice_pairs(corpus.pairs, corpus.lines, corpus.lines + len(prior))
    longer_side = np.maximum(np.diff(pairs.source.starts), np.diff(pairs.target.starts)).clip(1)
    trust = np.array([min(entry.forward, entry.reverse) for entry in prior])
    links = np.repeat(LINKS_PER_ENTRY * trust / longer_side, np.diff(pairs.cell_starts))
    # Agreed counts have squares in their second column, which measure what to leave out: none of these.
    counts = np.outer(links * ONE_COUNT, [1, 0 if agreed else 1]).astype(np.int64)
    return index_cells(pairs, sweeper.table, len(corpus.target_words), sweeper.threads), counts


def make_lexicon(evidence: Evidence, agreed: bool, threads: int) -> Rows:
    """p(target | source) and p(source | target) for words as written, as shares of each word's expected links."""
    source_ids, target_ids = (np.arange(len(side), dtype=np.uint32) for side in evidence.frequencies)
    parts = pooled_parts(evidence, (source_ids, target_ids), LEAST_LINKS, threads)
    starts, targets, counts = join_rows(parts, threads)
    sources = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    if agreed:
        counts[:, 1] = counts[:, 0]
    for column, words in enumerate((sources, targets)):
        counts[:, column] /= np.maximum(np.bincount(words, counts[:, column]), LEAST_LINKS)[words]
    kept = counts.max(axis=1) >= LEAST_PROBABILITY
    return Rows(offsets(np.bincount(sources[kept], minlength=len(starts) - 1)), targets[kept], counts[kept])
