"""The tutorial's commands, in order, give the output that it shows."""

import re

import pytest

from tests.support import ROOT, shell

STEP = re.compile(r"```sh\n(.*?)```\n(?:```text\n(.*?)```\n)?", re.DOTALL)


def steps_between(first_heading, next_heading):
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    return STEP.findall(page[page.index(f"## {first_heading}") : page.index(f"## {next_heading}")])


def check(steps, folder):
    assert any(shown for _, shown in steps)
    for commands, shown in steps:
        assert shell(commands, cwd=folder, env={"SLURM_CPUS_PER_TASK": "1"}).stdout == shown, commands


def test_the_phrase_based_stages(tmp_path):
    check(steps_between("The corpus", "A neural model"), tmp_path)


@pytest.mark.thorough
def test_the_neural_model(tmp_path):
    check(steps_between("The corpus", "Word links") + steps_between("A neural model", "Phrase-based against"), tmp_path)
