"""What every file of app strings is read into: its text, and the place and spelling of each value."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from mtkit.formats.languages import same_language
from mtkit.streams import UserError
from mtkit.streams.reading import ENCODING_OF_MARK, decoded

WORD, OPENING, CLOSING, ALONE = "word", "opening", "closing", "alone"
BOUNDARY = "boundary"  # the name of a code between texts that the app never shows together

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class Code(NamedTuple):
    """A part of a value that is the format's own syntax."""

    written: str
    shown: str  # what stands for it in a corpus
    role: str = WORD
    name: str = "x"
    pair: int | None = None  # the same for the two tags of an element


Parts = Sequence[str | Code]
Key = tuple[str, ...]


class Wording(NamedTuple):
    value: str  # as the app gets it from the file; for Android, still as XML
    parts: Parts
    join: Callable[[Parts], str]  # the value that says other parts


class Form(NamedTuple):
    """What is needed to remove one plural form from a file, or to add another like it."""

    category: str
    start: int  # of the key and the value together
    end: int
    previous_end: int  # the two with the separator on either side
    next_start: int
    before: str  # what a copy has before its category,
    after: str  # between that and its value,
    tail: str  # after its value,
    separator: str  # and up to the next form
    is_ordinal: bool = False
    is_removable: bool = True


class Entry(NamedTuple):
    key: Key  # that of a plural form ends in its category
    wording: Wording
    start: int  # of the value in the file's text
    end: int
    spell: Callable[[str], str]  # another value, as it must be written in this one's place
    form: Form | None = None

    @property
    def parts(self) -> Parts:
        return self.wording.parts

    @property
    def is_blank(self) -> bool:
        return not any(not isinstance(part, str) or part.strip() for part in self.parts)

    def key_for(self, category: str) -> Key:
        """That of another form of the same plural."""
        assert self.form
        return *self.key[:-1], self.key[-1].removesuffix(self.form.category) + category


class Label(NamedTuple):
    """Where a file names its language."""

    language: str
    start: int
    end: int
    spell: Callable[[str], str]


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class StringFile(ABC):
    """`language` is the one that it is expected to be in."""

    is_arb = False

    def __init__(self, data: bytes, name: str, language: str) -> None:
        self.name, self.language = name, language
        self._mark = next(filter(data.startswith, ENCODING_OF_MARK), b"")
        self.encoding = ENCODING_OF_MARK.get(self._mark, "utf-8")
        self.text = self.decode(data[len(self._mark) :])
        self.line_end = found[0] if (found := re.search(r"\r\n?|\n", self.text)) else "\n"
        self.labels: list[Label] = []
        # An escape can spell half of a character, which is no text.
        self.entries = [entry for entry in self.parse() if not _HALF_CHARACTER.search(shown(entry.parts))]

    @abstractmethod
    def parse(self) -> Iterator[Entry]:
        """The values that are text, in the file's order."""

    def decode(self, data: bytes) -> str:
        if self.encoding == "utf-8":
            return decoded(data, self.name)
        try:
            return data.decode(self.encoding)
        except UnicodeDecodeError as error:
            raise UserError(f"{self.name} is not {self.encoding.upper()} ({error.reason}); save it again") from None

    def other_language(self) -> str | None:
        """The one that the file names, if that is not the expected one."""
        return next((each.language for each in self.labels if not same_language(self.language, each.language)), None)

    def edited(self, edits: Iterable[Edit]) -> bytes:
        pieces, position = [], 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            pieces += [self.text[position:start], text]
            position = end
        return self._mark + "".join([*pieces, self.text[position:]]).encode(self.encoding, "xmlcharrefreplace")

    def gap_before(self, position: int) -> str:
        """What sets an item like the one at `position` apart: a new line and its indent, or else a space."""
        start = position
        while start and self.text[start - 1] in " \t":
            start -= 1
        return self.line_end + self.text[start:position] if self.text[start - 1 : start] in "\r\n" else " "

    def with_spaces(self, start: int, end: int) -> tuple[int, int]:
        while self.text[start - 1 : start].isspace():
            start -= 1
        while self.text[end : end + 1].isspace():
            end += 1
        return start, end

    def where(self, position: int) -> str:
        return f"{self.name}, line {self.text.count(self.line_end[-1], 0, position) + 1}"


def shown(parts: Parts) -> str:
    return "".join(part if isinstance(part, str) else part.shown for part in parts)


def written(parts: Parts, escape: Callable[[str], str] = str) -> str:
    return "".join(escape(part) if isinstance(part, str) else part.written for part in parts)
