"""A neural model behind the decoder protocol, whichever engine runs it. No torch here."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from mtkit.decoding.capabilities import Capabilities
from mtkit.decoding.limits import MAX_NEURAL_SEARCH_SIZE
from mtkit.decoding.options import SearchOptions
from mtkit.decoding.protocol import Features, Hypothesis, Request, weighted_sum
from mtkit.decoding.splitting import decode_in_pieces
from mtkit.neural.search.framing import Framer
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.spelling import spell
from mtkit.neural.search.tasks import MAX_PIECES, MAX_WORDS, Engine, Found, Task
from mtkit.streams import UsageError
from mtkit.text.lengths import token_limit
from mtkit.text.subwords.segmenter import zipf_count

if TYPE_CHECKING:
    from mtkit.neural.search.word_model import WordModel

LOG_PROBABILITY = "Neural0"
NORMALIZED = "NeuralNormalized0"
LENGTH = "NeuralLength0"
TERM_PLACEMENT = "TermPlacement0"
FUSED_LM = "FusedLM0"
NETWORK_WEIGHTS: Features = {LOG_PROBABILITY: (0.0,), NORMALIZED: (1.0,), LENGTH: (0.0,), TERM_PLACEMENT: (1.0,)}
OPTIONS = ("precision", "engine", "lm", "lm_weight", "beam", "weights", "length_penalty", "sample", "temperature",
           "top_k", "shortlist", "beam_margin")


def neural_features(log_probability: float, length: int, length_penalty: float) -> dict[str, tuple[float, ...]]:
    """`length` counts pieces and the end symbol; it is 0 for the translation of an empty line."""
    normalized = log_probability / max(length, 1) ** length_penalty
    return {LOG_PROBABILITY: (log_probability,), NORMALIZED: (normalized,), LENGTH: (float(length),)}


def fusion_weight(weights: Features) -> float:
    """That of the fused language model in the search, against the network's 1."""
    network, ngrams = (weights.get(name, (0.0,))[0] for name in (NORMALIZED, FUSED_LM))
    return ngrams / network if network > 0 else 0.0


def check_sampling(options: SearchOptions) -> None:
    if not options.sample and (options.temperature != 1 or options.top_k):
        raise UsageError("--temperature and --top-k shape the draws of --sample; add it")
    if options.sample and options.beam_margin is not None:
        raise UsageError("--sample has no beam for --beam-margin to narrow; leave one of them out")


def capabilities_of(pieces: Pieces, options: Iterable[str]) -> Capabilities:
    form = pieces.format
    return Capabilities(
        name="this neural model", options=frozenset(options), max_search_size=MAX_NEURAL_SEARCH_SIZE,
        constraints="costly", reads_hints=pieces.reads_hints, links="hints", reads_subwords=True,
        reads_factors=form.factors > 0,
        knows=lambda word: pieces.vocabulary.unknown not in pieces.source_ids(form.words([word])),
        counts=(lambda word: zipf_count(pieces.source_ids([word]))) if pieces.is_imported else None,
        context_size=form.context, reads_translations=form.target_context, tags=form.tags,
        target_languages=form.target_languages or list(pieces.leading_tags),
    )


class NeuralDecoder:
    def __init__(
        self,
        pieces: Pieces,
        engines: Callable[[SearchOptions], Iterable[Engine]],
        word_model: "WordModel | None" = None,
        lm_weight: float = 0.0,
    ) -> None:
        """A task goes to the first engine that honours it. An engine is asked for only when a task reaches it."""
        self._pieces, self._engines, self._word_model = pieces, engines, word_model
        self.capabilities = capabilities_of(pieces, OPTIONS)
        self.weights: Features = {**NETWORK_WEIGHTS, **({FUSED_LM: (lm_weight,)} if word_model else {})}

    def decode(self, requests: Sequence[Request], options: SearchOptions) -> list[list[Hypothesis]]:
        check_sampling(options)
        options = replace(options, weights=options.weights or self.weights)
        framed = list(map(Framer(self._pieces, options).framed, requests))
        ranked = decode_in_pieces(partial(self._decode_words, options), framed, options.nbest, token_limit(MAX_WORDS))
        tags = (len(request.tokens) - len(rest.tokens) for request, rest in zip(requests, framed, strict=True))
        return list(map(_after_tags, ranked, tags))

    def _decode_words(self, options: SearchOptions, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        segmented = [self._pieces.segmented(request) for request in requests]
        # Few words can still be many pieces, as in a script without spaces.
        in_pieces = [request for request, _ in segmented]
        ranked = decode_in_pieces(partial(self._decode_pieces, options), in_pieces, options.nbest, MAX_PIECES)
        return [
            [_linked_to_words(hypothesis, word_of_piece) for hypothesis in hypotheses]
            for hypotheses, (_, word_of_piece) in zip(ranked, segmented, strict=True)
        ]

    def _decode_pieces(self, options: SearchOptions, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        unled, requests = requests, list(map(self._pieces.led, requests))
        tasks = [self._pieces.task(request) for request in requests]
        found: dict[int, list[Found]] = {}
        waiting = [number for number, request in enumerate(requests) if request.tokens]
        for engine in self._engines(options):
            taken = [number for number in waiting if engine.honours(tasks[number])]
            found.update(zip(taken, engine.search([tasks[number] for number in taken], options), strict=True))
            if not (waiting := [number for number in waiting if number not in found]):
                break
        ranked = [
            self._best(request, task, found[number], options) if request.tokens else [self._untranslated(request)]
            for number, (request, task) in enumerate(zip(requests, tasks, strict=True))
        ]
        return list(map(_after_tags, ranked, (-len(self._pieces.lead(request)) for request in unled)))

    def _best(
        self, request: Request, task: Task, translations: list[Found], options: SearchOptions
    ) -> list[Hypothesis]:
        source, scored = self._pieces.format.words(request.tokens), []
        for found in translations:
            length, penalty = len(found.ids) + 1, options.length_penalty
            features = neural_features(found.log_probability, length, penalty)
            if task.forms:
                features[TERM_PLACEMENT] = (found.guidance / length**penalty,)
            if self._word_model:
                [value] = self._word_model.log_probabilities([spell(self._pieces, source, task, found)[0]])
                features[FUSED_LM] = (value / length**penalty,)
            scored.append((weighted_sum(options.weights or self.weights, features), features, found))
        distinct: dict[tuple[str, ...], Hypothesis] = {}
        for score, features, found in sorted(scored, key=lambda entry: -entry[0]):
            words, links = spell(self._pieces, source, task, found)
            distinct.setdefault(tuple(words), Hypothesis(words, features, score, links))
            if len(distinct) == options.nbest:
                break
        return list(distinct.values())

    def _untranslated(self, request: Request) -> Hypothesis:
        """For a line with no pieces. SentencePiece's normalisation can leave none even of a term."""
        words = [word for term in request.constraints for word in term.alternatives[0]]
        return Hypothesis(words, neural_features(0.0, 0, 1.0), 0.0, [])


def _after_tags(hypotheses: list[Hypothesis], tags: int) -> list[Hypothesis]:
    """Links count the tags that led the line, and not those that were put before it, which make `tags` negative."""
    if not tags:
        return hypotheses
    return [replace(one, links=[(source + tags, target) for source, target in one.links if source + tags >= 0])
            for one in hypotheses]


def _linked_to_words(hypothesis: Hypothesis, word_of_piece: list[int]) -> Hypothesis:
    links = {(word_of_piece[piece], word) for piece, word in hypothesis.links if piece < len(word_of_piece)}
    return replace(hypothesis, links=sorted(links))
