"""What the text side of a model needs to know, asked of `transformers` once and then read without it."""

import json
import shutil
from pathlib import Path
from typing import Any, NamedTuple

from mtkit.pretrained.files import CONFIG, CURE, fingerprint, read_json
from mtkit.pretrained.seq2seq.cache import cached
from mtkit.pretrained.seq2seq.vocabulary import SIDES, TOKENIZER, Vocabulary
from mtkit.streams import UserError

_PIECES = "pieces.json"


class Description(NamedTuple):
    folder: Path
    fingerprint: str
    config: dict[str, Any]
    source: Vocabulary
    target: Vocabulary
    start: int  # what the decoder reads first
    end: int
    padding: int

    @property
    def decoder_layers(self) -> int:
        config = self.config
        return int(config.get("decoder_layers") or config.get("num_decoder_layers") or config["num_layers"])

    @property
    def longest(self) -> int:
        """The most pieces that either side can hold."""
        return int(self.config.get("max_position_embeddings") or 1024)

    def barred(self, with_unknown: bool) -> list[int]:
        """The ids that a search may not write."""
        return sorted({self.padding, *[self.target.unknown] * with_unknown} - {self.end})


def describe(folder: Path) -> Description:
    key = fingerprint(folder)
    kept = cached(key, "text", lambda place: _keep_tokenizer(folder, place))
    stored = read_json(kept / _PIECES)
    source = Vocabulary(kept, "source", **stored["source"])
    target = Vocabulary(kept, "target", **stored["target"]) if "target" in stored else source
    return Description(folder, key, read_json(folder / CONFIG), source, target, *stored["symbols"])


def _keep_tokenizer(folder: Path, place: Path) -> None:
    from mtkit.pretrained.loading import load_tokenizer

    tokenizer, config = load_tokenizer(folder), read_json(folder / CONFIG)
    ids = {**tokenizer.get_vocab(), **getattr(tokenizer, "lang_token_to_id", {})}  # M2M-100 keeps its languages apart.
    specials = {*tokenizer.all_special_tokens, *(token.content for token in tokenizer.added_tokens_decoder.values()
                                                 if token.special), *getattr(tokenizer, "lang_token_to_id", {})}
    stored: dict[str, Any] = {"source": _side(ids, specials, tokenizer.unk_token, config["vocab_size"])}
    if config["model_type"] == "marian":
        for side in SIDES:
            shutil.copyfile(folder / f"{side}.spm", place / f"{side}.spm")
        size = config.get("decoder_vocab_size") or config["vocab_size"]
        stored["target"] = _side(read_json(folder / "target_vocab.json") or ids, specials, tokenizer.unk_token, size)
    elif tokenizer.is_fast:
        from tokenizers import Tokenizer

        # transformers rebuilds a tokeniser with its family's usual settings, and MADLAD-400's are not T5's.
        own = folder / TOKENIZER
        backend = Tokenizer.from_file(str(own)) if own.exists() else tokenizer.backend_tokenizer
        backend.no_truncation()
        backend.no_padding()
        backend.save(str(place / TOKENIZER), pretty=False)
    else:
        (place / "source.spm").write_bytes(tokenizer.sp_model.serialized_model_proto())
    if len(ids) - len(specials) < 2:  # Without its files, transformers makes up an empty tokeniser.
        raise UserError(f"{folder} has no tokeniser; {CURE}")
    settings = read_json(folder / "generation_config.json") | config
    padding, end = settings.get("pad_token_id", tokenizer.pad_token_id), tokenizer.eos_token_id
    start = settings.get("decoder_start_token_id")
    if start is None:
        start = end if config["model_type"] in ("m2m_100", "mbart") else padding
    stored["symbols"] = [start, end, padding]
    (place / _PIECES).write_bytes(json.dumps(stored, ensure_ascii=False).encode())


def _side(ids: dict[str, int], specials: set[str], unknown: str, size: int) -> dict[str, Any]:
    """A table may have more rows than the tokeniser has pieces, or fewer."""
    pieces = [""] * size
    for piece, number in ids.items():
        if number < size:
            pieces[number] = piece
    return {"pieces": pieces, "specials": sorted(specials), "unknown": ids[unknown]}
