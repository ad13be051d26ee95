import random
import shutil

import pytest

from mtkit.corpus.alignment.documents import match_documents
from tests.corpus.noisy_texts import document, lines_of, sample_sides, write_lines
from tests.support import refusal, run, shared, write


def cut(lines, size):
    return [lines[start : start + size] for start in range(0, len(lines), size)]


def test_only_translations_are_paired(tmp_path):
    sources, targets = (cut(side, 30) for side in sample_sides(0, 240))
    notice = ["Copyright 2019 Example Press, 12 Baker Street, London.", "ISBN 978 3 16 148410 0"]
    for number in range(6):
        write_lines(tmp_path / f"en/{number} a.txt", sources[number] + notice)
    for number in (0, 1, 2, 3, 6, 7):
        write_lines(tmp_path / f"en/de/part/{9 - number}.txt", targets[number] + notice)
    shutil.copy(tmp_path / "en/0 a.txt", tmp_path / "en/de/not-yet-translated.txt")
    write(tmp_path / "en/empty.txt", "")
    write(tmp_path / "en/.DS_Store", b"\xff\x00")

    result = run("align-documents", "en", "en/de", "--scores", cwd=tmp_path)

    rows = [line.split("\t") for line in result.lines]
    assert [row[:2] for row in rows] == [[f"en/{number} a.txt", f"en/de/part/{9 - number}.txt"] for number in range(4)]
    assert all(float(row[2]) > 0.9 for row in rows)
    assert "left out: en/4 a.txt, en/5 a.txt, en/empty.txt" in result.stderr


def test_many_short_documents_without_names_or_numbers():
    sources, targets = (cut(side, 8) for side in sample_sides(0, 800))
    order = random.Random(1).sample(range(100), 100)
    matches = match_documents(list(map(document, sources)), [document(targets[number]) for number in order])
    assert len(matches) >= 95 and all(order[match.target] == match.source for match in matches)


def test_a_shared_notice_does_not_make_a_translation():
    notice = ["Copyright 2019 Example Press, 12 Baker Street, London.", "ISBN 978 3 16 148410 0"]
    sources, targets = sample_sides(0, 60)
    assert match_documents([document(sources[:30] + notice)], [document(targets[30:] + notice)]) == []


def test_two_equal_translations_share_the_confidence():
    sources, targets = sample_sides(0, 30)
    (match,) = match_documents([document(sources)], [document(targets)] * 2)
    assert match.confidence == pytest.approx(0.5, abs=0.01)


def test_bad_folders(tmp_path):
    text = write_lines(tmp_path / "en/a", ["Hello."])
    (tmp_path / "de").mkdir()
    assert "has no files" in refusal("align-documents", tmp_path / "en", tmp_path / "de")
    assert "is not a folder" in refusal("align-documents", text, tmp_path / "de")
    assert "for both languages" in refusal("align-documents", tmp_path / "en", tmp_path / "en")
    write(tmp_path / "de/scan.pdf", b"%PDF\n\xe2\xe3")
    assert "scan.pdf, line 2" in refusal("align-documents", tmp_path / "en", tmp_path / "de")
    write(tmp_path / "de/a\tb", "")
    assert "rename" in refusal("align-documents", tmp_path / "en", tmp_path / "de")


def test_europarl_debates_in_another_order():
    paths, order = sorted(shared("data/europarl/documents").glob("*.en")), [3, 0, 4, 2, 1]
    targets = [document(lines_of(paths[number].with_suffix(".fr"))) for number in order]
    matches = match_documents([document(lines_of(path)) for path in paths], targets)
    assert [order[match.target] for match in matches] == [0, 1, 2, 3, 4]


def test_documents_in_another_script():
    sources, targets = (cut(lines_of(shared(f"data/flores/devtest.{name}")), 10) for name in ("eng_Latn", "jpn_Jpan"))
    matches = match_documents(list(map(document, sources[:18])), list(map(document, targets[:1:-1])))
    assert [match[:2] for match in matches] == [(number, 19 - number) for number in range(2, 18)]
