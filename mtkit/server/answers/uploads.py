"""Translating a file that a client has sent."""

import unicodedata
from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from mtkit.documents.choosing import SUFFIXES, format_by_name, kind_refused_by_name
from mtkit.documents.files import File, FileTranslator
from mtkit.documents.openings import kind_of_opening
from mtkit.documents.plain_text import PlainText
from mtkit.formats.corrections import Corrections
from mtkit.formats.units import Place
from mtkit.server.answers.lines import Line, Wishes, translate_lines
from mtkit.server.downloads import Download
from mtkit.server.systems.detection import document_route
from mtkit.server.systems.pairs import Route
from mtkit.streams import UserError
from mtkit.streams.reading import COMPRESSED_SUFFIXES

SUPPORTED = (*PlainText.suffixes, *(suffix for suffixes in SUFFIXES.values() for suffix in suffixes), ".xml")
LONGEST_NAME = 120  # characters


def plain_name(sent: str) -> PurePosixPath:
    """Without folders, and without the characters that could disguise it."""
    name = sent.replace("\\", "/").rpartition("/")[2]
    name = "".join(letter for letter in name if unicodedata.category(letter)[0] != "C" and letter not in '<>:"|?*')
    name = name[-LONGEST_NAME:].rstrip(". ").lstrip()
    return PurePosixPath(name if name[:1] not in ("", ".") else f"document{name}")


def translate_upload(
    data: bytes, name: PurePosixPath, routes: Sequence[Route], detects: bool, owner: str,
    corrections: Corrections | None,
) -> Download:
    """There is one route, unless the source language is to be detected."""
    file = File(data, str(name), _format_of(data, name))
    route = document_route(partial(_texts_of, file), routes)[0] if detects else routes[0]
    files = _file_translator(route, owner, corrections)
    document = files.read(file)
    [translations] = files.translations([document])
    return Download(f"{name.stem}.{route.target}{name.suffix}", document.written(translations))


def _format_of(data: bytes, name: PurePosixPath) -> str | None:
    """None for text."""
    suffix = name.suffix.lower()
    if suffix in ("", *PlainText.suffixes):
        _refuse_if_no_text(data, name)
        return None
    if suffix == ".xml":  # Its root element decides.
        with TemporaryDirectory() as folder:
            (path := Path(folder, "upload.xml")).write_bytes(data)
            try:
                found = format_by_name(path)
            except UserError:
                raise UserError(f"{name} is not well-formed XML; mend it") from None
    else:
        found = None if suffix in COMPRESSED_SUFFIXES else format_by_name(f"upload{suffix}")
    if found:
        return found
    if kind := kind_refused_by_name(f"upload{suffix}"):
        raise UserError(f"{name} is {kind.description}; {kind.cure}")
    raise UserError(f"the format of {name} is not supported; send one of {' '.join(SUPPORTED)}")


def _refuse_if_no_text(data: bytes, name: PurePosixPath) -> None:
    """A client has no --format, so the name is its only way to choose."""
    if kind := kind_of_opening(data):
        cure = f"give its name the format's suffix, one of {' '.join(SUPPORTED)}" if kind.is_read else kind.cure
        raise UserError(f"{name} opens as {kind.description}; {cure}")


def _texts_of(file: File, route: Route) -> list[str]:
    return [each.text for each in file.segments(file.kind(file.name, route.source, route.target))]


def _file_translator(route: Route, owner: str, corrections: Corrections | None) -> FileTranslator:
    own = [hop.translator.file_translator(owner=owner) for hop in route.hops]
    if len(own) == 1:
        return own[0]

    def translate(lines: Sequence[str], *, places: Sequence[Place] | None = None) -> list[str]:
        wishes = Wishes(owner)
        asked = [Line(line, wishes, place) for line, place in zip(lines, places or [Place()] * len(lines), strict=True)]
        return [each.target for each in translate_lines(asked, route, 1, corrections)]

    return FileTranslator(route.source, route.target, translate, keeps_tags=all(each.keeps_tags for each in own))
