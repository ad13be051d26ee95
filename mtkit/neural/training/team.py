"""The processes that train together under torchrun. Without it, the team is this process alone."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import distributed

from mtkit.neural.devices import choose_device


class Team(NamedTuple):
    """Its numbers travel as CPU tensors, through gloo, so exchanging them never waits for a GPU."""

    device: torch.device
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        """Whether this is the process that validates, reports and writes."""
        return self.rank == 0

    def highest(self, values: Sequence[float]) -> list[float]:
        return self._combined(values, "MAX")

    def summed(self, values: Sequence[float]) -> list[float]:
        return self._combined(values, "SUM")

    def from_leader(self, values: Sequence[float]) -> list[float]:
        return self.summed(values if self.leads else [0.0] * len(values))

    def _combined(self, values: Sequence[float], operation: str) -> list[float]:
        if self.size == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.float64)
        distributed.all_reduce(tensor, getattr(distributed.ReduceOp, operation))
        return tensor.tolist()


@contextmanager
def join_team(device_name: str) -> Iterator[Team]:
    device = choose_device(device_name)
    # Some clusters set WORLD_SIZE for every job; only a launcher also gives each process its RANK.
    size = int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1
    if device.type == "cuda":
        if device.index is None:
            device = choose_device(f"cuda:{os.environ.get('LOCAL_RANK', 0) if size > 1 else 0}")
        torch.cuda.set_device(device)
    if size == 1:
        yield Team(device)
        return
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        yield Team(device, distributed.get_rank(), size)
    finally:
        distributed.destroy_process_group()
