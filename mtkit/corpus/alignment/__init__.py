"""Pairing documents, and the sentences inside them."""
