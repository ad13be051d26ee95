"""One page of HTML or XHTML, from its bytes to its translation's."""

import re
from collections.abc import Sequence
from functools import partial

from mtkit.documents.html.attributes import Settings, attributes_of, plan_attributes
from mtkit.documents.html.characters import HtmlWriter
from mtkit.documents.html.encodings import decode_page
from mtkit.documents.html.forms import plan_option_values
from mtkit.documents.html.passages import Passages
from mtkit.documents.html.scanning import scan_page
from mtkit.documents.html.scopes import NOT_LANGUAGE, find_html_scopes, find_xml_scopes
from mtkit.documents.html.tokens import Lookup, Rewrite, Token
from mtkit.formats.languages import base_language

_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?xml\s")


class Page:
    """`foreign_language` is the one that the whole page declares, if none of it is in the source language."""

    def __init__(self, data: bytes, settings: Settings, is_xml: bool) -> None:
        is_xml = is_xml or bool(_XML_START.match(data))
        text, self._encoding = decode_page(data, settings.file, is_xml)
        settings = settings._replace(repertoire=self._encoding.repertoire)
        tokens = _tokens(text, settings._replace(read_page=partial(_inner_page, settings)), is_xml)
        self.foreign_language = _foreign_language(tokens, settings.source_language)
        self._passages = Passages(tokens, settings.file)

    def rewritten(self, lookup: Lookup) -> bytes:
        return self._encoding.encode(self._passages.rewritten(lookup))


def _tokens(text: str, settings: Settings, is_xml: bool) -> list[Token]:
    tokens = scan_page(text, HtmlWriter(settings.repertoire), is_xml)
    (find_xml_scopes if is_xml else find_html_scopes)(tokens, settings.source_language)
    plan_attributes(tokens, settings)
    plan_option_values(tokens, settings)
    return tokens


def _inner_page(settings: Settings, text: str) -> Rewrite:
    return Passages(_tokens(text, settings, False), settings.file).rewritten


def _foreign_language(tokens: Sequence[Token], source: str) -> str:
    roots = [token for token in tokens if token.name in ("html", "body") and token.scope]
    declared = roots[-1].scope.foreign_language if roots and roots[-1].scope else ""
    if not declared or declared == NOT_LANGUAGE:
        return ""
    tags = (attributes_of(token) for token in tokens if token.outer_scope and token.name != "html")
    labels = (values.get("xml:lang", values.get("lang", "")) for values in tags)
    return "" if base_language(source) in map(base_language, filter(None, labels)) else declared
