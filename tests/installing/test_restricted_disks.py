"""Read-only and full file systems, mounted where only the test sees them. File modes would not stop root."""

import shlex
import shutil
import subprocess
import sys

import pytest

from tests.cluster.jobs import small_data
from tests.support import ROOT, SAMPLE, run, shell

pytestmark = pytest.mark.thorough


def with_own_mounts(script, **settings):
    unshare = "unshare --map-root-user --mount"
    if subprocess.run(f"{unshare} true", shell=True, capture_output=True).returncode:
        pytest.skip("needs unshare, and user namespaces")
    return shell(f"{unshare} bash -e -o pipefail -c {shlex.quote(script)}", **settings)


def test_sixteen_jobs_start_at_once_from_a_read_only_install_and_home_on_a_cold_cache(tmp_path):
    shutil.copytree(ROOT / "mtkit", tmp_path / "install/mtkit", ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "tmp").mkdir()
    result = with_own_mounts(f"""
        mount --bind install install; mount -o remount,bind,ro install
        touch install/probe 2> /dev/null && exit 1
        unset MTKIT_CACHE XDG_CACHE_HOME
        export PYTHONPATH=$PWD/install HOME=$PWD/install TMPDIR=$PWD/tmp
        job() {{ '{sys.executable}' -m mtkit align --method diagonal '{SAMPLE}/dev.en' '{SAMPLE}/dev.de'; }}
        for number in {{1..16}}; do job > $number.out 2> $number.log & jobs+=($!); done
        for id in "${{jobs[@]}}"; do wait $id; done
        job 2> warm
    """, cwd=tmp_path)
    assert len(result.lines) == 150 and all(result.lines)
    assert [path.read_text() for path in tmp_path.glob("*.out")] == [result.stdout] * 16
    assert any("compiling" in path.read_text() for path in tmp_path.glob("*.log"))
    assert (tmp_path / "warm").read_text() == ""


@pytest.mark.parametrize("kilobytes", [100, 700, 2500])
def test_a_full_disk_gives_one_clear_error_and_the_rerun_finishes(kilobytes, tmp_path):
    recipe = ["recipe", "pbsmt", *small_data(tmp_path / "data"), "TUNE=tune-model -tok none --rounds 1",
              "ESTIMATE=true"]  # The estimate would refuse such a disk before it could fill.
    (tmp_path / "disk").mkdir()
    with_own_mounts(f"""
        mount -t tmpfs -o size={kilobytes}k none disk
        mtkit {shlex.join(recipe)} --work disk/run 2> log && exit 1
        mount -o remount,size=100m disk
        mtkit {shlex.join(recipe)} --work disk/run
        cp disk/run/test.hyp .
    """, cwd=tmp_path)
    log = (tmp_path / "log").read_text()
    assert log.count("No space left on device") == 1 and "Traceback" not in log, log
    run(*recipe, "--work", tmp_path / "roomy")
    assert (tmp_path / "test.hyp").read_bytes() == (tmp_path / "roomy/test.hyp").read_bytes()
