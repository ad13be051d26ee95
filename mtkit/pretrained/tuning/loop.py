"""The training loop, which can stop and resume at any update. It has no dropout, which only slows so short a run."""

import math
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from mtkit.neural.devices import has_fast_bfloat16
from mtkit.neural.model_directory import read_tensors, write_tensors
from mtkit.neural.training.interruption import Interruption
from mtkit.pretrained.tuning.examples import Example
from mtkit.pretrained.tuning.methods import Trained
from mtkit.pretrained.tuning.output_layer import skipping_unlikely_pieces
from mtkit.streams import Progress, Unfinished, UserError, report

WARMUP_SHARE = 0.08
CLIP_NORM = 1.0
SECONDS_BETWEEN_SAVES = 600

Batch = list[Example]
Loss = Callable[[Any, Batch, torch.device], Tensor]


def autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bfloat16(device))


def batches_of(examples: Sequence[Example], batch_tokens: int, draws: random.Random) -> list[Batch]:
    """In random order. The pairs of a batch are alike in length, so that little of it is padding."""
    batches: list[Batch] = [[]]
    shuffled, longest = draws.sample(examples, len(examples)), 0
    for example in sorted(shuffled, key=lambda each: (len(each.lead) + len(each.target), len(each.source))):
        longest = max(longest, example.length)
        if batches[-1] and (len(batches[-1]) + 1) * longest > batch_tokens:
            batches.append([])
            longest = example.length
        batches[-1].append(example)
    return draws.sample(batches, len(batches))


def train(
    network: Any, trained: Sequence[Trained], batches: Sequence[Batch], loss_of: Loss, rate: float, checkpoint: Path,
    interruption: Interruption,
) -> None:
    """An update for each batch. The rate rises and then falls to zero."""
    parameters = [each.parameter for each in trained]
    device = parameters[0].device
    optimizer = torch.optim.Adam([{"params": [each]} for each in parameters], betas=(0.9, 0.98), fused=True)
    first, saved_at = _resume(checkpoint, optimizer, parameters), time.monotonic()
    warmup = math.ceil(WARMUP_SHARE * len(batches))
    with Progress("training", len(batches), "updates") as progress, \
            skipping_unlikely_pieces(network.get_output_embeddings()):
        progress.advance(first)
        for update in range(first, len(batches)):
            if interruption.requested or time.monotonic() - saved_at >= SECONDS_BETWEEN_SAVES:
                _save(checkpoint, optimizer, parameters, update)
                saved_at = time.monotonic()
            if interruption.requested:
                raise Unfinished(f"stopped and saved at update {update:,}; the same command continues")
            share = min((update + 1) / warmup, (len(batches) - update) / (len(batches) - warmup + 1))
            for group, each in zip(optimizer.param_groups, trained, strict=True):
                group["lr"] = rate * share * each.scale
            with autocast(device):
                loss = loss_of(network, batches[update], device)
            loss.backward()
            if not torch.nn.utils.clip_grad_norm_(parameters, CLIP_NORM).isfinite():
                raise UserError(f"the loss is not finite at update {update + 1:,}; give --learning-rate below {rate:g}")
            optimizer.step()
            optimizer.zero_grad()
            progress.advance()
    _save(checkpoint, None, parameters, len(batches))  # A run that is stopped from here on need not train again.


def _save(path: Path, optimizer: torch.optim.Optimizer | None, parameters: Sequence[Tensor], updates: int) -> None:
    tensors = {"updates": torch.tensor(updates)}
    for number, each in enumerate(parameters):
        state = optimizer.state[each] if optimizer else {}
        tensors |= {f"{number}.{name}": value for name, value in {"weights": each, **state}.items()}
    write_tensors(path, tensors)


def _resume(path: Path, optimizer: torch.optim.Optimizer, parameters: Sequence[Tensor]) -> int:
    """Returns how many updates are done."""
    if not path.exists():
        return 0
    tensors = read_tensors(path)
    updates = int(tensors.pop("updates"))
    for key, value in tensors.items():
        number, _, name = key.partition(".")
        each = parameters[int(number)]
        if name == "weights":
            each.data.copy_(value)
        else:
            optimizer.state[each][name] = value.to(each.device, copy=True)
    report(f"resuming after update {updates:,}")
    return updates
