"""The first line of each tool's --help example, and a folder with every file that those lines name."""

import shlex
from typing import NamedTuple

from mtkit import plugins
from mtkit.cli.main import build_parser
from mtkit.cli.options import output_file
from tests.support import ROOT, SAMPLE, shell

TOOLS = list(plugins.BUILT_IN["tools"])

WORKSPACE_SCRIPT = f"""
for side in en de; do
    head -n 150 {shlex.quote(str(SAMPLE))}/train.$side > raw.$side
    tokenize -l $side < raw.$side > tok.$side
    tail -n 12 tok.$side > dev.$side
    mkdir docs.$side
    split -l 50 raw.$side docs.$side/
done
sed -i '1s/$/ EU-Kommission/' tok.de  # The sample has no compound of its own.
paste tok.en tok.de > pairs.tsv
align --method diagonal pairs.tsv > links
paste pairs.tsv links > aligned.tsv
cp links forward.links
sed 's/ [^ ]*$//' links > reverse.links
sed 's/-/?/' links > gold.links
learn-truecase < tok.en > truecase.model
learn-compounds < tok.de > compounds.de
learn-bpe -s 100 tok.en tok.de > codes
extract-phrases aligned.tsv --counts > counts
score-phrases counts --reordering-table reordering > phrases
train-lm -o 3 < tok.de > lm.arpa
compile-model --phrases phrases --reordering reordering --lm lm.arpa --output model
cp {shlex.quote(str(ROOT))}/examples/rules/en-es.rules .
decode-beam model --nbest 5 < dev.en > nbest
sed 's/ [^ ]* / /' dev.de > hyp.de
paste dev.en dev.de hyp.de > contrastive.tsv
(printf 'source\\treference\\thypothesis\\tscore\\n'; paste contrastive.tsv <(seq 12)) > judgements.tsv
build-system model --src en --tgt de --truecase truecase.model --output system
head -n 3 pairs.tsv | edit-corrections add corrections.db --src en --tgt de
train-nmt pairs.tsv --dev dev.en dev.de --codes codes --output nmt --max-updates 2 --threads 1 \\
    --width 16 --heads 2 --encoder-layers 1 --decoder-layers 1
"""
BINARY_FILES = ("counts", "corrections.db")
PARALLEL_FILES = (
    {"tok.en", "tok.de", "links", "forward.links", "reverse.links", "gold.links"},
    {"dev.en", "dev.de", "hyp.de"},
)
TEXT_FILES = {"raw.en", "raw.de", "pairs.tsv", "aligned.tsv", "phrases", "lm.arpa", "nbest", "en-es.rules",
              "judgements.tsv"}
TEXT_FILES.update(*PARALLEL_FILES)


class Example(NamedTuple):
    arguments: list[str]
    stdin: str | None
    flags: set[str]  # all that the tool has
    outputs: set[str]  # those of them that name something to write
    is_filter: bool

    @property
    def text_input(self):
        return self.stdin or next((name for name in self.arguments if name in TEXT_FILES), None)


def example_of(name):
    tool = plugins.load("tools", name)
    words = shlex.split(tool.EXAMPLE.splitlines()[0])
    words = words[words.index(name) + 1 :]
    redirects = {}
    while len(words) > 1 and words[-2] in ("<", ">"):
        redirects[words[-2]], words = words[-1], words[:-2]
    actions = build_parser(name, tool)._actions
    flags = {flag for action in actions for flag in action.option_strings}
    outputs = {action.option_strings[-1] for action in actions if action.dest == "output" or action.type is output_file}
    return Example(words, redirects.get("<"), flags, outputs, tool.FILTER)


def fill_workspace(folder):
    shell(WORKSPACE_SCRIPT, cwd=folder)
    return folder
