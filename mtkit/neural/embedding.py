"""Sentence vectors from the encoder of one of mtkit's own networks."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from mtkit.corpus.vectors import Advance, unit
from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.decoding.protocol import Request
from mtkit.neural.devices import choose_device, running_on, tune_process
from mtkit.neural.model_directory import load_network, read_description
from mtkit.neural.search.framing import Framer
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.tasks import MAX_PIECES, Inputs, batches
from mtkit.neural.sentences import Sentences
from mtkit.streams import UsageError, UserError

MAX_PADDED = {"cpu": 2_000, "cuda": 16_000}


class NetworkEncoder:
    """`prepare` turns lines into the tokens that the network was trained on."""

    def __init__(self, folder: Path, load: LoadOptions, prepare: Callable[[Sequence[str]], list[list[str]]]) -> None:
        if load.precision == "int8":
            raise UsageError("--precision int8 is for pretrained encoders; leave it out for a network")
        tune_process(load.threads)
        description, self._device = read_description(folder), choose_device(load.device)
        self._network = load_network(folder, description.settings, self._device)
        self._pieces, self._prepare, self._precision = Pieces(description), prepare, load.precision
        # A network with several target languages must be told one, and any will do if it is always the same.
        languages = [*self._pieces.leading_tags, *self._pieces.format.target_languages]
        self._framer = Framer(self._pieces, SearchOptions(target_language=next(iter(languages), None)))

    def embed(self, texts: Sequence[str], advance: Advance = None) -> np.ndarray:
        inputs = [self._inputs(Request(tokens, line)) for line, tokens in enumerate(self._prepare(texts or [""]))]
        found: dict[int, np.ndarray] = {}
        with running_on(self._device, self._precision):
            for batch in batches(list(map(len, inputs)), MAX_PADDED[self._device.type]):
                try:
                    vectors = self._network.sentence_vectors(Sentences.of([inputs[n] for n in batch], self._device))
                except NotImplementedError:
                    raise UserError("this architecture has no `sentence_vectors`; use another model") from None
                found.update(zip(batch, vectors.float().cpu().numpy(), strict=True))
                if advance:
                    advance(len(batch))
        return unit(np.stack([found[number] for number in range(len(inputs))]))[: len(texts)]

    def embed_pieces(self, texts: Sequence[str], advance: Advance = None) -> list[np.ndarray]:
        """Not every architecture has a state for each piece, so a sentence counts as one."""
        return list(self.embed(texts, advance)[:, None])

    def _inputs(self, request: Request) -> Inputs:
        sentence, frame = self._pieces.inputs(self._framer.framed(request))
        return [*sentence[:MAX_PIECES], *frame]
