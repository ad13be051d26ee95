"""Telling which language a text is in. A few words fit many, so those that the server knows are favoured."""

from collections.abc import Callable, Sequence

from mtkit.corpus.language_checks import WRONG_LANGUAGE_ODDS, identifier_code, language_probabilities
from mtkit.server.systems.pairs import Route
from mtkit.streams import UserError

CHARACTERS_READ = 2_000


def ranked_languages(text: str, served: Sequence[str]) -> list[tuple[str, float]]:
    """Each with its probability, the likeliest first."""
    probabilities = language_probabilities(text[:CHARACTERS_READ])
    weights = {code: WRONG_LANGUAGE_ODDS * probabilities.get(identifier_code(code), 0.0) for code in served}
    own = set(map(identifier_code, served))
    weights |= {code: probability for code, probability in probabilities.items() if code not in own}
    total = sum(weights.values())
    return sorted(((code, weight / total) for code, weight in weights.items()), key=lambda each: -each[1])


def likeliest_route(text: str, routes: Sequence[Route]) -> tuple[Route, float]:
    """Among routes into one language. A text that is plainly in that language already takes none of them."""
    best, probability, of_target = _likeliest_source(text, routes)
    if of_target > max(0.5, WRONG_LANGUAGE_ODDS * probability):
        return Route(best.target, best.target, ()), of_target
    return best, probability


def document_route(read: Callable[[Route], Sequence[str]], routes: Sequence[Route]) -> tuple[Route, float]:
    """By the texts that `read` finds, since markup, styles and scripts look like English.

    A document that declares its language can be read only for that one.
    """
    texts, refusals = {}, []
    for route in routes:
        try:
            texts[route] = " ".join(read(route)[:CHARACTERS_READ])
        except UserError as refusal:
            refusals.append(refusal)
    if not texts:
        if not _can_read(read, unchanged := Route(routes[0].target, routes[0].target, ())):
            raise refusals[0]
        return unchanged, 1.0
    sample = max(texts.values(), key=len)
    route, probability = likeliest_route(sample, list(texts))
    if route.hops or _can_read(read, route):
        return route, probability
    return _likeliest_source(sample, list(texts))[:2]


def _can_read(read: Callable[[Route], Sequence[str]], route: Route) -> bool:
    try:
        read(route)
    except UserError:
        return False
    return True


def _likeliest_source(text: str, routes: Sequence[Route]) -> tuple[Route, float, float]:
    """With its probability, and that of the target language."""
    target = routes[0].target
    probabilities = dict(ranked_languages(text, [target, *(route.source for route in routes)]))
    best = max(routes, key=lambda route: probabilities[route.source])
    return best, probabilities[best.source], probabilities[target]
