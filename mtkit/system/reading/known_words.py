"""What a system can tell about a source word: how it is usually spelt, and whether its model has learnt it."""

from collections.abc import Callable, Collection
from functools import lru_cache

from mtkit.system.reading.spellings import Spellings
from mtkit.text.truecasing import Truecaser

CACHE_SIZE = 100_000
OFTEN = 3  # A network that saw a name less often than this cannot spell it.
LARGE_VOCABULARY = 2000  # With fewer words, that one is missing says nothing about it.


class KnownWords:
    """Args:
        truecaser: the spellings and counts of the training text, but for the first words of its sentences.
        knows: whether the model can read a word. A model of subwords can read any that is made of known characters.
        reads_subwords: whether it is such a model.
        first_words: in lower case, those that training had only at the start of a sentence; None if not recorded.
        copied_names: those that are to be copied, whatever the model has learnt of them.
    """

    def __init__(
        self, truecaser: Truecaser | Spellings | None, knows: Callable[[str], bool] | None = None,
        reads_subwords: bool = False, first_words: Collection[str] | None = None, copied_names: Collection[str] = (),
    ) -> None:
        self._truecaser, self._first_words, self._reads_subwords = truecaser, first_words, reads_subwords
        self._knows = lru_cache(CACHE_SIZE)(knows) if knows else None
        self._copied_names = copied_names
        self.is_estimated = isinstance(truecaser, Spellings)
        self.is_large = truecaser is not None and len(truecaser) >= LARGE_VOCABULARY

    def usual(self, word: str) -> str | None:
        """The word's commonest spelling in any case, if it has one."""
        lower = word.lower()
        if self._truecaser is None:
            return lower if not self._knows else next(filter(self._knows, (lower, word.title(), word)), None)
        is_first_word = lower in (self._first_words or ()) or self._has_whole(lower.capitalize())
        return self._truecaser.usual(word) or (lower if is_first_word else None)

    def is_ordinary(self, word: str) -> bool:
        """Whether it is usually in lower case."""
        return (self.usual(word) or "").islower()

    def is_word(self, word: str) -> bool:
        """True only if training had it as a whole word."""
        return self.usual(word) is not None if self._truecaser is not None else self._has_whole(word.lower())

    def is_common(self, word: str) -> bool:
        return self.is_word(word) and self.is_ordinary(word)

    def count(self, form: str) -> float:
        return self._truecaser.count(form) if self._truecaser else 0

    def can_read(self, word: str) -> bool:
        if self._knows is None:
            return self._reads_subwords or self._truecaser is not None and self._truecaser.usual(word) is not None
        return self._knows(word) or self._knows(self.usual(word) or word.lower())

    def lacks_characters_of(self, word: str) -> bool:
        return self._reads_subwords and not self.can_read(word)

    def is_unlearnt(self, word: str, is_first: bool) -> bool:
        """For a word with a capital, whether it is most likely a name that the model would not carry over."""
        if not self.is_large:
            return False
        if word in self._copied_names:
            return True
        lower = word.lower()
        if self.count(word) >= OFTEN or self.count(lower) >= (1 if is_first else OFTEN):
            return False
        if not self._reads_subwords and self._knows:
            return not (self._knows(word) or is_first and self.can_read(word))
        return not is_first if self._first_words is None else lower not in self._first_words

    def _has_whole(self, word: str) -> bool:
        return self._knows is not None and not self._reads_subwords and self._knows(word)
