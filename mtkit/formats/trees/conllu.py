"""CoNLL-U: a word a line, with the number of its head, and an empty line after each sentence.

A head takes in its dependents one at a time, nearest first, and each step is a span labelled after the head's part of
speech. A dependent that other words cut off from its head waits for a head further up, so crossing arcs do no harm.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from mtkit.formats.trees.tree import PART, UNLABELLED, Parse, Span, Tree, joined
from mtkit.streams import UserError, split_tokens

ID, FORM, UPOS, XPOS, HEAD = 0, 1, 3, 4, 6
NO_HEAD = -1
NOUNS = ("NOUN", "PROPN", "PRON", "NUM")

_NOT_A_WORD = re.compile(r"\d+[-.]\d+")  # a range of words written as one, or an empty node


class _Word(NamedTuple):
    line: int
    form: str
    tag: str
    head: int  # counted from 0


def read_conllu(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Parse]:
    words: list[_Word] = []
    for number, line in chain(lines, [(0, "")]):
        fields = line.strip(" \t").split("\t") if "\t" in line else split_tokens(line)
        if not line.strip():
            if words:
                yield Parse(words[0].line, Tree.of([word.form for word in words], _spans(words, name)))
            words = []
        elif fields[ID] == str(len(words) + 1) and len(fields) > HEAD and fields[HEAD].isdecimal():
            tag = next((tag for tag in (fields[UPOS], fields[XPOS]) if tag.strip(" _")), UNLABELLED)
            words.append(_Word(number, fields[FORM], tag, int(fields[HEAD]) - 1))
        elif not fields[ID].startswith("#") and not _NOT_A_WORD.fullmatch(fields[ID]):
            raise UserError(f"{name}, line {number}: expected word {len(words) + 1} with the number of its head in "
                            "column 7, or an empty line; give trees as CoNLL-U or in Penn brackets")


def _spans(words: Sequence[_Word], name: str) -> list[Span]:
    spans = [(place, place + 1, word.tag) for place, word in enumerate(words)]
    # The words fall into blocks, which grow. A block's first and last word each know the other, and the block's head.
    other_end, head_at = list(range(len(words))), list(range(len(words)))
    for head in reversed(_heads_first(words, name)):
        tag, first, last, before = words[head].tag, head, head, len(spans)
        # A noun takes its article before its modifiers on the right, and a verb its object before its subject.
        for direction in (-1, 1) if tag in NOUNS else (1, -1):
            while 0 <= (near := first - 1 if direction < 0 else last + 1) < len(words):
                if not _is_under(words, head_at[near], head):
                    break
                first, last = min(first, other_end[near]), max(last, other_end[near])
                spans.append((first, last + 1, f"{PART}{tag}P"))
        if len(spans) > before:
            spans[-1] = (first, last + 1, f"{tag}P")
        other_end[first], other_end[last], head_at[first], head_at[last] = last, first, head, head
    starts = [0]
    while other_end[starts[-1]] + 1 < len(words):
        starts.append(other_end[starts[-1]] + 1)
    return spans + joined(starts, len(words), UNLABELLED)


def _heads_first(words: Sequence[_Word], name: str) -> list[int]:
    dependents: dict[int, list[int]] = {}
    for place, word in enumerate(words):
        dependents.setdefault(word.head, []).append(place)
    order = dependents.pop(NO_HEAD, [])
    for place in order:
        order += dependents.pop(place, ())
    if dependents:
        lost = words[min(chain(*dependents.values()))]
        raise UserError(f"{name}, line {lost.line}: the heads above '{lost.form}' run in a circle or out of the "
                        "sentence; mend them so that they lead to 0")
    return order


def _is_under(words: Sequence[_Word], place: int, head: int) -> bool:
    while place not in (head, NO_HEAD):
        place = words[place].head
    return place == head
