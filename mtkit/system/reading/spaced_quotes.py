"""French is often typed with straight quotation marks that have a space inside, as its guillemets do."""

from collections.abc import Iterator

import regex

from mtkit.text.spans import Edit, Span

_QUOTATION = regex.compile(r'"(?:(?P<space>\s?)[^"\s](?:[^"]*[^"\s])?(?P<space>\s?)|[^"]*)"')


def closed_up(text: str) -> Iterator[Edit]:
    """With an odd number of marks, nobody can tell which of them open."""
    for quotation in _QUOTATION.finditer(text) if text.count('"') % 2 == 0 else ():
        yield from (Edit(Span(start, end), "") for start, end in quotation.spans("space") if start < end)
