"""The M-step of the translation model.

With agreement, each level interpolates with the next coarser one, as in a Kneser-Ney language model:

    p(f | e) = ((count(E, F) - discount(E, F)) * p(f | F) + (discounts(E) + strength) * coarser(f | e))
               / (count(E) + strength)

where E and F are the words' keys at that level. Below the coarsest lie p(f) and the likeness of the spellings.
"""

from typing import NamedTuple

import numpy as np

from mtkit.align.cooccurrence import Table
from mtkit.align.corpus import offsets
from mtkit.align.levels import SMALLEST_RATIO, Groups, Level, Rows, add_margins, exp_digamma, pool, rescale
from mtkit.align.translation import Both, TranslationModel, row_ranges
from mtkit.align.words import AS_WRITTEN, SIGNATURE_BITS, Features
from mtkit.streams import map_in_order

LEAST_LIKENESS = 0.5  # Dice coefficient of two words' letter pairs; unrelated words often come this close
PRIOR_OCCURRENCES = 2.0  # the weight of all words' rate in the estimate of how often one word has no link
FULL_STRENGTH_TOKENS = 5000  # In a smaller corpus the back-off knows too little to deserve its whole weight.


class Smoothing(NamedTuple):
    """How link counts become translation probabilities. The defaults give plain relative frequencies."""

    levels: tuple[int, ...] = (AS_WRITTEN,)  # finest first; see words.py
    agree: bool = False  # count a link only as far as both directions believe in it
    dirichlet: float = 0.0  # without agreement: the prior of variational Bayes
    strength: float = 0.0  # with agreement: the weight of the next level, in links
    copying: float = 0.0  # the prior probability that a word is translated by one of the same spelling


class Evidence(NamedTuple):
    """What one pass over the corpus has counted."""

    table: Table
    links: np.ndarray  # int64 (entries, 2); see add_counts
    unlinked: Both  # float64, by word
    frequencies: Both  # by word


def untrained(frequencies: Both, features: tuple[Features, Features], smoothing: Smoothing) -> TranslationModel:
    source, target = (_rarity(_by_key(features[side].keys[0], frequencies[side])) for side in (0, 1))
    shared, total = np.ogrid[: SIGNATURE_BITS + 1, : 2 * SIGNATURE_BITS + 1]
    likeness = np.clip((2 * shared / np.maximum(total, 1) - LEAST_LIKENESS) / (1 - LEAST_LIKENESS), 0, 1)
    copying = (smoothing.copying * likeness**2).astype(np.float32)
    return TranslationModel([], (np.ones_like(source), np.ones_like(target)), (source, target), copying)


def estimate(
    old: TranslationModel,
    evidence: Evidence,
    features: tuple[Features, Features],
    smoothing: Smoothing,
    least: float,
    threads: int,
) -> TranslationModel:
    """Pairs of words with a count under `least` are forgotten."""
    size = min(1, evidence.frequencies[0].sum() / FULL_STRENGTH_TOKENS)
    smoothing = smoothing._replace(strength=size * smoothing.strength)
    levels = [
        _estimate_level(evidence, keys, smoothing, least, threads)
        for keys in zip(features[0].keys, features[1].keys, strict=True)
    ]
    source, target = (
        _null_ratios(_by_key(side.keys[0], unlinked), _by_key(side.keys[0], frequencies), smoothing)
        for side, unlinked, frequencies in zip(features, evidence.unlinked, evidence.frequencies, strict=True)
    )
    return old._replace(levels=levels, null=(source, target))


def pooled_parts(evidence: Evidence, keys: Both, least: float, threads: int) -> list[Rows]:
    """The counts by pair of keys, in runs of rows that do not depend on the number of threads."""
    table = evidence.table
    sizes = offsets(_by_key(keys[0], np.diff(table.starts)).astype(np.int64))
    group_starts, members = offsets(_by_key(keys[0], None)), np.argsort(keys[0], kind="stable")
    target_keys = int(keys[1].max(initial=0)) + 1

    def pool_part(part: tuple[int, int]) -> Rows:
        first, last = part
        most = sizes[last] - sizes[first]
        out = Rows(np.zeros(last - first + 1, np.int64), np.empty(most, np.uint32), np.empty((most, 2), np.float32))
        groups = Groups(group_starts[first : last + 1], members)
        pool(table, evidence.links, groups, keys[1], least, np.full(target_keys, -1, np.int64), out)
        return out

    return list(map_in_order(pool_part, row_ranges(sizes), threads))


