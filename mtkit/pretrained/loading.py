"""Loading a model with `transformers`, so that only weights are read and none of the model's own code runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from mtkit.pretrained.files import CONFIG, CURE, read_json
from mtkit.streams import UserError

_SAFELY = {"trust_remote_code": False, "local_files_only": True}
# A config.json can name a repository of kernels for these, which transformers would download and run.
_BUILT_IN_LAYERS = {"attn_implementation": None, "experts_implementation": None, "use_kernels": False}


def import_transformers() -> ModuleType:
    import transformers

    os.environ.setdefault("USE_HUB_KERNELS", "NO")  # Some architectures would fetch theirs unasked.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_tokenizer(folder: Path) -> Any:
    with _blaming(folder):
        return import_transformers().AutoTokenizer.from_pretrained(folder, **_SAFELY)


def load_model(folder: Path, auto_class: str, **settings: Any) -> Any:
    """In eval mode, on the CPU. `auto_class` is a name such as "AutoModelForSeq2SeqLM"."""
    config = read_json(folder / CONFIG)
    if any(part.get("quantization_config") for part in (config, *config.values()) if isinstance(part, dict)):
        raise UserError(f"{folder} has quantised weights, for which transformers may download and run kernels; "
                        "use the model that they were made from, or serve this one and give --endpoint")
    with _blaming(folder):
        model, account = getattr(import_transformers(), auto_class).from_pretrained(
            folder, weights_only=True, output_loading_info=True, **_SAFELY, **_BUILT_IN_LAYERS | settings)
    if missing := sorted(account["missing_keys"]):  # transformers would fill them with random numbers.
        raise UserError(f"{folder} lacks the weights {missing[0]}; {CURE}")
    return model.eval()


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    transformers, config = import_transformers(), read_json(folder / CONFIG)
    if (kind := config.get("model_type")) not in transformers.CONFIG_MAPPING:
        cure = "mtkit never runs a model's own code" if "auto_map" in config else "upgrade it"
        raise UserError(f"{folder} holds a model of type '{kind}', which transformers does not know; {cure}")
    try:
        yield
    except Exception as error:  # Its readers of JSON, pickles, tensors and tokenisers raise errors of many types.
        cause = str(error).strip().partition("\n")[0][:200]
        raise UserError(f"transformers cannot load {folder} ({type(error).__name__}: {cause}); {CURE}") from None
