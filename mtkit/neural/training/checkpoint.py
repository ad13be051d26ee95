"""What a run keeps in its output folder beside the model, so that the same command can resume it.

    log.jsonl                         metrics, a JSON object a line
    checkpoint/state.safetensors      weights, optimiser and `History`: one file, so it is replaced whole or not at all
    checkpoint/update-N.safetensors   the weights at the latest validations, for averaging
"""

import dataclasses
import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from mtkit.neural.model_directory import CODES, MANIFEST, VOCABULARY, WEIGHTS, read_tensors, write_tensors
from mtkit.streams import UserError

FORMAT_VERSION = 1
LOG = "log.jsonl"
NOT_OURS_TO_REPLACE = (MANIFEST, WEIGHTS, VOCABULARY, LOG, "moses.ini", "system.toml")


class Validation(NamedTuple):
    update: int
    seconds: float
    bleu: float
    loss: float

    @property
    def merit(self) -> tuple[float, float]:
        """The loss decides while BLEU is still zero."""
        return self.bleu, -self.loss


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

    def validations_without_gain(self) -> int:
        """How many validations have passed since the last one with the best BLEU or the best loss so far."""
        if not self.validations:
            return 0
        bleus, losses = [each.bleu for each in self.validations], [each.loss for each in self.validations]
        return len(bleus) - 1 - max(bleus.index(max(bleus)), losses.index(min(losses)))


class RunFolder:
    def __init__(self, output: Path) -> None:
        self.output, self._folder = output, output / "checkpoint"
        self._state = self._folder / "state.safetensors"

    @contextmanager
    def claimed(self, codes: Path | None = None) -> Iterator[None]:
        """Create the folder, keep other runs out of it, and clear away what a killed one left."""
        self._refuse_to_overwrite(codes)
        made = [folder for folder in (self._folder, self.output) if not folder.exists()]
        self._folder.mkdir(parents=True, exist_ok=True)
        with open(self._folder / "lock", "a") as lock:
            with suppress(OSError):  # Some cluster file systems have no locks.
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise UserError(f"another train-nmt is using {self.output}; let it end, or stop it") from None
            for partial in [*self._folder.glob(".*.partial"), *self.output.glob(f".{WEIGHTS}.*.partial")]:
                partial.unlink()
            try:
                yield
            finally:
                if made and not (self.output / LOG).exists():  # Training never began, so leave nothing behind.
                    with suppress(OSError):
                        os.unlink(lock.name)
                        for folder in made:
                            folder.rmdir()

    def resume(self, fresh: History, tensors: Mapping[str, Tensor]) -> History:
        """Fill `tensors` from the checkpoint and return its history, or return `fresh` if there is none."""
        if not self._state.exists():
            return fresh
        stored = read_tensors(self._state)
        content = json.loads(stored["history"].numpy().tobytes())
        if content.pop("format_version") != FORMAT_VERSION:
            raise UserError(f"{self._state} is from another version of mtkit; go on with --init and a new --output")
        history = History(**content)
        history.validations = [Validation(*each) for each in history.validations]
        history.published = history.published and Validation(*history.published)
        self._require_same_run(history, fresh)
        with torch.no_grad():
            for name, tensor in tensors.items():
                tensor.copy_(stored[name])
        return history

    def save(self, history: History, tensors: Mapping[str, Tensor], snapshots: int) -> None:
        """Keep the weights of the last `snapshots` validations too."""
        history.log_bytes = (self.output / LOG).stat().st_size
        content = json.dumps({"format_version": FORMAT_VERSION, **dataclasses.asdict(history)})
        write_tensors(self._state, {**tensors, "history": torch.tensor(list(content.encode()), dtype=torch.uint8)})
        wanted = self.snapshots(history, snapshots)
        for path in self._folder.glob("update-*.safetensors"):
            if path not in wanted:
                path.unlink()

    def snapshot(self, update: int) -> Path:
        return self._folder / f"update-{update}.safetensors"

    def snapshots(self, history: History, count: int) -> list[Path]:
        paths = [self.snapshot(each.update) for each in history.validations[::-1][:count]]
        return [path for path in paths if path.exists()]

    def rewind_log(self, history: History) -> None:
        """Drop the lines about updates that were lost and will be made again."""
        with open(self.output / LOG, "ab") as file:
            file.truncate(min(history.log_bytes, os.fstat(file.fileno()).st_size))

    def log(self, event: str, **values: Any) -> None:
        try:
            with open(self.output / LOG, "a", encoding="utf-8") as file:
                file.write(json.dumps({"event": event, **values}) + "\n")
        except OSError as error:
            error.filename = str(self.output / LOG)
            raise

    def _refuse_to_overwrite(self, codes: Path | None) -> None:
        names = [name for name in NOT_OURS_TO_REPLACE if (self.output / name).exists()]
        if codes and (self.output / CODES).exists() and not codes.samefile(self.output / CODES):
            names.append(CODES)
        if names and not (self._folder / "lock").exists() and not self._state.exists():
            raise UserError(
                f"{self.output} holds {names[0]} but no checkpoint to resume, so it will not be overwritten; "
                "choose another --output (--init trains an existing model further)"
            )

    def _require_same_run(self, stored: History, fresh: History) -> None:
        differences = [f"other {name}" for name, digest in fresh.inputs.items() if stored.inputs.get(name) != digest]
        differences += [
            f"{name} {stored.settings.get(name) or 'unset'} (now {value or 'unset'})"
            for name, value in fresh.settings.items()
            if stored.settings.get(name) != value
        ]
        if differences:
            raise UserError(
                f"the run in {self.output} was started with {', '.join(differences)}; "
                "repeat its command to resume it, or choose another --output"
            )
