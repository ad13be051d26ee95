"""A hypothesis on its way to raw text: each fixed span found or put in, and then written as it must be."""

from collections.abc import Callable

from mtkit.decoding.protocol import Hypothesis
from mtkit.system.search.claims import Claims
from mtkit.system.search.word import Word
from mtkit.system.spans.masking import Prepared
from mtkit.system.spans.numbers import NumberStyle
from mtkit.text.spans import Span, locate


class Draft:
    def __init__(
        self, prepared: Prepared, hypothesis: Hypothesis, numbers: NumberStyle | None = None,
        lemma: Callable[[str], str] | None = None,
    ) -> None:
        """With `numbers`, a number is also recognised by its value, and with `lemma` a hinted term in any form."""
        self.prepared, self.hypothesis = prepared, hypothesis
        claims = Claims(prepared, hypothesis, numbers, lemma)
        self.words, self.repairs = claims.words, claims.repairs
        self.faults: list[str] = []  # which no repair can mend
        self.lost = claims.lost  # the kept spans that had to be put in
        self.restated = claims.restated  # the numbers that it rightly gives in words, or in other figures
        self.invented_number = False  # whether one that the source lacks was taken out
        self.marks: list[Word] = []  # where the model wrote those that it was shown, if it wrote just those

    def tokens(self) -> list[str]:
        return [token for word in self.words for token in word.tokens]

    def render(self, restored: str) -> None:
        """Take each word's text from what the steps after the model made of `tokens()`."""
        spans, position = iter(locate(self.tokens(), restored)), 0
        for word in self.words:
            own = [next(spans) for _ in word.tokens]
            start, end = max(position, own[0].start), max(position, own[-1].end)
            between = restored[position:start]
            word.gap, word.text = between, restored[start:end]
            if between.strip():  # added by a user's own step
                word.gap, word.text = between[: len(between) - len(between.lstrip())], restored[position:end].lstrip()
            position = end
        if rest := restored[position:].rstrip():
            self.words.append(Word([], text=rest.lstrip(), gap=rest[: len(rest) - len(rest.lstrip())]))
        for word in self.words:
            if word.fixed:
                word.text = word.fixed.forms[0]
            if word.is_glued:
                word.gap = ""

    def rewrite(self, word: Word, text: str) -> None:
        """A word that loses all its text leaves its space to the next."""
        had_text, word.text = bool(word.text), text
        if had_text and not text:
            following = next((other for other in self.words[self.words.index(word) + 1 :] if other.text), None)
            if following and (following.fixed or following.text[0].isalnum()):
                following.gap = following.gap or word.gap

    def text(self) -> str:
        return "".join([word.gap + word.text for word in self.words if word.text]).lstrip()

    def spans(self) -> list[Span]:
        """Where each word lies in the text."""
        spans, position = [], 0
        for word in self.words:
            start = position + len(word.gap) if position and word.text else position
            position = start + len(word.text)
            spans.append(Span(start, position))
        return spans
