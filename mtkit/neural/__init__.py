"""Neural architectures, training and search."""
