"""Factored tokens, `word|lemma|tag`, with factors counted from 0. A bar inside a factor is written `&#124;`."""

from collections.abc import Sequence

from mtkit.streams import UserError


def split_factors(tokens: Sequence[str], needed: int, where: str) -> list[list[str]]:
    """Each token's factors, of which there must be at least `needed`."""
    rows = [token.split("|") for token in tokens]
    for token, factors in zip(tokens, rows, strict=True):
        if len(factors) < needed or not all(factors):
            raise UserError(f"{where}: '{token}' does not have {needed} factors, none empty; "
                            "write each token as in word|lemma|tag, and a bar inside a factor as &#124;")
    return rows
