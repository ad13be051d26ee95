"""A local chat model's network, which writes replies and scores them in batches."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from threading import Lock

import torch

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.neural.devices import choose_device, running_on, tune_process
from mtkit.neural.search.budget import Budget
from mtkit.neural.search.tasks import batches
from mtkit.pretrained.chat.exchange import THINKING_ROOM, Fault, Question, Reply
from mtkit.pretrained.chat.precision import load_network
from mtkit.pretrained.chat.template import ChatTemplate
from mtkit.pretrained.chat.writing import Row, padded, write
from mtkit.pretrained.loading import import_transformers
from mtkit.streams import Progress

BATCH_BUDGET = {"cpu": 8_000, "cuda": 16_000}  # padded tokens of prompts and replies
MOST_SCORED = {"cpu": 1_000, "cuda": 4_000}  # padded tokens, each of which may get a row of logits
UNSTATED_CONTEXT = 32_768  # tokens


class ChatNetwork:
    def __init__(self, folder: Path, template: ChatTemplate, load: LoadOptions) -> None:
        tune_process(load.threads)
        self._template, self._device = template, choose_device(load.device)
        self._network = network = load_network(folder, self._device, load)
        own_ends = network.generation_config.eos_token_id
        ends = [template.end_of_turn, template.tokenizer.eos_token_id, *torch.tensor(own_ends or []).view(-1).tolist()]
        self._ends = [end for end in dict.fromkeys(ends) if end is not None]
        # A model's own settings are for conversation. A penalty on repeats would hold even for words to be copied.
        network.generation_config = import_transformers().GenerationConfig(eos_token_id=self._ends,
                                                                           pad_token_id=self._ends[0])
        self._context = getattr(network.config.get_text_config(), "max_position_embeddings", UNSTATED_CONTEXT)
        self._writing, self._scoring = Budget(), Budget()
        self._running = Lock()  # Some networks keep a cache on themselves while they write.

    def replies(self, questions: Sequence[Question], options: SearchOptions) -> list[Reply]:
        prompts = [self._template.prompt_ids(question.messages) for question in questions]
        replies = {number: Reply("", Fault.NO_ROOM) for number, prompt in enumerate(prompts)
                   if len(prompt) >= self._context}

        def write_the_rest() -> None:
            waiting = [number for number in range(len(prompts)) if number not in replies]
            lengths = [len(prompts[number]) + questions[number].room for number in waiting]
            for batch in batches(lengths, self._writing.share_of(BATCH_BUDGET[self._device.type]), options.batch_size):
                numbers = [waiting[index] for index in batch]
                written = self._write([prompts[i] for i in numbers], [questions[i] for i in numbers], options.top_k)
                replies.update(zip(numbers, written, strict=True))
                progress.advance(len(batch))

        with Progress("asking the model", len(prompts) - len(replies), "sentences") as progress:
            self._writing.fitted(write_the_rest)
        return [replies[number] for number in range(len(prompts))]

    def score(self, pairs: Sequence[tuple[list[int], list[int]]], options: SearchOptions) -> list[float]:
        """The log probability of each reply after its prompt."""
        return self._scoring.fitted(lambda: self._score(pairs, options))

    def has_room_for(self, tokens: int) -> bool:
        return tokens <= self._context

    def _score(self, pairs: Sequence[tuple[list[int], list[int]]], options: SearchOptions) -> list[float]:
        totals, lengths = [0.0] * len(pairs), [len(prompt) + len(reply) for prompt, reply in pairs]
        accepted = inspect.signature(self._network.forward).parameters
        for batch in batches(lengths, self._scoring.share_of(MOST_SCORED[self._device.type]), options.batch_size):
            ids, mask = padded([[*pairs[number][0], *pairs[number][1][:-1]] for number in batch], self._ends[0],
                               self._device)
            wanted = {"position_ids": (mask.cumsum(dim=1) - 1).clamp(min=0),
                      "logits_to_keep": max(len(pairs[number][1]) for number in batch)}
            with self._running, running_on(self._device, "float32"):
                logits = self._network(input_ids=ids, attention_mask=mask, use_cache=False,
                                       **{name: value for name, value in wanted.items() if name in accepted}).logits
                for number, row in zip(batch, logits, strict=True):
                    reply = torch.tensor(pairs[number][1], device=self._device)
                    log_probabilities = row[-len(reply) :].float().log_softmax(dim=1)
                    totals[number] = log_probabilities.gather(1, reply[:, None]).sum().item()
        return totals

    def _write(self, prompts: list[list[int]], questions: list[Question], top_k: int | None) -> list[Reply]:
        extra, most = THINKING_ROOM * self._template.may_think, self._context - max(map(len, prompts))
        rows = [Row(question, prompt, min(question.room + extra, most), top_k, self._ends)
                for question, prompt in zip(questions, prompts, strict=True)]
        with self._running, running_on(self._device, "float32"):
            write(self._network, rows, self._ends[0])
        return [Reply(self._template.text(row.ids), row.fault) if row.fault else
                Reply(self._template.text(row.ids[:-1]), None, row.log_probability, len(row.ids)) for row in rows]
