"""How often a scorer prefers the correct translation to the wrong one."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from mtkit.decoding import Request
from mtkit.formats.contrastive import Passage, Trial
from mtkit.models import open_scorer
from mtkit.report.tables import Table, number
from mtkit.search_settings import SearchSettings
from mtkit.streams import UserError, format_row, split_tokens
from mtkit.system.directory import MANIFEST, read_system
from mtkit.text.steps import shell_command

Pair = tuple[str, str]
PairScorer = Callable[[Sequence[Pair]], Sequence[float]]  # Higher is better.

RIGHT, TIED, WRONG = "right", "tied", "wrong"


def outcomes(trials: Sequence[Trial], scorer: PairScorer, with_context: bool) -> list[str]:
    """Each distinct pair is scored once, so equal texts always tie."""

    def text(passage: Passage) -> str:
        return " ".join(split_tokens(" ".join(passage if with_context else passage[-1:])))

    contests = [[(text(trial.source), text(target)) for target in (trial.correct, trial.wrong)] for trial in trials]
    pairs = list(dict.fromkeys(pair for contest in contests for pair in contest))
    scores = dict(zip(pairs, scorer(pairs), strict=True))
    return [
        RIGHT if scores[correct] > scores[wrong] else TIED if scores[correct] == scores[wrong] else WRONG
        for correct, wrong in contests
    ]


def accuracy_table(trials: Sequence[Trial], results: Sequence[str]) -> Table:
    by_category: dict[str, Counter[str]] = defaultdict(Counter)
    for trial, result in zip(trials, results, strict=True):
        for category in trial.categories:
            by_category[category][result] += 1
    rows = [
        [name, str(counts.total()), str(counts[RIGHT]), str(counts[TIED]), number(100 * counts[RIGHT] / counts.total())]
        for name, counts in [*sorted(by_category.items()), ("all", Counter(results))]
    ]
    return Table("", ["category", "examples", RIGHT, TIED, "accuracy"], rows)


def command_scorer(command: str) -> PairScorer:
    def as_number(line: str) -> float:
        try:
            if not math.isnan(value := float(line)):
                return value
        except ValueError:
            pass
        raise UserError(f"'{command}' wrote '{line[:40]}'; it must write one number for each pair")

    return lambda pairs: list(map(as_number, shell_command(command)([format_row(*pair) for pair in pairs])))


def model_scorer(path: str, settings: SearchSettings) -> PairScorer:
    """The log probability under a neural model, which reads tokens, or under a system's, which reads raw text."""
    from mtkit.neural.search.decoder import LOG_PROBABILITY
    from mtkit.system.text_chain import TextChain

    scorer = open_scorer(path, settings)

    def score(sources: Sequence[str], targets: Sequence[Sequence[str]]) -> list[float]:
        requests = [Request(split_tokens(source), line) for line, source in enumerate(sources)]
        return [features[LOG_PROBABILITY][0] for features in scorer.score(requests, targets)]

    if not Path(path, MANIFEST).is_file():
        return lambda pairs: score([source for source, _ in pairs], [split_tokens(target) for _, target in pairs])
    system = read_system(path)
    chain = TextChain(system)

    def score_raw(pairs: Sequence[Pair]) -> list[float]:
        sources = chain.prepare([source for source, _ in pairs])
        scores = score(sources, [chain.target_tokens(target) for _, target in pairs])
        if not any(step["step"] == "undo-truecase" for step in system.steps.after):
            return scores
        # Such a system adds the first capital afterwards, so its model may have meant either case.
        uncapitalised = [chain.target_tokens(target[:1].lower() + target[1:]) for _, target in pairs]
        return list(map(max, scores, score(sources, uncapitalised)))

    return score_raw
