"""A binary max-heap of numbered items, for searches inside kernels. The caller keeps count of its size.

An entry is one int64, the priority's float32 bits above the item's number, so that comparing and moving
entries takes no branch. Of equal priorities the lower number comes first.
"""

import numpy as np

from mtkit.arrays.kernels import inlined, step

_ITEM_BITS = 0xFFFFFFFF


@inlined
def push(heap: np.ndarray, size: int, priority: float, item: int) -> int:
    """Returns the new size."""
    bits = np.int64(np.float32(priority).view(np.int32))
    # Negative floats order backwards as integers, so flip all but their sign.
    ordered = bits ^ ((bits >> 31) & 0x7FFFFFFF)
    _sift_up(heap, size, (ordered << 32) | (_ITEM_BITS - item))  # type: ignore[arg-type]
    return size + 1


@step
def pop(heap: np.ndarray, size: int) -> tuple[int, int]:
    """The item of highest priority, and the new size."""
    best, size = heap[0], size - 1
    # Sinking the hole to a leaf and lifting the last entry from there halves the comparisons (Floyd 1964).
    hole, child = 0, 1
    while child < size:
        child += heap[np.uint64(child + 1)] > heap[np.uint64(child)]
        heap[np.uint64(hole)] = heap[np.uint64(child)]
        hole, child = child, 2 * child + 1
    if hole < size:
        _sift_up(heap, hole, heap[size])
    return _ITEM_BITS - (best & _ITEM_BITS), size


@inlined
def _sift_up(heap: np.ndarray, hole: int, entry: int) -> None:
    while hole > 0 and heap[np.uint64((hole - 1) >> 1)] < entry:
        heap[np.uint64(hole)] = heap[np.uint64((hole - 1) >> 1)]
        hole = (hole - 1) >> 1
    heap[np.uint64(hole)] = entry
