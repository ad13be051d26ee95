"""A last look at the groups that are in doubt, by the vectors of their joined texts.

A sentence encoder was trained on whole texts, so it knows more of a group than its pieces show (as in Vecalign,
Thompson and Koehn 2019). A group also gains by its margin: how much nearer its sides are to each other than to the
sentences around them, discounted if their lengths differ (Liu and Zhu 2023). Only a few groups are worth that cost.
The weights were fitted on the hand-aligned development sets that docs/corpora.md names.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mtkit.corpus.alignment.band import Band
from mtkit.corpus.alignment.meaning import Meaning, Spans
from mtkit.corpus.alignment.texts import Side, Texts
from mtkit.corpus.vectors import Embed

COSINE_WEIGHT, BELOW_USUAL = 20.0, 0.18  # The evidence is even at this much below the cosine of a sure group.
MARGIN_WEIGHT, UNRELATED_COSINE = 12.0, 0.3
OPEN_END = 2.0  # on top of that in lengths.py, since cosines favour the shortest groups
DOUBT = 0.002  # A group is in doubt if its chance is further than this from both 0 and 1.
SURE_SAMPLE, GROUPS_AT_ONCE = 50, 2_048

Group = tuple[range, range]  # of each side's sentences


class JoinedTexts(NamedTuple):
    sentences: Sequence[Sequence[str]]  # of each side
    embed: Embed

    def evidence(self, chances: Mapping[Group, float], texts: Texts) -> dict[Group, float]:
        """For the groups in doubt; for none if no group is sure enough to compare them with."""
        doubtful = [group for group, chance in chances.items() if chance < 1 - DOUBT]
        sure = [group for group, chance in chances.items() if chance >= 1 - DOUBT]
        if not (doubtful and sure):
            return {}
        sample = sure[:: -(-len(sure) // SURE_SAMPLE)]
        vectors = [self._vectors(side, [group[side] for group in sample]) for side in (0, 1)]
        even = float(np.median([vectors[0][source] @ vectors[1][target] for source, target in sample])) - BELOW_USUAL
        totals = [side.characters.sum() for side in texts[:2]]
        evidence = {}
        for start in range(0, len(doubtful), GROUPS_AT_ONCE):
            for group, cosine, nearby in self._cosines(doubtful[start : start + GROUPS_AT_ONCE], texts):
                sides = list(zip(texts[:2], group, totals, strict=True))
                shares = [side.characters[span].sum() / total for side, span, total in sides]
                margin = (cosine - nearby) * np.log2(1 + min(shares) / max(shares))
                open_ends = sum(side.is_open[span.start : span.stop - 1].sum() for side, span, _ in sides)
                evidence[group] = COSINE_WEIGHT * (cosine - even) + MARGIN_WEIGHT * margin + OPEN_END * open_ends
        return evidence

    def _cosines(self, groups: Sequence[Group], texts: Texts) -> Iterator[tuple[Group, float, float]]:
        """Each group, the cosine of its sides, and the mean cosine of a side with the other side's neighbours."""
        around = [{span: _neighbours(span, side) for span in spans}
                  for side, spans in zip(texts[:2], zip(*groups, strict=True), strict=True)]
        vectors = [self._vectors(side, [span for own, others in spans.items() for span in (own, *others)])
                   for side, spans in enumerate(around)]
        for group in groups:
            own = [vectors[side][group[side]] for side in (0, 1)]
            nearby = [[vectors[side][span] @ own[1 - side] for span in around[side][group[side]]] for side in (0, 1)]
            yield group, own[0] @ own[1], sum(np.mean(cosines or UNRELATED_COSINE) for cosines in nearby) / 2

    def _vectors(self, side: int, spans: Sequence[range]) -> dict[range, np.ndarray]:
        spans = list(dict.fromkeys(spans))
        joined = [" ".join(self.sentences[side][span.start : span.stop]) for span in spans]
        return dict(zip(spans, self.embed(joined), strict=True))


def _neighbours(span: range, side: Side) -> list[range]:
    """The sentences before and after it, where its document has them."""
    document = side.sentences_of(int(np.searchsorted(side.documents, span.start, "right")) - 1)
    return [range(number, number + 1) for number in (span.start - 1, span.stop) if number in document]


class WithJoined:
    """Another meaning, with the evidence of some groups added."""

    def __init__(self, meaning: Meaning, evidence: Mapping[Group, float]) -> None:
        self._meaning, self._by_end = meaning, defaultdict(list)
        for (source, target), value in evidence.items():
            self._by_end[source.stop].append((len(source), target, value))

    def __call__(self, spans: Spans, band: Band, most: int) -> np.ndarray:
        evidence = self._meaning(spans, band, most)
        for row, end in enumerate(spans[0], 1):
            for sources, target, value in self._by_end.get(end + 1, ()):
                if band.low[row] <= (column := target.stop - spans[1].start) < band.high[row]:
                    evidence[band.starts[row] + column - band.low[row], sources - 1, len(target) - 1] += value
        return evidence
