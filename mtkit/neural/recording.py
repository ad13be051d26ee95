"""CUDA graphs: the kernels that a function launches are recorded once, and then replayed in a single call.

A fast GPU runs a network's many small kernels sooner than Python can launch them. A replay reads and writes the very
tensors that the function did, so new input is copied into those.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.compiled.choice import ORIGINAL_CHECKSUM, original_checksum
from mtkit.neural.network import Network
from mtkit.neural.plain import is_plain

Result = TypeVar("Result")


def can_record(network: Network) -> bool:
    """Another architecture, a subclass or an edited Transformer may steer by values that a recording would fix."""
    is_known = network.output_bias.is_cuda and type(network) is Transformer
    return is_known and not is_plain() and original_checksum() == ORIGINAL_CHECKSUM


class Recorder:
    """Its recordings share their scratch memory, so a result holds only until the next replay of any of them."""

    def __init__(self, device: torch.device) -> None:
        self._stream, self._pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self._latest: torch.cuda.CUDAGraph | None = None  # A pool ends with the last of its graphs.

    def record(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Nothing is computed yet. The work must not wait for the GPU, copy from the host, or compile."""
        graph = torch.cuda.CUDAGraph()
        # `torch.cuda.graph` would wait for the GPU and empty torch's cache of memory each time.
        with _beside_current(self._stream), _without_collector():
            with torch.inference_mode(False):  # The first graph makes the random state that training's share.
                graph.capture_begin(self._pool, capture_error_mode="thread_local")  # Other threads may pin memory.
            try:
                result = work()
            finally:
                graph.capture_end()
                self._latest = graph

        def replay() -> Result:
            graph.replay()
            return result

        return replay


@contextmanager
def _beside_current(stream: torch.cuda.Stream) -> Iterator[None]:
    """In order with the current stream, since a recording begins by writing the random state that replays read."""
    current = torch.cuda.current_stream(stream.device)
    stream.wait_stream(current)
    try:
        with torch.cuda.stream(stream):
            yield
    finally:
        current.wait_stream(stream)


@contextmanager
def _without_collector() -> Iterator[None]:
    """Freeing a graph spoils the recording that is under way."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
