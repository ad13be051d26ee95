"""Encoding pairs for a model that reads tags, context or factors."""

from collections.abc import Iterable, Iterator, Sequence

from mtkit.neural.source_format import SourceFormat
from mtkit.neural.training.encoding import Chunk, Kept, PairEncoder, Rows, Tally, WordPairs
from mtkit.streams import UserError, split_tokens
from mtkit.streams.reading import BATCH_LINES
from mtkit.text.subwords import Segmenter

MOST_FACTOR_VALUES = 50_000
# Training starts a long document anew this often, or the model would hardly meet a sentence without context.
TRAINING_DOCUMENT_SENTENCES = 10


def symbols_of(form: SourceFormat, tally: Tally) -> list[str]:
    """A factor's value that occurs once stays unknown, which teaches the model what to do with unseen ones."""
    common = tally.factor_values.most_common(MOST_FACTOR_VALUES)
    return [*form.symbols(), *(value for value, count in common if value and count > 1)]


class FramedEncoder(PairEncoder):
    def __init__(
        self, source: Segmenter, target: Segmenter, name: str, max_length: int, form: SourceFormat, for_training: bool
    ) -> None:
        super().__init__(source, target, name, max_length)
        self._format, self.row_size = form, form.row_size
        self._longest_document = max(TRAINING_DOCUMENT_SENTENCES, 3 * form.context) if for_training else None

    def chunks(self, batches: Iterable[Rows]) -> Iterator[Chunk]:
        return super().chunks(self._whole_documents(batches) if self._format.context else batches)

    def _whole_documents(self, batches: Iterable[Rows]) -> Iterator[Rows]:
        held, sentences = [], 0
        for row in (row for rows in batches for row in rows):
            held.append(row)
            sentences += 1
            is_whole = self._format.take_tags(split_tokens(row[0]))[1] and split_tokens(row[1])
            if not is_whole or sentences == self._longest_document:
                sentences = 0
                if len(held) >= BATCH_LINES:
                    yield held
                    held = []
        yield held

    def _kept(self, pairs: WordPairs, first_line: int) -> Kept:
        form, kept = self._format, Kept()
        sources: list[Sequence[str]] = []  # of the current document
        targets: list[Sequence[str]] = []
        for number, (line, target) in enumerate(pairs, first_line):
            (tags, source), target_words = form.take_tags(line), form.words(target)
            if not (source and target):
                kept.tally.one_sided += bool(source or target or not form.context)
                sources, targets = [], []
                continue
            where = f"{self.name}, line {number}"
            form.check_factors(source, where)
            language = self._language_of(tags, where)
            target_ids = self.target.encode(target_words)
            if max(len(self.source.encode(form.words(source))), len(target_ids)) > self._most_bytes:
                kept.tally.overlong += 1
            else:
                rows = form.rows(form.segment(source, self.source.segmenter))
                rows += form.frame(tags, sources, targets, self.source.segmenter)
                kept.sources.append(self.source.packed(symbol for row in rows for symbol in row))
                kept.targets.append(target_ids)
                kept.places.append(number - first_line)
                self._count(kept.tally, source, tags, language)
            sources.append(source)
            targets.append(target_words)
            if len(sources) == self._longest_document:
                sources, targets = [], []
        return kept

    def _language_of(self, tags: Sequence[str], where: str) -> list[int]:
        known = self._format.language_tags
        found = [known.index(tag) for tag in tags if tag in known]
        if known and len(found) != 1:
            raise UserError(f"{where}: with --tgt, each source begins with one of {', '.join(known)}; add the tag")
        return found

    def _count(self, tally: Tally, source: Sequence[str], tags: Sequence[str], language: list[int]) -> None:
        tally.languages.extend(language)
        tally.tags.update(tags)
        if factors := self._format.factors:
            tally.factor_values.update(value for row in self._format.rows(source) for value in row[1 : 1 + factors])
