"""Aligning the sentences of documents: by length, again with what the surest pairs teach, and then in wider groups."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mtkit.corpus.alignment.band import diagonal
from mtkit.corpus.alignment.joined import DOUBT, JoinedTexts, WithJoined
from mtkit.corpus.alignment.lengths import first_guesses
from mtkit.corpus.alignment.lexicon import learn_lexicons, spelling_lexicons
from mtkit.corpus.alignment.meaning import ByPieces, BySentences, Meaning, PieceVectors
from mtkit.corpus.alignment.search import BESIDE_JOINED_TEXTS, Alignment, DocumentPair, Found, Model
from mtkit.corpus.alignment.shapes import UP_TO_TWO, WIDE
from mtkit.corpus.alignment.texts import Texts
from mtkit.streams import Progress, map_in_order

LEARNING_ROUNDS = 3
SURE = 0.8  # the confidence from which a pair is learnt from
HOPELESS = 1.0  # A guess of the length ratio that is this far behind, for each sentence, is not followed up.

# How many nodes the bands of a pass hold in all. Short texts are thus searched in full.
LENGTH_NODES, MOST_LENGTH_NODES, WORD_NODES = 30_000_000, 200_000_000, 1_500_000
LEAST_REACH, REGROUPING_REACH = 10, 4


def align_sentences(texts: Texts, pairs: Sequence[DocumentPair], threads: int = 1,
                    pieces: Sequence[PieceVectors] | None = None, joined: JoinedTexts | None = None) -> list[Alignment]:
    """One model serves all the pairs, so short documents gain from each other. `pieces` are the two sides'."""
    if not (len(texts.source.characters) and len(texts.target.characters)):
        return [_nothing_in_common(*texts.sizes(pair)) for pair in pairs]
    coarse = fine = None
    if pieces:
        coarse = BySentences([side.of_sentences.copy() for side in pieces], [side.characters for side in texts[:2]])
        fine = ByPieces(*pieces)
    models = [Model(texts, guess, meaning=coarse) for guess in first_guesses(texts)]
    starts = [(model, by_lengths(model, pairs, threads)) for model in models]
    least = max(_total(found) for _, found in starts) - HOPELESS * len(texts.source.characters)
    results = (_refined(model, pairs, found, threads) for model, found in starts if _total(found) >= least)
    model, alignments = max(results, key=lambda result: _total(result[1]))
    return _regrouped(model, fine, joined, pairs, [alignment.path for alignment in alignments], threads)


def by_lengths(model: Model, pairs: Sequence[DocumentPair], threads: int) -> list[Found]:
    """Lengths alone are quick enough for a wide band around the diagonal."""
    model, usual_reach = Model(model.texts, model.lengths), _reach(model.texts, pairs, LENGTH_NODES)

    def search(pair: DocumentPair) -> Found:
        sources, targets = model.texts.sizes(pair)
        # One missing passage takes the path this far from the diagonal.
        reach = min(abs(sources - targets) // 2 + usual_reach, _reach(model.texts, [pair], MOST_LENGTH_NODES))
        return model.search(pair, diagonal(sources, targets), reach)

    return list(map_in_order(search, pairs, threads))


def by_words(
    model: Model, pairs: Sequence[DocumentPair], guides: Sequence[np.ndarray], threads: int
) -> list[Alignment]:
    reach = _reach(model.texts, pairs, WORD_NODES)

    def search(index: int) -> Alignment:
        return model.judge(pairs[index], model.search(pairs[index], guides[index], reach))

    return list(map_in_order(search, range(len(pairs)), threads))


def refitted(model: Model, pairs: Sequence[DocumentPair], alignments: Sequence[Alignment], threads: int) -> Model:
    """Lengths and words from the sure groups, and the shapes' priors from all groups."""
    texts, sure = model.texts, []
    for (source, target), (path, _, confidences, _) in zip(pairs, alignments, strict=True):
        nodes = path + (texts.source.documents[source], texts.target.documents[target])
        is_sure = np.diff(path, axis=0).all(axis=1) & (confidences >= SURE)
        sure.append(np.stack([nodes[:-1], nodes[1:]], axis=2)[is_sure])
    spans, shapes = np.concatenate(sure), UP_TO_TWO.refitted([alignment.path for alignment in alignments])
    lengths = model.lengths.refitted(texts.source.lengths_of(spans[:, 0]), texts.target.lengths_of(spans[:, 1]))
    return Model(texts, lengths, learn_lexicons(texts, spans, threads), shapes, model.meaning)


def _refined(
    model: Model, pairs: Sequence[DocumentPair], found: Sequence[Found], threads: int
) -> tuple[Model, list[Alignment]]:
    with Progress("aligning", LEARNING_ROUNDS + 1, "passes") as progress:
        model = Model(model.texts, model.lengths, spelling_lexicons(model.texts), meaning=model.meaning)
        alignments = by_words(model, pairs, [path for path, _ in found], threads)
        for _ in range(LEARNING_ROUNDS):
            progress.advance()
            paths = [alignment.path for alignment in alignments]
            model = refitted(model, pairs, alignments, threads)
            alignments = by_words(model, pairs, paths, threads)
            if all(np.array_equal(old, new.path) for old, new in zip(paths, alignments, strict=True)):
                break
    return model, alignments


def _regrouped(
    model: Model, meaning: Meaning | None, joined: JoinedTexts | None, pairs: Sequence[DocumentPair],
    paths: Sequence[np.ndarray], threads: int,
) -> list[Alignment]:
    """Wider groups, near the paths that are known: with the usual priors, and then the texts' own."""

    def search(wide: Model) -> list[Found]:
        return list(map_in_order(lambda n: wide.search(pairs[n], paths[n], REGROUPING_REACH), numbers, threads))

    numbers, model_with = range(len(pairs)), partial(Model, model.texts, model.lengths, model.lexicons)
    by_usual_priors = search(model_with(WIDE, meaning))
    wide = model_with(WIDE.refitted([path for path, _ in by_usual_priors]), meaning)
    found = search(wide)
    if meaning and joined:
        by_pair = map_in_order(lambda n: wide.chances(pairs[n], found[n].path, DOUBT), numbers, threads)
        chances = {group: chance for each in by_pair for group, chance in each.items()}
        if evidence := joined.evidence(chances, model.texts):
            wide = model_with(wide.shapes, WithJoined(meaning, evidence), BESIDE_JOINED_TEXTS)
            # That evidence compares groups with each other, and says nothing of whether the documents are related.
            found = [Found(new.path, old.score) for new, old in zip(search(wide), found, strict=True)]
    return list(map_in_order(lambda n: wide.judge(pairs[n], wide.safest(pairs[n], found[n])), numbers, threads))


def _total(results: Sequence[Found | Alignment]) -> float:
    return sum(result.score for result in results)


def _reach(texts: Texts, pairs: Sequence[DocumentPair], nodes: int) -> int:
    """A band has about twice its reach in nodes for each sentence of either side."""
    return max(LEAST_REACH, nodes // (2 * sum(sum(texts.sizes(pair)) for pair in pairs) + 1))


def _nothing_in_common(sources: int, targets: int) -> Alignment:
    path = diagonal(sources, targets)[: sources + targets + 1]
    return Alignment(path, -np.inf, np.ones(len(path) - 1), np.zeros(0))
