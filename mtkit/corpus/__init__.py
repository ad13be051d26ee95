"""Getting from users' files to a clean bitext."""
