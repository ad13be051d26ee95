import shutil

import pytest

from tests.support import run, shell, write

# Types a line and a tab into a real zsh, and prints the line as it then stands.
ZSH_DRIVER = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload compinit; compinit -u -D; eval "$(<script)"'
zpty -w shell 'show() { print -r -- $BUFFER >> completed; BUFFER= }; zle -N show; bindkey "^G" show; echo re""ady'
zpty -r shell output '*ready*'
for line in "$@"; do zpty -w -n shell "$line"$'\t\a'; done
zpty -w shell 'echo do""ne'
zpty -r shell output '*done*'
"""
CASES = {
    "mtkit decode-b": "decode-beam",
    "mtkit tokenize --lowe": "--lowercase",
    "run-sharded --join nb": "nbest",
    "/some/bin/decode-beam model --nbe": "--nbest",
    "score-lm german": "german.arpa",
    "mtkit recipe pbsmt --toke": "--tokenized",
}


def test_bash_completes_tools_flags_choices_and_files(tmp_path):
    write(tmp_path / "german.arpa", "")
    write(tmp_path / "script", run("completion", "bash").stdout)
    attempts = "".join(f"attempt {line}\n" for line in CASES)
    result = shell("""
        set +e; . ./script
        attempt() {
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            "$(complete -p "${1##*/}" | awk '{ print $(NF - 1) }')"
            echo "${COMPREPLY[*]}"
        }
    """ + attempts, cwd=tmp_path)
    assert result.lines == list(CASES.values())


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_zsh_completes_the_same(tmp_path):
    write(tmp_path / "german.arpa", "")
    write(tmp_path / "script", run("completion", "zsh").stdout)
    write(tmp_path / "driver", ZSH_DRIVER)
    shell("timeout 120 zsh -f driver " + " ".join(f"'{line}'" for line in CASES), cwd=tmp_path)
    assert [line.split()[-1] for line in (tmp_path / "completed").read_text().splitlines()] == list(CASES.values())
