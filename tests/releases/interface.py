"""Everything that a user's program can rely on, a line each. `python -m tests.releases.interface` records additions."""

import importlib
import inspect
from pathlib import Path

from mtkit import plugins
from mtkit.cli.main import build_parser
from mtkit.cli.recipe import recipe_parser
from mtkit.workflow.makefiles import open_recipe, shipped_names

SNAPSHOT = Path(__file__).with_name("interface.txt")
EXPORTING_MODULES = ("mtkit", "mtkit.extending", "mtkit.extending.alignment", "mtkit.extending.neural")
INTERNAL = {"Aligner.align_text", "Aligner.lexicon", "Aligner.log_probabilities", "Aligner.prepare"}


def recorded():
    return set(SNAPSHOT.read_text().splitlines())


def offered():
    lines = {f"registered {kind} {name}" for kind, table in plugins.BUILT_IN.items() for name in table}
    for name in plugins.BUILT_IN["tools"]:
        lines.update(command_lines(f"tool {name}", build_parser(name, plugins.load("tools", name))))
    for recipe in map(open_recipe, shipped_names()):
        lines.update(command_lines(f"recipe {recipe.name}", recipe_parser(recipe)))
        lines.update(f"recipe {recipe.name} {variable}=" for variable in recipe.variables)
    for module in map(importlib.import_module, EXPORTING_MODULES):
        for name in module.__all__:
            lines.update(python_lines(f"python {module.__name__}.{name}", getattr(module, name)))
    return lines


def command_lines(command, parser):
    for place, action in enumerate(parser._get_positional_actions(), 1):
        yield f"{command} argument {place}{action.nargs or ''}"
    for action in parser._get_optional_actions():
        for flag in set(action.option_strings) - {"-h", "--help", "--version"}:
            values = {0: "", None: " VALUE"}.get(action.nargs, f" VALUE{action.nargs}")
            yield f"{command} {flag}{values}{' (required)' if action.required else ''}"
            yield from (f"{command} {flag} {choice}" for choice in action.choices or ())


def python_lines(name, value):
    yield name
    if inspect.isclass(value):
        for member in vars(value):
            is_public = not member.startswith("_") and f"{value.__name__}.{member}" not in INTERNAL
            if is_public and inspect.isroutine(getattr(value, member)):
                yield from python_lines(f"{name}.{member}", getattr(value, member))
    is_ours = getattr(value, "__module__", "").startswith("mtkit")
    if is_ours and callable(value) and not (inspect.isclass(value) and issubclass(value, Exception)):
        for place, parameter in enumerate(inspect.signature(value).parameters.values(), 1):
            by_place = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else place
            yield f"{name}({by_place}: {parameter.name}){' (required)' if parameter.default is parameter.empty else ''}"


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(recorded() | offered())))
