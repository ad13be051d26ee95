"""What a command asks for, with the defaults filled in, and whether that continues a stored run."""

import dataclasses
import math

from mtkit.metrics.opening import DEFAULT_METRIC
from mtkit.neural.training.batching import Batches, sampled_by_temperature
from mtkit.neural.training.defaults import NARROW_UPDATE_TOKENS, Work, fitted, preset_for, suits_paper, variety_of
from mtkit.neural.training.history import UPDATE_SIZE, History
from mtkit.neural.training.preparation import Prepared, fingerprints, flag_for, with_preset
from mtkit.neural.training.schedule import Schedule
from mtkit.neural.training.settings import Job, TrainingSettings
from mtkit.neural.training.team import Team

LEARNING_SETTINGS = (
    "learning_rate", "warmup", "decay", "weight_decay", "dropout", "subword_dropout", "word_dropout", "label_smoothing",
    "r_drop", "clip_norm",
)


class Plan:
    """The defaults that a stored run began with hold for the rest of it, on whatever device it goes on."""

    def __init__(self, job: Job, prepared: Prepared, team: Team, stored: History | None) -> None:
        self._job, self._stored, corpus = job, stored, prepared.corpus
        members, tokens = None, len(corpus.target.ids)
        if corpus.languages is not None:
            members = sampled_by_temperature(corpus.languages, job.language_temperature)
            tokens = int(corpus.target.lengths()[members].sum())
        preset = stored.default_preset if stored else preset_for(tokens, team.gpu_bytes)
        self.prepared = prepared._replace(description=with_preset(prepared.description, job, preset))
        form = self.prepared.description.source_format
        sentences = 1 + form.context * (1 + form.target_context)
        variety = stored.variety if stored else 1.0 if job.init else variety_of(corpus.target.ids)
        work = Work(tokens, self.prepared.description.settings, bool(job.init), sentences, variety)
        self.settings = self._settings(work, team)
        self.batches = Batches(corpus, self.settings.update_tokens, self.settings.seed, members)
        self.schedule = Schedule(self.settings, len(self.batches))
        learning = {flag_for(name): getattr(self.settings, name) for name in LEARNING_SETTINGS}
        self.fresh = History(fingerprints(job, prepared), self._fixed_flags(), learning=learning, default_preset=preset,
                             variety=variety)

    def obstacles(self) -> list[str]:
        """Why the stored run cannot go on under this plan."""
        return self._stored.differences_from(self.fresh, self.has_finished(self._stored)) if self._stored else []

    def has_finished(self, history: History) -> bool:
        return history.finished_at == history.updates and self.is_over(history)

    def is_over(self, history: History) -> bool:
        out_of_patience = 0 < self.settings.patience <= history.validations_without_gain()
        at_limit = self.schedule.share_done(history.updates, history.seconds) >= 1
        return history.updates > 0 and (at_limit or out_of_patience)

    def _settings(self, work: Work, team: Team) -> TrainingSettings:
        given, follows_paper = dict(self._job.training), suits_paper(work)
        if self._stored and (size := self._stored.size_with_processes):
            follows_paper = False
            if size % given.get("update_tokens", 1) == 0:
                given["update_tokens"] = size
        settings = fitted(given, work, follows_paper)
        if team.gpu_bytes or {"update_tokens", "accumulate"} & self._job.training.keys():
            return settings
        # A CPU gives no sign before its memory runs out, and larger parts would be no faster.
        parts = math.ceil(settings.update_tokens / (team.size * NARROW_UPDATE_TOKENS * work.sentences))
        return dataclasses.replace(settings, accumulate=parts)

    def _fixed_flags(self) -> dict[str, object]:
        job, settings, description = self._job, self.settings, self.prepared.description
        form, is_sampled = description.source_format, self.prepared.corpus.languages is not None
        fixed = dataclasses.asdict(description.settings) | {"optimizer": settings.optimizer, "seed": settings.seed}
        fixed |= {"max_length": job.max_length, "max_vocabulary": job.max_vocabulary}
        del fixed["guided"]  # The links are part of the training data.
        return {flag_for(name): value for name, value in fixed.items() if not name.endswith("_size")} | {
            "--tag": " ".join(form.tags) or None,
            "--tgt": ",".join(form.target_languages) or None,
            "--language-temperature": job.language_temperature if is_sampled else None,
            "--context": form.context or None,
            "--factors": form.factors or None,
            "--context-sides": ("both" if form.target_context else "source") if form.context else None,
            "--metric": None if job.metric == DEFAULT_METRIC else job.metric,
            UPDATE_SIZE: settings.update_tokens,
        }
