"""Translate raw text, a document or a folder with a system, keeping numbers, placeholders, tags and required terms."""

import argparse
import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING

from mtkit import plugins
from mtkit.cli import options
from mtkit.cli.review_options import add_review_options, check_review_options, review_of
from mtkit.cli.search_options import add_search_options, search_settings
from mtkit.decoding.context import Session
from mtkit.documents.choosing import TEXT, format_of_file
from mtkit.documents.openings import batches_of_text
from mtkit.formats.nbest import Entry, format_entry
from mtkit.formats.units import Place
from mtkit.streams import Progress, UsageError, name_of, open_output, read_batches, warn, write_lines
from mtkit.streams.reading import is_standard_stream, open_input, read_bytes

if TYPE_CHECKING:
    from mtkit.documents.folders import Tree
    from mtkit.documents.review import Review
    from mtkit.system.results import Translation
    from mtkit.system.translator import Translator

FILTER = True
EXAMPLE = """translate system < raw.en
translate system --glossary terms.csv --tm memory.tmx messages.pot > de.po
translate system en.json --existing de.json --output de.new.json
translate system manual/ --output handbuch/"""

BATCH_LINES = 1024
KINDS = ("number", "url", "address", "emoji", "code", "placeholder", "tag", "path", "mention", "telephone",
         "identifier", "escape", "symbol", "name")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", metavar="SYSTEM",
                        help="a system directory, such as a recipe's DIR/system; or a Hugging Face model's folder or "
                             "hub name, with --src and --tgt if it knows several languages")
    parser.add_argument("file", nargs="?", metavar="FILE", help="text, a document or a folder (default: stdin)")
    parser.add_argument("--format", choices=_Formats(), metavar="FORMAT",
                        help="text, in which each line is a sentence or a paragraph; or "
                             f"{', '.join(plugins.BUILT_IN['documents'])} or a plug-in's format "
                             "(default: by the name of FILE; or else text, unless it opens as another format)")
    parser.add_argument("--existing", metavar="FILE",
                        help="for app strings, an earlier translation whose values are kept; for a folder, a folder")
    parser.add_argument("--nbest", type=options.positive_int, metavar="K",
                        help="write an n-best list with up to K translations of each line")
    parser.add_argument("--explain", nargs="?", const="-", type=options.output_file, metavar="FILE",
                        help="write a JSON line about each sentence, to FILE or else in place of the translations")
    parser.add_argument("--output", metavar="FILE",
                        help="write here, whole or not at all, compressed if the name says so; for a folder, "
                             "the folder of its translation (default: stdout)")
    quality = parser.add_argument_group("which translations need a person")
    quality.add_argument("--quality", metavar="MODEL",
                         help="estimate each one's quality with a reference-free metric or an encoder, for --explain, "
                              "a note in XLIFF and PO, and a list of the worst")
    add_review_options(quality, "mark for review only what is estimated below this, and list only that")
    add_translator_options(parser)


def add_translator_options(parser: argparse.ArgumentParser) -> None:
    """`serve` has these too."""
    rules = parser.add_argument_group("what the output must hold (each flag can be repeated)")
    rules.add_argument("--glossary", action="append", default=[], metavar="FILE",
                       help="required terms, as CSV, TSV, XLSX, JSON Lines or TBX")
    rules.add_argument("--exact-terms", action="store_true",
                       help="write each term as it is listed, even with a model that can inflect it")
    rules.add_argument("--tm", action="append", default=[], metavar="FILE",
                       help="a translation memory, such as TMX or a table, whose matches come before the model")
    options.add_columns(rules)
    rules.add_argument("--keep", action="append", default=[], metavar="REGEX", help="more spans to leave unchanged")
    rules.add_argument("--no-keep", action="extend", type=_kinds, default=[], metavar="KIND",
                       help=f"leave these to the model: {', '.join(KINDS)} or all")
    rules.add_argument("--numbers", choices=("localized", "verbatim"), default="localized",
                       help="give quantities the target language's separators, or leave them (default: %(default)s)")
    rules.add_argument("--tm-similarity", type=options.fraction, default=0.3, metavar="S",
                       help="how like a sentence one in --tm must be to lend it words and phrases; with 1, none does "
                            "(default: %(default)s)")
    steps = parser.add_argument_group("your own text steps, as shell commands")
    steps.add_argument("--prepare", metavar="COMMAND", help="from raw text to the model's tokens")
    steps.add_argument("--restore", metavar="COMMAND", help="from the model's tokens to raw text")
    steps.add_argument("--parse", metavar="COMMAND", help="for a tree-to-string system, from tokens to trees")
    add_search_options(parser)


