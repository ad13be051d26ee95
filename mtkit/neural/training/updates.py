"""One update of a network. Only in float16 does anything here read a value back from a GPU."""

import gc
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from mtkit.neural.compiling import Compiler
from mtkit.neural.devices import attention_for_sentences
from mtkit.neural.fast.twins import add_fast_twins
from mtkit.neural.network import Network
from mtkit.neural.recording import can_record
from mtkit.neural.torch_internals import scale_all, zero_all
from mtkit.neural.training.batching import Batch
from mtkit.neural.training.corpus import Corpus
from mtkit.neural.training.feeding import Feeder
from mtkit.neural.training.guiding import link_loss, watching_links
from mtkit.neural.training.loss import Objective, output_gradients
from mtkit.neural.training.noise import Noise
from mtkit.neural.training.optimizer import Optimizer, gradients_of
from mtkit.neural.training.precision import Precision
from mtkit.neural.training.replaying import Replayer
from mtkit.neural.training.settings import TrainingSettings
from mtkit.neural.training.team import Team
from mtkit.streams import report, warn


class Updater:
    def __init__(
        self, network: Network, corpus: Corpus, start_symbol: int, settings: TrainingSettings, team: Team,
        noise: Noise | None = None,
    ) -> None:
        self._corpus, self._settings, self._team = corpus, settings, team
        self.precision = Precision(settings.precision, team.device)
        # The CPU's kernels have no float16, and its range is too narrow for Muon's products.
        self.network = network if self.precision.is_scaled else add_fast_twins(network)
        muon_dtype = torch.float32 if self.precision.is_scaled else self.precision.dtype
        self.optimizer = Optimizer(network, settings, muon_dtype)
        copies = 2 if settings.r_drop else 1
        self.feeder = Feeder(corpus, start_symbol, team, settings.accumulate, copies, settings.seed, noise)
        self._parameters = list(network.parameters())
        team.copy_leaders(self._parameters)
        self._compiler = Compiler(team.device)
        self._compiler.take_layers(network)
        self.replayer: Replayer | None = None
        if can_record(network) and not self.precision.is_scaled:  # A recording would fix the scale.
            self.replayer, self.feeder.uses_grids = Replayer(team.device), True
            for parameter in self._parameters:
                parameter.grad = torch.zeros_like(parameter)

    def update(self, number: int, pairs: np.ndarray, rate: float) -> tuple[Tensor, int]:
        """Learn from these pairs; return this process's share of their summed loss, and all their target tokens.

        The pairs are dealt out among the processes and their micro-batches, and each part's gradient is divided by
        the tokens of all of them, so the update is the same however it is split.
        """
        starts = self._corpus.target.starts
        tokens = int((starts[pairs + 1] - starts[pairs]).sum())
        while True:
            loss = self._own_gradients(number, pairs, tokens)
            self._team.sum_gradients(self._parameters)
            if not self.precision.is_scaled or self._unscaled():
                break
        if self._settings.clip_norm:
            torch.nn.utils.clip_grad_norm_(self._parameters, self._settings.clip_norm)
        self.optimizer.step(rate)
        self.precision.after_update(number)
        self._clear_gradients()
        return loss, tokens

    def _own_gradients(self, number: int, pairs: np.ndarray, tokens: int) -> Tensor:
        """What runs out of memory is done again in smaller parts, and what fails compiled is done again plain."""
        while True:
            try:
                return self._accumulated(number, self.feeder.micro_batches(number, pairs), tokens)
            except torch.OutOfMemoryError:
                if not (self.replayer and self.replayer.gives_up()):
                    if not self.feeder.cut_finer(pairs):
                        raise
                    report(f"{self._team.device} ran out of memory, so it makes each update in "
                           f"{self.feeder.parts} parts")
            except Exception as error:
                if not self._compiler.gives_up(error):
                    raise
            # Only here, outside the handler, does nothing hold the failed pass's tensors any more.
            self._clear_gradients()
            gc.collect()
            torch.cuda.empty_cache()

    def _clear_gradients(self) -> None:
        if self.replayer is None:
            self.network.zero_grad()
        else:
            zero_all(gradients_of(self._parameters))

    def _accumulated(self, number: int, batches: Iterable[tuple[int, Batch]], tokens: int) -> Tensor:
        loss = torch.zeros((), device=self._team.device)
        for part, batch in batches:
            # Seeded afresh, so that a checkpoint needs no random state.
            seed_torch(self._team.device, self._settings.seed, number, part)
            if self.replayer is None:
                loss += self._backpropagate(batch, 1 / tokens)
            else:
                loss += self.replayer.run(self._backpropagate, batch, 1 / tokens)
        return loss

    def _backpropagate(self, batch: Batch, weight: float | Tensor) -> Tensor:
        network, settings, copies = self.network, self._settings, self.feeder.copies
        # float16 needs its scale before the first gradient is rounded. Other types take it afterwards, on less data.
        scale = self.precision.scale * float(weight) / copies if self.precision.is_scaled else None
        attention = attention_for_sentences(self._team.device)
        with self.precision.autocast(), attention, watching_links(network, batch) as guides:
            hidden, gold = self._hidden_and_gold(batch, copies)
            objective = Objective(settings.label_smoothing, settings.r_drop)
            loss, *gradients = output_gradients(network, hidden, gold, objective, scale)
        outputs = [hidden, network.output_weight, network.output_bias]
        if scale is None:
            gradients = [gradient.to(output.dtype).mul_(weight / copies)
                         for gradient, output in zip(gradients, outputs, strict=True)]
        for guide in guides:
            outputs.append(link_loss(guide, network.settings.heads, batch))
            gradients.append(outputs[-1].new_ones(()) * (guide.weight * (scale or weight / copies)))
        torch.autograd.backward(outputs, gradients)
        return loss / copies

    def _hidden_and_gold(self, batch: Batch, copies: int) -> tuple[Tensor, Tensor]:
        """With the copies of each token next to each other."""
        hidden, gold = self.network(batch.source, batch.target), batch.gold
        hidden, gold = (values.unflatten(0, (copies, -1)).transpose(0, 1).flatten(0, 1) for values in (hidden, gold))
        return hidden, gold

    def _unscaled(self) -> bool:
        """False if the gradients overflowed, and must be made again. The whole team sees the same ones."""
        gradients = [parameter.grad for parameter in self._parameters if parameter.grad is not None]
        if torch.nn.utils.get_total_norm(gradients).isfinite():
            scale_all(gradients, 1 / self.precision.scale)
            return True
        self.network.zero_grad()
        self.precision.after_overflow()
        if not self.precision.is_scaled and self._team.leads:
            warn("float16 overflows at any loss scale, so training goes on in float32")
        return False


def seed_torch(device: torch.device, *numbers: int) -> None:
    generator = torch.cuda.default_generators[device.index] if device.type == "cuda" else torch.default_generator
    generator.manual_seed(int(np.random.SeedSequence(numbers).generate_state(1)[0]))
