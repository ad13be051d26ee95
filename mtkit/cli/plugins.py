"""List what is registered, and which package it comes from.

The columns, separated by tabs, are kind, name, package and implementation. Nothing is loaded without --check.
"""

import argparse
from collections.abc import Iterator

from mtkit import plugins
from mtkit.streams import UserError, format_row, report, warn, write_lines

FILTER = False
EXAMPLE = """\
mtkit plugins
mtkit plugins --kind architectures --check"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kind", choices=plugins.BUILT_IN, help="list only these (default: all kinds)")
    parser.add_argument("--check", action="store_true", help="load each plug-in, and fail if one is broken")


def run(args: argparse.Namespace) -> None:
    tables = {kind: plugins.registered(kind) for kind in ([args.kind] if args.kind else plugins.BUILT_IN)}
    rows = [(kind, name, entry) for kind, table in tables.items() for name, entry in table.items()]
    write_lines(format_row(kind, name, entry.package, entry.target) for kind, name, entry in rows)
    for kind, table in tables.items():
        for remark in _ignored(kind, table):
            warn(remark)
    added = [(kind, name) for kind, name, _ in rows if name not in plugins.BUILT_IN[kind]]
    if args.check and (broken := [name for kind, name in added if not _loads(kind, name)]):
        raise UserError(f"broken plug-ins: {', '.join(broken)}; other commands are not affected")


def _ignored(kind: str, table: dict[str, plugins.Registration]) -> Iterator[str]:
    from importlib.metadata import entry_points

    for entry in entry_points(group=f"mtkit.{kind}"):
        if entry.value != table[entry.name].target:
            yield f"{entry.value} is ignored, since {table[entry.name].package} has '{entry.name}' among its {kind}"


def _loads(kind: str, name: str) -> bool:
    try:
        plugins.load(kind, name)
    except UserError as error:
        report(str(error))
        return False
    return True
