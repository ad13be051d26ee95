"""The features that reranking can add, each written `NAME=KIND:PATH`."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from mtkit import plugins
from mtkit.decoding.capabilities import Capabilities
from mtkit.decoding.mixing import options_for, requests_for
from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.decoding.protocol import Request
from mtkit.models.consensus import NgramCounts, ngram_counts, sentence_metric, shared_ngrams
from mtkit.models.opening import open_beside_others, open_scorer
from mtkit.streams import UsageError, UserError

Targets = Sequence[Sequence[str]]

SAMPLES, SAMPLED_PIECES = 12, 10  # Each piece is drawn among so many. On two dev sets, 24 samples gained no more.

_NOTATION = re.compile(r"([\w.-]+)=([\w.-]+)(?::(.+))?", re.DOTALL)
_WITHOUT_PATH = ("consensus", "length")


class Measure(NamedTuple):
    """Gives some numbers to each target. Of the options and the context, it takes what its model can."""

    values: Callable[[Sequence[Request], Targets, SearchOptions], Sequence[Sequence[float]]]
    capabilities: Capabilities = Capabilities()


class FeatureSource(NamedTuple):
    name: str
    kind: str
    path: Path | None


def parse_features(texts: Sequence[str]) -> list[FeatureSource]:
    sources: dict[str, FeatureSource] = {}
    for text in texts:
        match = _NOTATION.fullmatch(text)
        if not match or match[1] in sources:
            raise UsageError(f"--feature {text}: expected NAME=KIND:PATH with a new name, such as Big=lm:big.arpa")
        name, kind, path = match.groups()
        if kind not in KINDS and kind not in plugins.registered("features"):
            raise UsageError(f"--feature {text}: '{kind}' is no kind of feature; use {', '.join(KINDS)} or a plug-in")
        if kind in KINDS and (kind in _WITHOUT_PATH) == bool(path):
            raise UsageError(f"--feature {text}: write it as {name}={kind}{'' if path else ':PATH'}")
        sources[name] = FeatureSource(name, kind, Path(path) if path else None)
    return list(sources.values())


def open_measure(source: FeatureSource, load: LoadOptions) -> Measure:
    if source.kind in KINDS:
        return KINDS[source.kind](source.path or Path(), load)
    return _plug_in(source)


def _language_model(path: Path, _load: LoadOptions) -> Measure:
    from mtkit.lm.scoring import open_language_model

    model = open_language_model(path)
    return Measure(lambda _requests, targets, _options: [(score * math.log(10),) for score in model.score(targets)])


def _neural(path: Path, load: LoadOptions) -> Measure:
    scorer = open_scorer(path, load)
    model = scorer.capabilities

    def values(requests: Sequence[Request], targets: Targets, options: SearchOptions) -> list[tuple[float, ...]]:
        scores = scorer.score(requests_for(model, requests), targets, options_for(model, options))
        return [(*features["Neural0"], *features["NeuralNormalized0"]) for features in scores]

    return Measure(values, model)


def _reverse(path: Path, load: LoadOptions) -> Measure:
    """The channel model of Yee, Dauphin and Auli (2019): how well a translation explains its source."""
    forward = _neural(path, load)

    def values(requests: Sequence[Request], targets: Targets, options: SearchOptions) -> Sequence[Sequence[float]]:
        turned = [Request(target, request.line) for request, target in zip(requests, targets, strict=True)]
        if options.source_language:
            options = replace(options, source_language=options.target_language, target_language=options.source_language)
        return forward.values(turned, [request.tokens for request in requests], options)

    return Measure(values, _without_context(forward.capabilities))


def _right_to_left(path: Path, load: LoadOptions) -> Measure:
    """A model trained on target words in reverse order errs in other places (Liu et al. 2016)."""
    forward = _neural(path, load)

    def values(requests: Sequence[Request], targets: Targets, options: SearchOptions) -> Sequence[Sequence[float]]:
        return forward.values(requests, [target[::-1] for target in targets], options)

    return Measure(values, _without_context(forward.capabilities))


def _alignment(path: Path, load: LoadOptions) -> Measure:
    from mtkit.align.aligner import Aligner

    aligner = Aligner.load(path)
    return Measure(lambda requests, targets, _options: aligner.log_probabilities(
        [(request.tokens, target) for request, target in zip(requests, targets, strict=True)], load.threads
    ).tolist())


def _agreement(path: Path, load: LoadOptions) -> Measure:
    import numpy as np

    bleu = sentence_metric()
    decoder = open_beside_others(path, load)
    model = decoder.capabilities

    def values(requests: Sequence[Request], targets: Targets, options: SearchOptions) -> list[tuple[float]]:
        distinct = {id(request): request for request in requests}
        options = replace(options_for(model, options), nbest=1, links=False, derivations=False)
        best = dict(zip(distinct, decoder.decode(requests_for(model, list(distinct.values())), options), strict=True))
        references = [(" ".join(best[id(request)][0].tokens),) for request in requests]
        statistics = bleu.statistics(None, [" ".join(target) for target in targets], references)
        return [(value / bleu.scale,) for value in bleu.values(np.asarray(statistics)).tolist()]

    return Measure(values, _without_context(model))


def _consensus(_path: Path, _load: LoadOptions) -> Measure:
    def values(requests: Sequence[Request], targets: Targets, _options: SearchOptions) -> list[tuple[float]]:
        return [(value,) for _, pool in _pools(requests, targets) for value in shared_ngrams(pool, pool)]

    return Measure(values)


def _samples(path: Path, load: LoadOptions) -> Measure:
    """A beam's translations are nearly alike. Samples show which words a network is sure of (Eikema and Aziz 2020)."""
    decoder = open_beside_others(path, load)
    model = decoder.capabilities
    if "sample" not in model.options:
        raise UserError(f"samples:{path} draws translations at random, which {model.name} cannot do; name a network")

    def values(requests: Sequence[Request], targets: Targets, options: SearchOptions) -> list[tuple[float]]:
        pools = list(_pools(requests, targets))
        drawing = replace(options_for(model, options), sample=True, top_k=SAMPLED_PIECES, beam=SAMPLES, nbest=SAMPLES,
                          beam_margin=None, links=False, derivations=False)
        # The draws follow from a line's number, and a sentence's translation must not.
        drawn = decoder.decode(requests_for(model, [replace(request, line=0) for request, _ in pools]), drawing)
        return [(value,) for (_, pool), samples in zip(pools, drawn, strict=True)
                for value in shared_ngrams(pool, [ngram_counts(sample.tokens) for sample in samples])]

    return Measure(values, model)


