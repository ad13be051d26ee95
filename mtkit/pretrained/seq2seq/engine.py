"""What the decoder of a pretrained model asks of the engine that runs it. No torch here."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, cast

import numpy as np

from mtkit.decoding.options import SearchOptions
from mtkit.neural.search.tasks import Form, Task
from mtkit.pretrained.seq2seq.families import Frame

DEFAULT_BEAM = 4  # as OPUS-MT and T5 are published
MOST_PIECES = 200  # A longer sentence is translated in parts.
MOST_SCORED = {"cpu": 500, "cuda": 4_000}  # padded pieces, each of which gets a row of logits

IdPair = tuple[Sequence[int], Sequence[int]]  # a source with its end symbol, and a target without


class Output(NamedTuple):
    ids: Sequence[int]  # without the frame and the end symbol
    log_probability: float
    attention: np.ndarray | None = None  # (pieces, source pieces), when the decoder reads each piece
    forms: Sequence[int] = ()  # as in Found
    guidance: float = 0.0


class WithForms(NamedTuple):
    output: Output
    forms: Sequence[Form] = ()  # those that `output.forms` counts


class Engine(Protocol):
    def search(
        self, tasks: Sequence[Task], frame: Frame, options: SearchOptions, bars_unknown: bool = False
    ) -> list[list[Output]]:
        """At least one translation for each task, and up to `options.nbest`, the best first."""

    def score(self, pairs: Sequence[IdPair], frame: Frame, options: SearchOptions) -> list[float]:
        """The log probability of each target and its end symbol."""

    def attend(self, pairs: Sequence[IdPair], frame: Frame, options: SearchOptions) -> list[np.ndarray]:
        """As `Output.attention`."""


def beam_width(options: SearchOptions) -> int:
    return max(options.beam or DEFAULT_BEAM, options.nbest)


def encoder_ids(task: Task) -> Sequence[int]:
    """The sentence and any context. Only mtkit's own networks have several symbols at a position."""
    return cast(Sequence[int], task.inputs)


def length_limit(source_length: int) -> int:
    return 3 * source_length + 32


def on_sentence(attention: np.ndarray, frame: Frame, source: Sequence[int], target: Sequence[int]) -> np.ndarray:
    """From the weights at each step of the decoder, on all that the encoder read."""
    first, left = len(frame.target) + 1, len(frame.source)
    rows = attention[first : first + len(target), left : left + len(source) - 1]
    if len(rows) < len(target):  # A search that met its limit never read its last piece.
        rows = np.pad(rows, ((0, len(target) - len(rows)), (0, 0)))
    return rows
