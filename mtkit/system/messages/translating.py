"""Translating a message as the lines of its branches, and putting their translations together."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from mtkit.decoding.context import Session
from mtkit.formats.plurals import Number
from mtkit.formats.units import Place
from mtkit.streams import warn
from mtkit.system.memory.memories import Memories
from mtkit.system.messages.dialects import dialect_of
from mtkit.system.messages.planning import Plan
from mtkit.system.messages.samples import Sampled, count_in
from mtkit.system.messages.syntax import Argument, BrokenMessage, Choice, Part
from mtkit.system.messages.wording import Masks, Wording, with_ordinal_marks
from mtkit.system.results import Sentence, Translation
from mtkit.system.spans.kept import PLACEHOLDER, Keeper
from mtkit.system.tags.markup import lift
from mtkit.system.terms.glossary import Glossary
from mtkit.text.sentences import SentenceSplitter

BROKEN_MESSAGE = "broken message"


class Line(NamedTuple):
    text: str
    number: int
    place: Place
    glossary: Glossary
    memories: Memories


class _Asked(NamedTuple):
    line: Line
    sampled: Sampled | None = None


class _Job(NamedTuple):
    asked: Sequence[_Asked]
    finish: Callable[[list[list[Translation]]], list[Translation]]  # takes the candidates for each


TranslateLines = Callable[[Sequence[Line], Session], list[list[Translation]]]


class Messages:
    """Stands before a translator of plain lines. It does nothing unless that keeps placeholders in raw text."""

    def __init__(self, source: str, target: str, keeper: Keeper, is_raw: bool) -> None:
        self._source, self._target, self._keeper = source, target, keeper
        self._is_on = is_raw and PLACEHOLDER in keeper.kinds

    def candidates(
        self, lines: Sequence[Line], translate: TranslateLines, session: Session, nbest: int
    ) -> list[list[Translation]]:
        if not (self._is_on and any(line.place.counts or dialect_of(line.text) for line in lines)):
            return translate(lines, session)
        jobs = [self._job(line, nbest) for line in lines]
        ranked = iter(_answers([asked for job in jobs for asked in job.asked], translate, session))
        return [job.finish([next(ranked) for _ in job.asked]) for job in jobs]

    @cached_property
    def _splitter(self) -> SentenceSplitter:
        return SentenceSplitter(self._source)

    def _job(self, line: Line, nbest: int) -> _Job:
        if not (dialect := dialect_of(line.text)):
            return self._plain_job(line)
        try:
            parts = self._with_free_choices(dialect.parse(line.text))
            if not any(isinstance(part, Choice) for part in parts):
                return self._plain_job(line)
            if match := line.memories.find_message(line.text, line.place, line.glossary):
                return _finished(line, Sentence(line.text, match.translation, match=match))
            plan = Plan(parts, dialect(line.text, self._source, self._target, line.place.is_arb), self._splitter.spans)
        except BrokenMessage as error:
            warn(f"copied the {dialect.name} message '{line.text.strip()[:40]}...' as it is: {error}")
            return _finished(line, Sentence(line.text, line.text, flags=[BROKEN_MESSAGE]))
        alike: dict[tuple[object, ...], list[Wording]] = {}
        for wording in plan.wordings:
            if wording.text.strip():
                alike.setdefault((wording.text, wording.counts, str(wording.samples)), []).append(wording)
        asked = [self._asked(line._replace(text=first.text, place=line.place._replace(counts=first.counts)),
                             first.samples, bool(first.ordinals)) for first, *_ in alike.values()]
        return _Job(asked, lambda ranked: list(self._together(line, plan, list(alike.values()), ranked, nbest)))

    def _plain_job(self, line: Line) -> _Job:
        samples = count_in(line.text, line.place.counts) if line.place.counts else {}
        return _Job([self._asked(line, samples)], lambda ranked: ranked[0])

    def _with_free_choices(self, parts: Sequence[Part]) -> list[Part]:
        """A choice in code, in a tag or in a span of the user's own is a mere argument, and stays as it is."""
        masks = Masks(parts)
        markup = lift(masks.text)
        found = self._keeper.find(markup.text, [(span, "code") for span in markup.code_spans()])
        free = {part for item in found if item.kind == PLACEHOLDER for part in masks.parts_in(item.forms[0])}
        return [Argument(part.written) if isinstance(part, Choice) and part not in free else part for part in parts]

    def _asked(self, line: Line, samples: Mapping[str, Sequence[Number]], is_ordinal: bool = False) -> _Asked:
        """A memory holds a sentence with its placeholder, so a number in its place would hide the match."""
        if not samples or line.memories and any(
            line.memories.find(text, (), line.place) for text in {line.text, *self._splitter.split(line.text)}
        ):
            return _Asked(line)
        return _Asked(line, Sampled(line.text, samples, is_ordinal))

    def _together(
        self, line: Line, plan: Plan, groups: Sequence[Sequence[Wording]], ranked: list[list[Translation]], nbest: int
    ) -> Iterator[Translation]:
        for chosen in _best_combinations(ranked, nbest):
            texts = {wording: wording.text for wording in plan.wordings}
            for group, translation in zip(groups, chosen, strict=True):
                text = translation.text
                if group[0].ordinals:
                    text = with_ordinal_marks(text, group[0].text, group[0].ordinals, self._target)
                texts |= dict.fromkeys(group, text)
            message = plan.message(texts)
            sentences = [sentence for translation in chosen for sentence in translation.sentences]
            yield Translation(message, line.number, sentences or [Sentence(line.text, message)])


def _finished(line: Line, sentence: Sentence) -> _Job:
    return _Job([], lambda _: [Translation(sentence.text, line.number, [sentence])])


def _answers(asked: Sequence[_Asked], translate: TranslateLines, session: Session) -> list[list[Translation]]:
    """A line whose sample is lost is translated again with its placeholder."""
    ranked = translate([line._replace(text=sampled.text) if sampled else line for line, sampled in asked], session)
    for index, (_, sampled) in enumerate(asked):
        if sampled:
            restored = [(sampled.restored(each.text), each) for each in ranked[index]]
            ranked[index] = [each._replace(text=text) for text, each in restored if text and restored[0][0]]
    again = [index for index, candidates in enumerate(ranked) if not candidates]
    # An empty line after each keeps them out of each other's context, which would depend on the batch.
    lines = [line for index in again for line in (asked[index].line, asked[index].line._replace(text=""))]
    for index, candidates in zip(again, translate(lines, Session())[::2] if lines else (), strict=True):
        ranked[index] = candidates
    return ranked


def _best_combinations(ranked: Sequence[Sequence[Translation]], nbest: int) -> list[list[Translation]]:
    if nbest == 1:
        return [[candidates[0] for candidates in ranked]]
    best: list[tuple[float, list[Translation]]] = [(0.0, [])]
    for candidates in ranked:
        longer = [(score + each.score, [*chosen, each])
                  for rank, (score, chosen) in enumerate(best, 1) for each in candidates[: nbest // rank]]
        best = sorted(longer, key=lambda combination: -combination[0])[:nbest]
    return [chosen for _, chosen in best]
