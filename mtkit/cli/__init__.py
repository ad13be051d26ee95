"""One module per tool: flags and streams, no algorithms."""
