"""N-gram language models: estimation and lookup."""
