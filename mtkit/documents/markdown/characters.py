"""Between Markdown's text and the characters that it stands for."""

import html
import re
from collections.abc import Collection, Iterator, Sequence
from html.entities import html5

from mtkit.documents.html.characters import WHITESPACE, space_tokens
from mtkit.documents.html.scanning import within
from mtkit.documents.html.templates import Foreign
from mtkit.documents.html.tokens import INLINE, TEXT, Token, Writer

_SPELT = re.compile(r"\\[!-/:-@\[-`{-~]|&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_WRAPPING = re.compile(r"[\r\n][\s>]*")
_SPECIAL = re.compile(
    r"\[(?P<bracketed>(?!!)[\w ,.…;:!?%/()'’„“”«»\u00a0\u202f-]{0,200})\](?![(\[:])"
    r"|(?P<syntax>[\\`\[\]]|(?<! )[*~]|[*~](?! )|(?<![^\W_])_|_(?![^\W_])|<(?![ \d])|&(?=#?\w*+(?:;|\Z))"
    r"|(?<!\s)\$(?!\d))|.",
    re.DOTALL,
)
_BLOCK_START = re.compile(r"\d{1,9}(?=[.)](?: |\Z))|(?=#{1,6}(?: |\Z)|[-+](?: |\Z)|[-=: |]+\Z|[>|]|\[[ xX]\]|:::|!!! )")


def text_tokens(source: str, start: int, end: int, foreign: Sequence[Foreign], writer: Writer) -> Iterator[Token]:
    for stretch in within(foreign, start, end):
        yield from _words(source[start : stretch.start], writer)
        yield stretch.token
        start = stretch.end
    yield from _words(source[start:end], writer)


def escaped(text: str, spellings: dict[str, str], labels: Collection[str], also: str = "") -> str:
    """`labels` are those of the links that the document defines. The characters in `also` are always escaped."""
    def spelt(match: re.Match[str]) -> str:
        found, inside = match[0], match["bracketed"]
        if inside is not None:
            # Some sites read \[ \] as a formula, so brackets that can be no link stay bare.
            mark = "\\" * (label_of(inside) in labels or "[" in spellings or "]" in spellings)
            return f"{mark}[{_SPECIAL.sub(spelt, inside)}{mark}]"
        return spellings.get(found) or "\\" * bool(match["syntax"] or found in also) + found

    text = _SPECIAL.sub(spelt, text)
    # Braces that came from the model must not start template syntax.
    return text if "{" in spellings else re.sub(r"(?<=\{)[{%]", r"\\\g<0>", text)


def escaped_at_line_start(text: str) -> str:
    match = _BLOCK_START.match(text)
    return f"{match[0]}\\{text[match.end():]}" if match else text


def label_of(text: str) -> str:
    return " ".join(text.split()).casefold()


def _words(raw: str, writer: Writer) -> Iterator[Token]:
    spellings = {"{": "{"} if "{" in raw else {}

    def character(match: re.Match[str]) -> str:
        if match[0][0] == "\\":
            found = match[0][1]
        else:
            found = html.unescape(match[0]) if match[0][1] == "#" or match[0][1:] in html5 else match[0]
        # A stop is escaped only for where it stands, as in "1986\. A great year".
        if found not in WHITESPACE and match[0] not in ("\\.", "\\)", "\\-"):
            spellings[found] = match[0]
        return found

    if not (words := raw.strip(" \t")):
        yield from space_tokens(raw)
        return
    before, _, after = raw.partition(words)
    text = _SPELT.sub(character, _WRAPPING.sub(" ", words))
    yield from space_tokens(before)
    yield Token(words, TEXT, INLINE, text=text, spellings=spellings, writer=writer)
    yield from space_tokens(after)
