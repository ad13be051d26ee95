"""The grammar that a person writes: features, dictionary entries and transfer rules, one to a line.

    feature gender = m f
    ADJ -> black => negro (m) | negra (f)
    NP -> ADJ N => N ADJ ; agree gender      # a comment
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from mtkit.streams import FileName, UserError, name_of, read_lines, split_tokens

HEAD = "->"  # Stands for the category left of the arrow, where others go by their names.

_PIECE = re.compile(r"""\s*(?:
    (?P<comment>\#.*) | (?P<mark>->|=>|→|⇒|[|;]) | \((?P<values>[^()]*)\)
  | ["“„](?P<quoted>(?:[^"“”]|"")+)["“”] | (?P<word>(?:(?!->|=>)[^\s|;()"“”„→⇒])+) | (?P<stray>\S)
)""", re.VERBOSE)
_CATEGORY = re.compile(r"[A-Z][A-Z0-9_]*(\.\d+)?")
_FEATURE = re.compile(r"\s*feature\s+(\w+)\s*[=:]([\w\s,]+)(#.*)?", re.IGNORECASE)
_MARKS = {"→": "->", "⇒": "=>"}
_FORM = "write CATEGORY -> source => target, or feature NAME = VALUE..."


class Slot(NamedTuple):
    name: str  # such as NP, or NP.2 where a rule has several

    @property
    def category(self) -> str:
        return self.name.partition(".")[0]


class Agreement(NamedTuple):
    features: Sequence[str]
    members: Sequence[str]  # none means all that have the feature


class TransferRule(NamedTuple):
    line: int
    category: str
    source: Sequence[str | Slot]
    target: Sequence[str | Slot]
    values: Sequence[tuple[str, Sequence[str]]]  # HEAD or a slot's name, and what stands in brackets for it
    agreements: Sequence[Agreement]
    weight: float

    @property
    def slots(self) -> list[Slot]:
        return [symbol for symbol in self.source if isinstance(symbol, Slot)]


class TransferGrammar(NamedTuple):
    name: str
    features: Mapping[str, Sequence[str]]
    rules: Sequence[TransferRule]  # one for each alternative

    def error(self, rule: TransferRule, message: str) -> UserError:
        return UserError(f"{self.name}, line {rule.line}: {message}")


class _Piece(NamedTuple):
    kind: str
    text: str


class _Mistake(Exception):
    pass


def read_transfer_grammar(path: FileName) -> TransferGrammar:
    features: dict[str, list[str]] = {}
    rules: list[TransferRule] = []
    for number, line in enumerate(read_lines(path), 1):
        try:
            if "\r" in line.strip():
                raise _Mistake("a carriage return alone does not end a line; save the file with LF or CRLF")
            if declared := _FEATURE.fullmatch(line):
                _declare(features, declared[1].lower(), _names(declared[2].lower()))
            elif pieces := list(_pieces(line)):
                rules += _parse_rules(pieces, number)
        except _Mistake as mistake:
            raise UserError(f"{name_of(path)}, line {number}: {mistake}") from None
    if not rules:
        raise UserError(f"{name_of(path)} has no rules; {_FORM}")
    return TransferGrammar(name_of(path), features, rules)


def _declare(features: dict[str, list[str]], name: str, values: list[str]) -> None:
    if name in features or not values:
        raise _Mistake(f"the feature {name} needs one line with all its values; mend this one")
    features[name] = []
    for value in values:
        if owner := next((other for other, known in features.items() if value in known), None):
            raise _Mistake(f"{value} is already a value of {owner}; give each value a name of its own")
        features[name].append(value)


def _pieces(line: str) -> Iterator[_Piece]:
    for match in _PIECE.finditer(line):
        kind = str(match.lastgroup)
        if kind == "stray":
            raise _Mistake(f"this {match[kind]} has no partner; close it, or put it in quotation marks if it is a word")
        if kind != "comment":
            is_category = kind == "word" and _CATEGORY.fullmatch(match[kind])
            text = _MARKS.get(match[kind], match[kind]) if kind == "mark" else match[kind].replace('""', '"')
            yield _Piece("category" if is_category else kind, text)


def _split(pieces: Sequence[_Piece], mark: str) -> list[list[_Piece]]:
    parts: list[list[_Piece]] = [[]]
    for piece in pieces:
        if piece == ("mark", mark):
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts


def _parse_rules(pieces: Sequence[_Piece], line: int) -> Iterator[TransferRule]:
    rule, *clauses = _split(pieces, ";")
    marks = [piece.text for piece in rule if piece.kind == "mark"]
    if marks[:2] != ["->", "=>"] or set(marks[2:]) - {"|"}:
        raise _Mistake(f"expected one -> and then one =>, with any | after them; {_FORM}")
    left, right = _split(rule, "->")
    if [piece.kind for piece in left] not in (["category"], ["category", "values"]) or "." in left[0].text:
        raise _Mistake("expected one category before ->; write it in capitals, such as NP")
    source_pieces, target_pieces = _split(right, "=>")
    source, source_values = _parse_side([*left[1:], *source_pieces])
    if not source:
        raise _Mistake("there is nothing between -> and =>; give the words or categories to translate")
    agreements, weight = _parse_clauses(clauses)
    for alternative in _split(target_pieces, "|"):
        target, target_values = _parse_side(alternative)
        _check_slots(source, target)
        yield TransferRule(line, left[0].text, source, target, source_values + target_values, agreements, weight)


def _parse_side(pieces: Sequence[_Piece]) -> tuple[list[str | Slot], list[tuple[str, Sequence[str]]]]:
    """Values that follow a category are its own. Any others are those of the rule's head."""
    symbols: list[str | Slot] = []
    values: list[tuple[str, Sequence[str]]] = []
    for kind, text in pieces:
        if kind == "values":
            owner = symbols[-1].name if symbols and isinstance(symbols[-1], Slot) else HEAD
            values.append((owner, _names(text.lower())))
        else:
            symbols += [Slot(text)] if kind == "category" else split_tokens(text)
    return symbols, values


def _check_slots(*sides: Sequence[str | Slot]) -> None:
    source, target = ([symbol.name for symbol in side if isinstance(symbol, Slot)] for side in sides)
    for name in (*source, *target):
        if source.count(name) > 1:
            raise _Mistake(f"{name} stands twice before =>; tell the two apart, as in NP.1 and NP.2")
        if source.count(name) != target.count(name):
            raise _Mistake(f'{name} must stand once on each side of =>; mend that, or write "{name}" if it is a word')


def _parse_clauses(clauses: Sequence[Sequence[_Piece]]) -> tuple[list[Agreement], float]:
    agreements, weight = [], 1.0
    for clause in filter(None, clauses):
        keyword, rest = clause[0].text.lower(), " ".join(piece.text for piece in clause[1:])
        features, *members = map(_names, re.split(r"(?i) of(?: |$)", rest, maxsplit=1))
        if keyword == "agree" and features and all(members):
            agreements.append(Agreement([name.lower() for name in features], members[0] if members else ()))
        elif keyword == "weight":
            weight = _weight(rest)
        else:
            raise _Mistake("after ; comes 'agree FEATURE...', 'agree FEATURE... of CATEGORY...' or 'weight NUMBER'; "
                           'mend that, or write ";" if it is a word')
    return agreements, weight


def _weight(text: str) -> float:
    try:
        weight = float(text)
    except ValueError:
        weight = math.nan
    if not 1e-6 <= weight <= 1e6:
        raise _Mistake(f"the weight is '{text}'; give a number from 0.000001 to 1000000, with a point, such as 0.5")
    return weight


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()
