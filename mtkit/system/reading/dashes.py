"""A dash that is typed as hyphens. A model reads the dash that it knows, and the output gets the typed one."""

from collections.abc import Sequence

import regex

from mtkit.system.spans import raw_patterns
from mtkit.system.spans.kept import Fixed
from mtkit.text.spans import Edit, Span

_TYPED = regex.compile(raw_patterns.TYPED_DASH)


def typed_dashes(text: str, fixed: Sequence[Fixed]) -> list[regex.Match]:
    if "--" not in text:
        return []
    kept = {position for item in fixed for position in range(*item.span)}
    return [match for match in _TYPED.finditer(text) if kept.isdisjoint(range(*match.span()))]


def dash_edits(text: str, fixed: Sequence[Fixed]) -> list[Edit]:
    return [Edit(Span(*match.span("hyphens")), "-" if match["space"] else " - ") for match in typed_dashes(text, fixed)]
