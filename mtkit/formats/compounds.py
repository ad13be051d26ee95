"""A list of compounds. Each line has a modifier as the compound spells it, the modifier as a word, and the head."""

from collections.abc import Iterable
from typing import NamedTuple

from mtkit.streams import UserError, split_tokens
from mtkit.streams.reading import Block


class Compound(NamedTuple):
    modifier: str  # with its linking letters or its hyphen, as in Arbeits or EU-
    alone: str  # Arbeit, EU
    head: str  # Markt


def parse_compounds(blocks: Iterable[Block], name: str) -> list[Compound]:
    compounds = []
    for block in blocks:
        for number, line in enumerate(block.data.decode().split("\n"), block.first_line):
            if len(fields := split_tokens(line)) == len(Compound._fields):
                compounds.append(Compound(*fields))
            elif fields:
                raise UserError(f"{name}, line {number}: expected a modifier, the same as a word and a head, with tabs "
                                "between them, as learn-compounds writes them")
    return compounds
