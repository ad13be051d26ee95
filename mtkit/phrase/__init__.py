"""Phrase extraction, scoring and left-to-right search."""
