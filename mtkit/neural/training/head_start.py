"""First weights with which a Transformer can already translate word by word, from counts over a linked corpus.

From random weights, a network spends its first epochs finding out which pieces are alike and which translate each
other, and on a small corpus it never finds that out for the rare ones. Here instead:

- pieces with the same neighbours and links get near embeddings, by the singular vectors of their positive pointwise
  mutual information (Levy and Goldberg 2014);
- a source piece's embedding lies near those of its translations;
- attention to the source passes on what it reads unchanged (Trockman and Kolter 2023, arXiv:2305.09828), and all else
  starts small. The output layer shares the embeddings, so attending to a piece then writes it or its translation;
- that attention prefers source pieces that are like the piece just written, and near its position;
- in the first layers, two heads of self-attention look at a piece and its neighbours.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from mtkit.neural.architectures.transformer import Block, SelfAttention, SourceAttention, Transformer
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.sinusoids import sinusoid_table, table_length
from mtkit.neural.training.corpus import Corpus, joined_ranges

MOST_TOKENS = 2_000_000  # that are counted
RANDOM_SHARE = 0.7  # beside 1 for the singular vectors; it keeps near synonyms apart
TRANSLATION_SHARE = 0.6  # in the embedding of a piece that only sources have
BRANCH_SCALE = 0.3
COPYING_GAIN = 1.2  # of the values and of the output, each
MATCHING_GAIN = 0.8  # of the queries and of the keys, each
NEIGHBOUR_GAIN = 1.8  # likewise
NEIGHBOUR_LAYERS = 2
QUIET_SCALE = 0.3  # of embeddings, in the dimensions from which those heads read positions
WIDEST_LINK = 16  # pieces; a wider range spans words that have nothing to do with the target


class Counts(NamedTuple):
    """A sparse table of how often two ids go together."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @staticmethod
    def of(rows: np.ndarray, columns: np.ndarray, weights: np.ndarray | None = None) -> "Counts":
        keys, inverse = np.unique(rows << 32 | columns, return_inverse=True)
        return Counts(keys >> 32, keys & 0xFFFFFFFF, np.bincount(inverse, weights))

    def transposed(self) -> "Counts":
        return Counts(self.columns, self.rows, self.values)

    def association(self) -> "Counts":
        """max(0, log p(column | row) / p(column)), with the column's count ** 0.75, and less for rare events."""
        rows, columns, values = self
        usual = np.bincount(columns, values) ** 0.75
        information = np.log(values / np.bincount(rows, values)[rows] / usual[columns] * usual.sum())
        return Counts(rows, columns, information.clip(min=0) * values / (values + 2))

    def matrix(self, size: int) -> Tensor:
        places, values = torch.from_numpy(np.stack(self[:2])), torch.from_numpy(self.values).float()
        with torch.sparse.check_sparse_tensor_invariants(False):  # Torch 2.11 warns if only the call says so.
            return torch.sparse_coo_tensor(places, values, (size, size))


@torch.no_grad()
def give_head_start(network: Transformer, corpus: Corpus) -> None:
    _embed_by_counts(network, corpus)
    for block in network.modules():
        if isinstance(block, Block):
            block.output.weight.mul_(BRANCH_SCALE)
    for layer in network.decoder:
        _match_and_copy(layer.source_attention, network.settings.width)
    for layers, offsets in ((network.encoder, (-1, 1)), (network.decoder, (-1, -2))):
        for attention in (layer.self_attention for layer in list(layers)[:NEIGHBOUR_LAYERS]):
            if isinstance(attention, SelfAttention):
                _look_at_neighbours(attention, network.settings, offsets)


def _match_and_copy(attention: SourceAttention, width: int) -> None:
    matching, copying = MATCHING_GAIN * _rotation(width), COPYING_GAIN * _rotation(width)
    attention.query.weight.copy_(matching)
    attention.key_value.weight.copy_(torch.cat([matching, copying]))
    attention.output.weight.copy_(copying.T)


