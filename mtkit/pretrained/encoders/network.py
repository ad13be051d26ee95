"""An encoder in torch, which runs anywhere and can be trained."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mtkit.decoding.options import LoadOptions
from mtkit.neural.devices import choose_device, moved, running_on, tune_process
from mtkit.neural.fast.products import with_fast_products
from mtkit.pretrained.loading import import_transformers, load_model, load_tokenizer


class TorchNetwork:
    def __init__(self, folder: Path, load: LoadOptions, depth: int) -> None:
        tune_process(load.threads)
        self.device = choose_device(load.device)
        self.tokenizer = load_tokenizer(folder)
        layers = load_layers(folder, depth, getattr(torch, load.precision))
        self.module = with_fast_products(moved(layers, self.device))
        self.is_on_gpu = self.device.type == "cuda"

    def forward(self, sentences: Sequence[Sequence[int]], layers: Sequence[int]) -> tuple[torch.Tensor, torch.Tensor]:
        """(layers, sentences, pieces, width) states, and (sentences, pieces), False at padding. It keeps gradients."""
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(each) for each in sentences], batch_first=True,
                                              padding_value=self.tokenizer.pad_token_id or 0)
        is_real = (torch.arange(ids.shape[1]) < torch.tensor(list(map(len, sentences)))[:, None]).to(self.device)
        only_last = list(layers) == [-1]
        output = self.module(input_ids=ids.to(self.device), attention_mask=is_real.long(),
                             output_hidden_states=not only_last)
        if only_last:
            return output.last_hidden_state[None], is_real
        return torch.stack([output.hidden_states[layer] for layer in layers]), is_real

    def run(self, sentences: Sequence[Sequence[int]], layers: Sequence[int]) -> np.ndarray:
        with running_on(self.device, "float32"):  # The weights have their precision already.
            return self.forward(sentences, layers)[0].float().cpu().numpy()


def load_layers(folder: Path, depth: int, dtype: torch.dtype) -> Any:
    """The first `depth` layers, without any head. Load the tokeniser first, which refuses an unknown type."""
    transformers = import_transformers()
    config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    config.num_hidden_layers = depth
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:depth]
    if type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING:  # It leaves out the decoder of T5.
        auto_class, network = "AutoModelForTextEncoding", transformers.MODEL_FOR_TEXT_ENCODING_MAPPING[type(config)]
    elif getattr(config, "is_encoder_decoder", False):
        auto_class, network = "AutoModelForSeq2SeqLM", object
    else:
        auto_class, network = "AutoModel", transformers.MODEL_MAPPING.get(type(config), object)
    has_pooler = "add_pooling_layer" in inspect.signature(network.__init__).parameters
    settings = {"add_pooling_layer": False} if has_pooler else {}
    module = load_model(folder, auto_class, config=config, dtype=dtype, **settings)
    return module.get_encoder() if auto_class == "AutoModelForSeq2SeqLM" else module
