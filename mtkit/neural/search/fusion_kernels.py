"""Advancing many n-gram states by one word each."""

import numpy as np

from mtkit.arrays.kernels import kernel
from mtkit.lm.automaton import Automaton, advance

NO_WORD = -1


@kernel
def advance_all(automaton: Automaton, words: np.ndarray, states: np.ndarray, totals: np.ndarray) -> None:
    """Update `states`, and add each word's log10 probability to `totals`."""
    for row in range(len(words)):
        if words[row] != NO_WORD:
            probability, states[row] = advance(automaton, states[row], words[row])
            totals[row] += probability
