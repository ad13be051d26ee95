"""The word translation model: estimating it from link counts, and applying it to a table of word pairs."""

from typing import NamedTuple

import numpy as np

from mtkit.align.cooccurrence import Table
from mtkit.align.corpus import cut, offsets
from mtkit.align.levels import (
    SMALLEST_RATIO,
    Groups,
    Level,
    Rows,
    add_margins,
    exp_digamma,
    fill_by_spelling,
    pool,
    refine,
    rescale,
)
from mtkit.align.words import AS_WRITTEN, SIGNATURE_BITS, Features
from mtkit.streams import map_in_order

Both = tuple[np.ndarray, np.ndarray]  # for the source side, and for the target side
X = dict(floor=0.4, power=2, null=2.0, denominator=0, nullmode=0)


class Smoothing(NamedTuple):
    """How link counts become translation probabilities. The defaults give plain relative frequencies."""

    levels: tuple[int, ...] = (AS_WRITTEN,)  # finest first; see words.py
    agree: bool = False  # count a link only as far as both directions believe in it
    dirichlet: float = 0.0  # without agreement: the prior of variational Bayes
    discount: float = 0.0  # with agreement: how much of a link's own count goes to the next level, from 0 to 1
    strength: float = 0.0  # with agreement: the weight of the next level, in links
    copying: float = 0.0  # the prior probability that a word is translated by one of the same spelling


class TranslationModel(NamedTuple):
    """Arrays by key have one more element, for unseen words. Those outside the levels go by the finest key."""

    levels: list[Level]  # finest first; none before training
    null: Both  # float32: the ratio of each word given no word
    rarity: Both  # float32: 1 / p(word)
    copying: np.ndarray  # float32; see fill_by_spelling


class Evidence(NamedTuple):
    """What one pass over the corpus has counted."""

    table: Table
    links: np.ndarray  # int64 (entries, 2); see add_counts
    unlinked: Both  # float64, by word
    frequencies: Both  # by word


def untrained(frequencies: Both, features: tuple[Features, Features], smoothing: Smoothing) -> TranslationModel:
    source, target = (_rarity(_by_key(side.keys[0], counts)) for side, counts in zip(features, frequencies, strict=True))
    shared, total = np.ogrid[: SIGNATURE_BITS + 1, : 2 * SIGNATURE_BITS + 1]
    likeness = np.clip((2 * shared / np.maximum(total, 1) - X["floor"]) / (1 - X["floor"]), 0, 1)
    copying = (smoothing.copying * likeness**X["power"]).astype(np.float32)
    return TranslationModel([], (np.ones_like(source), np.ones_like(target)), (source, target), copying)


def estimate(
    old: TranslationModel,
    evidence: Evidence,
    features: tuple[Features, Features],
    smoothing: Smoothing,
    least: float,
    threads: int,
) -> TranslationModel:
    """The M-step. Pairs of words with a count under `least` are forgotten."""
    levels = [
        _estimate_level(evidence, keys, smoothing, least, threads)
        for keys in zip(features[0].keys, features[1].keys, strict=True)
    ]
    source, target = (
        _null_ratios(_by_key(side.keys[0], unlinked), _by_key(side.keys[0], frequencies), smoothing)
        for side, unlinked, frequencies in zip(features, evidence.unlinked, evidence.frequencies, strict=True)
    )
    return old._replace(levels=levels, null=(source, target))


def fill_ratios(
    model: TranslationModel, table: Table, features: tuple[Features, Features], ratios: np.ndarray, threads: int
) -> None:
    """Write the forward and reverse ratio of each entry of the table."""
    source, target = features
    rarities = model.rarity[0][source.ranks], model.rarity[1][target.ranks]

    def fill(words: tuple[int, int]) -> None:
        fill_by_spelling(table, *words, (source.signatures, target.signatures), rarities, model.copying, ratios)
        for number, level in reversed(list(enumerate(model.levels))):
            dense = np.zeros((len(level.target_backoff), 2), np.float32)
            refine(table, *words, level, (source.keys[number], target.keys[number]), dense, ratios)

    list(map_in_order(fill, _parts(table.starts), threads))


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
        return Rows(out.starts, out.targets[: out.starts[-1]].copy(), out.values[: out.starts[-1]].copy())

    return list(map_in_order(pool_part, _parts(sizes), threads))


