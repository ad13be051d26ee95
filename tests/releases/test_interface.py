import pytest

from tests.releases import interface

REQUIRED = " (required)"


@pytest.fixture(scope="module")
def offered():
    return interface.offered()


def test_all_that_was_offered_still_is(offered):
    assert not {line for line in interface.recorded() - offered if line.removesuffix(REQUIRED) not in offered}


def test_all_that_is_offered_is_recorded(offered):
    assert not offered - interface.recorded(), "if users may rely on these, run python -m tests.releases.interface"
