"""Where to cut a sentence whose translation lacks its end, a clause or an item of a list."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from mtkit.decoding.protocol import Hypothesis, Request
from mtkit.decoding.splitting import inside_constraints
from mtkit.text.written import gap_before

SHORTEST_OMISSION = 6  # words in a row; an idiom may rightly lose fewer
LEAST_LINKED = 0.7  # of the other words. With fewer, the attention says little about what was translated.
SHORTEST_PART = LONGEST_ITEM = 3  # tokens
SHORTEST_LIST = 4  # items between commas; "we, in Europe, have, until now," has three
STOPS, STRONG_BREAKS, BREAKS, WIDE_BREAKS = ".!?", ";:", ";:,–—-", "，、；"
CONJUNCTIONS = frozenset({"and", "but", "because", "since", "so", "while", "whereas", "although", "which", "unless"})

Cuts = list[int]


def middle(request: Request) -> int | None:
    """The best place to cut, among those of the middle half."""
    tokens = request.tokens

    def badness(place: int) -> tuple[bool, int, float]:
        mark = tokens[place - 1][-1]
        return (mark not in STRONG_BREAKS, (mark not in BREAKS + STOPS) + (tokens[place] not in CONJUNCTIONS),
                abs(place - len(tokens) / 2))

    places = (place for place in _places(request) if 1 / 4 <= place / len(tokens) <= 3 / 4)
    return min(places, key=badness, default=None)


def around_clause(request: Request, best: Hypothesis) -> list[Cuts]:
    """At the punctuation before it, after it, or both. A model seldom drops what starts or ends its input."""
    if len(omission := _omission(request, best)) < SHORTEST_OMISSION:
        return []
    if request.tokens[max(omission[0] - 1, 0)] in ("(", "["):  # `translate` asks again without the brackets.
        return []
    places = [place for place in _places(request) if request.tokens[place - 1][-1] in BREAKS]
    before = [place for place in places if place <= omission[len(omission) // 2]]
    sides = (before, omission[0]), (places[len(before) :], omission[-1] + 1)
    both = [min(side, key=lambda place: abs(place - edge)) for side, edge in sides if side]
    return [[place] for place in both] + [both] * (len(both) > 1)


def before_item(request: Request, best: Hypothesis) -> list[Cuts]:
    """The first of a list that has no link."""
    commas = [place for place, token in enumerate(request.tokens) if token == ","]
    between = [range(start + 1, end) for start, end in pairwise(commas)]
    runs = (list(run) for is_short, run in groupby(between, lambda item: len(item) <= LONGEST_ITEM) if is_short)
    items = [item for run in runs if len(run) >= SHORTEST_LIST for item in run]
    linked = {source for source, _ in best.links}
    dropped = [item for item in items if linked.isdisjoint(item)]
    is_telling = len(dropped) <= (1 - LEAST_LINKED) * len(items)
    return [[item.start] for item in dropped[:1] if is_telling and item.start in _places(request)]


def _places(request: Request) -> list[int]:
    """Where the sentence can be cut."""
    inside = inside_constraints(request)
    return [place for place in range(SHORTEST_PART, len(request.tokens) - SHORTEST_PART + 1)
            if (gap_before(request.tokens[place]) or request.tokens[place - 1] in WIDE_BREAKS) and place not in inside]


def _omission(request: Request, best: Hypothesis) -> list[int]:
    """The places of the longest run of words that have no link, if most others have one."""
    linked = {source for source, _ in best.links}
    words = word_places(request.tokens)
    runs = [list(run) for is_linked, run in groupby(words, linked.__contains__) if not is_linked]
    longest = max(runs, key=len, default=[])
    return longest if len(linked.intersection(words)) >= LEAST_LINKED * (len(words) - len(longest)) else []


def word_places(tokens: Sequence[str]) -> list[int]:
    """Their places. Where a script has no spaces each letter is a token, but no word."""
    return [place for place, token in enumerate(tokens)
            if token.isalnum() and (gap_before(token) or not tokens[place - 1].isalnum())]


def linked_words(request: Request, best: Hypothesis) -> int:
    return len({source for source, _ in best.links if request.tokens[source].isalnum()})
