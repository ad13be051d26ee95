"""Each stage of the statistical pipeline beside the program that it replaces, on one core."""

import shutil
from collections.abc import Callable
from statistics import mean
from typing import NamedTuple

from comparing import compare_language_models, compare_lines, compare_tables
from measuring import print_table

from mtkit.formats.nbest import read_entries
from mtkit.streams import split_tokens, write_lines

FAST_ALIGN = """
fast_align -i {bitext} -d -o -v > forward
fast_align -i {bitext} -d -o -v -r > reverse
atools -i forward -j reverse -c grow-diag-final-and > peer.out
"""
# Steps 4 to 7 of Moses' training script, without its compression of the files in between.
MOSES_EXTRACTION = """
export LC_ALL=C
rm -rf moses; mkdir moses; cd moses
in_order() {{ sort --parallel=1 -S 1G -T . "$1" > "$1.sorted"; }}
get-lexical.perl ../{source} ../{target} ../{links} lex
extract ../{target} ../{source} ../{links} extract 7 orientation --model wbe-msd
in_order extract; in_order extract.inv; in_order extract.o
score extract.sorted lex.f2e direct
score extract.inv.sorted lex.e2f inverse --Inverse
in_order inverse
consolidate direct inverse.sorted phrases
lexical-reordering-score extract.o.sorted 0.5 reordering. --model 'wbe msd wbe-msd-bidirectional-fe'
"""
MOSES2 = "moses2 -f moses2.ini -threads 1 -search-algorithm 1 -s 400 -cube-pruning-pop-limit 400"
MOSES2_INI = """\
[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
6
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
ProbingPT name=TranslationModel0 num-features=4 path=probing input-factor=0 output-factor=0
LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff \
input-factor=0 output-factor=0 property-index=0
Distortion
KENLM name=LM0 factor=0 path=lm.binary order=5
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 0.2
TranslationModel0= 0.2 0.2 0.2 0.2
LexicalReordering0= 0.3 0.3 0.3 0.3 0.3 0.3
Distortion0= 0.3
LM0= 0.5"""


class Race(NamedTuple):
    ours: str
    theirs: str
    quality: Callable[[], str]  # called once both have run
    set_up_peer: Callable[[], object] = lambda: None


class Stage(NamedTuple):
    title: str
    peer: str
    programs: str  # that the peer needs
    race: Callable


def align(bench):
    def commands(source, target):
        bitext = bench.made(f"{source}.bars", f"paste {source} {target} | sed 's/\\t/ ||| /' > {source}.bars")
        return f"align --method diagonal --threads 1 {bitext} > our.out", FAST_ALIGN.format(bitext=bitext)

    def quality():
        for command in commands(*bench.hansards()):
            bench.run(command)
        return _error_rates(bench)

    return Race(*commands(*bench.multi30k()), quality)


def eflomal(bench):
    source, target = bench.hansards()
    theirs = f"eflomal-align -s {source} -t {target} -f forward -r reverse --overwrite\n"
    theirs += "atools -i forward -j reverse -c grow-diag-final-and > peer.out"

    def quality():
        bench.run("symmetrize forward reverse --method intersect > intersected")
        return f"{_error_rates(bench)} (its intersection {bench.error_rate('intersected')})"

    return Race(f"align --threads 1 {source} {target} > our.out", theirs, quality)


def extract(bench):
    source, target = bench.multi30k()
    links = bench.links(source, target)

    def quality():
        phrases = compare_tables(bench.lines("our.out"), bench.lines("moses/phrases"))
        theirs = bench.lines("moses/reordering.wbe-msd-bidirectional-fe.gz")
        return f"phrases: {phrases}; reordering: {compare_tables(bench.lines('our.reordering'), theirs)}"

    ours = f"extract-phrases --threads 1 {source} {target} {links} --reordering-table our.reordering > our.out"
    return Race(ours, MOSES_EXTRACTION.format(source=source, target=target, links=links), quality)


def train_lm(bench):
    text = bench.tokenized(bench.europarl()[1])
    return Race(
        f"train-lm -o 5 --threads 1 < {text} > our.out",
        f"lmplz -o 5 -S 1G -T . --discount_fallback < {text} > peer.out",
        lambda: compare_language_models(bench.lines("our.out"), bench.lines("peer.out")),
    )


