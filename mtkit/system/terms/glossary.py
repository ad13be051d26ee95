"""Required terms, and where they occur in a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import regex

from mtkit.system.spans.kept import NUMBER, SYMBOL, TERM, Fixed
from mtkit.text import patterns
from mtkit.text.lemmas import lemmatizer
from mtkit.text.normalizing import normalize
from mtkit.text.spans import Span

_WORD = regex.compile(rf"(?V1){patterns.WORD_OR_MARK}")
INSIDE_TERMS = frozenset({NUMBER, SYMBOL, "emoji", "identifier"})  # as in "Windows 10" and "MP3 player"

Words = tuple[str, ...]


class Glossary:
    """Made from pairs of a source term and one allowed form of its translation.

    A term in lower case matches in any case. One with capitals matches only as written or in all capitals, so
    "Apple" leaves apples alone. With a `language`, an inflected word matches too, unless it is a term itself. The
    longest match wins, then the leftmost. The glossary `under` this one applies to what is left.
    """

    def __init__(
        self, terms: Iterable[tuple[str, str]] = (), language: str | None = None, under: "Glossary | None" = None
    ) -> None:
        self._under = under
        self._lemma = lemmatizer(language) if language else str.casefold
        self._by_lemmas: dict[Words, list[Words]] = defaultdict(list)
        self._forms: dict[Words, dict[Words, list[str]]] = defaultdict(dict)  # by caseless, then exact spelling
        self._lengths: dict[str, set[int]] = defaultdict(set)  # of the terms that start with each word
        seen: set[tuple[Words, str]] = set()
        for source, target in terms:
            spelling, form = tuple(_WORD.findall(_plain(source))), " ".join(filter(None, _lines(target)))
            if spelling and form and (spelling, form) not in seen:
                seen.add((spelling, form))
                key = tuple(word.casefold() for word in spelling)
                lemmas = self._dictionary_form(spelling, key[-1])
                self._by_lemmas[lemmas] += [key] * (key not in self._forms)
                self._lengths[key[0]].add(len(key))
                self._lengths[lemmas[0]].add(len(key))
                self._forms[key].setdefault(spelling, []).append(form)

    def find(self, text: str, kept: Sequence[Fixed] = ()) -> list[Fixed]:
        """The terms, and the kept spans but for numbers that are part of a term, from left to right."""
        found = self._find_own(text, kept)
        return self._under.find(text, found) if self._under else found

    def _find_own(self, text: str, kept: Sequence[Fixed]) -> list[Fixed]:
        if not self._forms:
            return list(kept)
        owner = {position: item for item in kept for position in range(*item.span)}
        terms = []
        for term in sorted(self._matches(text), key=lambda term: term.span.start - term.span.end):
            start, end = term.span
            met = [owner[position] for position in range(start, end) if position in owner]
            if all(kind in INSIDE_TERMS and start <= span.start and span.end <= end for span, kind, _ in met):
                terms.append(term)
                owner.update(dict.fromkeys(range(start, end), term))
        return sorted([*terms, *(item for item in kept if owner[item.span.start] is item)])

    def _matches(self, text: str) -> Iterator[Fixed]:
        found = list(_WORD.finditer(text))
        words = [_plain(match[0]) for match in found]
        keys = [word.casefold() for word in words]
        shouted = text.isupper()
        for start, key in enumerate(keys):
            lengths = self._lengths.get(key, set()) | self._lengths.get(self._lemma(words[start]), set())
            for end in (start + length for length in sorted(lengths) if start + length <= len(keys)):
                spelling, span = tuple(words[start:end]), Span(found[start].start(), found[end - 1].end())
                spellings = self._forms.get(tuple(keys[start:end]), {})
                if forms := spellings.get(spelling):
                    yield Fixed(span, TERM, forms)
                elif forms := _forms_in_another_case(spelling, spellings or self._inflected(spelling)):
                    yield Fixed(span, TERM, [form.upper() for form in forms] if shouted else forms)

    def _inflected(self, words: Words) -> dict[Words, list[str]]:
        """The terms of which these words are a form."""
        keys = self._by_lemmas.get(self._dictionary_form(words, self._lemma(words[-1])), ())
        return {spelling: forms for key in keys for spelling, forms in self._forms[key].items()}

    def _dictionary_form(self, words: Words, last: str) -> Words:
        """A term's last word is taken to be a lemma already, so that "glasses" does not match "glass"."""
        return (*map(self._lemma, words[:-1]), last)


def _forms_in_another_case(found: Words, spellings: dict[Words, list[str]]) -> list[str] | None:
    """Each word of the text may have more capitals than the term's, but not fewer."""
    for spelling, forms in spellings.items():
        if all(own.islower() or word.isupper() or word.startswith(own) or own.istitle() and word.istitle()
               for word, own in zip(found, spelling, strict=True)):
            return forms
    return None


def _plain(word: str) -> str:
    return word if word.isascii() else normalize(word).replace("İ", "I")


def _lines(cell: str) -> list[str]:
    return [line.strip() for line in cell.replace("\t", " ").splitlines()]
