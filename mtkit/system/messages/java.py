"""The choices of Java's MessageFormat: {0,choice,0#no files|1#one file|1<{0} files}.

Java takes the quoting off a branch, and reads the result as a message again if it has a brace. So an apostrophe is
written twice in "it''s one file", but four times in "it''''s {0} files".
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from mtkit.formats.choice_marks import JAVA_CHOICE
from mtkit.formats.plurals import LARGEST_COUNT_TRIED
from mtkit.system.messages import syntax
from mtkit.system.messages.dialect import Dialect, Piece, texts_and_arguments
from mtkit.system.messages.forms import Form
from mtkit.system.messages.samples import by_preference
from mtkit.system.messages.syntax import Argument, BrokenMessage, Choice, Part

RANGES = "choice"  # the kind

_KEY = re.compile(r"\s*+(?:[-+]?(?:[0-9]++(?:\.[0-9]*+)?|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|-?∞)\s*+[#<≤]")
# The apostrophe of "isn't" is a slip of the author's, and no quotation.
_TOKEN = re.compile(r"''|(?P<quote>(?<![^\W\d])'|'(?![^\W\d]))|[^'|{}]++|.", re.DOTALL)
_SEPARATOR = re.compile("[|#<≤]")

Limit = tuple[float, bool]  # a number, and whether the range starts only above it


class Java(Dialect):
    name = "Java"
    start = re.compile(JAVA_CHOICE)
    deepest_nesting = 3  # Each level doubles the apostrophes of those inside it.

    @classmethod
    def parse(cls, message: str) -> list[Part]:
        return _parts(message, 1)

    def forms_of(self, choices: Sequence[Choice]) -> dict[str, Form]:
        """Ranges cannot say which numbers end in 2, so the target gets the source's."""
        keys = {_limit(key): key for choice in reversed(choices) for key in choice.branches}
        limits = sorted(keys)
        forms = {}
        for limit, following in zip(limits, [*limits[1:], (float("inf"), True)], strict=True):
            counts = tuple(count for count in range(LARGEST_COUNT_TRIED) if limit <= (count, False) < following)
            forms[keys[limit]] = Form(keys[limit], by_preference(counts), counts)
        return forms

    def branch_for(self, choice: Choice, key: str) -> list[Part]:
        if key not in choice.branches:
            reached = [own for own in choice.branches if _limit(own) <= _limit(key)]
            key = reached[-1] if reached else next(iter(choice.branches))
        return choice.branches[key]

    def written(self, choice: Choice, branches: Mapping[str, str]) -> str:
        return choice.layout[0] + "|".join(key + text for key, text in branches.items()) + "}"

    def joined(self, pieces: Sequence[Piece], within: Choice | None) -> str:
        pairs = list(texts_and_arguments(pieces))
        message = "".join(syntax.escaped(text, in_plural=False, doubles=True) + argument for text, argument in pairs)
        if within is None:
            return message
        literal = "".join(text for text, _ in pairs)
        branch = (message if "{" in message else literal).replace("'", "''")
        return f"'{branch}'" if _SEPARATOR.search(branch) or "{" in literal or "}" in literal else branch


def _parts(message: str, depth: int) -> list[Part]:
    return [_choice(start, depth) if isinstance(part, Argument) and (start := Java.start.match(part.written)) else part
            for part in syntax.parse(message)]


def _choice(start: re.Match[str], depth: int) -> Choice:
    if depth > Java.deepest_nesting:
        raise BrokenMessage(f"its choices are nested over {Java.deepest_nesting} deep, which is the limit")
    branches: dict[str, list[Part]] = {}
    previous: Limit | None = None
    for branch in _unquoted_branches(start.string[start.end() : -1]):
        if not (key := _KEY.match(branch)) or previous and _limit(key[0]) <= previous:
            raise BrokenMessage(f"the branches of {{{start['name']}}} need rising limits, such as 0#, 1# and 1<")
        text, previous = branch[key.end() :], _limit(key[0])
        branches[key[0]] = _parts(text, depth + 1) if "{" in text else [text]
    return Choice(start["name"], RANGES, 0, branches, start.string, (start[0], "", "", "}"))


def _unquoted_branches(pattern: str) -> Iterator[str]:
    pieces: list[str] = []
    is_quoted, level = False, 0
    for token in _TOKEN.finditer(pattern):
        if token["quote"] or is_quoted and token[0] == "'":
            is_quoted = not is_quoted
        elif token[0] == "|" and not (is_quoted or level):
            yield "".join(pieces)
            pieces = []
        else:
            level += 0 if is_quoted else {"{": 1, "}": -1}.get(token[0], 0)
            pieces.append("'" if token[0] == "''" else token[0])
    yield from ["".join(pieces)] if pieces else []


def _limit(key: str) -> Limit:
    return float(key[:-1].replace("∞", "inf")), key.endswith("<")
