"""The training loop: update, validate, save, and stop or resume at any update."""

import dataclasses
import math
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path

import torch
from torch import Tensor

from mtkit.formats.training_log import score_fields
from mtkit.metrics.metric import Metric
from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.fast.twins import add_fast_twins
from mtkit.neural.model_directory import (
    build_network,
    load_network,
    read_description,
    read_tensors,
    write_model,
    write_tensors,
)
from mtkit.neural.network import Network
from mtkit.neural.training.board import Board, require_tensorboard
from mtkit.neural.training.checkpoint import Checkpoint, RunFolder
from mtkit.neural.training.head_start import give_head_start
from mtkit.neural.training.history import Validation
from mtkit.neural.training.interruption import Interruption
from mtkit.neural.training.noise import noise_for
from mtkit.neural.training.plan import Plan
from mtkit.neural.training.preparation import Prepared, own_copy_of_codes, prepare
from mtkit.neural.training.settings import Job
from mtkit.neural.training.team import Team, join_team
from mtkit.neural.training.updates import Updater, seed_torch
from mtkit.neural.training.validation import dev_loss, dev_score, validation_metric
from mtkit.streams import Progress, Unfinished, UsageError, UserError, report
from mtkit.streams.reading import is_standard_stream

UPDATES_BETWEEN_LOG_LINES = 50
SECONDS_BETWEEN_SAVES = 600


def train(job: Job, interruption: Interruption, clock: Callable[[], float] = time.monotonic) -> None:
    """Train or resume. `clock` gives the seconds that `max_minutes` counts."""
    folder, metric = RunFolder(job.output), validation_metric(job.metric)
    if job.tensorboard:
        require_tensorboard()
    with join_team(job.device) as team, folder.claimed(job.codes) if team.leads else nullcontext():
        if team.size > 1 and any(map(is_standard_stream, [*(job.bitext or ["-"]), *job.dev])):
            raise UsageError("torchrun's processes cannot share a pipe, so name files instead")
        try:
            with own_copy_of_codes(job) as job:
                prepared = prepare(job, folder.corpus, team, interruption)
                Trainer(job, prepared, metric, team, folder, interruption, clock).run()
        except torch.OutOfMemoryError:
            raise UserError("the GPU's memory is too small for this network, even one pair at a time; free it of other "
                            "programs, or choose a smaller --preset or --max-length") from None


def _planned(job: Job, prepared: Prepared, team: Team, folder: RunFolder) -> tuple[Plan, Checkpoint | None]:
    if job.sets_aside:
        team.meet()  # All must have opened the corpus before its folder moves.
        team.wait_for_leader(lambda _: folder.make_room(lambda stored: Plan(job, prepared, team, stored).obstacles()))
    checkpoint = folder.read(quietly=not team.leads)
    plan = Plan(job, prepared, team, checkpoint.history if checkpoint else None)
    if differences := plan.obstacles():
        raise UserError(f"the run in {folder.output} was started with {', '.join(differences)}; "
                        "repeat its command to resume it, or choose another --output")
    return plan, checkpoint


