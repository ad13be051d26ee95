"""Parse tokenised sentences with spaCy: a sentence a line in, CoNLL-U out.

It imports nothing from mtkit, so any Python that has spaCy can run this file.

example:
  python -m mtkit.text.parse_spacy en_core_web_sm < tok.en > trees.conllu
"""

import argparse
import html
import re
import signal
import sys
from collections.abc import Iterable, Iterator
from typing import Any

UNUSED_STAGES = ["ner", "lemmatizer", "senter"]
_MOSES_ESCAPE = re.compile(r"&(?:amp|lt|gt|apos|quot|#124|#91|#93);")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     allow_abbrev=False)
    parser.add_argument("model", metavar="MODEL", help="an installed spaCy pipeline, or its folder")
    pipeline = _load(parser.parse_args().model)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    documents = ((_document(pipeline, tokens), tokens) for tokens in _read_sentences(sys.stdin.buffer))
    for document, tokens in pipeline.pipe(documents, as_tuples=True):
        sys.stdout.buffer.write(_conllu(document, tokens).encode())


def _load(model: str) -> Any:
    try:
        import spacy
    except ImportError:
        sys.exit(f"parse_spacy: {sys.executable} has no spaCy; run pip install spacy, or use a Python that has it")
    try:
        pipeline = spacy.load(model, exclude=UNUSED_STAGES)
    except OSError:
        sys.exit(f"parse_spacy: spaCy cannot load {model}; install it with: python -m spacy download {model}")
    if "parser" not in pipeline.pipe_names:
        sys.exit(f"parse_spacy: {model} has no dependency parser; choose a pipeline that has one")
    return pipeline


def _read_sentences(lines: Iterable[bytes]) -> Iterator[list[str]]:
    """CoNLL-U has no empty sentence, so empty lines are left out."""
    for number, line in enumerate(lines, 1):
        try:
            if tokens := [token.decode() for token in line.removeprefix(b"\xef\xbb\xbf").split()]:
                yield tokens
        except UnicodeDecodeError:
            sys.exit(f"parse_spacy: line {number} is not UTF-8; convert the text with iconv")


def _document(pipeline: Any, tokens: list[str]) -> Any:
    """The tokens as one sentence, spelt as the parser saw words in its training."""
    from spacy.tokens import Doc

    words = [_MOSES_ESCAPE.sub(lambda match: html.unescape(match[0]), token) for token in tokens]
    return Doc(pipeline.vocab, words=words, sent_starts=[True] + [False] * (len(words) - 1))


def _conllu(document: Any, tokens: list[str]) -> str:
    rows = (
        (word.i + 1, token, "_", word.pos_ or "_", word.tag_ or "_", "_",
         0 if word.head.i == word.i else word.head.i + 1, word.dep_ or "_", "_", "_")
        for word, token in zip(document, tokens, strict=True)
    )
    return "".join("\t".join(map(str, row)) + "\n" for row in rows) + "\n"


if __name__ == "__main__":
    main()
