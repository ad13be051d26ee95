import pytest

from mtkit.system.translator import Translator
from tests.support import shell, write
from tests.system.stand_in_models import DICTIONARY, MANIFEST, WordForWord


@pytest.fixture(scope="session")
def translator(tmp_path_factory):
    """Makes a Translator around a stand-in decoder."""
    folder = tmp_path_factory.mktemp("stand-in")

    def make(decoder=None, source="en", target="de", **settings):
        write(folder / "system.toml", MANIFEST.format(source=source, target=target))
        return Translator(folder, decoder=decoder or WordForWord(), **settings)

    return make


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A folder with `model` and `system`, phrase-based, made by the tools from raw text."""
    folder = tmp_path_factory.mktemp("trained")
    words = list(DICTIONARY)[:16]
    sentences = [[words[(start + step * index) % 16] for index in range(4)]
                 for start in range(16) for step in (1, 3, 5)]
    write(folder / "raw.en", "".join(f"{' '.join(words).capitalize()}.\n" for words in sentences))
    write(folder / "tok.de", "".join(f"{' '.join(map(DICTIONARY.get, words))} .\n" for words in sentences))
    write(folder / "links", "0-0 1-1 2-2 3-3 4-4\n" * len(sentences))
    shell("""
        tokenize -l en < raw.en > cased.en; learn-truecase < cased.en > casing; truecase casing < cased.en > tok.en
        extract-phrases tok.en tok.de links > phrases; train-lm -o 2 < tok.de > lm.arpa
        compile-model --phrases phrases --lm lm.arpa --output model
        build-system model --src en --tgt de --truecase casing --output built; mv built system
    """, cwd=folder)
    return folder
