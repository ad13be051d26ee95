"""The engine for exported Transformers: plain beam search, with no torch to import."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.neural.exchange.ctranslate2_files import FOLDER, import_ctranslate2
from mtkit.neural.search.cublas import load_cublas
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.tasks import LONGEST_ECHO, Found, Task, batches, beam_width, needs_attention
from mtkit.streams import UsageError, UserError

# Padded source tokens in a batch, times the beam.
BATCH_BUDGET = {"cpu": 2_500, "cuda": 30_000}
FEATURE_SEPARATOR = "\N{HALFWIDTH FORMS LIGHT VERTICAL}"


class CTranslate2Engine:
    def __init__(self, model: Path, pieces: Pieces, load: LoadOptions) -> None:
        self._end, self._has_codes = pieces.vocabulary.end, pieces.has_codes
        self._translator = open_translator(model / FOLDER, load, "run export-model again")
        self._device = self._translator.device

    def honours(self, task: Task) -> bool:
        return not task.forms

    def search(self, tasks: Sequence[Task], options: SearchOptions) -> list[list[Found]]:
        beam, with_attention = beam_width(options), needs_attention(options, self._has_codes)
        by_limit = defaultdict(list)
        for number, task in enumerate(tasks):
            by_limit[task.max_length, task.word_pieces].append(number)
        pending: dict[int, Any] = {}
        for numbers in by_limit.values():
            lengths = [len(tasks[number].inputs) for number in numbers]
            for batch in batches(lengths, BATCH_BUDGET[self._device] // beam, options.batch_size):
                members = [numbers[index] for index in batch]
                submitted = self._submit([tasks[number] for number in members], beam, with_attention)
                pending.update(zip(members, submitted, strict=True))
        try:
            return [list(self._found(task, *pending[number])) for number, task in enumerate(tasks)]
        except RuntimeError as error:
            raise UserError(f"CTranslate2 failed ({error}); lower --batch-size, or use --engine torch") from None

    def _submit(self, tasks: list[Task], beam: int, with_attention: bool) -> list[tuple[Any, Any]]:
        """Each task's search to come, and its first step if attention is wanted."""
        translate = functools.partial(
            self._translator.translate_batch,
            [list(map(_token, task.inputs)) for task in tasks],
            asynchronous=True,
            max_input_length=0,
            return_attention=with_attention,
        )
        searches = translate(
            beam_size=beam,
            num_hypotheses=beam,  # The decoder's weights choose among them.
            length_penalty=1,
            max_decoding_length=tasks[0].max_length,
            no_repeat_ngram_size=(LONGEST_ECHO + 1) * tasks[0].word_pieces,
            return_end_token=True,
            return_scores=True,
        )
        # CTranslate2 4.9's beam search reports wrong attention for a batch's first step; its greedy search is right.
        first_steps = translate(beam_size=1, max_decoding_length=1) if with_attention else [None] * len(tasks)
        return list(zip(searches, first_steps, strict=True))

    def _found(self, task: Task, search: Any, first_step: Any) -> Iterator[Found]:
        result = search.result()
        attention = result.attention
        for number, (tokens, score) in enumerate(zip(result.hypotheses, result.scores, strict=True)):
            ids = list(map(int, tokens))
            if ids[-1] == self._end:  # One that reached the length limit has none.
                ids.pop()
            attended = []
            if first_step:
                rows = first_step.result().attention[0] + attention[number][1 : len(ids)]
                attended = np.array(rows)[:, : len(task.source) - 1].argmax(axis=1).tolist()
            yield Found(ids, score * len(tokens), attended)


def open_translator(folder: Path, load: LoadOptions, cure: str) -> Any:
    ctranslate2, (device, index) = import_ctranslate2(), device_of(load)
    ctranslate2.set_log_level(40)  # logging.ERROR: it would warn of each weight type that it converts.
    try:
        # Batches side by side use the cores better than threads within one small product.
        # A queued batch cannot be withdrawn, so a longer queue would only delay the end after Ctrl-C or SIGTERM.
        return ctranslate2.Translator(str(folder), device, device_index=index, intra_threads=1, max_queued_batches=1,
                                      inter_threads=load.threads if device == "cpu" else 1)
    except (RuntimeError, ValueError) as error:
        raise UserError(f"CTranslate2 cannot open {folder} ({error}); {cure}, or use --engine torch") from None


def _token(ids: int | Sequence[int]) -> str:
    return str(ids) if isinstance(ids, int) else FEATURE_SEPARATOR.join(map(str, ids))


def device_of(load: LoadOptions) -> tuple[str, int]:
    name, cuda_devices = load.device.lower(), import_ctranslate2().get_cuda_device_count()
    can_multiply = name != "cpu" and cuda_devices and load_cublas()
    if name == "auto":  # A user who names the GPU may have a build that needs another library.
        name = "cuda" if can_multiply else "cpu"
    if not re.fullmatch(r"cpu|cuda(:\d+)?", name):
        raise UsageError(f"--device {name} is not a device; give cpu, cuda or cuda:N")
    kind, _, index = name.partition(":")
    if kind == "cuda" and int(index or 0) >= cuda_devices:
        raise UserError(f"--device {name}: CTranslate2 finds {cuda_devices} CUDA devices; use --device cpu")
    return kind, int(index or 0)
