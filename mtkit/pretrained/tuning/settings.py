"""How to fine-tune, and the defaults that fit a model and a corpus. Importing this does not load torch."""

import math
from typing import NamedTuple

METHODS = ("full", "lora")
# A step changes a layer's weights by about this share of their size. One absolute rate cannot serve all families:
# T5's weights are ten times as large as Marian's.
RATES = {"full": 1e-3, "lora": 2e-2}
ORIGINAL_SHARE = 0.4
FEWEST_UPDATES, MOST_EPOCHS = 150, 8
BYTES_TO_TRAIN_A_WEIGHT = 16  # itself, its gradient and Adam's two moments
FEWEST_PAIRS_FOR_FULL = 50_000
MOST_WEIGHTS_ON_CPU = 200_000_000
SHARE_OF_GPU = 0.5  # The rest is for activations.


class TuningSettings(NamedTuple):
    """None stands for "not given"."""

    method: str | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    batch_tokens: int | None = None
    original_share: float | None = None
    seed: int = 1
    context: int | None = None  # earlier source sentences; the pairs are then documents


def default_method(weights: int, pairs: int, gpu_bytes: int | None) -> str:
    """LoRA is quicker and forgets less. Training all weights pays only with many pairs, and needs the memory."""
    most = MOST_WEIGHTS_ON_CPU if gpu_bytes is None else SHARE_OF_GPU * gpu_bytes / BYTES_TO_TRAIN_A_WEIGHT
    return "full" if weights <= most and pairs >= FEWEST_PAIRS_FOR_FULL else "lora"


def default_batch_tokens(tokens: int) -> int:
    """It grows with the root of the corpus: a small one needs many updates more than it needs exact ones."""
    return int(min(max(1.5 * math.sqrt(tokens), 256), 4096))


def default_epochs(batches: int) -> int:
    return min(math.ceil(FEWEST_UPDATES / batches), MOST_EPOCHS)
