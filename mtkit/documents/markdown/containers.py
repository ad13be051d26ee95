"""The admonitions and tabs of MkDocs. Their content is indented, so a parser of CommonMark would take it for code."""

import re
from collections.abc import Iterator

from mtkit.documents.html.templates import Foreign
from mtkit.documents.html.tokens import BLOCK, Token
from mtkit.documents.tagged_text import ALONE

_ITEM = "-   "  # A list item with this mark holds the same lines.
_OPENING = re.compile(
    r'^(?:[ \t>]|[-*+:] |\d{1,9}\. )*+(?P<mark>!!! |\?\?\?[ +]|===[ !+](?=[!+]? *"))'
    r'(?P<kind>[^"\r\n]*+"?)(?:(?<=")[^\r\n]+(?P<quote>")[ \t]*+(?=\r?$)|[^\r\n]*+)',
    re.MULTILINE,
)


def as_list_items(source: str) -> str:
    """Of the same length, for the parser. Inside code the new marks mean no more to it than the old."""
    return _OPENING.sub(_as_list_item, source)


def opening_lines(prose: str) -> Iterator[Foreign]:
    """All that follows each mark, except a title."""
    for match in _OPENING.finditer(prose):
        start = match.end("mark")
        spans = [(start, match.end("kind")), match.span("quote")] if match["quote"] else [(start, match.end())]
        yield from (Foreign(start, end, Token("", ALONE, BLOCK)) for start, end in spans if start < end)


def _as_list_item(match: re.Match[str]) -> str:
    before, after = match.string[match.start() : match.start("mark")], match.string[match.end("mark") : match.end()]
    return before + _ITEM + re.sub(r"^\s", "x", after)  # Another space would deepen the item's indentation.
