"""A number keeps its unit.

Translators convert "1,000 feet" to "300 Meter", so a model learns to write "Meter" for "feet". It does not learn the
arithmetic. The same goes for "billion", which looks like the German word for a million millions.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from mtkit.system.search.draft import Draft
from mtkit.system.spans.measures import MAGNITUDE, Measure, measures_of
from mtkit.system.spans.numbers import NumberStyle
from mtkit.text.spans import Span, overlap

CHANGED_UNIT = "changed a unit"


def restore_units(draft: Draft, numbers: NumberStyle) -> None:
    wanted = measures_of(numbers.source).find(draft.prepared.source.text)
    if not any(measure.digits for measure in wanted):
        return
    target, text = measures_of(numbers.target), draft.text()
    for right, wrong in reversed(list(swapped(wanted, target.find(text)))):
        if right.unit.kind == MAGNITUDE and numbers.regroups:
            continue
        name, written = target.name(right.unit, right.value), text[slice(*wrong.span)]
        gap = " " * (text[wrong.span.start - 1 : wrong.span.start].isdecimal() and written.isascii())  # as in "50ft"
        if name and _replace(draft, wrong.span, gap + (name.upper() if written.isupper() and text.isupper() else name)):
            draft.repairs.append(f"wrote {name} for {written}")
        elif not name:
            draft.faults.append(CHANGED_UNIT)


def swapped(source: Sequence[Measure], target: Sequence[Measure]) -> Iterator[tuple[Measure, Measure]]:
    """Each unit of the source with another of its kind that follows the same number in the target, from left to right.

    The target must have that other unit more often than the source does, and the source's less often.
    """
    surplus = Counter(measure.unit for measure in target)
    surplus.subtract(measure.unit for measure in source)
    lacking = _unmatched(source, target)
    for wrong in _unmatched(target, source):
        right = next((one for one in lacking if (one.digits, one.unit.kind) == (wrong.digits, wrong.unit.kind)
                      and surplus[one.unit] < 0), None)
        if right and surplus[wrong.unit] > 0:
            lacking.remove(right)
            surplus.update({right.unit: 1, wrong.unit: -1})
            yield right, wrong


def _unmatched(measures: Sequence[Measure], others: Sequence[Measure]) -> list[Measure]:
    spare, unmatched = Counter((other.digits, other.unit) for other in others), []
    for measure in (measure for measure in measures if measure.digits):
        spare[measure.digits, measure.unit] -= 1
        unmatched += [measure] * (spare[measure.digits, measure.unit] < 0)
    return unmatched


def _replace(draft: Draft, span: Span, text: str) -> bool:
    """False if a term or a kept span lies there."""
    within = [(word, own) for word, own in zip(draft.words, draft.spans(), strict=True)
              if word.text and overlap(own, span)]
    if any(word.fixed for word, _ in within):
        return False
    (first, first_span), (last, last_span) = within[0], within[-1]
    first.text = first.text[: span.start - first_span.start] + text + last.text[span.end - last_span.start :]
    for word, _ in within[1:]:
        word.text, first.sources = "", first.sources | word.sources
    return True
