"""What sites add to Markdown, and a parser of CommonMark would take for prose: templates, addresses, shortcodes."""

import re
from collections.abc import Iterable, Iterator

from mtkit.documents.html.templates import Foreign, find_templates, outermost
from mtkit.documents.html.tokens import BLOCK, INLINE, Token
from mtkit.documents.markdown.containers import opening_lines
from mtkit.documents.tagged_text import ALONE, WORD

URL = "url"  # the name of an address that stands bare in the text
ATTRIBUTES = "attributes"  # that of a list such as {.wide} or {: target="_blank"}

_ATTRIBUTES = r"\{(?=[: .#]|[\w-]++=)[^{}\n\0]*+\}"
_EXTENSION = re.compile(
    r"""(?P<url>(?<![\w<])(?:https?://|www\.)(?:[^\s<>()\[\]|`"\\*\0“”„«»。，]|\([^\s<>()|\0]*+\))+(?<![?!.,:;_~'])"""
    r"|(?<![\w<.+-])[A-Za-z0-9][\w.+-]{0,63}+@(?:[A-Za-z0-9-]++\.)+[A-Za-z]++)"
    rf"|(?<![^\W_]|:):(?:[a-z][a-z0-9_+-]*+|[+-]1):(?![^\W_]|:)(?:{_ATTRIBUTES})?"  # an emoji
    r"|(?<![\w+])\+\+[\w-]++(?:\+[\w-]++)*+\+\+"  # keys, as in ++ctrl+s++
    # A wiki's link, whole, since wikis disagree on which side of its bar is the page; a callout with a title.
    r"|\[\[[^\[\]\n\0]++\]\](?![(\[:])|(?<=> )\[![A-Za-z]++\][+-]?(?= \S)"
    r"|(?<![\]\\])\[(?:[\w .]{0,30} )?-?@\w[^\[\]\n\0`]{0,300}+\](?![(\[:])"  # Pandoc's citation
    r"|(?<![\w~])[A-Za-z]{1,20}+(?:~[A-Za-z0-9]{1,9}+~(?!~)[A-Za-z]{0,20}+)++"  # a subscript, as in H~2~O
    # The options of mkdocstrings, containers, snippets, abbreviations and MDX.
    r"|^[ \t>]*+(?P<line>::: [\w.]++\r?\n[ \t]++(?:options|handler):[^\r\n]*+(?:\r?\n[ \t]++[^\r\n]++)*+"
    r"|(?::::|///|--8<--|\*\[[^\[\]\n]++\]:|export (?:const|default) )[^\r\n]*+"
    r"""|(?:import [^\r\n]*['"];?|\[TOC\])(?=\r?$))"""
    rf"|(?P<attributes>(?:(?<=[)\]*\0])|(?=\{{:)){_ATTRIBUTES})|^[ \t>]*+(?P<of_block>{_ATTRIBUTES})(?=\r?$)",
    re.MULTILINE,
)
_BLANK_LINE = re.compile(r"\n[ \t>]*+\r?\n")


def find_extensions(source: str, code: Iterable[tuple[int, int]]) -> list[Foreign]:
    """Those that start and end outside the spans of code."""
    pieces, position = [], 0
    for start, end in code:
        pieces += [source[position:start], re.sub(r"[^\r\n]", "\0", source[start:end])]
        position = end
    prose = "".join(pieces) + source[position:]
    templates = (stretch for stretch in find_templates(prose) if _is_template(stretch.token))
    found = outermost([*templates, *opening_lines(prose), *_extensions(prose)])
    for start, end, token in found:
        token.raw = source[start:end]
    return found


def _is_template(token: Token) -> bool:
    """Markdown itself reads <?php ?> as HTML, and braces in two paragraphs have nothing to do with each other."""
    return token.raw.startswith(("{%", "{{<")) or not (token.raw.startswith("<?") or _BLANK_LINE.search(token.raw))


def _extensions(prose: str) -> Iterator[Foreign]:
    for match in _EXTENSION.finditer(prose):
        if match.lastgroup in ("line", "of_block", ATTRIBUTES):
            yield Foreign(*match.span(match.lastgroup), Token("", ALONE, BLOCK, match.lastgroup))
        else:
            yield Foreign(*match.span(), Token("", WORD, INLINE, URL if match["url"] else "x", text=match[0]))
