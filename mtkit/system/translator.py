"""A loaded system: raw text in, raw text out."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from mtkit.decoding.context import Session
from mtkit.decoding.options import SearchOptions, SearchSettings
from mtkit.decoding.protocol import Decoder
from mtkit.formats.corrections import Corrections
from mtkit.formats.languages import same_language
from mtkit.formats.units import Languages, Place
from mtkit.models.suggestions.following import Following
from mtkit.streams import UsageError
from mtkit.system.directory import PathName
from mtkit.system.learning.learner import Learner
from mtkit.system.learning.studying import Student
from mtkit.system.lines import LineTranslator
from mtkit.system.memory.memories import Shelf
from mtkit.system.memory.owners import Owners
from mtkit.system.memory.store import Memory
from mtkit.system.messages.translating import Line, Messages
from mtkit.system.opening.adapting import adapt_to
from mtkit.system.opening.combination import open_models
from mtkit.system.opening.finding import find_system
from mtkit.system.opening.languages import for_languages
from mtkit.system.opening.text_chain import TextChain
from mtkit.system.reading.paragraph import Paragraph, Rendition
from mtkit.system.reading.reader import Reader
from mtkit.system.results import Sentence, Translation, explanation
from mtkit.system.search.sentences import SentenceSearch
from mtkit.system.spans.kept import Keeper
from mtkit.system.spans.masking import Source
from mtkit.system.spans.numbers import NumberStyle
from mtkit.system.tags.markup import lift
from mtkit.system.tags.word_links import Linker
from mtkit.system.terms.glossary import Glossary
from mtkit.system.terms.reading import read_terms
from mtkit.text.sentences import SentenceSplitter
from mtkit.text.typography import Typography

Terms = Iterable[tuple[str, str]]
NUMBER_STYLES = ("localized", "verbatim")


class Translator:
    """Translates with a system directory, such as the one that a recipe leaves, or with a pretrained model.

        Translator("run/system", glossary="terms.csv").translate(["Click <b>Save</b>, then see %s."])

    Args:
        glossary: tables or TBX files of required terms.
        exact_terms: write each term as it is listed, even with a model that can inflect it.
        memory: TMX, XLIFF or PO files or tables, whose matches come before the model. An earlier file wins.
        memory_similarity: how like a sentence a stored one must be to lend it phrases. With 1, none does.
        corrections: a file of people's corrections, which come before the memory. Each call reads what is new in it.
        columns: which columns of those tables to read, as "SOURCE,TARGET" or "FILE=SOURCE,TARGET".
        keep: regular expressions for more spans to leave unchanged.
        no_keep: kinds of span to translate like any other text, such as "number".
        numbers: "localized" writes a quantity with the target language's separators, and "verbatim" as it is.
        prepare, restore: shell commands in place of the system's text steps.
        parse: for a tree-to-string system, the shell command that turns tokens into trees.
        decoder: one to use in place of the system's model.
    """

    def __init__(
        self,
        system: PathName,
        settings: SearchSettings | None = None,
        *,
        glossary: PathName | Iterable[PathName] = (),
        exact_terms: bool = False,
        memory: PathName | Iterable[PathName] = (),
        memory_similarity: float = 0.3,
        corrections: Corrections | None = None,
        columns: str | Iterable[str] = (),
        keep: Iterable[str] = (),
        no_keep: Collection[str] = (),
        prepare: str | None = None,
        restore: str | None = None,
        parse: str | None = None,
        numbers: str = "localized",
        decoder: Decoder | None = None,
    ) -> None:
        load, options = (settings or SearchSettings()).split()
        stored = find_system(system, load)
        self._decoder = Following(decoder or open_models(stored, load, parse))
        model = self._decoder.capabilities
        stored, self._asked = for_languages(stored, model, options)
        pair = self.source_language, self.target_language = stored.source_language, stored.target_language
        self._defaults = stored.search
        self._options = self._for_model(replace(options, source_language=None, target_language=None))
        self._chain = TextChain(stored, prepare, restore, model.reads_text)
        is_raw = self._chain.reads_raw_text
        if numbers not in NUMBER_STYLES:
            raise UsageError(f"numbers cannot be '{numbers}'; choose from {', '.join(NUMBER_STYLES)}")
        style = NumberStyle(*pair, numbers == "verbatim" or not is_raw)
        self._keeper = Keeper(keep, no_keep, in_tokens=not is_raw)
        languages = Languages(*pair)
        columns = [columns] if isinstance(columns, str) else list(columns)
        self._glossary = Glossary(read_terms(_paths(glossary), languages, columns), self.source_language)
        shelve = partial(Shelf, keeper=self._keeper, languages=languages, localized=style.localized)
        files = shelve(Memory.read(_paths(memory), languages, columns), memory_similarity)
        self._owners = Owners(corrections, files, pair, shelve)
        self._messages = Messages(*pair, self._keeper, is_raw)
        self._chain.writes_factors = model.reads_factors
        known, showing = adapt_to(model, self._chain, exact_terms)
        linker = Linker(stored.aligner, self._chain, model, self._options)
        reader = Reader(*pair, self._keeper, known, style, model) if is_raw else None
        search = SentenceSearch(self._decoder, self._chain, self._keeper, showing, style, linker.is_target_word,
                                exact_terms)
        # A model that must be given factors with its input cannot read a stored sentence.
        student = Student(reader, self._keeper, search if is_raw or not model.reads_factors else None, linker,
                          self._options)
        self._lines = LineTranslator(
            reader=reader, keeper=self._keeper, search=search, linker=linker, has_factors=model.reads_factors,
            typography=Typography(self.target_language), examples=model.reads_examples,
            tagged_language=self.target_language if self._asked.target_language else None,
            learner=Learner(student, self._keeper, self.target_language),
        )

    def translate(
        self, lines: Iterable[str], terms: Iterable[Terms] | None = None,
        *, session: Session | None = None, places: Iterable[Place] | None = None, options: SearchOptions | None = None,
        owner: str | Iterable[str] = "",
    ) -> list[str]:
        """A translation for each line.

        Args:
            terms: for each line its own (source, target) pairs, as its glossary.
            session: the document that these lines continue. Without one, they are a document of their own.
            places: for each line its context, id and plural form, which choose among a memory's translations.
            options: how to search in this call, in place of the search options among the translator's settings.
            owner: whose corrections to use, for all the lines or for each.
        """
        ranked = self.candidates(lines, terms=terms, session=session, places=places, options=options, owner=owner)
        return [best.text for best, *_ in ranked]

    def candidates(
        self, lines: Iterable[str], nbest: int | None = None, terms: Iterable[Terms | Glossary] | None = None,
        *, session: Session | None = None, places: Iterable[Place] | None = None, options: SearchOptions | None = None,
        owner: str | Iterable[str] = "",
    ) -> list[list[Translation]]:
        """For each line up to `nbest` distinct translations, best first, with their scores and sentences.

        `nbest` is by default that of the options. Lines are numbered on from those that the session has had.
        """
        if isinstance(lines, str):
            raise TypeError("expected a list of lines, not one string")
        options = self._for_model(options) if options else self._options
        options = options if nbest is None else replace(options, nbest=nbest)
        lines, session = list(lines), session or Session()
        places = [Place()] * len(lines) if places is None else places
        glossaries = [self._glossary] * len(lines) if terms is None else (
            own if isinstance(own, Glossary) else Glossary(own, self.source_language) for own in terms)
        numbers = range(session.lines, session.lines + len(lines))
        owners = [owner] * len(lines) if isinstance(owner, str) else list(owner)
        memories = {name: self._owners.memories_of(name) for name in set(owners)}
        asked = [Line(*fields)
                 for fields in zip(lines, numbers, places, glossaries, map(memories.__getitem__, owners), strict=True)]
        ranked = self._messages.candidates(asked, partial(self._lines.candidates, options), session, options.nbest)
        session.lines += len(lines)
        return ranked

    def explain(self, translation: Translation) -> Iterator[dict[str, Any]]:
        """A record for each sentence, as `translate --explain` writes it."""
        knows = self._decoder.capabilities.knows or (lambda word: True)
        for sentence in translation.sentences:
            yield {"line": translation.line, **explanation(sentence, knows), "output": translation.text}

    def glossary_with(self, terms: Terms) -> Glossary:
        """For `candidates`: these terms, and wherever they do not apply, the translator's own."""
        return Glossary(terms, self.source_language, under=self._glossary)

    def rendition(self, sentence: Sentence) -> Rendition:
        """A finished sentence with its word links."""
        return self._lines.rendition(sentence, Source(sentence.source, [], 0))

    def project_tags(self, source: str, translation: str) -> str:
        """Put the tags of `source` around the corresponding words of a translation that has none."""
        markup, plain = lift(source), lift(translation, tags=False).text.strip()
        split = SentenceSplitter(self.source_language).spans if self._chain.reads_raw_text else None
        paragraph = Paragraph(markup, [], split, 0)
        targets = SentenceSplitter(self.target_language).split(plain)
        if len(targets) != len(paragraph.sources):
            paragraph, targets = Paragraph(markup, [], None, 0), [plain]
        renditions = list(map(self._lines.linker.of_texts, (sentence.text for sentence in paragraph.sources), targets))
        return paragraph.assemble(renditions, self._lines.typography)

    def _for_model(self, options: SearchOptions) -> SearchOptions:
        """Those that the model cannot honour are refused now, even if no line will reach it."""
        if options.target_language and not same_language(options.target_language, self.target_language):
            raise UsageError(f"this translator writes {self.target_language}; make another for "
                             f"--tgt {options.target_language}, since the steps after the model differ")
        if options.source_language and not same_language(options.source_language, self.source_language):
            raise UsageError(f"this translator reads {self.source_language}; make another for "
                             f"--src {options.source_language}, since the steps before the model differ")
        weights = {**self._decoder.weights, **options.weights} if options.weights else None
        beam = options.beam or (None if options.sample else self._defaults.beam)
        shortlist = self._defaults.shortlist if options.shortlist is None else options.shortlist or None
        options = replace(options, **self._asked._asdict(), weights=weights, beam=beam, shortlist=shortlist)
        self._decoder.decode([], options)
        return options


def _paths(paths: PathName | Iterable[PathName]) -> Iterable[PathName]:
    return paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
