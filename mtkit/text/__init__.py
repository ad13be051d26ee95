"""Tokenising, casing and subwords."""
