"""Keeping only the rows of a table that some text can use."""

from collections.abc import Iterable

from mtkit.formats.escapes import escape_bars


class SourceFilter:
    """Empties every line whose source phrase is nowhere in the text."""

    def __init__(self, sentences: Iterable[str], longest_phrase: int) -> None:
        self._phrases: set[bytes] = set()
        for sentence in sentences:
            words = escape_bars(sentence).encode().split()
            for start in range(len(words)):
                ends = range(start + 1, min(start + longest_phrase, len(words)) + 1)
                self._phrases.update(b" ".join(words[start:end]) for end in ends)

    def __call__(self, data: bytes) -> bytes:
        lines = data.split(b"\n")
        last_source, is_wanted = b"", True
        for number, line in enumerate(lines):
            source, separator, _ = line.partition(b"|||")
            if source != last_source:
                last_source, is_wanted = source, b" ".join(source.split()) in self._phrases
            # A line that is no row stays, for the reader to complain about.
            if separator and not is_wanted:
                lines[number] = b""
        return b"\n".join(lines)
