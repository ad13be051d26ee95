"""Translation memories in TMX 1.1 to 1.4."""

from collections.abc import Iterator

from mtkit.formats import xml
from mtkit.formats.languages import LanguageChooser, same_language
from mtkit.formats.units import Languages, Unit
from mtkit.streams import FileName, name_of


def read_tmx(path: FileName, languages: Languages, keep_codes: bool = False) -> Iterator[Unit]:
    chooser = LanguageChooser(name_of(path), *languages)
    for element in xml.stream_elements(path, "header", "tu"):
        if xml.name(element) == "header":
            declared = element.get("srclang", "*all*")
            if declared.lower() != "*all*" and not (languages.target and same_language(languages.target, declared)):
                chooser.source = chooser.source or declared
            continue
        variants = element.findall("{*}tuv")
        positions = chooser.choose([xml.language_of(variant) for variant in variants])
        source, target = (
            "" if position is None else xml.segment_text(variants[position].find("{*}seg"), keep_codes)
            for position in positions
        )
        yield Unit(source, target)
    chooser.require_both()
