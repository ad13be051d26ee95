"""`python -m mtkit TOOL ...`, which is also how torchrun starts a tool."""

from mtkit.cli.main import main

main()
