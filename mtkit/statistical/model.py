"""A statistical model as arrays: building them from its text files, and mapping them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np

from mtkit.arrays.hashing import ABSENT
from mtkit.arrays.spool import Workspace
from mtkit.arrays.store import map_arrays, save_arrays
from mtkit.arrays.vocabulary import Vocabulary, WordTable
from mtkit.formats.arpa_reader import ArpaReader
from mtkit.formats.compounds import parse_compounds
from mtkit.formats.escapes import unescape
from mtkit.formats.joint_model import parse_joint_model
from mtkit.formats.packed_table import read_packed
from mtkit.formats.table_kinds import is_packed
from mtkit.formats.table_reader import Rows, read_table
from mtkit.formats.word_classes import parse_word_classes
from mtkit.lm.lookup import LanguageModels, Lexicon
from mtkit.statistical.config import COMPOUNDS, Feature, Kind, ModelConfig
from mtkit.statistical.factoring import Factoring
from mtkit.statistical.joint.tables import JointArrays, joint_arrays
from mtkit.statistical.operations.kernels import OperationTable
from mtkit.statistical.operations.tables import operation_table
from mtkit.statistical.table_arrays import PhraseTable, ReorderingTable, save_phrase_table, save_reordering_table
from mtkit.statistical.table_index import KEY_COLUMNS
from mtkit.streams import Progress
from mtkit.streams.reading import Block

ARRAYS_VERSION = 4  # Raise it with any change to the arrays; stored models then rebuild theirs.

ReadFile = Callable[[Feature, str], Iterator[Block]]  # A feature and the setting that names its file.


class ModelArrays(Protocol):
    """A kind of statistical model."""

    @classmethod
    def build(cls, config: ModelConfig, read: ReadFile, folder: Path, max_memory: int, threads: int) -> None: ...

    @classmethod
    def map(cls, config: ModelConfig, folder: Path) -> Self: ...


class Words(NamedTuple):
    """The words of both sides of all tables, as the tables spell them."""

    table: WordTable
    lm_ids: np.ndarray  # int32 (models, words)


@dataclass(frozen=True)
class PhraseModel:
    config: ModelConfig
    factoring: Factoring
    words: Words
    tables: Sequence[PhraseTable]
    reordering: ReorderingTable
    language_models: LanguageModels  # Their automaton holds the operation sequence models too.
    operations: Sequence[OperationTable]
    edges: np.ndarray  # as LanguageModels has them, for both kinds
    joint: JointArrays | None

    @classmethod
    def build(cls, config: ModelConfig, read: ReadFile, folder: Path, max_memory: int, threads: int) -> None:
        vocabulary = Vocabulary()
        for number, table in enumerate(config.all_of(Kind.TABLE)):
            rows = read_rows(config, table, read, vocabulary)
            save_phrase_table(folder, f"table{number}", rows, table.size, Workspace(max_memory, threads))
        for table in config.all_of(Kind.REORDERING):
            rows = read_rows(config, table, read, vocabulary)
            save_reordering_table(folder, "reordering", rows, Workspace(max_memory, threads))
        lexicons = save_words(config, read, vocabulary, folder, max_memory).lexicons
        _save_operations(config, read, vocabulary, lexicons[len(config.all_of(Kind.LANGUAGE_MODEL)) :], folder)
        for feature in config.all_of(Kind.JOINT):
            network = parse_joint_model(read(feature, "path"), str(config.file_of(feature)))
            save_arrays(folder, "joint", joint_arrays(network))
        for feature in config.features:
            if COMPOUNDS in feature.line.settings:  # It needs no arrays, but reading it checks and stores it.
                parse_compounds(read(feature, COMPOUNDS), str(config.file_of(feature, COMPOUNDS)))

    @classmethod
    def map(cls, config: ModelConfig, folder: Path) -> Self:
        tables = [map_arrays(folder, f"table{number}", PhraseTable) for number in range(len(config.all_of(Kind.TABLE)))]
        if config.all_of(Kind.REORDERING):
            reordering = map_arrays(folder, "reordering", ReorderingTable)
        else:
            reordering = ReorderingTable(np.zeros((0, KEY_COLUMNS), np.int32), np.zeros((0, 0), np.float32))
        ngrams = LanguageModels.map(folder, len(config.ngram_models))
        operations = [map_arrays(folder, f"operations{number}", OperationTable)
                      for number in range(len(config.all_of(Kind.OPERATIONS)))]
        words = map_arrays(folder, "words", Words)
        joint = map_arrays(folder, "joint", JointArrays) if config.all_of(Kind.JOINT) else None
        return cls(config, Factoring.of(config), words, tables, reordering, _of_words(ngrams, config), operations,
                   ngrams.edges, joint)


def lm_ids_of(tokens: Sequence[str], language_models: LanguageModels, factoring: Factoring) -> np.ndarray:
    """int32 (models, tokens): each target token's id in each model."""
    ids = np.empty((len(language_models.lexicons), len(tokens)), np.int32)
    for model in range(len(ids)):
        ids[model] = language_models.encode(factoring.for_language_model(model, tokens), model)
    return ids


def save_words(
    config: ModelConfig, read: ReadFile, vocabulary: Vocabulary, folder: Path, max_memory: int
) -> LanguageModels:
    """Store all n-gram models, and the tables' words with their ids in the language models."""
    features = config.ngram_models
    readers = [ArpaReader(read(feature, "path"), str(config.file_of(feature))) for feature in features]
    classes = [_classes(config, read, one, "classes") if one.kind == Kind.LANGUAGE_MODEL else None for one in features]
    ngrams = LanguageModels.build(readers, classes, max_memory)
    ngrams.save(folder)
    lm_ids = lm_ids_of(list(map(unescape, vocabulary.words())), _of_words(ngrams, config), Factoring.of(config))
    # A last column for ABSENT, which pads short phrases.
    save_arrays(folder, "words", Words(vocabulary.trimmed(), np.pad(lm_ids, ((0, 0), (0, -ABSENT)))))
    return ngrams


def _save_operations(
    config: ModelConfig, read: ReadFile, vocabulary: Vocabulary, lexicons: Sequence[Lexicon], folder: Path
) -> None:
    for number, (feature, lexicon) in enumerate(zip(config.all_of(Kind.OPERATIONS), lexicons, strict=True)):
        words = list(map(unescape, vocabulary.words()))
        sides = words, list(map(Factoring.of(config).surface, words))
        classes = [_classes(config, read, feature, key) for key in ("source-classes", "classes")]
        table = operation_table(lexicon, sides, classes, str(config.file_of(feature)))
        save_arrays(folder, f"operations{number}", table)


def _classes(config: ModelConfig, read: ReadFile, feature: Feature, key: str) -> dict[str, str] | None:
    if key not in feature.line.settings:
        return None
    return parse_word_classes(read(feature, key), str(config.file_of(feature, key)))


def _of_words(ngrams: LanguageModels, config: ModelConfig) -> LanguageModels:
    return LanguageModels(ngrams.automaton, ngrams.lexicons[: len(config.all_of(Kind.LANGUAGE_MODEL))])


def read_rows(config: ModelConfig, table: Feature, read: ReadFile, vocabulary: Vocabulary) -> Iterator[Rows]:
    path = config.file_of(table)
    with Progress(f"indexing {path.name}", unit="rows") as progress:
        if is_packed(path):
            blocks = read_packed(path, table.size, vocabulary)
        else:
            blocks = read_table(read(table, "path"), str(path), table.size, vocabulary)
        for rows in blocks:
            yield rows
            progress.advance(len(rows.scores))
