"""Refusing pairs whose sides are the wrong way round, which would teach a model to write its source language."""

from collections.abc import Iterable, Sequence
from itertools import islice

from mtkit.streams import UserError

PAIRS_READ = 200
# A short string is often taken for a third language, so a share of the pairs is enough if hardly any speak against it.
LEAST_REVERSED, LEAST_SHARE, LEAST_ODDS = 5, 0.25, 10


def refuse_if_reversed(pairs: Iterable[Sequence[str]], name: str, source: str, target: str) -> None:
    """By the first pairs. Both sides must be taken for the other's language, which chance seldom brings about."""
    sample = list(islice((pair for pair in pairs if all(map(str.strip, pair))), PAIRS_READ))
    if len(sample) < LEAST_REVERSED:
        return
    from mtkit.corpus.language_checks import identifier_code, likeliest_language

    wanted = [identifier_code(source), identifier_code(target)]
    found = [list(map(likeliest_language, pair)) for pair in sample]
    turned = found.count(wanted[::-1])
    if turned >= max(LEAST_REVERSED, LEAST_SHARE * len(sample), LEAST_ODDS * found.count(wanted)):
        raise UserError(f"{name}: the sides are the wrong way round, since the source is in {target} and the target in "
                        f"{source} in {turned} of the first {len(sample)} pairs; swap the two columns or files, "
                        "or correct --src and --tgt")
