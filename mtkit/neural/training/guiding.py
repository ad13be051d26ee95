"""Guided alignment: a loss that teaches one layer of a Transformer to attend where word links point.

    loss = -sum over linked target pieces t of log(sum over the source pieces s linked to t of a[t, s])

`a` is the layer's attention averaged over its heads, which is what a search reads its links from. Chen et al. (2016),
arXiv:1607.01628, spread the target evenly over the links; here any of them will do, since a link between words does not
say which pieces correspond. A head gets gradient in proportion to its share of that sum, so the others stay free.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from mtkit.neural.architectures.layers import padding_bias, split_heads
from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.network import Network
from mtkit.neural.training.batching import Batch

LINK_WEIGHT = 0.3  # beside the translation's cross-entropy


@contextmanager
def watching_links(network: Network, batch: Batch) -> Iterator[list[Tensor]]:
    """A list that a forward pass fills with the link layer's queries, and then its keys and values.

    It stays empty for a batch without links.
    """
    if batch.links is None:
        yield []
        return
    assert isinstance(network, Transformer)
    block, seen = network.decoder[network.settings.link_layer].source_attention, list[Tensor]()

    def keep(_layer: object, _inputs: object, outputs: Tensor) -> None:
        seen.append(outputs)

    with block.query.register_forward_hook(keep), block.key_value.register_forward_hook(keep):
        yield seen


def link_loss(queries: Tensor, memory: Tensor, heads: int, batch: Batch) -> Tensor:
    """Args:
        queries: (target tokens or more, width)
        memory: (source tokens or more, 2 * width)
    """
    source, target = batch.source, batch.target
    assert batch.links is not None
    queries = split_heads(target.pad(queries[: len(target.ids)].float()), heads)
    keys = split_heads(source.pad(memory[: len(source.ids), : memory.shape[1] // 2].float()), heads)
    scores = queries @ keys.mT * keys.shape[3] ** -0.5 + padding_bias(source)[:, None]
    attention = target.unpad(scores.softmax(dim=-1).mean(dim=1))  # (target tokens, longest source)
    starts, ends = batch.links.unbind(dim=1)
    positions = torch.arange(attention.shape[1], device=attention.device)
    is_linked = (starts[:, None] <= positions) & (positions < ends[:, None])
    share = (attention * is_linked).sum(dim=1).clamp(min=1e-9)
    return -(share.log() * (starts < ends)).sum()
