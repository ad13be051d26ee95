"""Finding the pairs that say nearly the same, such as one sentence about a woman and about a man."""

from mtkit.streams import UserError, report
from mtkit.system.memory.fuzzy_index import FuzzyIndex
from mtkit.workflow.adaptation.job import Pairs

LEAST_SIMILARITY = 0.5  # by the edit distance of the words of both sides together
NEAREST = 4  # One is the pair itself, and others may have the same target.


def twins_of(pairs: Pairs) -> dict[tuple[str, str], str]:
    """The target of the nearest pair that has another one. A pair with no twin is given its own."""
    targets = {f"{source} {target}": target for source, target in pairs if target.strip()}
    index, twins = FuzzyIndex(targets), {}
    for source, target in pairs:
        near = (targets[text] for text, _ in index.several_nearest(f"{source} {target}", LEAST_SIMILARITY, NEAREST))
        twins[source, target] = next((other for other in near if other != target), target) if target.strip() else target
    if not (found := sum(twins[pair] != pair[1] for pair in pairs)):
        raise UserError("--twins found no two pairs that share half of their words and have different targets; "
                        "give each sentence in both forms, or leave it out")
    report(f"{found:,} of {len(targets):,} pairs have a twin")
    return twins
