"""Running tools as real processes, and finding the data that tests compare with."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "recipes" / "sample"
BIN = Path(sys.executable).parent

_COMPILE_NOTICE = re.compile(r"^[\w-]+: compiling the kernels .*\n", re.MULTILINE)


def shared(relative):
    """A path under ../shared; if it is absent the test skips, or with CI=true fails."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}")
    return path


def environment(**changes):
    return {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **changes}


def command(tool, *arguments):
    """The GPU tests must also run in a checkout that is only on PYTHONPATH."""
    program = [str(BIN / "mtkit")] if (BIN / "mtkit").exists() else [sys.executable, "-m", "mtkit"]
    return [*program, tool, *map(str, arguments)]


def run(tool, *arguments, stdin="", status=0, cwd=None, env=None):
    """Run a tool and check its exit status. The result has text `stdout` and `stderr`, and `lines`."""
    return _finish(command(tool, *arguments), stdin, status, cwd, env)


def shell(script, stdin="", status=0, cwd=None, env=None):
    """Like `run`, for a bash pipeline with the tools on PATH."""
    return _finish(["bash", "-e", "-o", "pipefail", "-c", script], stdin, status, cwd, env)


def refusal(tool, *arguments, **settings):
    """The one line with which a tool rejects bad input."""
    message = run(tool, *arguments, status=1, **settings).stderr
    assert message.count("\n") == 1, message
    return message


def write(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def _finish(argv, stdin, status, cwd, env):
    data = stdin if isinstance(stdin, bytes) else stdin.encode()
    result = subprocess.run(argv, input=data, capture_output=True, cwd=cwd, env=environment(**env or {}), timeout=900)
    result.stdout = result.stdout.decode()
    # Whether kernels were already compiled depends on which tests ran before.
    result.stderr = _COMPILE_NOTICE.sub("", result.stderr.decode(errors="replace"))
    result.lines = result.stdout.split("\n")[:-1]
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result
