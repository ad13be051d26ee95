"""N-best lists: `id ||| tokens ||| Name0= v ... ||| total [||| links]`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mtkit.formats.escapes import escape_bars, unescape
from mtkit.formats.links import Link, format_links, parse_links
from mtkit.formats.weights import format_named_values, parse_named_values
from mtkit.streams import FileName, UserError, name_of, read_lines, split_tokens

# Moses can put a phrase segmentation, such as `0-1=0 2=1-2`, where the links go; a derivation follows them.
_SEGMENTATION = re.compile(r"\d=\d|^ *\(")


class Entry(NamedTuple):
    line: int  # of the input, counted from 0
    tokens: Sequence[str]
    features: Mapping[str, Sequence[float]]
    score: float
    links: Sequence[Link] | None = None


def format_entry(entry: Entry) -> str:
    features = " ".join(format_named_values(entry.features, digits=8))
    fields = [str(entry.line), escape_bars(" ".join(entry.tokens)), features, f"{entry.score + 0.0:.8g}"]
    if entry.links is not None:
        fields.append(format_links(entry.links))
    return " ||| ".join(fields)


def read_entries(path: FileName = None) -> Iterator[Entry]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            yield parse_entry(line, f"{name_of(path)}, line {number}")


def parse_entry(line: str, where: str) -> Entry:
    try:
        identifier, text, features, total, *rest = line.split("|||")
        sentence, score = int(identifier), float(total)
        if sentence < 0:
            raise ValueError(identifier)
    except ValueError:
        raise UserError(
            f"{where}: not an n-best entry; expected 'id ||| tokens ||| Name0= v ... ||| total', "
            "as decode-beam --nbest writes"
        ) from None
    links = next((parse_links(field, where) for field in rest if not _SEGMENTATION.search(field)), None)
    return Entry(sentence, split_tokens(unescape(text)), parse_named_values(features, where), score, links)
