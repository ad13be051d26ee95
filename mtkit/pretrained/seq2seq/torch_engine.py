"""The engine that runs a pretrained model in mtkit's own search, for required terms and for sampling."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.neural.devices import choose_device, moved, running_on, tune_process
from mtkit.neural.fast.products import with_fast_products
from mtkit.neural.search.adjusters import Adjuster, Beam, LengthLimits, Strategy
from mtkit.neural.search.beam import BeamSearch
from mtkit.neural.search.best_first import BestFirst
from mtkit.neural.search.budget import Budget
from mtkit.neural.search.guards import LoopGuard, RunGuard
from mtkit.neural.search.predictor import Prediction
from mtkit.neural.search.sampling import Sampling
from mtkit.neural.search.tasks import Found, Task, batches
from mtkit.neural.search.terms import Boundaries, Terms
from mtkit.neural.search.torch_predictor import TorchPredictor
from mtkit.neural.vocabulary import NeuralVocabulary
from mtkit.pretrained.loading import load_model
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.engine import MOST_SCORED, IdPair, Output, beam_width, encoder_ids, on_sentence
from mtkit.pretrained.seq2seq.families import Frame
from mtkit.pretrained.seq2seq.link_layer import link_layer
from mtkit.pretrained.seq2seq.stepping import SteppingModel, output_layer

BATCH_BUDGET = {"cpu": 3_000, "cuda": 20_000}  # padded source pieces in a batch, times the beam
BEAM_FOR_TERMS = 8
AVOID_WEIGHT = 2.0  # Such a model is surer of its own word than a small network is.

Result = TypeVar("Result")


class Barring(Adjuster):
    def __init__(self, barred: list[int]) -> None:
        self._barred = barred

    def bar(self, beam: Beam, prediction: Prediction) -> None:
        prediction.log_probabilities[:, :, self._barred] = -np.inf


class TorchEngine:
    def __init__(self, model: Description, load: LoadOptions) -> None:
        tune_process(load.threads)
        self._model, self._device, self._precision = model, choose_device(load.device), load.precision
        # Only the plain implementation of attention gives its weights.
        network = load_model(model.folder, "AutoModelForSeq2SeqLM", dtype=torch.float32, attn_implementation="eager")
        with_fast_products(network)
        if is_halved := load.precision == "bfloat16":
            _halve_linear_layers(network)
        self._network = moved(network, self._device, can_halve=not is_halved)
        with running_on(self._device, self._precision):
            self._output_layer = output_layer(self._network)
        self._searching, self._forcing = Budget(), Budget()

    def search(
        self, tasks: Sequence[Task], frame: Frame, options: SearchOptions, bars_unknown: bool = False
    ) -> list[list[Output]]:
        """Either all the tasks have terms, or none has."""
        beam = options.nbest if options.sample else beam_width(options)
        if tasks[0].forms:  # A narrower beam cannot hold both a hypothesis that has begun a term and its rivals.
            beam = max(beam_width(options), BEAM_FOR_TERMS)
        lengths = [len(frame.source) + max(len(task.inputs), len(task.forms)) for task in tasks]
        found: dict[int, list[Found]] = {}

        def search_all() -> None:
            most = self._searching.share_of(BATCH_BUDGET[self._device.type]) // beam
            with running_on(self._device, self._precision):
                for batch in batches(lengths, most, options.batch_size):
                    search = self._start([tasks[number] for number in batch], frame, beam, options, bars_unknown)
                    found.update(zip(batch, search.run(), strict=True))

        def merit(one: Found) -> float:
            length = len(frame.target) + len(one.ids) + 1
            return (one.log_probability + one.guidance) / length**options.length_penalty

        self._searching.fitted(search_all)
        ranked = [sorted(found[number], key=merit, reverse=True)[: options.nbest] for number in range(len(tasks))]
        chosen = [(task, one.ids) for task, of_task in zip(tasks, ranked, strict=True) for one in of_task]
        pairs = [(encoder_ids(task), ids) for task, ids in chosen]
        weights = self.attend(pairs, frame, options) if options.links else []
        attention = (rows[:, : len(task.source) - 1] for rows, (task, _) in zip(weights, chosen, strict=False))
        return [[Output(one.ids, one.log_probability, next(attention, None), one.forms, one.guidance)
                 for one in of_task] for of_task in ranked]

    def score(self, pairs: Sequence[IdPair], frame: Frame, options: SearchOptions) -> list[float]:
        def total(output: Any, row: int, pair: IdPair) -> float:
            expected = torch.tensor([*pair[1], self._model.end], device=self._device)
            logits = output.logits[row, len(frame.target) : len(frame.target) + len(expected)].float()
            return logits.log_softmax(dim=1).gather(1, expected[:, None]).sum().item()

        return self._forcing.fitted(lambda: self._forced(pairs, frame, options, total, with_attention=False))

    def attend(self, pairs: Sequence[IdPair], frame: Frame, options: SearchOptions) -> list[np.ndarray]:
        def weights(output: Any, row: int, pair: IdPair) -> np.ndarray:
            of_heads = output.cross_attentions[self._link_layer][row]
            return on_sentence(of_heads.float().mean(dim=0).cpu().numpy(), frame, *pair)

        return self._forcing.fitted(lambda: self._forced(pairs, frame, options, weights, with_attention=True))

    def _start(
        self, tasks: list[Task], frame: Frame, beam: int, options: SearchOptions, bars_unknown: bool
    ) -> BeamSearch:
        model, has_terms = self._model, bool(tasks[0].forms)
        stepping = SteppingModel(self._network, model, frame)
        symbols = NeuralVocabulary([], {"start": stepping.start_id, "end": model.end, "unknown": model.target.unknown})
        predictor = TorchPredictor([(stepping, self._output_layer)], [task.inputs for task in tasks], beam,
                                   max(task.max_length for task in tasks) + 1, with_attention=has_terms)
        strategy: Strategy
        if has_terms:
            strategy = Terms(tasks, symbols, self._boundaries, AVOID_WEIGHT)
        else:
            strategy = Sampling(tasks, beam, options) if options.sample else BestFirst(len(tasks), options.beam_margin)
        adjusters: list[Adjuster] = [LengthLimits(), Barring(model.barred(bars_unknown))]
        adjusters += [LoopGuard(tasks)] * any(task.word_pieces for task in tasks)
        adjusters += [RunGuard(tasks)] * any(task.barred_runs for task in tasks)
        return BeamSearch(Beam(predictor, tasks, beam, symbols), strategy, adjusters)

    def _forced(
        self, pairs: Sequence[IdPair], frame: Frame, options: SearchOptions,
        read: Callable[[Any, int, IdPair], Result], with_attention: bool,
    ) -> list[Result]:
        """What is read for each pair, from the model's output for a batch and the pair's row in that."""
        results: dict[int, Result] = {}
        sizes = [max(len(frame.source) + len(source), len(target) + 2) for source, target in pairs]
        for batch in batches(sizes, self._forcing.share_of(MOST_SCORED[self._device.type]), options.batch_size):
            sources = [[*frame.source, *pairs[number][0]] for number in batch]
            targets = [[self._model.start, *frame.target, *pairs[number][1]] for number in batch]
            with running_on(self._device, self._precision):
                output = self._network(
                    input_ids=self._padded(sources, self._model.padding), use_cache=False,
                    attention_mask=self._padded([[1] * len(source) for source in sources], 0),
                    decoder_input_ids=self._padded(targets, self._model.padding), output_attentions=with_attention,
                )
                results |= {number: read(output, row, pairs[number]) for row, number in enumerate(batch)}
        return [results[number] for number in range(len(pairs))]

    def _padded(self, rows: Sequence[Sequence[int]], padding: int) -> Tensor:
        return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=padding).to(self._device)

    @cached_property
    def _link_layer(self) -> int:
        return link_layer(self._network, self._model)

    @cached_property
    def _boundaries(self) -> Boundaries:
        pieces = self._model.target.pieces
        extends = np.array([piece[:1].isalnum() for piece in pieces])
        extends[self._model.target.unknown] = True
        return Boundaries(np.zeros(len(pieces), bool), extends)


def _halve_linear_layers(network: Any) -> None:
    """They then take half the memory, and autocast need not cast them at each step. Embeddings may share the last."""
    for module in network.modules():
        if isinstance(module, torch.nn.Linear) and module is not network.get_output_embeddings():
            module.bfloat16()