def run(args: argparse.Namespace) -> None:
    from mtkit.documents.files import File, FileTranslator

    is_folder = not is_standard_stream(args.file) and os.path.isdir(args.file)
    format = args.format or (None if is_folder or is_standard_stream(args.file) else format_of_file(args.file))
    is_text = not is_folder and format in (None, TEXT)
    _check_usage(args, is_text)
    tree = _tree(args) if is_folder else None
    source = None if is_text or is_folder else File(read_bytes(args.file), name_of(args.file), format)
    review = review_of(args.quality, args) if args.quality else None
    from mtkit.system.translator import Translator

    translator = Translator(
        args.system, search_settings(args, derivations=bool(args.explain)), glossary=args.glossary, memory=args.tm,
        columns=args.columns, keep=args.keep, no_keep=args.no_keep, prepare=args.prepare, restore=args.restore,
        parse=args.parse, numbers=args.numbers, memory_similarity=args.tm_similarity, exact_terms=args.exact_terms,
    )
    only_explains = args.explain == "-" and args.output is None
    with open_output(args.explain) if args.explain else nullcontext() as log:
        batches = _Batches(translator, args.nbest or 1, log, review)
        files = FileTranslator(translator.source_language, translator.target_language, batches.texts,
                               translator.candidates, "tag" not in args.no_keep, review.verdicts if review else None)
        if tree:
            tree.translate(files)
        elif source is None:
            write_lines((line for line in _translated_lines(args, batches) if not only_explains), args.output)
        else:
            data = files.translated(files.read(source, args.existing))
            with open_output(args.output) as file:
                file.write(b"" if only_explains else data)
    batches.warn_of_copies()
    if review:
        review.finish(args.worst)


def _check_usage(args: argparse.Namespace, is_text: bool) -> None:
    if args.nbest and (not is_text or args.explain == "-"):
        raise UsageError("--nbest writes a list in place of text; use --format text, and give --explain a FILE")
    check_review_options(args)
    if args.existing and is_text:
        raise UsageError("--existing is for app strings; give their FILE or --format, or for text use --tm")
    if args.existing == "-" and is_standard_stream(args.file):
        raise UsageError("only one of FILE and --existing can be standard input")
    if args.explain and args.file is None and _holds_other_text(args.explain):
        raise UsageError(f"--explain would overwrite {args.explain}, which is no earlier explanation; "
                         "to translate that file, name it before --explain")


def _tree(args: argparse.Namespace) -> "Tree":
    from mtkit.documents.folders import Tree, files_in

    if is_standard_stream(args.output):
        raise UsageError(f"{args.file} is a folder; give --output a folder for its translation")
    inputs = [*map(Path, [*args.glossary, *args.tm])]
    inputs += files_in(Path(args.system)) if os.path.isdir(args.system) else []
    return Tree(Path(args.file), Path(args.output), args.format, args.existing and Path(args.existing), inputs)


def _translated_lines(args: argparse.Namespace, batches: "_Batches") -> Iterator[str]:
    with Progress("translating") as progress:
        for lines in (read_batches if args.format else batches_of_text)(args.file, BATCH_LINES):
            lists = batches.candidates(lines)
            if batches.review:
                batches.review.estimates(lines, [best.text for best, *_ in lists])
            for one in (one for ranked in lists for one in ranked):
                yield format_entry(Entry(one.line, [one.text], one.features, one.score)) if args.nbest else one.text
            progress.advance(len(lines))


class _Formats:
    """The choices of --format. Looking for plug-ins takes time, so that is left until it is needed."""

    def __contains__(self, name: object) -> bool:
        return name == TEXT or name in plugins.BUILT_IN["documents"] or name in plugins.registered("documents")

    def __iter__(self) -> Iterator[str]:
        return iter([TEXT, *plugins.registered("documents")])


class _Batches:
    """Keeps the session and writes explanations."""

    def __init__(self, translator: "Translator", nbest: int, log: IO[bytes] | None, review: "Review | None") -> None:
        self._translator, self._nbest, self._log, self.review = translator, nbest, log, review
        self._session, self._flagged_lines = Session(), Counter[str]()

    def candidates(self, lines: Sequence[str], places: Sequence[Place] | None = None) -> list[list["Translation"]]:
        ranked = self._translator.candidates(lines, self._nbest, session=self._session, places=places)
        if self._log:
            records = [record for best, *_ in ranked for record in self._translator.explain(best)]
            for record in self.review.explained(records) if self.review else records:
                self._log.write(f"{json.dumps(record, ensure_ascii=False, default=float)}\n".encode())
        for best, *_ in ranked:
            self._flagged_lines.update({flag for sentence in best.sentences for flag in sentence.flags})
        return ranked

    def warn_of_copies(self) -> None:
        from mtkit.system.finishing.babble import UNTRANSLATED
        from mtkit.system.search.copying import UNKNOWN_SCRIPT

        if count := self._flagged_lines[UNKNOWN_SCRIPT]:
            warn(f"copied {count:,} line(s), whole or in part, in a script that the model never saw")
        if count := self._flagged_lines[UNTRANSLATED]:
            warn(f"the model left a sentence untranslated in {count:,} line(s); --explain flags them")

    def texts(self, lines: Sequence[str], *, places: Sequence[Place] | None = None) -> list[str]:
        return [best.text for best, *_ in self.candidates(lines, places)]


def _holds_other_text(path: str) -> bool:
    """The flag's value is optional, so `--explain FILE` is an easy slip for `FILE --explain`."""
    if path == "-" or path.startswith("/dev/") or not os.path.isfile(path):
        return False
    with open_input(path) as file:
        return file.read(1) not in (b"", b"{")


def _kinds(text: str) -> Sequence[str]:
    kinds = KINDS if text == "all" else text.split(",")
    if not set(kinds) <= set(KINDS):
        raise argparse.ArgumentTypeError(f"expected {', '.join(KINDS)} or all, not '{text}'")
    return kinds
