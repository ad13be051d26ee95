"""Extracting synchronous rules. `mtkit.phrase.extraction` counts, scores and writes them as it does phrases."""
