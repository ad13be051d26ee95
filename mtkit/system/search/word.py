"""A word of a translation that is being finished."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mtkit.system.spans.kept import Fixed


@dataclass(eq=False)
class Word:
    """One of the model's tokens, or all those of a fixed span."""

    tokens: Sequence[str]
    sources: set[int] = field(default_factory=set)  # the source tokens that it is linked to
    fixed: Fixed | None = None
    text: str = ""
    gap: str = ""  # before it
    is_glued: bool = False  # to the word before, with which the model wrote it as one token
