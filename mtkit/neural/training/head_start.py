"""First weights with which a Transformer can already translate word by word, from counts over a linked corpus.

From random weights, a network spends its first epochs finding out which pieces are alike and which translate each
other, and on a small corpus it never finds that out for the rare ones. Here instead:

- pieces with the same neighbours and links get near embeddings, by the singular vectors of their positive pointwise
  mutual information (Levy and Goldberg 2014);
- a source piece's embedding lies near those of its translations;
- attention to the source passes on what it reads unchanged (Trockman and Kolter 2023, arXiv:2305.09828), and all else
  starts small. The output layer shares the embeddings, so attending to a piece then writes it or its translation.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from mtkit.neural.architectures.transformer import Block, Transformer
from mtkit.neural.training.corpus import Corpus

MOST_TOKENS = 2_000_000  # that are counted
RANDOM_SHARE = 0.7  # beside 1 for the singular vectors; it keeps near synonyms apart
TRANSLATION_SHARE = 0.6  # in the embedding of a piece that only sources have
BRANCH_SCALE = 0.3
COPYING_GAIN = 1.2  # of the values and of the output, each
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
        return torch.sparse_coo_tensor(places, values, (size, size), check_invariants=False)


@torch.no_grad()
def give_head_start(network: Transformer, corpus: Corpus) -> None:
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
    vectors = normalize(torch.lerp(vectors, normalize(translations), shares[:, None]))
    for table in (network.embeddings, network.target_embeddings, network.output_embeddings):
        if table is not None:
            table.copy_(vectors[: len(table)])
    network.output_bias.copy_(torch.from_numpy(np.log((in_target + 1) / in_target.mean())[: len(network.output_bias)]))

    for block in network.modules():
        if isinstance(block, Block):
            block.output.weight.mul_(BRANCH_SCALE)
    for layer in network.decoder:
        rotation = COPYING_GAIN * _rotation(width)
        layer.source_attention.key_value.weight[width:] = rotation
        layer.source_attention.output.weight.copy_(rotation.T)


def _linked_ids(corpus: Corpus, pairs: np.ndarray) -> Counts:
    """Each target piece shares a count of one among the source pieces of its range."""
    assert corpus.links is not None
    places, lengths = corpus.target.places(pairs)
    starts, ends = corpus.links[places].astype(np.int64).T
    sizes = np.where(ends - starts <= WIDEST_LINK, ends - starts, 0)
    firsts = np.repeat(corpus.source.starts[pairs], lengths) + starts
    sources = np.arange(sizes.sum()) + np.repeat(firsts - (sizes.cumsum() - sizes), sizes)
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
