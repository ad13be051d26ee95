"""Showing callers whole words, from a model that was trained on split compounds."""

from dataclasses import replace

from mtkit.decoding.protocol import Hypothesis, Request
from mtkit.formats.compounds import parse_compounds
from mtkit.statistical.config import COMPOUNDS, ModelConfig
from mtkit.streams import read_blocks
from mtkit.text.compounds import Compounds


def compounds_of(config: ModelConfig) -> Compounds | None:
    paths = [config.file_of(feature, COMPOUNDS) for feature in config.features if COMPOUNDS in feature.line.settings]
    return Compounds(one for path in paths for one in parse_compounds(read_blocks(path), str(path))) if paths else None


def joined(compounds: Compounds, request: Request, hypothesis: Hypothesis) -> Hypothesis:
    """Required terms stay as they are."""
    required = {word for term in request.constraints for words in term.alternatives for word in words}
    words, word_of_token = compounds.join(hypothesis.tokens, required)
    links = list(dict.fromkeys((source, word_of_token[target]) for source, target in hypothesis.links))
    return replace(hypothesis, tokens=words, links=links)
