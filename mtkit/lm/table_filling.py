"""Filling an automaton's hash table, in batches that each sweep it from end to end.

A table that is too large for memory lies in a file. Writes at random places would have the system save each of its
pages over and over, which is dozens of times slower.
"""

import numpy as np

from mtkit.arrays.store import zeros_within
from mtkit.lm.automaton import TRANSITION, insert, number_by_slot

BYTES_PER_WAITING = TRANSITION.itemsize + 8  # with its number


class TableFiller:
    def __init__(self, slots: int, max_memory: float) -> None:
        self.table = zeros_within(max_memory, slots, TRANSITION)
        # The memory goes to the table if that fits, and else to the batch.
        batch = 0 if self.table.nbytes <= max_memory else int(max_memory // BYTES_PER_WAITING)
        self._waiting, self._count = np.empty(batch, TRANSITION), 0

    def room_for(self, count: int) -> np.ndarray:
        """Transitions for the caller to set. They are in the table after the next flush, at the latest."""
        if self._count + count > len(self._waiting):
            self.flush()
        if count > len(self._waiting):
            self._waiting = np.empty(count, TRANSITION)
        self._count += count
        return self._waiting[self._count - count : self._count]

    def flush(self) -> None:
        waiting, numbers = self._waiting[: self._count], np.empty(self._count, np.int64)
        number_by_slot(self.table, waiting, numbers)
        numbers.sort()
        insert(self.table, waiting, numbers)
        self._count = 0