def join_rows(parts: list[Rows]) -> Rows:
    starts, targets, values = zip(*parts, strict=True)
    return Rows(offsets(np.concatenate(list(map(np.diff, starts)))), np.concatenate(targets), np.concatenate(values))


def _estimate_level(evidence: Evidence, keys: Both, smoothing: Smoothing, least: float, threads: int) -> Level:
    parts = pooled_parts(evidence, keys, least, threads)
    rarity = [_rarity(_by_key(*side)) for side in zip(keys, evidence.frequencies, strict=True)]
    discount = smoothing.discount if smoothing.agree else smoothing.dirichlet

    def sum_part(rows: Rows) -> Both:
        margins = np.zeros((len(rows.starts) - 1, 2)), np.zeros((len(rarity[1]), 2))
        add_margins(rows, smoothing.agree, discount, *margins)
        return margins

    source_margins, target_margins = [], np.zeros((len(rarity[1]), 2))
    for by_source, by_target in map_in_order(sum_part, parts, threads):
        source_margins.append(by_source)
        target_margins += by_target
    source_scale, source_backoff = _normaliser(np.concatenate(source_margins), smoothing, _by_key(keys[0], evidence.frequencies[0]))
    target_scale, target_backoff = _normaliser(target_margins, smoothing, _by_key(keys[1], evidence.frequencies[1]))
    by_source, by_target = np.stack([source_scale, rarity[0]], axis=1), np.stack([rarity[1], target_scale], axis=1)
    shares = np.split(by_source, np.cumsum([len(rows.starts) - 1 for rows in parts[:-1]], dtype=int))

    def rescale_part(number: int) -> None:
        rescale(parts[number], smoothing.dirichlet, shares[number], by_target)

    list(map_in_order(rescale_part, range(len(parts)), threads))
    return Level(join_rows(parts), source_backoff, target_backoff)


def _normaliser(margins: np.ndarray, smoothing: Smoothing, freq) -> Both:
    """For each given key, the factor of its counts and the weight of the next level."""
    links, discounts = margins.T
    if smoothing.agree:
        extra = X["denominator"] * np.maximum(freq - links, 0)
        scale = 1 / np.maximum(links + smoothing.strength + extra, SMALLEST_RATIO)
        backoff = (discounts + smoothing.strength + extra * X.get("back", 0)) * scale
    else:
        totals = np.maximum(links + discounts, SMALLEST_RATIO)
        if smoothing.dirichlet:
            exp_digamma(totals)
        scale, backoff = 1 / np.maximum(totals, SMALLEST_RATIO), np.zeros(len(links))
    return scale, np.where(links > 0, backoff, 1).astype(np.float32)


def _null_ratios(unlinked: np.ndarray, frequencies: np.ndarray, smoothing: Smoothing) -> np.ndarray:
    if smoothing.agree:
        rate = (unlinked.sum() + 1) / (frequencies.sum() + 1)
        ratios = (unlinked / rate + X["null"]) / (frequencies + X["null"])
    else:
        weights = unlinked + smoothing.dirichlet
        total = np.array([max(weights.sum(), SMALLEST_RATIO)])
        if smoothing.dirichlet:
            exp_digamma(weights)
            exp_digamma(total)
        ratios = weights / np.maximum(total, SMALLEST_RATIO) * _rarity(frequencies)
        ratios[-1] = 1
    return np.maximum(ratios, SMALLEST_RATIO).astype(np.float32)


def _by_key(keys: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    return np.bincount(keys, weights, minlength=int(keys.max()) + 2 if len(keys) else 1)


def _rarity(frequencies: np.ndarray) -> np.ndarray:
    """An unseen word counts as seen once."""
    return (max(frequencies.sum(), 1) / np.maximum(frequencies, 1)).astype(np.float32)


def _parts(starts: np.ndarray) -> list[tuple[int, int]]:
    return cut(starts, max(int(starts[-1]) // 64, 1 << 17))
