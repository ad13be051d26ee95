"""Translating a batch of sentences with a pretrained model, so that each holds its terms. No torch here.

A sentence is first searched freely. If its beam then has no translation with all its terms, they are put in place of
the model's own words, and also planted in the source. Only where both fail does mtkit's constrained search run.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from mtkit.decoding.options import SearchOptions
from mtkit.decoding.protocol import Features, Hypothesis, Request, weighted_sum
from mtkit.neural.search.decoder import NETWORK_WEIGHTS, TERM_PLACEMENT, neural_features
from mtkit.neural.search.tasks import Task
from mtkit.pretrained.files import Pair
from mtkit.pretrained.seq2seq import copies
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.engine import Engine, Output, WithForms, beam_width, encoder_ids
from mtkit.pretrained.seq2seq.engines import Engines
from mtkit.pretrained.seq2seq.families import Frame
from mtkit.pretrained.seq2seq.missing import missing_terms
from mtkit.pretrained.seq2seq.planting import planted
from mtkit.pretrained.seq2seq.reading import ROOM_FOR_FRAME, Reading, read, task_of
from mtkit.pretrained.seq2seq.replacing import with_terms
from mtkit.pretrained.seq2seq.spelling import spell

# In nats a piece: how much likelier the source must make a translation than an empty one does. Where t5-small is
# unsure, its translations gain 1.5 or more, and the sentences that it recites 0.4 to 1.4.
LEAST_GAIN_FROM_SOURCE = 1.5


@dataclass
class _Sentence:
    request: Request
    reading: Reading
    task: Task  # with its terms
    found: list[Hypothesis] = field(default_factory=list)
    nearest: Output | None = None  # the best of the translations that lack the fewest terms
    missing: Sequence[int] = ()  # those terms

    @property
    def free_task(self) -> Task:
        return self.task._replace(spans=(), forms=())


class Search:
    def __init__(
        self, model: Description, engines: Engines, frame: Frame, languages: Pair, options: SearchOptions
    ) -> None:
        self._model, self._engines, self._frame, self._pair = model, engines, frame, languages
        self._source_language, self._language, self._options = languages.source or "", languages.target or "", options
        self._whole_beam = options if options.sample else replace(options, nbest=beam_width(options))

    def decode(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        results = self._decode(requests)
        copied = [number for number, (request, ranked) in enumerate(zip(requests, results, strict=True))
                  if not self._options.sample and copies.is_copied_prose(request, ranked[0], self._source_language)]
        for number in copied:
            results[number] = self._without_copying(requests[number]) or results[number]
        return results

    def _without_copying(self, request: Request) -> list[Hypothesis] | None:
        """A beam that may not copy often finds a paraphrase in the source's language, which a greedy search misses."""
        greedy = Search(self._model, self._engines, self._frame, self._pair, replace(self._options, beam=1, nbest=1))
        for search in (self, greedy):
            [ranked] = search._decode([request], bars_copies=True)
            # It can also misspell the source, or make a sentence up.
            if copies.translates_most_words(request, ranked[0]) and self.follows_source(request, ranked[0]):
                return ranked
        return None

    def follows_source(self, request: Request, best: Hypothesis) -> bool:
        model = self._model
        source, target = read(request.tokens, model.source).ids, read(best.tokens, model.target).ids
        target = target[: model.longest - ROOM_FOR_FRAME]
        given, alone = self._engines.suited_to(self._options).score(
            [([*source, model.end], target), ([model.end], target)], self._frame, self._options)
        return given - alone >= LEAST_GAIN_FROM_SOURCE * (len(target) + 1)

    def _decode(self, requests: Sequence[Request], bars_copies: bool = False) -> list[list[Hypothesis]]:
        model, options = self._model, self._options
        readings = (read(request.tokens, model.source) for request in requests)
        sentences = [_Sentence(request, reading, task_of(request, reading, model, bool(request.constraints)),
                               [] if reading.pieces else [_untranslated(request)])
                     for request, reading in zip(requests, readings, strict=True)]
        for sentence in sentences if bars_copies else ():
            sentence.task = sentence.task._replace(barred_runs=copies.copying_runs(sentence.request, model.target))

        def waiting(has_terms: bool) -> list[_Sentence]:
            return [one for one in sentences if not one.found and bool(one.request.constraints) == has_terms]

        fast = self._engines.suited_to(options)
        first = self._whole_beam if options.weights else options
        if waiting(True):
            first = replace(self._whole_beam, links=True)
        self._search_freely(fast, [*waiting(False), *waiting(True)], first)
        self._search_freely(fast, waiting(False), options, bars_unknown=True)
        self._mend(fast, [one for one in waiting(True) if one.nearest])
        if rest := waiting(True):
            results = self._engines.for_terms().search([one.task for one in rest], self._frame, options)
            for sentence, outputs in zip(rest, results, strict=True):
                self._take(sentence, (WithForms(one, sentence.task.forms) for one in outputs), as_they_are=True)
        return [sentence.found for sentence in sentences]

    def _search_freely(
        self, engine: Engine, sentences: Sequence[_Sentence], options: SearchOptions, bars_unknown: bool = False
    ) -> None:
        tasks = [sentence.free_task for sentence in sentences]
        results = engine.search(tasks, self._frame, options, bars_unknown) if tasks else []
        for sentence, outputs in zip(sentences, results, strict=True):
            self._take(sentence, map(WithForms, outputs))

    def _mend(self, engine: Engine, sentences: Sequence[_Sentence]) -> None:
        """Each way to write a sentence with its terms is scored as a translation of the true source."""
        ways = [[*self._replaced(one), *found]
                for one, found in zip(sentences, self._from_planted(engine, sentences), strict=True)]
        pairs = [(encoder_ids(one.task), way.output.ids) for one, own in zip(sentences, ways, strict=True)
                 for way in own]
        values = iter(engine.score(pairs, self._frame, self._options) if pairs else [])
        for sentence, own in zip(sentences, ways, strict=True):
            self._take(sentence, [WithForms(output._replace(log_probability=next(values)), forms)
                                  for output, forms in own])

    def _replaced(self, sentence: _Sentence) -> list[WithForms]:
        assert sentence.nearest
        terms = [(sentence.request.constraints[term], slice(*sentence.task.spans[term])) for term in sentence.missing]
        return with_terms(sentence.nearest, terms, self._model.target, self._language)

    def _from_planted(self, engine: Engine, sentences: Sequence[_Sentence]) -> Iterator[list[WithForms]]:
        """For each sentence, the best translation with all its terms, if there is one."""
        sources = [planted(sentence.task, sentence.missing, self._model.longest) for sentence in sentences]
        options = replace(self._whole_beam, links=True)
        results = engine.search([source.task for source in sources], self._frame, options) if sources else []
        for sentence, source, outputs in zip(sentences, sources, results, strict=True):
            sound = (output for output in map(source.for_source, outputs) if self._is_sound(output, sentence))
            yield list(map(WithForms, islice(sound, 1)))

    def _is_sound(self, output: Output, sentence: _Sentence) -> bool:
        tokens, links, is_whole = spell(output, (), sentence.reading, self._model, self._language)
        return is_whole and not missing_terms(tokens, links, sentence.request.constraints, self._language)

    def _take(self, sentence: _Sentence, ways: Iterable[WithForms], as_they_are: bool = False) -> None:
        """The best distinct translations that are whole and hold the sentence's terms."""
        terms, weights = sentence.request.constraints, self._options.weights or NETWORK_WEIGHTS
        scored = [(weighted_sum(weights, features := self._features(output, bool(terms))), features, output, forms)
                  for output, forms in ways]
        distinct: dict[tuple[str, ...], Hypothesis] = {}
        for score, features, output, forms in sorted(scored, key=lambda entry: -entry[0]):
            tokens, links, is_whole = spell(output, forms, sentence.reading, self._model, self._language)
            missing = [] if as_they_are else missing_terms(tokens, links, terms, self._language)
            if missing and is_whole and (sentence.nearest is None or len(missing) < len(sentence.missing)):
                sentence.nearest, sentence.missing = output, missing
            if as_they_are or is_whole and not missing:
                distinct.setdefault(tuple(tokens), Hypothesis(tokens, features, score, links))
            if len(distinct) == self._options.nbest:
                break
        sentence.found = list(distinct.values())

    def _features(self, output: Output, has_terms: bool) -> Features:
        length, penalty = len(self._frame.target) + len(output.ids) + 1, self._options.length_penalty
        features = neural_features(output.log_probability, length, penalty)
        return features | ({TERM_PLACEMENT: (output.guidance / length**penalty,)} if has_terms else {})


def _untranslated(request: Request) -> Hypothesis:
    """For a line with no pieces. A tokeniser's normalisation can leave none even of a term."""
    words = [word for term in request.constraints for word in term.alternatives[0]]
    return Hypothesis(words, neural_features(0.0, 0, 1.0), 0.0, [])
