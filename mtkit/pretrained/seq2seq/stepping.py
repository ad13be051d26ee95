"""A model of `transformers`, made to take the steps that mtkit's own search asks of a network."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from mtkit.neural.devices import product_dtype
from mtkit.neural.network import State, Step
from mtkit.neural.search.torch_predictor import BLOCK, OutputLayer
from mtkit.neural.sentences import Sentences
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.families import Frame
from mtkit.pretrained.seq2seq.step_cache import step_cache

SHARPNESS = 2  # The mean of many heads is too flat to say where a term belongs.


@dataclass
class CachedState(State):
    """`by_sentence` holds the encoder's states and two masks. The cache has a row for each hypothesis."""

    cache: Any = field(default_factory=step_cache, kw_only=True)
    beam: int = field(default=1, kw_only=True)

    def reorder(self, parents: Tensor) -> None:
        rows = (parents + self.beam * torch.arange(len(parents), device=parents.device)[:, None]).flatten()
        # A sentence's hypotheses attend to the same source, so that part changes only with their number.
        (self.cache.self_attention_cache if parents.shape[1] == self.beam else self.cache).reorder_cache(rows)
        self.beam = parents.shape[1]

    def keep(self, sentences: Tensor) -> None:
        super().keep(sentences)
        self.cache.reorder_cache((self.beam * sentences[:, None] + torch.arange(self.beam).to(sentences)).flatten())


class SteppingModel:
    """For one frame, which the search never sees: it starts from the frame's last id, and attends to the sentence."""

    def __init__(self, network: Any, model: Description, frame: Frame) -> None:
        self._network, self._frame = network, frame
        *self._lead, self.start_id = model.start, *frame.target
        # Unlike the layer for word links, these look at the source of the piece that is about to be written.
        self._layers = range(model.decoder_layers // 2, max(model.decoder_layers - 1, model.decoder_layers // 2 + 1))
        self.link_layer: int | None = self._layers[0]
        is_scaled = getattr(network.config, "scale_decoder_outputs", False)
        self._scale = network.config.d_model**-0.5 if is_scaled else 1.0

    def start(self, source: Sentences, beam: int, max_steps: int, attention_layers: Sequence[int] = ()) -> State:
        prefix = source.ids.new_tensor(self._frame.source).expand(len(source.lengths), -1)
        ids = torch.cat([prefix, source.pad(source.ids[:, None])[:, :, 0]], dim=1)
        mask = torch.cat([torch.ones_like(prefix), ~source.is_pad], dim=1)
        memory = self._network.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
        is_word = functional.pad(~source.is_pad[:, 1:], (0, 1))  # All but the end symbol, which draws idle attention.
        state = CachedState([memory, mask, is_word], [], attention_layers)
        for number in self._lead:
            self.step(state, ids.new_full((len(ids), 1), number))
        return state

    def step(self, state: State, ids: Tensor) -> Step:
        assert isinstance(state, CachedState)
        memory, mask, is_word = state.by_sentence
        # After the first step the cache stands in for the encoder's states, and only their shape is read.
        memory = memory[:1].expand(ids.numel(), -1, -1) if state.cache.get_seq_length() else memory
        output = self._network.get_decoder()(
            input_ids=ids.reshape(-1, 1), encoder_hidden_states=memory, cache=state.cache, use_cache=True,
            encoder_attention_mask=mask.repeat_interleave(state.beam, dim=0),
            output_attentions=bool(state.attention_layers),
        )
        attention = None
        if state.attention_layers:
            heads = torch.cat([output.cross_attentions[layer][:, :, 0] for layer in self._layers], dim=1)
            weights = heads.mean(dim=1)[:, len(self._frame.source) :].unflatten(0, ids.shape) * is_word[:, None]
            attention = functional.normalize(weights**SHARPNESS, p=1, dim=2)[:, :, None, None]
        return Step(output.last_hidden_state.view(*ids.shape, -1) * self._scale, attention)


def output_layer(network: Any) -> OutputLayer:
    """It is cast as autocast would."""
    weight = network.get_output_embeddings().weight.detach()
    weight = weight.to(product_dtype(weight.device))
    bias = getattr(network, "final_logits_bias", weight.new_zeros(len(weight))).flatten().to(weight.dtype)
    padding = -len(weight) % BLOCK
    return OutputLayer(functional.pad(weight, (0, 0, 0, padding)) if padding else weight,
                       functional.pad(bias, (0, padding), value=-math.inf))
