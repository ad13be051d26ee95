"""Teaching only what sets a translation apart from its twin's.

    Sie ist Ärztin in Kiel.      The pieces of "Sie" and "Ärztin" are learnt.
    Er ist Arzt in Kiel.         Those of "ist" and "in Kiel." keep the original's probabilities.

Plain tuning would also learn the wording of these few sentences, and lose quality on all others. The second part of the
loss is that of Khayrallah et al. (2018), W18-2705, over the original's likeliest pieces and one class for the rest.
"""

from collections.abc import Sequence
from typing import Any

import torch
from rapidfuzz.distance import Indel
from torch import Tensor

from mtkit.neural.training.interruption import Interruption
from mtkit.pretrained.tuning.examples import IGNORED, Aim, Example, logits_and_gold
from mtkit.pretrained.tuning.loop import Batch, autocast
from mtkit.streams import Progress

LIKELIEST = 16
SMALLEST_REST = 1e-6


def differing_places(target: Sequence[int], twin: Sequence[int]) -> list[int]:
    """Where the twin has more, as "Lehrer in" has beside "Lehrer", the next piece is the one that decides."""
    blocks = [block for block in Indel.opcodes(target, twin) if block.tag != "equal"]
    spans = [range(block.src_start, block.src_end) for block in blocks]
    edges = {edge for span in spans if span for edge in (span.start, span.stop)}
    return sorted({place for span in spans for place in span or [span.start] * (span.start not in edges)})


@torch.no_grad()
def with_aims(
    network: Any, batches: Sequence[Batch], device: torch.device, interruption: Interruption
) -> list[Example]:
    """Call it before training, while the network is still the original."""
    examples: list[Example] = []
    with Progress("asking the original", len(batches), "batches") as progress:
        for batch in batches:
            interruption.stop_if_requested()
            with autocast(device):
                logits, gold = logits_and_gold(network, batch, device)
            likeliest = logits[gold != IGNORED].float().softmax(dim=1).topk(min(LIKELIEST, logits.shape[2]))
            sizes = [len(example.target) for example in batch]
            aims = map(Aim, likeliest.indices.cpu().split(sizes), likeliest.values.cpu().split(sizes))
            examples += map(_aiming, batch, aims)
            progress.advance()
    return examples


def twin_loss(network: Any, batch: Batch, device: torch.device) -> Tensor:
    """The cross-entropy of the network's probabilities against the aims."""
    logits, gold = logits_and_gold(network, batch, device)
    ids, wanted = (torch.cat(parts).to(device) for parts in zip(*(each.aim for each in batch if each.aim), strict=True))
    scores = logits[gold != IGNORED].log_softmax(dim=1, dtype=torch.float32).gather(1, ids)
    is_listed = wanted > 0
    rest, wanted_rest = (1 - (each * is_listed).sum(dim=1) for each in (scores.exp(), wanted))
    return -((wanted * scores).sum(dim=1) + wanted_rest * rest.clamp(min=SMALLEST_REST).log()).mean()


def _aiming(example: Example, aim: Aim) -> Example:
    """At the original's probabilities, but at the target's own piece where that differs from the twin's."""
    places = differing_places(example.target, example.twin)
    aim.ids[places, 0] = torch.tensor(example.target)[places]
    aim.probabilities[places] = 0
    aim.probabilities[places, 0] = 1
    return example._replace(aim=aim)
