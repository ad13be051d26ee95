"""Encoding the word links of pairs, for `--links` and `--hints`."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice

from mtkit.formats.links import Link, parse_links
from mtkit.neural.source_format import SourceFormat
from mtkit.neural.training.encoding import ID_BYTES, Chunk, Linked, PairEncoder, Rows, SideEncoder, WordPairs
from mtkit.neural.training.linked_terms import linked_terms
from mtkit.streams import UserError, name_of, read_lines
from mtkit.text.lemmas import dictionary_form

UNLINKED = (0, 0)


def with_links(batches: Iterable[Rows], path: str) -> Iterator[Rows]:
    """Each pair with its line of the file as a third field."""
    lines = read_lines(path)
    for rows in batches:
        links = list(islice(lines, len(rows)))
        if len(links) < len(rows):
            raise UserError(f"{name_of(path)} has fewer lines than there are pairs; align these same pairs")
        yield [(*row, line) for row, line in zip(rows, links, strict=True)]
    if any(map(str.strip, lines)):
        raise UserError(f"{name_of(path)} has more lines than there are pairs; align these same pairs")


class LinkEncoder:
    """Gives each target piece a range of source pieces: from the first word linked to its word, to the last.

    With the target's `language`, it also lists the hints that each pair could be given.
    """

    def __init__(self, encoder: PairEncoder, form: SourceFormat, path: str, language: str | None) -> None:
        self._source, self._target, self._lemmas = encoder.source, encoder.target, SideEncoder(encoder.target.segmenter)
        self._format, self._name, self._language = form, name_of(path), language

    def __call__(self, chunk: Chunk, pairs: WordPairs, places: Sequence[int]) -> Linked:
        form, ranges, spans, hints = self._format, array("H"), array("H"), list[bytes]()
        for place in places:
            line, target = pairs[place]
            links = self._checked_links(chunk.rows[place][2], len(line), len(target), chunk.first_line + place)
            tags, sentence = form.take_tags(line)
            links = [(i - len(tags), j) for i, j in links if i >= len(tags)]
            source, words = form.words(sentence), form.words(target)
            starts = [0, *accumulate(len(self._source[word]) // ID_BYTES for word in source)]
            ranges.extend(self._ranges(starts, words, links))
            if self._language:
                lemma, own = dictionary_form(self._language), []
                for term, translation in linked_terms(source, words, links):
                    own.append(self._lemmas.encode([lemma(words[j]) for j in translation]))
                    spans.extend((starts[term.start], starts[term.stop]) * (len(own[-1]) // ID_BYTES))
                hints.append(b"".join(own))
        return Linked(ranges.tobytes(), self._lemmas.handed_over(hints) if self._language else None, spans.tobytes())

    def _checked_links(self, text: str, sources: int, targets: int, line: int) -> list[Link]:
        where = f"{self._name}, line {line}"
        links = sorted(parse_links(text, where))
        for i, j in links:
            if i >= sources or j >= targets:
                raise UserError(f"{where}: the link {i}-{j} points past the end of its pair; align these same pairs")
        return links

    def _ranges(self, starts: Sequence[int], target: Sequence[str], links: Sequence[Link]) -> list[int]:
        """A start and an end for each piece and for the end symbol."""
        by_word = dict[int, tuple[int, int]]()
        for i, j in links:
            by_word[j] = by_word[j][0] if j in by_word else starts[i], starts[i + 1]
        sizes = (len(self._target[word]) // ID_BYTES for word in target)
        return [*(edge for j, size in enumerate(sizes) for edge in by_word.get(j, UNLINKED) * size), *UNLINKED]
