"""The sources of a batch with their links, which hints and random copies change anew at each update."""

from typing import NamedTuple

import numpy as np


class Sources(NamedTuple):
    ids: np.ndarray
    lengths: np.ndarray
    links: np.ndarray  # (target tokens, 2)


def uniform(keys: np.ndarray, seed: int) -> np.ndarray:
    """A number in [0, 1) for each key, by the mixing function of SplitMix64 (Steele, Lea and Flood 2014)."""
    values = keys.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(seed)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        values = (values ^ values >> np.uint64(shift)) * np.uint64(factor)
    return (values >> np.uint64(11)) / 2.0**53
