"""Neural models as decoders and scorers. Torch loads only if a request needs it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mtkit.decoding.options import LoadOptions
from mtkit.decoding.protocol import Decoder, Scorer
from mtkit.neural.model_directory import ModelDescription, load_network, read_description
from mtkit.neural.search.decoder import NeuralDecoder
from mtkit.neural.search.engines import Engines
from mtkit.neural.search.pieces import Pieces
from mtkit.neural.search.tasks import Engine
from mtkit.streams import UsageError, UserError

if TYPE_CHECKING:
    from mtkit.neural.network import Network


def open_neural_decoder(folders: Sequence[Path], load: LoadOptions) -> Decoder:
    """Several models make an ensemble."""
    if load.lm_weight != LoadOptions.lm_weight and not load.lm:
        raise UsageError("--lm-weight is the weight of --lm; add it")
    descriptions = _matching_descriptions(folders)
    pieces, word_model = Pieces(descriptions[0]), None
    if load.lm:
        from mtkit.neural.search.word_model import WordModel

        word_model = WordModel(load.lm, pieces)

    models = [(folder, description.settings) for folder, description in zip(folders, descriptions, strict=True)]

    def compiled_engine() -> Engine:
        from mtkit.neural.compiled.engine import CompiledEngine

        return CompiledEngine(models, pieces, load, word_model)

    def torch_engine() -> Engine:
        from mtkit.neural.search.torch_engine import TorchEngine

        return TorchEngine(_load_networks(folders, descriptions, load), pieces, load.precision, folders[0], word_model)

    engines = Engines(models, pieces, load, compiled_engine, torch_engine)
    return NeuralDecoder(pieces, engines.suited_to, word_model, load.lm_weight)


def open_neural_scorer(folders: Sequence[Path], load: LoadOptions) -> Scorer:
    from mtkit.neural.search.scorer import NeuralScorer

    descriptions = _matching_descriptions(folders)
    return NeuralScorer(_load_networks(folders, descriptions, load), Pieces(descriptions[0]), load.precision)


def decoder_for(network: "Network", description: ModelDescription) -> Decoder:
    """For a network in memory, on whatever device it is. The caller puts it in eval mode."""
    from mtkit.neural.search.torch_engine import TorchEngine

    pieces = Pieces(description)
    engine = TorchEngine([network], pieces)
    return NeuralDecoder(pieces, lambda _: [engine])


def _matching_descriptions(folders: Sequence[Path]) -> list[ModelDescription]:
    def units(description: ModelDescription) -> tuple[object, ...]:
        codes = [path and path.read_bytes() for path in (description.source_codes, description.target_codes)]
        return description.vocabulary.tokens, description.vocabulary.specials, description.settings.output_size, codes

    first, *others = descriptions = [read_description(folder) for folder in folders]
    for folder, description in zip(folders[1:], others, strict=True):
        if units(description) != units(first):
            raise UserError(
                f"{folders[0]} and {folder} have different vocabularies, so they cannot be an ensemble; "
                "train them on the same pairs and codes, or one from the other with --init"
            )
        if description.source_format != first.source_format:
            raise UserError(f"{folders[0]} and {folder} read different tags, context or factors, so they cannot be "
                            "an ensemble; train them with the same flags")
    return descriptions


def _load_networks(
    folders: Sequence[Path], descriptions: Sequence[ModelDescription], load: LoadOptions
) -> list["Network"]:
    from mtkit.neural.architectures.layers import cast_to_bfloat16
    from mtkit.neural.devices import choose_device, tune_process

    if load.precision == "int8":
        raise UsageError("a network translates in --precision int8, but does not score in it; leave it out")
    tune_process(load.threads)
    device = choose_device(load.device)
    networks = [load_network(folder, each.settings, device) for folder, each in zip(folders, descriptions, strict=True)]
    if load.precision == "bfloat16":
        for network in networks:
            cast_to_bfloat16(network)
    return networks
