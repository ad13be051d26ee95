"""The words of a hypothesis, of which more and more are claimed for the fixed spans of its source."""

from mtkit.system.search.word import Word
from mtkit.system.spans.kept import Fixed
from mtkit.system.spans.masking import Slot


class Claimed:
    def __init__(self, words: list[Word]) -> None:
        self.words = words

    def own_tokens(self) -> list[str]:
        """With "" for each word that is taken."""
        return ["" if word.fixed else word.tokens[0] for word in self.words]

    def join(self, run: range, slot: Slot, form: str) -> None:
        self.join_as(run, set(slot.tokens), slot.fixed._replace(forms=[form]))

    def join_as(self, run: range, sources: set[int], fixed: Fixed) -> None:
        own = self.words[run.start : run.stop]
        tokens = [token for word in own for token in word.tokens]
        self.words[run.start : run.stop] = [Word(tokens, sources, fixed, is_glued=own[0].is_glued)]
