"""Back-off language models as one automaton: state and word in, log10 probability and next state out.

A state is the number of the longest n-gram at the end of the history that can still change a score, so
histories that differ only before it recombine. Several models share the automaton, each with its own
range of word ids; EMPTY_CONTEXT is common to all.
"""

from typing import NamedTuple

import numpy as np

from mtkit.arrays.hashing import mix
from mtkit.arrays.kernels import inlined, kernel

EMPTY_CONTEXT = 0
FREE = 0  # No key is 0, since unigrams are not hashed.
# Not marked as aligned: a stored array loses the mark, and Numba would take it for another type.
TRANSITION = np.dtype([("key", np.int64), ("probability", np.float32), ("state", np.int32)])
CONTEXT = np.dtype([("backoff", np.float32), ("shorter", np.int32)])


class Automaton(NamedTuple):
    unigrams: np.ndarray  # TRANSITION by word
    transitions: np.ndarray  # TRANSITION by the hash of state and word, probed linearly
    contexts: np.ndarray  # CONTEXT by state


@inlined
def advance(automaton: Automaton, state: int, word: int) -> tuple[float, int]:
    """log10 p(word | state), and the state after the word."""
    backoff = 0.0
    while state != EMPTY_CONTEXT:
        transition = automaton.transitions[_find(automaton.transitions, state, word)]
        if transition.key != FREE:
            return backoff + transition.probability, transition.state
        context = automaton.contexts[np.uint64(state)]
        backoff, state = backoff + context.backoff, context.shorter
    unigram = automaton.unigrams[np.uint64(word)]
    return backoff + unigram.probability, unigram.state


@inlined
def _home(transitions: np.ndarray, key: int) -> int:
    return ((mix(0, key) & 0x7FFFFFFF) * len(transitions)) >> 31


@inlined
def _find(transitions: np.ndarray, state: int, word: int) -> np.uint64:
    key = (state << 32) | word
    slot = _home(transitions, key)
    while transitions[np.uint64(slot)].key != key and transitions[np.uint64(slot)].key != FREE:
        slot = slot + 1 if slot + 1 < len(transitions) else 0
    return np.uint64(slot)


@kernel
def link_ngrams(
    automaton: Automaton,
    words: np.ndarray,
    probabilities: np.ndarray,
    backoffs: np.ndarray,
    first_state: int,
    is_extended: np.ndarray,
    linked: np.ndarray,
) -> int:
    """Write into `linked` the transitions of n-grams of order 2 or more, once all shorter ones are in the automaton.

    They become the states from `first_state` on; EMPTY_CONTEXT says that they have the top order and need none.
    Returns the row of one that has no context, or -1.
    """
    for row in range(len(words)):
        context, word = automaton.unigrams[words[row, 0]].state, words[row, -1]
        for place in range(1, words.shape[1] - 1):
            prefix = automaton.transitions[_find(automaton.transitions, context, words[row, place])]
            if prefix.key == FREE:
                return row
            context = prefix.state
        is_extended[context] = True
        # The longest suffix that the model has: in a pruned one, that may drop more than the first word.
        _, state = advance(automaton, automaton.contexts[context].shorter, word)
        if first_state != EMPTY_CONTEXT:
            own = automaton.contexts[first_state + row]
            own.backoff, own.shorter, state = backoffs[row], state, first_state + row
        transition = linked[row]
        transition.key, transition.probability, transition.state = (context << 32) | word, probabilities[row], state
    return -1


@kernel
def number_by_slot(transitions: np.ndarray, added: np.ndarray, numbers: np.ndarray) -> None:
    """Each row's home slot in the high 32 bits, and its own number in the low ones."""
    for row in range(len(added)):
        numbers[row] = _home(transitions, added[row].key) << 32 | row


@kernel
def insert(transitions: np.ndarray, added: np.ndarray, numbers: np.ndarray) -> None:
    """Insert the rows that the low 32 bits of `numbers` name.

    A smaller key takes the slot of a larger one, which moves on. The table is then the same in whatever order it was
    filled (Amble and Knuth 1974), and short n-grams, which are asked for most, lie nearest to their home slots.
    """
    for number in numbers:
        row = added[number & 0xFFFFFFFF]
        key, probability, state = row.key, row.probability, row.state
        slot = _home(transitions, key)
        while key != FREE:
            held = transitions[np.uint64(slot)]
            if held.key == FREE or held.key >= key:
                held.key, key = key, FREE if held.key == key else held.key
                held.probability, probability = probability, held.probability
                held.state, state = state, held.state
            slot = slot + 1 if slot + 1 < len(transitions) else 0


@kernel
def skip_idle_states(automaton: Automaton, is_extended: np.ndarray) -> None:
    """Lead past every state that starts no n-gram and has no back-off weight."""
    contexts = automaton.contexts
    for state in range(1, len(contexts)):
        contexts[state].shorter = _telling_state(contexts, is_extended, contexts[state].shorter)
    for table in (automaton.unigrams, automaton.transitions):
        for slot in range(len(table)):
            table[slot].state = _telling_state(contexts, is_extended, table[slot].state)


@inlined
def _telling_state(contexts: np.ndarray, is_extended: np.ndarray, state: int) -> int:
    return state if is_extended[state] or contexts[state].backoff != 0 else contexts[state].shorter


@kernel
def score_sentences(
    automaton: Automaton, start_state: int, end_word: int, words: np.ndarray, starts: np.ndarray, scores: np.ndarray
) -> None:
    """Add in float32 and in KenLM's order, so that no digit depends on which of the two opened the model."""
    transitions, backoffs = automaton.transitions, []
    for sentence in range(len(scores)):
        total, state, end = np.float32(0), start_state, starts[sentence + 1]
        for position in range(starts[sentence], end + 1):
            word = words[position] if position < end else end_word
            while state != EMPTY_CONTEXT and transitions[_find(transitions, state, word)].key == FREE:
                backoffs.append(automaton.contexts[state].backoff)
                state = automaton.contexts[state].shorter
            found, state = advance(automaton, state, word)
            probability = np.float32(found)
            while backoffs:
                probability += backoffs.pop()
            total += probability
        scores[sentence] = total
