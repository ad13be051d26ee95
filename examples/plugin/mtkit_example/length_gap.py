"""A phrase feature: by how many words the two sides of a phrase pair differ in length."""

from collections.abc import Sequence


class LengthGap:
    size = 1

    def __init__(self, allowed: str = "0") -> None:
        """Settings come from the feature's line in moses.ini, as in `LengthGap name=LengthGap0 allowed=1`."""
        self._allowed = int(allowed)

    def score_phrase(
        self, source: Sequence[str], target: Sequence[str], links: Sequence[tuple[int, int]]
    ) -> list[float]:
        return [-max(0, abs(len(source) - len(target)) - self._allowed)]
