"""One reader and one writer for each text format."""
