"""mtkit's own search, put together for each batch. An engine supplies the networks' predictor. No torch here."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mtkit.decoding.options import SearchOptions
from mtkit.neural.search.adjusters import Adjuster, Beam, LengthLimits, Strategy
from mtkit.neural.search.beam import BeamSearch
from mtkit.neural.search.best_first import BestFirst
from mtkit.neural.search.decoder import fusion_weight
from mtkit.neural.search.guards import LoopGuard
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.predictor import SHORTLIST_MULTIPLE, Predictor
from mtkit.neural.search.sampling import Sampling
from mtkit.neural.search.shortlist import Shortlists
from mtkit.neural.search.tasks import DEFAULT_BEAM, Found, Inputs, Task, beam_width, needs_attention
from mtkit.neural.search.terms import Boundaries, Terms
from mtkit.streams import map_in_order

if TYPE_CHECKING:
    from mtkit.neural.search.word_model import WordModel

# From the sources, the beam, the most steps, whether attention is wanted, and the shortlists.
StartPredictor = Callable[[Sequence[Inputs], int, int, bool, np.ndarray | None], Predictor]


class BeamEngine(ABC):
    def __init__(self, pieces: Pieces, folder: Path, word_model: "WordModel | None", threads: int = 1) -> None:
        """The folder holds the shortlist. So many threads search batches side by side."""
        self._pieces, self._folder, self._word_model, self._threads = pieces, folder, word_model, threads

    @abstractmethod
    def _running(self) -> AbstractContextManager[StartPredictor]:
        """It surrounds all the searches of one call."""

    @abstractmethod
    def _batches(self, lengths: list[int], beam: int, options: SearchOptions, is_narrow: bool) -> Iterator[list[int]]:
        """`is_narrow` if shortlists stand in for the vocabulary."""

    def honours(self, task: Task) -> bool:
        return True

    def search(self, tasks: Sequence[Task], options: SearchOptions) -> list[list[Found]]:
        has_shortlist = bool(options.shortlist and self._shortlists)
        planned: list[list[int]] = []
        for with_terms in (False, True):
            numbers = [number for number, task in enumerate(tasks) if bool(task.forms) == with_terms]
            # Forms are padded as pieces are, so a sentence with very many must not share a large batch.
            lengths = [max(len(tasks[number].inputs), len(tasks[number].forms)) for number in numbers]
            batches = self._batches(lengths, self._beam(options, with_terms), options, has_shortlist and not with_terms)
            planned += ([numbers[index] for index in batch] for batch in batches)
        found: dict[int, list[Found]] = {}
        with self._running() as start_predictor:

            def run(members: list[int]) -> dict[int, list[Found]]:
                search = self._start(start_predictor, [tasks[number] for number in members], options)
                return dict(zip(members, search.run(), strict=True))

            for of_batch in map_in_order(run, planned, self._threads if len(planned) > 1 else 1):
                found |= of_batch
        return [found[number] for number in range(len(tasks))]

    def _beam(self, options: SearchOptions, with_terms: bool) -> int:
        if with_terms:  # A narrower beam cannot hold both a hypothesis that has begun a term and its rivals.
            return max(beam_width(options), DEFAULT_BEAM)
        return options.nbest if options.sample else beam_width(options)

    def _start(self, start_predictor: StartPredictor, tasks: list[Task], options: SearchOptions) -> BeamSearch:
        """Sentences with terms are never sampled, pruned or shortlisted, since any of those could lose a term."""
        has_terms, size = bool(tasks[0].forms), options.shortlist
        beam, margin, shortlists = self._beam(options, has_terms), None if has_terms else options.beam_margin, None
        if size and not has_terms:
            shortlists = self._shortlists.for_sentences([task.source for task in tasks], size, SHORTLIST_MULTIPLE)
        sources, max_steps = [task.inputs for task in tasks], max(task.max_length for task in tasks) + 1
        with_attention = has_terms or needs_attention(options, self._pieces.has_codes)
        predictor = start_predictor(sources, beam, max_steps, with_attention, shortlists)
        strategy: Strategy
        if has_terms:
            strategy = Terms(tasks, self._pieces.vocabulary, self._boundaries)
        else:
            strategy = Sampling(tasks, beam, options) if options.sample else BestFirst(len(tasks), margin)
        adjusters = self._adjusters(tasks, options)
        return BeamSearch(Beam(predictor, tasks, beam, self._pieces.vocabulary), strategy, adjusters)

    def _adjusters(self, tasks: list[Task], options: SearchOptions) -> list[Adjuster]:
        adjusters: list[Adjuster] = [LengthLimits()]
        if any(task.word_pieces for task in tasks):
            adjusters.append(LoopGuard(tasks))
        if self._word_model:
            from mtkit.neural.search.fusion import Fusion

            adjusters.append(Fusion(len(tasks), self._word_model, fusion_weight(options.weights or {})))
        return adjusters

    @functools.cached_property
    def _shortlists(self) -> Shortlists:
        return Shortlists(self._folder, self._pieces)

    @functools.cached_property
    def _boundaries(self) -> Boundaries:
        return Boundaries.of(self._pieces)
