"""What to adapt a system to, and how. Light enough for `--help` to import."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from mtkit.align.aligner import Aligner
    from mtkit.pretrained.files import Pair

Pairs = Sequence[tuple[str, str]]


class Texts(NamedTuple):
    train: Pairs
    dev: Pairs
    mono: Sequence[str] = ()  # more target text


@dataclass(frozen=True)
class Settings:
    """None leaves the choice to the kind of model."""

    original_share: float | None = None  # of the original's weights in the result
    method: str | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    batch_tokens: int | None = None
    replay: int | None = None  # how many made-up pairs of the old domain
    context: int | None = None  # earlier source sentences to read; the pairs are then documents
    twins: bool | None = None  # whether to learn only what differs between pairs that are nearly the same
    dev_pairs: int = 300
    keep_adapted: bool = False  # even if it does not beat the original on those
    seed: int = 1
    tokenized: bool = False


class Resources(NamedTuple):
    threads: int
    device: str
    max_memory: int


class Task(NamedTuple):
    """One model of a system, with all that its adaptation may need."""

    model: Path
    texts: Texts  # as the model reads and writes them
    languages: "Pair"
    aligner: Callable[[], "Aligner"]  # that knows the new pairs
    old_aligner: "Aligner | None"  # if it is for this model's languages and order of words
    weights: Mapping[str, Sequence[float]]  # those that the system has in place of the model's
    work: Path  # a folder for this model alone, which an interrupted run may have left
    settings: Settings
    resources: Resources
