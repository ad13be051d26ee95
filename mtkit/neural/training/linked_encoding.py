"""Encoding pairs together with their word links, for `--links`."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice

from mtkit.formats.links import parse_links
from mtkit.neural.training.encoding import ID_BYTES, Chunk, Encoded, PairEncoder, Rows
from mtkit.streams import UserError, name_of, read_lines, split_tokens
from mtkit.text.subwords import Segmenter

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


class LinkedEncoder(PairEncoder):
    """Gives each target piece a range of source pieces: from the first word linked to its word, to the last."""

    def __init__(self, source: Segmenter, target: Segmenter, name: str, max_length: int, links: str) -> None:
        super().__init__(source, target, name, max_length)
        self._links_name = name_of(links)

    def encode(self, chunk: Chunk) -> Encoded:
        encoded = super().encode(chunk._replace(rows=[row[:2] for row in chunk.rows]))
        ranges = array("H")
        for number, (source, target, links) in enumerate(chunk.rows, chunk.first_line):
            ranges.extend(self._ranges(split_tokens(source), split_tokens(target), links, number))
        return encoded._replace(links=ranges.tobytes())

    def _ranges(self, source: Sequence[str], target: Sequence[str], links: str, number: int) -> list[int]:
        """A start and an end for each piece and for the end symbol. A pair that is skipped has none."""
        starts = [0, *accumulate(len(self.source[word]) // ID_BYTES for word in source)]
        sizes = [len(self.target[word]) // ID_BYTES for word in target]
        if not (source and target) or max(starts[-1], sum(sizes)) > self.max_length:
            return []
        where, by_word = f"{self._links_name}, line {number}", dict[int, tuple[int, int]]()
        for i, j in sorted(parse_links(links, where)):
            if i >= len(source) or j >= len(target):
                raise UserError(f"{where}: the link {i}-{j} points past the end of its pair; align these same pairs")
            by_word[j] = by_word[j][0] if j in by_word else starts[i], starts[i + 1]
        return [*(edge for j, size in enumerate(sizes) for edge in by_word.get(j, UNLINKED) * size), *UNLINKED]
