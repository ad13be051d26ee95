"""The lines of a cue: words to translate, between a dash, a speaker and tags that stay where they are."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import regex

from mtkit.documents.subtitles.sharing import nearest_cut
from mtkit.documents.subtitles.speakers import LABEL

_TAG_NAME = re.compile(r"</?(\w*)|\{\\([ibus])[01]\}")
_LINE_BREAK = re.compile(r"(?i)\\n|<br\s*/?>")
_BEFORE_WORDS = regex.compile(
    r"\s*(?P<speaker>(?:[-‐–—](?![\d-])|>>+)\s*)?(?P<name>\p{Lu}[\p{Lu}\d .'#-]{1,30}(?:\([^()]{1,30}\))?:\s+)?"
    r"(?P<song>[♪♫♬]+\s*|#\s+)?(?P<dots>(?:\.\.\.|…)\s*)?"
)
_AFTER_WORDS = regex.compile(r"(?r)(?:\s*[♪♫♬]+|\s+#)?\s*")


class Syntax(NamedTuple):
    tag: re.Pattern[str]  # in one group
    unescape: Callable[[str], str]
    escape: Callable[[str], str]


class Pair(NamedTuple):
    """Two tags around some words."""

    opening: str
    closing: str


class Letter(NamedTuple):
    character: str
    pairs: tuple[Pair, ...] = ()  # around it, from the outside in


@dataclass
class Line:
    start: int  # in the file
    end: int
    before: str = ""  # as the file has it
    letters: list[Letter] = field(default_factory=list)
    after: str = ""
    pinned: list[tuple[int, str]] = field(default_factory=list)  # lone tags such as times, and the letters before each
    opens_turn: bool = False  # whether it has a dash or a name
    is_sung: bool = False
    has_leading_dots: bool = False
    voice: str = ""

    @property
    def text(self) -> str:
        return text_of(self.letters)

    def written(self, letters: Sequence[Letter], syntax: Syntax) -> str:
        """With other words. A pinned tag keeps its share of the line before it."""
        tags: dict[int, str] = {}
        text, place = text_of(letters), 0
        for position, tag in self.pinned:
            cut = nearest_cut(text, position * len(text) / len(self.letters))
            follows_space = self.letters[position - 1].character == " " == text[cut : cut + 1]
            place = max(place, cut + follows_space)
            tags[place] = tags.get(place, "") + tag
        pieces = [self.before]
        opened: tuple[Pair, ...] = ()
        bounds = sorted({0, *tags, len(letters)})
        for start, end in zip(bounds, [*bounds[1:], len(letters)], strict=True):
            pieces.append(tags.get(start, ""))
            for pairs, group in groupby(letters[start:end], key=lambda letter: letter.pairs):
                closed, added = difference(opened, pairs)
                pieces += [*(pair.closing for pair in closed), *(pair.opening for pair in added)]
                pieces.append(syntax.escape(text_of(list(group))))
                opened = pairs
        return "".join([*pieces, *(pair.closing for pair in reversed(opened)), self.after])


def text_of(letters: Sequence[Letter]) -> str:
    return "".join(letter.character for letter in letters)


def difference(old: tuple[Pair, ...], new: tuple[Pair, ...]) -> tuple[tuple[Pair, ...], tuple[Pair, ...]]:
    """The pairs to close, innermost first, and those to open."""
    shared = next((index for index, (left, right) in enumerate(zip(old, new, strict=False)) if left != right),
                  min(len(old), len(new)))
    return old[shared:][::-1], new[shared:]


class _Token(NamedTuple):
    written: str
    character: str  # empty for a tag
    line: int


def read_lines(text: str, spans: Sequence[tuple[int, int]], syntax: Syntax, speakers: Container[str]) -> Iterator[Line]:
    """Those of one cue, which lie at these places in the file."""
    lines = [Line(*span) for whole in spans for span in _split_at_breaks(text, *whole)]
    tokens = [token for number, line in enumerate(lines)
              for token in _tokens(text[line.start : line.end], number, syntax)]
    own = {number: list(indices) for number, indices in groupby(range(len(tokens)), lambda index: tokens[index].line)}
    worded = {index for number, indices in own.items() for index in _worded(lines[number], tokens, indices, speakers)}
    closing_of = {opening: closing for opening, closing in _pairs(tokens) if {opening, closing} & worded}
    closings, voice = set(closing_of.values()), ""
    pairs: tuple[Pair, ...] = ()
    for index, (written, character, number) in enumerate(tokens):
        line = lines[number]
        voice = written if written.startswith(("<v ", "<v.")) else voice if line.letters else line.voice or voice
        if index in closing_of:
            pairs = (*pairs, Pair(written, tokens[closing_of[index]].written))
        elif index in closings:
            pairs = pairs[:-1]
        elif index not in worded and line.letters:
            line.after += written
        elif index not in worded:
            line.before += written
        elif character:
            line.voice = line.voice if line.letters else voice
            line.letters.append(Letter(character, pairs))
        else:
            line.pinned.append((len(line.letters), written))
    yield from lines


def _split_at_breaks(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for match in _LINE_BREAK.finditer(text, start, end):
        if match[0] != r"\n":
            yield start, match.start()
            start = match.end()
    yield start, end


def _tokens(written: str, line: int, syntax: Syntax) -> Iterator[_Token]:
    for index, piece in enumerate(syntax.tag.split(written)):
        if index % 2:
            yield _Token(piece, "", line)
            continue
        for unit in re.findall(r"&#?\w{1,32};|\\h|.", piece, re.DOTALL):
            characters = syntax.unescape(unit)
            yield from [_Token(unit, characters, line)] if len(characters) == 1 else (
                _Token(syntax.escape(character), character, line) for character in characters)


def _worded(line: Line, tokens: Sequence[_Token], indices: Sequence[int], speakers: Container[str]) -> range:
    """The tokens from the line's first word to its last. What lies before them is noted in the line."""
    seen = [index for index in indices if tokens[index].character]
    text = "".join(tokens[index].character for index in seen)
    label = LABEL.match(text)
    line.voice, start = (label["name"], label.end()) if label and label["name"] in speakers else ("", 0)
    before = _BEFORE_WORDS.match(text, start)
    line.opens_turn = bool(before["speaker"] or before["name"])
    line.is_sung, line.has_leading_dots = bool(before["song"]), bool(before["dots"])
    start, end = before.end(), _AFTER_WORDS.match(text).start()
    return range(seen[start], seen[end - 1] + 1) if any(map(str.isalnum, text[start:end])) else range(0)


def _pairs(tokens: Sequence[_Token]) -> Iterator[tuple[int, int]]:
    """Those that nest. Automatic captions put a bare <c> around each word, for its time, and that is no pair."""
    waiting: list[tuple[str, int]] = []
    for index, (written, character, _) in enumerate(tokens):
        if character or not (tag := _TAG_NAME.match(written)) or not (name := tag[1] or tag[2]) or name[0].isdigit():
            continue
        if not (written.startswith("</") or written.endswith("0}")):
            waiting.append((name.lower(), index))
        elif waiting and waiting[-1][0] == name.lower() and tokens[opening := waiting.pop()[1]].written != "<c>":
            yield opening, index