def _look_at_neighbours(attention: SelfAttention, settings: NetworkSettings, offsets: Sequence[int]) -> None:
    """A key is its own position's sinusoids, and a query those of the position so far away, by the angle-sum rules."""
    if not (waves := _quickest_waves(settings)):
        return
    sines, cosines = (torch.eye(settings.width)[dimensions] for dimensions in waves)
    queries, keys, _ = attention.query_key_value.weight.view(3, settings.heads, -1, settings.width)
    for head, offset in enumerate(offsets):
        at_offset = torch.from_numpy(sinusoid_table(table_length(1), settings.width)[abs(offset)].copy())
        sine, cosine = math.copysign(1, offset) * at_offset[waves[0], None], at_offset[waves[1], None]
        queries[head] = NEIGHBOUR_GAIN * torch.cat([cosine * sines + sine * cosines, cosine * cosines - sine * sines])
        keys[head] = NEIGHBOUR_GAIN * torch.cat([sines, cosines])


def _quickest_waves(settings: NetworkSettings) -> list[slice]:
    """The dimensions of their sines and of their cosines, as many as one head reads. None if no head can be spared."""
    count, is_odd = divmod(settings.width // settings.heads, 2)
    half = settings.width // 2
    return [] if is_odd or settings.heads < 4 else [slice(0, count), slice(half, half + count)]


def _embed_by_counts(network: Transformer, corpus: Corpus) -> None:
    size, width = network.embeddings.shape
    pairs = np.arange(0, len(corpus.target.starts) - 1, -(-len(corpus.target.ids) // MOST_TOKENS))
    if corpus.source.ids.ndim > 1:  # Factors and roles follow each piece.
        corpus = corpus._replace(source=corpus.source._replace(ids=corpus.source.ids[:, 0]))
    source, target, links = corpus.source.take(pairs)[0], corpus.target.take(pairs)[0], _linked_ids(corpus, pairs)
    in_source, in_target = (np.bincount(ids, minlength=size) for ids in (source, target))

    vectors = normalize(_singular_vectors(np.concatenate([source, target]), links, size, width)
                        + RANDOM_SHARE * network.embeddings)
    # In proportion to p(target | source) p(source | target), so that common words do not draw every piece near.
    translations = links._replace(values=links.values**2 / (in_target[links.columns] + 1)).matrix(size) @ vectors
    shares = TRANSLATION_SHARE * torch.from_numpy(in_source / np.maximum(in_source + in_target, 1)).float()
    vectors = torch.lerp(vectors, normalize(translations), shares[:, None])
    for dimensions in _quickest_waves(network.settings):
        vectors[:, dimensions] *= QUIET_SCALE
    for table in (network.embeddings, network.target_embeddings, network.output_embeddings):
        if table is not None:
            table.copy_(normalize(vectors[: len(table)]))
    network.output_bias.copy_(torch.from_numpy(np.log((in_target + 1) / in_target.mean())[: len(network.output_bias)]))


def _linked_ids(corpus: Corpus, pairs: np.ndarray) -> Counts:
    """Each target piece shares a count of one among the source pieces of its range."""
    assert corpus.links is not None
    places, lengths = corpus.target.places(pairs)
    starts, ends = corpus.links[places].astype(np.int64).T
    sizes = np.where(ends - starts <= WIDEST_LINK, ends - starts, 0)
    sources = joined_ranges(corpus.source.starts[pairs].repeat(lengths) + starts, sizes)
    targets = corpus.target.ids[places].astype(np.int64).repeat(sizes)
    return Counts.of(corpus.source.ids[sources].astype(np.int64), targets, 1 / sizes.repeat(sizes))


def _singular_vectors(text: np.ndarray, links: Counts, size: int, width: int) -> Tensor:
    """(size, width) unit vectors, turned at random so that every dimension carries as much."""
    neighbours = Counts.of(text[1:], text[:-1])
    both_ways = Counts.of(*map(np.concatenate, zip(links, links.transposed(), strict=True)))
    tables = [counts.association().matrix(size) for counts in (neighbours, neighbours.transposed(), both_ways)]
    vectors, values, _ = torch.svd_lowrank(torch.cat(tables, dim=1).coalesce(), min(width + 1, size), niter=3)
    vectors = (vectors * values**0.25)[:, 1:]  # The first says only how common a piece is.
    return normalize(pad(vectors, (0, width - vectors.shape[1])), eps=1e-4) @ _rotation(width)


def _rotation(width: int) -> Tensor:
    return torch.linalg.qr(torch.randn(width, width)).Q
