"""From a job's files and flags to an encoded corpus and a description of the model."""

import dataclasses
import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mtkit import plugins
from mtkit.neural.model_directory import WEIGHTS, ModelDescription, read_description
from mtkit.neural.network_settings import NetworkSettings, preset_sizes
from mtkit.neural.training.corpus import Corpus, CorpusWriter
from mtkit.neural.training.interruption import Interruption
from mtkit.neural.training.settings import Job
from mtkit.streams import UsageError, UserError, name_of, read_row_batches, read_rows, split_tokens
from mtkit.streams.reading import open_input
from mtkit.text.subwords import Segmenter, WholeWords, open_codes

MAX_WHOLE_WORDS = 50_000


class Prepared(NamedTuple):
    description: ModelDescription
    corpus: Corpus
    dev: Corpus
    dev_words: list[tuple[list[str], list[str]]]


def prepare(job: Job, interruption: Interruption) -> Prepared:
    dev_rows = list(read_rows(job.dev))  # Before the long work, in case they are at fault.
    batches = read_row_batches(job.bitext)
    name = " and ".join(map(name_of, job.bitext or [None]))
    if job.init:
        description = _inherited_description(job, job.init)
        writer = _writer_for(description)
        writer.read(batches, name, job.max_length, interruption.stop_if_requested)
    else:
        sizes, segmenter = _checked_sizes(job), _segmenter(job.codes)
        writer = CorpusWriter(segmenter, segmenter)
        writer.read(batches, name, job.max_length, interruption.stop_if_requested)
        vocabulary, outputs = writer.vocabulary(job.max_vocabulary or (None if job.codes else MAX_WHOLE_WORDS))
        settings = NetworkSettings(len(vocabulary), outputs, **sizes)
        description = ModelDescription(settings, vocabulary, job.codes, job.codes)
    dev_writer = _writer_for(description)
    dev_writer.read([dev_rows], " and ".join(map(name_of, job.dev)), job.max_length, interruption.stop_if_requested)
    vocabulary, outputs = description.vocabulary, description.settings.output_size
    corpus, dev = writer.finish(vocabulary, outputs), dev_writer.finish(vocabulary, outputs)
    dev_words = [(split_tokens(source), split_tokens(target)) for source, target in dev_rows]
    return Prepared(description, corpus, dev, [pair for pair in dev_words if all(pair)])


@contextmanager
def own_copy_of_codes(job: Job) -> Iterator[Job]:
    """Codes go into the model hours after they were read. They may be a pipe, compressed, or changed by then."""
    if job.codes is None:
        yield job
        return
    with open_input(job.codes) as original, tempfile.NamedTemporaryFile(prefix="mtkit-codes-") as copy:
        copy.write(original.read())
        copy.flush()
        try:
            yield dataclasses.replace(job, codes=Path(copy.name))
        except UserError as error:
            raise type(error)(str(error).replace(copy.name, str(job.codes))) from None


def fingerprints(job: Job, prepared: Prepared) -> dict[str, str]:
    """A digest of each input, by the name that a message gives it."""
    return {
        "training data": prepared.corpus.digest,
        "dev data": prepared.dev.digest,
        "codes": _file_digest(prepared.description.source_codes),
        "initial weights (--init)": _file_digest(job.init / WEIGHTS if job.init else None),
    }


def flag_for(setting: str) -> str:
    return "--arch" if setting == "architecture" else f"--{setting.replace('_', '-')}"


def _requested_sizes(job: Job, architecture: str, preset: str | None) -> dict[str, Any]:
    architecture = job.network.get("architecture", architecture)
    return {"architecture": architecture, **(preset_sizes(architecture, preset) if preset else {}), **job.network}


def _checked_sizes(job: Job) -> dict[str, Any]:
    sizes = _requested_sizes(job, NetworkSettings.architecture, job.preset or "tiny")
    plugins.load("architectures", sizes["architecture"])
    if sizes["architecture"] == "transformer" and sizes["width"] % sizes["heads"]:
        raise UsageError(f"--width {sizes['width']} is not a multiple of --heads {sizes['heads']}; change one of them")
    return sizes


def _inherited_description(job: Job, init: Path) -> ModelDescription:
    description = read_description(init)
    stored = dataclasses.asdict(description.settings)
    for name, value in _requested_sizes(job, stored["architecture"], job.preset).items():
        if value != stored[name]:
            raise UsageError(f"{init} has {flag_for(name)} {stored[name]}, not {value}; with --init, leave sizes out")
    if job.max_vocabulary or (job.codes and _file_digest(job.codes) != _file_digest(description.source_codes)):
        raise UsageError(f"--init keeps the codes and vocabulary of {init}; leave out --codes and --max-vocabulary")
    return description


def _writer_for(description: ModelDescription) -> CorpusWriter:
    """One that splits a piece further if the model does not have it."""
    vocabulary = description.vocabulary
    outputs = {token for token in vocabulary.tokens[: description.settings.output_size] if token}
    return CorpusWriter(
        _segmenter(description.source_codes).restricted_to(vocabulary.ids),
        _segmenter(description.target_codes).restricted_to(outputs),
    )


def _segmenter(codes: Path | None) -> Segmenter:
    return open_codes(codes) if codes else WholeWords()


def _file_digest(path: Path | None) -> str:
    if path is None:
        return ""
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
