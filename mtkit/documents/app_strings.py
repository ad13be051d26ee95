"""Translating a file of app strings: its values change, and so do its language and the keys of its plurals."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import ClassVar

from mtkit.documents import tagged_text
from mtkit.documents.protocol import DocumentFormat, Segment
from mtkit.documents.tagged_text import Inline, TaggedText
from mtkit.formats.app_strings import entries
from mtkit.formats.app_strings.entries import Code, Edit, Key, Parts, StringFile
from mtkit.formats.app_strings.plural_forms import Layout, Slot
from mtkit.formats.units import Place
from mtkit.streams import UserError, report

_FORM_OF_ROLE = {
    entries.WORD: tagged_text.WORD, entries.ALONE: tagged_text.ALONE,
    entries.OPENING: tagged_text.OPENS, entries.CLOSING: tagged_text.CLOSES,
}


class AppStrings(DocumentFormat):
    reader: ClassVar[type[StringFile]]

    def __init__(self, name: str, source_language: str, target_language: str) -> None:
        super().__init__(name, source_language, target_language)
        self._existing_name = ""
        self._existing: dict[Key, str] = {}

    def keep_existing(self, data: bytes, name: str) -> None:
        existing = self._opened(data, name, self.target_language)
        self._existing_name = name
        self._existing = {entry.key: entry.wording.value for entry in existing.entries if not entry.is_blank}

    def read(self, data: bytes) -> list[Segment]:
        self._file = self._opened(data, self.name, self.source_language)
        self._layout = Layout(self._file, self.target_language, self._existing)
        self._asked = {
            index: list(_texts(slot.source.parts)) for index, slot in enumerate(self._layout.slots)
            if slot.key not in self._existing and not slot.source.is_blank
        }
        if self._existing_name:
            self._report_existing()
        return [Segment(tagged.line, _place(self._layout.slots[index], self._file.is_arb))
                for index, tagged in self._each_text()]

    def write(self, translations: Sequence[str]) -> bytes:
        slots = self._layout.slots
        values = [self._existing.get(slot.key, slot.source.wording.value) for slot in slots]
        translated = {tagged: text for (_, tagged), text in zip(self._each_text(), translations, strict=True)}
        for index, texts in self._asked.items():
            if any(isinstance(text, TaggedText) and translated[text] != text.line for text in texts):
                parts = [part for text in texts
                         for part in ([text] if isinstance(text, Code) else _untagged(text, translated[text]))]
                values[index] = slots[index].source.wording.join(parts)
        edits = [slot.edit(value) for slot, value in zip(slots, values, strict=True)
                 if value != slot.place.wording.value or slot.key != slot.place.key]
        if self.source_language != self.target_language:
            edits += [Edit(label.start, label.end, label.spell(self.target_language)) for label in self._file.labels]
        data = self._file.edited([*edits, *self._layout.removals])
        if self._existing:  # Its values may use an entity or a namespace that only it declares.
            self.reader(data, f"{self.name} with the values of {self._existing_name}", self.target_language)
        return data

    def _opened(self, data: bytes, name: str, language: str) -> StringFile:
        file = self.reader(data, name, language)
        if other := file.other_language():
            raise UserError(f"{name} says that it is in '{other}'; give the file for '{language}', or correct that")
        return file

    def _each_text(self) -> list[tuple[int, TaggedText[Code]]]:
        """With the number of its slot."""
        return [(index, text) for index, texts in self._asked.items() for text in texts if isinstance(text, TaggedText)]

    def _report_existing(self) -> None:
        kept = {slot.key: slot for slot in self._layout.slots if slot.key in self._existing}
        if self._existing and not kept:
            raise UserError(f"{self._existing_name} has no key in common with {self.name}; give its translation")
        copies = sum(self._existing[key] == slot.source.wording.value for key, slot in kept.items())
        unused = len(self._existing) - len(kept)
        report(f"{self._existing_name}: kept {len(kept):,} value(s)"
               + f", {copies:,} of them the same as the source" * bool(copies)
               + f"; left out {unused:,} that {self.name} has no text for" * bool(unused))


def _texts(parts: Parts) -> Iterator[TaggedText[Code] | Code]:
    """What is translated apart, and the boundaries between."""
    for is_boundary, group in groupby(parts, lambda part: isinstance(part, Code) and part.name == entries.BOUNDARY):
        run = list(group)
        yield from (part for part in run if isinstance(part, Code)) if is_boundary else [_tagged(run)]


def _untagged(tagged: TaggedText[Code], translation: str) -> Parts:
    return [part if isinstance(part, str) else part.payload for part in tagged.read(translation)]


def _tagged(parts: Parts) -> TaggedText[Code]:
    return TaggedText([
        part if isinstance(part, str)
        else Inline(part, index if part.pair is None else (part.pair,), part.name, _FORM_OF_ROLE[part.role])
        for index, part in enumerate(parts)
    ])


def _place(slot: Slot, is_arb: bool) -> Place:
    key = slot.place.key_for("") if slot.place.form else slot.key
    return Place(id=".".join(key).rstrip("._"), counts=slot.counts, is_arb=is_arb)
