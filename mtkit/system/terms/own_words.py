"""What a model would write for a term if it were left alone.

That decides how the term is given to it. A term that it writes anyway is shown, which keeps the grammar around it
right. Any other is hidden, or else the network writes its own word beside the term.
"""

from collections.abc import Iterable
from dataclasses import replace
from os.path import commonprefix

from mtkit.decoding.options import SearchOptions
from mtkit.decoding.protocol import Decoder, Request
from mtkit.system.opening.text_chain import TextChain
from mtkit.system.search.draft import Draft
from mtkit.system.search.word import Word
from mtkit.system.spans.kept import TERM, Fixed
from mtkit.system.spans.masking import Source

CANDIDATES = 3
MOST_REMEMBERED = 100_000
LONGEST_ENDING, SHORTEST_STEM = 3, 3  # letters

Remembered = dict[tuple[str, str], list[list[str]]]  # by search options and term


class OwnWords:
    """For one call. `remembered` holds what earlier calls found, and threads may share it."""

    def __init__(self, decoder: Decoder, options: SearchOptions, chain: TextChain, remembered: Remembered) -> None:
        self._decoder, self._chain, self._remembered = decoder, chain, remembered
        self._options = replace(options, nbest=CANDIDATES)
        self._of_term: dict[str, list[list[str]]] = {}  # its best translations, in lower case

    def ask_about(self, sources: Iterable[Source]) -> None:
        """Translate each new term by itself."""
        terms = dict.fromkeys(source.text[item.span.start : item.span.end].lower()
                              for source in sources for item in source.fixed if item.kind == TERM)
        search = repr(self._options) if terms else ""  # Another search may find other words.
        if len(self._remembered) > MOST_REMEMBERED:
            self._remembered.clear()
        self._of_term = {term: found for term in terms if (found := self._remembered.get((search, term)))}
        if new := [term for term in terms if term not in self._of_term]:
            requests = [Request(tokens, 0) for tokens in self._chain.prepare(new)]
            for term, ranked in zip(new, self._decoder.decode(requests, self._options), strict=True):
                found = [[token.lower() for token in hypothesis.tokens] for hypothesis in ranked]
                self._of_term[term] = self._remembered[search, term] = found

    def include(self, written: str, term: Fixed) -> bool:
        form = term.forms[0].lower().split()
        return any(all(any(_are_alike(word, own) for own in words) for word in form)
                   for words in self._of_term.get(written.lower(), ()))

    def remove_doubles(self, draft: Draft, is_exact: bool) -> None:
        """Take out the model's own word where it stands beside a term that was forced on it. Exact links say which."""
        source = draft.prepared.source.text
        for slot in (slot for slot in draft.prepared.slots if slot.fixed.kind == TERM and not slot.is_hidden):
            written, words = source[slice(*slot.fixed.span)].lower(), [word for word in draft.words if word.text]
            place = next(index for index, word in enumerate(words) if word.fixed and word.fixed.span == slot.fixed.span)
            usual = [own for tokens in self._of_term.get(written, ()) for own in tokens if len(own) > SHORTEST_STEM]
            for word in words[max(0, place - 1) : place + 2]:
                is_usual = any(_are_alike(word.text.lower(), own) for own in usual)
                is_linked = bool(word.sources) and word.sources.issubset(slot.tokens) and word.text.isalpha()
                if not word.fixed and (is_usual if written in self._of_term and not is_exact else is_linked):
                    draft.rewrite(word, "")
            if place and not words[place - 1].fixed and source.lower().count(written) == 1:
                _replace_head(words[place - 1], words[place], usual)


def _replace_head(compound: Word, term: Word, usual: Iterable[str]) -> None:
    """A model may translate "sandy" as "Sandstrand", having only seen it before "beach"."""
    for own in usual:
        start = compound.text.lower().rfind(own)
        is_head = start > 0 and len(compound.text) - start - len(own) <= LONGEST_ENDING
        if is_head and compound.text[0].isupper() and (start >= SHORTEST_STEM or compound.text[start - 1] == "-"):
            compound.text, term.gap = compound.text[:start].removesuffix("-") + "-", ""
            return


def _are_alike(first: str, second: str) -> bool:
    """As two forms of one word are."""
    shared = len(commonprefix([first, second]))
    ending = max(len(first), len(second)) - shared
    return not ending or shared >= SHORTEST_STEM and ending <= min(LONGEST_ENDING, shared - 1)
