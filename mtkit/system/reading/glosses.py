"""A name's own spelling in brackets, as in 林顿 (Layton). In Latin letters the name alone is left, with no brackets."""

import regex

from mtkit.text.spans import Span

_GLOSS = regex.compile(r"(?V1)(?<=[[\p{L}\p{M}]--\p{Latin}][》”」]?\s?)[(（]\s?\p{Lu}[\p{Latin} .'’&-]{1,60}[)）]")


def find_glosses(text: str) -> list[Span]:
    """An abbreviation is none, since it keeps its brackets in any language."""
    return [Span(*gloss.span()) for gloss in _GLOSS.finditer(text) if not gloss[0].isupper()]
