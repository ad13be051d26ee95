"""How a system's models become one decoder: alone, as an ensemble, or pooled under a reranker."""

from mtkit.decoding import Decoder
from mtkit.formats.weights import read_weights
from mtkit.models import open_decoder, open_ensemble
from mtkit.search_settings import SearchSettings
from mtkit.system.directory import System
from mtkit.tune.reranking import Reranker, RerankingDecoder
from mtkit.tune.scorers import open_measure


def open_models(system: System, settings: SearchSettings) -> Decoder:
    weights = read_weights(system.weights) if system.weights else None
    if system.reranker is None:
        decoder = open_ensemble(system.models, settings)
        if weights:
            decoder.weights = {**decoder.weights, **weights}
        return decoder
    measures = {feature.name: open_measure(feature, settings) for feature in system.reranker.features}
    reranker = Reranker(measures, weights, mbr_scale=system.reranker.mbr_scale)
    decoders = [open_decoder(model, settings) for model in system.models]
    return RerankingDecoder(decoders, reranker, system.reranker.candidates)
