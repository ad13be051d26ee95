"""From a job's files and flags to an encoded corpus and a description of the model."""

import dataclasses
import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mtkit import plugins
from mtkit.decoding.capabilities import Capabilities
from mtkit.decoding.context import Documents
from mtkit.decoding.protocol import Request
from mtkit.neural.model_directory import WEIGHTS, ModelDescription, read_description
from mtkit.neural.network_settings import PRESETS, NetworkSettings, preset_sizes
from mtkit.neural.source_format import HINT_SYMBOLS, SourceFormat
from mtkit.neural.training.copying import word_parts
from mtkit.neural.training.corpus import FORMAT_VERSION, Corpus, Facts, open_corpus
from mtkit.neural.training.corpus_writer import CorpusWriter
from mtkit.neural.training.encoding import PairEncoder, Rows
from mtkit.neural.training.framed_encoding import FramedEncoder, symbols_of
from mtkit.neural.training.interruption import Interruption
from mtkit.neural.training.link_encoding import LinkEncoder, with_links
from mtkit.neural.training.settings import Job
from mtkit.neural.training.team import Team
from mtkit.storage.cached_arrays import fill, is_whole
from mtkit.storage.checksums import checksum
from mtkit.streams import UsageError, UserError, name_of, read_row_batches, read_rows, split_tokens, warn
from mtkit.streams.reading import is_regular_file, is_standard_stream, open_input
from mtkit.text.subwords import Segmenter, WholeWords, open_codes

MAX_WHOLE_WORDS = 50_000


class Prepared(NamedTuple):
    description: ModelDescription
    corpus: Corpus
    dev: Corpus
    dev_pairs: list[tuple[Request, Sequence[str]]]


def prepare(job: Job, folder: Path, team: Team, interruption: Interruption) -> Prepared:
    """The corpus is encoded into `folder`, unless it is there already. A new network's size is for `with_preset`."""
    dev_rows = list(read_rows(job.dev))  # Before the long work, in case they are at fault.
    inherited = _inherited_description(job, job.init) if job.init else None
    sizes = dataclasses.asdict(inherited.settings) if inherited else _checked_sizes(job, job.preset or "tiny")
    form = _source_format(job, inherited.source_format if inherited else SourceFormat(), dev_rows)
    _check_links(job, sizes["architecture"], form)
    sizes |= {"guided": True} if job.links else {}

    def encode_if_needed(show_life: Callable[[], None]) -> None:
        def between() -> None:
            interruption.stop_if_requested()
            show_life()

        between()
        made_from = _digest_of_inputs(job, inherited, form)
        if not (made_from and is_whole(folder) and Facts.read(folder).made_from == made_from):
            fill(folder, lambda _: _encode(job, inherited, form, folder, made_from, between))

    team.wait_for_leader(encode_if_needed)
    corpus, vocabulary, outputs = open_corpus(folder)
    sizes |= {"vocabulary_size": len(vocabulary), "output_size": outputs}
    codes = (inherited.source_codes, inherited.target_codes) if inherited else (job.codes, job.codes)
    description = ModelDescription(NetworkSettings(**sizes), vocabulary, *codes, form)
    segmenters = segmenters_of(description)
    if job.links:
        corpus = corpus._replace(word_parts=word_parts(corpus, vocabulary, segmenters[1]))
    dev = CorpusWriter(_encoder(segmenters, job.dev, job.max_length, form, for_training=False))
    dev.read([dev_rows])
    return Prepared(description, corpus, dev.in_memory(vocabulary, outputs), _dev_pairs(dev_rows, form))


def _check_links(job: Job, architecture: str, form: SourceFormat) -> None:
    if job.links and architecture != "transformer":
        raise UsageError("--links is for a transformer; leave it out")
    if job.hints and not job.links:
        raise UsageError("--hints takes its terms from word links; add --links")
    if job.hints and (form.row_size > 1 or len(form.target_languages) > 1):
        raise UsageError("--hints does not go with context, factors or several target languages; leave it out")


def with_preset(description: ModelDescription, job: Job, preset: str) -> ModelDescription:
    """The preset holds only for a job that says nothing of sizes."""
    if job.init or job.preset or job.network.keys() & PRESETS[preset].keys():
        return description
    return description._replace(settings=dataclasses.replace(description.settings, **_checked_sizes(job, preset)))


