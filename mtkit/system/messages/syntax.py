"""The syntax of ICU's MessageFormat, with apostrophes as in its default mode.

An apostrophe starts a quotation only before a brace, or before `#` directly in a plural. Two stand for one anywhere.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

DEEPEST_NESTING = 20
SELECT, PLURAL, ORDINAL, OTHER = "select", "plural", "selectordinal", "other"

CHOICE_START = re.compile(
    r"\{\s*+(?P<name>[^\s{},]{1,200}+)\s*+,\s*+(?P<kind>(?i:plural|selectordinal|select))\s*+,"
    r"(?:\s*+offset\s*+:\s*+(?P<offset>[0-9]{1,9}))?"
    r"(?=\s*+(?:[^\s{}]++\s*+\{|$))"  # not a mere list, such as {insert, select, update}
)
_KEY = re.compile(r"(?P<before>\s*+)(?P<key>[^\s{}]++)(?P<after>\s*+)\{")
_CHOICE_END = re.compile(r"\s*+\}")
_BRACE = re.compile(r"'[^'{}]*+'|(?P<brace>[{}])")
_TOKEN = {
    in_plural: re.compile(rf"(?P<doubled>'')|'(?P<quoted>[{signs}](?:[^']++|'')*+)'?|[{signs}]|'|[^'{signs}]++")
    for in_plural, signs in ((False, "{}"), (True, "{}#"))
}


class BrokenMessage(ValueError):
    """Says what is wrong with it."""


class Argument(NamedTuple):
    """Such as `{name}` or `{day, date, short}`."""

    written: str


class Quoted(NamedTuple):
    """Text that holds a brace and was written between apostrophes."""

    text: str


class Count(NamedTuple):
    """A `#`, which shows the value of its plural's argument, less the offset."""

    name: str
    offset: int


@dataclass(frozen=True, eq=False)
class Choice:
    name: str
    kind: str
    offset: int
    branches: dict[str, list["Part"]]
    written: str
    layout: tuple[str, str, str, str]  # its start; the spaces before and after a key; its end

    @property
    def subject(self) -> tuple[str, str, int]:
        return self.name, self.kind, self.offset


Part: TypeAlias = str | Argument | Quoted | Count | Choice


def parse(message: str) -> list[Part]:
    return _parts(message, 0, None, 0)[0]


def all_parts(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        yield part
        for branch in part.branches.values() if isinstance(part, Choice) else ():
            yield from all_parts(branch)


def escaped(text: str, in_plural: bool, doubles: bool, is_last: bool = False) -> str:
    """Literal text as a message writes it. With `doubles` every apostrophe is doubled, and else only where it must be.

    `is_last` says that no brace follows.
    """
    signs = "{}#" if in_plural else "{}"

    def written(match: re.Match[str]) -> str:
        if match[0].strip("'"):
            return "'" + match[0].replace("'", "''") + "'"
        following = text[match.end() : match.end() + 1]
        is_safe = match[0] == "'" and (following not in signs if following else is_last)
        return match[0] * (1 if is_safe and not doubles else 2)

    return re.sub(rf"[{signs}](?:[^\s{signs}]{{0,80}}[{signs}])*'*|'+", written, text)


def _parts(message: str, position: int, count: Count | None, depth: int) -> tuple[list[Part], int]:
    """Those of the message, or of the branch that starts at `position`, and where it ends."""
    parts: list[Part] = []
    while token := _TOKEN[count is not None].match(message, position):
        position = token.end()
        part: Part = "'" if token["doubled"] else token[0]
        if token["quoted"]:
            part = Quoted(token["quoted"].replace("''", "'"))
        elif token[0] == "{":
            part, position = _argument(message, token.start(), depth + 1)
        elif token[0] == "}" and depth:
            return parts, position
        elif token[0] == "#" and count:
            part = count
        parts.append(part)
    if depth:
        raise BrokenMessage("a brace or an apostrophe is never closed")
    return parts, position


def _argument(message: str, position: int, depth: int) -> tuple[Argument | Choice, int]:
    if start := CHOICE_START.match(message, position):
        return _choice(message, start, depth)
    level = 0
    for mark in _BRACE.finditer(message, position):
        level += {"{": 1, "}": -1, None: 0}[mark["brace"]]
        if not level:
            return Argument(message[position : mark.end()]), mark.end()
    raise BrokenMessage("a brace is never closed")


def _choice(message: str, start: re.Match[str], depth: int) -> tuple[Choice, int]:
    if depth > DEEPEST_NESTING:
        raise BrokenMessage(f"its choices are nested over {DEEPEST_NESTING} deep, which is the limit")
    name, kind, offset = start["name"], start["kind"].lower(), int(start["offset"] or 0)
    branches: dict[str, list[Part]] = {}
    position, spaces = start.end(), None
    while key := _KEY.match(message, position):
        parts, position = _parts(message, key.end(), None if kind == SELECT else Count(name, offset), depth)
        branches.setdefault(key["key"], parts)
        spaces = key["before"], key["after"]
    if not spaces or not (end := _CHOICE_END.match(message, position)):
        raise BrokenMessage(f"the {kind} of '{name}' is not keys with branches and then a closing brace")
    written = message[start.start() : end.end()]
    return Choice(name, kind, offset, branches, written, (start[0], *spaces, end[0])), end.end()
