"""Source trees, read from Penn brackets or CoNLL-U and made binary."""
