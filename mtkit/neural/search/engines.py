"""Choosing the engine for a call. Each is opened when a call first needs it, so torch may never load."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.neural.compiled.choice import obstacle_to_compiling
from mtkit.neural.exchange.ctranslate2_files import is_current, is_exported, is_quantized, verify_export
from mtkit.neural.network_settings import NetworkSettings
from mtkit.neural.search.cublas import ADVICE, only_torch_has_gpu
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.tasks import Engine
from mtkit.streams import UsageError, UserError, warn


class Engines:
    def __init__(
        self, models: Sequence[tuple[Path, NetworkSettings]], pieces: Pieces, load: LoadOptions,
        open_compiled: Callable[[], Engine], open_torch: Callable[[], Engine],
    ) -> None:
        obstacle = obstacle_to_compiling([settings for _, settings in models], load)
        if load.precision == "int8" and obstacle:
            raise UsageError(f"--precision int8 does not go with {obstacle}; leave it out")
        self._is_ensemble, self._load = len(models) > 1, load
        self._exported = cache(lambda: _open_exported(models[0][0], pieces, load))
        self._own = cache(open_torch if obstacle else open_compiled)
        self._opening = Lock()  # so that threads do not each load a copy

    def suited_to(self, options: SearchOptions) -> Iterator[Engine]:
        """The last one honours every task."""
        wanted, obstacle = self._load.engine, self._needs_own_search(options)
        if wanted == "ctranslate2" and obstacle:
            raise UsageError(f"--engine ctranslate2 does not go with {obstacle}; leave one of them out")
        if wanted != "torch" and not obstacle:
            with self._opening:
                exported = self._exported()
            if exported:
                yield exported
        if wanted == "ctranslate2":
            raise UserError("CTranslate2 cannot honour constraints or copy unseen characters; use --engine auto")
        with self._opening:
            own = self._own()
        yield own

    def _needs_own_search(self, options: SearchOptions) -> str | None:
        only_own = {
            "an ensemble": self._is_ensemble,
            "--sample": options.sample,
            "--lm": self._load.lm,
            "--shortlist": options.shortlist,
            "--beam-margin": options.beam_margin is not None,
            "--precision": self._load.precision != "float32",
        }
        return next(filter(only_own.get, only_own), None)


def _open_exported(model: Path, pieces: Pieces, load: LoadOptions) -> Engine | None:
    """Our own engines give the same output as an export in float32, and give it sooner."""
    verify_export(model)
    if load.engine == "auto" and not (is_exported(model) and is_quantized(model)):
        return None
    if not is_exported(model) or not is_current(model):
        fault = "has changed since it was exported" if is_exported(model) else "has not been exported"
        problem = f"{model} {fault}; run export-model {model} --to ctranslate2"
    elif not find_spec("ctranslate2"):
        problem = f"{model} is exported, but CTranslate2 is not installed; run pip install ctranslate2"
    elif load.engine == "auto" and only_torch_has_gpu(load):
        problem = ADVICE
    else:
        from mtkit.neural.search.ctranslate2_engine import CTranslate2Engine

        return CTranslate2Engine(model, pieces, load)
    if load.engine == "ctranslate2":
        raise UserError(problem)
    warn(f"not using the export: {problem}")
    return None
