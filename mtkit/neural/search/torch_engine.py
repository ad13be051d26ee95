"""The engine that runs every architecture, on any device. It is the reference for the others."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, cast

import torch

from mtkit.decoding.options import SearchOptions
from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.devices import running_on
from mtkit.neural.network import Network
from mtkit.neural.recording import can_record
from mtkit.neural.search.beam_engine import BeamEngine, StartPredictor
from mtkit.neural.search.budget import Budget
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.replayed_steps import ReplayedSteps
from mtkit.neural.search.tasks import Found, Task, batches
from mtkit.neural.search.torch_predictor import OutputLayer, Stepping, TorchPredictor

if TYPE_CHECKING:
    from mtkit.neural.search.word_model import WordModel

# Padded source tokens in a batch, times the beam.
BATCH_BUDGET = {"cpu": 8_000, "cuda": 120_000}
SHORTLIST_BUDGET = BATCH_BUDGET | {"cpu": 16_000}  # Its logits are few, so larger batches pay.
_GPU_TURN = Lock()  # Torch makes one recording at a time, and those of all searches share their memory.


class TorchEngine(BeamEngine):
    def __init__(
        self,
        networks: Sequence[Network],
        pieces: Pieces,
        precision: str = "float32",
        folder: Path = Path(),  # which holds the shortlist
        word_model: "WordModel | None" = None,
    ) -> None:
        super().__init__(pieces, folder, word_model)
        self._networks, self._precision, self._device = networks, precision, networks[0].output_bias.device
        self._budget = Budget(torch.cuda.empty_cache)  # A recording cannot draw on torch's cache.

    def search(self, tasks: Sequence[Task], options: SearchOptions) -> list[list[Found]]:
        return self._budget.fitted(functools.partial(super().search, tasks, options))

    @contextmanager
    def _running(self) -> Iterator[StartPredictor]:
        with _GPU_TURN if self._device.type == "cuda" else nullcontext(), running_on(self._device, self._precision):
            # Made anew for each call, since training changes the weights between calls.
            members = [(_stepping(network), OutputLayer.of(network)) for network in self._networks]
            yield functools.partial(TorchPredictor, members)

    def _batches(self, lengths: list[int], beam: int, options: SearchOptions, is_narrow: bool) -> Iterator[list[int]]:
        budget = SHORTLIST_BUDGET if is_narrow else BATCH_BUDGET
        return batches(lengths, self._budget.share_of(budget[self._device.type]) // beam, options.batch_size)


def _stepping(network: Network) -> Stepping:
    return ReplayedSteps(cast(Transformer, network)) if can_record(network) else network
