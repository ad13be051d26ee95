"""Keeping spans within their block. Once its tags are lifted, "sold.<br>{n}" looks like one name, and is none."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise

from mtkit.system.spans.kept import Fixed

Step = Callable[[str, Sequence[Fixed]], list[Fixed]]  # from a text and its spans to more or wider ones


def block_by_block(step: Step, text: str, fixed: Sequence[Fixed], breaks: Sequence[int]) -> list[Fixed]:
    """A break that is already inside a span parts nothing."""
    if not breaks:
        return step(text, fixed)
    starts = [item.span.start for item in fixed]
    cuts = {cut for cut in breaks if not (before := bisect_left(starts, cut)) or fixed[before - 1].span.end <= cut}
    found = []
    for start, end in pairwise(sorted({0, *cuts, len(text)})):
        own = [item.shifted(-start) for item in fixed[bisect_left(starts, start) : bisect_left(starts, end)]]
        found += [item.shifted(start) for item in step(text[start:end], own)]
    return found


def cut_at_breaks(
    text: str, fixed: Sequence[Fixed], breaks: Sequence[int], find: Callable[[str], list[Fixed]]
) -> list[Fixed]:
    """A span that runs across a break gives way to what is found in its parts. Code and braces may hold tags."""
    found = []
    for item in fixed:
        start, end = item.span
        inside = breaks[bisect_right(breaks, start) : bisect_left(breaks, end)]
        if not inside or item.kind in ("code", "custom") or text[end - 1] == "}":
            found.append(item)
        else:
            found += [part.shifted(left) for left, right in pairwise([start, *inside, end])
                      for part in find(text[left:right])]
    return found
