"""An architecture: a GRU decoder that sees the source only as the mean of its embeddings."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mtkit.extending.neural import Network, NetworkSettings, Sentences, State, Step


class MeanGru(Network):
    """`Network` supplies the embeddings and the output layer."""

    def __init__(self, settings: NetworkSettings, dropout: float = 0.0) -> None:
        super().__init__(settings, dropout)
        self.gru = nn.GRU(2 * settings.width, settings.width, batch_first=True)

    def forward(self, source: Sentences, target: Sentences) -> Tensor:
        words = target.pad(self.embed_target(target.ids))  # (sentences, longest, width)
        outputs, _ = self.gru(torch.cat([words, self._mean(source).expand_as(words)], dim=-1))
        return target.unpad(outputs)

    def start(self, source: Sentences, beam: int, max_steps: int, attention_layers: Sequence[int] = ()) -> State:
        mean = self._mean(source)
        return State(by_sentence=[mean], by_hypothesis=[torch.zeros_like(mean)])

    def step(self, state: State, ids: Tensor) -> Step:
        (mean,), (hidden,) = state.by_sentence, state.by_hypothesis
        words = self.embed_target(ids)  # (sentences, beam, width)
        inputs = torch.cat([words, mean.expand_as(words)], dim=-1)
        outputs, _ = self.gru(inputs.flatten(0, 1)[:, None], hidden.flatten(0, 1)[None])
        state.by_hypothesis = [outputs.view_as(words)]
        state.position += 1
        return Step(outputs.view_as(words))

    def _mean(self, source: Sentences) -> Tensor:
        """(sentences, 1, width). Padding is zeros, so it adds nothing."""
        total = source.pad(self.embed_source(source.ids)).sum(dim=1, keepdim=True)
        return total / (~source.is_pad).sum(dim=1)[:, None, None]