def _encode(
    job: Job, inherited: ModelDescription | None, form: SourceFormat, folder: Path, made_from: str | None,
    between: Callable[[], None],
) -> None:
    segmenters = segmenters_of(inherited) if inherited else [_segmenter(job.codes)] * 2
    encoder = _encoder(segmenters, job.bitext or ["-"], job.max_length, form, for_training=True)
    batches: Iterable[Rows] = read_row_batches(job.bitext)
    if job.links:
        encoder.links = LinkEncoder(encoder, form, job.links, job.hints)
        batches = with_links(batches, job.links)
    writer = CorpusWriter(encoder, scratch=folder)
    writer.read(batches, job.threads, between)
    if inherited:
        vocabulary, outputs = inherited.vocabulary, inherited.settings.output_size
    else:
        vocabulary, outputs = writer.vocabulary(job.max_vocabulary or (None if job.codes else MAX_WHOLE_WORDS))
    if unseen := [tag for tag in form.all_tags if tag not in writer.tally.tags]:
        warn(f"no source in {encoder.name} begins with {unseen[0]}, so this run teaches nothing about that tag")
    symbols = [*symbols_of(form, writer.tally), *HINT_SYMBOLS * writer.has_hints]
    writer.store(folder, vocabulary.extended(symbols), outputs, made_from)


def _digest_of_inputs(job: Job, inherited: ModelDescription | None, form: SourceFormat) -> str | None:
    """Of all that the encoded corpus depends on. None for a pipe, which cannot be known without being used up."""
    paths = [*(job.bitext or ["-"]), *filter(None, [job.links])]
    if any(is_standard_stream(path) or not is_regular_file(path) for path in paths):
        return None
    inputs: list[object] = [FORMAT_VERSION, job.max_length, job.max_vocabulary, dataclasses.asdict(form)]
    inputs += [_file_digest(job.codes), *(checksum(Path(path)) for path in paths), *filter(None, [job.hints])]
    if inherited:
        inputs += [inherited.vocabulary.tokens, inherited.vocabulary.specials, inherited.settings.output_size]
        inputs += map(_file_digest, (inherited.source_codes, inherited.target_codes))
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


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


def _checked_sizes(job: Job, preset: str) -> dict[str, Any]:
    sizes = _requested_sizes(job, NetworkSettings.architecture, preset)
    plugins.load("architectures", sizes["architecture"])
    if sizes["architecture"] == "transformer" and sizes["width"] % sizes["heads"]:
        raise UsageError(f"--width {sizes['width']} is not a multiple of --heads {sizes['heads']}; change one of them")
    if sizes.get("cell") == "ssru" and sizes["architecture"] in ("rnn", "attention", "conv"):
        raise UsageError("--cell ssru is for a transformer's decoder; leave out --arch or --cell")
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


def _source_format(job: Job, inherited: SourceFormat, dev_rows: Sequence[Sequence[str]]) -> SourceFormat:
    """The job's flags add to what the initial model reads. The dev set's first token shows the number of factors."""
    context = job.context or inherited.context
    if job.context_sides and not context:
        raise UsageError("--context-sides says what --context reads; add --context N")
    sides = job.context_sides or ("source" if inherited.context and not inherited.target_context else "both")
    form = SourceFormat(
        list(dict.fromkeys([*inherited.tags, *job.tags])),
        list(dict.fromkeys([*inherited.target_languages, *job.target_languages])),
        context, bool(context) and sides == "both", inherited.factors,
    )
    if not job.factors or form.factors:
        return form
    first = next((token for source, _ in dev_rows for token in form.take_tags(split_tokens(source))[1]), "")
    if "|" not in first:
        raise UserError(f"{name_of(job.dev[0])}: '{first}' has no factors; write each source token as in "
                        "word|lemma|tag, or leave out --factors")
    return dataclasses.replace(form, factors=first.count("|"))


def _dev_pairs(rows: Sequence[Sequence[str]], form: SourceFormat) -> list[tuple[Request, Sequence[str]]]:
    """The references stand for the translations of earlier sentences, so that all can be decoded at once."""
    requests = [Request(split_tokens(source), line) for line, (source, _) in enumerate(rows)]
    references = [form.words(split_tokens(target)) for _, target in rows]
    documents = Documents(Capabilities(context_size=form.context, reads_translations=form.target_context))
    pairs = zip(documents.with_context(requests, references), references, strict=True)
    return [(request, reference) for request, reference in pairs if request.tokens and reference]


def _encoder(
    segmenters: Sequence[Segmenter], paths: Sequence[str], max_length: int, form: SourceFormat, for_training: bool
) -> PairEncoder:
    (source, target), name = segmenters, " and ".join(map(name_of, paths))
    if form.is_plain:
        return PairEncoder(source, target, name, max_length)
    return FramedEncoder(source, target, name, max_length, form, for_training)


def segmenters_of(description: ModelDescription) -> tuple[Segmenter, Segmenter]:
    """They split a piece further if the model does not have it."""
    vocabulary = description.vocabulary
    outputs = {token for token in vocabulary.tokens[: description.settings.output_size] if token}
    return (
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
