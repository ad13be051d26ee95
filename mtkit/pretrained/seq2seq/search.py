"""Translating a batch of sentences with a pretrained model, so that each holds its terms. No torch here.

A sentence is first searched freely. If its beam then has no translation with all its terms, they are put in place of
the model's own words. Only one in which a term has no such words goes to mtkit's constrained search.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mtkit.decoding.options import SearchOptions
from mtkit.decoding.protocol import Constraint, Hypothesis, Request, weighted_sum
from mtkit.neural.search.decoder import NETWORK_WEIGHTS, TERM_PLACEMENT, neural_features
from mtkit.neural.search.tasks import Task
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.engine import Engine, Output, beam_width, encoder_ids
from mtkit.pretrained.seq2seq.engines import Engines
from mtkit.pretrained.seq2seq.families import Frame
from mtkit.pretrained.seq2seq.reading import Reading, read, task_of
from mtkit.pretrained.seq2seq.replacing import with_terms
from mtkit.pretrained.seq2seq.spelling import spell
from mtkit.text.written import respelt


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
        self, model: Description, engines: Engines, frame: Frame, target_language: str, options: SearchOptions
    ) -> None:
        self._model, self._engines, self._frame = model, engines, frame
        self._language, self._options = target_language, options
        self._whole_beam = options if options.sample else replace(options, nbest=beam_width(options))

    def decode(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        model, options = self._model, self._options
        readings = (read(request.tokens, model.source) for request in requests)
        sentences = [_Sentence(request, reading, task_of(request, reading, model, bool(request.constraints)),
                               [] if reading.pieces else [_untranslated(request)])
                     for request, reading in zip(requests, readings, strict=True)]

        def waiting(has_terms: bool) -> list[_Sentence]:
            return [one for one in sentences if not one.found and bool(one.request.constraints) == has_terms]

        fast = self._engines.suited_to(options)
        first = self._whole_beam if options.weights else options
        if waiting(True):
            first = replace(self._whole_beam, links=True)
        self._search_freely(fast, [*waiting(False), *waiting(True)], first)
        self._search_freely(fast, waiting(False), options, bars_unknown=True)
        self._replace_words(fast, waiting(True))
        if rest := waiting(True):
            results = self._engines.for_terms().search([one.task for one in rest], self._frame, options)
            for sentence, outputs in zip(rest, results, strict=True):
                self._take(sentence, outputs, as_they_are=True)
        return [sentence.found[: options.nbest] for sentence in sentences]

    def _search_freely(
        self, engine: Engine, sentences: Sequence[_Sentence], options: SearchOptions, bars_unknown: bool = False
    ) -> None:
        tasks = [sentence.free_task for sentence in sentences]
        results = engine.search(tasks, self._frame, options, bars_unknown) if tasks else []
        for sentence, outputs in zip(sentences, results, strict=True):
            self._take(sentence, outputs)

    def _replace_words(self, engine: Engine, sentences: Sequence[_Sentence]) -> None:
        pieces = self._model.target.pieces
        mended = [(one, output) for one in sentences
                  if one.nearest and (output := with_terms(one.nearest, one.task, one.missing, pieces))]
        pairs = [(encoder_ids(sentence.task), output.ids) for sentence, output in mended]
        values = engine.score(pairs, self._frame, self._options) if pairs else []
        for (sentence, output), value in zip(mended, values, strict=True):
            self._take(sentence, [output._replace(log_probability=value)])

    def _take(self, sentence: _Sentence, outputs: Sequence[Output], as_they_are: bool = False) -> None:
        """The distinct translations, best first, that are whole and hold the sentence's terms."""
        terms, penalty = sentence.request.constraints, self._options.length_penalty
        distinct: dict[tuple[str, ...], Hypothesis] = {}
        for output in outputs:
            tokens, links, is_whole = spell(output, sentence.task.forms, sentence.reading, self._model, self._language)
            missing = [] if as_they_are else _missing_terms(tokens, terms)
            if missing and is_whole and (sentence.nearest is None or len(missing) < len(sentence.missing)):
                sentence.nearest, sentence.missing = output, missing
            if as_they_are or is_whole and not missing:
                length = len(self._frame.target) + len(output.ids) + 1
                features = neural_features(output.log_probability, length, penalty)
                features |= {TERM_PLACEMENT: (output.guidance / length**penalty,)} if terms else {}
                score = weighted_sum(self._options.weights or NETWORK_WEIGHTS, features)
                distinct.setdefault(tuple(tokens), Hypothesis(tokens, features, score, links))
        sentence.found = sorted(distinct.values(), key=lambda hypothesis: -hypothesis.score)


def _missing_terms(tokens: list[str], terms: Sequence[Constraint]) -> list[int]:
    """Each needs words of its own. One that starts the sentence with a capital gets the spelling that was asked for."""
    free: list[str | None] = list(tokens)
    missing = []
    for number, term in sorted(enumerate(terms), key=lambda entry: -max(map(len, entry[1].alternatives))):
        places = ((start, form) for form in term.alternatives for start in range(len(free) - len(form) + 1)
                  if _stands_at(free, start, form))
        if (place := next(places, None)) is None:
            missing.append(number)
            continue
        start, form = place
        free[start : start + len(form)] = [None] * len(form)
        if form and not start:
            tokens[0] = respelt(tokens[0], form[0])
    return missing


def _stands_at(tokens: Sequence[str | None], start: int, form: Sequence[str]) -> bool:
    own = tokens[start : start + len(form)]
    return own == list(form) or not start and own == [form[0][:1].upper() + form[0][1:], *form[1:]]


def _untranslated(request: Request) -> Hypothesis:
    """For a line with no pieces. A tokeniser's normalisation can leave none even of a term."""
    words = [word for term in request.constraints for word in term.alternatives[0]]
    return Hypothesis(words, neural_features(0.0, 0, 1.0), 0.0, [])
