"""The best alignment of one pair of documents under a given model, and how sure each of its groups is."""

from typing import NamedTuple

import numpy as np

from mtkit.corpus.alignment import kernels
from mtkit.corpus.alignment.band import Band, around
from mtkit.corpus.alignment.joined import Group
from mtkit.corpus.alignment.kernels import RECENT_ROWS, Lattice, Lexicon, Sentences
from mtkit.corpus.alignment.lengths import LengthModel
from mtkit.corpus.alignment.meaning import Meaning, Spans
from mtkit.corpus.alignment.shapes import UP_TO_TWO, Shapes
from mtkit.corpus.alignment.texts import Texts

CONFIDENCE_REACH = 4
TRUST = 0.4  # the weight of words and meaning, when more is to be asked about the groups that they leave in doubt
TEMPER = 0.6  # The kinds of evidence overlap, so their sum is too sure of itself.
USUAL_F1 = 0.9
EDGE_MARGIN = 3
MOST_WIDENINGS = 3
PRIOR_LOG_ODDS = 3.0  # that documents which were given as translations are

DocumentPair = tuple[int, int]
Lexicons = tuple[Lexicon, Lexicon]


class Weights(NamedTuple):
    """Of the other evidence beside a meaning, since an encoder knows much of what it says."""

    lengths: float
    words: float


