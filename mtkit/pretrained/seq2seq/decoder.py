"""A pretrained encoder-decoder behind the protocols of decoders and scorers. No torch here."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from mtkit.decoding.capabilities import Capabilities, TokenPairs
from mtkit.decoding.checks import check_options, check_request
from mtkit.decoding.limits import MAX_NEURAL_SEARCH_SIZE
from mtkit.decoding.options import DEFAULT_OPTIONS, SearchOptions
from mtkit.decoding.protocol import Features, Hypothesis, Link, Request
from mtkit.decoding.splitting import decode_in_pieces
from mtkit.neural.search.decoder import NETWORK_WEIGHTS, check_sampling, neural_features
from mtkit.pretrained.files import Pair, stored_context, stored_pair
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.engine import MOST_PIECES, IdPair
from mtkit.pretrained.seq2seq.engines import Engines
from mtkit.pretrained.seq2seq.families import family_of
from mtkit.pretrained.seq2seq.links import word_links
from mtkit.pretrained.seq2seq.omissions import CompleteSearch
from mtkit.pretrained.seq2seq.reading import context_ids, read, readable
from mtkit.pretrained.seq2seq.search import Search
from mtkit.pretrained.seq2seq.straying import decode_faithfully

OPTIONS = frozenset({"precision", "engine", "beam", "weights", "length_penalty", "sample", "temperature", "top_k",
                     "beam_margin", "source_language"})


class Seq2SeqModel:
    weights = NETWORK_WEIGHTS

    def __init__(self, model: Description, engines: Engines) -> None:
        self._model, self._engines, family = model, engines, family_of(model)
        self._frame, stored = cache(family.frame), stored_pair(model.folder)
        self._own_pair = Pair(stored.source or family.own_pair.source, stored.target or family.own_pair.target)
        self.capabilities = Capabilities(
            name="this pretrained model", options=OPTIONS, max_search_size=MAX_NEURAL_SEARCH_SIZE,
            constraints="costly", reads_hints=True, links="hints", align=self.align, reads_text=True,
            reads_subwords=True, context_size=stored_context(model.folder),
            knows=lambda word: model.source.can_read(readable(word, model.source)), counts=model.source.count,
            writes_straight_quotes=True, own_languages=self._own_pair, usual_targets=family.usual_targets,
        )

    def decode(self, requests: Sequence[Request], options: SearchOptions) -> list[list[Hypothesis]]:
        check_sampling(options)
        ranked: dict[int, list[Hypothesis]] = {}
        for pair, numbers in self._by_languages(requests, options):
            self._engines.suited_to(options)
            search = Search(self._model, self._engines, self._frame(pair), pair, options)
            faithfully = partial(decode_faithfully, search.decode, search.follows_source)
            completely = CompleteSearch(faithfully, options.nbest, pair.source or "", pair.target or "")
            decode = search.decode if options.sample else completely.decode
            found = decode_in_pieces(decode, [requests[n] for n in numbers], options.nbest, self._most_tokens)
            ranked.update(zip(numbers, found, strict=True))
        return [ranked[number] for number in range(len(requests))]

    def score(
        self, requests: Sequence[Request], targets: Sequence[Sequence[str]], options: SearchOptions = DEFAULT_OPTIONS
    ) -> list[Features]:
        check_options(options, self.capabilities)
        for request in requests:
            check_request(request, self.capabilities)
        model, totals, lengths = self._model, [0.0] * len(requests), [0] * len(requests)
        for pair, numbers in self._by_languages(requests, options):
            frame = self._frame(pair)
            parts = [(number, ([*source, *context_ids(requests[number].context, model)], target))
                     for number in numbers for source, target in self._parts(
                         read(requests[number].tokens, model.source).ids, read(targets[number], model.target).ids)]
            values = self._engines.suited_to(options).score([part for _, part in parts], frame, options)
            for (number, (_, target)), value in zip(parts, values, strict=True):
                totals[number] += value
                lengths[number] += len(frame.target) + len(target) + 1
        return [neural_features(*pair, options.length_penalty) for pair in zip(totals, lengths, strict=True)]

    def align(self, pairs: TokenPairs, options: SearchOptions) -> list[list[Link]]:
        """A pair that is empty on one side, or too long for the model, gets no links."""
        model, frame = self._model, self._frame(self._pair(None, options))
        sides = [(read(source, model.source), read(target, model.target)) for source, target in pairs]
        fitting = {number: parts[0] for number, (source, target) in enumerate(sides)
                   if source.ids and target.ids and len(parts := self._parts(source.ids, target.ids)) == 1}
        weights = self._engines.suited_to(options).attend(list(fitting.values()), frame, options) if fitting else []
        attention = dict(zip(fitting, weights, strict=True))
        return [word_links(attention[number], source.overlaps(), target.overlaps()) if number in attention else []
                for number, (source, target) in enumerate(sides)]

    def _pair(self, target: str | None, options: SearchOptions) -> Pair:
        own = self._own_pair
        return Pair(options.source_language or own.source, target or options.target_language or own.target)

    def _by_languages(self, requests: Sequence[Request], options: SearchOptions) -> Iterator[tuple[Pair, list[int]]]:
        """With no requests, the languages of the options are still checked."""
        groups: dict[Pair, list[int]] = {} if requests else {self._pair(None, options): []}
        for number, request in enumerate(requests):
            groups.setdefault(self._pair(request.target_language, options), []).append(number)
        for pair in groups:
            self._frame(pair)
        return iter(groups.items())

    def _most_tokens(self, tokens: Sequence[str]) -> int:
        most = min(MOST_PIECES, self._model.longest // 2)
        if sum(map(len, tokens)) + len(tokens) <= most:
            return most
        if len(read(tokens, self._model.source).pieces) <= most:
            return len(tokens)
        return _longest_safe_run([len(read([token], self._model.source).pieces) for token in tokens], most)

    def _parts(self, source: list[int], target: list[int]) -> list[IdPair]:
        """Equal ones, each short enough for the model; none for an empty pair, whose log probability is 0."""
        count = -(-max(len(source), len(target)) // (self._model.longest * 7 // 8))

        def part(ids: list[int], number: int) -> list[int]:
            return ids[number * len(ids) // count : (number + 1) * len(ids) // count]

        return [([*part(source, number), self._model.end], part(target, number)) for number in range(count)]


def _longest_safe_run(sizes: Sequence[int], most: int) -> int:
    """How many tokens in a row never have more than `most` pieces."""
    longest, start, total = len(sizes), 0, 0
    for end, size in enumerate(sizes):
        total += size
        while total > most and start < end:
            longest, total, start = min(longest, end - start), total - sizes[start], start + 1
    return longest
