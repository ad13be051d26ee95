"""Measure a system's required terms, inline tags and memory look-up, and print Markdown tables.

docs/glossary-and-memory.md and docs/kept-spans.md give the figures and name the data.
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from measuring import print_table
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from sacrebleu import corpus_bleu

from mtkit.decoding.options import SearchSettings
from mtkit.streams import read_lines, read_rows
from mtkit.system.memory.fuzzy_index import FuzzyIndex, words_of
from mtkit.system.translator import Translator

TERM_SETS = ("iate.581", "wikt.975")  # The two smaller sets repeat their sentences.
ANYWHERE, WHOLE_WORD = "{}", r"(?<!\w){}(?!\w)"
QUERIES, CHECKED_QUERIES = 5000, 100


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def terms_present(translations, terms, pattern):
    """In any case, since a term may start the sentence or end a compound."""
    return sum(
        bool(re.search(pattern.format(re.escape(target)), translation, re.IGNORECASE))
        for translation, pairs in zip(translations, terms, strict=True)
        for _, target in pairs
    )


def measure_terms(translator, args):
    rows = []
    for name in args.sets:
        sources, references, cells = (
            list(read_lines(args.data / "terminology" / f"{name}.{suffix}")) for suffix in ("en", "de", "terms.tsv")
        )
        terms = [list(zip(row[::2], row[1::2], strict=True)) for row in (line.split("\t") for line in cells)]
        translator.translate(sources[:2], terms[:2])  # Loads whatever loads on first use.
        runs = [timed(translator.translate, sources, given) for given in (None, terms)]
        total = sum(map(len, terms))
        rows.append([
            name, total,
            *(f"{100 * terms_present(lines, terms, pattern) / total:.1f}%"
              for pattern in (ANYWHERE, WHOLE_WORD) for lines, _ in runs),
            *(f"{corpus_bleu(lines, [references]).score:.2f}" for lines, _ in runs),
            *(f"{seconds:.1f}" for _, seconds in runs),
        ])
    print_table(["Set", "Terms", "Present without", "with", "As whole words without", "with", "BLEU without", "with",
                 "Seconds without", "with"], rows)


def parsed(line):
    return ElementTree.fromstring(f"<line>{line}</line>")


def nesting(element):
    return element.tag, sorted(element.attrib.items()), sorted(map(nesting, element))


def is_sound(source, translation):
    try:
        return nesting(parsed(source)) == nesting(parsed(translation))
    except ElementTree.ParseError:
        return False


def spaced(line):
    """List items and neighbouring elements have no space between them, and would run together without their tags."""
    return re.sub(r"(</?(?:li|ul|ol|p|note)>|</\w+>(?=<\w))", r"\1 ", line)


def enclosed_words(line):
    """Each element's name and words. Punctuation at its edges does not count."""
    elements = list(parsed(spaced(line)).iter())[1:]
    return Counter((element.tag, *re.findall(r"\w+", "".join(element.itertext()))) for element in elements)


def tagged_lines(args):
    return [list(read_lines(args.data / "inline-tags" / f"dev.{side}")) for side in ("en", "de")]


def measure_tags(translator, args):
    sources, _ = tagged_lines(args)
    sound = sum(map(is_sound, sources, translator.translate(sources)))
    print_table(["Lines", "Well-formed, with the same tags"], [[len(sources), sound]])


def projected_and_expected(translator, source, reference):
    projected = translator.project_tags(source, re.sub(r"<[^<>]*>", "", spaced(reference)))
    return enclosed_words(projected), enclosed_words(reference)


def measure_projection(translator, args):
    right = total = 0
    for source, reference in zip(*tagged_lines(args), strict=True):
        found, expected = projected_and_expected(translator, source, reference)
        right, total = right + (found & expected).total(), total + expected.total()
    print_table(["Elements", "Around the reference's words"], [[total, f"{100 * right / total:.1f}%"]])


def measure_memory(args):
    stored = list(dict.fromkeys(source for source, _ in read_rows([args.data / "tatoeba" / "en-de.tsv.gz"])))
    draw, index, stored_words = random.Random(1), FuzzyIndex(stored), list(map(words_of, stored))

    def with_another_word(sentence):
        words = sentence.split()
        words[draw.randrange(len(words))] = draw.choice(draw.choice(stored).split())
        return " ".join(words)

    near = list(map(with_another_word, draw.sample(stored, QUERIES)))
    captions = list(read_lines(args.data / "multi30k" / "raw" / "test2016.en"))
    index.nearest(near[0], 0.7)
    rows = []
    for name, queries, threshold in (("one word replaced", near, 0.7), ("Multi30k captions", captions, 0.5)):
        found, seconds = timed(list, (index.nearest(query, threshold) for query in queries))
        agreed = 0
        for query, match in zip(queries[:CHECKED_QUERIES], found, strict=False):
            best = process.extractOne(words_of(query), stored_words, scorer=Levenshtein.normalized_similarity)[1]
            agreed += abs(match[1] - best) < 1e-9 if match else best < threshold
        rows.append([name, threshold, f"{len(queries) / seconds:,.0f}", f"{agreed} of {CHECKED_QUERIES}"])
    print_table(["Queries", "Threshold", "Lines a second", "Equal to brute force"], rows)


def main():
    with_system = {"terms": measure_terms, "tags": measure_tags, "projection": measure_projection}
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("parts", nargs="+", choices=[*with_system, "memory"])
    parser.add_argument("--data", type=Path, required=True, metavar="DIR",
                        help="holds terminology, inline-tags, tatoeba and multi30k")
    parser.add_argument("--system", metavar="SYSTEM", help="English to German, for raw text")
    parser.add_argument("--sets", nargs="+", default=TERM_SETS, metavar="NAME", help="of terms (default: %(default)s)")
    parser.add_argument("--exact-terms", action="store_true", help="as for translate")
    args = parser.parse_args()
    if parts := [part for part in args.parts if part in with_system]:
        if not args.system:
            parser.error(f"{parts[0]} needs --system")
        translator = Translator(args.system, SearchSettings(threads=1, device="cpu", source_language="en",
                                                            target_language="de"), exact_terms=args.exact_terms)
        for part in parts:
            with_system[part](translator, args)
    if "memory" in args.parts:
        measure_memory(args)


if __name__ == "__main__":
    main()
