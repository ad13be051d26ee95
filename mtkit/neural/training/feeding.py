"""Cutting a process's share of an update into micro-batches, and having them ready before a GPU asks for them."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch

from mtkit.neural.training.batching import Batch, make_batch
from mtkit.neural.training.corpus import Corpus
from mtkit.neural.training.grids import on_grid
from mtkit.neural.training.noise import Noise
from mtkit.neural.training.team import Team

_HOST = torch.device("cpu")

Parts = list[tuple[int, Batch]]  # each with its number among the parts of all processes


class Feeder:
    def __init__(
        self, corpus: Corpus, start_symbol: int, team: Team, parts: int, copies: int, seed: int, noise: Noise | None
    ) -> None:
        """Each micro-batch holds so many `copies` of its pairs."""
        self.parts, self.copies, self.prefetches = parts, copies, team.device.type == "cuda"
        self._corpus, self._start_symbol, self._team, self._seed = corpus, start_symbol, team, seed
        self._noise, self.uses_grids = noise, False
        self._thread = ThreadPoolExecutor(1)
        self._ahead: dict[int, Future[Parts]] = {}

    def prefetch(self, update: int, pairs: np.ndarray) -> None:
        """The main thread is busy enough launching kernels. On a CPU, another thread would only compete with it."""
        if self.prefetches:
            self._ahead[update] = self._thread.submit(self._on_host, update, pairs, self.parts)

    def micro_batches(self, update: int, pairs: np.ndarray) -> Iterator[tuple[int, Batch]]:
        ready = self._ahead.pop(update, None)
        for number, batch in ready.result() if ready else self._on_host(update, pairs, self.parts):
            yield number, batch.mapped(lambda tensor: tensor.to(self._team.device, non_blocking=True))

    def cut_finer(self, pairs: np.ndarray) -> bool:
        """From now on. False if these pairs already come one at a time."""
        if self.parts >= len(pairs[self._team.rank :: self._team.size]):
            return False
        self.parts += (self.parts + 1) // 2
        self._ahead.clear()
        return True

    def _on_host(self, update: int, pairs: np.ndarray, parts: int) -> Parts:
        team, seed = self._team, int(np.random.SeedSequence([self._seed, update]).generate_state(1)[0])
        shares = {number: pairs[number :: parts * team.size]
                  for number in range(team.rank, min(parts * team.size, len(pairs)), team.size)}
        batches = (make_batch(self._corpus, np.tile(share, self.copies), self._start_symbol, _HOST, seed, self._noise)
                   for share in shares.values())
        if self.uses_grids:
            batches = (on_grid(batch, self.copies) for batch in batches)
        return list(zip(shares, map(self._pinned, batches), strict=True))

    def _pinned(self, batch: Batch) -> Batch:
        """A copy from pageable memory would wait for the GPU to finish the previous batch."""
        if self._team.device.type != "cuda":
            return batch
        with torch.cuda.device(self._team.device):  # A new thread would open the first GPU.
            return batch.mapped(torch.Tensor.pin_memory)
