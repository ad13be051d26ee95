"""What a model reads and can do. Callers ask this, and never which kind of model it is."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from mtkit.decoding.limits import MAX_SEARCH_SIZE
from mtkit.decoding.options import SearchOptions

TokenPairs = Sequence[tuple[Sequence[str], Sequence[str]]]
Aligning = Callable[[TokenPairs, SearchOptions], Sequence[Sequence[tuple[int, int]]]]

# Every model honours these, if only by having nothing to batch, to draw at random or to put on a GPU.
COMMON_OPTIONS = frozenset({"threads", "device", "batch_size", "nbest", "seed", "links", "derivations"})


@dataclass(frozen=True, kw_only=True)
class Capabilities:
    """The defaults describe a model that reads plain tokens and promises nothing."""

    name: str = "this model"  # as messages call it
    options: Collection[str] = ()  # the fields of LoadOptions and SearchOptions that it honours, beyond the common ones
    max_search_size: int = MAX_SEARCH_SIZE  # of a beam or an n-best list

    # "costly": it honours them, but more slowly or with worse words around them, as a network does.
    constraints: Literal["none", "costly", "free"] = "none"
    reads_hints: bool = False  # whether it can write a term in the form that the sentence needs
    # "hints" come from attention or the like, and "exact" ones from how the translation was built.
    links: Literal["none", "hints", "exact"] = "none"
    align: Aligning | None = None  # word links between each source and a translation that it is shown
    has_derivations: bool = False

    reads_text: bool = False  # as people write it, from tokens that keep their spacing: see text/written.py
    writes_straight_quotes: bool = False  # as its training text did; then those of a source stay straight too
    counts: Callable[[str], float] | None = None  # about how often a spelling occurs in ten million words
    knows: Callable[[str], bool] | None = None  # whether it can read a token, if it can tell
    reads_subwords: bool = False  # Then it can read a word that it never saw, and write one that does not exist.
    reads_factors: bool = False  # tokens such as word|lemma|tag
    trees: Literal["none", "optional", "required"] = "none"
    context_size: int = 0  # how many earlier sentences it reads
    reads_translations: bool = False  # of those sentences too
    reads_examples: int = 0  # how many of a memory's nearest pairs it can be shown
    target_languages: Sequence[str] = ()  # if it can be told which to write
    # A model that honours `source_language` judges both languages itself. These are its own, where it has just one.
    own_languages: tuple[str | None, str | None] = (None, None)
    usual_targets: Sequence[str] = ()  # of such a model, if it writes just a few
    tags: Sequence[str] = ()  # those that a line may be given

    def honours(self, option: str) -> bool:
        if option == "tags":
            return bool(self.tags)
        if option == "target_language":
            return bool(self.target_languages) or "source_language" in self.options
        return option in COMMON_OPTIONS or option in self.options
