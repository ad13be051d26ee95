"""The networks that `--arch` chooses among, and the layers they share."""
