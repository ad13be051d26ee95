import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.align.joins import HEURISTICS
from mtkit.align.symmetrize import symmetrize
from mtkit.formats.links import format_links, parse_links
from mtkit.streams import read_lines
from tests.support import refusal, run, shared, write

LINKS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=8)


@pytest.mark.parametrize("how", HEURISTICS)
def test_each_heuristic_equals_atools(how):
    folder = shared("golden/small")
    forward, reverse = (
        [parse_links(line, name) for line in read_lines(folder / name)] for name in ("links.forward", "links.reverse")
    )
    assert list(map(format_links, symmetrize(forward, reverse, how))) == list(read_lines(folder / f"links.{how}"))


@given(st.lists(st.tuples(LINKS, LINKS), min_size=1, max_size=4))
def test_each_heuristic_lies_between_its_neighbours(pairs):
    forward, reverse = zip(*pairs, strict=True)
    joined = {how: symmetrize(forward, reverse, how) for how in HEURISTICS}
    for line, (left, right) in enumerate(pairs):
        links = {how: set(lines[line]) for how, lines in joined.items()}
        assert (links["intersect"], links["union"]) == (set(left) & set(right), set(left) | set(right))
        for final in ("grow-diag-final", "grow-diag-final-and"):
            assert links["intersect"] <= links["grow-diag"] <= links[final] <= links["union"]
        assert joined["grow-diag-final"][line] == symmetrize([left], [right], "grow-diag-final")[0]


def test_symmetrize_grows_and_finishes(tmp_path):
    # 1-1 touches the shared 0-0; 4-4 joins two free words; 0-6 and 6-4 each have a word that is taken.
    forward = write(tmp_path / "forward", "4-4 0-0 1-1  0-6\r\n\r\n")
    assert run("symmetrize", forward, "-", stdin="0-0 6-4\n\n").lines == ["0-0 1-1 4-4", ""]


@pytest.mark.parametrize(("line", "cause"), [("0:1", "is not a link"), ("99999999999-0", "past the longest")])
def test_symmetrize_names_a_bad_link(tmp_path, line, cause):
    forward, reverse = write(tmp_path / "forward", "0-0\n0-0\n"), write(tmp_path / "reverse", f"0-0\n{line}\n")
    message = refusal("symmetrize", forward, reverse)
    assert "reverse, line 2" in message and cause in message


def test_aer_on_a_worked_example(tmp_path):
    # Four links, of which two are sure and one more possible, against three sure ones: 1 - (2 + 3) / (4 + 3).
    gold = write(tmp_path / "gold", "0-0 1-1 1?2\n0-0\n\n")
    result = run("aer", gold, stdin="0-0 1-2 2-2 0-0\n0-0\n\n")
    assert result.lines == ["AER = 28.57  precision = 75.00  recall = 66.67"]


def test_aer_refuses_what_it_cannot_score(tmp_path):
    assert "2 lines" in refusal("aer", write(tmp_path / "gold", "0-0\n0-0\n"), stdin="0-0\n")
    assert "no sure link" in refusal("aer", write(tmp_path / "gold", "0?0\n"), stdin="0-0\n")
