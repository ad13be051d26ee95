"""What an encoder reads besides the pieces of one sentence: tags, earlier sentences and factors. No torch here.

The input is a row of symbols for each position, whose embeddings are added up:

    piece      factors...   role (only with context)
    it         it PRON      sentence
    shines     shine VERB   sentence
    (end)      blank        sentence      From here on is the sentence's frame.
    tag <2fr>  blank        sentence
    moon       moon NOUN    source 1      the sentence before
    lune       blank        target 1      and its translation

The sentence comes first, so that its positions, and with them links and terms, are those of a plain model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING

from mtkit.formats.factors import split_factors

if TYPE_CHECKING:
    from mtkit.text.subwords import Segmenter

Row = tuple[str | None, ...]  # None is the end symbol.

MAX_CONTEXT_PIECES = 100  # of each earlier sentence; the last ones stay
# No piece holds a space, so no text can spell a symbol that does.
BLANK = "no factor"
OWN_ROLE = "role sentence"
# They stand before a term, between it and its translation, and after that. A model that has them was trained on hints.
HINT_SYMBOLS = ("hint term", "hint translation", "hint end")


def is_symbol(token: str) -> bool:
    return " " in token


def language_tag(language: str) -> str:
    """As in Johnson et al. (2017), arXiv:1611.04558."""
    return f"<2{language}>"


@dataclass(frozen=True)
class SourceFormat:
    """Stored models rely on the defaults, so they never change."""

    tags: Sequence[str] = ()
    target_languages: Sequence[str] = ()
    context: int = 0  # earlier sentences
    target_context: bool = False  # whether their translations are read too
    factors: int = 0  # not counting the word

    @cached_property
    def is_plain(self) -> bool:
        return not (self.tags or self.target_languages or self.context or self.factors)

    @cached_property
    def language_tags(self) -> list[str]:
        return list(map(language_tag, self.target_languages))

    @cached_property
    def all_tags(self) -> list[str]:
        return list(dict.fromkeys([*self.language_tags, *self.tags]))

    @property
    def row_size(self) -> int:
        return 1 + self.factors + bool(self.context)

    @property
    def longest_frame(self) -> int:
        return 1 + len(self.all_tags) + 2 * self.context * MAX_CONTEXT_PIECES

    def symbols(self) -> list[str]:
        """All but the factors' values."""
        sides = ("source", "target") if self.target_context else ("source",)
        roles = [f"role {side} {distance}" for distance in range(1, self.context + 1) for side in sides]
        tags = [f"tag {tag}" for tag in self.all_tags]
        return [*tags, *[BLANK] * bool(self.factors), *[OWN_ROLE] * bool(roles), *roles]

    def take_tags(self, tokens: Sequence[str]) -> tuple[list[str], Sequence[str]]:
        """The tags that lead a line, and its sentence. Further on, a tag is a word like any other."""
        tags = list(takewhile(self.all_tags.__contains__, tokens))
        return tags, tokens[len(tags) :]

    def check_factors(self, sentence: Sequence[str], where: str) -> None:
        if self.factors:
            split_factors(sentence, 1 + self.factors, where)

    def words(self, tokens: Sequence[str]) -> Sequence[str]:
        """Without their factors."""
        return [token.partition("|")[0] or token for token in tokens] if self.factors else tokens

    def with_factors(self, pieces: list[str], word_of_piece: Sequence[int], tokens: Sequence[str]) -> list[str]:
        """Each piece has the factors of its word (Sennrich and Haddow 2016, arXiv:1606.02892)."""
        if not self.factors:
            return pieces
        return [f"{piece}|{tokens[word].partition('|')[2]}" for piece, word in zip(pieces, word_of_piece, strict=True)]

    def segment(self, sentence: Sequence[str], segmenter: "Segmenter") -> list[str]:
        return self.with_factors(*segmenter.segment(self.words(sentence)), sentence)

    def rows(self, pieces: Sequence[str], role: str = OWN_ROLE) -> list[Row]:
        """Of pieces that have their factors."""
        last = (role,) if self.context else ()
        if not self.factors:
            return [(piece, *last) for piece in pieces]
        split = (piece.split("|") for piece in pieces)
        return [(row[0], *(f"factor{n} {row[n]}" for n in range(1, self.factors + 1)), *last) for row in split]

    def frame(
        self,
        tags: Sequence[str],
        sources: Sequence[Sequence[str]],
        targets: Sequence[Sequence[str]],
        segmenter: "Segmenter",
    ) -> list[Row]:
        """The rows after a sentence's own. `sources` and `targets` are the sentences before it, the nearest last."""
        rows = self._bare_rows([None, *(f"tag {tag}" for tag in self.all_tags if tag in tags)], OWN_ROLE)
        for distance in range(1, min(self.context, len(sources)) + 1):
            pieces = self.segment(sources[-distance][-MAX_CONTEXT_PIECES:], segmenter)
            rows += self.rows(pieces[-MAX_CONTEXT_PIECES:], f"role source {distance}")
            if self.target_context and distance <= len(targets):
                pieces, _ = segmenter.segment(targets[-distance][-MAX_CONTEXT_PIECES:])
                rows += self._bare_rows(pieces[-MAX_CONTEXT_PIECES:], f"role target {distance}")
        return rows

    def _bare_rows(self, symbols: Sequence[str | None], role: str) -> list[Row]:
        rest = (*[BLANK] * self.factors, *[role] * bool(self.context))
        return [(symbol, *rest) for symbol in symbols]
