"""The best alignment of one pair of documents under a given model, and how sure each of its groups is."""

from typing import NamedTuple

import numpy as np

from mtkit.corpus.alignment import kernels
from mtkit.corpus.alignment.band import Band, around
from mtkit.corpus.alignment.kernels import SOURCES, TARGETS, TWO_SIDED, Lattice, Lexicon, Sentences
from mtkit.corpus.alignment.lengths import LengthModel
from mtkit.corpus.alignment.texts import Texts

USUAL_SHAPES = np.array([0.89, 0.032, 0.032, 0.006, 0.02, 0.02])  # in the order of SOURCES and TARGETS
CONFIDENCE_REACH = 4
EDGE_MARGIN = 3
MOST_WIDENINGS = 3
PRIOR_LOG_ODDS = 3.0  # that documents which were given as translations are

DocumentPair = tuple[int, int]
Lexicons = tuple[Lexicon, Lexicon]


class Found(NamedTuple):
    path: np.ndarray  # (nodes, 2)
    score: float  # the log likelihood ratio of kernels.py: above 0, the documents are more likely related than not


class Alignment(NamedTuple):
    """Group g is the sentences from path[g] up to path[g + 1], counted within the two documents."""

    path: np.ndarray
    score: float
    confidences: np.ndarray  # of each group
    pair_scores: np.ndarray  # what each two-sided group adds to the score

    @property
    def looks_unrelated(self) -> bool:
        return self.score < -PRIOR_LOG_ODDS


class Model:
    """Without lexicons it goes by lengths alone, which takes a byte for each node in the band."""

    def __init__(
        self, texts: Texts, lengths: LengthModel, lexicons: Lexicons | None = None, shapes: np.ndarray = USUAL_SHAPES
    ) -> None:
        self.texts, self.lengths, self.lexicons, self.shapes = texts, lengths, lexicons, shapes
        self._length_tables = lengths.tables(texts)

    def search(self, pair: DocumentPair, guide: np.ndarray, reach: int) -> Found:
        """The best path near `guide`. While it runs along the band's edge, the band moves there and widens."""
        for _ in range(MOST_WIDENINGS + 1):
            band = around(guide, reach)
            moves, path = np.empty(band.size, np.uint8), np.empty((guide[-1].sum() + 1, 2), np.int64)
            score = kernels.find_moves(self._lattice(pair, band), np.empty((4, band.high[-1])), moves)
            guide, reach = path[kernels.trace_back(band, moves, path) :], reach + reach // 2
            if not band.confines(guide, EDGE_MARGIN):
                break
        return Found(guide, score)

    def judge(self, pair: DocumentPair, found: Found) -> Alignment:
        """A group's confidence is its posterior probability; a lone sentence's, that it is in no two-sided group."""
        band = around(found.path, CONFIDENCE_REACH)
        scores, posteriors = _weigh_groups(self._lattice(pair, band))
        ends, steps, shapes = found.path[1:], np.diff(found.path, axis=0), shapes_of(found.path)
        groups = _nodes(band, *ends.T), np.minimum(shapes, TWO_SIDED - 1)
        # In unrelated documents some sentences fit by chance, so doubt of the whole lowers every pair's confidence.
        confidences = posteriors[groups] * (1 + np.tanh((found.score + PRIOR_LOG_ODDS) / 2)) / 2
        for side, (positions, sizes) in enumerate(zip(_coordinates(band), (SOURCES, TARGETS), strict=True)):
            paired = np.bincount(positions, posteriors.sum(axis=1))
            paired[:-1] += np.bincount(positions, posteriors @ (np.array(sizes[:TWO_SIDED]) - 1))[1:]
            alone = steps[:, 1 - side] == 0
            confidences[alone] = 1 - paired[ends[alone, side]]
        return Alignment(*found, confidences.clip(0, 1), scores[groups][shapes < TWO_SIDED])

    def _lattice(self, pair: DocumentPair, band: Band) -> Lattice:
        spans = self.texts.source.sentences_of(pair[0]), self.texts.target.sentences_of(pair[1])
        source, target = (table[span.start : span.stop] for table, span in zip(self._length_tables, spans, strict=True))
        return Lattice(band, np.log(self.shapes), source, target, self._word_evidence(spans, band))

    def _word_evidence(self, spans: tuple[range, range], band: Band) -> np.ndarray:
        """The mean of the two directions."""
        if self.lexicons is None:
            return np.zeros((0, TWO_SIDED), np.float32)
        source, target = (
            Sentences(side.terms, side.starts[span.start : span.stop + 1])
            for side, span in zip(self.texts[:2], spans, strict=True)
        )
        forward, reverse = np.zeros((2, band.size, TWO_SIDED), np.float32)
        flipped, sums = band.transposed(), np.zeros(self.texts.term_count)
        kernels.explain_terms(source, target, self.lexicons[0], band, sums, forward)
        kernels.explain_terms(target, source, self.lexicons[1], flipped, sums, reverse)
        rows, columns = _coordinates(band)
        forward += reverse.take(_nodes(flipped, columns, rows), axis=0)[:, [0, 2, 1, 3]]
        return forward / 2


def shapes_of(path: np.ndarray) -> np.ndarray:
    shape_by_sizes = np.zeros((3, 3), np.int64)
    shape_by_sizes[SOURCES, TARGETS] = range(len(SOURCES))
    return shape_by_sizes[tuple(np.diff(path, axis=0).T)]


def _weigh_groups(lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """The forward-backward algorithm."""
    band = lattice.band
    (forward, backward), (scores, posteriors) = np.empty((2, band.size)), np.zeros((2, band.size, TWO_SIDED))
    kernels.sum_paths(lattice, 1, np.empty(band.high[-1]), forward)
    kernels.sum_paths(lattice, -1, np.empty(band.high[-1]), backward)
    kernels.weigh_groups(lattice, forward, backward, scores, posteriors)
    return scores, posteriors


def _coordinates(band: Band) -> tuple[np.ndarray, np.ndarray]:
    rows = np.repeat(np.arange(len(band.low)), band.high - band.low)
    return rows, np.arange(band.size) - (band.starts[:-1] - band.low)[rows]


def _nodes(band: Band, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return (band.starts[:-1] - band.low)[rows] + columns
