"""The benchmarks' own arithmetic: a comparison that could not fail would prove nothing."""

import runpy
import sys

import pytest

from tests.support import ROOT, SAMPLE, shell

FOLDER = ROOT / "recipes" / "benchmarks"
comparing, measuring = (runpy.run_path(str(FOLDER / name)) for name in ("comparing.py", "measuring.py"))

ROW = "a ||| x ||| 0.5 0.25 ||| 0-0 ||| 2 1 1"


@pytest.mark.parametrize("other, verdict", [
    ([ROW], "the same 1 rows"),
    ([ROW.replace("0.25", "0.2")], "the same 1 rows, within 2e-01 (relative)"),
    ([ROW.replace("0-0", "0-1")], "DIFFERENT from line 1"),
    ([ROW.replace("x", "y")], "DIFFERENT from line 1"),
    ([ROW, ROW], "DIFFERENT: one ends after 1 rows"),
])
def test_tables_are_compared_field_by_field(other, verdict):
    assert comparing["compare_tables"]([ROW], other) == verdict


def test_language_models_are_compared_by_value():
    compare = comparing["compare_language_models"]
    assert compare(["-1.5\ta b\t0"], ["-1.50\ta b"]) == "the same 1 lines"
    assert "within 5e-01" in compare(["-1.5\ta b\t-1"], ["-1.5\ta b\t-0.5"])
    assert "DIFFERENT" in compare(["ngram 1=5"], ["ngram 1=6"])


def test_peak_memory_is_the_commands_own_and_a_failure_stops_the_run(tmp_path):
    measure = measuring["measure"]
    hungry = f"'{sys.executable}' -c 'bytearray(1) * 100_000_000'"
    assert measure("true", tmp_path).peak_mib < 50 < measure(hungry, tmp_path).peak_mib
    with pytest.raises(SystemExit, match="no luck"):
        measure("echo no luck; false | cat", tmp_path)


def test_a_stage_runs_beside_its_peer(tmp_path):
    (tmp_path / "multi30k").mkdir()
    (tmp_path / "multi30k" / "tok").symlink_to(SAMPLE)
    result = shell(f"'{sys.executable}' '{FOLDER}/benchmark.py' --data '{tmp_path}' --pairs 30 --repeats 1 learn-bpe")
    assert "| subword-nmt |" in result.stdout and "| the same " in result.stdout


@pytest.mark.thorough
def test_the_gpu_report_trains_and_decodes_in_a_trial_on_the_cpu():
    result = shell(f"'{sys.executable}' '{FOLDER}/gpu_report.py' --device cpu --trial")
    rows = {name: cells for name, *cells in (line[2:-2].split(" | ") for line in result.lines if line[:2] == "| ")}
    assert 0 < float(rows["base"][1].removesuffix("%")) < 100
    for part in ("base", "tiny, no graphs", "float32", "bfloat16", "CTranslate2 alone, float32"):
        assert int(rows[part][0].replace(",", "")) > 0
    assert rows["CTranslate2, float32"][3] == "100.0%"
