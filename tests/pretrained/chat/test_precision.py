"""Chat models that are stored in bfloat16, as most are, against what transformers makes of them in float32."""

import pytest
import torch
import transformers

from mtkit.decoding.options import LoadOptions
from mtkit.neural.compiled.layout import has_8_bit_products
from mtkit.pretrained.chat.precision import load_network
from mtkit.streams import UsageError
from tests.pretrained.chat.tiny_models import SIZES

pytestmark = [pytest.mark.hardware, pytest.mark.skipif(not has_8_bit_products(), reason="this CPU lacks AVX2")]
IDS = torch.arange(5, 45).view(2, 20)


def saved(folder, kind):
    torch.manual_seed(1)
    config = transformers.AutoConfig.for_model(kind, **SIZES, initializer_range=0.1)
    transformers.AutoModelForCausalLM.from_config(config).bfloat16().save_pretrained(folder)
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)


def loaded(folder, precision):
    return load_network(folder, torch.device("cpu"), LoadOptions(threads=1, precision=precision))


@torch.inference_mode()
def error_of(network, original):
    expected = original(IDS).logits
    return (network(IDS).logits - expected).norm() / expected.norm()


@pytest.mark.parametrize("kind", ["llama", "qwen2", "gemma3_text", "mamba", "mixtral"])
def test_the_default_computes_in_float32(tmp_path, kind):
    original = saved(tmp_path, kind)
    assert error_of(loaded(tmp_path, "float32"), original) < 1e-4


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
@pytest.mark.parametrize("kind", ["llama", "gemma3_text"])
def test_the_smaller_precisions_are_close_and_widen_no_matrix(tmp_path, kind, precision):
    original, network = saved(tmp_path, kind), loaded(tmp_path, precision)
    assert error_of(network, original) < 0.05
    assert {matrix.dtype for matrix in network.parameters() if matrix.ndim == 2} == {torch.bfloat16}


def test_by_default_only_the_embeddings_are_widened(tmp_path):
    saved(tmp_path, "llama")
    network = loaded(tmp_path, "float32")
    assert [name for name, matrix in network.named_parameters() if matrix.ndim == 2] == ["model.embed_tokens.weight"]


def test_8_bits_are_refused_where_they_would_save_little(tmp_path):
    saved(tmp_path, "mixtral")
    with pytest.raises(UsageError, match="int8 for a network of the type 'mixtral'"):
        loaded(tmp_path, "int8")
