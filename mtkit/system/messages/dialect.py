"""What differs between the libraries whose messages have choices. The base class is ICU, whose terms all share."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

from mtkit.system.messages import forms, syntax
from mtkit.system.messages.forms import Form
from mtkit.system.messages.syntax import SELECT, Argument, Choice, Count, Part

Piece = str | Argument  # literal text, or what is already in the message's syntax


class Dialect:
    """For one message. `is_arb` says that Flutter reads it."""

    name: ClassVar[str] = "ICU"
    start: ClassVar[re.Pattern[str]] = syntax.CHOICE_START
    deepest_nesting: ClassVar[int] = syntax.DEEPEST_NESTING

    def __init__(self, message: str, source: str, target: str, is_arb: bool = False) -> None:
        self.source, self.target = source, target
        self._doubles, self._is_arb = "''" in message, is_arb

    @classmethod
    def parse(cls, message: str) -> list[Part]:
        return syntax.parse(message)

    def forms_of(self, choices: Sequence[Choice]) -> dict[str, Form]:
        """By the target's keys, for choices on one argument."""
        return forms.forms_of(choices, self.source, self.target, self._is_arb)

    def branch_for(self, choice: Choice, key: str) -> list[Part]:
        return forms.branch_for(choice, key, self.source)

    def can_move(self, part: Part) -> bool:
        """Whether it means the same inside a choice that stands beside it."""
        # A count less an offset can be written only as `#`, directly in its own plural.
        return not (isinstance(part, Count) and part.offset)

    def written(self, choice: Choice, branches: Mapping[str, str]) -> str:
        start, before, after, end = choice.layout
        written = [f"{key}{after}{{{text}}}" for key, text in branches.items()]
        return start + (before or " " * start[-1].isdigit()) + before.join(written) + end

    def joined(self, pieces: Sequence[Piece], within: Choice | None) -> str:
        """The message, or a branch `within` a choice."""
        in_plural = within is not None and within.kind != SELECT
        return "".join(
            syntax.escaped(text, in_plural, self._doubles, is_last=not (within or argument)) + argument
            for text, argument in texts_and_arguments(pieces)
        )


def texts_and_arguments(pieces: Sequence[Piece]) -> Iterator[tuple[str, str]]:
    """Each stretch of literal text with the argument after it. The last has none."""
    literal: list[str] = []
    for piece in pieces:
        if isinstance(piece, str):
            literal.append(piece)
        else:
            yield "".join(literal), piece.written
            literal = []
    yield "".join(literal), ""
