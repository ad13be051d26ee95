"""How a choice between wordings starts in each syntax of messages. A format passes such a message on as it is."""

import re

JAVA_CHOICE = r"\{\s*+(?P<name>[0-9]{1,9}+)\s*+,\s*+(?i:choice)\s*+,(?=\s*+[-+0-9.eE∞]{1,30}+\s*+[#<≤])"
WIKI_CHOICE = r"\{\{\s*+(?P<kind>(?i:plural|gender)):(?P<name>(?:[^{}|]|\{\{[^{}]{0,200}+\}\}){0,200}+)\|"

_OF_ICU = r"\{[^{},]{1,200}+,\s*+(?:plural|selectordinal|select)\s*+,"


def has_choice(text: str) -> bool:
    return "{" in text and any(re.search(start, text) for start in (_OF_ICU, JAVA_CHOICE, WIKI_CHOICE))
