"""One branch of a message as a line for the translator, and its translation as a branch again."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import regex

from mtkit.formats.plurals import Number
from mtkit.system.messages.forms import Form, shows_count
from mtkit.system.messages.syntax import ORDINAL, SELECT, Argument, Choice, Count, Part, Quoted
from mtkit.system.spans.ordinals import in_ordinal_form
from mtkit.text import patterns

_PLACEHOLDER = regex.compile(patterns.PLACEHOLDER)


class Decision(NamedTuple):
    """A choice, and the form of it that a branch lies in."""

    choice: Choice
    form: Form


class Masks:
    """A placeholder for each part that is no text, which the translator then keeps."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._taken = "".join(part if isinstance(part, str) else part.written
                              for part in parts if isinstance(part, str | Argument))
        self.part_of: dict[str, Part] = {}
        self._mask_of: dict[tuple[type, Part], str] = {}
        self.text = "".join(part if isinstance(part, str) else self._mask(part) for part in parts)

    def parts_in(self, text: str) -> list[Part]:
        if not self.part_of:
            return [text]
        masks = "|".join(map(re.escape, sorted(self.part_of, key=len, reverse=True)))
        return [self.part_of.get(piece, piece) for piece in re.split(f"({masks})", text) if piece]

    def _mask(self, part: Part) -> str:
        key = type(part), part
        if key not in self._mask_of:
            if isinstance(part, Argument) and _PLACEHOLDER.fullmatch(part.written):
                mask = part.written
            else:
                name = re.sub(r"\W", "_", part.name) if isinstance(part, Count | Choice) else "text"
                while (mask := f"{{{name}}}") in self._taken or mask in self.part_of:
                    name += f"_{len(self.part_of)}"
            self._mask_of[key], self.part_of[mask] = mask, part
        return self._mask_of[key]


class Wording:
    def __init__(self, parts: Sequence[Part], decisions: Sequence[Decision]) -> None:
        self._masks, self._innermost = Masks(parts), decisions[-1].choice if decisions else None
        self.text = self._masks.text
        plurals = [decision for decision in decisions if decision.choice.kind != SELECT]
        self.counts = plurals[-1].form.counts if plurals else ()
        self.samples: dict[str, Sequence[Number]] = {}
        self.ordinals: dict[str, Number] = {}
        for mask, part in self._masks.part_of.items():
            for choice, form in plurals:
                if shows_count(part, choice.name, choice.offset) and form.samples:
                    self.samples[mask] = form.samples
                    self.ordinals |= {mask: form.samples[0]} if choice.kind == ORDINAL else {}

    def written(self, translation: str, of_choice: Callable[[Choice], str]) -> list[str | Argument]:
        """Literal text, and what is already in the message's syntax."""
        pieces: list[str | Argument] = []
        for part in self._masks.parts_in(translation):
            if isinstance(part, Choice):
                pieces.append(Argument(of_choice(part)))
            elif isinstance(part, Count):
                is_own = self._innermost and self._innermost.kind != SELECT and part == (
                    self._innermost.name, self._innermost.offset)
                pieces.append(Argument("#" if is_own else f"{{{part.name}, number}}"))
            else:
                pieces.append(part.text if isinstance(part, Quoted) else part)
        return pieces


def with_ordinal_marks(translation: str, source: str, ordinals: Mapping[str, Number], language: str) -> str:
    """Where a model has copied the ending of "4th", the target language's own takes its place."""
    for mask, number in ordinals.items():
        ending = re.search(rf"{re.escape(mask)}[^\W\d]{{1,3}}\b", source)
        if ending and (marked := in_ordinal_form(mask, int(number), language)):
            copied = re.escape(ending[0]) + (r"\.?" if marked.endswith(".") else "")
            translation = marked.join(re.split(rf"{copied}(?!\w)", translation))
    return translation
