"""Whether a full stop belongs to the word before it, by Moses' rules and sacremoses' word lists."""

import runpy
from functools import cache
from importlib.util import find_spec
from pathlib import Path

NUMERIC_ONLY = "#NUMERIC_ONLY#"


class Abbreviations:
    def __init__(self, language: str) -> None:
        self._always: set[str] = set()
        self._before_numbers: set[str] = set()
        for line in _word_list(language).splitlines():
            word = line.replace(NUMERIC_ONLY, "").strip()
            if word and not word.startswith("#"):
                (self._before_numbers if NUMERIC_ONLY in line else self._always).add(word)
        self._always -= self._before_numbers

    def keeps_stop(self, word: str, following: str) -> bool:
        """`word` comes without its stop; `following` is the first character after it, or empty at the end."""
        return (
            following.islower()
            or word in self._always
            or (following.isdecimal() and word in self._before_numbers)
            or ("." in word and any(map(str.isalpha, word)))
        )


@cache
def calendar_abbreviations(language: str) -> frozenset[str]:
    """The days and months that CLDR writes with a stop, without it. Each may also have a capital."""
    from babel import Locale, localedata

    if not localedata.exists(language):
        return frozenset()
    locale = Locale.parse(language)
    names = (name for unit in (locale.days, locale.months) for name in unit["format"]["abbreviated"].values())
    return frozenset(form[:-1] for name in names if name.endswith(".") for form in (name, name.capitalize()))


def _word_list(language: str) -> str:
    # Importing this module by name would first import all of sacremoses, with joblib and NumPy: up to 1.4 s.
    package = find_spec("sacremoses")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'sacremoses'")
    lists = runpy.run_path(str(Path(package.origin).with_name("_data_nonbreaking_prefixes.py")))["NONBREAKING_PREFIXES"]
    return lists.get(f"nonbreaking_prefix.{language}", lists["nonbreaking_prefix.en"])
