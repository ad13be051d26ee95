"""Template syntax in a page: Jinja, Django, Liquid, Mustache, Go, ERB and PHP. It runs first, so HTML never sees it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtkit.documents.html.tokens import BLOCK, INLINE, LINK, Token
from mtkit.documents.tagged_text import ALONE, CLOSES, OPENS, WORD

DIRECTIVE = "directive"  # the name of a token such as {% if a %}

# Every repeat stops at the next opening, so that openings which are never closed take linear time.
_BODY = r"""(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+'|(?!\{[{%]|[}%]\}|</|-->).){0,2000}+"""
_SYNTAX = re.compile(
    r"\{%-?\s*(highlight|comment|javascript|schema|stylesheet)\b(?:(?!\{%-?\s*(?:end)?\1\b).)*+\{%-?\s*end\1\s*-?%\}"
    # Hugo's shortcodes for code, and its end tags, whose "</" no other syntax may hold.
    r"|\{\{<\s*(highlight|mermaid|code(?:-\w+)?)\s(?:(?!\{\{<\s*/?\s*\2\s*[\w>]).)*+\{\{<\s*/\s*\2\s*>\}\}"
    r"|\{\{</[^<>]{0,2000}+>\}\}"
    rf"|</?\{{\{{{_BODY}\}}\}}[^<>]{{0,500}}+>|\{{\{{\{{{_BODY}\}}\}}\}}|\{{%{_BODY}%\}}"
    rf"|\{{\{{(?!\{{|\w+, ?(?:plural|select)){_BODY}%?\}}\}}"  # but not a choice in a branch of an ICU message
    r"|\{#(?:(?!\{#|#\}|</)[^\n])*+#\}|<%(?:(?!<%|%>).)*+%>|<\?(?:php\b|=)(?:(?!\?>).)*+(?:\?>)?",
    re.DOTALL,
)
_END_TAG = re.compile(r"\{%-?\s*end(\w+)")
_START = r"(?:\{%|\{\{|<%|<\?php)[-~]?\s*"
_COMMENT = re.compile(r"\{#|\{\{!|\{\{-? ?/\*|<%#|<%--")
_BRANCH = re.compile(rf"{_START}(?:\}}\s*)?(?:else|elif|elsif|elseif|empty|when|plural)\b")
_CLOSING = re.compile(r"(?:\{%|<%|<\?php)-?\s*(?:end|\})|\{\{[-~]?\s*(?:end\b|[<%]?\s*/)")
_OPENING = re.compile(rf"\{{\{{~?[#^]|{_START}(?:if|unless|for|foreach|range|with|while)\b|<%.*\bdo\b(?: \|.*\|)? -?%>")
_OUTPUT = re.compile(r"\{\{(?![<%])|<%=|<\?=|<\?php\s+(?:echo|print)\b")
_TAG_NAME = re.compile(r"\{%-?\s*(\w*)")
_LINE_START, _LINE_END = re.compile(r"(?:\A|\n)[ \t]*\Z"), re.compile(r"[ \t]*(?:[\r\n]|\Z)")


class Foreign(NamedTuple):
    """A stretch of the document that its parser is not to read."""

    start: int
    end: int
    token: Token


def find_templates(source: str) -> Iterator[Foreign]:
    paired = set(_END_TAG.findall(source))
    for match in _SYNTAX.finditer(source):
        start, end = match.span()
        has_own_line = _LINE_START.search(source, max(0, start - 200), start) and _LINE_END.match(source, end)
        yield Foreign(start, end, _token(match[0], bool(has_own_line or match[1] or match[2]), paired))


def outermost(stretches: Iterable[Foreign]) -> list[Foreign]:
    """In order, without those that start inside another."""
    kept: list[Foreign] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        kept += [stretch] if not kept or kept[-1].end <= stretch.start else []
    return kept


def masked(source: str, stretches: Iterable[Foreign]) -> str:
    """Of the same length, with text that means nothing to any parser in place of each stretch."""
    pieces, position = [], 0
    for start, end, _ in stretches:
        pieces += [source[position:start], "{".ljust(end - start, "x")[:-1], "}"]
        position = end
    return "".join(pieces) + source[position:]


def _token(raw: str, is_block: bool, paired: set[str]) -> Token:
    tag = _TAG_NAME.match(raw)
    if _COMMENT.match(raw):
        form, role, name = ALONE, INLINE, "x"
    elif _BRANCH.match(raw):
        form, role, name = ALONE, INLINE, "br"  # No word may cross from one branch to the next.
    elif _CLOSING.match(raw):
        form, role, name = CLOSES, LINK, DIRECTIVE
    elif _OPENING.match(raw) or tag and tag[1] in paired:
        form, role, name = OPENS, LINK, DIRECTIVE
    elif _OUTPUT.match(raw):
        return Token(raw, WORD, INLINE, "x")
    else:
        form, role, name = WORD, INLINE if raw.startswith("{") else BLOCK, "x"
    return Token(raw, ALONE, BLOCK) if is_block else Token(raw, form, role, name)