def decode(bench):
    source, reference = bench.multi30k("test2016")
    ours = f"decode-beam {bench.model(*bench.multi30k())} --threads 1"

    def quality():
        bench.run(f"{ours} --nbest 1 < {source} > our.nbest; {MOSES2} -n-best-list peer.nbest 1 < {source}")
        scores = [f"{_mean_best_score(bench.folder / name):.4f}" for name in ("our.nbest", "peer.nbest")]
        bleus = [bench.output_of(f"bleu {reference} -tok none -b -w 2 < {name}") for name in ("our.out", "peer.out")]
        return f"mean model score {' / '.join(scores)}; BLEU {' / '.join(bleus)}"

    return Race(f"{ours} < {source} > our.out", f"{MOSES2} < {source} > peer.out", quality, lambda: _binarise(bench))


def tokenize(bench):
    raw = bench.europarl()[0]
    return Race(
        f"tokenize -l en < {raw} > our.out",
        f"tokenizer.perl -l en -q < {raw} > peer.out",
        # The script leaves some doubled and trailing spaces.
        lambda: compare_lines(map(split_tokens, bench.lines("our.out")), map(split_tokens, bench.lines("peer.out"))),
    )


def learn_bpe(bench):
    text = bench.made("multi30k.both", f"cat {' '.join(bench.multi30k())} > multi30k.both")
    return Race(
        f"learn-bpe -s 10000 < {text} > our.out",
        f"subword-nmt learn-bpe -s 10000 < {text} > peer.out",
        lambda: compare_lines(bench.lines("our.out"), bench.lines("peer.out")),
    )


STAGES = {
    "align": Stage("`align --method diagonal`", "fast_align twice, atools", "fast_align atools", align),
    "extract": Stage("`extract-phrases`, with reordering", "Moses' training steps",
                     "get-lexical.perl extract score consolidate lexical-reordering-score", extract),
    "train-lm": Stage("`train-lm -o 5`, Europarl", "lmplz", "lmplz", train_lm),
    "decode": Stage("`decode-beam`, test2016", "moses2", "moses2 CreateProbingPT build_binary", decode),
    "tokenize": Stage("`tokenize`, Europarl", "tokenizer.perl", "tokenizer.perl", tokenize),
    "learn-bpe": Stage("`learn-bpe -s 10000`", "subword-nmt", "subword-nmt", learn_bpe),
    "eflomal": Stage("`align`, Hansards", "eflomal, atools", "eflomal-align atools", eflomal),
}


def report(bench, names):
    header = ["Stage", "Peer", "CPU s, ours / peer's", "Share", "Wall s", "Peak MiB", "Quality"]
    print_table(header, (_row(bench, STAGES[name]) for name in names))


def _row(bench, stage):
    race = stage.race(bench)
    if missing := [program for program in stage.programs.split() if not shutil.which(program)]:
        (ours,) = bench.in_turn((race.ours, 1))
        figures = [f"{ours.cpu:.2f} / -", "-", f"{ours.wall:.2f} / -", f"{ours.peak_mib:.0f} / -"]
        return [stage.title, stage.peer, *figures, f"not compared: {missing[0]} is not on PATH or in PEERS"]
    race.set_up_peer()
    ours, theirs = bench.in_turn((race.ours, 1), (race.theirs, 1))
    return [
        stage.title, stage.peer, f"{ours.cpu:.2f} / {theirs.cpu:.2f}", f"{ours.cpu / theirs.cpu:.2f}",
        f"{ours.wall:.2f} / {theirs.wall:.2f}", f"{ours.peak_mib:.0f} / {theirs.peak_mib:.0f}", race.quality(),
    ]


def _error_rates(bench):
    return f"Hansards AER {bench.error_rate('our.out')} / {bench.error_rate('peer.out')}"


def _binarise(bench):
    """moses2 wants the reordering scores inside the phrase table, as a property."""
    phrases, reordering, arpa = bench.tables(*bench.multi30k())
    lines = zip(bench.lines(phrases), bench.lines(reordering), strict=True)
    rows = ((pair.split("|||"), order.split("|||")) for pair, order in lines)
    merged = (f"{'|||'.join(pair[:5]).rstrip()} ||| ||| {{{{LexRO{order[2].rstrip()}}}}}" for pair, order in rows)
    write_lines(merged, bench.folder / "merged")
    write_lines([MOSES2_INI], bench.folder / "moses2.ini")
    bench.run("CreateProbingPT --input-pt merged --output-dir probing --num-scores 4 --num-lex-scores 6 --log-prob")
    bench.run(f"build_binary {arpa} lm.binary")


def _mean_best_score(path):
    best = {}
    for entry in read_entries(path):
        best.setdefault(entry.line, entry.score)
    return mean(best.values())
