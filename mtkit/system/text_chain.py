"""A system's steps before and after its model, ready to run."""

from collections.abc import Sequence

from mtkit import plugins
from mtkit.streams import UserError, split_tokens
from mtkit.system.directory import COMMAND, MANIFEST, StepSettings, System
from mtkit.text import steps
from mtkit.text.steps import Step


class TextChain:
    """`prepare` and `restore` are shell commands that take the place of all the steps before, and all those after."""

    def __init__(self, system: System, prepare: str | None = None, restore: str | None = None) -> None:
        before, after = system.steps
        self.reads_raw_text = bool(before or prepare)
        self.writes_factors = False  # whether prepared tokens are word|lemma|tag, which only the model can say
        self._before = _opened(before, system.source_language, system, prepare, "--prepare")
        self._after = _opened(after, system.target_language, system, restore, "--restore")
        # Recipes tokenise both languages alike, and terms must be spelt as the model's own words are.
        settings = next((step for step in before if step["step"] == "tokenize"), None)
        self._target = _opened([settings] if settings else [], system.target_language, system, None, "")

    def prepare(self, lines: Sequence[str]) -> Sequence[str]:
        return _through(self._before, lines)

    def words(self, prepared: Sequence[str]) -> list[str]:
        return [token.partition("|")[0] or token for token in prepared] if self.writes_factors else list(prepared)

    def restore(self, lines: Sequence[str]) -> Sequence[str]:
        return _through(self._after, lines)

    def target_tokens(self, text: str) -> list[str]:
        return split_tokens(_through(self._target, [text])[0]) or [text]


def _through(chain: Sequence[Step], lines: Sequence[str]) -> Sequence[str]:
    for step in chain:
        lines = step(lines)
    return lines


def _opened(chain: list[StepSettings], language: str, system: System, command: str | None, flag: str) -> list[Step]:
    if command:
        return [steps.shell_command(command)]
    if own := [step for step in chain if step["step"] == COMMAND]:
        stages = " and ".join(f"{step.get('replaces')} ({step.get('was', '')})".removesuffix(" ()") for step in own)
        whole = "raw text to tokens" if flag == "--prepare" else "tokens to raw text"
        raise UserError(f"{system.folder} was trained with your own {stages}; give {flag} COMMAND, from {whole}")
    return [_step(settings, language, system) for settings in chain]


def _step(settings: StepSettings, language: str, system: System) -> Step:
    from inspect import signature

    make = plugins.load("steps", settings["step"])
    arguments = {name: value for name, value in settings.items() if name != "step"}
    try:
        signature(make).bind(language, **arguments)
    except TypeError as error:
        raise UserError(f"{system.folder / MANIFEST}, step {settings['step']}: {error}; mend the file") from None
    return make(language, **arguments)
