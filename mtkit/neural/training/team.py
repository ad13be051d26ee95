"""The processes that train together under torchrun. Without it, the team is this process alone."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor, distributed

from mtkit.neural.devices import choose_device
from mtkit.neural.training.optimizer import gradients_of
from mtkit.streams import Unfinished, UserError

_AT_WORK, _DONE, _STOPPED, _FAILED = range(4)


class Team(NamedTuple):
    """Its numbers travel as CPU tensors, through gloo, so exchanging them never waits for a GPU."""

    device: torch.device
    rank: int = 0
    size: int = 1
    gpu_bytes: int = 0  # of the smallest of its GPUs

    @property
    def leads(self) -> bool:
        """Whether this is the process that encodes, validates, reports and writes."""
        return self.rank == 0

    def highest(self, values: Sequence[float]) -> list[float]:
        return self._combined(values, "MAX")

    def summed(self, values: Sequence[float]) -> list[float]:
        return self._combined(values, "SUM")

    def from_leader(self, values: Sequence[float]) -> list[float]:
        return self.summed(values if self.leads else [0.0] * len(values))

    def meet(self) -> None:
        self.summed([0])

    def wait_for_leader(self, work: Callable[[Callable[[], None]], None]) -> None:
        """The leader alone does the work, and calls its argument now and then, or the others would time out."""
        if not self.leads:
            while (state := self.from_leader([0])[0]) == _AT_WORK:
                pass
            if state != _DONE:
                raise (Unfinished if state == _STOPPED else UserError)("the first process has stopped, and says why")
            return

        def announce(state: int = _AT_WORK) -> None:
            self.from_leader([state])

        try:
            work(announce)
        except (UserError, OSError) as error:
            announce(_STOPPED if isinstance(error, Unfinished) else _FAILED)
            raise
        announce(_DONE)

    def copy_leaders(self, tensors: Sequence[Tensor]) -> None:
        for tensor in tensors if self.size > 1 else ():
            distributed.broadcast(tensor.detach(), 0)

    def sum_gradients(self, parameters: Sequence[Tensor]) -> None:
        """In one exchange after the backward pass. Until then a process is alone, so it can redo what failed."""
        if self.size == 1:
            return
        gradients = gradients_of(parameters)
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        distributed.all_reduce(flat)
        # In place, since a recorded pass writes to these tensors.
        parts = [gradient.view(-1) for gradient in gradients]
        torch.split_with_sizes_copy(flat, list(map(len, parts)), out=parts)
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = gradient

    def _combined(self, values: Sequence[float], operation: str) -> list[float]:
        if self.size == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.float64)
        distributed.all_reduce(tensor, getattr(distributed.ReduceOp, operation))
        return tensor.tolist()


@contextmanager
def join_team(device_name: str) -> Iterator[Team]:
    device, gpu_bytes = choose_device(device_name), 0
    # Some clusters set WORLD_SIZE for every job; only a launcher also gives each process its RANK.
    size = int(os.environ.get("WORLD_SIZE", 1)) if "RANK" in os.environ else 1
    if device.type == "cuda":
        if device.index is None:
            device = choose_device(f"cuda:{os.environ.get('LOCAL_RANK', 0) if size > 1 else 0}")
        torch.cuda.set_device(device)
        gpu_bytes = torch.cuda.get_device_properties(device).total_memory
    if size == 1:
        yield Team(device, gpu_bytes=gpu_bytes)
        return
    distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    try:
        team = Team(device, distributed.get_rank(), size)
        yield team._replace(gpu_bytes=-int(team.highest([-gpu_bytes])[0]))
    finally:
        distributed.destroy_process_group()
