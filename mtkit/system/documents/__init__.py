"""Translating the text of a file and leaving the rest of it alone."""

from collections.abc import Callable, Sequence
from importlib import import_module

from mtkit.streams import FileName

Translate = Callable[[Sequence[str]], list[str]]  # such as Translator.translate


def translate_document(format: str, path: FileName, translate: Translate, source: str, target: str) -> bytes:
    """`format` is html, po or xliff; `source` and `target` are the languages of `translate`."""
    return import_module(f"{__name__}.{format}").translate_file(path, translate, source, target)
