"""From a pretrained model and pairs to a stored model of the same layout."""

import random
import shutil
from pathlib import Path
from typing import Any

import torch

from mtkit.neural.devices import choose_device, has_fast_bfloat16
from mtkit.neural.training.interruption import Interruption
from mtkit.pretrained.files import CONFIG, Pair, model_files, read_json, seal_folder, stored_context
from mtkit.pretrained.kind import is_seq2seq
from mtkit.pretrained.loading import load_model
from mtkit.pretrained.seq2seq.description import describe
from mtkit.pretrained.seq2seq.trimming import is_trimmed, keep_pieces, pieces_of
from mtkit.pretrained.tuning import settings as defaults
from mtkit.pretrained.tuning.characters import add_characters, write_json
from mtkit.pretrained.tuning.examples import Example, Texts, Twins, chat_examples, mean_loss, seq2seq_examples
from mtkit.pretrained.tuning.loop import Batch, batches_of, train
from mtkit.pretrained.tuning.methods import Full, Lora, Trained, size_of
from mtkit.pretrained.tuning.new_pairs import is_new_pair, with_prompt
from mtkit.pretrained.tuning.new_rows import NewRows
from mtkit.pretrained.tuning.settings import TuningSettings
from mtkit.pretrained.tuning.twins import twin_loss, with_aims
from mtkit.streams import UserError, report

NEW_ROW_RATE = 0.02  # as the learning rate is for a layer; few pairs have a new piece, so its steps must be long
MOST_SHOWN = 40
_WEIGHT_SUFFIXES = (".safetensors", ".bin", ".index.json")


def fine_tune(
    model: Path, pair: Pair, texts: Texts, work: Path, settings: TuningSettings, device_name: str,
    interruption: Interruption, twins: Twins | None = None,
) -> Path:
    """The new model's folder, inside `work`, where an interrupted run resumes."""
    device, folder, has_encoder = choose_device(device_name), work / "model", is_seq2seq(model)
    is_new = is_new_pair(model, pair)
    _copy_settings(model, folder, pair if is_new else None)
    auto_class = "AutoModelForSeq2SeqLM" if has_encoder else "AutoModelForCausalLM"
    if has_encoder:
        old = describe(model)
        additions = add_characters(old, folder, *([word for each in texts for word in each[side].split()]
                                                  for side in (0, 1)))
        if added := list(dict.fromkeys(piece for side in additions for piece in side.pieces)):
            report(f"new pieces ({len(added):,}): {' '.join(added[:MOST_SHOWN])}{' ...' * (len(added) > MOST_SHOWN)}")
        new = describe(folder)
        examples = seq2seq_examples(new, pair, texts, settings.context or 0, twins)
        if is_trimmed(folder):
            keep_pieces(pieces_of((target for _, target in texts), new), folder)
    else:
        examples = chat_examples(model, pair, texts, twins)
    try:
        network, name = _loaded(model, auto_class, settings.method, len(examples), device)
        rows = NewRows(network, old, *additions) if has_encoder else None
        if twins:
            examples = with_aims(network, _all_batches(examples, settings._replace(epochs=1)), device, interruption)
        batches = _all_batches(examples, settings)
        torch.manual_seed(settings.seed)
        method = Lora(network) if name == "lora" else Full(network, model, auto_class)
        rate = settings.learning_rate or defaults.RATES[name]
        trained = list(method.parameters())
        trained += [Trained(changes, NEW_ROW_RATE * size_of(table) / rate)
                    for changes, table in (rows.parameters() if rows else ())]
        report(f"{name} tuning of {sum(each.parameter.numel() for each in trained):,} weights on {device}: "
               f"{len(examples):,} pairs, {len(batches):,} updates")
        train(method.network, trained, batches, twin_loss if twins else mean_loss, rate, work / f"{name}.safetensors",
              interruption)
    except torch.OutOfMemoryError:
        raise UserError("the GPU ran out of memory; use --method lora, or lower --batch-tokens") from None
    # Halfway to a new language, a model writes neither that one nor its old ones.
    # Halfway to reading context, it would translate that too.
    # With twins, the loss itself holds it to the original.
    is_whole = is_new or twins or settings.context and not stored_context(model)
    default_share = 0.0 if is_whole else defaults.ORIGINAL_SHARE
    network = method.merged(default_share if settings.original_share is None else settings.original_share)
    if rows:
        rows.merge()
    _save(network, folder)
    seal_folder(folder, pair, settings.context or stored_context(model))
    return folder


def _copy_settings(model: Path, folder: Path, new_pair: Pair | None) -> None:
    """All but the weights."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name in model_files(model):
        if not name.endswith(_WEIGHT_SUFFIXES):
            shutil.copyfile(model / name, folder / name)
    if new_pair:
        write_json(folder / CONFIG, with_prompt(read_json(folder / CONFIG), new_pair))


def _all_batches(examples: list[Example], settings: TuningSettings) -> list[Batch]:
    draws = random.Random(settings.seed)
    tokens = settings.batch_tokens or defaults.default_batch_tokens(sum(example.length for example in examples))
    first = batches_of(examples, tokens, draws)
    epochs = settings.epochs or defaults.default_epochs(len(first))
    return first + [batch for _ in range(epochs - 1) for batch in batches_of(examples, tokens, draws)]


def _loaded(model: Path, auto_class: str, method: str | None, pairs: int, device: torch.device) -> tuple[Any, str]:
    """The network, and the name of the method. Weights that are trained need float32, and frozen ones do not."""
    network = load_model(model, auto_class, dtype="auto")
    memory = torch.cuda.get_device_properties(device).total_memory if device.type == "cuda" else None
    method = method or defaults.default_method(network.num_parameters(), pairs, memory)
    stays_small = method == "lora" and network.dtype == torch.bfloat16 and has_fast_bfloat16(device)
    return (network if stays_small else network.float()).to(device), method


def _save(network: Any, folder: Path) -> None:
    """transformers rewrites settings in its own latest terms, so only the weights are taken from it."""
    written = folder.with_name("saved")
    network.save_pretrained(written)
    for path in written.iterdir():
        if path.name.endswith(_WEIGHT_SUFFIXES):
            path.replace(folder / path.name)
            shutil.copymode(folder / CONFIG, folder / path.name)  # safetensors makes its files private.
    config, dtype = read_json(folder / CONFIG), str(network.dtype).removeprefix("torch.")
    write_json(folder / CONFIG, config | {key: dtype for key in ("dtype", "torch_dtype") if key in config})
