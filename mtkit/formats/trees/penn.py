"""Penn brackets, `(S (NP (DT a) (NN dog)) (VP (VBZ runs)))`, on one line or several."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtkit.formats.trees.tree import UNLABELLED, Parse, Span, Tree, joined
from mtkit.streams import UserError

WRAPPERS = ("", "ROOT", "TOP")
TRACE = "-NONE-"

_PIECE = re.compile(r"(\()([^() \t\r\f\v]*)|(\))|([^() \t\r\f\v]+)")
_FUNCTION_TAGS = re.compile(r"(?<=[A-Za-z])[-=].+")  # as in NP-SBJ-1, but not -LRB-
_SPELLINGS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}",
              "``": '"', "''": '"', "\\/": "/", "\\*": "*"}
_SPELLING = re.compile("|".join(map(re.escape, _SPELLINGS)), re.IGNORECASE)


class _Open(NamedTuple):
    label: str
    starts: list[int]  # of the children so far


def plain_word(word: str) -> str:
    """Without the treebank's spellings of brackets, quotation marks and slashes."""
    return _SPELLING.sub(lambda match: _SPELLINGS[match[0].lower()], word)


def read_penn(lines: Iterable[tuple[int, str]], name: str) -> Iterator[Parse]:
    """Traces are dropped. Of several labels over the same words the highest is kept, unless it is a mere ROOT."""
    stack: list[_Open] = []
    words: list[str] = []
    labels: dict[tuple[int, int], str] = {}
    first_line = 0
    for number, line in lines:
        if not stack and line.lstrip().startswith("#"):
            continue
        for opening, label, closing, word in _PIECE.findall(re.sub(r"\([ \t]+", "(", line)):
            if opening:
                first_line = first_line if stack else number
                stack.append(_Open(_FUNCTION_TAGS.sub("", label), []))
            elif not stack:
                raise UserError(f"{name}, line {number}: '{closing or word}' stands outside any tree; balance the "
                                "brackets, and write those that are words as -LRB- and -RRB-")
            elif closing:
                _close(stack, len(words), labels)
                if not stack:
                    yield Parse(first_line, Tree.of(words, [(*span, label) for span, label in labels.items()]))
                    words, labels = [], {}
            elif stack[-1].label != TRACE:
                stack[-1].starts.append(len(words))
                labels[len(words), len(words) + 1] = UNLABELLED
                words.append(word)
    if stack:
        raise UserError(f"{name}, line {first_line}: this tree never ends; balance the brackets, and write those "
                        "that are words as -LRB- and -RRB-")


def _close(stack: list[_Open], end: int, labels: dict[tuple[int, int], str]) -> None:
    label, starts = stack.pop()
    if not starts:
        return
    spans: list[Span] = joined(starts, end, label or UNLABELLED)
    if not spans and label not in WRAPPERS:
        spans = [(starts[0], end, label)]
    labels.update({(start, end): label for start, end, label in spans})
    if stack:
        stack[-1].starts.append(starts[0])