def _pools(requests: Sequence[Request], targets: Targets) -> Iterator[tuple[Request, list[NgramCounts]]]:
    """Each request once, with the n-grams of its candidates."""
    runs = (list(run) for _, run in groupby(zip(requests, targets, strict=True), key=lambda pair: id(pair[0])))
    return ((run[0][0], [ngram_counts(target) for _, target in run]) for run in runs)


def _length(_path: Path, _load: LoadOptions) -> Measure:
    return Measure(lambda _requests, targets, _options: [(len(target),) for target in targets])


def _plug_in(source: FeatureSource) -> Measure:
    plug_in = plugins.load("features", source.kind)
    if not hasattr(plug_in, "score"):
        raise UserError(f"the plug-in {source.kind} has no score method; give it to compile-model --feature instead")
    scorer = plug_in(path=str(source.path)) if source.path else plug_in()
    return Measure(lambda requests, targets, _options: [
        [value for values in features.values() for value in values] for features in scorer.score(requests, targets)
    ])


def _without_context(model: Capabilities) -> Capabilities:
    """Such a feature is no reason to gather the sentences before."""
    return replace(model, context_size=0, reads_translations=False)


KINDS: dict[str, Callable[[Path, LoadOptions], Measure]] = {
    "lm": _language_model,
    "neural": _neural,
    "reverse": _reverse,
    "right-to-left": _right_to_left,
    "align": _alignment,
    "agreement": _agreement,
    "consensus": _consensus,
    "samples": _samples,
    "length": _length,
}
