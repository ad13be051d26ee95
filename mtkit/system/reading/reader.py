"""Taking a line apart, in the same way whether it is to be translated or trained on."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, partial

from mtkit.decoding.capabilities import Capabilities
from mtkit.formats.languages import base_language
from mtkit.system.reading.access_keys import AccessKey, take_access_key
from mtkit.system.reading.both_genders import generic_forms
from mtkit.system.reading.date_formats import date_formats
from mtkit.system.reading.folding import fold
from mtkit.system.reading.frames import Piece, leading_codes, list_marks, option_arguments, pieces
from mtkit.system.reading.glosses import find_glosses
from mtkit.system.reading.informal import standard_spellings
from mtkit.system.reading.keywords import keywords
from mtkit.system.reading.known_words import KnownWords
from mtkit.system.reading.magnitudes import spelt_magnitudes
from mtkit.system.reading.menus import is_step_in_sentence, menu_marks
from mtkit.system.reading.names import NameFinder
from mtkit.system.reading.optional_plurals import PLURAL, with_plurals
from mtkit.system.reading.paragraph import Paragraph
from mtkit.system.reading.quoted_names import quoted_names
from mtkit.system.reading.shorthand import spelt_shorthand
from mtkit.system.reading.shown_marks import shown_marks
from mtkit.system.reading.spaced_quotes import closed_up
from mtkit.system.spans import runs
from mtkit.system.spans.blocks import block_by_block, cut_at_breaks
from mtkit.system.spans.kept import FRAME, NAME, NUMBER, SYMBOL, Fixed, Keeper
from mtkit.system.spans.masking import Source
from mtkit.system.spans.numbers import NumberStyle
from mtkit.system.tags import pairs
from mtkit.system.tags.markup import OPENING, Markup, lift
from mtkit.system.terms.glossary import Glossary
from mtkit.text.normalizing import spelling_edits, unit_edits
from mtkit.text.sentences import SentenceSplitter
from mtkit.text.spans import Edit, Span
from mtkit.text.typography import Typography

SPELT_ANY_WAY = frozenset({NUMBER, "identifier", "mention"})  # The others are kept to the byte.
_OWN_MODEL = Capabilities()


class Reader:
    def __init__(
        self, source_language: str, target_language: str, keeper: Keeper, known: KnownWords, numbers: NumberStyle,
        model: Capabilities = _OWN_MODEL,
    ) -> None:
        """A pretrained model has read text as people write it, and is spared less of it."""
        self._language, self._is_pretrained = base_language(source_language), model.reads_text
        self._keeper, self._known, self._numbers = keeper, known, numbers
        self._split = SentenceSplitter(source_language).spans
        self._typography = Typography(target_language, model.writes_straight_quotes)
        self._names = NameFinder(known, source_language, target_language)

    @cached_property
    def _drops_glosses(self) -> bool:
        return self._is_pretrained and self._numbers.source.script != self._numbers.target.script == "Latn"

    def without_access_key(self, line: str) -> tuple[str, AccessKey | None]:
        if "_" in line and any("_" in line[start:end] for (start, end), _ in generic_forms(line, self._language)):
            return line, None
        return take_access_key(line, self._keeper, self._known.is_word)

    def read(
        self, line: str, number: int = 0, glossary: Glossary | None = None, paired: Collection[str] = pairs.KINDS,
        is_stored: Callable[[str], bool] | None = None, is_source: bool = True,
    ) -> Paragraph:
        """Args:
            paired: the kinds of paired mark to lift.
            is_stored: whether a memory has a sentence, which then stays whole and keeps its marks.
            is_source: false for the target of a training pair, from which a model may learn forms for both genders.
        """
        keeps_tags = "tag" in self._keeper.kinds
        markup = lift(line, tags=keeps_tags)
        markup, fixed = self._respelt(markup, list(spelling_edits(markup.text)))
        if is_source and (edits := self._plainer_words(markup.text, glossary)):
            markup, fixed = self._respelt(markup, edits, self._stored(markup.text, is_stored))
        stored = {position for span in self._stored(markup.text, is_stored) for position in range(*span)}
        fixed = [item for item in fixed if item.kind != FRAME or item.span.start not in stored]
        if keeps_tags:
            markup, fixed = with_plurals(markup, fixed, self._language, stored)
            text = markup.text
            spared = self._stored(text, is_stored)
            spared += find_glosses(text) if not text.isascii() and self._drops_glosses else ()
            markup, fixed = pairs.lift_pairs(markup, fixed, self._typography, paired, spared)
            fixed = fixed if markup.text == text else self._with_enclosed(markup, fixed)
        text, plurals = markup.text, [item for item in fixed if item.kind == PLURAL]
        fixed = self._widened(markup, [item for item in fixed if item.kind != PLURAL])
        paragraph = Paragraph(markup, glossary.find(text, fixed) if glossary else fixed, self._split, number,
                              partial(self._pieces, is_stored), plurals)
        paragraph.sources = [self._read_sentence(source, span, markup)
                             for source, span in zip(paragraph.sources, paragraph.spans, strict=True)]
        return paragraph

    def _widened(self, markup: Markup, fixed: list[Fixed]) -> list[Fixed]:
        def joined(text: str, fixed: Sequence[Fixed]) -> list[Fixed]:
            return runs.joined(text, runs.with_symbols(text, fixed) if SYMBOL in self._keeper.kinds else fixed)

        text, breaks = markup.text, markup.breaks()
        fixed = block_by_block(partial(runs.with_affixes, numbers=self._numbers), text, fixed, breaks)
        # The "Version" of one cell tells what the number in the next one is.
        return block_by_block(joined, text, self._numbers.with_forms(text, fixed, self._known.is_common), breaks)

    def _plainer_words(self, text: str, glossary: Glossary | None) -> list[Edit]:
        spelt = self._spelt_out(text) if self._is_pretrained and NUMBER in self._keeper.kinds else []
        spelt += standard_spellings(text) if self._language == "en" else ()
        terms = glossary.find(text) if spelt and glossary else ()
        in_terms = {position for term in terms for position in range(*term.span)}
        return sorted([*(edit for edit in spelt if edit.span.start not in in_terms),
                       *generic_forms(text, self._language), *(closed_up(text) if self._language == "fr" else ())])

    def _spelt_out(self, text: str) -> list[Edit]:
        english = [*spelt_magnitudes(text), *spelt_shorthand(text)] if self._language == "en" else []
        return [*english, *unit_edits(text)]

    def _respelt(self, markup: Markup, edits: list[Edit], spared: Sequence[Span] = ()) -> tuple[Markup, list[Fixed]]:
        if edits:
            spans = [*spared, *(item.span for item in self._kept(markup) if item.kind not in SPELT_ANY_WAY)]
            exact = {position for span in spans for position in range(*span)}
            markup = markup.edited([edit for edit in edits if edit.span.start not in exact])
        return markup, self._kept(markup)

    def _stored(self, text: str, is_stored: Callable[[str], bool] | None) -> list[Span]:
        return [span for span in self._split(text) if is_stored(text[span.start : span.end])] if is_stored else []

    def _pieces(
        self, is_stored: Callable[[str], bool] | None, text: str, sentence: Span, fixed: Sequence[Fixed]
    ) -> Iterable[Piece]:
        if is_stored and is_stored(text[sentence.start : sentence.end]):
            return [Piece(sentence, False)]
        return pieces(text, sentence, fixed, parts_sentences=not self._is_pretrained)

    def _kept(self, markup: Markup) -> list[Fixed]:
        text, marks = markup.text, list(list_marks(markup, self._language, self._known.is_ordinary))
        code = [*markup.code_spans(), *date_formats(text), *keywords(text), *quoted_names(text),
                *option_arguments(text, marks)]
        marks += leading_codes(text, self._known.is_word)
        marks += [span for span in menu_marks(text, self._language)
                  if not (self._is_pretrained and is_step_in_sentence(text, span.start))]
        found = [(span, "code") for span in code if "code" in self._keeper.kinds]
        fixed = self._keeper.find(text, [*found, *((span, FRAME) for span in marks)])
        return cut_at_breaks(text, fixed, breaks, self._keeper.find) if (breaks := markup.breaks()) else fixed

    def _with_enclosed(self, markup: Markup, fixed: list[Fixed]) -> list[Fixed]:
        """With the spans that show only once their marks are lifted, as those of "-8" and **/tmp/a** do."""
        openings = {tag.position for tag in markup.tags if tag.role == OPENING}
        starts, ends = [item.span.start for item in fixed], [item.span.end for item in fixed]
        found, taken = [], set[int]()
        for item in self._keeper.find(markup.text):
            start, end = item.span
            if start in openings and not markup.has_tag_inside(item.span):
                first, stop = bisect_right(ends, start), bisect_left(starts, end)
                if all(start <= old.span.start and old.span.end <= end and old.span != item.span
                       for old in fixed[first:stop]):
                    found.append(item)
                    taken.update(range(first, stop))
        return sorted([*found, *(item for index, item in enumerate(fixed) if index not in taken)])

    def _read_sentence(self, source: Source, span: Span, markup: Markup) -> Source:
        own = markup.tags_within(span)
        quotations = {tag.position - span.start for tag in own if tag.name == pairs.QUOTE and tag.role == OPENING}
        casing = fold(source.text, source.fixed, self._known, () if self._is_pretrained else quotations)
        fixed: Sequence[Fixed] = source.fixed
        if NAME in self._keeper.kinds:
            fixed = self._names.with_names(source.text, fixed, casing)
        return source._replace(fixed=fixed, casing=casing, lifted=frozenset(tag.name for tag in own),
                               is_label=markup.text[span.end : span.end + 3].split()[:1] == [":"],
                               marks=shown_marks(own, span) if self._is_pretrained else ())
