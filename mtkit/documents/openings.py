"""Refusing to read as text what plainly opens as another format, which translating line by line would destroy."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from mtkit.streams import FileName, UserError, name_of, read_batches

OPENING_BYTES = 4096


class Kind(NamedTuple):
    description: str
    cure: str
    is_text: bool = True  # whether it could be read line by line
    is_read: bool = False  # whether one of the formats may read it


def _read_as(description: str, formats: str) -> Kind:
    return Kind(description, f"give --format {formats}", is_read=True)


def _zip(description: str, formats: str) -> Kind:
    return _read_as(description, formats)._replace(is_text=False)


PDF = Kind("a PDF", "translate the file that it was made from, save it as DOCX, or run pdftotext on it", is_text=False)
OLD_OFFICE = Kind("an old or encrypted Office file", "save it as DOCX or PPTX, without a password", is_text=False)
RTF = Kind("RTF", "save it as DOCX or ODT")
OTHER_XML = Kind("XML of a kind that is not read", "export it as XLIFF")

_ZIP = r"PK\x03\x04"
_PROLOGUE = r"\s*+(?:(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)\s*+)*+"
_HASH_COMMENTS = r"\s*+(?:#[^\n]*+\s*+)*+"
_C_COMMENTS = r"\s*+(?:(?://[^\n]*+|/\*.*?\*/)\s*+)*+"
_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_MEMBER = rf'{_C_COMMENTS}{_QUOTED}\s*:\s*(?:["{{\[\d-]|true|false|null|\Z)'
_KEY = r"[a-z][\w.-]*+"
_COMPOUND_KEY = r"[a-z][A-Za-z0-9]*+[._][\w.-]++"
_KINDS = {
    r"%PDF-\d": PDF,
    r"\xd0\xcf\x11\xe0": OLD_OFFICE,
    r"\{\\rtf\d": RTF,
    rf"{_ZIP}.*application/epub": _zip("an EPUB", "epub"),
    rf"{_ZIP}.*opendocument\.text": _zip("an OpenDocument text", "odt"),
    rf"{_ZIP}.*word/": _zip("a zip of Word's", "docx"),
    rf"{_ZIP}.*ppt/": _zip("a zip of PowerPoint's", "pptx"),
    _ZIP: _zip("a zip", "docx, pptx, odt or epub if it is one of those, or else unpack it"),
    rf"{_PROLOGUE}<(?:\w+:)?xliff[\s>]": _read_as("XLIFF", "xliff"),
    rf"{_PROLOGUE}<resources[\s>]": _read_as("Android's strings", "android"),
    rf"(?i:\s*<!doctype html|{_PROLOGUE}<html[\s>])": _read_as("a page of HTML", "html"),
    r"\s*<\?xml\s": _read_as("XML", "xliff, android or html if it is one of those, or else export XLIFF"),
    r"WEBVTT(?:[ \t\n]|\Z)": _read_as("WebVTT", "vtt"),
    r"\s*\d+ *\n\d+:\d\d:\d\d[,.]\d+ *--> *\d": _read_as("subtitles", "srt"),
    r"\[Script Info\]\n": Kind("subtitles for SubStation Alpha", "convert them to SRT, as with ffmpeg"),
    rf'{_HASH_COMMENTS}msg(?:id|ctxt) +{_QUOTED} *\n': _read_as("a gettext catalogue", "po"),
    rf"{_C_COMMENTS}(?:\[\s*)?\{{(?:{_MEMBER}| *\n\Z)": _read_as("JSON", "json"),
    rf"\s*\[\s*{_QUOTED}\s*,\s*{_QUOTED}\s*[,\]]": _read_as("JSON", "json"),
    rf"{_C_COMMENTS}{_QUOTED}\s*=\s*{_QUOTED}\s*;": _read_as("Apple's strings", "strings"),
    rf"{_HASH_COMMENTS}(?:%YAML \d|--- *\n{_HASH_COMMENTS}{_KEY}:\s)": _read_as("YAML", "yaml or markdown"),
    rf"{_HASH_COMMENTS}(?:{_KEY}: [^\n]++\n{_HASH_COMMENTS})*+{_KEY}: *\n(?: *(?:#[^\n]*)?\n)*+ +{_KEY}:\s":
        _read_as("YAML", "yaml"),
    rf"(?:{_HASH_COMMENTS}{_COMPOUND_KEY}: [^\n]++\n){{2}}": _read_as("YAML", "yaml"),
    rf"(?:{_HASH_COMMENTS}{_COMPOUND_KEY} *=[^\n]++\n){{2}}": _read_as("Java's properties", "properties"),
}


def refusal(start: str, kind: Kind) -> UserError:
    insisting = " (--format text reads it line by line)" if kind.is_text else ""
    return UserError(f"{start} {kind.description}; {kind.cure}{insisting}")


def kind_of_opening(data: bytes) -> Kind | None:
    """None for text."""
    opening = data[:OPENING_BYTES].removeprefix(codecs.BOM_UTF8).decode("latin-1").replace("\r\n", "\n")
    return next((kind for pattern, kind in _KINDS.items() if re.match(pattern, opening, re.DOTALL)), None)


def refuse_if_no_text(data: bytes, name: str) -> None:
    if kind := kind_of_opening(data):
        raise refusal(f"{name} opens as", kind)


def batches_of_text(path: FileName, size: int) -> Iterator[list[str]]:
    """Those of `read_batches`. It never waits for a pipe, so what has come so far is judged before each batch."""
    opening = bytearray()

    def check(data: bytes) -> None:
        if len(opening) < OPENING_BYTES:
            opening.extend(data[:OPENING_BYTES])
            refuse_if_no_text(bytes(opening), name_of(path))

    return read_batches(path, size, check)
