"""Reading translations beside their references, and noticing when a metric cannot find their words."""

import re
from collections.abc import Sequence

from mtkit.metrics.metric import MetricSettings
from mtkit.streams import FileName, UserError, name_of, read_parallel, warn

_CHINESE_OR_JAPANESE = "\u3040-\u30ff\u3400-\u9fff"
_THAI_LAO_BURMESE_KHMER = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Runs this long are seldom one word.
_UNSPACED_WORDS = re.compile(f"[{_CHINESE_OR_JAPANESE}]{{5,}}|[{_THAI_LAO_BURMESE_KHMER}]{{15,}}")
_TOKENISED = re.compile(r" \.\s*$|&apos;|&quot;")


def read_segments(*paths: FileName) -> list[tuple[str, ...]]:
    """Line by line, the text of each file."""
    segments = list(read_parallel(*paths))
    if not segments:
        raise UserError(f"{name_of(paths[-1])} is empty; give one segment on each line")
    return segments


def warn_of_unsuitable_text(hypotheses: Sequence[str], references: Sequence[str], settings: MetricSettings) -> None:
    """A tokeniser that was asked for by name is taken to be the right one."""
    if settings.tokenize is not None:
        return
    if _share(_TOKENISED, hypotheses) > 0.5:
        cure = "pass -tok none" if _share(_TOKENISED, references) > 0.5 else "detokenize them first"
        warn(f"the translations look tokenised, so their BLEU is not comparable with published scores; {cure}")
    warn_of_unspaced_words(references, settings)


def warn_of_unspaced_words(references: Sequence[str], settings: MetricSettings) -> None:
    chosen = settings.tokenize is not None or settings.target_language in ("zh", "ja")
    if not chosen and _lack_spaces(references):
        warn(
            "the references have no spaces between words, so whole phrases count as words and BLEU will be far too "
            "low; pass -tok char, or for Chinese and Japanese the languages, as in -l en-zh"
        )


def warn_of_unsuitable_ter(references: Sequence[str], settings: MetricSettings) -> None:
    if not (settings.ter_asian_support and settings.ter_normalized) and _lack_spaces(references):
        warn(
            "the references have no spaces between words, so TER will be far too high, whatever -l and -tok say; "
            "go by chrF, or split the texts into words first"
        )


def _lack_spaces(references: Sequence[str]) -> bool:
    return _share(_UNSPACED_WORDS, references) > 0.3


def _share(pattern: re.Pattern[str], lines: Sequence[str]) -> float:
    return sum(1 for line in lines if pattern.search(line)) / max(sum(1 for line in lines if line.strip()), 1)
