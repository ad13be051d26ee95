"""Telling which placeholders are filled with a number.

A model reads a number in their place. It would take any other stand-in for a name, and write "X-Dateien" for "X files".
"""

import regex

from mtkit.system.spans.kept import NUMBER, PLACEHOLDER, Fixed
from mtkit.text import patterns

NUMERIC_NAMES = frozenset({"count", "cnt", "num", "number", "total", "qty", "quantity", "max", "min", "limit"})
TEXT_NAMES = frozenset({"name", "title", "type", "label", "kind", "format", "date", "url", "link", "user"})
# The ending of a plural is also that of a verb, as in "%s likes this", so only these nouns tell.
COUNTED = frozenset({
    "seconds", "minutes", "hours", "days", "nights", "weeks", "months", "years", "times", "bytes", "pixels",
    "characters", "digits", "letters", "words", "lines", "rows", "columns", "pages", "files", "folders", "directories",
    "documents", "items", "entries", "records", "objects", "elements", "results", "errors", "warnings", "messages",
    "emails", "notifications", "comments", "replies", "reviews", "votes", "points", "stars", "photos", "pictures",
    "images", "videos", "songs", "episodes", "users", "members", "people", "participants", "guests", "friends",
    "followers", "contacts", "devices", "tasks", "events", "products", "tickets", "rooms", "seats", "places",
    "attempts", "downloads", "uploads", "packages", "languages", "tabs", "bookmarks", "steps", "questions", "answers",
})

_PRINTED_AS_NUMBER = regex.compile(
    patterns.COUNT + r"|%(?:\d\$|\(\w+\))?'?\d*(?:\.\d+)?(?:hh?|ll?|[zjtL])?[diuf](?:%%)?")
_ONE_VALUE = regex.compile(r"%(?:\d\$)?[s@]|%\d|%\((?P<name>[\w.]+)\)s|[$%#]?\{+ ?(?P<name>[\w.$]*) ?\}+"
                           r"|:(?P<name>\w+)")
_NAME_PART = regex.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_DETERMINER = regex.compile(r"(?ri)\b(?:an?|any|no|your|my|our|their|its|this) $")
_NOUN_AFTER = regex.compile(r"(?i) (?:(?:new|unread|more|other|additional|active|open|selected|remaining|pending) )?"
                            r"([a-z]++)(?![\w-]| (?:to|an?|the|your?|this)\b)")
_PLURAL_AFTER = regex.compile(r"(?: [a-z]++)?? [a-z]{2,}[^s\W]s\b(?<! this)")


def counts_something(item: Fixed) -> bool:
    """By its form alone, which is the same in a sentence and in its translation."""
    return item.kind == NUMBER or item.kind == PLACEHOLDER and bool(_PRINTED_AS_NUMBER.fullmatch(item.forms[0]))


def seems_to_count(text: str, item: Fixed) -> bool:
    """Also by what follows it: "{0} files", or any plural after a name such as `{widgetCount}`."""
    if counts_something(item):
        return True
    if item.kind != PLACEHOLDER or not (value := _ONE_VALUE.fullmatch(item.forms[0])):
        return False
    name = [part.lower() for part in _NAME_PART.findall(value["name"] or "")]
    if not TEXT_NAMES.isdisjoint(name[-1:]):
        return False
    if not NUMERIC_NAMES.isdisjoint(name) and _PLURAL_AFTER.match(text, item.span.end):
        return True
    noun, start = _NOUN_AFTER.match(text, item.span.end), item.span.start
    return bool(noun and noun[1].lower() in COUNTED and not _DETERMINER.search(text, max(0, start - 7), start))
