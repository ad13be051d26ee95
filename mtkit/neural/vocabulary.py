"""The tokens of a neural model and their ids. Importing this does not load torch."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Self

from mtkit.streams import UserError, write_lines


class NeuralVocabulary:
    """One table for both languages.

    A special symbol has a role and no spelling (its token is None), so `</s>` or `<unk>` in a text is a word like
    any other. Every vocabulary has the roles "start", "end" and "unknown", which may share an id.
    """

    def __init__(self, tokens: Sequence[str | None], specials: Mapping[str, int]) -> None:
        self.tokens = list(tokens)
        self.specials = dict(specials)
        self.start, self.end, self.unknown = specials["start"], specials["end"], specials["unknown"]
        self.ids = {token: number for number, token in enumerate(tokens) if token is not None}

    @classmethod
    def of(cls, tokens: Iterable[str]) -> Self:
        """The special symbols, then these tokens."""
        return cls([None, None, *tokens], {"start": 0, "end": 0, "unknown": 1})

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls(**json.loads(path.read_bytes()))
        except (ValueError, TypeError, KeyError):
            raise UserError(f"{path} is damaged or cut short; copy or train the model again") from None

    def save(self, path: Path) -> None:
        content = {"specials": self.specials, "tokens": self.tokens}
        write_lines([json.dumps(content, ensure_ascii=False, indent=0)], path)

    def extended(self, tokens: Iterable[str]) -> Self:
        """With those of these tokens that it lacks at its end."""
        return type(self)([*self.tokens, *(token for token in tokens if token not in self.ids)], self.specials)

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """Ids, with no start or end symbol."""
        return [self.ids.get(token, self.unknown) for token in tokens]
