"""How much a model's arrays can hold, since they number their entries in 32 bits."""

MOST_ROWS = (1 << 31) - 1  # of a table
MOST_NGRAMS = 1_300_000_000  # Their hash table has 1.6 slots for each.
