"""Scores before and after adaptation, and whether their difference could be chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtkit.formats.languages import base_language
from mtkit.metrics.evaluation_set import EvaluationSet
from mtkit.metrics.metric import MetricSettings
from mtkit.metrics.opening import open_metric
from mtkit.metrics.significance import estimate
from mtkit.text.untagging import without_tags
from mtkit.text.word_segmentation import needs_segmenting

METRICS = ("bleu", "chrf")
SAMPLES = 1000


class Change(NamedTuple):
    metric: str
    before: float
    after: float
    p_value: float  # by approximate randomisation

    def __str__(self) -> str:
        return (f"{self.metric} {self.before:.2f} -> {self.after:.2f} "
                f"({self.after - self.before:+.2f}, p = {self.p_value:.3f})")


class Comparison(NamedTuple):
    segments: int
    changes: list[Change]

    @property
    def is_gain(self) -> bool:
        """By BLEU. Where that does not differ, as when no segment has four words, by chrF."""
        return [change.after for change in self.changes] > [change.before for change in self.changes]

    def line(self, name: str) -> str:
        return f"{name} ({self.segments:,} pairs): {', '.join(map(str, self.changes))}"


def compare(
    before: Sequence[str], after: Sequence[str], references: Sequence[str], language: str, tokenized: bool, seed: int
) -> Comparison:
    """Without inline tags, and with the words found as the recipes' `SCORE` finds them."""
    tokens = "none" if tokenized else "char" if needs_segmenting(language) else None
    settings = MetricSettings(target_language=base_language(language), tokenize=tokens)
    segments, changes = EvaluationSet([[without_tags(line)] for line in references]), []
    for name in METRICS:
        metric = open_metric(name, settings)
        counts = segments.measure(metric, *(list(map(without_tags, lines)) for lines in (before, after)))
        old, new = estimate(metric, [np.array(rows, float) for rows in counts], SAMPLES, seed, randomize=True)
        changes.append(Change(metric.name, old.score, new.score, new.p_value or 1.0))
    return Comparison(len(references), changes)
