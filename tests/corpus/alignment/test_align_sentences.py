import pytest

from tests.corpus.noisy_texts import (
    aligned_groups,
    f1,
    lines_of,
    parse_groups,
    random_lines,
    sample_sides,
    without,
    write_lines,
)
from tests.support import refusal, run, shared, write


def test_every_shape_of_group_is_found_and_no_sentence_is_lost(tmp_path):
    rows = [([source], [target]) for source, target in zip(*sample_sides(0, 300), strict=True)]
    first, second = "In 1998 Anna Weber moved to Hamburg.", "Her brother Paul stayed in Dresden until 2004."
    erste, zweite = "1998 zog Anna Weber nach Hamburg.", "Ihr Bruder Paul blieb bis 2004 in Dresden."
    rows[20] = ([first, second], [f"{erste} {zweite}"])
    rows[60] = ([f"{first} {second}"], [erste, zweite])
    rows[100] = (["Chapter 7: Otto.", f"{first} {second}"], [f"Kapitel 7: Otto. {erste}", zweite])
    rows[140] = (["This remark about the weather in Scotland was left out by the translator."], [])
    rows[180] = ([], ["Diese Anmerkung des Verlags steht nur in der deutschen Ausgabe des Buches."])
    paths = [write_lines(tmp_path / str(side), [line for row in rows for line in row[side]]) for side in (0, 1)]

    result = run("align-sentences", *paths, "--scores")

    written = [line.split("\t") for line in result.lines]
    assert [row[:2] for row in written] == [[" ".join(side) for side in row] for row in rows]
    assert all(0.5 < float(row[2]) <= 1 for row in written)
    assert "295 1-1" in result.stderr and "warning" not in result.stderr


def test_line_numbers_count_blank_lines_and_min_score_leaves_out_lone_sentences(tmp_path):
    source = write(
        tmp_path / "a", "\ufeffChapter 12\r\n\r\nAnna flew to Paris in 1998.\r\n  \r\nSee page 77, table 5.\r\n"
    )
    target = write(tmp_path / "b", "Kapitel 12\nAnna flog 1998\tnach Paris.\n")
    empty = write(tmp_path / "empty", "\n")
    listed = f"{source}\t{target}\t0.9\n\n{empty}\t{target}\n{empty}\t{empty}\n"
    assert run("align-sentences", "--line-numbers", stdin=listed).lines == ["0\t0", "2\t1", "4\t", "\t0", "\t1"]
    assert run("align-sentences", source, target, "--min-score", 0.2).lines == [
        "Chapter 12\tKapitel 12", "Anna flew to Paris in 1998.\tAnna flog 1998 nach Paris."
    ]
    assert run("align-sentences", source, empty, "--line-numbers").lines == ["0\t", "2\t", "4\t"]


def test_unrelated_documents_draw_a_warning_and_no_confident_pair(tmp_path):
    source, target = (
        write_lines(tmp_path / "a", sample_sides(0, 200)[0]),
        write_lines(tmp_path / "b", sample_sides(200, 400)[1]),
    )
    result = run("align-sentences", source, target, "--min-score", 0.5)
    assert result.lines == [] and "do not look like translations" in result.stderr


def test_bad_arguments():
    assert "give both" in run("align-sentences", "one", status=2).stderr
    assert "line 1: expected two paths" in refusal("align-sentences", stdin="A sentence.\n")


def test_passages_missing_from_both_sides_are_stepped_over():
    sources, targets, expected = without(*sample_sides(), range(300), range(1000, 1300))
    assert f1(aligned_groups(sources, targets), expected) > 0.99


def test_a_side_with_its_sentences_cut_finer():
    sources, targets = sample_sides(0, 400)
    joined = [" ".join(sources[line : line + 2]) for line in range(0, 400, 2)]
    assert f1(aligned_groups(joined, targets), {((line,), (2 * line, 2 * line + 1)) for line in range(200)}) > 0.95


@pytest.mark.parametrize("size", [3, 4, 5])
def test_wide_groups(size):
    sources, targets = sample_sides(0, 300)
    joined = [*sources[:200], " ".join(sources[200 : 200 + size]), *sources[200 + size :]]
    assert ((200,), tuple(range(200, 200 + size))) in aligned_groups(joined, targets)


def test_europarl_debates():
    found, expected = set(), set()
    for gold in shared("data/europarl/documents").glob("*.align"):
        groups = aligned_groups(lines_of(gold.with_suffix(".en")), lines_of(gold.with_suffix(".fr")))
        found |= {(gold, group) for group in groups}
        expected |= {(gold, group) for group in parse_groups(lines_of(gold))}
    assert f1(found, expected) >= 0.95


def test_multi30k_with_deletions():
    sides = (lines_of(shared(f"data/multi30k/raw/train.{language}"), 0, 3000) for language in ("en", "de"))
    sources, targets, expected = without(*sides, missing_targets=random_lines(3000, 0.05))
    assert f1(aligned_groups(sources, targets), expected) >= 0.95


@pytest.mark.parametrize("language", ["zho_Hans", "jpn_Jpan", "tha_Thai", "arb_Arab", "hin_Deva", "pes_Arab"])
def test_other_scripts(language):
    sides = (lines_of(shared(f"data/flores/devtest.{name}"), 100) for name in ("eng_Latn", language))
    sources, targets, expected = without(*sides, random_lines(100, 0.03), random_lines(100, 0.03, seed=2))
    assert f1(aligned_groups(sources, targets), expected) >= 0.9
