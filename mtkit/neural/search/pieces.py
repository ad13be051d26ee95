"""From a request in words to a task in ids."""

import functools
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from mtkit.decoding.protocol import Constraint, Request
from mtkit.formats.languages import LANGUAGE_TAG
from mtkit.neural.model_directory import ModelDescription
from mtkit.neural.search.tasks import Form, Inputs, Task, length_limit
from mtkit.neural.source_format import HINT_SYMBOLS, Row, is_symbol
from mtkit.text.subwords import WholeWords, open_codes
from mtkit.text.subwords.bpe import CONTINUES
from mtkit.text.subwords.segmenter import is_overlong

# A term is written out from its words, so the network need not read all of a very long one.
MAX_TERM_PIECES = 64
# Anything longer is more likely a sentence in a script without spaces than a name.
MAX_NAME_CHARACTERS = 30
PIECES_IN_A_SPELT_WORD = 4


@dataclass(frozen=True)
class Framed(Request):
    """A request without its leading tags. If it is split, each part keeps the frame."""

    frame: Inputs = ()


class Pieces:
    """A model's vocabulary, and the segmenters of its two sides."""

    def __init__(self, description: ModelDescription) -> None:
        self.vocabulary, self.has_codes = description.vocabulary, description.source_codes is not None
        self.format, self.leading_tags = description.source_format, leading_tags(description)
        self.is_imported, self.reads_hints = description.is_imported, HINT_SYMBOLS[0] in self.vocabulary.ids
        self.output_tokens = self.vocabulary.tokens[: description.settings.output_size]
        self._output_ids = {token: number for number, token in enumerate(self.output_tokens) if token is not None}
        paths = (description.source_codes, description.target_codes)
        segmenters = {path: open_codes(path) if path else WholeWords() for path in set(paths)}
        self.source = segmenters[description.source_codes].for_decoding(self.vocabulary.ids)
        self.target = segmenters[description.target_codes].for_decoding(self._output_ids)

    def source_ids(self, words: Sequence[str]) -> list[int]:
        return self.vocabulary.encode(self.source.segment(words)[0])

    def target_ids(self, words: Sequence[str]) -> list[int]:
        return [self._output_ids.get(piece, self.vocabulary.unknown) for piece in self.target.segment(words)[0]]

    def encode_rows(self, rows: Sequence[Row]) -> Inputs:
        ids, end, unknown = self.vocabulary.ids, self.vocabulary.end, self.vocabulary.unknown
        encoded = [[end if symbol is None else ids.get(symbol, unknown) for symbol in row] for row in rows]
        return encoded if self.format.row_size > 1 else [row[0] for row in encoded]

    def inputs(self, request: Request) -> tuple[Inputs, Inputs]:
        """What the encoder reads: the sentence, and then its frame or else just the end symbol."""
        if not isinstance(request, Framed):
            return self.vocabulary.encode(self.lead(request)) + self.source_ids(request.tokens), [self.vocabulary.end]
        return self.encode_rows(self.format.rows(self.format.segment(request.tokens, self.source))), request.frame

    def lead(self, request: Request) -> list[str]:
        """The piece that must come before the sentence, if any."""
        tag = self.leading_tags.get(request.target_language or "")
        return [tag] if tag and request.tokens else []

    def led(self, segmented: Request) -> Request:
        if not (lead := self.lead(segmented)):
            return segmented
        terms = [replace(term, start=term.start + 1, end=term.end + 1) for term in segmented.constraints]
        return replace(segmented, tokens=[*lead, *segmented.tokens], constraints=terms)

    def segmented(self, request: Request) -> tuple[Request, list[int]]:
        """The request with pieces for tokens, and the word of each piece.

        Characters that the model has never seen get constraints, which carry them to the output.
        """
        words = self.format.words(request.tokens)
        pieces, word_of_piece = self.source.segment(words)
        terms = [
            replace(term, start=bisect_left(word_of_piece, term.start), end=bisect_left(word_of_piece, term.end))
            for term in request.constraints
        ]
        if not all(map(self.vocabulary.ids.__contains__, pieces)):
            taken = {word for term in request.constraints for word in range(term.start, term.end)}
            terms += _joined(self._copies(words, taken))
        terms.sort(key=lambda term: term.start)
        for number, term in reversed(list(enumerate(terms))):
            if (surplus := term.end - term.start - MAX_TERM_PIECES) > 0:
                del pieces[term.end - surplus : term.end], word_of_piece[term.end - surplus : term.end]
                later = [replace(t, start=t.start - surplus, end=t.end - surplus) for t in terms[number + 1 :]]
                terms[number:] = [replace(term, end=term.end - surplus), *later]
        pieces = self.format.with_factors(pieces, word_of_piece, request.tokens)
        if self.reads_hints and any(term.is_hint for term in terms):
            pieces, word_of_piece, terms = self._with_hints(pieces, word_of_piece, terms)
        return replace(request, tokens=pieces, constraints=terms), word_of_piece

    def _with_hints(
        self, pieces: list[str], word_of_piece: list[int], terms: Sequence[Constraint]
    ) -> tuple[list[str], list[int], list[Constraint]]:
        """Each hint becomes pieces around its term, which count as the term's. The other constraints stay."""
        opening, translation, closing = HINT_SYMBOLS
        shown, words, rest, done = list[str](), list[int](), [], 0
        for term in terms:
            shift = len(shown) - done
            if not term.is_hint or term.start == term.end:
                rest.append(replace(term, start=term.start + shift, end=term.end + shift))
                continue
            own, hint = slice(term.start, term.end), self._hint_pieces(term.alternatives[0])
            shown += [*pieces[done : term.start], opening, *pieces[own], translation, *hint, closing]
            words += [*word_of_piece[done : term.start + 1], *word_of_piece[own],
                      *[word_of_piece[term.end - 1]] * (len(hint) + 2)]
            done = term.end
        return shown + pieces[done:], words + word_of_piece[done:], rest

    def _hint_pieces(self, words: Sequence[str]) -> list[str]:
        """A model of lower-cased text has no capitals."""
        words = [word if self._seen_characters.issuperset(word) else word.lower() for word in words]
        return self.target.segment(words)[0][:MAX_TERM_PIECES]

    def task(self, segmented: Request) -> Task:
        pieces = self.format.words(segmented.tokens)
        source = [*self.vocabulary.encode(pieces), self.vocabulary.end]
        framed: Inputs = ()
        if isinstance(segmented, Framed):
            framed = [*self.encode_rows(self.format.rows(segmented.tokens)), *segmented.frame]
        word_pieces = (PIECES_IN_A_SPELT_WORD if self._reads_letters else 1) if segmented.avoids_loops else 0
        if not segmented.constraints:
            return Task(source, length_limit(len(source)), segmented.line, framed=framed, word_pieces=word_pieces)
        spans = [(term.start, term.end) for term in segmented.constraints]
        inside = {position for span in spans for position in range(*span)}
        other_words, _ = self.source.join([piece for i, piece in enumerate(pieces) if i not in inside])
        forms = [
            # Words that the source also has outside any term may well be needed a second time.
            Form(number, words, self._form_ids(words), exclusive=find_words(other_words, words) < 0)
            for number, term in enumerate(segmented.constraints)
            for words in dict.fromkeys(map(tuple, term.alternatives))
        ]
        room = sum(max(len(form.ids) for form in of_term) for _, of_term in groupby(forms, lambda form: form.term))
        return Task(source, length_limit(len(source)) + room, segmented.line, spans, forms, framed, word_pieces)

    def _form_ids(self, words: Sequence[str]) -> list[int]:
        unknown = self.vocabulary.unknown
        # A search step has to read something, even for a term that is to be left out.
        ids = self.target_ids(words) or [unknown]
        ids = [number for i, number in enumerate(ids) if number != unknown or not i or ids[i - 1] != unknown]
        return ids if len(ids) <= MAX_TERM_PIECES else ids[-MAX_TERM_PIECES:]

    @functools.cached_property
    def _reads_letters(self) -> bool:
        """Or pieces so few that most are letters."""
        return 2 * sum(len(self._unmarked(token)) <= 1 for token in self._output_ids) > len(self._output_ids)

    @functools.cached_property
    def _seen_characters(self) -> set[str]:
        return set("".join(self._unmarked(token) for token in self.vocabulary.ids if not is_symbol(token)))

    @functools.cached_property
    def _source_only_characters(self) -> set[str]:
        return self._seen_characters.difference("".join(map(self._unmarked, self._output_ids)))

    def _unmarked(self, piece: str) -> str:
        """The mark of a piece that goes on does not show that the model has seen an @."""
        return piece.removesuffix(CONTINUES) if self.source.joins_next(piece) else piece

    def _copies(self, words: Sequence[str], taken: set[int]) -> Iterator[Constraint]:
        """A word with an unseen letter is copied whole, like a name. Of any other, only the unseen characters are."""
        end = 0
        for position, word in enumerate(words):
            pieces = self.source.split_word(word)
            start, end = end, end + len(pieces)
            unseen = [not self._seen_characters.issuperset(self._unmarked(piece)) for piece in pieces]
            if is_overlong(word) and pieces == (word,):
                unseen = [True]
            if position in taken or not any(unseen):
                continue
            if all(unseen) or self._is_name(word):
                yield Constraint(start, end, [[word]])
                continue
            for is_unseen, group in groupby(range(len(pieces)), unseen.__getitem__):
                run = list(group)
                if is_unseen:
                    text, _ = self.source.join(pieces[run[0] : run[-1] + 1])
                    yield Constraint(start + run[0], start + run[-1] + 1, [text])

    def _is_name(self, word: str) -> bool:
        unseen = set(word) - self._seen_characters
        return (
            len(word) <= MAX_NAME_CHARACTERS
            and self._source_only_characters.isdisjoint(word)
            and (unseen == set(word) or any(unicodedata.category(character)[0] in "LMN" for character in unseen))
        )


def leading_tags(description: ModelDescription) -> dict[str, str]:
    """By language, the pieces such as >>fra<< of which an imported Marian model wants one before each sentence."""
    tokens = description.vocabulary.ids if description.is_imported else ()
    return {token[2:-2]: token for token in tokens if LANGUAGE_TAG.fullmatch(token)}


def find_words(words: Sequence[str], wanted: Sequence[str]) -> int:
    """Where `wanted` first occurs in `words`, or -1."""
    size, wanted = len(wanted), list(wanted)
    return next((i for i in range(len(words) - size + 1) if size and list(words[i : i + size]) == wanted), -1)


def _joined(copies: Iterator[Constraint]) -> list[Constraint]:
    """Neighbouring copies become one, which keeps their order."""
    joined: list[Constraint] = []
    for copy in copies:
        if joined and joined[-1].end == copy.start:
            last = joined.pop()
            copy = Constraint(last.start, copy.end, [[*last.alternatives[0], *copy.alternatives[0]]])
        joined.append(copy)
    return joined
