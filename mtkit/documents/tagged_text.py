"""Text with a file's own inline elements, written as one line for the translator and read back from its answer."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from mtkit.formats.choice_marks import has_choice
from mtkit.formats.segments import MADE_UP

Payload = TypeVar("Payload")


class Inline(NamedTuple, Generic[Payload]):
    payload: Payload  # whatever the format needs to write it again
    key: object  # the same for the two tags of an element
    name: str  # as in HTML, where that tells the translator something: "code", "br"
    form: str  # OPENS, CLOSES, ALONE or WORD


OPENS, CLOSES, ALONE = "<{}>", "</{}>", "<{}/>"
WORD = "{{{}}}"  # a placeholder, which the model moves as it would a word

_MADE_UP_TAG = re.compile(rf"</?{MADE_UP}_*\d+\.[^<>]+>|\{{{MADE_UP}_*\d+\.[^{{}}]+\}}")


class TaggedText(Generic[Payload]):
    def __init__(self, parts: Sequence[str | Inline[Payload]]) -> None:
        text = "".join(part for part in parts if isinstance(part, str))
        prefix = MADE_UP
        while prefix in text:
            prefix += "_"
        self._pattern = re.compile(rf"(</?{prefix}[^>]+>|\{{{prefix}[^}}]+\}})")
        self._inline_of: dict[str, Inline[Payload]] = {}
        pieces = []
        names: dict[object, str] = {}
        for part in parts:
            if isinstance(part, str):
                pieces.append(part)
                continue
            tag = part.form.format(names.setdefault(part.key, f"{prefix}{len(names)}.{part.name}"))
            self._inline_of[tag] = part
            pieces.append(tag)
        self.line = "".join(pieces)

    def read(self, translation: str) -> list[str | Inline[Payload]]:
        """As `read_mended`, but a message with a choice may gain and lose branches, each with inlines of its own."""
        parts = self._parts_in(translation)
        return parts if has_choice(self.line) and _nests(parts) else self.read_mended(translation)

    def read_mended(self, translation: str) -> list[str | Inline[Payload]]:
        """Each inline exactly once and well nested, whatever the translation did. Those that it lost come last."""
        parts = self._parts_in(translation)
        counts = Counter((part.key, part.form) for part in parts if isinstance(part, Inline))
        inlines = self._inline_of.values()
        lost = {inline.key for inline in inlines if counts[inline.key, inline.form] != 1}
        if not _nests([part for part in parts if isinstance(part, Inline) and part.key not in lost]):
            lost |= {inline.key for inline in inlines if inline.form == OPENS}
        kept = (part for part in parts if isinstance(part, str) or part.key not in lost)
        return [*kept, *(inline for inline in inlines if inline.key in lost)]

    def _parts_in(self, translation: str) -> list[str | Inline[Payload]]:
        return [self._inline_of.get(piece, piece) for piece in self._pattern.split(translation) if piece]


def needs_mending(line: str, translation: str) -> bool:
    """Whether the translation of a `TaggedText`'s line has lost, repeated or crossed its tags."""
    old, new = _MADE_UP_TAG.findall(line), _MADE_UP_TAG.findall(translation)
    if old == new or not old:
        return False
    elements = [Inline(tag, tag.strip("</>"), "", CLOSES if tag[1] == "/" else OPENS)
                for tag in new if tag[0] == "<" and not tag.endswith("/>")]
    return not _nests(elements) or sorted(old) != sorted(new) and not has_choice(line)


def _nests(parts: Sequence[str | Inline[Payload]]) -> bool:
    keys = []
    for part in parts:
        if isinstance(part, Inline) and part.form == OPENS:
            keys.append(part.key)
        elif isinstance(part, Inline) and part.form == CLOSES and (not keys or keys.pop() != part.key):
            return False
    return not keys
