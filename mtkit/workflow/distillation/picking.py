"""Which of a teacher's translations a student learns from.

Where a source has a reference, it is the candidate nearest to that (Kim and Rush 2016, arXiv:1606.07947).
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import NamedTuple

from mtkit.formats.nbest import Entry
from mtkit.metrics.metric import Metric
from mtkit.streams import UserError

EMPTY, COPIED, LOOPING, LOPSIDED = "empty", "untranslated", "looping", "far from the reference's length"
FEWEST_WORDS_TO_TRANSLATE = 4  # A shorter line may well be a name.
PHRASE_WORDS, MOST_REPEATS = 3, 2
MOST_TIMES_LONGER, SLACK = 2, 15  # characters


class Lesson(NamedTuple):
    source: str
    translation: str
    fault: str | None  # that of the teacher's best, if no candidate is sound
    is_reference: bool = False


def lessons(
    segments: Iterable[tuple[str, str]], entries: Iterable[Entry], metric: Metric, worst: float | None = None
) -> Iterator[Lesson]:
    """One for each source and its reference, which may be empty. That replaces a candidate worse than `worst`."""
    lists = groupby(entries, attrgetter("line"))
    for number, (segment, listed) in enumerate(zip_longest(segments, lists)):
        if segment is None or listed is None or listed[0] != number:
            raise UserError(f"the n-best list and the source text part at line {number + 1:,}; "
                            "give the text that was translated, and its whole list in order")
        source, reference = segment
        candidates = [" ".join(entry.tokens) for entry in listed[1]]
        yield _lesson(source, reference, candidates, metric, worst if source.strip() and reference.strip() else None)


def _lesson(source: str, reference: str, candidates: Sequence[str], metric: Metric, worst: float | None) -> Lesson:
    sound = [candidate for candidate in candidates if not _fault(source, reference, candidate)]
    instead = Lesson(source, reference, None, is_reference=True)
    if not sound:
        return Lesson(source, candidates[0], _fault(source, reference, candidates[0])) if worst is None else instead
    if worst is None and (len(sound) == 1 or not reference.strip()):
        return Lesson(source, sound[0], None)
    rows = metric.statistics([source] * len(sound), sound, [[reference]] * len(sound))
    merits = [metric.sign * metric.score(row).value for row in rows]
    if worst is not None and max(merits) < metric.sign * worst:
        return instead
    return Lesson(source, sound[merits.index(max(merits))], None)


def _fault(source: str, reference: str, candidate: str) -> str | None:
    words, source_words = candidate.split(), source.split()
    if not words:
        return EMPTY
    if words == source_words != reference.split() and len(words) >= FEWEST_WORDS_TO_TRANSLATE:
        return COPIED
    if _repeats(words) > max(MOST_REPEATS, _repeats(source_words)):
        return LOOPING
    shorter, longer = sorted((len(candidate), len(reference)))
    return LOPSIDED if reference.strip() and longer > MOST_TIMES_LONGER * shorter + SLACK else None


def _repeats(words: Sequence[str]) -> int:
    """How often the commonest phrase occurs."""
    return max(Counter(zip(*(words[start:] for start in range(PHRASE_WORDS)), strict=False)).values(), default=0)
