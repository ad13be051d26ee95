"""Encoding a corpus for a model that reads tags, context or factors."""

from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mtkit.neural.source_format import SourceFormat, is_symbol
from mtkit.neural.training.corpus import Corpus, CorpusWriter, Encoded, Side
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.streams import UserError
from mtkit.text.subwords import Segmenter

MOST_FACTOR_VALUES = 50_000
# Training starts a long document anew this often, or the model would hardly meet a sentence without context.
TRAINING_DOCUMENT_SENTENCES = 10


class FramedCorpusWriter(CorpusWriter):
    def __init__(self, source: Segmenter, target: Segmenter, form: SourceFormat, for_training: bool) -> None:
        super().__init__(source, target)
        self._format, self._for_training = form, for_training
        self._sources: list[Sequence[str]] = []  # of the current document
        self._targets: list[Sequence[str]] = []
        self._languages = array("H")
        self._factor_counts: Counter[str | None] = Counter()
        self._line = 0
        self.tags_seen: set[str] = set()

    def symbols(self) -> list[str]:
        """A factor's value that occurs once stays unknown, which teaches the model what to do with unseen ones."""
        common = self._factor_counts.most_common(MOST_FACTOR_VALUES)
        return [*self._format.symbols(), *(value for value, count in common if value and count > 1)]

    def finish(self, vocabulary: NeuralVocabulary, output_size: int) -> Corpus:
        corpus, size = super().finish(vocabulary, output_size), self._format.row_size
        if size > 1:
            corpus = corpus._replace(source=Side(corpus.source.ids.reshape(-1, size), corpus.source.starts // size))
        return corpus._replace(languages=np.array(self._languages) if self._languages else None)

    def _encode(self, pairs: Sequence[tuple[list[str], list[str]]], name: str, max_length: int) -> Encoded:
        form, kept, one_sided, overlong = self._format, [], 0, 0
        for line, target in pairs:
            self._line += 1
            (tags, source), target_words = form.take_tags(line), form.words(target)
            if not (source and target):
                one_sided += bool(source or target or not form.context)
                self._sources, self._targets = [], []
                continue
            where = f"{name}, line {self._line}"
            form.check_factors(source, where)
            language = self._language_of(tags, where)
            target_ids = self._target.encode(target_words)
            if max(len(self._source.encode(form.words(source))), len(target_ids)) > max_length + 1:
                overlong += 1
            else:
                kept.append((self._source_ids(source, tags), target_ids))
                self._languages.extend(language)
            self._remember(source, target_words)
        return Encoded(kept, one_sided, overlong)

    def _language_of(self, tags: Sequence[str], where: str) -> list[int]:
        known = self._format.language_tags
        found = [known.index(tag) for tag in tags if tag in known]
        if known and len(found) != 1:
            raise UserError(f"{where}: with --tgt, each source begins with one of {', '.join(known)}; add the tag")
        return found

    def _source_ids(self, source: Sequence[str], tags: Sequence[str]) -> list[int]:
        form, segmenter, ids = self._format, self._source.segmenter, self._source.pieces
        self.tags_seen.update(tags)
        if form.factors:
            self._factor_counts.update(value for row in form.rows(source) for value in row[1 : 1 + form.factors])
        rows = form.rows(form.segment(source, segmenter)) + form.frame(tags, self._sources, self._targets, segmenter)
        return [ids.setdefault(symbol, len(ids)) for row in rows for symbol in row]

    def _remember(self, source: Sequence[str], target: Sequence[str]) -> None:
        self._sources.append(source)
        self._targets.append(target)
        if self._for_training and len(self._sources) >= max(TRAINING_DOCUMENT_SENTENCES, 3 * self._format.context):
            self._sources, self._targets = [], []

    def _source_counts(self) -> Counter[str]:
        return Counter({piece: count for piece, count in super()._source_counts().items() if not is_symbol(piece)})
