"""Derivations as text: phrases as `(source => target)` in output order, a tree as `(LABEL parts...)`."""

from collections.abc import Iterable
from typing import Any

from mtkit.formats.escapes import escape_bars


def format_derivation(parts: Iterable[Any]) -> str:
    """Each part is a word, a constituent with a `label` and `target` parts, or a phrase's `source` and `target`."""
    return " ".join(map(_format_part, parts))


def _format_part(part: Any) -> str:
    if isinstance(part, str):
        return escape_bars(part).replace("(", "&#x28;").replace(")", "&#x29;").replace("=>", "&#x3D;>")
    head = _format_part(part.label) if hasattr(part, "label") else f"{format_derivation(part.source)} =>"
    return f"({' '.join([head, *map(_format_part, part.target)])})"
