"""What a run remembers of itself, and whether a command can continue it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

UPDATE_SIZE = "--batch-tokens x --accumulate ="
_SIZE_WITH_PROCESSES = "--batch-tokens x --accumulate x processes ="
_UNLESS_STORED = {"--decay": "linear", "--subword-dropout": 0.0, "--word-dropout": 0.0}  # in a run that predates them


class Validation(NamedTuple):
    update: int
    seconds: float
    score: float  # negated if lower is better
    loss: float

    @property
    def merit(self) -> tuple[float, float]:
        """The loss decides between equal scores, as while BLEU is still zero."""
        return self.score, -self.loss


@dataclass
class History:
    inputs: dict[str, str]  # These two must be the same when the run resumes.
    settings: dict[str, Any]
    updates: int = 0
    seconds: float = 0.0
    validations: list[Validation] = field(default_factory=list)
    published: Validation | None = None  # the scores of the weights that the model directory holds
    finished_at: int | None = None
    log_bytes: int = 0
    learning: dict[str, Any] = field(default_factory=dict)  # These may change, but only updates to come feel it.
    default_preset: str = "tiny"  # the one that suited the device on which the run began
    variety: float = 1.0  # of the corpus, as the run's defaults took it
    loss_scale: float | None = None

    @property
    def size_with_processes(self) -> int | None:
        """The tokens of an update, if the run was begun by a release that multiplied them by the processes."""
        return self.settings.get(_SIZE_WITH_PROCESSES)

    def validations_without_gain(self) -> int:
        """How many validations have passed since the last one with the best score or the best loss so far."""
        if not self.validations:
            return 0
        scores, losses = [each.score for each in self.validations], [each.loss for each in self.validations]
        return len(scores) - 1 - max(scores.index(max(scores)), losses.index(min(losses)))

    def differences_from(self, fresh: "History", is_over: bool) -> list[str]:
        """Why the command that made `fresh` cannot continue this run. `is_over` says that it would add no update."""
        differences = [f"other {name}" for name, digest in fresh.inputs.items() if self.inputs.get(name) != digest]
        stored, wanted = {UPDATE_SIZE: self.size_with_processes} | self.settings, fresh.settings
        if is_over and self.learning:
            stored, wanted = stored | _UNLESS_STORED | self.learning, wanted | fresh.learning
        return differences + [
            f"{name} {stored.get(name) or 'unset'} (now {value or 'unset'})"
            for name, value in wanted.items()
            if stored.get(name) != value
        ]
