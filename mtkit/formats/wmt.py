"""The test sets of the WMT conferences: one XML file since 2021, and an SGML file for each side before that."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from mtkit.formats import xml
from mtkit.formats.languages import LanguageChooser, language_code, missing_language, same_language
from mtkit.formats.units import Languages, Unit
from mtkit.streams import FileName, UserError, name_of, read_lines

XML_ROOT = "dataset"
SGML_SUFFIXES = (".sgm", ".sgml")

# The SGML is seldom well-formed: a segment may hold a bare & or <, so only these tags are tags.
_TAG = re.compile(r"<(srcset|refset|tstset|doc|seg|/seg)(\s[^>]*)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""")
_ENTITY = re.compile(r"&#?\w+;")

SegmentKey = tuple[str, str]  # document id, segment id


class SgmlFile(NamedTuple):
    name: str
    is_source: bool  # a <srcset>
    language: str  # empty if neither its header nor its name says
    segments: dict[SegmentKey, list[str]]  # A <refset> may hold several references.


def read_wmt_xml(path: FileName, languages: Languages) -> Iterator[Unit]:
    """A unit for each reference of each segment. The systems' outputs are passed over."""
    chooser = LanguageChooser(name_of(path), *languages)
    for document in xml.stream_elements(path, "doc"):
        versions = [child for child in document if xml.name(child) in ("src", "ref")]
        labels = [xml.language_of(version) for version in versions]
        sources, targets = (
            [_xml_segments(version) for version, label in zip(versions, labels, strict=True) if label == chosen]
            for chosen in (None if position is None else labels[position] for position in chooser.choose(labels))
        )
        for source in sources or [{}]:
            for target in targets or [{}]:
                yield from (Unit(source.get(key, ""), target.get(key, "")) for key in source | target)
    chooser.require_both()


def read_wmt_sgml(paths: Sequence[FileName], source: str, target: str) -> Iterator[Unit]:
    """Files of the two languages are paired in order; a lone one is paired with each file of the other language."""
    files = [_read_sgml(path) for path in paths]
    sources, targets = _sgml_side(files, source, is_source=True), _sgml_side(files, target, is_source=False)
    if len(sources) != len(targets) and 1 not in (len(sources), len(targets)):
        raise UserError(f"got {len(sources)} SGML files in '{source}' and {len(targets)} in '{target}'; give pairs")
    for position in range(max(len(sources), len(targets))):
        first, second = sources[position % len(sources)], targets[position % len(targets)]
        if not first.segments.keys() & second.segments.keys():
            raise UserError(f"{first.name} and {second.name} have no document in common; give the two sides of one set")
        for key in first.segments | second.segments:
            for text in first.segments.get(key, [""]):
                yield from (Unit(text, translation) for translation in second.segments.get(key, [""]))


def _xml_segments(version: xml.Element) -> dict[str, str]:
    segments = enumerate(version.iter("{*}seg"), 1)
    return {segment.get("id", str(number)): "".join(segment.itertext()) for number, segment in segments}


def _sgml_side(files: Sequence[SgmlFile], language: str, is_source: bool) -> list[SgmlFile]:
    if len(files) == 1:
        missing = "target side; give its reference file" if files[0].is_source else "source side; give its source file"
        raise UserError(f"{files[0].name} holds one language, so it has no {missing} too")
    found = [
        file for file in files
        if (same_language(language, file.language) if file.language else file.is_source == is_source)
    ]
    if len(found) == len(files):  # Two regions of one language.
        found = [file for file in files if file.is_source == is_source]
    if not found:
        names = " with ".join(file.name for file in files)
        raise missing_language(names, language, [file.language for file in files if file.language])
    return found


def _read_sgml(path: FileName) -> SgmlFile:
    text = "\n".join(read_lines(path))
    segments: dict[SegmentKey, list[str]] = defaultdict(list)
    root, declared, document, segment, start, count = "", "", "", None, 0, 0
    for tag in _TAG.finditer(text):
        name = tag[1].lower()
        attributes = {key.lower(): "".join(values) for key, *values in _ATTRIBUTE.findall(tag[2] or "")}
        if segment is not None and name != "/seg":
            break
        if name.endswith("set"):
            root, declared = name, attributes.get("srclang" if name == "srcset" else "trglang", "")
        elif name == "doc":
            document, count = attributes.get("docid", ""), 0
        elif name == "seg":
            count += 1
            segment, start = attributes.get("id", str(count)), tag.end()
        elif segment is not None:
            segments[document, segment].append(_ENTITY.sub(lambda it: html.unescape(it[0]), text[start : tag.start()]))
            segment = None
    if segment is not None:
        line = text.count("\n", 0, start) + 1
        raise UserError(f"{name_of(path)}, line {line}: this <seg> is never closed; add </seg>, or copy the file again")
    if not root:
        raise UserError(f"{name_of(path)} is not WMT SGML: it has no <srcset> or <refset>; check the file")
    return SgmlFile(name_of(path), root == "srcset", _sgml_language(declared, path), dict(segments))


def _sgml_language(declared: str, path: FileName) -> str:
    """Source files say srclang="any", but are named like newstest2009-src.fr.sgm."""
    if declared and declared.lower() != "any":
        return declared
    named = re.search(r"\.([\w-]+)\.sgml?\b", PurePath(str(path)).name, re.IGNORECASE)
    return named[1] if named and language_code(named[1]) else ""
