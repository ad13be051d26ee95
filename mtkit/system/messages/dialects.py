"""Telling whose syntax the choices of a message are in."""

from mtkit.system.messages.dialect import Dialect
from mtkit.system.messages.java import Java
from mtkit.system.messages.mediawiki import MediaWiki


def dialect_of(text: str) -> type[Dialect] | None:
    """None if it has no choice. Those of a second dialect in one message are mere arguments."""
    return next((each for each in (Dialect, Java, MediaWiki) if each.start.search(text)), None) if "{" in text else None
