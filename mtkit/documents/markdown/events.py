"""What pulldown-cmark finds in a document, with positions in characters."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from pyromark import Markdown, Options
from pyromark.event import BrokenLink

START, END = "Start", "End"

_OPTIONS = (
    Options.ENABLE_TABLES | Options.ENABLE_FOOTNOTES | Options.ENABLE_STRIKETHROUGH | Options.ENABLE_TASKLISTS
    | Options.ENABLE_HEADING_ATTRIBUTES | Options.ENABLE_MATH | Options.ENABLE_GFM | Options.ENABLE_DEFINITION_LIST
)
_INDEXED = re.compile(rb"[\w\]]")


class Event(NamedTuple):
    kind: str  # such as "Paragraph" or "Text"
    edge: str  # START or END for an element, whose two events have the same range
    value: Any
    start: int
    end: int


class Definition(NamedTuple):
    label: str
    start: int
    end: int
    has_title: bool


def read_events(source: str) -> Iterator[Event]:
    """Texts that follow each other are one event, whose range includes the backslashes of its escapes."""
    position, text = _positions(source), None
    parser = Markdown(options=_OPTIONS, broken_link_callback=partial(_defined_elsewhere, source.encode()))
    for found, where in parser.events_with_range(source):
        (kind, value), edge = _named(found), ""
        if kind in (START, END):
            edge, (kind, value) = kind, _named(value)
        event = Event(kind, edge, value, position[where["start"]], position[where["end"]])
        if kind == "Text":
            is_escaped = source[event.start - 1 : event.start] == "\\"
            text = text._replace(end=event.end) if text else event._replace(start=event.start - is_escaped)
            continue
        yield from (text, event) if text else (event,)
        text = None


def definitions(source: str) -> Iterator[Definition]:
    position = _positions(source)
    for label, found in Markdown(options=_OPTIONS).reference_definitions(source).items():
        yield Definition(label, position[found["span"]["start"]], position[found["span"]["end"]], bool(found["title"]))


def _defined_elsewhere(source: bytes, link: BrokenLink) -> tuple[str, str] | None:
    """A site may resolve [text][label] from another file or from its API. But a[i][j] and [1][2] are no links."""
    start, end = link["span"]["start"], link["span"]["end"]
    is_attached = _INDEXED.match(source[start - 1 : start]) or source.startswith(b"(", end)
    return None if is_attached or link["link_type"] == "Shortcut" or link["reference"].isdigit() else ("", "")


def _named(found: Any) -> tuple[str, Any]:
    return (found, None) if isinstance(found, str) else next(iter(found.items()))


def _positions(source: str) -> Sequence[int]:
    """For each byte of UTF-8, the character that starts there."""
    if source.isascii():
        return range(len(source) + 1)
    return [*(index for index, character in enumerate(source) for _ in character.encode()), len(source)]
