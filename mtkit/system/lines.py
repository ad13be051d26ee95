"""From plain lines to their translations: each is taken apart, looked up or searched for, and put together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from mtkit.decoding.context import Session
from mtkit.decoding.options import SearchOptions
from mtkit.system.learning.learner import Learner
from mtkit.system.messages.translating import Line
from mtkit.system.opening.languages import without_language_tag
from mtkit.system.reading.access_keys import AccessKey, put_access_key
from mtkit.system.reading.factored import without_factors
from mtkit.system.reading.ordinals import narrow_ordinals, widen_ordinals
from mtkit.system.reading.paragraph import Paragraph, Rendition
from mtkit.system.reading.reader import Reader
from mtkit.system.results import Sentence, Translation
from mtkit.system.search import copying
from mtkit.system.search.sentences import SentenceSearch
from mtkit.system.spans.kept import Keeper
from mtkit.system.spans.masking import Source
from mtkit.system.tags.markup import lift
from mtkit.system.tags.word_links import Linker
from mtkit.system.terms.glossary import Glossary
from mtkit.text.typography import Typography


class _Line(NamedTuple):
    text: str
    paragraph: Paragraph
    access_key: AccessKey | None = None


@dataclass(frozen=True, kw_only=True)
class LineTranslator:
    reader: Reader | None  # None for a system that reads tokens
    keeper: Keeper
    search: SentenceSearch
    linker: Linker
    typography: Typography
    has_factors: bool
    tagged_language: str | None  # the target language, if a line may start with a tag that names it
    examples: int  # how many the model reads
    learner: Learner  # for a model that reads none

    def candidates(self, options: SearchOptions, lines: Sequence[Line], session: Session) -> list[list[Translation]]:
        """The branches of one message come as lines with the same number."""
        parts = list(map(self._taken_apart, lines))
        placed = [(source, line) for part, line in zip(parts, lines, strict=True) if isinstance(part, _Line)
                  for source in part.paragraph.sources]
        empty_lines = [line.number for line in lines if not line.text.strip()]
        choices = iter(self._sentence_choices(placed, options, session, empty_lines))
        return [
            self._put_together(part, [next(choices) for _ in part.paragraph.sources], options.nbest, line.number)
            if isinstance(part, _Line) else [Translation(part.text, line.number, [part])]
            for part, line in zip(parts, lines, strict=True)
        ]

    def _taken_apart(self, asked: Line) -> _Line | Sentence:
        """A finished sentence, if the line is empty or the memory has all of it."""
        line, number, place, glossary, memories = asked
        if self.tagged_language:
            line = without_language_tag(line, number, self.tagged_language)
        if not line.strip():
            return Sentence(line, "")
        if self.reader is None:
            part = self._as_tokens(line, glossary, number)
        else:
            text, access_key = self.reader.without_access_key(line)
            text = widen_ordinals(text) if "tag" in self.keeper.kinds else text
            is_stored = cache(lambda one: bool(memories.find(one, glossary.find(one), place))) if memories else None
            part = _Line(line, self.reader.read(text, number, glossary, is_stored=is_stored), access_key)
        if match := memories.find(part.text, part.paragraph.fixed, place):
            before, _, after = part.text.partition(part.text.strip())
            return Sentence(part.text, before + match.translation + after, match=match)
        return part

    def _as_tokens(self, line: str, glossary: Glossary, number: int) -> _Line:
        line, factored = without_factors(line, number) if self.has_factors else (line, [])
        markup = lift(line, tags="tag" in self.keeper.kinds, references=False)
        code = [(span, "code") for span in markup.code_spans() if "code" in self.keeper.kinds]
        paragraph = Paragraph(markup, glossary.find(markup.text, self.keeper.find(markup.text, code)), None, number)
        paragraph.sources = [source._replace(factored=factored) for source in paragraph.sources]
        return _Line(line, paragraph)

    def _sentence_choices(
        self, placed: Sequence[tuple[Source, Line]], options: SearchOptions, session: Session, empty_lines: list[int]
    ) -> list[list[Sentence]]:
        sources = [source for source, _ in placed]
        matches = [line.memories.find(source.text, source.fixed, line.place) for source, line in placed]
        choices = [[Sentence(source.text, match.translation, match=match) if match else copying.copied(source)]
                   for source, match in zip(sources, matches, strict=True)]
        for_model = [i for i, source in enumerate(sources) if not matches[i] and copying.needs_model(source)]
        recalling = [(sources[index], placed[index][1].memories) for index in for_model]
        asked = [one._replace(examples=memories.examples(one.text, self.examples)) for one, memories in recalling]
        phrases = () if self.examples else self.learner.phrases(recalling)
        ranked = self.search.translate(asked, options, session, empty_lines, phrases)
        for index, drafts in zip(for_model, ranked, strict=True):
            if drafts:
                choices[index] = [Sentence(sources[index].text, draft.text(), draft, flags=draft.faults)
                                  for draft in drafts]
        return choices

    def _put_together(self, line: _Line, options: list[list[Sentence]], nbest: int, number: int) -> list[Translation]:
        choices: list[tuple[float, list[Sentence]]] = [(0.0, [])]
        for ranked in options:
            longer = [(score + sentence.score, [*chosen, sentence])
                      for rank, (score, chosen) in enumerate(choices, 1) for sentence in ranked[: nbest // rank]]
            choices = sorted(longer, key=lambda choice: -choice[0])[:nbest]
        texts = [self._assembled(line, chosen) for _, chosen in choices]
        return [Translation(text, number, chosen or [Sentence(text, text)])
                for text, (_, chosen) in zip(texts, choices, strict=True)]

    def _assembled(self, line: _Line, sentences: Sequence[Sentence]) -> str:
        paragraph = line.paragraph
        if self.reader and all(one.origin == "copy" and one.text == one.source for one in sentences):
            return line.text
        renditions = list(map(self.rendition, sentences, paragraph.sources)) if paragraph.needs_links else [
            Rendition(sentence.text) for sentence in sentences]
        text = narrow_ordinals(paragraph.assemble(renditions, self.typography))
        return put_access_key(text, line.access_key, self.keeper) if line.access_key else text

    def rendition(self, sentence: Sentence, source: Source) -> Rendition:
        if sentence.draft:
            return self.linker.of_draft(sentence.draft)
        if not sentence.match:
            return copying.rendition_of_copy(source, sentence.text)
        if sentence.match.links:
            return Rendition(sentence.text, sentence.match.links)
        return self.linker.of_texts(sentence.source, sentence.text)
