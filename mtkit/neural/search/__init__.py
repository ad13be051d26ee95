"""Searching with neural models: requests become tasks in ids, an engine solves them, and ids become words again."""
