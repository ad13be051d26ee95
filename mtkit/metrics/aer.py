"""Alignment error rate (Och and Ney 2003)."""

from collections.abc import Iterable
from dataclasses import dataclass

from mtkit.formats.links import Link


@dataclass
class LinkCounts:
    """Sums over sentence pairs. Every sure link is also a possible one."""

    proposed: int = 0
    sure: int = 0
    proposed_sure: int = 0
    proposed_possible: int = 0

    def add(self, proposed: Iterable[Link], sure: Iterable[Link], possible: Iterable[Link] = ()) -> None:
        proposed, sure = set(proposed), set(sure)
        self.proposed += len(proposed)
        self.sure += len(sure)
        self.proposed_sure += len(proposed & sure)
        self.proposed_possible += len(proposed & sure.union(possible))

    @property
    def precision(self) -> float:
        return self.proposed_possible / self.proposed if self.proposed else 1.0

    @property
    def recall(self) -> float:
        return self.proposed_sure / self.sure if self.sure else 1.0

    @property
    def error_rate(self) -> float:
        """1 - (|A & S| + |A & P|) / (|A| + |S|), for proposed links A, sure links S and possible links P."""
        total = self.proposed + self.sure
        return 1 - (self.proposed_sure + self.proposed_possible) / total if total else 0.0
