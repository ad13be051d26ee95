"""Which pairs make up each update. That follows from the seed and the update's number alone, so resuming is exact."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mtkit.neural.sentences import Sentences, to_device
from mtkit.neural.training.copying import with_random_copies
from mtkit.neural.training.corpus import Corpus
from mtkit.neural.training.hinting import with_hints
from mtkit.neural.training.linked_sources import Sources
from mtkit.neural.training.noise import Noise, with_cut_pieces, with_hidden_pieces


class Batch(NamedTuple):
    source: Sentences
    target: Sentences  # what the decoder reads
    gold: Tensor  # (target tokens,) what it should predict
    links: Tensor | None = None  # (target tokens, 2): the range of source positions that each of those is linked to

    def mapped(self, change: Callable[[Tensor], Tensor]) -> "Batch":
        links = None if self.links is None else change(self.links)
        return Batch(self.source.mapped(change), self.target.mapped(change), change(self.gold), links)


class Batches:
    """Pairs of similar length. A batch's pairs times its longest sentence stay within `max_tokens`."""

    def __init__(self, corpus: Corpus, max_tokens: int, seed: int, members: np.ndarray | None = None) -> None:
        """`members` are the pairs of an epoch, if not each pair once."""
        lengths = np.maximum(corpus.source.lengths(), corpus.target.lengths())
        lengths = lengths.astype(np.int16 if lengths.max() < 1 << 15 else np.int32)  # NumPy sorts 16 bits by radix.
        self._lengths, self._members = lengths if members is None else lengths[members], members
        self._seed = seed
        longest_first = np.sort(self._lengths, kind="stable")[::-1]
        self._cuts = [0]
        while (start := self._cuts[-1]) < len(longest_first):
            self._cuts.append(start + max(1, max_tokens // int(longest_first[start])))
        self._epoch = -1

    def __len__(self) -> int:
        """Batches in an epoch."""
        return len(self._cuts) - 1

    def pairs(self, update: int) -> np.ndarray:
        """The numbers of the pairs of an update, counted from 0 across epochs."""
        epoch, place = divmod(update, len(self))
        if epoch != self._epoch:
            draws = np.random.default_rng([self._seed, epoch])
            shuffled = np.arange(len(self._lengths), dtype=np.min_scalar_type(len(self._lengths)))
            draws.shuffle(shuffled)
            self._longest_first = shuffled[np.argsort(-self._lengths[shuffled], kind="stable")]
            self._order, self._epoch = draws.permutation(len(self)), epoch
        batch = self._order[place]
        chosen = self._longest_first[self._cuts[batch] : self._cuts[batch + 1]].astype(np.int64)
        return chosen if self._members is None else self._members[chosen]


def sampled_by_temperature(languages: np.ndarray, temperature: float) -> np.ndarray:
    """An epoch in which a language of n pairs has a share of n ** (1 / temperature) (Arivazhagan et al. 2019).

    The largest language is there once, and the others are repeated, so no pair is left out.
    """
    groups = [np.flatnonzero(languages == language) for language in np.unique(languages)]
    most = max(map(len, groups))
    quotas = [round(most * (len(group) / most) ** (1 / temperature)) for group in groups]
    return np.concatenate([group[np.arange(n) * len(group) // n] for group, n in zip(groups, quotas, strict=True)])


def make_batch(
    corpus: Corpus, pairs: np.ndarray, start_symbol: int, device: torch.device, seed: int = 0,
    noise: Noise | None = None,
) -> Batch:
    """The seed chooses the noise, and in a corpus with links, hints and random copies."""
    places, lengths = corpus.target.places(pairs)
    gold = corpus.target.ids[places].astype(np.int64)
    links = np.zeros((len(gold), 2), np.int64) if corpus.links is None else corpus.links[places].astype(np.int64)
    source = Sources(*corpus.source.take(pairs), links)
    if corpus.hints:
        source = with_hints(source, corpus, pairs, lengths, seed)
    if corpus.word_parts:
        source, gold = with_random_copies(source, gold, lengths, pairs, corpus.word_parts, seed)
    if noise:
        source, gold, lengths = with_cut_pieces(source, gold, lengths, pairs, noise, seed)
    inputs = np.roll(gold, 1)
    inputs[lengths.cumsum() - lengths] = start_symbol
    if noise:
        source, inputs = with_hidden_pieces(source, inputs, lengths, pairs, noise, seed)
    return Batch(Sentences.packed(source.ids, source.lengths, device), Sentences.packed(inputs, lengths, device),
                 to_device(gold, device), None if corpus.links is None else to_device(source.links, device))
