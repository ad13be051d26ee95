"""Choosing feature weights on development data."""
