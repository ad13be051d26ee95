"""CUDA graphs: the kernels that a function launches are recorded once, and then replayed in a single call.

A fast GPU runs a network's many small kernels sooner than Python can launch them. A replay reads and writes the very
tensors that the function did, so new input is copied into those.
"""

from collections.abc import Callable
from typing import TypeVar

import torch

from mtkit.neural.architectures.transformer import Transformer
from mtkit.neural.network import Network
from mtkit.neural.plain import is_plain

Result = TypeVar("Result")


def can_record(network: Network) -> bool:
    """Another architecture, or a subclass, may steer by values that a recording would fix."""
    return network.output_bias.is_cuda and type(network) is Transformer and not is_plain()


class Recorder:
    """Its recordings share their scratch memory, so a result holds only until the next replay of any of them."""

    def __init__(self, device: torch.device) -> None:
        self._stream, self._pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self._latest: torch.cuda.CUDAGraph | None = None  # A pool ends with the last of its graphs.

    def record(self, work: Callable[[], Result]) -> Callable[[], Result]:
        """Nothing is computed yet. The work must not wait for the GPU, copy from the host, or compile."""
        graph = torch.cuda.CUDAGraph()
        # `torch.cuda.graph` would wait for the GPU and empty torch's cache of memory each time.
        with torch.cuda.stream(self._stream):
            with torch.inference_mode(False):  # The first graph makes the random state that training's share.
                graph.capture_begin(self._pool, capture_error_mode="thread_local")  # Other threads may pin memory.
            self._latest = graph
            try:
                result = work()
            finally:
                graph.capture_end()

        def replay() -> Result:
            graph.replay()
            return result

        return replay
