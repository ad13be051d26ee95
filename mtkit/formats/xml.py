"""Reading XML by its own declaration, without ever opening a DTD, an external entity or the network."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

from lxml import etree

from mtkit.streams import FileName, UserError, name_of
from mtkit.streams.reading import open_input

Element: TypeAlias = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
NATIVE_CODES = frozenset({"bpt", "ept", "it", "ph", "ut", "x"})  # Their content is markup of the original file.

_DROPPED = "\0"  # XML cannot hold this character.
_BETWEEN_WORDS = re.compile(r"(?<=[^\s\0])\0+(?=\w)")


def name(element: Element) -> str:
    """Without its namespace; empty for a comment, an entity or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def language_of(element: Element) -> str:
    return (element.get(XML_LANG) or element.get("lang") or "").strip()


def root_name(path: FileName) -> str:
    with _explaining(path), open_input(path) as file:
        _, root = next(etree.iterparse(file, events=("start",), resolve_entities=False))
        return name(root)


def stream_elements(path: FileName, *names: str) -> Iterator[Element]:
    """Each such element once it is complete, with its ancestors. It is dropped when the next is asked for."""
    with _explaining(path), open_input(path) as file:
        tags = [f"{{*}}{name}" for name in names]
        for _, element in etree.iterparse(file, tag=tags, resolve_entities="internal", no_network=True):
            yield element
            element.clear()
            while element.getprevious() is not None and element.getparent() is not None:
                del element.getparent()[0]


def parse_document(data: bytes, path: FileName) -> etree._ElementTree:
    """The whole tree, with entity references and CDATA as they were written."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False)
    with _explaining(path):
        return etree.fromstring(data, parser).getroottree()


def segment_text(segment: Element | None, keep_codes: bool = False) -> str:
    """The text of a TMX or XLIFF segment. A dropped code that stood between two words leaves a space."""
    text = "" if segment is None else "".join(_texts(segment, keep_codes))
    return _BETWEEN_WORDS.sub(" ", text).replace(_DROPPED, "") if _DROPPED in text else text


def _texts(element: Element, keep_codes: bool) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if name(child) not in NATIVE_CODES:
            yield from _texts(child, keep_codes) if name(child) else ()
        elif keep_codes:
            yield "".join(child.itertext()) or child.get("equiv-text", "")
        elif name(child) in ("ph", "x"):
            yield _DROPPED
        yield child.tail or ""


@contextmanager
def _explaining(path: FileName) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        cure = "external entities are never read, so write its text out" if "Entity '" in error.msg else (
            "mend the file, or export it again"
        )
        raise UserError(f"{name_of(path)} is not well-formed XML ({error.msg}); {cure}") from None
