"""The units of XLIFF 1.2 and 2, their segments and states, and reading those that are translated."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mtkit.formats import xml
from mtkit.formats.languages import LanguageChooser, same_language
from mtkit.formats.segments import segment_text
from mtkit.formats.units import FORBIDDEN, UNFINISHED, Languages, Place, Reading, Unit
from mtkit.streams import FileName, UserError, name_of

FINISHED_STATES = ("final", "signed-off", "reviewed")

# The standard's states and their qualifiers, then those of memoQ and Trados.
_UNFINISHED = re.compile(
    r"new|initial|needs-.*|.*-suggestion|leveraged-mt|fuzzy-match|notstarted|partiallyedited|machinetranslated|draft"
)


class Pair(NamedTuple):
    """A segment's source and target. In a segmented unit of version 1 they are `mrk` elements."""

    source: xml.Element
    target: xml.Element | None
    state: str
    qualifiers: tuple[str, ...]
    is_locked: bool = False
    is_ignorable: bool = False


def read_xliff(path: FileName, languages: Languages, reading: Reading) -> Iterator[Unit]:
    """In the direction asked for, which may be the file's reversed."""
    chooser = LanguageChooser(name_of(path), *languages)
    for unit in xml.stream_elements(path, "trans-unit", "unit"):
        require_xliff(root := unit.getroottree().getroot(), path)
        if (xml.name(unit) == "unit") != is_version_2(root):
            continue
        source_language, target_language = languages_of(root if is_version_2(root) else file_of(unit))
        target = unit.find("{*}target")
        labels = [source_language or chooser.source or "source"]
        labels.append((target is not None and xml.language_of(target)) or target_language)
        if not labels[1]:  # The attribute is optional.
            labels[1] = next((wanted for wanted in languages if wanted and not same_language(wanted, labels[0])), "und")
        positions = chooser.choose(labels)
        if is_version_2(root):
            _spell_as_version_1(unit)
        for pair in (pair for pair in pairs_of(unit) if not pair.is_ignorable and is_translatable(unit)):
            texts = [segment_text(side, reading.keep_codes, reading.mark_codes) for side in (pair.source, pair.target)]
            (first, first_label), (second, second_label) = (
                ("", "") if position is None else (texts[position], labels[position]) for position in positions)
            flaw = _flaw(unit, pair) if texts[1].strip() else ""
            yield Unit(first, second, flaw, place_of(unit), labels=(first_label, second_label))
    chooser.require_both()


def require_xliff(root: xml.Element, path: FileName) -> None:
    if xml.name(root) != "xliff":
        raise UserError(f"{name_of(path)} is not XLIFF: its root is <{xml.name(root)}>; check the file and its format")
    if not root.get("version", "1").startswith(("1", "2")):
        raise UserError(f"{name_of(path)} is XLIFF {root.get('version')}; export it as XLIFF 1.2 or 2.1")


def is_version_2(root: xml.Element) -> bool:
    return root.get("version", "1").startswith("2")


def languages_of(part: xml.Element) -> tuple[str, str]:
    """Those of a `file` in version 1, and of the root in version 2."""
    return (part.get("source-language") or part.get("srcLang") or "").strip(), (
        part.get("target-language") or part.get("trgLang") or "").strip()


def units_in(part: xml.Element) -> Iterator[xml.Element]:
    return part.iter("{*}unit" if xml.name(part) == "xliff" else "{*}trans-unit")


def file_of(unit: xml.Element) -> xml.Element:
    return next(unit.iterancestors("{*}file"), unit)


def inherited(element: xml.Element, attribute: str) -> str:
    return next(filter(None, (each.get(attribute) for each in (element, *element.iterancestors()))), "").strip()


def is_translatable(unit: xml.Element) -> bool:
    return inherited(unit, "translate") != "no" and unit.get("restype") != "x-gettext-domain-header"


def place_of(unit: xml.Element) -> Place:
    contexts = unit.iterfind("{*}context-group/{*}context")
    context = next((each.text or "" for each in contexts if each.get("context-type", "").endswith("msgctxt")), "")
    name = unit.get("resname") or unit.get("name") or unit.get("id", "")
    return Place(context, name, file=file_of(unit).get("original", ""))


