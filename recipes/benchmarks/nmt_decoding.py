"""Neural decoding speed with beam 5, beside CTranslate2 on the same weights. Prints Markdown.

On the CPU it counts the CPU time of one thread; on CUDA, or with --threads, wall time. Each figure is the best of
several passes, after a warm-up. Without --model it first trains one: tiny on the CPU, base on CUDA.
"""

import argparse
import shutil
import subprocess
import sys
import time
from pathlib import Path

from measuring import print_table
from sacrebleu import corpus_bleu

from mtkit.decoding.options import SearchSettings
from mtkit.decoding.protocol import Request
from mtkit.models.opening import open_decoder
from mtkit.neural.devices import choose_device, has_fast_bfloat16
from mtkit.neural.exchange.ctranslate2_export import export_ctranslate2
from mtkit.neural.model_directory import read_description
from mtkit.neural.search.pieces import Pieces
from mtkit.streams import read_lines, split_tokens

BEAM = 5
PEER_BATCH_SIZES = {"cpu": (16, 32, 64), "cuda": (64, 256, 1024)}
# By name, the search settings of each row. Only the CPU has int8.
ROWS = {
    "default": {},
    "int8": {"precision": "int8"},
    "shortlist": {"shortlist": 50},
    "margin": {"shortlist": 50, "beam_margin": 2},
    "fastest": {"precision": "int8", "shortlist": 50, "beam_margin": 2},
    "torch": {"engine": "torch"},
    "bfloat16": {"precision": "bfloat16"},
    "exported": {"engine": "ctranslate2"},
}


def mtkit(*arguments, stdin=""):
    command = [sys.executable, "-m", "mtkit", *map(str, arguments)]
    subprocess.run(command, input=stdin, text=True, stdout=subprocess.DEVNULL, check=True)


def prepare_model(args):
    """A copy of the model, with a shortlist if a row needs one."""
    train = [args.data / "train.en", args.data / "train.de"]
    plain, lexicon, codes = args.work / "decoding-model", args.work / "decoding.lexicon", args.work / "decoding.codes"
    if args.model:
        copy_model(args.model, plain)
    else:
        mtkit("learn-bpe", *train, "--output", codes)
        dev, size = [args.data / "val.en", args.data / "val.de"], "tiny" if args.device == "cpu" else "base"
        mtkit("train-nmt", *train, "--dev", *dev, "--codes", codes, "--preset", size, "--device", args.device,
              "--output", plain)
    if any("shortlist" in ROWS[name] for name in args.rows):
        if not lexicon.exists():
            mtkit("align", *train, "--method", "diagonal", "--lexicon", lexicon)
        mtkit("export-model", plain, "--to", "shortlist", "--lexicon", lexicon)
    return plain


def copy_model(model, copy):
    shutil.rmtree(copy, ignore_errors=True)
    return shutil.copytree(model, copy, ignore=shutil.ignore_patterns("checkpoint*", "ctranslate2"))


def our_translator(model, sentences, device, settings):
    """From words to words."""
    load, options = SearchSettings(device=device, links=False, **{"beam": BEAM, "threads": 1} | settings).split()
    decoder = open_decoder(model, load)
    decoder.decode([], options)
    requests = [Request(words, line) for line, words in enumerate(sentences)]
    return lambda count: [" ".join(best.tokens) for (best,) in decoder.decode(requests[:count], options)]


def peer_translator(model, sentences, device, batch_size):
    """CTranslate2 called directly, on text segmented beforehand. It sorts the sentences by length itself."""
    import ctranslate2

    pieces = Pieces(read_description(model))
    translator = ctranslate2.Translator(str(model / "ctranslate2"), device, inter_threads=1, intra_threads=1)
    sources = [[*map(str, pieces.source_ids(words)), str(pieces.vocabulary.end)] for words in sentences]

    def translate(count):
        results = translator.translate_batch(sources[:count], beam_size=BEAM, max_batch_size=batch_size)
        outputs = ([pieces.output_tokens[int(token)] or "" for token in result.hypotheses[0]] for result in results)
        return (" ".join(pieces.target.join(output)[0]) for output in outputs)  # Joined after the clock stops.

    return translate


