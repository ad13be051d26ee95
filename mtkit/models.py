"""Open any MODEL as a decoder or a scorer."""

import os
from pathlib import Path

from mtkit.decoding import Decoder, Scorer
from mtkit.search_settings import SearchSettings
from mtkit.streams import UserError

NEURAL_MARKER = "network.toml"


def is_neural(path: str | os.PathLike[str]) -> bool:
    return Path(path, NEURAL_MARKER).is_file()


def open_decoder(path: str | os.PathLike[str], settings: SearchSettings) -> Decoder:
    """`path` is a moses.ini or any model directory."""
    path = Path(path)
    if is_neural(path):
        from mtkit.neural.opening import open_neural_decoder

        return open_neural_decoder(path, settings)
    if path.is_dir() and not (path / "moses.ini").is_file():
        cure = "use translate for a system" if (path / "system.toml").exists() else "check the path"
        raise UserError(f"{path} is not a model: it has neither moses.ini nor {NEURAL_MARKER}; {cure}")
    from mtkit.phrase.decoder import PhraseDecoder
    from mtkit.phrase.model_directory import open_model

    return PhraseDecoder(open_model(path), settings)


def open_scorer(path: str | os.PathLike[str], settings: SearchSettings) -> Scorer:
    if not is_neural(path):
        raise UserError(f"{path} has no {NEURAL_MARKER}; scoring pairs takes a model made by train-nmt or import-model")
    from mtkit.neural.opening import open_neural_scorer

    return open_neural_scorer(Path(path), settings)
