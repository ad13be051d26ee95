"""Fitting batches into whatever memory a GPU has. No torch here."""

import gc
from collections.abc import Callable
from typing import TypeVar

from mtkit.streams import UserError

MOST_HALVINGS = 10  # By then a batch is a single sentence.

Result = TypeVar("Result")


class OutOfGpuMemory(UserError):
    def __init__(self, device: object) -> None:
        super().__init__(f"{device} ran out of memory; free it of other programs, or give --device cpu")


class Budget:
    """Work that runs out of memory is done again in batches of half the size, and so is all that follows.

    The size that fits depends on the model, the text and other programs, so it is found by trying.
    """

    def __init__(self, before_retrying: Callable[[], None] = lambda: None) -> None:
        self._halvings, self._before_retrying = 0, before_retrying

    def share_of(self, tokens: int) -> int:
        return max(tokens >> self._halvings, 1)

    def fitted(self, work: Callable[[], Result]) -> Result:
        """The work asks for its `share_of` anew each time."""
        at_start = self._halvings
        while True:
            try:
                return work()
            except OutOfGpuMemory:
                if self._halvings >= MOST_HALVINGS:
                    self._halvings = at_start  # The batches were not the cause, and a server has more work to come.
                    raise
                self._halvings += 1
            # Only here, outside the handler, does nothing hold the failed batch's tensors any more.
            gc.collect()
            self._before_retrying()