class Trainer:
    """Every process takes the same path through `run`, since the team agrees on each number that steers it."""

    def __init__(
        self,
        job: Job,
        prepared: Prepared,
        metric: Metric,
        team: Team,
        folder: RunFolder,
        interruption: Interruption,
        clock: Callable[[], float],
    ) -> None:
        self.metric, self.team, self.folder = metric, team, folder
        self.interruption, self.clock = interruption, clock
        self.plan, checkpoint = _planned(job, prepared, team, folder)
        self.prepared, self.settings, self.history = self.plan.prepared, self.plan.settings, self.plan.fresh
        self.batches, self.schedule, description = self.plan.batches, self.plan.schedule, self.prepared.description

        seed_torch(torch.device("cpu"), self.settings.seed)
        self.network = build_network(description.settings, self.settings.dropout)
        if job.init:
            _inherit_weights(self.network, job.init)
        elif description.settings.guided and isinstance(self.network, Transformer) and not checkpoint:
            give_head_start(self.network, prepared.corpus)
        self.network.to(team.device)
        if job.trained_ids is not None:
            _train_only_rows(self.network, job.trained_ids)
        self.updater = Updater(self.network, prepared.corpus, description.vocabulary.start, self.settings, team,
                               noise_for(description, self.settings))
        if checkpoint:
            checkpoint.fill(self._tensors())
            self.history = dataclasses.replace(checkpoint.history, learning=self.history.learning)
            self.updater.precision.scale = self.history.loss_scale or self.updater.precision.scale

        self._board, self._board_folder = Board(), job.tensorboard if team.leads else None
        self._loss, self._tokens = torch.zeros((), device=team.device), 0  # since the last line of the log
        self._rate = 0.0
        self._logged_seconds = self._saved_seconds = self.history.seconds

    def run(self) -> None:
        if self.plan.has_finished(self.history):
            self._report(f"training had already finished, at update {self.history.updates:,}")
            return
        with self._board.opened(self._board_folder, self.history.updates):
            self._announce()
            self._train()
            self._finish()

    def _train(self) -> None:
        history = self.history
        origin, last = self.clock() - history.seconds, self.schedule.last_update
        with Progress("training", last, "updates") if self.team.leads else nullcontext() as progress:
            if progress:
                progress.advance(history.updates)
            while True:
                stop, history.seconds = self.team.highest([self.interruption.requested, self.clock() - origin])
                if stop:
                    self._save()
                    raise Unfinished(f"stopped and saved at update {history.updates:,}; the same command continues")
                previous = history.validations[-1][:2] if history.validations else (0, 0.0)
                if self.schedule.validation_due(history.updates, history.seconds, *previous):
                    self._validate()
                elif self.plan.is_over(history):
                    break
                else:
                    if history.seconds - self._saved_seconds >= SECONDS_BETWEEN_SAVES:
                        self._save()
                    self._update()
                    if progress:
                        progress.advance()

    def _update(self) -> None:
        history = self.history
        self._rate = self.schedule.learning_rate(history.updates, history.seconds)
        pairs = self.batches.pairs(history.updates)
        self.updater.feeder.prefetch(history.updates + 1, self.batches.pairs(history.updates + 1))
        loss, tokens = self.updater.update(history.updates, pairs, self._rate)
        self._loss += loss
        self._tokens += tokens
        history.updates += 1
        if history.updates % UPDATES_BETWEEN_LOG_LINES == 0:
            self._log_training()

    def _log_training(self) -> None:
        """The one place where the host waits for a GPU, and so where divergence is noticed."""
        if not self._tokens:
            return
        history, tokens = self.history, self._tokens
        with torch.no_grad():
            largest = torch.nn.utils.get_total_norm(self.network.parameters(), math.inf)
        [loss] = self.team.summed([(self._loss + 0 * largest).item()])  # NaN if any weight is not finite
        self._require_finite(loss)
        speed = round(tokens / max(history.seconds - self._logged_seconds, 1e-3))
        mean = round(loss / tokens, 6)
        self._log("train", loss=mean, learning_rate=self._rate, tokens=tokens, tokens_per_second=speed)
        self._loss, self._tokens, self._logged_seconds = torch.zeros_like(self._loss), 0, history.seconds

    def _require_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise UserError(
                f"the loss is not finite by update {self.history.updates:,}; run again with --learning-rate below "
                f"{self.settings.learning_rate:g} or a longer --warmup, which resumes from the last good checkpoint"
            )

    def _validate(self) -> None:
        self._log_training()
        scores = self._score(self.network, "validation")
        if scores:
            self.history.validations.append(scores)
            if self.team.leads and self.settings.average > 1:
                write_tensors(self.folder.snapshot(scores.update), self.network.state_dict())
            self._save()

    def _score(self, network: Network, event: str) -> Validation | None:
        """Score weights on the dev set, and make them the model if they are the best so far. None if interrupted."""
        history, score, loss = self.history, None, 0.0
        if self.team.leads:
            loss = dev_loss(network.eval(), self.prepared)
            score = dev_score(network, self.prepared, self.metric, self.interruption) if math.isfinite(loss) else None
            network.train()
        interrupted, score, loss = self.team.from_leader([score is None, score or 0.0, loss])
        self._require_finite(loss)
        if interrupted:
            return None
        scores = Validation(history.updates, history.seconds, score * self.metric.sign, loss)
        is_best = history.published is None or scores.merit > history.published.merit
        if is_best:
            history.published = scores
            if self.team.leads:
                write_model(self.folder.output, self.prepared.description, network.state_dict())
        self._log(event, loss=round(loss, 6), **score_fields(self.metric.name, score), best=is_best)
        what = "averaged weights" if event == "average" else f"update {history.updates:,}, epoch {self._epochs():.1f}"
        self._report(f"{what}: dev loss {loss:.3f}, {self.metric.name} {score:.2f}{' (best)' if is_best else ''}")
        return scores

    def _finish(self) -> None:
        history, snapshots = self.history, self.folder.snapshots(self.history, self.settings.average)
        if self.team.from_leader([len(snapshots)])[0] > 1:
            averaged = add_fast_twins(build_network(self.prepared.description.settings).to(self.team.device))
            if self.team.leads:
                averaged.load_state_dict(_mean_weights([read_tensors(path) for path in snapshots]))
            if not self._score(averaged, "average"):
                raise Unfinished("stopped before the weights were averaged; the same command continues")
        assert history.published
        early = self.schedule.share_done(history.updates, history.seconds) < 1
        score = history.published.score * self.metric.sign
        self._log("end", **score_fields(self.metric.name, score), stopped_early=early)
        history.finished_at = history.updates
        self._save()
        why = f"{self.settings.patience} validations without a gain" if early else f"{history.updates:,} updates"
        self._report(f"finished after {why}; {self.folder.output} has dev {self.metric.name} {score:.2f}")

    def _save(self) -> None:
        self._log_training()
        self._saved_seconds = self.history.seconds
        self.history.loss_scale = self.updater.precision.scale if self.updater.precision.is_scaled else None
        # A process that left early would have torchrun or srun end the one that saves.
        self.team.wait_for_leader(lambda _: self.folder.save(self.history, self._tensors(), self.settings.average))

    def _announce(self) -> None:
        history, shape, last = self.history, self.prepared.description.settings, self.schedule.last_update
        parameters = sum(parameter.numel() for parameter in self.network.parameters())
        precision = self.updater.precision.name
        if self.team.leads:
            self.folder.rewind_log(history)
        settings = dataclasses.asdict(self.settings) | {"precision": precision, "processes": self.team.size}
        settings["batch_tokens"] = self.settings.update_tokens // self.settings.accumulate
        self._log("resume" if history.updates else "start", parameters=parameters, **settings)
        self._report(
            f"{shape.architecture} of {parameters:,} parameters, {shape.vocabulary_size:,} token types, "
            f"{len(self.prepared.corpus.target.starts) - 1:,} pairs; "
            f"{len(self.batches):,} updates of {self.settings.update_tokens:,} tokens an epoch"
            f"{f', {last:,} in all' if last else ''}; {precision} on {self.team.device}"
            f"{f'; resuming after update {history.updates:,}' if history.updates else ''}"
        )

    def _tensors(self) -> dict[str, Tensor]:
        weights = {f"network.{name}": tensor for name, tensor in self.network.state_dict().items()}
        return weights | self.updater.optimizer.state

    def _epochs(self) -> float:
        return self.history.updates / len(self.batches)

    def _log(self, event: str, **values: object) -> None:
        if self.team.leads:
            when = {"update": self.history.updates, "epoch": round(self._epochs(), 3)}
            self.folder.log(event, **when, seconds=round(self.history.seconds, 1), **values)
            self._board.add(event, self.history.updates, values)

    def _report(self, message: str) -> None:
        if self.team.leads:
            report(message)


def _inherit_weights(network: Network, init: Path) -> None:
    """New source symbols start with a zero embedding, so that the network begins close to what it was."""
    weights, own = load_network(init, read_description(init).settings).state_dict(), network.state_dict()
    for name, table in weights.items():
        if table.shape != own[name].shape:
            weights[name] = torch.cat([table, torch.zeros_like(own[name][len(table) :])])
    network.load_state_dict(weights)


def _train_only_rows(network: Network, ids: Sequence[int]) -> None:
    is_trained = torch.zeros(network.settings.vocabulary_size, device=network.output_bias.device)
    is_trained[list(ids)] = 1
    for table in (network.embeddings, network.target_embeddings, network.output_embeddings, network.output_bias):
        if table is not None:
            mask = is_trained[: len(table)].view(-1, *[1] * (table.ndim - 1))
            table.register_hook(mask.mul)


def _mean_weights(snapshots: list[dict[str, Tensor]]) -> dict[str, Tensor]:
    return {name: torch.stack([weights[name] for weights in snapshots]).mean(dim=0) for name in snapshots[0]}
