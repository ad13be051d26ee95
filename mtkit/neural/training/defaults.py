"""The size of network and the settings that suit a corpus. The number of processes never has a say."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mtkit.neural.network_settings import PRESETS, NetworkSettings
from mtkit.neural.training.schedule import MAX_WARMUP_UPDATES
from mtkit.neural.training.settings import TrainingSettings

# These were chosen on Multi30k with the tiny Transformer, and scale from there.
REFERENCE_TOKENS = 400_000
REFERENCE_WIDTH = 128
REFERENCE_EPOCHS = 6
REFERENCE_UPDATE_TOKENS = 2048
REFERENCE_RATES = {"muon": 8e-3, "adam": 4e-3}
REFERENCE_PERPLEXITY = 500
MOST_VARIETY = 1.8  # News and debates have more. This keeps 30,000 pairs of them within 45 minutes of one core.
NARROW_UPDATE_TOKENS = 8192  # at most, below the width of `base`
MIN_UPDATES = 200
MAX_EPOCHS = 40

# Vaswani et al. (2017), arXiv:1706.03762, sections 5 and 6.1.
PAPER_UPDATE_TOKENS = 25_000
PAPER_UPDATES = {"base": 100_000, "big": 300_000}
PAPER_AVERAGE = 5  # of base. Big's 20 checkpoints lay ten minutes apart, far closer than validations do here.
PAPER_BIG_DROPOUT = 0.3  # with 4.5 million pairs; with 36 million it had the usual 0.1

# In target tokens, of which a pair has about 25.
TOKENS_FOR_BASE = 5_000_000
TOKENS_FOR_PAPER = 25_000_000
TOKENS_FOR_BIG = 250_000_000
TOKENS_FOR_LIGHT_DROPOUT = 500_000_000
GPU_BYTES_FOR = {"base": 5 << 30, "big": 20 << 30}

_LIMITS = {"max_updates", "max_epochs", "max_minutes"}


class Work(NamedTuple):
    tokens: int  # on the target side of an epoch
    shape: NetworkSettings
    fine_tuning: bool = False
    sentences: int = 1  # in each source, with its context
    variety: float = 1.0


def variety_of(target_ids: np.ndarray) -> float:
    """The perplexity of the target's pieces taken one by one, as a multiple of that of image captions.

    Varied text has fewer examples of each thing to learn, so it is learnt best in more passes and smaller updates.
    """
    counts = np.bincount(target_ids[:: 1 + len(target_ids) // 10**7])
    shares = counts[counts > 0] / counts.sum()
    return min(max(math.exp(-(shares * np.log(shares)).sum()) / REFERENCE_PERPLEXITY, 1.0), MOST_VARIETY)


def preset_for(tokens: int, gpu_bytes: int) -> str:
    """A CPU, which has 0 bytes here, would take months over anything but `tiny`."""
    if tokens >= TOKENS_FOR_BIG and gpu_bytes >= GPU_BYTES_FOR["big"]:
        return "big"
    return "base" if tokens >= TOKENS_FOR_BASE and gpu_bytes >= GPU_BYTES_FOR["base"] else "tiny"


def suits_paper(work: Work) -> bool:
    """Whether the run is like those of the Transformer's paper."""
    is_large = work.shape.width >= PRESETS["base"]["width"] and work.tokens >= TOKENS_FOR_PAPER
    return is_large and work.shape.architecture == "transformer" and not work.fine_tuning


def fitted(given: Mapping[str, Any], work: Work, follows_paper: bool) -> TrainingSettings:
    """Fill in what was not given. One limit that is given takes the place of all that would be fitted."""
    defaults = _from_paper(given, work) if follows_paper else _scaled(given, work)
    if _LIMITS & given.keys():
        defaults = {name: value for name, value in defaults.items() if name not in _LIMITS}
    return TrainingSettings(**{**defaults, **given})


def _scaled(given: Mapping[str, Any], work: Work) -> dict[str, Any]:
    size, breadth = work.tokens / REFERENCE_TOKENS, max(1.0, work.shape.width / REFERENCE_WIDTH)
    most = NARROW_UPDATE_TOKENS if work.shape.width < PRESETS["base"]["width"] else PAPER_UPDATE_TOKENS
    doublings = round(math.log2(size / work.variety) / 2)
    tokens = int(min(max(REFERENCE_UPDATE_TOKENS * 2**doublings, 512), most)) * work.sentences
    # Weights that Adam trained, as imported ones are, adapt better under Adam.
    optimizer = given.get("optimizer", "adam" if work.fine_tuning else "muon")
    rate = REFERENCE_RATES[optimizer] / breadth * (0.1 if work.fine_tuning else 1)
    epochs = max(REFERENCE_EPOCHS * work.variety * size ** (-1 / 3), 4) * (1 if work.fine_tuning else breadth**0.5)
    updates_in_epoch = math.ceil(work.tokens * work.sentences / given.get("update_tokens", tokens))
    epochs = max(round(min(epochs, MAX_EPOCHS)), math.ceil(MIN_UPDATES / updates_in_epoch))
    return {"optimizer": optimizer, "learning_rate": rate, "update_tokens": tokens, "max_epochs": epochs}


def _from_paper(given: Mapping[str, Any], work: Work) -> dict[str, Any]:
    is_big = work.shape.width >= PRESETS["big"]["width"]
    settings: dict[str, Any] = {"update_tokens": PAPER_UPDATE_TOKENS * work.sentences, "max_epochs": MAX_EPOCHS}
    settings |= {"max_updates": PAPER_UPDATES["big" if is_big else "base"], "average": PAPER_AVERAGE}
    if is_big and work.tokens < TOKENS_FOR_LIGHT_DROPOUT:
        settings["dropout"] = PAPER_BIG_DROPOUT
    if given.get("optimizer") == "muon":  # The paper's rates are Adam's.
        return _scaled(given, work) | settings
    rate = (work.shape.width * MAX_WARMUP_UPDATES) ** -0.5
    return settings | {"optimizer": "adam", "learning_rate": rate, "decay": "inverse-sqrt", "weight_decay": 0.0}
