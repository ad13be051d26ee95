"""What the tests of shards, jobs and broken runs have in common."""

import time
from pathlib import Path

from tests.support import SAMPLE

AWKWARD_ARGUMENTS = ["a  b", "", "it's", '"$HOME"', "`id`; $(id) *", "back\\slash %j", "line\r\nend", "--", "grüß"]
SHOW_ARGUMENTS = ["sh", "-c", 'printf "%s\\0" "$@"', "sh"]
TINY_NETWORK = "--width 32 --heads 2 --feed-forward 32 --encoder-layers 1 --decoder-layers 1"


def numbers(count):
    return "".join(f"{number}\n" for number in range(1, count + 1))


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def small_data(folder):
    """Writes a slice of the sample, and returns a recipe's options for it."""
    folder.mkdir(exist_ok=True)
    for name, count in {"train": 600, "dev": 20, "test": 20}.items():
        for language in ("en", "de"):
            lines = (SAMPLE / f"{name}.{language}").read_bytes().splitlines(keepends=True)
            (folder / f"{name}.{language}").write_bytes(b"".join(lines[:count]))
    return ["--src=en", "--tgt=de", *(f"--{name}={folder / name}" for name in ("train", "dev", "test"))]
