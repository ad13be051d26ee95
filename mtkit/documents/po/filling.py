"""Which forms of a catalogue are missing, and putting their translations in, in the file's own character set."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence

import regex

from mtkit.documents.po import header
from mtkit.documents.po.directives import FormatString
from mtkit.documents.protocol import DocumentFormat, Segment, Verdict
from mtkit.formats.choice_marks import JAVA_CHOICE
from mtkit.formats.po.plural_forms import plural_counts
from mtkit.formats.po.syntax import UTF_8, Catalogue, Entry, written_field
from mtkit.formats.units import Place
from mtkit.streams import warn
from mtkit.text import patterns
from mtkit.text.spans import Edit, Span, edited

_PLACEHOLDER = regex.compile(patterns.PLACEHOLDER)
_HIGH_ESCAPE = re.compile(r"\\(?:[23][0-7]{2}|x[89A-Fa-f][0-9A-Fa-f])")
_PLAIN_MARKS = {**dict.fromkeys("„“”«»", '"'), **dict.fromkeys("‚‘’‹›", "'"), **dict.fromkeys("–—‑", "-"), "…": "...",
                **dict.fromkeys(patterns.NO_BREAK_SPACES, " ")}


class Po(DocumentFormat):
    def read(self, data: bytes) -> list[Segment]:
        self._catalogue = catalogue = Catalogue(data, self.name)
        self._line_end = found[0] if (found := re.search(r"\r{0,2}\n|\r", catalogue.text)) else "\n"
        self._changes = header.changes(catalogue, self.source_language, self.target_language, self.name)
        self._counts = plural_counts({**catalogue.metadata, **self._changes}.get("Plural-Forms", "")) or []
        self._missing = [(entry, forms) for entry in catalogue.entries if (forms := _missing(entry, self._counts))]
        self._wanted = list(dict.fromkeys(Segment(text.line, place) for _, forms in self._missing
                                          for text, place in forms.values()))
        return self._wanted

    def write(self, translations: Sequence[str]) -> bytes:
        return self.write_judged(translations, [None] * len(translations))

    def write_judged(self, translations: Sequence[str], verdicts: Sequence[Verdict | None]) -> bytes:
        judged = dict(zip(self._wanted, verdicts, strict=True))
        self._verdicts = [[judged[Segment(text.line, place)] for text, place in forms.values()]
                          for _, forms in self._missing]
        translated = dict(zip(self._wanted, translations, strict=True))
        filled = [{keyword: text.written(translated[Segment(text.line, place)])
                   for keyword, (text, place) in forms.items()} for _, forms in self._missing]
        charset = self._catalogue.charset
        plain = {ord(mark): other for mark, other in _PLAIN_MARKS.items() if not _can_write(mark, charset)}
        is_ascii = codecs.lookup(charset).name == "ascii"
        if plain and not is_ascii:
            simpler = [{keyword: text if _would_quote(text) else text.translate(plain)
                        for keyword, text in forms.items()} for forms in filled]
        else:
            simpler = filled
        if all(_can_write(text, charset) for forms in simpler for text in forms.values()):
            return self._with(simpler, self._changes).encode(charset)
        if not is_ascii:
            warn(f"{self.name} is in {charset}, which lacks letters of the translation; the output is in UTF-8")
        return self._with(filled, self._changes | {"Content-Type": header.IN_UTF_8}, recodes=True).encode(UTF_8)

    def _with(self, filled: Sequence[Mapping[str, str]], changes: Mapping[str, str], recodes: bool = False) -> str:
        edits = list(header.edits(self._catalogue, changes, self._line_end, recodes))
        for (entry, _), forms, verdicts in zip(self._missing, filled, self._verdicts, strict=True):
            edits += [*self._marks(entry, verdicts), self._translations(entry, forms, recodes)]
        if recodes:
            changed = {id(entry) for entry, _ in self._missing}
            edits += [Edit(Span(field.start, field.end), self._field(entry, keyword, recodes))
                      for entry in self._catalogue.entries if not entry.is_header
                      for keyword, field in entry.fields.items()
                      if not (id(entry) in changed and keyword.startswith("msgstr"))]
        return edited(self._catalogue.text, sorted(edits))

    def _marks(self, entry: Entry, verdicts: Sequence[Verdict | None]) -> Iterator[Edit]:
        """A note goes among the comments that msgmerge drops, since a person's edit will make it stale."""
        at = entry.flags_at or 0
        lines = [f"#. mtkit: {note}" for note in dict.fromkeys(verdict.note for verdict in verdicts if verdict)]
        if "fuzzy" not in entry.flags and any(not verdict or verdict.needs_review for verdict in verdicts):
            if self._catalogue.text.startswith("#,", at):
                yield Edit(Span(at + 2, at + 2), " fuzzy," if entry.flags else " fuzzy")
            else:
                lines.append("#, fuzzy")
        if lines:
            yield Edit(Span(at, at), "".join(line + self._line_end for line in lines))

    def _translations(self, entry: Entry, forms: Mapping[str, str], recodes: bool) -> Edit:
        fields = {keyword: self._field(entry, keyword, recodes)
                  for keyword, field in entry.fields.items() if keyword.startswith("msgstr") and field.text}
        fields |= {keyword: written_field(keyword, text, self._line_end) for keyword, text in forms.items()}
        span = Span(entry.translations[0].start, entry.translations[-1].end)
        return Edit(span, self._line_end.join(fields[keyword] for keyword in sorted(fields)))

    def _field(self, entry: Entry, keyword: str, recodes: bool) -> str:
        """As it was written, unless it spells bytes of a character set that the file is leaving."""
        text, start, end = entry.fields[keyword]
        written = self._catalogue.text[start:end]
        return written_field(keyword, text, self._line_end) if recodes and _HIGH_ESCAPE.search(written) else written


def _missing(entry: Entry, counts: Sequence[Sequence[int]]) -> dict[str, tuple[FormatString, Place]]:
    """By keyword, the source text for each form that is still empty, and its place."""
    singular, place = entry.text("msgid"), Place(entry.text("msgctxt"))
    if "msgid_plural" not in entry.fields:
        is_done = entry.text("msgstr") or not singular.strip()
        return {} if is_done else {"msgstr": (FormatString(singular, entry.flags), place)}
    plural = entry.text("msgid_plural") or singular
    # Russian's first form serves 21 as well as 1, so it cannot be made from "one file".
    has_count = sorted(_PLACEHOLDER.findall(singular)) == sorted(_PLACEHOLDER.findall(plural))
    forms = {}
    for form, served in enumerate(counts):
        is_singular = singular and 1 in served and len(counts) > 1 and (has_count or served[-1] == 1)
        if plural and not entry.text(f"msgstr[{form}]"):
            text = FormatString(singular if is_singular else plural, entry.flags)
            # A form for millions, as in French, has no sample of its own.
            forms[f"msgstr[{form}]"] = text, place._replace(counts=tuple(served or counts[-1]))
    return forms


def _would_quote(text: str) -> bool:
    """A plain apostrophe starts a quotation: for ICU before a brace, and for Java anywhere."""
    return "’{" in text or bool(re.search("[‚‘’‹›]", text) and re.search(JAVA_CHOICE, text))


def _can_write(text: str, charset: str) -> bool:
    return text.encode(charset, errors="ignore").decode(charset) == text
