"""What to train and how. Importing this does not load torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class TrainingSettings:
    """`defaults.fitted` replaces some of these defaults by those that suit a corpus and a network."""

    optimizer: str = "muon"
    learning_rate: float = 0.0
    warmup: int | None = None  # updates; None is a share of the run
    decay: str = "linear"  # or "inverse-sqrt"
    weight_decay: float = 0.1
    dropout: float = 0.1
    subword_dropout: float = 0.0
    word_dropout: float = 0.0
    label_smoothing: float = 0.1
    r_drop: float = 0.0
    clip_norm: float = 1.0
    update_tokens: int = 0  # of all processes together
    accumulate: int = 1  # The fewest parts in which a process makes its share of an update.
    precision: str = "auto"
    seed: int = 1

    max_updates: int = 0
    max_epochs: int = 0
    max_minutes: float = 0.0
    validate_every: int = 0  # updates; 0 is each tenth of the run
    patience: int = 5
    average: int = 3


@dataclass(frozen=True)
class Job:
    bitext: Sequence[str]
    dev: Sequence[str]
    output: Path
    codes: Path | None = None
    init: Path | None = None
    links: str | None = None  # a file
    hints: str | None = None  # the target language
    max_length: int = 256
    max_vocabulary: int | None = None
    preset: str | None = None  # None is the one that suits the corpus and the device.
    network: Mapping[str, Any] = field(default_factory=dict)  # the fields of NetworkSettings that were given
    training: Mapping[str, Any] = field(default_factory=dict)  # and those of TrainingSettings
    device: str = "auto"
    threads: int = 1  # for encoding the corpus
    metric: str = "bleu"  # of validation
    tensorboard: str | None = None  # a folder
    tags: Sequence[str] = ()
    target_languages: Sequence[str] = ()
    language_temperature: float = 5.0
    context: int = 0
    context_sides: str | None = None  # "both" or "source"
    factors: bool = False
    # If given, only the embeddings of these ids are trained. Adam would push all the rest the same way at every update.
    trained_ids: Sequence[int] | None = None
    sets_aside: bool = False  # whether a run in `output` that cannot be resumed is renamed, rather than an error