def join_rows(parts: list[Rows], threads: int) -> Rows:
    """One matrix, without the spare room that the parts have after their last rows."""
    firsts = offsets(np.array([part.starts[-1] for part in parts]))
    starts = offsets(np.concatenate([np.diff(part.starts) for part in parts]))
    rows = Rows(starts, np.empty(starts[-1], np.uint32), np.empty((starts[-1], 2), np.float32))

    def copy_part(number: int) -> None:
        part, place = parts[number], slice(firsts[number], firsts[number + 1])
        rows.targets[place], rows.values[place] = part.targets[: part.starts[-1]], part.values[: part.starts[-1]]

    list(map_in_order(copy_part, range(len(parts)), threads))
    return rows


def _estimate_level(evidence: Evidence, keys: Both, smoothing: Smoothing, least: float, threads: int) -> Level:
    parts = pooled_parts(evidence, keys, least, threads)
    source_rarity, target_rarity = (_rarity(_by_key(keys[side], evidence.frequencies[side])) for side in (0, 1))

    def sum_part(rows: Rows) -> Both:
        margins = np.zeros((len(rows.starts) - 1, 2)), np.zeros((len(target_rarity), 2))
        add_margins(rows, smoothing.agree, smoothing.dirichlet, *margins)
        return margins

    source_margins, target_margins = [], np.zeros((len(target_rarity), 2))
    for by_source, by_target in map_in_order(sum_part, parts, threads):
        source_margins.append(by_source)
        target_margins += by_target
    source_scale, source_backoff = _normaliser(np.concatenate(source_margins), smoothing)
    target_scale, target_backoff = _normaliser(target_margins, smoothing)
    source_factors = np.stack([source_scale, source_rarity], axis=1)
    target_factors = np.stack([target_rarity, target_scale], axis=1)
    first_rows = offsets(np.array([len(part.starts) - 1 for part in parts]))

    def rescale_part(number: int) -> None:
        rescale(parts[number], smoothing.dirichlet, source_factors[first_rows[number] :], target_factors)

    list(map_in_order(rescale_part, range(len(parts)), threads))
    return Level(join_rows(parts, threads), source_backoff, target_backoff)


def _normaliser(margins: np.ndarray, smoothing: Smoothing) -> Both:
    """For each given key, the factor of its counts and the weight of the next level."""
    links, changes = margins.T
    if smoothing.agree:
        totals, spare = links + smoothing.strength, changes + smoothing.strength
    else:
        totals, spare = _expected(links + changes, smoothing), np.zeros(len(links))
    scale = 1 / np.maximum(totals, SMALLEST_RATIO)
    return scale, np.where(links > 0, spare * scale, 1).astype(np.float32)


def _null_ratios(unlinked: np.ndarray, frequencies: np.ndarray, smoothing: Smoothing) -> np.ndarray:
    if smoothing.agree:
        rate = (unlinked.sum() + 1) / (frequencies.sum() + 1)
        ratios = (unlinked / rate + PRIOR_OCCURRENCES) / (frequencies + PRIOR_OCCURRENCES)
    else:
        weights = unlinked + smoothing.dirichlet
        total = np.maximum(_expected(weights.sum(keepdims=True), smoothing), SMALLEST_RATIO)
        ratios = _expected(weights, smoothing) / total * _rarity(frequencies)
        ratios[-1] = 1
    return np.maximum(ratios, SMALLEST_RATIO).astype(np.float32)


def _expected(counts: np.ndarray, smoothing: Smoothing) -> np.ndarray:
    """What variational Bayes uses in place of counts that include their prior."""
    if smoothing.dirichlet:
        counts = np.maximum(counts, SMALLEST_RATIO)
        exp_digamma(counts)
    return counts


def _by_key(keys: np.ndarray, by_word: np.ndarray | None) -> np.ndarray:
    """Sums for each key, and a zero for the key of unseen words."""
    return np.bincount(keys, by_word, minlength=int(keys.max()) + 2 if len(keys) else 1)


def _rarity(frequencies: np.ndarray) -> np.ndarray:
    """An unseen word counts as seen once."""
    return (max(frequencies.sum(), 1) / np.maximum(frequencies, 1)).astype(np.float32)
