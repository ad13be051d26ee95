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


def make_batch(corpus: Corpus, pairs: np.ndarray, start_symbol: int, device: torch.device, seed: int = 0) -> Batch:
    """In a corpus with links, the seed chooses hints and random copies."""
    places, lengths = corpus.target.places(pairs)
    gold, source, links = corpus.target.ids[places].astype(np.int64), corpus.source.take(pairs), None
    if corpus.links is not None:
        linked = Sources(*source, corpus.links[places].astype(np.int64))
        if corpus.hints:
            linked = with_hints(linked, corpus, pairs, lengths, seed)
        if corpus.word_parts:
            linked, gold = with_random_copies(linked, gold, lengths, pairs, corpus.word_parts, seed)
        source, links = (linked.ids, linked.lengths), to_device(linked.links, device)
    inputs = np.roll(gold, 1)
    inputs[lengths.cumsum() - lengths] = start_symbol
    target = Sentences.packed(inputs, lengths, device)
    return Batch(Sentences.packed(*source, device), target, to_device(gold, device), links)
