"""Guided alignment: a loss that teaches two layers of a Transformer to attend where word links point.

    loss = -sum over linked target pieces t of log(sum over the source pieces s linked to t of a[t, s])

`a` is the layer's attention averaged over its heads, which is what a search reads its links from. Chen et al. (2016),
arXiv:1607.01628, spread the target evenly over the links; here any of them will do, since a link between words does not
say which pieces correspond. A head gets gradient in proportion to its share of that sum, so the others stay free. But
a piece that is itself among its linked pieces was copied from there. Only that link then counts, or a network would
lose its place in a long name.

The last layer follows the links of the piece that comes next. The first follows those of the piece just written, which
tells the layers between how far the translation has come. A small corpus teaches that slowly, and phrases get repeated.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from mtkit.neural.architectures.layers import padding_bias, split_heads
from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.network import Network
from mtkit.neural.training.batching import Batch

NEXT_WEIGHT, LAST_WEIGHT = 0.3, 0.15  # beside the translation's cross-entropy


class Guide(NamedTuple):
    """One guided layer in one pass."""

    weight: float
    pieces: Tensor  # (target tokens,)
    links: Tensor  # (target tokens, 2), of those pieces
    seen: list[Tensor]  # The pass adds the layer's queries, and then its keys and values.


@contextmanager
def watching_links(network: Network, batch: Batch) -> Iterator[list[Guide]]:
    """No guides for a batch without links."""
    if batch.links is None:
        yield []
        return
    assert isinstance(network, Transformer)
    guides = {0: Guide(LAST_WEIGHT, batch.target.ids, batch.links.roll(1, dims=0), [])}  # An end symbol has no links.
    guides[network.settings.link_layer] = Guide(NEXT_WEIGHT, batch.gold, batch.links, [])
    with ExitStack() as hooks:
        for layer, guide in guides.items():
            block = network.decoder[layer].source_attention
            for part in (block.query, block.key_value):
                hooks.enter_context(part.register_forward_hook(partial(_keep, guide.seen)))
        yield list(guides.values())


def _keep(seen: list[Tensor], _layer: object, _inputs: object, outputs: Tensor) -> None:
    seen.append(outputs)


def link_loss(guide: Guide, heads: int, batch: Batch) -> Tensor:
    source, target = batch.source, batch.target
    queries, memory = guide.seen[-2:]  # A compiled pass that failed may have left some too.
    queries = split_heads(target.pad(queries[: len(target.ids)].float()), heads)
    keys = split_heads(source.pad(memory[: len(source.ids), : memory.shape[1] // 2].float()), heads)
    scores = queries @ keys.mT * keys.shape[3] ** -0.5 + padding_bias(source)[:, None]
    attention = target.unpad(scores.softmax(dim=-1).mean(dim=1))  # (target tokens, longest source)
    is_linked = _linked_positions(guide, batch)
    share = (attention * is_linked).sum(dim=1).clamp(min=1e-9)
    return -(share.log() * is_linked.any(dim=1)).sum()


def _linked_positions(guide: Guide, batch: Batch) -> Tensor:
    """(target tokens, longest source)"""
    source, target, (starts, ends) = batch.source, batch.target, guide.links.split(1, dim=1)
    positions = torch.arange(source.is_pad.shape[1], device=starts.device)
    is_linked = (starts <= positions) & (positions < ends)
    ids = source.pad(source.ids.view(len(source.ids), -1)[:, :1])[:, :, 0]  # Factors and roles follow each piece.
    is_copied = is_linked & (ids[target.slots // target.is_pad.shape[1]] == guide.pieces[:, None])
    return torch.where(is_copied.any(dim=1, keepdim=True), is_copied, is_linked)
