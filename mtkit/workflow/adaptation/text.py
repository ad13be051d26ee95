"""New pairs as a system's models read them, and the system's own knowledge of words, brought up to date."""

from collections.abc import Sequence
from pathlib import Path

from mtkit import plugins
from mtkit.align.aligner import Aligner
from mtkit.align.training import train_aligner
from mtkit.streams import read_lines, write_lines
from mtkit.system.directory import StepSettings, System, TextSteps
from mtkit.system.reading.folding import WORD
from mtkit.system.training.corpus import SAMPLE_PAIRS, CorpusPreparer
from mtkit.system.training.preparation import read_preparation, write_preparation
from mtkit.text.sentences import SentenceSplitter
from mtkit.text.steps import Step
from mtkit.text.truecasing import Truecaser, learn_truecase, merged_models
from mtkit.text.untagging import without_tags
from mtkit.workflow.adaptation.job import Pairs, Resources, Texts

LEAST_PROBABILITY = 0.02  # in both directions, of a translation that the new aligner takes over


def prepared_like(system: System, texts: Texts, old_aligner: Aligner | None, work: Path) -> tuple[Texts, TextSteps]:
    """The texts as tokens, and the steps that make such tokens. Files that the steps need are written to `work`."""
    if system.steps.before:
        texts = texts._replace(train=_by_sentence(texts.train, system))
    texts, preparation = _as_shown(system, texts, old_aligner, work)
    sources, targets = ([pair[side] for pair in (*texts.train, *texts.dev)] for side in (0, 1))
    targets += texts.mono
    size, before = len(texts.train), []
    for step in system.steps.before:
        if step["step"] == "truecase":
            model = merged_models(read_lines(step["model"]), learn_truecase(sources[:size]))
            step = step | {"model": work / "truecase.source"}
            write_lines(model, step["model"])
            targets = _target_truecaser([*targets[:size], *targets[len(sources) :]], old_aligner)(targets)
        elif step["step"] == "tokenize":
            targets = _opened(step, system.target_language)(targets)
        sources = _opened(step, system.source_language)(sources)
        before.append(step)
    pairs = list(zip(sources, targets, strict=False))
    return Texts(pairs[:size], pairs[size:], targets[len(pairs) :]), TextSteps(before, system.steps.after, preparation)


def untagged(texts: Texts) -> Texts:
    """`translate` takes inline tags off before a model sees the text."""
    def plain(pairs: Pairs) -> Pairs:
        return [(without_tags(source), without_tags(target)) for source, target in pairs]

    return Texts(plain(texts.train), plain(texts.dev), list(map(without_tags, texts.mono)))


def extended_aligner(old: Aligner | None, pairs: Pairs, resources: Resources) -> Aligner:
    """A stored aligner has no counts to add to, so a new one learns from the pairs and from the old one's lexicon."""
    prior = [entry for entry in old.lexicon() if min(entry.forward, entry.reverse) >= LEAST_PROBABILITY] if old else []
    return train_aligner(pairs, threads=resources.threads, max_memory=resources.max_memory, prior=prior)


def _by_sentence(pairs: Pairs, system: System) -> Pairs:
    """`translate` shows a model one sentence at a time. A pair whose sides have unequal numbers of them stays whole."""
    splitters = SentenceSplitter(system.source_language), SentenceSplitter(system.target_language)
    split: list[tuple[str, str]] = []
    for pair in pairs:
        sources, targets = (splitter.split(text) for splitter, text in zip(splitters, pair, strict=True))
        split += zip(sources, targets, strict=True) if len(sources) == len(targets) > 1 else [pair]
    return split


def _as_shown(system: System, texts: Texts, old_aligner: Aligner | None, work: Path) -> tuple[Texts, Path | None]:
    """With stand-ins for kept spans, if the system was trained with them."""
    if system.steps.preparation is None:
        return texts, None
    # A few pairs alone cannot show which words are names, so the old words count as one more pair.
    old_words = [f"0 {' '.join(side.words)}" for side in old_aligner.stored.words] if old_aligner else ["", ""]
    sample = [*texts.train[:SAMPLE_PAIRS], (old_words[0], old_words[1])]
    # `translate` folds a headline by the old and the new counts together, and a model must learn what it will be shown.
    cases = [line for step in system.steps.before if step["step"] == "truecase" for line in read_lines(step["model"])]
    preparer = CorpusPreparer(sample, system.source_language, system.target_language, cases)
    train = list(preparer.pairs(texts.train, is_training=True))
    old, path = read_preparation(system.steps.preparation), work / "preparation"
    new = preparer.preparation()
    # The new pairs have the last word on a name that they hold.
    retaught = {word for source, _ in train for word in WORD.findall(source)}
    write_preparation(path, old._replace(first_words={*old.first_words, *new.first_words},
                                         copied_names={*old.copied_names} - retaught | {*new.copied_names}))
    return Texts(train, list(preparer.pairs(texts.dev, is_training=False)), list(preparer.targets(texts.mono))), path


def _target_truecaser(lines: Sequence[str], old_aligner: Aligner | None) -> Truecaser:
    """A system keeps none, but its aligner lists the words of the old target text, the commonest first."""
    words = old_aligner.stored.words[1].words if old_aligner else []
    usual = {word.lower(): word for word in reversed(words)}
    # The 0 keeps a word from counting as the start of a sentence.
    return Truecaser("the new text", learn_truecase([*lines, *(f"0 {word}" for word in usual.values())]))


def _opened(settings: StepSettings, language: str) -> Step:
    arguments = {name: value for name, value in settings.items() if name != "step"}
    return plugins.load("steps", settings["step"])(language, **arguments)
