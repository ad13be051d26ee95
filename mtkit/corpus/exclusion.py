"""Keeping test sentences out of training data."""

import unicodedata
from collections.abc import Iterable

import regex

from mtkit.corpus.cleaning import Check, Pair
from mtkit.streams import FileName, read_lines

_IGNORED = regex.compile(r"&#?\w+;|[^\p{L}\p{M}\p{N}]")
_SEPARATOR = regex.compile(r"\t| \|\|\| ")


def excluded(paths: Iterable[FileName]) -> Check:
    """Drops a pair if either side is a line, or a column of a line, of one of the files."""
    lines = (line for path in paths for line in read_lines(path))
    keys = {_key(text) for line in lines for text in {line, *_SEPARATOR.split(line)} if text.strip()}

    def drops(pair: Pair) -> bool:
        return _key(pair.source) in keys or _key(pair.target) in keys

    return Check("found in --exclude", lambda pairs: map(drops, pairs))


def _key(sentence: str) -> str:
    """Only the letters and digits, so that raw text matches its lower-cased, tokenised and escaped form."""
    return _IGNORED.sub("", unicodedata.normalize("NFKC", sentence).casefold()) or "".join(sentence.split())
