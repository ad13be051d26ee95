"""torch.compile for the layers of a Transformer, if MTKIT_COMPILE asks for it.

A layer at a time, with dynamic shapes: the layers share their code, so little is compiled, and no two batches or steps
of a search have the same shape, which also rules out CUDA graphs.
"""

import functools
import os
from collections.abc import Callable
from typing import Any

import torch

from mtkit.neural.architectures.transformer import DecoderLayer, EncoderLayer
from mtkit.neural.network import Network
from mtkit.neural.plain import is_plain
from mtkit.streams import warn


class Compiler:
    """After the first failure, all that it has compiled runs as plain torch again."""

    def __init__(self, device: torch.device) -> None:
        # On a CPU the fast twins would be in the way.
        self._is_on = os.environ.get("MTKIT_COMPILE", "") not in ("", "0") and (device.type != "cpu" or is_plain())

    def take_layers(self, network: Network, method: str) -> None:
        """Compile `forward` for training, or `step` for searching."""
        def suits(stream: torch.Tensor, *_: object) -> bool:
            """Validation and a single sentence would each be compiled anew, and torch allows few variants."""
            return len(stream) > 1 and (method == "step" or torch.is_grad_enabled())

        for layer in network.modules() if self._is_on else ():
            if isinstance(layer, EncoderLayer | DecoderLayer) and hasattr(layer, method):
                setattr(layer, method, self.function(getattr(layer, method), suits))

    def function(self, plain: Callable[..., Any], suits: Callable[..., bool] = lambda *_: True) -> Callable[..., Any]:
        if not self._is_on:
            return plain
        compile_once = functools.cache(lambda: torch.compile(plain, dynamic=True))

        def run(*arguments: Any, **named: Any) -> Any:
            if self._is_on and suits(*arguments):
                try:
                    return compile_once()(*arguments, **named)
                except torch.OutOfMemoryError:
                    raise
                except Exception as error:  # A missing C compiler, an old GPU and a fault in torch all differ in type.
                    self.gives_up(error)
            return plain(*arguments, **named)

        return run

    def gives_up(self, error: Exception) -> bool:
        """False if nothing was running compiled, so that the error has another cause."""
        was_on, self._is_on = self._is_on, False
        if was_on:
            cause = str(error).strip().partition("\n")[0]
            warn(f"torch.compile failed ({type(error).__name__}: {cause}); going on without it")
        return was_on
