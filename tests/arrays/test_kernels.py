import sys

from tests.support import shell

ENCODE = """
import sys
from mtkit.arrays.vocabulary import Vocabulary
print(*Vocabulary().encode_lines(["a b a"]).words, "numba.np.linalg" in sys.modules)
"""


def test_a_cached_kernel_starts_without_the_compiler(tmp_path):
    runs = [shell(f"'{sys.executable}' -", stdin=ENCODE, env={"MTKIT_CACHE": str(tmp_path)}) for _ in range(2)]
    assert [run.stdout for run in runs] == ["0 1 0 True\n", "0 1 0 False\n"]
