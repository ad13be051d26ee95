"""The layer that gives word links, against people's links on the Hansards."""

import pytest
import torch

from mtkit.pretrained.hub import locate
from mtkit.pretrained.loading import load_model
from mtkit.pretrained.seq2seq.description import describe
from mtkit.pretrained.seq2seq.link_layer import link_layer
from mtkit.streams import UserError


# The alignment error rates of their first layers are 13%, 10% and 29%, and 23%, 11%, 11%, 43% and 25%.
@pytest.mark.parametrize(("name", "best"), [("google-t5/t5-small", 1),
                                            pytest.param("google-t5/t5-base", 2, marks=pytest.mark.thorough)])
def test_the_layer_with_the_fewest_errors_is_found(name, best):
    try:
        folder = locate(name)
    except UserError as error:
        pytest.skip(str(error))
    network = load_model(folder, "AutoModelForSeq2SeqLM", dtype=torch.float32, attn_implementation="eager")
    assert link_layer(network, describe(folder)) == best
