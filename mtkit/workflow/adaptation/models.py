"""Handing a model to the method of adaptation for its kind. Each is imported only if it is needed."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mtkit.models.kinds import kind_of
from mtkit.neural.kind import NeuralKind
from mtkit.pretrained.kind import PretrainedKind, is_seq2seq
from mtkit.statistical.kind import StatisticalKind
from mtkit.streams import UsageError, UserError, warn
from mtkit.workflow.adaptation.job import Settings, Task


class Method(NamedTuple):
    adapt: Callable[[Task], Path]
    check: Callable[[Path], object]  # refuses a model that it cannot adapt
    settings: tuple[str, ...] = ()  # those that only some kinds honour
    reads_mono: bool = False
    tunes_weights: bool = False  # so that the system needs none in their place


def method_for(model: Path) -> Method:
    if method := _METHODS.get(type(kind_of(model))):
        return method
    raise UserError(f"{model} is of a plug-in's kind, which mtkit cannot adapt; train it with the plug-in's own tools")


def check_models(models: list[Path], settings: Settings, has_mono: bool) -> None:
    methods = list(map(method_for, models))
    for model, method in zip(models, methods, strict=True):
        method.check(model)
    for name in ("method", "twins", "replay", *_OF_NETWORKS):
        if vars(settings)[name] is not None and not any(name in method.settings for method in methods):
            raise UsageError(f"--{name.replace('_', '-')} is for {_USERS.get(name, 'networks')}; leave it out")
    if settings.context and not all(isinstance(kind_of(each), PretrainedKind) and is_seq2seq(each) for each in models):
        raise UsageError("--context is for pretrained encoder-decoder models; mtkit's own networks learn it with "
                         "train-nmt --init --context, and chat models read it untrained")
    if has_mono and not any(method.reads_mono for method in methods):
        warn("--mono is not used, since a network trains on pairs; back-translate that text to use it")


def _statistical(task: Task) -> Path:
    from mtkit.workflow.adaptation.statistical import adapt_statistical

    return adapt_statistical(task)


def _check_statistical(model: Path) -> None:
    from mtkit.decoding.options import LoadOptions
    from mtkit.statistical.model_directory import read_config
    from mtkit.statistical.second_table import learned_table

    learned_table(read_config(model))
    if StatisticalKind().open(model, LoadOptions(threads=1)).capabilities.trees == "required":
        raise UserError(f"{model} translates trees, which new pairs lack; run the syntax recipe on all the data")


def _neural(task: Task) -> Path:
    from mtkit.workflow.adaptation.neural import adapt_neural

    return adapt_neural(task)


def _check_neural(model: Path) -> None:
    from mtkit.neural.model_directory import read_description

    if read_description(model).source_format.factors:
        raise UserError(f"{model} reads factors, which new pairs lack; give factored pairs to train-nmt --init")


def _pretrained(task: Task) -> Path:
    from mtkit.neural.devices import tune_for_training
    from mtkit.neural.training.interruption import Interruption
    from mtkit.pretrained.tuning.settings import TuningSettings
    from mtkit.pretrained.tuning.tuning import fine_tune
    from mtkit.workflow.adaptation.twins import twins_of

    given = task.settings
    settings = TuningSettings(given.method, given.epochs, given.learning_rate, given.batch_tokens,
                              given.original_share, given.seed, given.context)
    twins = twins_of(task.texts.train) if given.twins else None
    tune_for_training(task.resources.threads)
    with Interruption().listening() as interruption:
        return fine_tune(task.model, task.languages, task.texts.train, task.work, settings, task.resources.device,
                         interruption, twins)


_OF_NETWORKS = ("epochs", "learning_rate", "batch_tokens")
_USERS = {"method": "pretrained models", "twins": "pretrained models", "replay": "mtkit's own networks"}
_METHODS = {
    StatisticalKind: Method(_statistical, _check_statistical, reads_mono=True, tunes_weights=True),
    NeuralKind: Method(_neural, _check_neural, ("replay", *_OF_NETWORKS)),
    PretrainedKind: Method(_pretrained, PretrainedKind().verify, ("method", "twins", *_OF_NETWORKS)),
}
