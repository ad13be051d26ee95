"""From a system and new pairs to the better of two systems: the adapted one, or the original."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

from mtkit.align.aligner import Aligner
from mtkit.corpus.direction import refuse_if_reversed
from mtkit.decoding.options import LoadOptions, SearchSettings
from mtkit.formats.languages import same_language
from mtkit.formats.weights import read_weights
from mtkit.models.kinds import kind_of
from mtkit.pretrained.files import Pair
from mtkit.pretrained.tuning.new_pairs import is_new_pair
from mtkit.storage.replacing import check_replaceable
from mtkit.streams import UsageError, UserError, report
from mtkit.system.directory import COMMAND, System, build_system
from mtkit.system.opening.finding import find_system
from mtkit.system.stored_files import LAYOUT
from mtkit.system.translator import Translator
from mtkit.workflow.adaptation.comparison import Comparison, compare
from mtkit.workflow.adaptation.job import Pairs, Resources, Settings, Task, Texts
from mtkit.workflow.adaptation.models import check_models, method_for
from mtkit.workflow.adaptation.text import extended_aligner, prepared_like, untagged
from mtkit.workflow.variables import content_of_system

# How a reranker's judge of each kind sees a pair.
_JUDGES: dict[str, Callable[[str, str], tuple[str, str]]] = {
    "neural": lambda source, target: (source, target),
    "reverse": lambda source, target: (target, source),
    "right-to-left": lambda source, target: (source, " ".join(reversed(target.split(" ")))),
}


def adapt_system(
    name: str, wanted: Pair, texts: Texts, output: Path, work: Path, settings: Settings, resources: Resources
) -> Comparison | None:
    """Returns the scores on the dev set, or None if the original does not translate between these languages.

    Each job has a folder of its own in `work`, which is removed once it is done.
    """
    check_replaceable(output, LAYOUT)
    original = find_system(name, LoadOptions())
    _check_text_steps(original, settings.tokenized)
    check_models(original.models, settings, bool(texts.mono))
    texts = _usable(texts, settings)
    old = None
    if not any(is_new_pair(model, wanted) for model in original.models):
        old = _translator(name, wanted, resources)  # It refuses languages that the system lacks.
        wanted = Pair(old.source_language, old.target_language)
    original = _for_languages(original, wanted)
    for role, pairs in (("the training pairs", texts.train), ("--dev", texts.dev)):
        refuse_if_reversed(pairs, role, original.source_language, original.target_language)
    training = replace(settings, keep_adapted=False)  # Adding that flag resumes a run that was refused.
    job = hashlib.sha256(repr((content_of_system(original.folder), wanted, texts, training)).encode()).hexdigest()
    folder = work / job[:16]
    folder.mkdir(parents=True, exist_ok=True)

    dev = _dev_sample(texts.dev, settings)
    references = [target for _, target in filter(_is_whole, dev)]
    before, old = old and _translations(old, dev), None  # Training needs the memory.
    _build(adapted := _adapted(original, texts, folder, settings, resources), folder / "system")
    comparison = None
    if before:
        after = _translations(_translator(folder / "system", wanted, resources), dev)
        comparison = compare(before, after, references, original.target_language, settings.tokenized, settings.seed)
    elif not settings.keep_adapted:
        _require_learnt(folder / "system", wanted, dev, settings, resources)
    _build(original if comparison and not (comparison.is_gain or settings.keep_adapted) else adapted, output)
    shutil.rmtree(folder)
    return comparison


def _require_learnt(system: Path, languages: Pair, dev: Pairs, settings: Settings, resources: Resources) -> None:
    """With no original to beat, it has to beat the untranslated source.

    The search is greedy, since a model that has not learnt the language writes up to the length limit.
    """
    sources, references = zip(*filter(_is_whole, dev), strict=True)
    translations = _translations(_translator(system, languages, resources, beam=1), dev)
    comparison = compare(sources, translations, references, str(languages.target), settings.tokenized, settings.seed)
    report(comparison.line("from the untranslated source to greedy translations of dev"))
    if not comparison.is_gain:
        raise UserError(f"the model has not learnt {languages.source} to {languages.target}: it scores no higher than "
                        "the untranslated source; start from a model that knows these languages, train a new system "
                        "with pbsmt.sh, or give more pairs or --epochs (--keep-adapted takes it as it is)")


def _adapted(system: System, raw: Texts, work: Path, settings: Settings, resources: Resources) -> System:
    old_aligner = Aligner.load(system.aligner) if system.aligner else None
    is_untagged = not (settings.tokenized or system.steps.preparation)  # A preparation takes tags off itself.
    texts, steps = prepared_like(system, untagged(raw) if is_untagged else raw, old_aligner, work)
    texts = _usable(texts, settings)
    aligner = cache(lambda: extended_aligner(old_aligner, texts.train, resources))
    own_weights = read_weights(system.weights) if system.weights and not system.reranker else {}
    languages, done = Pair(system.source_language, system.target_language), dict[Path, Path]()

    def adapt(model: Path, texts: Texts, languages: Pair, lexicon: Aligner | None = None) -> Path:
        if model not in done:
            (folder := work / f"model{len(done)}").mkdir(exist_ok=True)
            task = Task(model, texts, languages, aligner, lexicon, own_weights, folder, settings, resources)
            done[model] = method_for(model).adapt(task)
        return done[model]

    models = [adapt(model, texts, languages, old_aligner) for model in system.models]
    if system.aligner:
        aligner().save(work / "aligner")
    reranker = system.reranker
    if reranker:
        for feature in reranker.features:
            if feature.path and (seen := _JUDGES.get(feature.kind)):
                turned = Texts([seen(*pair) for pair in texts.train], [seen(*pair) for pair in texts.dev])
                adapt(feature.path, turned, Pair(*languages[::-1]) if feature.kind == "reverse" else languages)
            elif feature.path and feature.kind == "align" and system.aligner:
                done[feature.path] = work / "aligner"
        features = [each._replace(path=done[each.path]) if each.path in done else each for each in reranker.features]
        reranker = reranker._replace(features=features)
    weights = None if method_for(system.models[0]).tunes_weights and not reranker else system.weights
    # The old shortlist would bar the new words.
    return system._replace(steps=steps, models=models, aligner=system.aligner and work / "aligner", weights=weights,
                           reranker=reranker, search=system.search._replace(shortlist=None))


def _check_text_steps(system: System, tokenized: bool) -> None:
    if any(step["step"] == COMMAND for step in (*system.steps.before, *system.steps.after)):
        raise UserError(f"{system.folder} prepares text with your own commands, which it does not keep; make a system "
                        "of its model with build-system --tokenized, and adapt that with --tokenized")
    if tokenized and system.steps.before:
        raise UsageError(f"{system.folder} tokenises text itself; give raw text, and leave out --tokenized")
    if not (tokenized or system.steps.before or kind_of(system.models[0]).reads_text):
        raise UsageError(f"{system.folder} reads and writes tokens; give tokenised text, and add --tokenized")


def _for_languages(system: System, wanted: Pair) -> System:
    """An aligner knows one pair of languages."""
    own = system.source_language, system.target_language
    is_own = all(language and same_language(language, str(other)) for language, other in zip(own, wanted, strict=True))
    return system._replace(source_language=str(wanted.source), target_language=str(wanted.target),
                           aligner=system.aligner if is_own else None)


def _is_whole(pair: tuple[str, str]) -> bool:
    return all(map(str.strip, pair))


def _usable(texts: Texts, settings: Settings) -> Texts:
    """In documents, the other lines are context or say where one ends."""
    whole = texts._replace(train=list(filter(_is_whole, texts.train)), dev=list(filter(_is_whole, texts.dev)))
    if not (whole.train and whole.dev):
        raise UserError(f"no {'dev' if whole.train else 'training'} pair has words on both sides; check the files")
    return texts if settings.context else whole


def _dev_sample(dev: Pairs, settings: Settings) -> Pairs:
    """Evenly spaced pairs, or of documents the first, which keep their context."""
    if not settings.context:
        return dev[:: -(-len(dev) // settings.dev_pairs)]
    return dev[: [number for number, pair in enumerate(dev) if _is_whole(pair)][: settings.dev_pairs][-1] + 1]


def _translations(translator: Translator, pairs: Pairs) -> list[str]:
    """Of the pairs that have a reference."""
    lines = translator.translate([source for source, _ in pairs])
    return [line for line, pair in zip(lines, pairs, strict=True) if _is_whole(pair)]


def _translator(system: str | Path, languages: Pair, resources: Resources, beam: int | None = None) -> Translator:
    settings = SearchSettings(beam=beam, threads=resources.threads, device=resources.device)
    return Translator(system, replace(settings, source_language=languages.source, target_language=languages.target))


def _build(system: System, output: Path) -> None:
    build_system(output, system.models, system.source_language, system.target_language, system.steps, system.aligner,
                 system.weights, system.reranker, system.search)