def plain_text(element: xml.Element | None) -> str:
    return " ".join(segment_text(element).split())


def pairs_of(unit: xml.Element) -> list[Pair]:
    if xml.name(unit) == "unit":
        return [Pair(source, part.find("{*}target"), part.get("state", ""),
                     (part.get("subState", "").rpartition(":")[2],), is_ignorable=xml.name(part) == "ignorable")
                for part in unit.iterchildren("{*}segment", "{*}ignorable") for source in part.findall("{*}source")[:1]]
    source, segmented, target = (unit.find(f"{{*}}{name}") for name in ("source", "seg-source", "target"))
    if source is None:
        return []
    state, qualifier = (target.get(name, "") if target is not None else "" for name in ("state", "state-qualifier"))
    qualifiers: tuple[str, ...] = qualifier, _memoq_status(unit)
    is_locked = unit.get("{MQXliff}locked") == "locked"
    of_trados = {segment.get("id"): segment for segment in unit.iterfind("{*}seg-defs/{*}seg")}
    sources, targets = _segments_in(segmented), {mark.get("mid"): mark for mark in _segments_in(target)}
    if not sources or not targets and plain_text(target):
        qualifiers += tuple(segment.get("conf", "") for segment in of_trados.values())
        return [Pair(source if segmented is None else segmented, target, state, qualifiers, is_locked)]
    own = (of_trados.get(mark.get("mid"), {}) for mark in sources)
    return [Pair(mark, targets.get(mark.get("mid")), state, (*qualifiers, said.get("conf", "")),
                 is_locked or said.get("locked") == "true") for mark, said in zip(sources, own, strict=True)]


def _memoq_status(unit: xml.Element) -> str:
    """Until someone confirms it, a match below 100% is the translation of another sentence."""
    status, percent = (unit.get(f"{{MQXliff}}{name}", "") for name in ("status", "percent"))
    return "fuzzy-match" if status.lower() == "pretranslated" and percent.isdecimal() and int(percent) < 100 else status


def _segments_in(element: xml.Element | None) -> list[xml.Element]:
    marks = [] if element is None else element.findall(".//{*}mrk[@mtype='seg']")
    return [mark for mark in marks if not any(outer.get("mtype") == "seg" for outer in mark.iterancestors())]


def _flaw(unit: xml.Element, pair: Pair) -> str:
    marks = [mark.strip().lower().removeprefix("x-") for mark in (pair.state, *pair.qualifiers)]
    if any(mark.startswith("rejected") for mark in marks):
        return FORBIDDEN
    is_approved = unit.get("approved") == "yes" or marks[0] in FINISHED_STATES
    return UNFINISHED if not is_approved and any(map(_UNFINISHED.fullmatch, marks)) else ""


def _spell_as_version_1(unit: xml.Element) -> None:
    """Gives each code its name in version 1, and the markup that it stands for as its content."""
    data = {each.get("id"): segment_text(each) for each in unit.iterfind("{*}originalData/{*}data")}
    for code in list(unit.iter("{*}pc", "{*}ph", "{*}sc", "{*}ec", "{*}cp")):
        name, key = xml.name(code), code.get("startRef") or code.get("id", "")
        if name == "pc" and code.get("dataRefStart") in data:
            start, end = (code.makeelement(half, {"id": key}) for half in ("bpt", "ept"))
            start.text, end.text = data[code.get("dataRefStart")], data.get(code.get("dataRefEnd"))
            start.tail, code.text, code.tag = code.text, None, "mrk"
            code[:] = [start, *code, end]
        elif name == "pc":
            code.tag = "g"
        else:
            is_half = name in ("sc", "ec") and code.get("isolated") != "yes"
            code.tag = {"sc": "bpt", "ec": "ept"}[name] if is_half else "it" if name in ("sc", "ec") else "ph"
            code.text = data.get(code.get("dataRef"))
            code.set("id", key)
