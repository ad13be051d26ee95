"""What `prepare-text` found in a corpus, which a system needs in order to treat its input alike."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from mtkit.formats.manifest import read_manifest, write_manifest
from mtkit.streams import UserError

FORMAT_VERSION = 1


class Preparation(NamedTuple):
    apostrophe: str  # the one that the target text mostly has
    first_words: Collection[str]  # source words, in lower case, that a truecaser misses since they only start sentences
    copied_names: Collection[str] = ()  # rare ones that translators mostly copied, and that the model has seen


def write_preparation(path: Path, preparation: Preparation) -> None:
    content = {"apostrophe": preparation.apostrophe, "first_words": " ".join(sorted(preparation.first_words)),
               "copied_names": " ".join(sorted(preparation.copied_names))}
    write_manifest(path, FORMAT_VERSION, content)


def read_preparation(path: Path) -> Preparation:
    content = read_manifest(path, FORMAT_VERSION)
    apostrophe, words, names = content.get("apostrophe"), content.get("first_words"), content.get("copied_names", "")
    if apostrophe not in ("'", "’") or not (isinstance(words, str) and isinstance(names, str)):
        raise UserError(f"{path} is not a record of text preparation; use the file from prepare-text --save")
    return Preparation(apostrophe, frozenset(words.split()), frozenset(names.split()))
