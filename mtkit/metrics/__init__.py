"""Scores for translations and alignments."""
