"""Term bases in TBX, both the 2008 layout (`termEntry`, `langSet`) and that of 2019 (`conceptEntry`, `langSec`)."""

import re
from collections.abc import Iterator

from mtkit.formats import xml
from mtkit.formats.languages import LanguageChooser
from mtkit.formats.units import Languages, Unit
from mtkit.streams import FileName, name_of

_REJECTED = re.compile(r"deprecated|superseded|not ?recommended|obsolete|forbidden|rejected", re.IGNORECASE)
_STATUS_NOTES = ("administrativestatus", "normativeauthorization", "usagestatus", "status")


def read_tbx(path: FileName, languages: Languages) -> Iterator[Unit]:
    """Each source term of a concept with each target term that may be used, preferred ones first."""
    chooser = LanguageChooser(name_of(path), *languages)
    for concept in xml.stream_elements(path, "termEntry", "conceptEntry"):
        sections = [child for child in concept if xml.name(child) in ("langSet", "langSec")]
        labels = [xml.language_of(section) for section in sections]
        sources, targets = (
            [term for section, label in zip(sections, labels, strict=True) if label == chosen
             for term in section.iter("{*}term")]
            for chosen in (None if position is None else labels[position] for position in chooser.choose(labels))
        )
        allowed = [term for term in targets if not _REJECTED.search(_status(term))]
        allowed.sort(key=lambda term: "preferred" not in _status(term))
        for source in sources:
            yield from (Unit(xml.segment_text(source), xml.segment_text(target)) for target in allowed)
    chooser.require_both()


def _status(term: xml.Element) -> str:
    notes = term.getparent().iter()
    return " ".join(note.text or "" for note in notes if note.get("type", xml.name(note)).lower() in _STATUS_NOTES)
