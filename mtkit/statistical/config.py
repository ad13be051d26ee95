"""What a moses.ini means: its features and search limits, checked. Whatever we cannot do is refused by name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Any

from mtkit import plugins
from mtkit.decoding.limits import MAX_SEARCH_SIZE
from mtkit.decoding.protocol import UNKNOWN_WORD_PENALTY
from mtkit.formats.moses_ini import FeatureLine, MosesIni
from mtkit.streams import UserError

CHART_SEARCH = 3  # Moses' number for it.
COUNT_BINS = (1, 2, 3)  # PhraseCount has an indicator for pairs seen just this often.
SPLIT_UNKNOWN = "split-unknown-words"
COMPOUNDS = "compounds"
FILE_SETTINGS = ("path", "classes", "source-classes", COMPOUNDS)


class Kind(Enum):
    """Each is the type that moses.ini gives it."""

    REORDERING = "LexicalReordering"
    DISTORTION = "Distortion"
    LANGUAGE_MODEL = "KENLM"
    OPERATIONS = "OperationSequence"
    JOINT = "JointModel"
    UNKNOWN_WORDS = "UnknownWordPenalty"
    WORDS = "WordPenalty"
    PHRASES = "PhrasePenalty"
    TABLE = "PhraseDictionaryMemory"
    COUNTS = "PhraseCount"
    PLUG_IN = ""


_KINDS = {kind.value.lower(): kind for kind in Kind}
_STATEFUL = (Kind.REORDERING, Kind.DISTORTION, Kind.LANGUAGE_MODEL, Kind.OPERATIONS, Kind.JOINT)
_REPEATABLE = (Kind.LANGUAGE_MODEL, Kind.OPERATIONS, Kind.TABLE, Kind.PLUG_IN)
_SIZES = {Kind.REORDERING: 6, Kind.COUNTS: len(COUNT_BINS)}
_COMMON_SETTINGS = ("num-features", "tuneable")
_SETTINGS = {
    Kind.TABLE: ("path", "table-limit", "input-factor", "output-factor"),
    Kind.REORDERING: ("path", "type", "input-factor", "output-factor"),
    Kind.LANGUAGE_MODEL: ("path", "classes", COMPOUNDS, "factor", "order", "lazyken", "load"),
    Kind.OPERATIONS: ("path", "classes", "source-classes"),
    Kind.JOINT: ("path",),
}
_REORDERING_TYPE = re.compile(r"(wbe-|phrase-|hier-)?msd-bidirectional-fe(-allff)?")
# These change only what Moses prints or how it prunes, and none changes a translation's score.
_IGNORED_SECTIONS = (
    "beam-threshold", "cube-pruning-diversity", "cube-pruning-lazy-scoring", "include-segmentation-in-n-best",
    "labeled-n-best-list", "max-trans-opt-per-coverage", "n-best-factor", "n-best-list", "output-search-graph",
    "output-word-graph", "print-alignment-info", "print-alignment-info-in-n-best", "report-segmentation", "rule-limit",
    "threads", "translation-details", "verbose",
)
_SECTIONS = (
    "cube-pruning-pop-limit", "decoding-graph-backoff", "distortion-limit", "early-distortion-cost", "input-factors",
    "inputtype", "mapping", "max-chart-span", "non-terminals", "max-phrase-length", "search-algorithm", "stack",
    SPLIT_UNKNOWN,
)


@dataclass(frozen=True)
class Feature:
    kind: Kind
    line: FeatureLine
    columns: slice  # of the model's feature vector

    @property
    def name(self) -> str:
        return self.line.name

    @property
    def size(self) -> int:
        return self.columns.stop - self.columns.start


class ModelConfig:
    """`path` is the moses.ini, for messages and as the base of relative paths."""

    def __init__(self, ini: MosesIni, path: Path) -> None:
        self.ini, self.path = ini, path
        self.features = self._lay_out(ini.features)
        self.layout = [(feature.name, feature.columns) for feature in self.features]
        self.is_grammar = self.section_number("search-algorithm", 0) == CHART_SEARCH
        self._check_sections()
        self.distortion_limit = self.section_number("distortion-limit", -1)
        self.max_phrase_length = self.section_number("max-phrase-length", 20)
        self.least_beam = max(self.section_number("stack", 0), self.section_number("cube-pruning-pop-limit", 0))
        if self.least_beam > MAX_SEARCH_SIZE:
            raise self.error(f"a beam of {self.least_beam} is over the limit of {MAX_SEARCH_SIZE:,}; lower [stack] "
                             "and [cube-pruning-pop-limit]")
        self.early_distortion = self._is_on("early-distortion-cost")
        self.splits_unknown_words = self._is_on(SPLIT_UNKNOWN)
        if self.splits_unknown_words and (self.is_grammar or len(self.section_numbers("input-factors")) > 1):
            raise self.error(f"[{SPLIT_UNKNOWN}] is not supported in a grammar or with input factors; remove it")
        if self.is_grammar and any(COMPOUNDS in line.settings for line in ini.features):
            raise self.error(f"{COMPOUNDS}= is not supported in a grammar; remove it, and run split-compounds --undo")
        self.weights = {UNKNOWN_WORD_PENALTY: (1.0,)} | ini.weights
        for feature in self.features:
            if len(self.weights.get(feature.name, ())) != feature.size:
                raise self.error(f"{feature.name} needs {feature.size} weight(s) under [weight]; give it that many")
        if stray := self.weights.keys() - {feature.name for feature in self.features}:
            raise self.error(f"there are weights for {min(stray)} but no such feature; remove them, or add the feature")

    @property
    def size(self) -> int:
        return self.features[-1].columns.stop

    def all_of(self, kind: Kind) -> list[Feature]:
        return [feature for feature in self.features if feature.kind == kind]

    @property
    def ngram_models(self) -> list[Feature]:
        """In the order in which they share an automaton."""
        return self.all_of(Kind.LANGUAGE_MODEL) + self.all_of(Kind.OPERATIONS)

    def first_column(self, kind: Kind) -> int:
        """-1 if the model lacks such a feature."""
        return next((feature.columns.start for feature in self.all_of(kind)), -1)

    def file_of(self, feature: Feature, setting: str = "path") -> Path:
        return self.path.parent / feature.line.settings[setting]

    def table_limit(self, table: Feature) -> int:
        return max(self.number(table.line.settings.get("table-limit", "20"), f"{table.name}'s table-limit"), 0)

    def section_number(self, section: str, default: int) -> int:
        lines = self.ini.sections.get(section)
        return self.number(" ".join(lines), f"[{section}]") if lines else default

    def section_numbers(self, section: str) -> list[int]:
        return [self.number(text, f"[{section}]") for text in " ".join(self.ini.sections.get(section, [])).split()]

    def error(self, message: str) -> UserError:
        return UserError(f"{self.path}: {message}")

    def number(self, text: str, what: str) -> int:
        try:
            return int(text)
        except ValueError:
            raise self.error(f"{what} is '{text}'; give a whole number") from None

    def _is_on(self, section: str) -> bool:
        return (self.ini.sections.get(section, ["no"]) or ["yes"])[0].lower() in ("yes", "y", "true", "1")

    def _lay_out(self, lines: Sequence[FeatureLine]) -> list[Feature]:
        kinds = [(_KINDS.get(line.type.lower(), Kind.PLUG_IN), line) for line in lines]
        if all(kind != Kind.UNKNOWN_WORDS for kind, _ in kinds):
            kinds.append((Kind.UNKNOWN_WORDS, FeatureLine(Kind.UNKNOWN_WORDS.value, UNKNOWN_WORD_PENALTY)))
        features: list[Feature] = []
        # Moses prints the features that depend on earlier phrases first.
        for kind, line in sorted(kinds, key=lambda pair: pair[0] not in _STATEFUL):
            if any(line.name == other.name or (kind == other.kind and kind not in _REPEATABLE) for other in features):
                raise self.error(f"a second {line.type} feature, {line.name}, is not supported; keep one")
            start = features[-1].columns.stop if features else 0
            features.append(Feature(kind, line, slice(start, start + self._checked_size(kind, line))))
        if all(feature.kind != Kind.TABLE for feature in features):
            raise self.error(f"there is no phrase table; add a {Kind.TABLE.value} feature")
        return features

    def _checked_size(self, kind: Kind, line: FeatureLine) -> int:
        if kind == Kind.PLUG_IN:
            if line.type not in plugins.registered("features"):
                raise self.error(f"the feature type {line.type} is not supported; use {Kind.TABLE.value} for a text "
                                 f"table and {Kind.LANGUAGE_MODEL.value} for an ARPA file, or install its plug-in")
            return int(load_phrase_feature(line.type).size)
        for key, value in line.settings.items():
            if key not in (*_COMMON_SETTINGS, *_SETTINGS.get(kind, ())):
                raise self.error(f"{line.name}'s setting {key}={value} is not supported; remove it")
        if kind in _SETTINGS and not line.settings.get("path"):
            raise self.error(f"{line.name} has no file; add path=FILE")
        if kind == Kind.REORDERING and not _REORDERING_TYPE.fullmatch(line.settings.get("type", "")):
            raise self.error(f"the reordering type '{line.settings.get('type', '')}' is not supported; "
                             "use wbe-, phrase- or hier-msd-bidirectional-fe")
        if kind == Kind.UNKNOWN_WORDS and line.name != UNKNOWN_WORD_PENALTY:
            raise self.error(f"another name for {UNKNOWN_WORD_PENALTY} is not supported; remove name={line.name}")
        expected = _SIZES.get(kind, 1)
        size = self.number(line.settings.get("num-features", str(expected)), f"{line.name}'s num-features")
        if size < 1 or (kind != Kind.TABLE and size != expected):
            raise self.error(f"{line.name} cannot have {size} scores; correct its num-features")
        return size

    def _check_sections(self) -> None:
        for section in self.ini.sections:
            if section not in _SECTIONS and section not in _IGNORED_SECTIONS:
                raise self.error(f"the section [{section}] is not supported; remove it")
        choices = {"inputtype": ["0", "3"], "search-algorithm": ["0", "1", "3"], "non-terminals": ["X"]}
        if self.is_grammar:
            choices |= {"input-factors": ["0"], "decoding-graph-backoff": []}
        for section, allowed in choices.items():
            if (value := " ".join(self.ini.sections.get(section, []))) not in ("", *allowed):
                raise self.error(f"[{section}] {value} is not supported; use {' or '.join(allowed) or 'none'}")
        for feature in self.features if self.is_grammar else ():
            if feature.kind in (Kind.REORDERING, Kind.DISTORTION, Kind.OPERATIONS, Kind.JOINT, Kind.PLUG_IN):
                raise self.error(f"{feature.line.type} is not supported in a grammar; remove it")
            if feature.line.settings.get("output-factor", "0") != "0":
                raise self.error(f"{feature.name}'s output factors are not supported in a grammar; keep only 0")
        # Each table is a decoding path of its own, and `T 0` is short for `0 T 0`.
        steps = [["0", *line.upper().split()][-3:] for line in self.ini.sections.get("mapping", [])]
        paths = [[str(table), "T", str(table)] for table in range(len(self.all_of(Kind.TABLE)))]
        if steps and steps != paths:
            raise self.error(f"this [mapping] is not supported; write {', '.join(map(' '.join, paths))}, one a line")


def load_phrase_feature(name: str) -> Any:
    plug_in = plugins.load("features", name)
    if not (hasattr(plug_in, "size") and hasattr(plug_in, "score_phrase")):
        raise UserError(f"the plug-in {name} lacks size or score_phrase; one that scores sentences is for rerank")
    return plug_in
