"""What XLIFF says of its inline elements: which belong together, which keep their order, and which protect text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from mtkit.formats import xml
from mtkit.formats.segments import is_deleted

CONTAINERS = ("g", "pc", "mrk")
STARTS = {"ept": "bpt", "ex": "bx", "ec": "sc", "em": "sm"}  # for each end

_ANGULAR = re.compile(r"(START|CLOSE)_(\w+?)(?:_\d+)?")  # <x id="START_LINK_1"/> and <x id="CLOSE_LINK"/>


class Protection:
    """Whether text is to be left as it is. The span of an `sm` may go on into the next segment of its unit."""

    def __init__(self, is_on: bool = False) -> None:
        self._marks: dict[object, bool] = {None: is_on}

    @property
    def is_on(self) -> bool:
        return next(reversed(self._marks.values()))

    @staticmethod
    def covers(element: xml.Element) -> bool:
        """Whether nothing in the element is to be translated."""
        is_protected = element.get("mtype") == "protected" or element.get("translate") == "no"
        return is_deleted(element) or is_protected and element.find(".//*[@translate='yes']") is None

    def enter(self, element: xml.Element) -> None:
        if element.get("translate"):
            self._marks[element.get("id", "")] = element.get("translate") == "no"

    def leave(self, element: xml.Element) -> None:
        if element.get("translate"):
            self._marks.pop(element.get("id", ""), None)

    def pass_marker(self, element: xml.Element) -> None:
        if xml.name(element) == "sm":
            self.enter(element)
        elif xml.name(element) == "em":
            self._marks.pop(element.get("startRef", ""), None)


def is_line_break(code: xml.Element) -> bool:
    return code.get("ctype") in ("lb", "pb") or code.get("subType") in ("xlf:lb", "xlf:pb") or (
        code.get("equiv") == "LINE_BREAK")


def nested_pairs(parent: xml.Element) -> dict[xml.Element, xml.Element]:
    """The start, for both halves of each pair among the children that overlaps no other."""
    start_of = {end: start for start, end in _pairs(parent)}
    starts = set(start_of.values())
    unclosed: dict[xml.Element, None] = {}
    found: dict[xml.Element, xml.Element] = {}
    for code in parent:
        if code in starts:
            unclosed[code] = None
        elif code in start_of:
            if next(reversed(unclosed)) is start_of[code]:
                found |= {code: start_of[code], start_of[code]: start_of[code]}
            del unclosed[start_of[code]]
    return found


def keeps_order(source: Sequence[xml.Element | None], target: Sequence[xml.Element | None]) -> bool:
    """Whether each start is still before its end, and each code that cannot be reordered after the same code."""
    old, new = ([code for code in side if code is not None] for side in (source, target))
    position = {code: index for index, code in enumerate(new)}
    if len(position) != len(old):
        return True
    if any(code.get("canReorder") == "no" and index and position[code] != position[old[index - 1]] + 1
           for index, code in enumerate(old)):
        return False
    return all(position[start] < position[end] for start, end in _pairs(old))


def _pairs(codes: Iterable[xml.Element]) -> Iterator[tuple[xml.Element, xml.Element]]:
    waiting: dict[tuple[str, str | None], list[xml.Element]] = {}
    for code in codes:
        name = xml.name(code)
        half = _ANGULAR.fullmatch(code.get("id") or "") if name == "x" else None
        if half or name in STARTS or name in STARTS.values():
            key = half[2] if half else code.get("startRef") or code.get("rid") or code.get("id")
            starts = waiting.setdefault((STARTS.get(name, name), key), [])
            if half[1] == "START" if half else name not in STARTS:
                starts.append(code)
            elif starts:
                yield starts.pop(), code
