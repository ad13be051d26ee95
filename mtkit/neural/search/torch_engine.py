"""The engine that runs every architecture, on any device. It is the reference for the others."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import torch

from mtkit.decoding.options import SearchOptions
from mtkit.neural.network import Network
from mtkit.neural.search.beam_engine import BeamEngine, StartPredictor
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.tasks import batches
from mtkit.neural.search.torch_predictor import OutputLayer, TorchPredictor
from mtkit.streams import UserError

if TYPE_CHECKING:
    from mtkit.neural.search.word_model import WordModel

# Padded source tokens in a batch, times the beam.
BATCH_BUDGET = {"cpu": 8_000, "cuda": 30_000}
SHORTLIST_BUDGET = BATCH_BUDGET | {"cpu": 16_000}  # Its logits are few, so larger batches pay.


@contextmanager
def running_on(device: torch.device, precision: str) -> Iterator[None]:
    try:
        with torch.inference_mode(), torch.autocast(device.type, torch.bfloat16, enabled=precision == "bfloat16"):
            yield
    except torch.OutOfMemoryError:
        raise UserError(f"{device} ran out of memory; lower --batch-size") from None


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

    @contextmanager
    def _running(self) -> Iterator[StartPredictor]:
        with running_on(self._device, self._precision):
            # Made anew for each call, since training changes the weights between calls.
            yield functools.partial(TorchPredictor, [(network, OutputLayer.of(network)) for network in self._networks])

    def _batches(self, lengths: list[int], beam: int, options: SearchOptions, is_narrow: bool) -> Iterator[list[int]]:
        budget = SHORTLIST_BUDGET if is_narrow else BATCH_BUDGET
        return batches(lengths, budget[self._device.type] // beam, options.batch_size)