BESIDE_MEANING, BESIDE_JOINED_TEXTS = Weights(lengths=1.0, words=0.6), Weights(lengths=0.55, words=0.15)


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

    def __init__(self, texts: Texts, lengths: LengthModel, lexicons: Lexicons | None = None,
                 shapes: Shapes = UP_TO_TWO, meaning: Meaning | None = None,
                 weights: Weights = BESIDE_MEANING) -> None:
        self.texts, self.lengths, self.lexicons, self.shapes, self.meaning = texts, lengths, lexicons, shapes, meaning
        self._length_tables = [weights.lengths * table for table in lengths.tables(texts, shapes.most)]
        self._word_weight = weights.words

    def search(self, pair: DocumentPair, guide: np.ndarray, reach: int) -> Found:
        """The best path near `guide`. While it runs along the band's edge, the band moves there and widens."""
        for _ in range(MOST_WIDENINGS + 1):
            band = around(guide, reach)
            (guide, score), reach = _best_path(self._lattice(pair, band)), reach + reach // 2
            if not band.confines(guide, EDGE_MARGIN):
                break
        return Found(guide, score)

    def safest(self, pair: DocumentPair, found: Found) -> Found:
        """The path nearby with the highest expected F1, which may differ from the likeliest where several are close.

        Precision counts every group, and recall those with two sides. So to first order, a group that is right with
        chance p adds 2 p - F1 if it has two sides, and p - F1 if it is a lone sentence.
        """
        band, sizes, *scores = self._lattice(pair, around(found.path, CONFIDENCE_REACH))
        _, posteriors = _weigh_groups(Lattice(band, sizes, *(TEMPER * each for each in scores)))
        gains = 2 * posteriors - USUAL_F1
        for side, positions in enumerate(band.coordinates()):
            # The lattice scores all lone sentences alike, so a group pays for what its own would have gained alone.
            sums = (self._lone_chances(band, posteriors, side) - USUAL_F1).cumsum()
            gains -= sums[positions, None] - sums[(positions[:, None] - sizes[:-2, side]).clip(0)]
        only_gains = [*map(np.zeros_like, scores[:-1]), gains.astype(np.float32)]
        return found._replace(path=_best_path(Lattice(band, sizes, *only_gains)).path)

    def judge(self, pair: DocumentPair, found: Found) -> Alignment:
        """A group's confidence is its posterior probability; a lone sentence's, that it is in no two-sided group."""
        band = around(found.path, CONFIDENCE_REACH)
        scores, posteriors = _weigh_groups(self._lattice(pair, band))
        ends, steps, shapes = found.path[1:], np.diff(found.path, axis=0), self.shapes.along(found.path)
        groups = band.nodes(*ends.T), np.minimum(shapes, self.shapes.two_sided - 1)
        # In unrelated documents some sentences fit by chance, so doubt of the whole lowers every pair's confidence.
        confidences = posteriors[groups] * (1 + np.tanh((found.score + PRIOR_LOG_ODDS) / 2)) / 2
        for side in (0, 1):
            alone = steps[:, 1 - side] == 0
            confidences[alone] = self._lone_chances(band, posteriors, side)[ends[alone, side]]
        return Alignment(*found, confidences.clip(0, 1), scores[groups][steps.all(axis=1)])

    def chances(self, pair: DocumentPair, path: np.ndarray, least: float) -> dict[Group, float]:
        """Of the two-sided groups near a path that have at least so much, when the evidence is partly distrusted."""
        band = around(path, CONFIDENCE_REACH)
        lattice = self._lattice(pair, band)
        _, posteriors = _weigh_groups(lattice._replace(evidence=lattice.evidence * TRUST))
        nodes, shapes = np.nonzero(posteriors >= least)
        firsts = self.texts.source.documents[pair[0]], self.texts.target.documents[pair[1]]
        ends = np.stack(band.coordinates(), axis=1)[nodes] + firsts
        groups = zip((ends - self.shapes.sizes[shapes]).tolist(), ends.tolist(), strict=True)
        return {(range(start[0], end[0]), range(start[1], end[1])): chance
                for (start, end), chance in zip(groups, posteriors[nodes, shapes].tolist(), strict=True)}

    def _lone_chances(self, band: Band, posteriors: np.ndarray, side: int) -> np.ndarray:
        """For each position of a side, that the sentence before it is in no two-sided group."""
        positions = band.coordinates()[side]
        paired = np.zeros(positions[-1] + 1)
        for back in range(min(self.shapes.most, len(paired))):
            reaching = posteriors @ (self.shapes.sizes[:-2, side] > back)
            paired[: len(paired) - back] += np.bincount(positions, reaching)[back:]
        return 1 - paired

    def _lattice(self, pair: DocumentPair, band: Band) -> Lattice:
        spans = self.texts.source.sentences_of(pair[0]), self.texts.target.sentences_of(pair[1])
        source, target = (table[span.start : span.stop] for table, span in zip(self._length_tables, spans, strict=True))
        evidence = self._word_evidence(spans, band)
        if self.meaning:
            evidence *= self._word_weight
            evidence += self.meaning(spans, band, self.shapes.most).reshape(band.size, -1)
        return Lattice(band, self.shapes.sizes, np.log(self.shapes.priors), source, target, evidence)

    def _word_evidence(self, spans: Spans, band: Band) -> np.ndarray:
        """The mean of the two directions."""
        if self.lexicons is None:
            return np.zeros((0, 0), np.float32)
        source, target = (
            Sentences(side.terms, side.starts[span.start : span.stop + 1])
            for side, span in zip(self.texts[:2], spans, strict=True)
        )
        forward, reverse = np.zeros((2, band.size, self.shapes.most, self.shapes.most), np.float32)
        flipped, sums = band.transposed(), np.zeros(self.texts.term_count)
        kernels.explain_terms(source, target, self.lexicons[0], band, sums, forward)
        kernels.explain_terms(target, source, self.lexicons[1], flipped, sums, reverse)
        rows, columns = band.coordinates()
        forward += reverse.take(flipped.nodes(columns, rows), axis=0).swapaxes(1, 2)
        return forward.reshape(band.size, -1) / 2


def _best_path(lattice: Lattice) -> Found:
    band = lattice.band
    moves, path = np.empty(band.size, np.uint8), np.empty((len(band.low) + band.high[-1] - 1, 2), np.int64)
    score = kernels.find_moves(lattice, np.empty((RECENT_ROWS + 1, band.high[-1])), moves)
    return Found(path[kernels.trace_back(band, lattice.sizes, moves, path) :], score)


def _weigh_groups(lattice: Lattice) -> tuple[np.ndarray, np.ndarray]:
    """The forward-backward algorithm."""
    band, two_sided = lattice.band, len(lattice.sizes) - 2
    (forward, backward), (scores, posteriors) = np.empty((2, band.size)), np.zeros((2, band.size, two_sided))
    kernels.sum_paths(lattice, 1, np.empty(band.high[-1]), forward)
    kernels.sum_paths(lattice, -1, np.empty(band.high[-1]), backward)
    kernels.weigh_groups(lattice, forward, backward, scores, posteriors)
    return scores, posteriors
