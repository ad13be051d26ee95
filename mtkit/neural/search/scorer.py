"""Forced decoding: the probability that a model gives to a translation it did not choose."""

from collections.abc import Sequence

import numpy as np
import torch

from mtkit.decoding.checks import check_options, check_request
from mtkit.decoding.options import DEFAULT_OPTIONS, SearchOptions
from mtkit.decoding.protocol import Features, Request
from mtkit.neural.devices import running_on
from mtkit.neural.network import Network
from mtkit.neural.search.budget import Budget
from mtkit.neural.search.decoder import capabilities_of, neural_features
from mtkit.neural.search.framing import Framer
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.tasks import Inputs, batches
from mtkit.neural.search.torch_predictor import mean_probability
from mtkit.neural.sentences import Sentences

MAX_PADDED = {"cpu": 2_000, "cuda": 16_000}
MAX_PIECES = 2_000  # A longer pair is scored in equal parts, since attention costs the square of the length.
LOGITS_AT_ONCE = {"cpu": 1 << 21, "cuda": 1 << 27}

Pair = tuple[Inputs, list[int]]  # all that the encoder reads, and the target without its end symbol


class NeuralScorer:
    def __init__(self, networks: Sequence[Network], pieces: Pieces, precision: str) -> None:
        self._networks, self._pieces, self._precision = networks, pieces, precision
        self._device, self._budget = networks[0].output_bias.device, Budget()
        self.capabilities = capabilities_of(pieces, ["precision", "length_penalty"])

    def score(
        self, requests: Sequence[Request], targets: Sequence[Sequence[str]], options: SearchOptions = DEFAULT_OPTIONS
    ) -> list[Features]:
        check_options(options, self.capabilities)
        framer = Framer(self._pieces, options)
        pairs: list[Pair] = []
        owners: list[int] = []
        for number, (request, target) in enumerate(zip(requests, targets, strict=True)):
            check_request(request, self.capabilities)
            # Constraints say which targets are allowed, not how likely one is.
            parts = _parts(*self._pieces.inputs(framer.framed(request)), self._pieces.target_ids(target))
            pairs += parts
            owners += [number] * len(parts)
        totals, lengths = [0.0] * len(requests), [0] * len(requests)
        for index, value in self._budget.fitted(lambda: self._in_batches(pairs, options)).items():
            totals[owners[index]] += value
            lengths[owners[index]] += len(pairs[index][1]) + 1
        return [neural_features(*pair, options.length_penalty) for pair in zip(totals, lengths, strict=True)]

    def _in_batches(self, pairs: list[Pair], options: SearchOptions) -> dict[int, float]:
        sizes = [max(len(source), len(target) + 1) for source, target in pairs]
        values: dict[int, float] = {}
        with running_on(self._device, self._precision):
            for batch in batches(sizes, self._budget.share_of(MAX_PADDED[self._device.type]), options.batch_size):
                values.update(zip(batch, self._log_probabilities([pairs[i] for i in batch]), strict=True))
        return values

    def _log_probabilities(self, pairs: list[Pair]) -> list[float]:
        start, end = self._pieces.vocabulary.start, self._pieces.vocabulary.end
        source = Sentences.of([ids for ids, _ in pairs], self._device)
        inputs = Sentences.of([[start, *ids] for _, ids in pairs], self._device)
        expected = Sentences.of([[*ids, end] for _, ids in pairs], self._device).ids[:, None]
        rows = max(1, self._budget.share_of(LOGITS_AT_ONCE[self._device.type]) // len(self._pieces.output_tokens))
        votes = []
        for network in self._networks:
            chunks = zip(network(source, inputs).split(rows), expected.split(rows), strict=True)
            chosen = [network.logits(h).log_softmax(dim=1, dtype=torch.float32).gather(1, ids) for h, ids in chunks]
            votes.append(torch.cat(chosen)[:, 0])
        by_piece = mean_probability(votes).cpu().numpy().astype(np.float64)
        return np.add.reduceat(by_piece, np.cumsum(inputs.lengths) - inputs.lengths).tolist()


def _parts(source: Inputs, frame: Inputs, target: list[int]) -> list[Pair]:
    """None for an empty pair, whose log probability is 0, as in the search."""
    count = -(-max(len(source), len(target)) // MAX_PIECES)

    def part(length: int, number: int) -> slice:
        return slice(number * length // count, (number + 1) * length // count)

    return [([*source[part(len(source), n)], *frame], target[part(len(target), n)]) for n in range(count)]
