"""Recording a forward and backward pass once for each shape of batch, and replaying it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from mtkit.neural.recording import Recorder
from mtkit.neural.training.batching import Batch

MAX_RECORDINGS = 200  # Each holds some megabytes. The rarer shapes that come later are launched as usual.

# From a batch and the weight of each token to the loss. It adds to gradients that stay where they are.
Pass = Callable[[Batch, Tensor], Tensor]


class _Recording(NamedTuple):
    batch: Batch
    replay: Callable[[], Tensor]


class Replayer:
    """A replay computes just what the pass itself would, dropout included, so resuming stays exact."""

    def __init__(self, device: torch.device) -> None:
        self._recorder: Recorder | None = Recorder(device)
        self._weight = torch.zeros((), device=device)
        self._seen: set[torch.Size] = set()
        self.recordings: dict[torch.Size, _Recording] = {}

    def run(self, one_pass: Pass, batch: Batch, weight: float) -> Tensor:
        """For a batch on a grid. The loss holds until the next call."""
        self._weight.fill_(weight)
        shape = batch.source.is_pad.shape
        # The first pass of a shape may fill caches or compile, which cannot be recorded.
        is_due = shape in self._seen and shape not in self.recordings and len(self.recordings) < MAX_RECORDINGS
        if is_due and self._recorder and (self.recordings or self._has_room()):
            own = batch.mapped(torch.clone)
            self.recordings[shape] = _Recording(own, self._recorder.record(lambda: one_pass(own, self._weight)))
        if recording := self.recordings.get(shape):
            for read, given in zip(_tensors(recording.batch), _tensors(batch), strict=True):
                read.copy_(given)
            return recording.replay()
        loss = one_pass(batch, self._weight)
        self._seen.add(shape)
        return loss

    def _has_room(self) -> bool:
        """Recordings hold as much memory again as a pass takes, and validation cannot borrow it."""
        device = self._weight.device
        return torch.cuda.mem_get_info(device)[0] >= 2 * torch.cuda.memory_reserved(device)

    def gives_up(self) -> bool:
        """Free the recordings' memory, and make no more. False if that was done before."""
        was_on, self._recorder = self._recorder is not None, None
        self.recordings.clear()
        return was_on


def _tensors(batch: Batch) -> Iterator[Tensor]:
    return (part for part in (*batch.source, *batch.target, batch.gold, batch.links) if isinstance(part, Tensor))
