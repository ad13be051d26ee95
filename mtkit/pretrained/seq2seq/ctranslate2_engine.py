"""The fast engine for pretrained models: plain beam search and scoring, with no torch to import."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.neural.search.budget import Budget, OutOfGpuMemory
from mtkit.neural.search.ctranslate2_engine import device_of, open_translator
from mtkit.neural.search.tasks import LONGEST_ECHO, Task, batches
from mtkit.pretrained.seq2seq.cache import cached
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.engine import MOST_SCORED, IdPair, Output, beam_width, encoder_ids, on_sentence
from mtkit.pretrained.seq2seq.families import Frame
from mtkit.pretrained.seq2seq.trimming import is_trimmed
from mtkit.streams import UserError

BATCH_BUDGET = {"cpu": 8_000, "cuda": 30_000}  # padded source pieces in a batch, times the beam
# Packing the weights for MKL doubles the time to load them, and saves a fourteenth of each sentence's.
FEWEST_TO_PACK = 16


class CTranslate2Engine:
    def __init__(self, model: Description, load: LoadOptions) -> None:
        self._model, self._load = model, load
        self._folder = cached(model.fingerprint, load.precision, partial(_convert, model, load.precision))
        self._device, _ = device_of(load)
        self._is_trimmed = is_trimmed(model.folder)
        self._searching, self._forcing = Budget(), Budget()
        self._opening = Lock()
        self._opened: Any = None

    def search(
        self, tasks: Sequence[Task], frame: Frame, options: SearchOptions, bars_unknown: bool = False
    ) -> list[list[Output]]:
        """CTranslate2 takes one length limit for a batch, so a sentence that passes its own is searched again."""
        def search(tasks: Sequence[Task], group_of: Callable[[Task], Hashable]) -> list[list[Output]]:
            return self._searching.fitted(lambda: self._search(tasks, frame, options, bars_unknown, group_of))

        results = search(tasks, lambda task: task.word_pieces)
        overlong = [number for number, (task, outputs) in enumerate(zip(tasks, results, strict=True))
                    if any(len(output.ids) > task.max_length for output in outputs)]
        again = search([tasks[number] for number in overlong], lambda task: (task.word_pieces, task.max_length))
        for number, outputs in zip(overlong, again, strict=True):
            results[number] = outputs
        return results

    def score(self, pairs: Sequence[IdPair], frame: Frame, options: SearchOptions) -> list[float]:
        results = self._forced(self._translator(len(pairs)).score_batch, *_framed(pairs, frame), options)
        return [sum(result.log_probs[len(frame.target) :]) for result in results]

    def attend(self, pairs: Sequence[IdPair], frame: Frame, options: SearchOptions) -> list[np.ndarray]:
        sources, targets = _framed(pairs, frame)
        follow = partial(self._translator(len(pairs)).translate_batch, beam_size=1, return_attention=True,
                         max_decoding_length=max(map(len, targets)) + 1, min_decoding_length=0, return_end_token=True)
        results = self._forced(follow, sources, [[*target, str(self._model.end)] for target in targets], options)
        return [on_sentence(np.array(result.attention[0]), frame, *pair)
                for result, pair in zip(results, pairs, strict=True)]

    def _translator(self, sentences: int) -> Any:
        """It is opened for the first job, whose size says whether someone is waiting for one answer."""
        with self._opening:
            if self._opened is None:
                if sentences < FEWEST_TO_PACK:
                    os.environ.setdefault("CT2_PACKED_GEMM", "0")
                self._opened = open_translator(self._folder, self._load, "delete that folder")
        return self._opened

    def _search(
        self, tasks: Sequence[Task], frame: Frame, options: SearchOptions, bars_unknown: bool,
        group_of: Callable[[Task], Hashable],
    ) -> list[list[Output]]:
        """Only tasks of one group share a batch."""
        beam, prefix = beam_width(options), _tokens(frame.target)
        barred = [[token] for token in _tokens(self._model.barred(bars_unknown))]
        groups = defaultdict(list)
        for number, task in enumerate(tasks):
            groups[group_of(task), task.barred_runs].append(number)
        pending: dict[int, Any] = {}
        most = self._searching.share_of(BATCH_BUDGET[self._device]) // beam
        with _failing_clearly(self._device):
            for numbers in groups.values():
                lengths = [len(frame.source) + len(tasks[number].inputs) for number in numbers]
                longest_first = list(batches(lengths, most, options.batch_size))[::-1]
                for batch in longest_first:  # so that threads end together
                    members = {numbers[index]: tasks[numbers[index]] for index in batch}
                    pending.update(zip(members, self._translator(len(tasks)).translate_batch(
                        [_tokens([*frame.source, *encoder_ids(task)]) for task in members.values()],
                        [prefix] * len(members) if prefix else None,
                        asynchronous=True, max_input_length=0, beam_size=beam, num_hypotheses=options.nbest,
                        length_penalty=options.length_penalty, min_decoding_length=len(prefix) + 1,
                        max_decoding_length=len(prefix) + max(task.max_length for task in members.values()),
                        no_repeat_ngram_size=(LONGEST_ECHO + 1) * tasks[numbers[0]].word_pieces,
                        suppress_sequences=[*barred, *map(_tokens, tasks[numbers[0]].barred_runs)],
                        return_end_token=True, return_scores=True, return_attention=options.links,
                        use_vmap=self._is_trimmed,
                    ), strict=True))
            return [list(self._outputs(task, frame, pending[number].result(), options))
                    for number, task in enumerate(tasks)]

    def _forced(
        self, run: Callable[..., Any], sources: list[list[str]], targets: list[list[str]], options: SearchOptions
    ) -> Any:
        most, unit = (options.batch_size, "examples") if options.batch_size else (MOST_SCORED[self._device], "tokens")

        def run_all() -> Any:
            with _failing_clearly(self._device):
                return run(sources, targets, max_input_length=0, max_batch_size=self._forcing.share_of(most),
                           batch_type=unit)

        return self._forcing.fitted(run_all)

    def _outputs(self, task: Task, frame: Frame, result: Any, options: SearchOptions) -> Iterator[Output]:
        attentions = result.attention if options.links else [None] * len(result.scores)
        for tokens, score, attention in zip(result.hypotheses, result.scores, attentions, strict=True):
            ids = list(map(int, tokens[len(frame.target) :]))
            if ids[-1] == self._model.end:  # One that reached the length limit has none.
                ids.pop()
            weights = on_sentence(np.array(attention), frame, task.source, ids) if attention else None
            yield Output(ids, score * len(tokens) ** options.length_penalty, weights)


def _convert(model: Description, quantization: str, folder: Path) -> None:
    from mtkit.pretrained.seq2seq.conversion import convert

    convert(model, quantization, folder)


def _tokens(ids: Sequence[int]) -> list[str]:
    return list(map(str, ids))


def _framed(pairs: Sequence[IdPair], frame: Frame) -> tuple[list[list[str]], list[list[str]]]:
    return ([_tokens([*frame.source, *source]) for source, _ in pairs],
            [_tokens([*frame.target, *target]) for _, target in pairs])


@contextmanager
def _failing_clearly(device: str) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if re.search("out of memory|ALLOC_FAILED", str(error)):  # in the words of CUDA and of cuBLAS
            raise OutOfGpuMemory(device) from None
        raise UserError(f"CTranslate2 failed ({error}); lower --batch-size, or use --engine torch") from None
