"""Saying in a few words whether two outputs agree. Files are read a line at a time, since some are large."""

from itertools import zip_longest


def compare_lines(ours, theirs, unit="lines"):
    total = different = 0
    for line, other in zip_longest(ours, theirs):
        total += 1
        different += line != other
    return f"{different:,} of {total:,} {unit} differ" if different else f"the same {total:,} {unit}"


def compare_tables(ours, theirs):
    """Phrase or reordering tables: the same pairs, links and counts, in order, and how far the scores are apart."""

    def parse(line):
        source, target, scores, *rest = line.split("|||")
        return (source, target, " ".join(rest).split()), scores.split()

    return _compare_rows(ours, theirs, parse, lambda a, b: abs(a - b) / max(a, b, 1e-300), "rows", "relative")


def compare_language_models(ours, theirs):
    def parse(line):
        probability, _, rest = line.partition("\t")
        ngram, _, backoff = rest.partition("\t")
        return (ngram, [probability, backoff or 0]) if rest else (line, [])

    return _compare_rows(ours, theirs, parse, lambda a, b: abs(a - b), "lines", "log10")


def _compare_rows(ours, theirs, parse, distance, unit, scale):
    count, largest = 0, 0.0
    for count, (line, other) in enumerate(zip_longest(ours, theirs), 1):
        if line == other:
            continue
        if line is None or other is None:
            return f"DIFFERENT: one ends after {count - 1:,} {unit}"
        (key, values), (other_key, other_values) = parse(line), parse(other)
        if key != other_key or len(values) != len(other_values):
            return f"DIFFERENT from line {count:,}"
        largest = max([largest, *map(distance, map(float, values), map(float, other_values))])
    return f"the same {count:,} {unit}" + (f", within {largest:.0e} ({scale})" if largest else "")
