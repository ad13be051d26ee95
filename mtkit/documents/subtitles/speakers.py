"""The speakers of a meeting's transcript, which starts each cue with a name, as in "Will Green: Good morning"."""

import re
from collections import Counter
from collections.abc import Sequence

LABEL = re.compile(r"(?P<name>\w[^:]{0,60}+):\s+")


def speakers_in(openings: Sequence[str]) -> set[str]:
    """From the first line of each cue. There are none unless most cues have a name, since "Note:" is no speaker."""
    labels = Counter(label["name"] for text in openings if (label := LABEL.match(text)))
    if 2 * sum(count for count in labels.values() if count > 1) <= len(openings):
        return set()
    return {name for name, count in labels.items() if count > 1 or not any(word[0].islower() for word in name.split())}
