"""Finding the stretches of tokens that are translated together: a paragraph with its inline elements, or a label."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mtkit.documents.html.templates import DIRECTIVE
from mtkit.documents.html.tokens import BLOCK, CONTROL, ISLAND, LINK, SPACE, TEXT, Token
from mtkit.documents.tagged_text import ALONE, CLOSES, OPENS, WORD
from mtkit.formats.xml import DEEPEST_NESTING
from mtkit.streams import UserError

LOOSE = "loose"  # the form of a tag whose partner is missing, misnested or in another block
SEALED = "sealed"  # that of an element whose content is no part of the sentence around it

_JOINING = re.compile(r"[^\W_]|[,&]")
_SENTENCE_ENDS = tuple(".!?:。！？：")  # After one, links in a row are no longer in the middle of prose.
_NOTE_SIGN = re.compile(r"[\[(]?(?:\d{1,4}|[*†‡]{1,3})[\])]?|\[[a-z]\]")
_LONGEST_NOTE_SIGN = 16  # tokens


class Node(NamedTuple):
    """A token, or an inline element with what it holds."""

    first: int
    last: int
    form: str  # OPENS for an element
    role: str
    children: Sequence["Node"] = ()
    depth: int = 0
    has_prose: bool = False


class Run(NamedTuple):
    nodes: Sequence[Node]
    wrappers: Sequence[Node]  # the elements around all of it


class RunFinder:
    def __init__(self, tokens: Sequence[Token], file: str) -> None:
        self._tokens, self._file = tokens, file
        self._island_ends: dict[int, int] = {}
        unclosed = defaultdict[str, list[int]](list)
        for index, token in enumerate(tokens):
            if token.role == ISLAND and token.form == OPENS:
                unclosed[token.name].append(index)
            elif token.role == ISLAND and token.form == CLOSES and unclosed[token.name]:
                self._island_ends[unclosed[token.name].pop()] = index

    def runs(self) -> Iterator[Run]:
        pending = [Run(self._nodes(0, len(self._tokens), 0), ())]
        while pending:
            nodes, wrappers = pending.pop()
            for whole in self._parts(nodes):
                part, before, after = _trimmed(whole, self._tokens)
                pending += [Run(node.children, [node]) for node in (*before, *after) if node.children]
                if len(part) == 1 and part[0].form == OPENS:
                    pending.append(Run(part[0].children, [*wrappers, part[0]]))
                elif any(node.has_prose for node in part):
                    yield Run(part, wrappers)
                    pending += [Run(node.children, [node]) for node in _sealed_among(part)]
                else:
                    pending += [Run(node.children, [node]) for node in part if node.children]

    def _nodes(self, index: int, stop: int, depth: int) -> list[Node]:
        nodes: list[Node] = []
        unclosed: list[int] = []  # positions in `nodes`
        preformatted = False
        while index < stop:
            token = self._tokens[index]
            preformatted = token.scope.is_preformatted if token.scope else preformatted and token.role != BLOCK
            if self._island_ends.get(index, stop) < stop:
                last = self._island_ends[index]
                self._check_depth(index, depth + 1)
                nodes.append(self._element(index, last, self._nodes(index + 1, last, depth + 1)))
            elif token.role == BLOCK or preformatted and _breaks_line(token):
                unclosed.clear()
                nodes.append(Node(index, index, BLOCK, BLOCK))
            elif token.form == CLOSES and unclosed and self._tokens[nodes[unclosed[-1]].first].name == token.name:
                start = unclosed.pop()
                nodes[start:] = [self._element(nodes[start].first, index, nodes[start + 1 :])]
            elif token.form in (OPENS, CLOSES):
                if token.form == OPENS:
                    unclosed.append(len(nodes))
                else:
                    unclosed.clear()
                nodes.append(Node(index, index, LOOSE, token.role))
            else:
                has_prose = token.is_prose and any(map(str.isalnum, token.text))
                nodes.append(Node(index, index, token.form, token.role, has_prose=has_prose))
            index = nodes[-1].last + 1
        return nodes

    def _element(self, first: int, last: int, children: list[Node]) -> Node:
        tag, depth = self._tokens[first], 1 + max((child.depth for child in children), default=0)
        self._check_depth(first, depth)
        if tag.role == ISLAND or tag.scope and not tag.scope.is_prose:
            return Node(first, last, SEALED, ISLAND if tag.scope and tag.scope.is_icon else tag.role, children, depth)
        if all(child.form in (SPACE, ALONE) for child in children) and not any(child.children for child in children):
            return Node(first, last, ALONE, tag.role, depth=depth)
        if self._is_note_sign(first, last):
            return Node(first, last, ALONE, tag.role, depth=depth)
        worded = [child.role for child in children if child.has_prose]
        role = worded[0] if tag.role != CONTROL and worded and set(worded) <= {LINK, CONTROL} else tag.role
        return Node(first, last, OPENS, role, children, depth, bool(worded))

    def _is_note_sign(self, first: int, last: int) -> bool:
        """As text, the 1 of "It rains.<sup>1</sup> We stay" would join a word, and hide the end of the sentence."""
        tokens = self._tokens[first : last + 1] if first and last - first < _LONGEST_NOTE_SIGN else ()
        if not (sign := _NOTE_SIGN.fullmatch("".join(token.text for token in tokens))):
            return False
        before = next((token.text for token in self._tokens[max(first - 3, 0) : first][::-1] if token.text), " ")
        is_raised, is_link = any(each.name == "sup" for each in tokens), any(each.role == LINK for each in tokens)
        if is_raised:  # not an exponent
            return is_link or not sign[0].isdigit() or before[-1] in ".,;:!?\"'”’»"
        return is_link and not before[-1].isspace() and before[-1] not in "([#§"

    def _check_depth(self, index: int, depth: int) -> None:
        if depth > DEEPEST_NESTING:
            line = 1 + sum(token.raw.count("\n") for token in self._tokens[:index])
            raise UserError(
                f"{self._file}, line {line}: inline elements such as <{self._tokens[index].name}> are nested over "
                f"{DEEPEST_NESTING} deep, which is the limit; remove those that only wrap another"
            )

    def _parts(self, nodes: Sequence[Node]) -> Iterator[Sequence[Node]]:
        for is_end, group in groupby(nodes, key=self._ends_passage):
            line = [] if is_end else list(group)
            # Lone tags keep their order, but one that moved into an element, or past a code, would change the tree.
            is_fragile = any(node.first != node.last or node.form == WORD for node in line)
            for is_cut, part in groupby(line, key=lambda node: is_fragile and node.form == LOOSE):
                yield from () if is_cut else self._menu_items(list(part))

    def _ends_passage(self, node: Node) -> bool:
        token = self._tokens[node.first]
        return (
            node.role == BLOCK or token.name == "br" or node.form == TEXT and not token.is_prose
            or node.form == LOOSE and (token.name == DIRECTIVE or not token.raw.startswith("<"))
        )

    def _menu_items(self, nodes: list[Node]) -> Iterator[list[Node]]:
        """Links and buttons with no words between them are a menu, not a sentence."""
        is_menu = all(node.role in (LINK, CONTROL) for node in nodes if node.has_prose)
        has_bare_text = any(node.has_prose and node.form == TEXT for node in nodes)
        start, previous, in_prose = 0, -1, False
        for index, node in enumerate(nodes):
            if not node.has_prose:
                continue
            if previous >= 0:
                left, between = nodes[previous], self._tokens[nodes[previous].last + 1 : node.first]
                roles = {left.role, node.role}
                if left.role not in (LINK, CONTROL):
                    before = "".join(token.text for token in self._tokens[left.first : node.first])
                    in_prose = not before.rstrip().endswith(_SENTENCE_ENDS)
                are_items = roles <= {LINK, CONTROL} and (CONTROL in roles or not in_prose) and not any(
                    _JOINING.search(token.text) for token in between
                )
                if is_menu or are_items or not has_bare_text and self._are_labels(left, node, between):
                    yield nodes[start:index]
                    start, in_prose = index, False
            previous, in_prose = index, in_prose or node.role not in (LINK, CONTROL)
        yield nodes[start:]

    def _are_labels(self, left: Node, right: Node, between: Sequence[Token]) -> bool:
        """As in <span>Home</span><span>About</span>, which a style sheet sets apart."""
        if any(self._tokens[node.first].name != "span" and node.role not in (LINK, CONTROL) for node in (left, right)):
            return False
        before, after = ("".join(each.text for each in self._tokens[node.first : node.last]) for node in (left, right))
        is_tight = not between and not before.endswith(" ") and not before.isupper()
        return after[:1].isupper() and (is_tight or any(map(_breaks_line, between)))


def is_silent(node: Node, tokens: Sequence[Token]) -> bool:
    """Whether it has a place in the sentence, but is no word of it."""
    is_island = node.form == SEALED and node.role == ISLAND
    return node.form in (ALONE, LOOSE) or is_island and tokens[node.first].name != "math"


def _breaks_line(token: Token) -> bool:
    return token.form == SPACE and ("\n" in token.raw or "\r" in token.raw)


def _trimmed(nodes: Sequence[Node], tokens: Sequence[Token]) -> tuple[Sequence[Node], ...]:
    """From the first word to the last, what comes before, and what comes after."""
    worded = [index for index, node in enumerate(nodes) if node.form != SPACE and not is_silent(node, tokens)]
    start, stop = (worded[0], worded[-1] + 1) if worded else (0, 0)
    return nodes[start:stop], nodes[:start], nodes[stop:]


def _sealed_among(nodes: Sequence[Node]) -> Iterator[Node]:
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if node.form == SEALED:
            yield node
        else:
            pending += node.children
