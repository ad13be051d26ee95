"""The phrase-based decoder behind the protocol."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mtkit.decoding.capabilities import Capabilities
from mtkit.decoding.options import SearchOptions
from mtkit.decoding.protocol import Features, Hypothesis, Link, Request
from mtkit.decoding.splitting import decode_in_pieces
from mtkit.lm.lookup import LN_10
from mtkit.statistical.collecting import OptionCollector
from mtkit.statistical.config import Kind
from mtkit.statistical.matching import Ranking
from mtkit.statistical.model import PhraseModel
from mtkit.statistical.operations.jumps import NAMES
from mtkit.statistical.options import Options
from mtkit.statistical.phrase.joining import compounds_of, joined
from mtkit.statistical.phrase.search.lattice import (
    HIERARCHICAL_REORDERING,
    NO_REORDERING,
    NONE,
    PHRASE_REORDERING,
    WINDOW,
    Rules,
)
from mtkit.statistical.phrase.search.nbest import Columns
from mtkit.statistical.phrase.search.sentence import search
from mtkit.statistical.phrase.unknown_words import UnknownWordSplitter, with_links_to
from mtkit.statistical.weights import complete_weights, named_features, vector_maker
from mtkit.streams import map_in_order

DEFAULT_BEAM = 400
MAX_TOKENS = 200  # A longer sentence is translated in pieces; so is one over WINDOW if jumps may be that long.


class Phrase(NamedTuple):
    """One step of a derivation."""

    source: Sequence[str]
    target: Sequence[str]


class _Plan(NamedTuple):
    """What one call's options come to."""

    asked: SearchOptions
    vector: np.ndarray  # the weights
    rankings: Sequence[Ranking]
    rules: Rules


class PhraseDecoder:
    def __init__(self, model: PhraseModel, threads: int) -> None:
        self._model, self._config, self._threads = model, model.config, threads
        self._collector, self._vector_of = OptionCollector(model), vector_maker(model.config)
        self._splitter = UnknownWordSplitter(model) if self._config.splits_unknown_words else None
        self._compounds = compounds_of(self._config)
        self._columns = Columns(
            self._config.first_column(Kind.DISTORTION),
            self._config.first_column(Kind.REORDERING),
            self._config.first_column(Kind.JOINT),
            np.array([model.columns.start for model in self._config.ngram_models], np.int64),
        )
        self.weights: Features = complete_weights(self._config, self._config.weights)
        rankings = self._collector.rankings(self._vector_of(None), None)
        self.capabilities = Capabilities(
            name="a phrase-based model", options={"beam", "weights", "distortion_limit", "table_limit"},
            constraints="free", links="exact", has_derivations=True, reads_factors=model.factoring.source_factors > 1,
            knows=lambda word: self._collector.knows(word, rankings),
        )

    def decode(self, requests: Sequence[Request], options: SearchOptions) -> list[list[Hypothesis]]:
        limit = self._config.distortion_limit if options.distortion_limit is None else options.distortion_limit
        limit, max_tokens = (limit, MAX_TOKENS) if 0 <= limit <= WINDOW else (WINDOW, WINDOW)
        plan = self._plan(options, limit)

        def decode_short(short: Sequence[Request]) -> list[list[Hypothesis]]:
            threads = min(self._threads, len(short)) or 1
            return list(map_in_order(lambda request: self._translate(request, plan), short, threads))

        if not (self._splitter and requests):
            return decode_in_pieces(decode_short, requests, options.nbest, max_tokens)
        split, origins = zip(*map(self._splitter.split, requests), strict=True)
        ranked = decode_in_pieces(decode_short, split, options.nbest, max_tokens)
        return [[with_links_to(own, one) for one in found] for own, found in zip(origins, ranked, strict=True)]

    def _plan(self, options: SearchOptions, distortion_limit: int) -> _Plan:
        vector = self._vector_of(options.weights)
        rules = Rules(
            beam=options.beam or max(DEFAULT_BEAM, self._config.least_beam),
            distortion_limit=distortion_limit,
            distortion_weight=float(vector[self._columns.distortion]) if self._columns.distortion >= 0 else 0.0,
            early_distortion=self._config.early_distortion,
            reordering=self._reordering_model(),
            lm_weights=vector[self._columns.language_models] * LN_10,
            lm_edges=self._model.edges,
            jumps=np.array([table.wordless for table in self._model.operations], np.int32).reshape(-1, len(NAMES)),
            joint_weight=float(vector[self._columns.joint]) if self._columns.joint >= 0 else 0.0,
        )
        return _Plan(options, vector, self._collector.rankings(vector, options.table_limit), rules)

    def _translate(self, request: Request, plan: _Plan) -> list[Hypothesis]:
        asked, vector, rankings, rules = plan
        if not request.tokens:
            derivation: list[Phrase] | None = [] if asked.derivations else None
            return [Hypothesis([], named_features(self._config, [0.0] * len(vector)), 0.0, [], derivation)]
        options, automaton = self._collector.collect(request, rankings), self._model.language_models.automaton
        words = len(request.tokens)
        used, features = search(options, words, automaton, vector, rules, self._columns, asked.nbest)
        targets = {option: options.target(option) for option in np.unique(used).tolist() if option != NONE}
        links = {option: options.links(option) for option in targets} if asked.links else {}
        paths = [row[:length] for row, length in zip(used.tolist(), (used != NONE).sum(1).tolist(), strict=True)]
        hypotheses = []
        for path, values, score in zip(paths, features.tolist(), (features @ vector).tolist(), strict=True):
            hypotheses.append(Hypothesis(
                list(chain.from_iterable(map(targets.__getitem__, path))),
                named_features(self._config, values),
                score,
                _sentence_links(path, options, links) if asked.links else [],
                _derivation(path, options, request) if asked.derivations else None,
            ))
        hypotheses.sort(key=lambda hypothesis: -hypothesis.score)  # The search compares in single precision.
        if self._compounds:
            hypotheses = [joined(self._compounds, request, hypothesis) for hypothesis in hypotheses]
        if self._compounds or self._model.factoring.target_factors > 1:  # The same words may come of other tokens.
            best = {tuple(hypothesis.tokens): hypothesis for hypothesis in reversed(hypotheses)}
            return [hypothesis for hypothesis in hypotheses if best[tuple(hypothesis.tokens)] is hypothesis]
        return hypotheses

    def _reordering_model(self) -> int:
        for feature in self._config.all_of(Kind.REORDERING):
            return HIERARCHICAL_REORDERING if feature.line.settings["type"].startswith("hier") else PHRASE_REORDERING
        return NO_REORDERING


def _sentence_links(path: Sequence[int], options: Options, of_option: dict[int, list[Link]]) -> list[Link]:
    links, position = [], 0
    starts, lengths = options.arrays.spans[path, 0].tolist(), options.arrays.lengths[path].tolist()
    for option, start, length in zip(path, starts, lengths, strict=True):
        links += [(start + source, position + target) for source, target in of_option[option]]
        position += length
    return links


def _derivation(path: Sequence[int], options: Options, request: Request) -> list[Phrase]:
    return [Phrase(request.tokens[slice(*options.arrays.spans[option])], options.target(option)) for option in path]
