"""How weights are optimised. Light enough for `--help` to import."""

from dataclasses import dataclass

METHODS = ("mert", "mira")


@dataclass(frozen=True)
class OptimizerSettings:
    method: str = "mert"
    threads: int = 1
    runs: int = 1  # More than one are averaged, each on its own resampling of the sentences.

    # MERT.
    restarts: int = 10
    random_directions: int = 5  # in each pass, after the axes
