"""Translating an overlong request in pieces, and joining their translations."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

from mtkit.decoding.protocol import Features, Hypothesis, Request

# Where to split an overlong sentence, best first. ␣ is the space between two clauses in a script such as Thai.
BREAKS = (frozenset(".!?。！？؟।។။"), frozenset(",;:，、；၊␣"))

Decode = Callable[[Sequence[Request]], list[list[Hypothesis]]]


def decode_in_pieces(
    decode: Decode, requests: Sequence[Request], nbest: int, max_tokens: int | Callable[[Sequence[str]], int]
) -> list[list[Hypothesis]]:
    """Call `decode` with overlong requests split, and rejoin their translations. The limit may depend on the tokens."""
    cuts = [_cuts(request, max_tokens(request.tokens) if callable(max_tokens) else max_tokens) for request in requests]
    return decode_cut(decode, requests, cuts, nbest)


def decode_cut(
    decode: Decode, requests: Sequence[Request], cuts: Sequence[Sequence[int]], nbest: int
) -> list[list[Hypothesis]]:
    """Each request is cut before the tokens at its `cuts`, none of which is `inside_constraints`."""
    pieces = list(map(_pieces, requests, cuts))
    ranked = iter(decode([piece for of_request in pieces for piece in of_request]))
    results = []
    for first, *others in pieces:
        hypotheses, offset = next(ranked), len(first.tokens)
        for piece in others:
            hypotheses = _best_joins(hypotheses, next(ranked), offset, nbest)
            offset += len(piece.tokens)
        results.append(hypotheses)
    return results


def inside_constraints(request: Request) -> set[int]:
    return {cut for constraint in request.constraints for cut in range(constraint.start + 1, constraint.end)}


def _cuts(request: Request, max_tokens: int) -> list[int]:
    if len(tokens := request.tokens) <= max_tokens:
        return []
    inside, ends = inside_constraints(request), [0]
    while (end := ends[-1] + max_tokens) < len(tokens):
        cuts = [cut for cut in range(end, ends[-1] + max_tokens // 4, -1) if cut not in inside]
        at_breaks = [cut for marks in BREAKS for cut in cuts if tokens[cut - 1] in marks]
        end = (at_breaks or cuts or [end])[0]
        while end in inside:
            end += 1
        ends.append(end)
    return [end for end in ends if 0 < end < len(tokens)]


def _pieces(request: Request, cuts: Sequence[int]) -> list[Request]:
    if not cuts:
        return [request]
    pieces = []
    for start, end in pairwise([0, *cuts, len(request.tokens)]):
        constraints = [
            replace(constraint, start=constraint.start - start, end=constraint.end - start)
            for constraint in request.constraints
            if start <= constraint.start < end
        ]
        pieces.append(replace(request, tokens=request.tokens[start:end], constraints=constraints, tree=None))
    return pieces


def _best_joins(heads: list[Hypothesis], tails: list[Hypothesis], offset: int, nbest: int) -> list[Hypothesis]:
    # The pair of ranks (i, j), from 1, is beaten by i * j - 1 others.
    pairs = [(head, tail) for rank, head in enumerate(heads, 1) for tail in tails[: nbest // rank]]
    distinct: dict[tuple[str, ...], Hypothesis] = {}
    for head, tail in sorted(pairs, key=lambda pair: -(pair[0].score + pair[1].score)):
        tokens = (*head.tokens, *tail.tokens)
        if len(distinct) < nbest and tokens not in distinct:
            links = [*head.links, *((source + offset, target + len(head.tokens)) for source, target in tail.links)]
            derivation = None if head.derivation is None else [*head.derivation, *(tail.derivation or ())]
            features = _added(head.features, tail.features)
            distinct[tokens] = Hypothesis(tokens, features, head.score + tail.score, links, derivation)
    return list(distinct.values())


def _added(first: Features, second: Features) -> Features:
    total = {**first, **second}
    for name in first.keys() & second.keys():
        total[name] = tuple(a + b for a, b in zip(first[name], second[name], strict=True))
    return total
