"""The Numba settings that every kernel shares.

Numba's own disk cache misses an edit to a callee in another file, sits beside the source, and takes
no lock. So each module gets a folder in the user's cache, named after its source, that of every
mtkit module it imports, and the CPU; and one process at a time fills it.
"""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from mtkit.arrays.interpreting import interpreted_kernel, interpreted_step
from mtkit.arrays.kernel_sources import source_digest
from mtkit.arrays.numba_internals import CALLED_FROM_KERNELS, CALLED_FROM_PYTHON, cache_in
from mtkit.storage.cache import cache_root
from mtkit.storage.locks import file_lock
from mtkit.streams import report

Function = TypeVar("Function", bound=Callable[..., Any])

IS_INTERPRETED: bool = cast(Any, numba.config).DISABLE_JIT  # NUMBA_DISABLE_JIT=1, for debugging
_locked: set[Path] = set()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL and may allocate arrays."""
    if IS_INTERPRETED:
        return cast(Function, interpreted_kernel(function))
    folder = _cache_folder(function.__module__, Path(function.__code__.co_filename))
    dispatcher = cast(Any, numba.njit)(nogil=True, error_model="numpy", **CALLED_FROM_PYTHON)(function)
    cache_in(folder, dispatcher, functools.partial(_turn_to_compile, folder, function.__module__))
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """Compile a function that only kernels and other steps call; it cannot allocate or return arrays.

    In exchange it counts no references, which in a hot loop over a NamedTuple of arrays costs more than the work.
    """
    return _compile_step(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A `step` so small and hot that each caller gets its own copy."""
    return _compile_step(function, forceinline=True)


def summing(function: Function) -> Function:
    """An `inlined` step whose sums may be taken in any order, so that they can use vector instructions."""
    return _compile_step(function, forceinline=True, fastmath={"reassoc", "contract", "nnan", "nsz"})


def _compile_step(function: Function, **options: object) -> Function:
    if IS_INTERPRETED:
        return cast(Function, interpreted_step(function))
    jit: Any = numba.njit
    return cast(Function, jit(error_model="numpy", **CALLED_FROM_KERNELS, **options)(function))


class _Announcer(event.Listener):
    """Explains the pause when a kernel is not in the cache."""

    def __init__(self) -> None:
        self.module = ""
        self._announced: set[str] = set()

    def on_start(self, _event: event.Event) -> None:
        if self.module not in self._announced:
            self._announced.add(self.module)
            report(f"compiling the kernels of {self.module} for this CPU; later runs reuse them")

    def on_end(self, _event: event.Event) -> None:
        pass


_announcer = _Announcer()


@contextmanager
def _turn_to_compile(folder: Path, module: str) -> Iterator[None]:
    if folder in _locked:  # One kernel of a module is calling another.
        yield
        return
    with file_lock(folder / "lock"), event.install_listener("numba:compile", _announcer):
        _announcer.module = module
        _locked.add(folder)
        try:
            yield
        finally:
            _locked.remove(folder)


@functools.cache
def _cache_folder(module: str, source: Path) -> Path:
    digest = source_digest(source, f"{sys.version} {numba.__version__}")
    folder = cache_root() / f"{module}-{digest}"
    folder.mkdir(exist_ok=True)
    return folder
