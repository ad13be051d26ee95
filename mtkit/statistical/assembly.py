"""Describing a new model: its moses.ini from a list of files, with starting weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mtkit.formats.moses_ini import FeatureLine, MosesIni
from mtkit.formats.weights import Values
from mtkit.statistical.config import (
    CHART_SEARCH,
    COMPOUNDS,
    COUNT_BINS,
    SPLIT_UNKNOWN,
    Kind,
    ModelConfig,
    load_phrase_feature,
)

DISTORTION_LIMIT = 6
TABLE_LIMIT = 20
GLUE_SPAN = 1000
JOINT_WEIGHT, JOINT_BEAM = 0.3, 1500  # With a joint model few hypotheses recombine, so more have to be kept.
OPERATIONS_WEIGHT = 0.1
OPERATIONS_WORD_BONUS = 0.15  # makes up for what such a model charges each word, so that the output keeps its length


@dataclass(frozen=True)
class ModelParts:
    tables: Sequence[tuple[str, int]]  # each with its number of scores
    language_models: Sequence[str]
    class_models: Sequence[Sequence[str]] = ()  # ARPA file, classes file
    operation_models: Sequence[Sequence[str]] = ()  # ARPA file, and perhaps files of source and of target classes
    joint_model: str | None = None
    reordering: str | None = None
    reordering_model: str = "wbe"
    count_features: bool = False
    split_unknown: bool = False
    compounds: str | None = None  # those that are split in the target text; the first language model names the file
    plug_ins: Sequence[str] = ()
    glue: str | None = None  # With these rules the tables are a grammar.
    max_span: int = 20  # for the other rules
    factors: bool = False  # whether input tokens are word|lemma|tag
    lemma_table: tuple[str, int] | None = None  # for words that the other tables lack
    factor_models: Sequence[str] = ()  # over the second, third... factor of the tables' targets


def assemble(parts: ModelParts) -> ModelConfig:
    """The starting weights are those of Moses' training script."""
    sides = {"input-factor": "0", "output-factor": ",".join(map(str, range(1 + len(parts.factor_models))))}
    tables = [*parts.tables, *([parts.lemma_table] if parts.lemma_table else [])]
    features: list[tuple[str, str, dict[str, str], list[float]]]
    per_word = -1.0 - OPERATIONS_WORD_BONUS * len(parts.operation_models)
    features = [(Kind.WORDS.value, "WordPenalty0", {}, [per_word]), (Kind.PHRASES.value, "PhrasePenalty0", {}, [0.2])]
    for number, (path, scores) in enumerate(tables):
        settings = {"num-features": str(scores), "table-limit": str(TABLE_LIMIT), **sides, "path": path}
        settings["input-factor"] = "0" if number < len(parts.tables) else "1"
        features.append((Kind.TABLE.value, f"TranslationModel{number}", settings, [0.2] * scores))
    if parts.reordering:
        model = f"{parts.reordering_model}-msd-bidirectional-fe-allff"
        settings = {"num-features": "6", "type": model, **sides, "path": parts.reordering}
        features.append((Kind.REORDERING.value, "LexicalReordering0", settings, [0.3] * 6))
    if parts.glue:
        features.append((Kind.TABLE.value, "Glue0", {"num-features": "1", **sides, "path": parts.glue}, [1.0]))
    else:
        features.append((Kind.DISTORTION.value, "Distortion0", {}, [0.3]))
    language_models = [{"path": path} for path in parts.language_models]
    if parts.compounds:
        language_models[0][COMPOUNDS] = parts.compounds
    language_models += [{"classes": classes, "path": path} for path, classes in parts.class_models]
    language_models += [{"factor": str(factor), "path": path} for factor, path in enumerate(parts.factor_models, 1)]
    for number, settings in enumerate(language_models):
        weight = 0.5 / len(language_models)
        features.append((Kind.LANGUAGE_MODEL.value, f"LM{number}", {"factor": "0", **settings}, [weight]))
    for number, files in enumerate(parts.operation_models):
        settings = dict(zip(("path", "source-classes", "classes"), files, strict=False))
        features.append((Kind.OPERATIONS.value, f"OperationSequence{number}", settings, [OPERATIONS_WEIGHT]))
    if parts.joint_model:
        features.append((Kind.JOINT.value, "JointModel0", {"path": parts.joint_model}, [JOINT_WEIGHT]))
    if parts.count_features:
        features.append((Kind.COUNTS.value, "PhraseCount0", {}, [0.0] * len(COUNT_BINS)))
    features += [(name, f"{name}0", {}, [0.1] * load_phrase_feature(name).size) for name in parts.plug_ins]
    sections = {
        "input-factors": ["0", "1"] if parts.factors else ["0"],
        "mapping": [f"{number} T {number}" for number in range(len(tables) + bool(parts.glue))],
    }
    if parts.glue:
        spans = [str(parts.max_span)] * len(tables) + [str(GLUE_SPAN)]
        sections |= {"search-algorithm": [str(CHART_SEARCH)], "inputtype": ["3"], "non-terminals": ["X"],
                     "max-chart-span": spans}
    else:
        sections["distortion-limit"] = [str(DISTORTION_LIMIT)]
    if parts.joint_model:
        sections["stack"] = [str(JOINT_BEAM)]
    if parts.split_unknown:
        sections[SPLIT_UNKNOWN] = ["yes"]
    if parts.lemma_table:
        sections["decoding-graph-backoff"] = ["0"] * len(parts.tables) + ["1"]
    lines = [FeatureLine(feature_type, name, settings) for feature_type, name, settings, _ in features]
    ini = MosesIni(lines, {name: tuple(weights) for _, name, _, weights in features}, sections)
    return ModelConfig(ini, Path("the new model"))


def noisy_channel_weights(config: ModelConfig) -> Values:
    """p(f|e) times p(e), and nothing else (Brown et al. 1993)."""
    weights = {table.name: (1.0,) + (0.0,) * (table.size - 1) for table in config.all_of(Kind.TABLE)}
    return weights | {model.name: (1.0,) for model in config.all_of(Kind.LANGUAGE_MODEL)[:1]}


def with_weights(config: ModelConfig, weights: Values) -> ModelConfig:
    return ModelConfig(replace(config.ini, weights=weights), config.path)
