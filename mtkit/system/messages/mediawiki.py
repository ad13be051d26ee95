"""The choices of MediaWiki's messages: {{PLURAL:$1|0=no files|one file|$1 files}} and {{GENDER:$1|his|her|their}}.

A form is known by its position, and the last serves all later ones. It is given ICU's key to be planned.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mtkit.formats.choice_marks import WIKI_CHOICE
from mtkit.formats.plurals import counts_of, numbers_by_category
from mtkit.system.messages.dialect import Dialect, Piece
from mtkit.system.messages.forms import Form
from mtkit.system.messages.syntax import DEEPEST_NESTING, OTHER, PLURAL, SELECT, Argument, BrokenMessage, Choice, Part

MALE, FEMALE = "male", "female"

_TOKEN = re.compile(r"(?P<argument>\$[0-9]++|\[\[(?:[^][]|\[\[[^][]*+\]\])*+\]\])|\{\{|\}\}|[^$[{}|]++|.", re.DOTALL)
_BRACES = re.compile(r"\{\{|\}\}")
_EXPLICIT = re.compile(r"\s*+([0-9]{1,9})=")
_LIKE_SYNTAX = re.compile(r"\||[0-9]=")
_SPECIAL = re.compile(r"\||([][{}])(?=\1)|[{}]\Z")


class MediaWiki(Dialect):
    name = "MediaWiki"
    start = re.compile(WIKI_CHOICE)

    @classmethod
    def parse(cls, message: str) -> list[Part]:
        return _parts(message, 0, 0)[0]

    def forms_of(self, choices: Sequence[Choice]) -> dict[str, Form]:
        forms = super().forms_of([self._with_keys(choice) for choice in choices])
        if choices[0].kind == SELECT:
            return {key: forms[key] for key in (MALE, FEMALE, OTHER) if key in forms}
        # A category of fractions or millions is last or next to last, so the last form serves it. Without it, the
        # positions also hold under older rules, in which French has no "many".
        unused = {name for name, numbers in numbers_by_category(self.target).items() if not counts_of(numbers)}
        return {key: form for key, form in forms.items() if key not in unused}

    def branch_for(self, choice: Choice, key: str) -> list[Part]:
        return super().branch_for(self._with_keys(choice), key)

    def can_move(self, part: Part) -> bool:
        """A form with "1=" anywhere in it is taken for an explicit one."""
        return not (isinstance(part, str) and _LIKE_SYNTAX.search(part))

    def written(self, choice: Choice, branches: Mapping[str, str]) -> str:
        forms = [f"{key[1:]}={text}" if key.startswith("=") else text for key, text in branches.items()]
        if FEMALE in branches and MALE not in branches:
            forms.reverse()
        return choice.layout[0] + "|".join(forms) + "}}"

    def joined(self, pieces: Sequence[Piece], within: Choice | None) -> str:
        escape = _escaped if within else str
        return "".join(escape(piece) if isinstance(piece, str) else piece.written for piece in pieces)

    def _with_keys(self, choice: Choice) -> Choice:
        explicit = {key: parts for key, parts in choice.branches.items() if key.startswith("=")}
        forms = [parts for key, parts in choice.branches.items() if key not in explicit] or [[]]
        if choice.kind == SELECT:  # With no third form, the first also serves an unknown gender.
            keys = [MALE, FEMALE, OTHER] if len(forms) > 2 else [OTHER, FEMALE]
        else:
            keys = [*list(numbers_by_category(self.source) or ("one", OTHER))[:-1][: len(forms) - 1], OTHER]
        return replace(choice, branches=explicit | dict(zip(keys, forms, strict=False)))


def _parts(message: str, position: int, depth: int) -> tuple[list[Part], int]:
    """Those of the message, or of the form that starts at `position`, and where it ends."""
    parts: list[Part] = []
    while token := _TOKEN.match(message, position):
        if depth and token[0] in ("|", "}}"):
            return parts, position
        part: Part = Argument(token[0]) if token["argument"] else token[0]
        position = token.end()
        if token[0] == "{{":
            part, position = _template(message, token.start(), depth + 1)
        parts.append(part)
    if depth:
        raise BrokenMessage("a brace is never closed")
    return parts, position


def _template(message: str, position: int, depth: int) -> tuple[Argument | Choice, int]:
    if start := MediaWiki.start.match(message, position):
        return _choice(message, start, depth)
    level = 0
    for braces in _BRACES.finditer(message, position):
        level += 1 if braces[0] == "{{" else -1
        if not level:
            return Argument(message[position : braces.end()]), braces.end()
    raise BrokenMessage("a brace is never closed")


def _choice(message: str, start: re.Match[str], depth: int) -> tuple[Choice, int]:
    if depth > DEEPEST_NESTING:
        raise BrokenMessage(f"its choices are nested over {DEEPEST_NESTING} deep, which is the limit")
    kind = PLURAL if start["kind"].lower() == PLURAL else SELECT
    branches: dict[str, list[Part]] = {}
    position = start.end() - 1
    while message[position] == "|":
        explicit = _EXPLICIT.match(message, position + 1) if kind == PLURAL else None
        parts, position = _parts(message, explicit.end() if explicit else position + 1, depth)
        branches.setdefault(f"={int(explicit[1])}" if explicit else str(len(branches)), _trimmed(parts))
    end = position + len("}}")
    return Choice(start["name"].strip(), kind, 0, branches, message[start.start() : end], (start[0], "", "", "}}")), end


def _trimmed(parts: list[Part]) -> list[Part]:
    """MediaWiki drops the spaces around a form."""
    if parts and isinstance(parts[0], str):
        parts[0] = parts[0].lstrip(" \t\r\n")
    if parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1].rstrip(" \t\r\n")
    return parts


def _escaped(text: str) -> str:
    """A sign of the model's own must not end the form."""
    return _SPECIAL.sub(lambda sign: "{{!}}" if sign[0] == "|" else f"&#{ord(sign[0])};", text)
