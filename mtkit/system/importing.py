"""Making a system directory of a pretrained model."""

import tempfile
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.formats.language_choice import choose_language
from mtkit.models.opening import open_decoder
from mtkit.pretrained.files import CONFIG, Pair, check_folder, copy_files, read_json, seal_folder, stored_context
from mtkit.pretrained.hub import locate
from mtkit.pretrained.kind import is_seq2seq
from mtkit.pretrained.seq2seq.description import describe
from mtkit.pretrained.seq2seq.families import declared_pair
from mtkit.pretrained.seq2seq.trimming import keep_pieces, pieces_of
from mtkit.streams import UsageError, UserError, read_lines, report
from mtkit.system.directory import PathName, TextSteps, bare_system, build_system, text_steps
from mtkit.system.opening.languages import for_languages

UNDETERMINED = "und"  # ISO 639's code for a language that is not known


def import_model(name: PathName, wanted: Pair, output: PathName, target_texts: Sequence[PathName] = ()) -> None:
    """With `target_texts`, the model's output is trimmed to their pieces."""
    folder = locate(name)
    if not (folder / CONFIG).is_file():
        raise UserError(f"{name} has no {CONFIG}; give a name on the Hugging Face hub, or a folder in its layout")
    is_marian = read_json(folder / CONFIG).get("model_type") == "marian"
    pieces = _pieces_to_keep(folder, target_texts, is_marian) if target_texts else None
    # Beside the output, since a model may well outgrow the usual place for temporary files.
    Path(output).resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=Path(output).resolve().parent) as scratch:
        model = Path(scratch, "model")
        model.mkdir()
        source, target = _converted(folder, wanted, model) if is_marian else _copied(folder, wanted, model, pieces)
        steps = text_steps(tokenizer="whitespace") if is_marian else TextSteps([], [])
        build_system(output, [model], source, target, steps)


def _pieces_to_keep(folder: Path, texts: Sequence[PathName], is_marian: bool) -> set[int]:
    if is_marian or not is_seq2seq(folder):
        raise UsageError("--trim is for T5, MADLAD-400, M2M-100, NLLB and mBART-50; "
                         "give an imported Marian model a shortlist with export-model")
    model = describe(folder)
    pieces = pieces_of(chain.from_iterable(map(read_lines, texts)), model)
    if not pieces:
        raise UserError("--trim was given no text; give a few thousand sentences of the target language")
    report(f"keeping {len(pieces):,} of {len(model.target.pieces):,} pieces")
    return pieces


def _copied(folder: Path, wanted: Pair, copy: Path, pieces: set[int] | None) -> tuple[str, str]:
    check_folder(folder)
    decoder = open_decoder(folder, LoadOptions())
    options = SearchOptions(source_language=wanted.source, target_language=wanted.target)
    system, asked = for_languages(bare_system(folder, folder), decoder.capabilities, options)
    decoder.decode([], SearchOptions(source_language=asked.source_language, target_language=asked.target_language))
    copy_files(folder, copy)
    if pieces:
        keep_pieces(pieces, copy)
    seal_folder(copy, Pair(*asked), stored_context(folder))
    return system.source_language, system.target_language


def _converted(folder: Path, wanted: Pair, model: Path) -> tuple[str, str]:
    """mtkit's own Transformer runs a Marian model exactly."""
    from mtkit.neural.exchange.ctranslate2_export import export_ctranslate2
    from mtkit.neural.exchange.marian import read_marian
    from mtkit.neural.model_directory import write_model
    from mtkit.neural.search.pieces import leading_tags

    marian, declared = read_marian(folder), declared_pair(folder)
    if len(languages := list(leading_tags(marian.description))) > 1:
        if not wanted.target:
            raise UsageError(f"{folder} writes several languages; give --tgt")
        declared = declared._replace(target=None)
    if languages and wanted.target:
        choose_language(wanted.target, languages, "--tgt", str(folder))
    for language, own, flag in zip(wanted, declared, ("--src", "--tgt"), strict=True):
        if language and own:
            choose_language(language, [own], flag, str(folder))
    write_model(model, marian.description, marian.weights)
    export_ctranslate2(model)
    target = wanted.target or declared.target or next(iter(languages), UNDETERMINED)
    return wanted.source or declared.source or UNDETERMINED, target
