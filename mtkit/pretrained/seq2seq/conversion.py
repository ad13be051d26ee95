"""Writing a pretrained model for CTranslate2. Its tokens there are the ids, as decimal numbers."""

from pathlib import Path

import numpy as np

from mtkit.pretrained.loading import load_model
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.trimming import is_trimmed, write_vocabulary_map
from mtkit.streams import UserError, report

# CTranslate2's loader for each type, and the settings that transformers has built into that type.
# Its own loader for Marian drops the last row and starts from zeros, which is wrong once a model has been fine-tuned.
_LOADERS = {
    "marian": ("BartLoader", {"normalize_before": False, "normalize_embedding": False}),
    "mbart": ("BartLoader", {"normalize_before": True, "normalize_embedding": True}),
    "m2m_100": ("M2M100Loader", {}),
    "t5": ("T5Loader", {}),
    "mt5": ("MT5Loader", {}),
}


def convert(model: Description, quantization: str, folder: Path) -> None:
    report("converting the model for CTranslate2; later runs reuse it")
    import torch
    from ctranslate2.converters import transformers as loaders

    from mtkit.pretrained.seq2seq.link_layer import link_layer

    network = load_model(model.folder, "AutoModelForSeq2SeqLM", dtype=torch.float32, attn_implementation="eager")
    layer = link_layer(network, model)
    loader, settings = _LOADERS[model.config["model_type"]]
    network.config.update(settings)
    try:
        with torch.no_grad():
            spec = getattr(loaders, loader)().get_model_spec(network)
    except KeyError as error:
        raise UserError(f"CTranslate2 lacks the activation {error} of {model.folder}; use --engine torch") from None
    spec.register_source_vocabulary(list(map(str, range(len(model.source.pieces)))))
    spec.register_target_vocabulary(list(map(str, range(len(model.target.pieces)))))
    spec.config.bos_token = spec.config.decoder_start_token = str(model.start)
    spec.config.eos_token, spec.config.unk_token = str(model.end), str(model.target.unknown)
    # CTranslate2 averages so many heads of this layer.
    spec.decoder.alignment_layer = np.int16(layer)
    spec.decoder.alignment_heads = np.int16(spec.decoder.num_heads)
    spec.validate()
    spec.optimize(quantization=quantization)
    spec.save(str(folder))
    if is_trimmed(model.folder):
        write_vocabulary_map(model, folder)
