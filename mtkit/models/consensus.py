"""Minimum Bayes risk: prefer the translation most like the other likely ones (Kumar and Byrne 2004)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from mtkit.decoding.options import LoadOptions
from mtkit.metrics.metric import REFERENCES, Metric, MetricSettings, Texts
from mtkit.metrics.opening import DEFAULT_METRIC, open_metric

# One sentence has few long n-grams, so BLEU adds one to the counts above unigrams (Lin and Och 2004).
ON_ONE_SENTENCE = MetricSettings(sentence_level=True, tokenize="none", smooth_method="add-k")

NgramCounts = Counter[tuple[str, ...]]


def ngram_counts(words: Sequence[str]) -> NgramCounts:
    return Counter(tuple(words[start : start + size]) for size in range(1, 5) for start in range(len(words) - size + 1))


def shared_ngrams(candidates: Sequence[NgramCounts], others: Sequence[NgramCounts]) -> list[float]:
    """How many of each candidate's n-grams match the mean counts in the others (DeNero et al. 2009)."""
    totals = Counter(chain.from_iterable(own.elements() for own in others))
    return [sum(min(count, totals[ngram] / len(others)) for ngram, count in own.items()) for own in candidates]


def sentence_metric(name: str = DEFAULT_METRIC, load: LoadOptions | None = None, **settings: Any) -> Metric:
    """For comparing one tokenised translation with another."""
    load = load or LoadOptions()
    return open_metric(name, replace(ON_ONE_SENTENCE, threads=load.threads, device=load.device, **settings))


class Consensus(NamedTuple):
    metric: Metric
    scale: float

    def merits(self, sources: Texts, lists: Sequence[Texts], scores: Sequence[Sequence[float]]) -> list[list[float]]:
        """Of each text, if the right one is drawn from its list with probability proportional to exp(scale * score).

        Higher is better, whatever the metric. One that needs no reference judges each text alone.
        """
        import numpy as np

        metric = self.metric
        if REFERENCES in metric.needs:
            posteriors = (np.exp(self.scale * (np.asarray(own) - max(own))) for own in scores)
            expected = [matrix @ (posterior / posterior.sum())
                        for matrix, posterior in zip(metric.pairwise_of_lists(sources, lists), posteriors, strict=True)]
        else:
            rows = [(source, text, ()) for source, texts in zip(sources, lists, strict=True) for text in texts]
            values = metric.values(np.array(metric.statistics(*zip(*rows, strict=True)), float))
            expected = np.split(values, np.cumsum([len(texts) for texts in lists[:-1]], dtype=int))
        # Rounding errors must not break a tie.
        return [(values * metric.sign / metric.scale).round(9).tolist() for values in expected]