def timed(translators, count, args):
    """Each one's sentences a second, and its translations. They take turns, so that a slow minute slows them all."""
    clock = time.process_time if args.device == "cpu" and not args.threads else time.perf_counter
    for translate in translators.values():
        translate(50)
    results = dict.fromkeys(translators, (0, []))
    for _ in range(args.passes):
        for name, translate in translators.items():
            start = clock()
            output = translate(count)
            results[name] = max(results[name], (count / (clock() - start), list(output)))
    return results


def flags_of(settings):
    return [str(part) for name, value in settings.items() for part in (f"--{name.replace('_', '-')}", value)]


def first_translation(model, sentence, device, settings):
    """Wall seconds for a whole process to translate one line."""
    start = time.perf_counter()
    mtkit("decode-beam", model, "--threads", 1, "--device", device, *flags_of(settings), stdin=" ".join(sentence))
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="tokenised Multi30k: train, val, test2016; .en, .de")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--model", type=Path, help="a Transformer trained on that data")
    parser.add_argument("--test", default="test2016", help="which set to translate (default: %(default)s)")
    parser.add_argument("--device", choices=("cpu", "cuda"), default=choose_device("auto").type)
    parser.add_argument("--passes", type=int, default=3)
    parser.add_argument("--rows", nargs="+", choices=ROWS, help="(default: all that suit the device)")
    parser.add_argument("--peer-batch-sizes", nargs="+", type=int, metavar="N", help="to try (default: three)")
    parser.add_argument("--threads", type=int, help="compare so many threads with one, on an idle machine")
    args = parser.parse_args()
    unsuited = {"int8": args.device != "cpu", "bfloat16": not has_fast_bfloat16(choose_device(args.device))}
    args.rows = args.rows or [name for name, settings in ROWS.items() if not unsuited.get(settings.get("precision"))]
    args.work.mkdir(parents=True, exist_ok=True)
    sentences = [split_tokens(line) for line in read_lines(args.data / f"{args.test}.en")]
    references = list(read_lines(args.data / f"{args.test}.de"))
    model = prepare_model(args)
    if args.threads:
        compare_threads(model, sentences, args)
    else:
        compare_engines(model, sentences, references, args)


def compare_threads(model, sentences, args):
    measured = timed({(name, count): our_translator(model, sentences, args.device, ROWS[name] | {"threads": count})
                      for name in args.rows for count in (1, args.threads)}, len(sentences), args)
    print_table(["Flags", "Threads", "Sentences a second", "Of one thread's speed"], [
        [" ".join(flags_of(ROWS[name])), count, f"{speed:.0f}", f"{speed / measured[name, 1][0]:.2f}"]
        for (name, count), (speed, _) in measured.items()
    ])


def compare_engines(model, sentences, references, args):
    export_ctranslate2(exported := copy_model(model, args.work / "decoding-model-exported"))
    ours = {name: (exported if name == "exported" else model, ROWS[name]) for name in args.rows}
    sizes = args.peer_batch_sizes or PEER_BATCH_SIZES[args.device]
    translators = {size: peer_translator(exported, sentences, args.device, size) for size in sizes}
    for name, (folder, settings) in ours.items():
        translators[name] = our_translator(folder, sentences, args.device, settings)
    measured = timed(translators, len(sentences), args)

    peer_speed, peer_output = max(measured[size] for size in sizes)
    results = {"CTranslate2 alone, float32, its best batch size": (peer_speed, peer_output, "")}
    for name, (folder, settings) in ours.items():
        first = first_translation(folder, sentences[0], args.device, settings)
        results[" ".join(["mtkit", *flags_of(settings)])] = *measured[name], f"{first:.2f} s"
    header = [f"Beam {BEAM}, {args.device}", "Sentences a second", "Of the peer's speed", "BLEU", "Lines as the peer's",
              "First translation"]
    print_table(header, [
        [
            name,
            f"{speed:.0f}",
            f"{speed / peer_speed:.2f}",
            f"{corpus_bleu(output, [references], tokenize='none', force=True).score:.2f}",
            f"{sum(map(str.__eq__, output, peer_output)) / len(output):.1%}",
            first,
        ]
        for name, (speed, output, first) in results.items()
    ])


if __name__ == "__main__":
    main()
