"""Name to implementation, imported on demand.

Another package extends a table through the entry-point group `mtkit.KIND`, with the same
`module:name` strings. Built-in names cannot be taken over.
"""

import importlib
from typing import Any, NamedTuple

from mtkit.streams import UserError

TOOLS_BY_STAGE = {
    "Text": ("tokenize", "detokenize", "learn-truecase", "truecase", "split-sentences", "select-factors",
             "learn-compounds", "split-compounds", "learn-bpe", "apply-bpe"),
    "Corpus": ("import-corpus", "align-documents", "align-sentences", "mine-pairs", "embed-sentences", "clean-corpus",
               "prepare-data", "prepare-text"),
    "Word alignment": ("align", "symmetrize", "aer"),
    "Statistical models": (
        "extract-phrases", "score-phrases", "extract-rules", "train-lm", "score-lm", "learn-classes",
        "train-joint-model", "compile-grammar", "compile-model", "estimate-needs",
    ),
    "Neural models": ("train-nmt", "score-pairs", "pick-translations", "import-model", "export-model"),
    "Translating": ("decode-beam", "build-system", "translate", "lookup-tm", "serve", "edit-corrections"),
    "Tuning and scoring": ("mert", "rerank", "tune-model", "adapt-system", "bleu"),
    "Judging quality": ("train-metric", "estimate-quality", "correlate-metric"),
    "Analysis": ("compare-systems", "score-contrastive", "plot-alignment", "plot-training"),
    "Clusters": ("run-sharded",),
}
# Too generic as program names, so they exist only as `mtkit NAME`.
SUBCOMMANDS = ("recipe", "demo", "plugins", "completion")

BUILT_IN: dict[str, dict[str, str]] = {
    "tools": {
        name: f"mtkit.cli.{name.replace('-', '_')}"
        for names in (*TOOLS_BY_STAGE.values(), SUBCOMMANDS)
        for name in names
    },
    "aligners": {
        "model1": "mtkit.align.methods:MODEL1",
        "diagonal": "mtkit.align.methods:DIAGONAL",
        "hmm": "mtkit.align.methods:HMM",
        "fertility": "mtkit.align.methods:FERTILITY",
    },
    "architectures": {
        "transformer": "mtkit.neural.architectures.transformer:Transformer",
        "attention": "mtkit.neural.architectures.attention:AttentionRnn",
        "rnn": "mtkit.neural.architectures.rnn:Rnn",
        "conv": "mtkit.neural.architectures.conv:Conv",
    },
    "documents": {
        "html": "mtkit.documents.html:Html",
        "epub": "mtkit.documents.epub:Epub",
        "markdown": "mtkit.documents.markdown:Markdown",
        "docx": "mtkit.documents.docx:Docx",
        "pptx": "mtkit.documents.pptx:Pptx",
        "odt": "mtkit.documents.odt:Odt",
        "srt": "mtkit.documents.srt:Srt",
        "vtt": "mtkit.documents.vtt:Vtt",
        "po": "mtkit.documents.po:Po",
        "xliff": "mtkit.documents.xliff:Xliff",
        "json": "mtkit.documents.json:Json",
        "yaml": "mtkit.documents.yaml:Yaml",
        "android": "mtkit.documents.android:Android",
        "strings": "mtkit.documents.apple:AppleStrings",
        "properties": "mtkit.documents.properties:Properties",
    },
    "features": {},
    "metrics": {
        "bleu": "mtkit.metrics.bleu:Bleu",
        "chrf": "mtkit.metrics.chrf:Chrf",
        "ter": "mtkit.metrics.ter:Ter",
        "bertscore": "mtkit.quality.bertscore:BertScore",
    },
    "models": {
        "neural": "mtkit.neural.kind:NeuralKind",
        "statistical": "mtkit.statistical.kind:StatisticalKind",
        "pretrained": "mtkit.pretrained.kind:PretrainedKind",
    },
    "steps": {
        "tokenize": "mtkit.text.steps:tokenize",
        "truecase": "mtkit.text.steps:truecase",
        "undo-truecase": "mtkit.text.steps:undo_truecase",
        "detokenize": "mtkit.text.steps:detokenize",
    },
    "tokenizers": {
        "moses": "mtkit.text.tokenizer:MosesTokenizer",
        "icu": "mtkit.text.word_segmentation:SegmentingTokenizer",
        "whitespace": "mtkit.text.tokenizer:WhitespaceTokenizer",
    },
}
TOOL_ATTRIBUTES = ("EXAMPLE", "add_arguments", "run")


class Registration(NamedTuple):
    target: str  # `module` or `module:name`
    package: str


def registered(kind: str) -> dict[str, Registration]:
    """Everything of one kind, built-in names first. Slow: it reads every installed package's metadata."""
    from importlib.metadata import entry_points

    table = {name: Registration(target, "mtkit") for name, target in BUILT_IN[kind].items()}
    for entry in sorted(entry_points(group=f"mtkit.{kind}"), key=lambda entry: entry.name):
        table.setdefault(entry.name, Registration(entry.value, entry.dist.name if entry.dist else entry.module))
    return table


def load(kind: str, name: str) -> Any:
    if name in BUILT_IN[kind]:
        return _resolve(BUILT_IN[kind][name])
    table = registered(kind)
    if name not in table:
        known = ", ".join(table) or "none"
        raise UserError(f"'{name}' is not among the {kind} ({known}); check the name, or install its plug-in")
    try:
        plug_in = _resolve(table[name].target)
        for attribute in TOOL_ATTRIBUTES if kind == "tools" else ():
            getattr(plug_in, attribute)
        return plug_in
    except (Exception, SystemExit) as error:  # Importing someone else's code can raise anything.
        raise UserError(
            f"the plug-in '{name}' of package {table[name].package} does not load "
            f"({type(error).__name__}: {error}); repair or uninstall that package"
        ) from error


def load_learned_metric() -> Any:
    """Such a metric is named by its directory, and so has no entry in the table."""
    return _resolve("mtkit.quality.learned.metric:LearnedMetric")


def _resolve(target: str) -> Any:
    module_name, _, attribute = target.partition(":")
    module = importlib.import_module(module_name)
    return getattr(module, attribute) if attribute else module
