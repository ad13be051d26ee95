"""Writing a batch of replies with a local network, with no work spent twice or on a reply that has ended."""

from collections.abc import Sequence
from functools import partial
from os.path import commonprefix
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from mtkit.pretrained.chat.exchange import Fault, Question
from mtkit.pretrained.chat.loops import has_looped
from mtkit.pretrained.loading import import_transformers

ENDED_SHARE = 0.2  # When so many of a batch's replies have ended, the others go on alone.


class Row:
    """A reply in the making. It has its own seed and room, so its batch does not change it."""

    def __init__(self, question: Question, prompt: list[int], room: int, top_k: int | None, ends: list[int]) -> None:
        self.prompt, self.room_left, self._top_k, self._ends = prompt, room, top_k, ends
        self._temperature, self._generator = question.temperature, torch.Generator().manual_seed(question.seed)
        self.ids: list[int] = []
        self.log_probability = 0.0
        self.fault: Fault | None = Fault.CUT_OFF

    def add(self, log_probabilities: Tensor, token: int, value: float) -> None:
        """`token` is the likeliest, and `value` its log probability."""
        if self._temperature:
            token = self._drawn(log_probabilities.cpu())
            value = log_probabilities[token].item()
        self.ids.append(token)
        self.log_probability += value
        self.room_left -= 1
        if token in self._ends:
            self.room_left, self.fault = 0, None
        elif has_looped(self.ids, self.prompt):
            self.room_left, self.fault = 0, Fault.RAMBLING

    def _drawn(self, log_probabilities: Tensor) -> int:
        candidates = torch.arange(len(log_probabilities))
        if self._top_k:
            log_probabilities, candidates = log_probabilities.topk(min(self._top_k, len(candidates)))
        weights = (log_probabilities / self._temperature).softmax(dim=0)
        return int(candidates[torch.multinomial(weights, 1, generator=self._generator)])


def write(network: Any, rows: Sequence[Row], filler: int) -> None:
    transformers, window, prompts = import_transformers(), _attention_window(network), [row.prompt for row in rows]
    # The padding goes after the shared start, and would take up room in a sliding window.
    can_share = len(rows) > 1 and max(map(len, prompts)) + max(row.room_left for row in rows) <= window
    shared = len(commonprefix([prompt[:-1] for prompt in prompts])) if can_share else 0
    ids, mask = padded(prompts, filler, network.device, shared)
    cache = _read_once(network, ids[:, :shared]) if shared else None
    ended_share = ENDED_SHARE if window else 1
    while True:
        result = network.generate(
            input_ids=ids, attention_mask=mask, cache=cache, do_sample=False, return_dict_in_generate=True,
            max_new_tokens=max(row.room_left for row in rows),
            logits_processor=transformers.LogitsProcessorList([partial(_choose, rows)]),
            stopping_criteria=transformers.StoppingCriteriaList([partial(_have_ended, rows, ended_share)]))
        if not (places := [place for place, row in enumerate(rows) if row.room_left]):
            return
        rows, kept, cache = [rows[place] for place in places], torch.tensor(places, device=ids.device), result.cache
        cache.reorder_cache(kept)
        ids = result.sequences[kept]
        mask = functional.pad(mask[kept], (0, ids.shape[1] - mask.shape[1]), value=1)


def padded(rows: Sequence[list[int]], filler: int, device: torch.device, after: int = 0) -> tuple[Tensor, Tensor]:
    """After so many tokens, so that every row goes on from the last column; and the mask."""
    gaps = [max(map(len, rows)) - len(row) for row in rows]
    ids = [row[:after] + [filler] * gap + row[after:] for row, gap in zip(rows, gaps, strict=True)]
    mask = [[1] * after + [0] * gap + [1] * (len(row) - after) for row, gap in zip(rows, gaps, strict=True)]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


def _attention_window(network: Any) -> float:
    """How far back all its layers see. It is 0 if one has a state of another kind, as a recurrent layer does."""
    caches = import_transformers().cache_utils
    if not network.is_backend_compatible():  # An older design may have a window that its cache does not show.
        return 0
    layers = caches.DynamicCache(config=network.config).layers
    if not layers or not {type(layer) for layer in layers} <= {caches.DynamicLayer, caches.DynamicSlidingWindowLayer}:
        return 0
    return min(layer.sliding_window if layer.is_sliding else torch.inf for layer in layers)


def _read_once(network: Any, ids: Tensor) -> Any:
    """The cache after rows that are all the same."""
    cache = network.base_model(input_ids=ids[:1], use_cache=True).cache
    cache.batch_repeat_interleave(len(ids))
    return cache


def _choose(rows: Sequence[Row], _before: Tensor, logits: Tensor) -> Tensor:
    """Logits that leave `generate` no choice. A row that has ended repeats its last token."""
    log_probabilities = logits.float().log_softmax(dim=1)  # (batch, vocabulary)
    values, likeliest = (each.tolist() for each in log_probabilities.max(dim=1))
    for row, own, token, value in zip(rows, log_probabilities, likeliest, values, strict=True):
        if row.room_left:
            row.add(own, token, value)
    chosen = torch.tensor([row.ids[-1:] for row in rows], device=logits.device)
    return torch.full_like(logits, -torch.inf).scatter(1, chosen, 0.0)


def _have_ended(rows: Sequence[Row], share: float, ids: Tensor, _logits: Tensor) -> Tensor:
    """A stopping criterion for the whole batch."""
    return torch.full((len(rows),), sum(not row.room_left for row in rows) >= share * len(rows), device=ids.device)
