"""Word classes: a word and its class on each line, as mkcls writes them."""

from collections.abc import Iterable

from mtkit.streams import UserError, split_tokens
from mtkit.streams.reading import Block


def parse_word_classes(blocks: Iterable[Block], name: str) -> dict[str, str]:
    classes: dict[str, str] = {}
    for block in blocks:
        for number, line in enumerate(block.data.decode().split("\n"), block.first_line):
            fields = split_tokens(line)
            if fields and (len(fields) != 2 or classes.setdefault(fields[0], fields[1]) != fields[1]):
                raise UserError(f"{name}, line {number}: expected a new word, a tab and its class; mend the line")
    if not classes:
        raise UserError(f"{name} holds no word classes; write a word, a tab and its class on each line")
    return classes
