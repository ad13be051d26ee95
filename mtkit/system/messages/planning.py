"""Rewriting a message so that each branch is a whole sentence, with the branches that the target language needs.

    You have {n, plural, one {a dog} other {# dogs}}.  ->  {n, plural, one {You have a dog.} other {You have # dogs.}}
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from mtkit.system.messages.dialect import Dialect
from mtkit.system.messages.syntax import SELECT, Argument, BrokenMessage, Choice, Part, all_parts
from mtkit.system.messages.wording import Decision, Masks, Wording
from mtkit.text.spans import Span

MOST_COMBINATIONS = 500  # of one sentence; with more, its choices are translated where they stand
MOST_BRANCHES = 10_000  # of one message
LONGEST_BRANCH = 1000  # characters; a longer one counts as several


class Leaf(NamedTuple):
    wording: Wording
    inner: dict[Choice, "Fork"]  # the choices that stay where they are


class Fork(NamedTuple):
    choice: Choice
    branches: dict[str, "Node"]


Node: TypeAlias = Leaf | Fork


class _TooMany(Exception):
    pass


class Plan:
    def __init__(self, parts: Sequence[Part], dialect: Dialect, split: Callable[[str], list[Span]]) -> None:
        self._dialect, self._forms_of = dialect, cache(dialect.forms_of)
        self._made, self._limit = 0, MOST_BRANCHES
        self._nodes = [self._planned(stretch, ()) for stretch in _stretches(parts, split)]
        self.wordings = [wording for node in self._nodes for wording in _wordings(node)]

    def message(self, translations: Mapping[Wording, str]) -> str:
        def pieces(node: Node) -> list[str | Argument]:
            if isinstance(node, Fork):
                return [Argument(written(node))]
            return node.wording.written(translations[node.wording], lambda choice: written(node.inner[choice]))

        def written(fork: Fork) -> str:
            return self._dialect.written(fork.choice, {key: self._dialect.joined(pieces(node), fork.choice)
                                                       for key, node in fork.branches.items()})

        return self._dialect.joined([piece for node in self._nodes for piece in pieces(node)], None)

    def _planned(self, parts: Sequence[Part], decisions: Sequence[Decision]) -> Node:
        self._limit = self._made + MOST_COMBINATIONS
        try:
            return self._whole(parts, decisions)
        except _TooMany:
            return self._in_place(parts, decisions, self._planned)

    def _whole(self, parts: Sequence[Part], decisions: Sequence[Decision]) -> Node:
        self._made += 1 + sum(len(part) for part in parts if isinstance(part, str)) // LONGEST_BRANCH
        if self._made > MOST_BRANCHES:
            raise BrokenMessage(f"it would have over {MOST_BRANCHES:,} branches, which is the limit")
        choices = [part for part in parts if isinstance(part, Choice)]
        if not choices:
            return Leaf(Wording(parts, decisions), {})
        if self._made > self._limit or len(decisions) > self._dialect.deepest_nesting:
            raise _TooMany
        if not all(map(self._dialect.can_move, parts)):
            return self._in_place(parts, decisions, self._whole)
        # ICU's guide has selects outside and plurals inside.
        outermost = min(choices, key=lambda each: (each.kind != SELECT, each.offset))
        return self._fork(parts, outermost, decisions, self._whole)

    def _in_place(
        self, parts: Sequence[Part], decisions: Sequence[Decision],
        plan: Callable[[Sequence[Part], Sequence[Decision]], Node],
    ) -> Leaf:
        inner = {part: self._fork([part], part, decisions, plan) for part in parts if isinstance(part, Choice)}
        return Leaf(Wording(parts, decisions), inner)

    def _fork(
        self, parts: Sequence[Part], choice: Choice, decisions: Sequence[Decision],
        plan: Callable[[Sequence[Part], Sequence[Decision]], Node],
    ) -> Fork:
        """All choices on the same argument are decided at once."""
        alike = tuple(part for part in parts if isinstance(part, Choice) and part.subject == choice.subject)
        branches = {}
        for key, form in self._forms_of(alike).items():
            chosen: dict[Part, list[Part]] = {each: self._dialect.branch_for(each, form.source_key) for each in alike}
            decided = [inner for part in parts for inner in chosen.get(part, [part])]
            branches[key] = plan(decided, [*decisions, Decision(choice, form)])
        return Fork(choice, branches)


def _stretches(parts: Sequence[Part], split: Callable[[str], list[Span]]) -> Iterator[Sequence[Part]]:
    """The sentences and the spaces between them. A tag may span sentences, so a message with tags stays in one."""
    if any(isinstance(part, str) and "<" in part for part in all_parts(parts)):
        yield parts
        return
    masks = Masks(parts)
    cuts = sorted({0, len(masks.text), *(bound for span in split(masks.text) for bound in span)})
    yield from (masks.parts_in(masks.text[start:end]) for start, end in pairwise(cuts))


def _wordings(node: Node) -> Iterator[Wording]:
    if isinstance(node, Leaf):
        yield node.wording
    for inner in node.inner.values() if isinstance(node, Leaf) else node.branches.values():
        yield from _wordings(inner)
