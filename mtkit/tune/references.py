"""The references of a development set, ready to score many candidates of each sentence."""

from collections.abc import Sequence

import numpy as np

from mtkit.arrays.vocabulary import Vocabulary
from mtkit.metrics.translation import MetricSettings, bleu_tokenizer
from mtkit.tune.bleu_kernels import COUNTS, corpus_bleu, count_ngrams


class References:
    def __init__(self, by_sentence: Sequence[Sequence[str]], settings: MetricSettings) -> None:
        self._tokenize = bleu_tokenizer(settings)
        self._sentences, self._per_sentence = len(by_sentence), len(by_sentence[0])
        self._vocabulary = Vocabulary()
        lines = (" ".join(self._tokenize(reference)) for references in by_sentence for reference in references)
        self._text = self._vocabulary.encode_lines(lines)

    def __len__(self) -> int:
        return self._sentences

    def count(self, sentences: Sequence[int], hypotheses: Sequence[str]) -> np.ndarray:
        """(hypotheses, COUNTS): the BLEU statistics of each hypothesis against the references of its sentence."""
        # Words outside the references share one id, which is harmless: they never match.
        text = self._vocabulary.encode_lines((" ".join(self._tokenize(line)) for line in hypotheses), grow=False)
        counts = np.zeros((len(hypotheses), COUNTS), np.int32)
        count_ngrams(text, np.array(sentences, np.int64), self._text, self._per_sentence, counts)
        return counts

    def bleu(self, translations: Sequence[str]) -> float:
        """From 0 to 100, given one translation of each sentence."""
        return 100 * corpus_bleu(self.count(range(len(self)), translations).sum(axis=0, dtype=np.float64))
