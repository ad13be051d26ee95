"""Building a sentence's options. Unknown words, forced terms and plug-in features only edit the tables' list."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtkit.decoding.protocol import Constraint, Request
from mtkit.formats.factors import split_factors
from mtkit.lm.lookup import LN_10
from mtkit.statistical.config import COUNT_BINS, Feature, Kind, load_phrase_feature
from mtkit.statistical.matching import Ranking, copy_targets, match_spans
from mtkit.statistical.model import PhraseModel
from mtkit.statistical.options import OptionArrays, Options, Spellings, concatenate, empty_options
from mtkit.streams import UserError, split_tokens

UNKNOWN_WORD_COST = -100.0
USUAL_MATCHES_PER_WORD = 100


class OptionCollector:
    def __init__(self, model: PhraseModel) -> None:
        self._model, self._config = model, model.config
        self._spellings = Spellings(model)
        self._tables = self._config.all_of(Kind.TABLE)
        models = len(model.language_models.lexicons)
        # The system gives these pages only as they are touched.
        self._lm_estimates = [np.zeros((len(table.scores), models), np.float32) for table in model.tables]
        self._columns = {kind: self._config.first_column(kind) for kind in Kind}
        self._plug_ins = [(feature, self._start_plug_in(feature)) for feature in self._config.all_of(Kind.PLUG_IN)]

    def rankings(self, weights: np.ndarray, table_limit: int | None) -> list[Ranking]:
        """For each table, how its rows compete under these weights."""
        limits = [self._config.table_limit(one) if table_limit is None else table_limit for one in self._tables]
        lm_weights = weights[[model.columns.start for model in self._config.all_of(Kind.LANGUAGE_MODEL)]] * LN_10
        per_word = -float(weights[self._columns[Kind.WORDS]]) if self._columns[Kind.WORDS] >= 0 else 0.0
        return [
            Ranking(limit, min(int(table.longest[0]), self._config.max_phrase_length), weights[feature.columns].copy(),
                    per_word, lm_weights, self._model.words.lm_ids, estimates)
            for feature, table, limit, estimates in zip(
                self._tables, self._model.tables, limits, self._lm_estimates, strict=True
            )
        ]

    def knows(self, word: str, rankings: Sequence[Ranking]) -> bool:
        return len(self._from_tables(self._by_factor(Request([word], 0)), rankings).spans) > 0

    def collect(self, request: Request, rankings: Sequence[Ranking]) -> Options:
        by_factor = self._by_factor(request)
        words, arrays = by_factor[0], self._from_tables(by_factor, rankings)
        options = Options(self._model, self._spellings, arrays, words)
        is_unknown = np.ones(len(words), np.bool_)
        is_unknown[arrays.spans[arrays.spans[:, 1] - arrays.spans[:, 0] == 1, 0]] = False
        for constraint in request.constraints:
            _force(options, constraint)
            is_unknown[constraint.start : constraint.end] = False
        if unknown := np.flatnonzero(is_unknown).tolist():
            features = options.add([(position, position + 1, [words[position]]) for position in unknown])
            features[:, self._columns[Kind.UNKNOWN_WORDS]] = UNKNOWN_WORD_COST
        if self._columns[Kind.WORDS] >= 0:
            options.arrays.features[:, self._columns[Kind.WORDS]] = -options.arrays.lengths
        if self._columns[Kind.PHRASES] >= 0:
            options.arrays.features[:, self._columns[Kind.PHRASES]] = 1
        for feature, plug_in in self._plug_ins:
            _score_with_plug_in(options, request.tokens, feature, plug_in)
        return options

    def _by_factor(self, request: Request) -> Sequence[Sequence[str]]:
        where, factors = f"line {request.line + 1}", self._model.factoring.source_factors
        if len(split_tokens(" ".join(request.tokens))) != len(request.tokens):
            raise UserError(f"{where}: a token is empty or holds a space; split the text into tokens")
        if factors == 1:
            return [request.tokens]
        return list(zip(*split_factors(request.tokens, factors, where), strict=False))

    def _from_tables(self, by_factor: Sequence[Sequence[str]], rankings: Sequence[Ranking]) -> OptionArrays:
        factoring, found = self._model.factoring, list[OptionArrays]()
        for table, (factor, backoff) in enumerate(zip(factoring.table_inputs, factoring.backoffs, strict=True)):
            options = self._look_up(table, rankings[table], self._spellings.encode(by_factor[factor]))
            if backoff:
                taken = {(start, end) for earlier in found for start, end in earlier.spans.tolist()}
                spans = options.spans.tolist()
                is_needed = [end - start <= backoff and (start, end) not in taken for start, end in spans]
                options = options.select(np.flatnonzero(is_needed))
            found.append(options)
        return concatenate(found)

    def _look_up(self, number: int, ranking: Ranking, words: np.ndarray) -> OptionArrays:
        table = self._model.tables[number]
        automaton, heap = self._model.language_models.automaton, np.empty(ranking.limit + 1, np.int64)
        count, room = USUAL_MATCHES_PER_WORD * len(words), -1
        while count > room:
            matches, room = np.empty((count, 3), np.int64), count
            count = match_spans(table, automaton, ranking, words, heap, matches)
        matches, options = matches[:count], empty_options(count, int(table.longest[1]), self._config.size)
        copy_targets(table, self._model.reordering, words, matches, options.words, options.lengths, options.reordering)
        rows = matches[:, 2]
        options.spans[:], options.origins[:, 0], options.origins[:, 1] = matches[:, :2], number, rows
        options.features[:, self._tables[number].columns] = table.scores[rows]
        if (first := self._columns[Kind.COUNTS]) >= 0:
            options.features[:, first : first + len(COUNT_BINS)] = table.counts[rows, None] == COUNT_BINS
        return options

    def _start_plug_in(self, feature: Feature) -> Any:
        plug_in = load_phrase_feature(feature.line.type)
        try:
            return plug_in(**{key.replace("-", "_"): value for key, value in feature.line.settings.items()})
        except (TypeError, ValueError) as error:
            raise self._config.error(f"{feature.name} does not take its settings ({error}); correct them") from None


def _force(options: Options, constraint: Constraint) -> None:
    """Of the options that touch the span, keep those that hold all of it and translate it as asked."""
    starts, ends = options.arrays.spans.T
    keep = (ends <= constraint.start) | (starts >= constraint.end)
    alternatives = [list(alternative) for alternative in constraint.alternatives]
    for option in np.flatnonzero((starts <= constraint.start) & (ends >= constraint.end)).tolist():
        span = range(constraint.start - starts[option], constraint.end - starts[option])
        is_whole = ends[option] - starts[option] == len(span)
        keep[option] = (options.target(option) if is_whole else _translation_of(span, options, option)) in alternatives
    options.arrays = options.arrays.select(keep)
    options.add([(constraint.start, constraint.end, alternative) for alternative in alternatives])


def _translation_of(span: range, options: Options, option: int) -> list[str] | None:
    """The target words that the links give to part of an option's source, if they belong to it alone."""
    links, target = options.links(option), options.target(option)
    linked = [position for source, position in links if source in span]
    inside = range(min(linked), max(linked) + 1) if linked else range(0)
    if not linked or any(position in inside and source not in span for source, position in links):
        return None
    words = target[inside.start : inside.stop]
    return words if set(words).isdisjoint(target[: inside.start] + target[inside.stop :]) else None


def _score_with_plug_in(options: Options, source: Sequence[str], feature: Feature, plug_in: Any) -> None:
    for option, (start, end) in enumerate(options.arrays.spans.tolist()):
        values = plug_in.score_phrase(source[start:end], options.target(option), options.links(option))
        if len(values) != feature.size or not np.isfinite(values).all():
            raise UserError(f"the plug-in {feature.line.type} gave {values} for a phrase pair; "
                            f"it must give {feature.size} finite number(s)")
        options.arrays.features[option, feature.columns] = values
