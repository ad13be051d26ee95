"""Compare hints with constrained search, on a network trained with --hints, and print a Markdown table.

Each sentence is given one term: the longest one that its links show, with the lemmas of the reference's words.
docs/glossary-and-memory.md gives the figures.
"""

import argparse
from dataclasses import replace

from measuring import print_table
from sacrebleu import corpus_bleu

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.decoding.protocol import Constraint, Request
from mtkit.formats.links import parse_links
from mtkit.models.opening import open_decoder
from mtkit.neural.training.linked_terms import linked_terms
from mtkit.streams import read_parallel
from mtkit.text.lemmas import dictionary_form


def request_with_term(number, source, reference, links, lemma):
    terms = linked_terms(source, reference, parse_links(links, f"line {number + 1}"))
    longest = sorted(terms, key=lambda term: -len(source[term.source[-1]]))[:1]
    return Request(source, number, [Constraint(words.start, words.stop, [[lemma(reference[j]) for j in translation]])
                                    for words, translation in longest])


def has_term(tokens, term, lemma):
    """In some form: each word is the listed one, or has it as its lemma."""
    (listed,) = term.alternatives
    return any(all(wanted.casefold() in (word.casefold(), lemma(word).casefold())
                   for wanted, word in zip(listed, tokens[start:], strict=False))
               for start in range(len(tokens) - len(listed) + 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("files", nargs=3, metavar="FILE", help="tokenised sources, their references, and their links")
    parser.add_argument("--tgt", required=True, metavar="LANG")
    args = parser.parse_args()
    rows, lemma = list(read_parallel(*args.files)), dictionary_form(args.tgt)
    forced = [request_with_term(number, source.split(), reference.split(), links, lemma)
              for number, (source, reference, links) in enumerate(rows)]
    runs = {
        "No terms": [replace(one, constraints=()) for one in forced],
        "Constrained search": forced,
        "Hints": [replace(one, constraints=[replace(own, is_hint=True) for own in one.constraints]) for one in forced],
    }
    decoder, table, present = open_decoder(args.model, LoadOptions(threads=1)), [], {}
    for name, requests in runs.items():
        outputs = [best.tokens for best, *_ in decoder.decode(requests, SearchOptions(links=False))]
        present[name] = [has_term(tokens, term, lemma) for tokens, one in zip(outputs, forced, strict=True)
                         for term in one.constraints]
        of_missed = [now for now, before in zip(present[name], present["No terms"], strict=True) if not before]
        bleu = corpus_bleu(list(map(" ".join, outputs)), [[row[1] for row in rows]], tokenize="none", force=True)
        table.append([name, *(f"{100 * sum(found) / len(found):.1f}% of {len(found):,}"
                              for found in (present[name], of_missed)), f"{bleu.score:.2f}"])
    print_table(["Search", "Terms present", "Of those missed without terms", "BLEU"], table)


if __name__ == "__main__":
    main()
