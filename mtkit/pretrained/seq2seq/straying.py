"""Catching a model that leaves its source and recites a sentence from its training data instead.

It is then unsure of its words (Guerreiro et al. 2023, arXiv:2208.05309), and would be about as likely to write them
with no source at all. A small change to the source is often enough to stop it, so such a sentence is translated again
after a dash, then between quotation marks, and then with both.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from mtkit.decoding.protocol import Hypothesis, Request
from mtkit.decoding.splitting import Decode
from mtkit.neural.search.decoder import LENGTH, LOG_PROBABILITY
from mtkit.text.written import Written, respelt

# Mean log probabilities of a piece. A sentence is checked below the first, or below the second if it has few links.
UNSURE, SURE = -0.65, -0.5
# Of 1,900 sentences, t5-small linked over 0.55 of the tokens in those it translated, and under 0.37 in the other four.
LEAST_LINKED = 0.45
# A model can be very sure of the row of dashes or list of codes that it writes for a word such as "free".
LONGEST_LABEL = 2  # tokens
MOST_SPACES_FOR_LABEL = 5  # in its translation, where a token may be just a letter of Thai or Japanese
QUOTATION_MARKS, DASHES = frozenset('"„“”«»「」'), frozenset("-–—")

FollowsSource = Callable[[Request, Hypothesis], bool]


def decode_faithfully(
    decode: Decode, follows_source: FollowsSource, requests: Sequence[Request]
) -> list[list[Hypothesis]]:
    results = decode(requests)
    strayed = [number for number, (request, [best, *_]) in enumerate(zip(requests, results, strict=True))
               if _is_suspect(request, best) and not follows_source(request, best)]
    after_dash = partial(_decode_marked, decode, False)
    for retry in (after_dash, partial(_decode_marked, decode, True), partial(_decode_marked, after_dash, True)):
        asked, strayed = strayed, []
        for number, ranked in zip(asked, retry([requests[number] for number in asked]), strict=True):
            request = requests[number]
            has_shrunk = _has_outgrown(request, results[number][0]) and not _has_outgrown(request, ranked[0])
            if has_shrunk or follows_source(request, ranked[0]):
                results[number] = ranked
            else:
                strayed.append(number)
    return results


def _is_suspect(request: Request, best: Hypothesis) -> bool:
    if not request.tokens or not isinstance(request.tokens[0], Written):
        return False
    if _has_outgrown(request, best):
        return True
    has_few_links = 0 < len({source for source, _ in best.links}) < LEAST_LINKED * len(request.tokens)
    return best.features[LOG_PROBABILITY][0] < (SURE if has_few_links else UNSURE) * best.features[LENGTH][0]


def _has_outgrown(request: Request, translation: Hypothesis) -> bool:
    spaces = (bool(token.gap) for token in translation.tokens[1:] if isinstance(token, Written))
    return len(request.tokens) <= LONGEST_LABEL and sum(spaces) > MOST_SPACES_FOR_LABEL


def _decode_marked(decode: Decode, is_quoted: bool, requests: Sequence[Request]) -> list[list[Hypothesis]]:
    results = []
    for request, ranked in zip(requests, decode([_marked(request, is_quoted) for request in requests]), strict=True):
        distinct = {tuple(one.tokens): one for one in (_unmarked(one, request, is_quoted) for one in reversed(ranked))}
        results.append(sorted(distinct.values(), key=lambda one: -one.score))
    return results


def _marked(request: Request, is_quoted: bool) -> Request:
    first, *others = request.tokens
    quoted = [Written('"'), Written(first, ""), *others, Written('"', "")]
    constraints = [replace(term, start=term.start + 1, end=term.end + 1) for term in request.constraints]
    return replace(request, tokens=quoted if is_quoted else [Written("-"), first, *others], constraints=constraints)


def _unmarked(hypothesis: Hypothesis, request: Request, is_quoted: bool) -> Hypothesis:
    """A closing quotation mark may stand before the full stop."""
    tokens = hypothesis.tokens
    marks = [place for place, token in enumerate(tokens) if token in (QUOTATION_MARKS if is_quoted else DASHES)]
    added = {0}.intersection(marks) | {place for place in marks[-1:] if is_quoted and place >= len(tokens) - 2}
    places = {old: new for new, old in enumerate(place for place in range(len(tokens)) if place not in added)}
    links = [(source - 1, places[target]) for source, target in hypothesis.links
             if target in places and 0 < source <= len(request.tokens)]
    words = [tokens[place] for place in places]
    if words and words[0].islower() and request.tokens[0].istitle() and not request.constraints:
        words[0] = respelt(words[0], words[0].capitalize())  # After a dash, a model may go on in lower case.
    return replace(hypothesis, tokens=words, links=links)
