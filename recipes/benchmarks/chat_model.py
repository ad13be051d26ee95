"""`translate` with a local chat model, beside transformers and llama.cpp, each as whole processes with their loading.

transformers gets the same instructions for each line, in batches of 16 by length. llama.cpp's server is asked by
`translate --endpoint`, and its time is added. docs/chat-models.md gives the figures.
"""

import argparse
import shlex
import socket
import sys
import sysconfig
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import measure, median_cost, print_table
from sacrebleu import corpus_chrf

from mtkit.pretrained.chat.prompt import Task, TextPrompt
from mtkit.pretrained.files import Pair
from mtkit.pretrained.hub import locate
from mtkit.streams import read_lines, write_lines

MTKIT = Path(sysconfig.get_path("scripts")) / "mtkit"
SLOTS = 16  # requests that the server works on together

TRANSFORMERS = """
import sys, transformers
folder, dtype, prompt = sys.argv[1:]
tokenizer = transformers.AutoTokenizer.from_pretrained(folder, padding_side="left")
model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)
lines, results = [line.strip() for line in sys.stdin if line.strip()], {}
order = sorted(range(len(lines)), key=lambda number: len(lines[number]))
for start in range(0, len(order), 16):
    batch = order[start : start + 16]
    inputs = tokenizer.apply_chat_template([[{"role": "user", "content": prompt + lines[number]}] for number in batch],
                                           add_generation_prompt=True, padding=True, return_tensors="pt")
    ids = model.generate(**inputs, do_sample=False, max_new_tokens=64 + len(lines[batch[-1]]))
    results.update(zip(batch, tokenizer.batch_decode(ids[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)))
print(*(" ".join(results[number].split()) + "\\n" for number in range(len(lines))), sep="\\n")
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def commands(args):
    folder = locate(args.model)
    (message,) = TextPrompt().messages(Task("", Pair(args.src, args.tgt)))
    ours = shlex.join([str(MTKIT), "translate", args.model, "--src", args.src, "--tgt", args.tgt])
    for dtype in ("float32", "bfloat16"):
        yield f"transformers-{dtype}", shlex.join([sys.executable, "-c", TRANSFORMERS, str(folder), dtype,
                                                   message["content"]])
    for precision in ("float32", "bfloat16", "int8"):
        yield precision, f"{ours} --device cpu --threads {args.threads} --precision {precision}"
    for weights in args.gguf:
        url = f"http://127.0.0.1:{(port := free_port())}"
        server = shlex.join([args.llama_server, "-m", str(weights.resolve()), "--port", str(port),
                             "-t", str(args.threads), "-np", str(SLOTS), "-c", str(512 * SLOTS)])
        yield f"llama.cpp-{weights.stem}", (
            f"({server} >&2 & trap 'kill $!; wait' EXIT; "
            f"until curl -sf {url}/health >&2; do kill -0 $!; sleep 0.2; done; "
            f"MTKIT_API_KEY= {ours} --endpoint {url} --concurrency {SLOTS})")


def row(name, command, references, work, args):
    measure(f"head -n 1 source | {command}", work, args.threads)  # to compile kernels and read the weights once
    cost = median_cost([measure(f"{command} < source > output", work, args.threads) for _ in range(args.repeats)])
    score = corpus_chrf(list(read_lines(work / "output"))[::2], [references]).score
    return [name, f"{score:.1f}", f"{cost.cpu:.0f}", f"{cost.wall:.0f}", f"{cost.peak_mib:,.0f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="the names of some rows (default: all)")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-1.7B-Instruct", help="(default: %(default)s)")
    parser.add_argument("--test", required=True, metavar="PREFIX", help="of the files PREFIX.SRC and PREFIX.TGT")
    parser.add_argument("--src", default="de", help="(default: %(default)s)")
    parser.add_argument("--tgt", default="en", help="(default: %(default)s)")
    parser.add_argument("--lines", type=int, default=48, metavar="N", help="the first so many (default: %(default)s)")
    parser.add_argument("--threads", type=int, default=1, metavar="N", help="(default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=1, metavar="N", help="runs, of which the median counts")
    parser.add_argument("--gguf", type=Path, action="append", default=[], help="the model for llama.cpp; may repeat")
    parser.add_argument("--llama-server", default="llama-server", metavar="PROGRAM", help="(default: %(default)s)")
    args = parser.parse_args()
    sources, references = (list(islice(read_lines(f"{args.test}.{side}"), args.lines)) for side in (args.src, args.tgt))
    with TemporaryDirectory(prefix="mtkit-benchmark-") as folder:
        work = Path(folder)
        # After an empty line, translate's prompt has no sentences before, like transformers'.
        write_lines((line for source in sources for line in (source, "")), work / "source")
        print_table(["Program", "chrF", "CPU s", "Wall s", "Peak MiB"],
                    (row(name, command, references, work, args) for name, command in commands(args)
                     if name in args.rows or not args.rows))


if __name__ == "__main__":
    main()
