"""The front of every recipe: its variables, its work folder, and running make there."""
