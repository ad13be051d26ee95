"""The protocol between models and everything that translates, tunes or reranks with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from mtkit.decoding.capabilities import Capabilities
from mtkit.decoding.options import SearchOptions

Features = Mapping[str, Sequence[float]]  # Also the shape of weights. An absent name counts as 0.
Link = tuple[int, int]  # source position, target position

UNKNOWN_WORD_PENALTY = "UnknownWordPenalty0"  # Printed only when not zero, and never tuned.
SUGGESTIONS = "Suggestions0"  # The reward for following them. It is printed only when not zero, and its weight is 1.
STRONG = 0.5  # A suggestion of this strength is put in, even if the model would never have written it.


@dataclass(frozen=True)
class Constraint:
    """The source tokens `start` up to `end` must be translated as one of `alternatives`."""

    start: int
    end: int
    alternatives: Sequence[Sequence[str]]
    is_hint: bool = False  # A model that reads hints may then inflect the first, and some may pass it over.


@dataclass(frozen=True)
class Suggestion:
    """The source tokens `start` up to `end` are better translated as `words`. It may overlap others."""

    start: int
    end: int
    words: Sequence[str]
    strength: float  # from 0 to 1
    replaces: Sequence[str] = ()  # what the model is expected to write in their place


@dataclass(frozen=True)
class Request:
    tokens: Sequence[str]
    line: int  # counted from 0; the n-best id, and the seed of any random draw
    constraints: Sequence[Constraint] = ()
    context: Sequence[Sequence[str]] = ()  # the sentences before, the nearest last
    target_language: str | None = None
    tree: Any = None
    translated_context: Sequence[Sequence[str]] = ()  # the translations of `context`, where they are known
    avoids_loops: bool = False  # asks a model that can repeat itself not to
    examples: Sequence[tuple[str, str]] = ()  # similar sentences with their translations, as text, the nearest first
    suggestions: Sequence[Suggestion] = ()  # They are honoured in front of a model, which never sees any.
    may_copy: bool = False  # asks that a model which only copies the sentence is not made to translate it


@dataclass(frozen=True)
class Hypothesis:
    tokens: Sequence[str]
    features: Features
    score: float  # always weights times features
    links: Sequence[Link]
    derivation: Any = None


class Decoder(Protocol):
    """An open model. No call changes it, so threads may share it."""

    capabilities: Capabilities
    weights: Features  # its own, for a call that brings none

    def decode(self, requests: Sequence[Request], options: SearchOptions) -> list[list[Hypothesis]]:
        """For each request, empty ones too, from 1 to `options.nbest` distinct translations, best first.

        With no requests it still refuses bad options and loads what they need, so a caller can fail early.
        """


class Scorer(Protocol):
    capabilities: Capabilities

    def score(
        self, requests: Sequence[Request], targets: Sequence[Sequence[str]], options: SearchOptions = ...
    ) -> list[Features]:
        """Named features of each target as a translation of its request."""


def weighted_sum(weights: Features, features: Features) -> float:
    return sum(
        weight * value
        for name, values in features.items()
        if name in weights
        for weight, value in zip(weights[name], values, strict=True)
    )
