"""The parts of the Python interface that take plain lines, where the modules behind them take tokens or counts."""

import math
import os
from collections.abc import Iterable

from mtkit.lm.scoring import open_language_model
from mtkit.metrics.segments import warn_of_unsuitable_text
from mtkit.metrics.translation import MetricSettings, Score, bleu, summed
from mtkit.streams import UserError, split_tokens


class LanguageModel:
    """An n-gram model, from an ARPA file or a KenLM binary."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._model = open_language_model(path)

    def score(self, lines: Iterable[str]) -> list[float]:
        """The log10 probability of each tokenised line, its end included."""
        return [float(score) for score in self._model.score([split_tokens(line) for line in _listed(lines)])]

    def perplexity(self, lines: Iterable[str]) -> float:
        """Over all the lines, counting unknown words and sentence ends."""
        if not (lines := _listed(lines)):
            raise UserError("there are no lines, so there is no perplexity; give tokenised text")
        return 10 ** (-math.fsum(self.score(lines)) / sum(len(split_tokens(line)) + 1 for line in lines))


def corpus_bleu(
    translations: Iterable[str],
    *references: Iterable[str],
    tokenize: str | None = None,
    target_language: str | None = None,
    lowercase: bool = False,
) -> Score:
    """What the tool `bleu` reports. Each of `references` has a line for each translation."""
    columns = [_listed(lines) for lines in (translations, *references)]
    if not references or not columns[0]:
        raise UserError("there is nothing to score; give translations, and at least one list of references")
    for column in columns[1:]:
        if len(column) != len(columns[0]):
            raise UserError(f"there are {len(columns[0])} translations but {len(column)} references; they must match")
    settings = MetricSettings(target_language, tokenize=tokenize, lowercase=lowercase)
    warn_of_unsuitable_text(columns[0], columns[1], settings)
    metric = bleu(settings)
    return metric.score(summed([metric.count(row[0], row[1:]) for row in zip(*columns, strict=True)]))


def _listed(lines: Iterable[str]) -> list[str]:
    listed = [] if isinstance(lines, str) else list(lines)
    if isinstance(lines, str) or not all(isinstance(line, str) for line in listed):
        raise TypeError("expected a list of lines, each a string")
    return listed
