"""The distribution of each hypothesis's next piece, from one network or an ensemble."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mtkit.neural.architectures.products import linear
from mtkit.neural.network import Network
from mtkit.neural.sentences import Sentences, to_device

BLOCK = 32  # Distributions are padded to a multiple of this, for `best_continuations`.


class OutputLayer(NamedTuple):
    """With a shortlist, each field has a first axis of sentences."""

    weight: Tensor  # (columns, width)
    bias: Tensor  # (columns,), minus infinity at the padding

    @staticmethod
    def of(network: Network) -> "OutputLayer":
        """It has at least one column of padding, which shortlists use to fill up."""
        padding = BLOCK - len(network.output_bias) % BLOCK
        weight = functional.pad(network.output_weight, (0, 0, 0, padding))
        return OutputLayer(weight, functional.pad(network.output_bias, (0, padding), value=-math.inf))

    def logits(self, hidden: Tensor) -> Tensor:
        if self.weight.dim() == 2:
            return linear(hidden, self.weight, self.bias)
        return torch.baddbmm(self.bias[:, None], hidden, self.weight.mT)


class Prediction(NamedTuple):
    log_probabilities: Tensor  # (sentences, beam, columns)
    attention: np.ndarray | None  # (sentences, beam, longest source), averaged over heads and networks


def mean_probability(log_probabilities: Sequence[Tensor]) -> Tensor:
    """How an ensemble votes."""
    if len(log_probabilities) == 1:
        return log_probabilities[0]
    return torch.stack(list(log_probabilities)).logsumexp(dim=0) - math.log(len(log_probabilities))


class Predictor:
    """The networks' states for one batch. A column is an id, or with shortlists a place in the sentence's list."""

    def __init__(
        self,
        networks: Sequence[tuple[Network, OutputLayer]],
        sources: Sequence[Sequence[int]],
        beam: int,
        max_steps: int,
        with_attention: bool,
        shortlists: np.ndarray | None = None,  # (sentences, a multiple of BLOCK), ids
    ) -> None:
        self._networks, self._layers = [network for network, _ in networks], [layer for _, layer in networks]
        self.device, self.shortlists = self._layers[0].bias.device, shortlists
        source = Sentences.of(sources, self.device)
        self._states = []
        for network in self._networks:
            layers = (network.link_layer,) if with_attention and network.link_layer is not None else ()
            self._states.append(network.start(source, beam, max_steps, layers))
        if shortlists is not None:
            ids = self.tensor(shortlists)
            self._layers = [OutputLayer(functional.embedding(ids, weight), bias[ids]) for weight, bias in self._layers]

    def tensor(self, array: np.ndarray) -> Tensor:
        return to_device(np.ascontiguousarray(array), self.device)

    def predict(self, ids: np.ndarray) -> Prediction:
        """Read each hypothesis's last id: (sentences, beam)."""
        inputs = self.tensor(ids)
        steps = [network.step(state, inputs) for network, state in zip(self._networks, self._states, strict=True)]
        votes = [
            layer.logits(step.hidden).log_softmax(dim=-1, dtype=torch.float32)
            for layer, step in zip(self._layers, steps, strict=True)
        ]
        weights = [step.attention[:, :, 0].float().mean(dim=2) for step in steps if step.attention is not None]
        return Prediction(mean_probability(votes), torch.stack(weights).mean(dim=0).cpu().numpy() if weights else None)

    def advance(self, kept: np.ndarray | None, parents: np.ndarray) -> None:
        """Go on with the sentences `kept` (None for all), whose new hypotheses continue `parents`."""
        if kept is not None:
            sentences = self.tensor(kept)
            for state in self._states:
                state.keep(sentences)
            if self.shortlists is not None:
                self.shortlists = self.shortlists[kept]
                moved = np.flatnonzero(kept != np.arange(len(kept)))
                gaps, fillers = self.tensor(moved), self.tensor(kept[moved])
                for weight, bias in self._layers:
                    weight[gaps], bias[gaps] = weight[fillers], bias[fillers]
                self._layers = [OutputLayer(weight[: len(kept)], bias[: len(kept)]) for weight, bias in self._layers]
        order = self.tensor(parents)
        for state in self._states:
            state.reorder(order)


def best_continuations(log_probabilities: Tensor, totals: Tensor, count: int) -> tuple[np.ndarray, ...]:
    """The parents, columns and new totals of each sentence's `count` best continuations, best first.

    They all lie in the `count` blocks with the highest maxima, and taking maxima is far cheaper than `topk`.

    Args:
        log_probabilities: (sentences, beam, columns).
        totals: (sentences, beam).
    """
    sentences, beam, columns = log_probabilities.shape
    blocks = columns // BLOCK
    # Block j is every column that leaves remainder j, so that the maximum runs across whole vectors.
    grid = log_probabilities.view(sentences, beam, BLOCK, blocks)
    maxima = (grid.amax(dim=2) + totals[:, :, None]).flatten(1)
    chosen = maxima.topk(min(count, beam * blocks), sorted=False).indices  # (sentences, count)
    parents = chosen // blocks
    within = blocks * torch.arange(BLOCK, device=chosen.device)
    places = ((parents * columns + chosen % blocks)[:, :, None] + within).flatten(1)  # (sentences, count * BLOCK)
    values = log_probabilities.flatten(1).gather(1, places).view(sentences, -1, BLOCK)
    best = (values + totals.gather(1, parents)[:, :, None]).flatten(1).topk(min(count, places.shape[1]))
    return *np.divmod(places.gather(1, best.indices).cpu().numpy(), columns), best.values.cpu().numpy()
