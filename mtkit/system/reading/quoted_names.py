"""A quoted word that a program reads, as in `the "name" attribute`. Most quoted words are prose."""

from collections.abc import Iterator

import regex

from mtkit.system.spans.raw_patterns import SIGN_OF_CODE
from mtkit.text import patterns
from mtkit.text.spans import Span

_QUOTED = regex.compile(r"""(?<=(?<![\w`])['"`“‘])[a-z]++(?:-[a-z]++)*+\*?(?=['"”’](?!\w))""")
_SURE_KINDS = r"(?:attribute|parameter|keyword|subcommand)s?\b"
_SURELY_NAME = regex.compile(rf"(?<=\b{_SURE_KINDS} .)|[a-z-]++(?:\*|. {_SURE_KINDS})")
# These count only beside a placeholder, since news has its "nuclear" option.
_KINDS = r"(?:option|argument|function|command|property|flag|field|mode|value|key|type|element|module)s?\b"
_PERHAPS_NAME = regex.compile(rf"(?<=`|\b{_KINDS} .)|[a-z]++-|[a-z]++. {_KINDS}")


def quoted_names(text: str) -> Iterator[Span]:
    if not (words := list(_QUOTED.finditer(text))):
        return
    has_code, has_placeholder = (regex.search(sign, text) for sign in (SIGN_OF_CODE, patterns.UNNUMBERED))
    for word in words:
        if has_code or _SURELY_NAME.match(text, word.start()) or (
                has_placeholder and _PERHAPS_NAME.match(text, word.start())):
            yield Span(*word.span())
