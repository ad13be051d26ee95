"""The wikitext in MediaWiki's messages. Links and styles go around their words, and the names of pages stay."""

import re

from mtkit.formats.app_strings.entries import CLOSING, OPENING, Code, Wording, written
from mtkit.formats.choice_marks import WIKI_CHOICE

_TEMPLATE = r"\{\{(?:[^{}]|\{\{[^{}]{0,200}+\}\}){1,500}+\}\}"
_PAGE = rf"(?:[^][|{{}}\n]|{_TEMPLATE}){{1,300}}+"
_ADDRESS = rf"(?=\$[0-9]|\{{\{{|https?://|//|mailto:)(?:[^][{{}}\s]|{_TEMPLATE}){{1,500}}+"
_SYNTAX = re.compile("|".join([
    rf"(?P<choice>{WIKI_CHOICE})",
    rf"(?P<word>\[\[(?:(?i:file|image|category):[^][]{{1,500}}+|{_PAGE})\]\]|\[{_ADDRESS}\])",
    rf"(?P<opening>\[\[{_PAGE}\||\[{_ADDRESS} ++)",
    rf"(?P<argument>\$[0-9]++|{_TEMPLATE})",
    r"\]\]?|'''?",
]))


def wikitext(value: str) -> Wording:
    """In a message with a choice, the translator itself reads the arguments, since one of them is the count."""
    has_choice = re.search(WIKI_CHOICE, value)
    parts: list[str | Code] = []
    unclosed: list[tuple[str, int]] = []  # the sign that will close each, and its place in `parts`
    position = 0
    for match in _SYNTAX.finditer(value):
        sign = match[0]
        if match["choice"] or match["argument"] and has_choice:
            continue
        parts.append(value[position : match.start()])
        position = match.end()
        if unclosed and unclosed[-1][0] == sign:
            _, first = unclosed.pop()
            opening = written([parts[first]])
            parts[first] = Code(opening, opening, OPENING, "g", first)
            parts.append(Code(sign, sign, CLOSING, "g", first))
            continue
        if match["opening"] or sign[0] == "'":
            unclosed.append((sign if sign[0] == "'" else "]]" if sign.startswith("[[") else "]", len(parts)))
        parts.append(sign if sign[0] == "]" else Code(sign, sign))
    return Wording(value, [part for part in (*parts, value[position:]) if part], written)
