"""What each text and tag inherits from the elements around it: the translation mode, the language, and being code.

In HTML, end tags may be left out and misnested ones are mended, so only the standard's tree builder knows which
elements those are. It is given the page with each text replaced by the number of its token.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

from mtkit.documents.html.attributes import attributes_of
from mtkit.documents.html.tokens import TEXT, Scope, Token
from mtkit.documents.tagged_text import CLOSES, OPENS
from mtkit.formats.languages import base_language, language_code

CODE = frozenset({"code", "kbd", "listing", "pre", "rp", "rt", "samp", "tt"})
DATA = frozenset({"iframe", "math", "noembed", "noframes", "plaintext", "script", "style", "svg", "textarea", "xmp"})
UNDETERMINED = ("und", "mul")
NOT_LANGUAGE = "zxx"

_ICON = re.compile(r"material-(?:icons|symbols)(?:-[a-z-]+)?|mat-icon|md-icon")  # a class or an element
_NUMBERED = "\ue000{}\ue001"
_NUMBER = re.compile(_NUMBERED.format("([0-9]+)"))


def is_foreign(label: str, language: str) -> bool:
    """Whether the label names a language, and another one. A template's placeholder names none."""
    base = base_language(label)
    return base not in ("", base_language(language), *UNDETERMINED) and (
        base == NOT_LANGUAGE or language_code(base) is not None or bool(re.fullmatch("[a-z]{2,3}", base))
    )


def find_html_scopes(tokens: Sequence[Token], language: str) -> None:
    from turbohtml import Element, Node, Text, parse

    pieces = [_NUMBERED.format(index) if token.form == TEXT else token.html.replace(_NUMBERED[0], "x")
              for index, token in enumerate(tokens)]
    starts = accumulate(map(len, pieces), initial=0)
    tag_at = {start: token for start, token in zip(starts, tokens, strict=False) if token.html}
    # A late <html> or <body> tag starts no element, but lends its attributes to the one that there is.
    roots = {token.name: token for token in reversed(tokens) if token.name in ("html", "body") and token.form == OPENS}
    pending: list[tuple[Node, Scope]] = [(parse("".join(pieces).replace("\r", " "), source_locations=True), Scope())]
    while pending:
        node, scope = pending.pop()
        if isinstance(node, Text):
            for number in _NUMBER.findall(node.text):
                tokens[int(number)].scope = scope
            continue
        if isinstance(node, Element):
            location = node.source_location
            tag = tag_at.get(location.start_tag.start_offset) if location else roots.get(node.tag)
            attributes = {name: " ".join(value) if isinstance(value, list) else value or ""
                          for name, value in node.attrs.items()}
            scope = _entered(scope, node.tag, attributes, tag, language)
        pending += [(child, scope) for child in node.children]


def find_xml_scopes(tokens: Sequence[Token], language: str) -> None:
    names, scopes, times_open = [""], [Scope()], Counter[str]()
    for token in tokens:
        if token.form == TEXT:
            token.scope = scopes[-1]
        elif token.html and token.form == CLOSES:
            closed = ""
            while times_open[token.name] and closed != token.name:
                closed = names.pop()
                scopes.pop()
                times_open[closed] -= 1
        elif token.html and token.name:
            scope = _entered(scopes[-1], token.name, attributes_of(token), token, language)
            if token.form == OPENS:
                names.append(token.name)
                scopes.append(scope)
                times_open[token.name] += 1


def _entered(outer: Scope, name: str, attributes: Mapping[str, str], tag: Token | None, language: str) -> Scope:
    mode = attributes.get("translate", "inherit").lower()
    is_asked_for = mode in ("", "yes")
    classes = attributes.get("class", "").lower().split()
    is_excluded = mode == "no" or "notranslate" in classes
    foreign = outer.foreign_language
    if (label := attributes.get("xml:lang", attributes.get("lang"))) is not None:
        foreign = label.strip() if is_foreign(label, language) else ""
    scope = Scope(
        translates=is_asked_for or outer.translates and not is_excluded,
        foreign_language=foreign,
        is_code=not is_asked_for and (outer.is_code or name in CODE or "mermaid" in classes),
        is_icon=outer.is_icon or any(map(_ICON.fullmatch, [name, *classes])),
        is_data=outer.is_data or name in DATA,
        is_preformatted=outer.is_preformatted or name in ("pre", "listing"),
        has_tagged_ancestor=outer.has_tagged_ancestor or tag is not None,
    )
    if tag:
        tag.scope, tag.outer_scope = scope, outer
    return scope
