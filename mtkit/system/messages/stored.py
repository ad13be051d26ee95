"""Finding a whole message in a memory, where it is stored with all its branches."""

import re
from collections.abc import Sequence

from mtkit.formats.units import Place
from mtkit.system.memory.entry_index import EntryIndex
from mtkit.system.memory.store import Match, Memory, by_standing, key_of
from mtkit.system.messages.dialect import Dialect
from mtkit.system.messages.dialects import dialect_of
from mtkit.system.messages.syntax import Argument, BrokenMessage, Choice, Part, all_parts
from mtkit.system.terms.glossary import Glossary


class StoredMessages:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._by_key = EntryIndex(memory, lambda one: [key_of(one.source)] if dialect_of(one.source) else [])

    def find(self, message: str, place: Place, glossary: Glossary) -> Match | None:
        """One that is a sound message, needs no other arguments, and holds the required terms."""
        names = {place.context, place.id} - {""}
        entries = by_standing(self._by_key.get(key_of(message)))
        parse = (dialect_of(message) or Dialect).parse
        for entry in sorted(entries, key=lambda entry: -len(names & {entry.place.context, entry.place.id})):
            try:
                source, target = parse(message), parse(entry.translation)
                if _names(target) <= _names(source) and _holds_terms(target, source, glossary):
                    before, _, after = message.partition(message.strip())
                    text = entry.translation if "\n" in message else entry.translation.replace("\n", " ")
                    return Match(entry.source, before + text + after, self._memory.probability(entry), 1.0)
            except BrokenMessage:
                continue
        return None


def _names(message: Sequence[Part]) -> set[str]:
    return {part.name if isinstance(part, Choice) else re.sub(r"(?s)[\s{}]|,.*", "", part.written)
            for part in all_parts(message) if isinstance(part, Argument | Choice)}


def _holds_terms(translation: Sequence[Part], message: Sequence[Part], glossary: Glossary) -> bool:
    source, target = ("".join(part if isinstance(part, str) else "\n" for part in all_parts(parts))
                      for parts in (message, translation))
    return all(any(form.casefold() in target.casefold() for form in term.forms) for term in glossary.find(source, []))
