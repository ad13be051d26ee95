import io
import random
import signal
import subprocess
from pathlib import Path

import pytest

from mtkit.arrays.spool import Workspace
from mtkit.statistical.extraction.counts import count_phrases
from mtkit.statistical.extraction.counts_file import read_counts, write_counts
from mtkit.streams import UserError
from tests.statistical.phrase.extraction_oracle import as_columns
from tests.support import SAMPLE, command, environment, run, shell, write


@pytest.fixture(scope="module")
def aligned_lines():
    """The sample corpus with links that stray a little from the diagonal."""
    draws, corpus = random.Random(1), []
    sides = [map(str.split, (SAMPLE / name).read_text().splitlines()) for name in ("train.en", "train.de")]
    for source, target in zip(*sides, strict=True):
        links = [(i, j) for i in range(len(source)) if 0 <= (j := i + draws.choice([-1, 0, 0, 0, 1])) < len(target)]
        corpus.append((source, target, links))
    return as_columns(corpus).splitlines(keepends=True)


def counts_of(folder, text, max_length=7, model="wbe", memory=1 << 30):
    workspace, file = Workspace(memory, 1), io.BytesIO()
    write_counts(count_phrases([write(folder / "shard", text)], max_length, model, workspace), model, file)
    return file.getvalue()


def test_shards_threads_and_spilling_give_the_same_bytes(tmp_path, aligned_lines):
    write(tmp_path / "all", "".join(aligned_lines))
    write(tmp_path / "first", "".join(aligned_lines[:100]))
    write(tmp_path / "empty.counts", counts_of(tmp_path, "", model="hier"))
    write(tmp_path / "rest.counts", counts_of(tmp_path, "".join(aligned_lines[100:]), model="hier"))
    (tmp_path / "spill").mkdir()
    shell(
        """
        export TMPDIR=spill
        extract="extract-phrases --reordering-model hier" score="--smoothing kneser-ney --max-translations 5"
        $extract all $score --threads 1 --reordering-table r1 > p1
        $extract $score --threads 3 --max-memory 200K --reordering-table r2 < all > p2
        $extract first --counts --output first.counts.gz
        cat empty.counts rest.counts | score-phrases - first.counts.gz $score --max-memory 1M --reordering-table r3 > p3
        test -s p1; cmp p1 p2; cmp r1 r2; cmp p1 p3; cmp r1 r3
        """,
        cwd=tmp_path,
    )
    assert not any((tmp_path / "spill").iterdir())


def test_counts_do_not_depend_on_memory(tmp_path, aligned_lines):
    assert counts_of(tmp_path, "".join(aligned_lines), memory=1) == counts_of(tmp_path, "".join(aligned_lines))


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="looks at a process's open files")
def test_a_killed_run_leaves_no_temporary_file(tmp_path, aligned_lines):
    corpus, spill = write(tmp_path / "all", "".join(aligned_lines)), tmp_path / "spill"
    spill.mkdir()
    argv = command("extract-phrases", corpus, "--max-memory", "200K")
    with subprocess.Popen(argv, stdout=subprocess.PIPE, env=environment(TMPDIR=str(spill))) as process:
        process.stdout.readline()  # It now waits for us to read on.
        assert any(str(spill) in str(link.readlink()) for link in Path(f"/proc/{process.pid}/fd").iterdir())
        process.send_signal(signal.SIGKILL)
    assert not any(spill.iterdir())


def test_any_damage_is_noticed(tmp_path):
    data = counts_of(tmp_path, "a b\tx y\t0-0 1-1\n", max_length=2)
    for position in range(len(b"mtkit-phrase-counts 1\n"), len(data)):
        for damaged in (data[:position], data[:position] + bytes([data[position] ^ 0x41]) + data[position + 1 :]):
            with pytest.raises(UserError, match="damaged or cut short"):
                read_counts([write(tmp_path / "counts", damaged)], Workspace(1 << 30, 1))


def test_files_that_do_not_belong(tmp_path):
    data = counts_of(tmp_path, "a\tx\t0-0\n")
    for other, complaint in [
        (b"", "holds no phrase counts"),
        (b"a ||| x ||| 1\n", "holds no phrase counts"),
        (data.replace(b"counts 1", b"counts 2"), "upgrade mtkit"),
        (counts_of(tmp_path, "a\tx\t0-0\n", max_length=3), "other with --max-phrase-length 3"),
        (counts_of(tmp_path, "a\tx\t0-0\n", model="hier"), "same flags"),
    ]:
        with pytest.raises(UserError, match=complaint):
            read_counts([write(tmp_path / "one", data), write(tmp_path / "other", other)], Workspace(1 << 30, 1))


def test_counts_refuse_the_flags_that_they_would_ignore():
    assert "score-phrases" in run("extract-phrases", "--counts", "--smoothing", "kneser-ney", status=2).stderr
