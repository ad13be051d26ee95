"""What uses an encoder's vectors, against the formulas written out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.corpus import mining
from mtkit.corpus.alignment import joined, meaning
from mtkit.corpus.alignment.band import around, diagonal
from mtkit.corpus.alignment.texts import Document, encode
from mtkit.corpus.cleaning import Verdict, make_pair
from mtkit.corpus.dissimilar import without_dissimilar
from mtkit.corpus.vectors import centre, unit
from tests.pretrained.encoders.made_up import embed, embed_pieces, sides


@given(st.integers(1, 9), st.integers(1, 9))
def test_margins_are_those_of_the_paper(source_count, target_count):
    sources, targets = embed(sides(source_count)[0]), embed(sides(target_count + 2)[1][2:])
    cosines = centre(sources.copy()) @ centre(targets.copy()).T
    crowding = [np.sort(each.clip(min=0))[:, -4:].sum(axis=1) / 4 for each in (cosines, cosines.T)]
    mined = list(mining.by_margin(sources, targets, 0))
    for source, target, margin in mined:
        assert margin == pytest.approx(2 * cosines[source, target] / (crowding[0][source] + crowding[1][target]), 1e-3)
    assert len({pair.source for pair in mined}) == len({pair.target for pair in mined}) == len(mined)
    assert {(n + 2, n) for n in range(min(source_count - 2, target_count))} <= {pair[:2] for pair in mined}


def test_the_index_for_large_texts_finds_the_pairs(monkeypatch):
    monkeypatch.setattr(mining, "MOST_SEARCHED_IN_FULL", 100)
    monkeypatch.setattr(mining, "PROBED_CELLS", 8)
    sources, targets = sides(3_900)
    mined = list(mining.by_margin(embed(sources[:2000]), embed(targets[1900:]), 1.4))[:100]
    assert {pair[:2] for pair in mined} == {(1900 + number, number) for number in range(100)}


@pytest.mark.parametrize(("source_count", "target_count"), [(1, 1), (2, 9), (14, 11)])
def test_the_evidence_of_each_group_in_a_band(source_count, target_count, monkeypatch):
    monkeypatch.setattr(meaning, "SENTENCES_AT_ONCE", 3)
    pieces = [meaning.PieceVectors(side, embed_pieces) for side in sides(20)]
    coarse = meaning.BySentences([side.of_sentences.copy() for side in pieces], [np.arange(1.0, 21)] * 2)
    fine, spans = meaning.ByPieces(*pieces), (range(3, 3 + source_count), range(2, 2 + target_count))
    band = around(diagonal(source_count, target_count), 1)
    by_sentences, by_pieces = coarse(spans, band, 4), fine(spans, band, 4)
    for node, (i, j) in enumerate(zip(*band.coordinates(), strict=True)):
        for rows, columns in np.ndindex(min(i, 4), min(j, 4)):
            group = spans[0][i - rows - 1 : i], spans[1][j - columns - 1 : j]
            cosine = np.dot(*(unit(side[span].sum(axis=0)) for side, span in zip(coarse.vectors, group, strict=True)))
            assert by_sentences[node, rows, columns] == pytest.approx(
                meaning.COSINE_WEIGHT * (cosine - meaning.EVEN_COSINE), abs=1e-3)
            source, target = (np.vstack([*map(side.of, span)]) for side, span in zip(pieces, group, strict=True))
            best = np.concatenate([(source @ target.T).max(axis=axis) for axis in (0, 1)]) - fine._chance
            assert by_pieces[node, rows, columns] == pytest.approx(
                meaning.PIECE_WEIGHT * best.sum() / 2 + meaning.FURTHER_SENTENCE * (rows + columns), abs=1e-3)


def test_a_doubtful_group_gains_by_the_cosine_and_the_margin_of_its_joined_texts():
    (sources, targets), sure = sides(9), {(range(n, n + 1), range(n, n + 1)): 1.0 for n in range(4)}
    whole, partial = (range(5, 7), range(5, 7)), (range(5, 6), range(5, 8))
    # The target's second document begins with the group, so only the sentence after it is a neighbour.
    texts = encode([Document(sources, [])], [Document(targets[:5], []), Document(targets[5:], [])])
    texts.target.is_open[5:8] = True
    look = joined.JoinedTexts([sources, targets], embed)
    evidence = look.evidence(sure | {whole: 0.6, partial: 0.3}, texts)
    (before, source, after), (target, following) = embed(sources[4:7]), embed([" ".join(targets[5:8]), targets[8]])
    nearby = ((before @ target + after @ target) / 2 + source @ following) / 2
    ratio = (len(sources[5]) / len("".join(sources))) / (len("".join(targets[5:8])) / len("".join(targets)))
    margin = (source @ target - nearby) * np.log2(1 + ratio)
    assert evidence[partial] == pytest.approx(20 * (source @ target - 0.82) + 12 * margin + 2 * 2, abs=1e-4)
    assert evidence[whole] > evidence[partial] and len(evidence) == 2
    both = embed([" ".join(sources[5:7])])[0]  # The target's is the same, so their cosine is 1.
    nearby = (np.mean(embed([sources[4], sources[7]]) @ both) + embed([targets[7]])[0] @ both) / 2
    shorter, longer = sorted(len("".join(side[5:7])) / len("".join(side)) for side in (sources, targets))
    assert evidence[whole] == pytest.approx(3.6 + 12 * (1 - nearby) * np.log2(1 + shorter / longer) + 2, abs=1e-4)
    assert look.evidence(sure, texts) == look.evidence({whole: 0.6}, texts) == {}

    band, spans = around(diagonal(5, 6), 4), (range(4, 9), range(3, 9))
    added = joined.WithJoined(lambda *_: np.zeros((band.size, 4, 4)), evidence)(spans, band, 4)
    assert added[band.nodes(3, 4), 1, 1] == evidence[whole] and added[band.nodes(2, 5), 0, 2] == evidence[partial]
    assert np.count_nonzero(added) == 2


@pytest.mark.parametrize(("count", "good"), [(0, 0), (1, 1), (4, 2), (200, 200), (200, 20)])
def test_cleaning_a_corpus_that_is_tiny_or_clean_or_mostly_wrong(count, good):
    sources, targets = sides(count + 1)
    batch = [Verdict(make_pair(sources[n], targets[n + (n >= good)]), None) for n in range(count)]
    kept = [not reason for judged in without_dissimilar([batch], embed) for _, reason in judged]
    assert len(kept) == count and all(kept[:good]) and sum(kept[good:]) <= count // 20


def test_paraphrases_side_by_side_do_not_condemn_a_clean_corpus():
    sources, targets = ([line.rsplit(" ", cut)[0] for line in side for cut in range(3)] for side in sides(60))
    targets[::2] = [target.partition(" ")[2] for target in targets[::2]]
    batch = [Verdict(make_pair(*pair), None) for pair in zip(sources, targets, strict=True)]
    assert not any(reason for judged in without_dissimilar([batch], embed) for _, reason in judged)
