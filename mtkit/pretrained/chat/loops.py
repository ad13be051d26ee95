"""Telling, while a reply is being written, that the model has fallen into a loop, which it would not leave."""

from collections.abc import Sequence
from functools import lru_cache

REPEATS = 4
LONGEST_PERIOD, SHORTEST_LOOP = 60, 32  # tokens


def has_looped(reply: Sequence[int], prompt: Sequence[int]) -> bool:
    """A text that repeats itself may rightly have such a translation."""
    return _ends_in_repeats(reply, len(reply), SHORTEST_LOOP) and not _repeats_itself(tuple(prompt))


@lru_cache  # A reply that goes on repeating asks again after each token.
def _repeats_itself(prompt: tuple[int, ...]) -> bool:
    return any(_ends_in_repeats(prompt, end, 0) for end in range(len(prompt) + 1))


def _ends_in_repeats(ids: Sequence[int], end: int, shortest: int) -> bool:
    starts = {period: end - max(REPEATS * period, shortest) for period in range(1, LONGEST_PERIOD + 1)}
    return any(start >= 0 and ids[start : end - period] == ids[start + period : end]
               for period, start in starts.items())
