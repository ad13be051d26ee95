"""torch.compile for the layers of a Transformer in training, if MTKIT_COMPILE asks for it.

A layer at a time, with dynamic shapes: the layers share their code, so little is compiled, and batches have many
shapes. A search gains nothing by it, since its kernels are too small.
"""

import functools
import os
from collections.abc import Callable

import torch
from torch import Tensor

from mtkit.neural.architectures.transformer import DecoderLayer, EncoderLayer
from mtkit.neural.network import Network
from mtkit.neural.plain import is_plain
from mtkit.streams import warn


class Compiler:
    """After the first failure, all that it has compiled runs as plain torch again."""

    def __init__(self, device: torch.device) -> None:
        # On a CPU the fast twins would be in the way.
        self._is_on = os.environ.get("MTKIT_COMPILE", "") not in ("", "0") and (device.type != "cpu" or is_plain())

    def take_layers(self, network: Network) -> None:
        for layer in network.modules() if self._is_on else ():
            if isinstance(layer, EncoderLayer | DecoderLayer):
                vars(layer)["forward"] = self._compiled(layer.forward)

    def _compiled(self, plain: Callable[..., Tensor]) -> Callable[..., Tensor]:
        compile_once = functools.cache(lambda: torch.compile(plain, dynamic=True))

        def run(stream: Tensor, *others: object) -> Tensor:
            # Validation and a single token would each be compiled anew, and torch allows few variants.
            if self._is_on and len(stream) > 1 and torch.is_grad_enabled():
                try:
                    return compile_once()(stream, *others)
                except torch.OutOfMemoryError:
                    raise
                except Exception as error:  # A missing C compiler, an old GPU and a fault in torch all differ in type.
                    self.gives_up(error)
            return plain(stream, *others)

        return run

    def gives_up(self, error: Exception) -> bool:
        """False if nothing was running compiled, so that the error has another cause."""
        was_on, self._is_on = self._is_on, False
        if was_on:
            cause = str(error).strip().partition("\n")[0]
            warn(f"torch.compile failed ({type(error).__name__}: {cause}); going on without it")
        return was_on
