"""The usual spellings of words, for a model whose training text is not at hand."""

from collections.abc import Callable
from functools import lru_cache

CACHE_SIZE = 100_000
LEAST_COUNT = 1.0
SMALL_WORDS = frozenset({"a", "he", "if"})  # T5 spells these in two pieces, so they seem rarer than with a capital.


class Spellings:
    """Answers as a truecaser does, from a model's own estimate of how often each spelling occurs."""

    def __init__(self, counts: Callable[[str], float] | None) -> None:
        """With no counts every word is unknown, and so is left as it is written."""
        self.count = lru_cache(CACHE_SIZE)(counts or (lambda form: 0.0))

    def __len__(self) -> int:
        return 0  # It lists no words, so a word that it does not know is not thereby a name.

    def usual(self, word: str) -> str | None:
        if word.lower() in SMALL_WORDS and self.count(word.lower()):
            return word.lower()
        best = max(word.lower(), word.capitalize(), word.upper(), key=self.count)
        return best if self.count(best) >= LEAST_COUNT else None
