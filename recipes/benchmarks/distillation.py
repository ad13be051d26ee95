"""A student's speed beside its teacher's in a peer's engine, with the models loaded, in CPU time on one thread.

CTranslate2 runs a teacher of mtkit's own with beam 5, on pieces. transformers runs a T5 with beam 4, on lines sorted by
length. The student has its own defaults, and is timed from tokens to tokens and from raw text to raw text.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import print_table
from nmt_decoding import PEER_BATCH_SIZES, copy_model, our_translator, peer_translator, timed
from pretrained import PROMPT

from mtkit.decoding.options import SearchSettings
from mtkit.neural.exchange.ctranslate2_export import export_ctranslate2
from mtkit.streams import read_lines
from mtkit.system.directory import read_system
from mtkit.system.opening.text_chain import TextChain
from mtkit.system.translator import Translator

BATCH = 16


def in_transformers(folder, lines):
    import torch
    import transformers

    torch.set_num_threads(1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)

    def translate(count):
        prompts = sorted((PROMPT + line for line in lines[:count]), key=len)
        batches = (tokenizer(prompts[start : start + BATCH], return_tensors="pt", padding=True)
                   for start in range(0, len(prompts), BATCH))
        return [text for batch in batches for text in tokenizer.batch_decode(
            model.generate(**batch, num_beams=4, max_new_tokens=256), skip_special_tokens=True)]

    return {"transformers": translate}


def in_ctranslate2(teacher, lines, work):
    export_ctranslate2(exported := copy_model(teacher.models[0], work / "exported"))
    sentences = TextChain(teacher).prepare(lines)
    return {f"CTranslate2, batches of {size}": peer_translator(exported, sentences, "cpu", size)
            for size in PEER_BATCH_SIZES["cpu"]}


def students(folder, lines):
    student, translators = read_system(folder), {}
    sentences = TextChain(student).prepare(lines)
    for precision in ("float32", "int8"):
        settings = student.search._asdict() | {"precision": precision}
        translators[f"student, {precision}, tokens"] = our_translator(student.models[0], sentences, "cpu", settings)
        whole = Translator(folder, SearchSettings(threads=1, device="cpu", precision=precision))
        translators[f"student, {precision}, raw text"] = lambda count, whole=whole: whole.translate(lines[:count])
    return translators


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("teacher", type=Path, help="a system with one Transformer, or with a T5 from English to German")
    parser.add_argument("student", type=Path, help="a system from distill.sh")
    parser.add_argument("source", help="raw text, a sentence a line")
    parser.add_argument("--passes", type=int, default=1)
    args = parser.parse_args(namespace=argparse.Namespace(device="cpu", threads=None))
    lines, teacher = list(read_lines(args.source)), read_system(args.teacher)
    with TemporaryDirectory(prefix="mtkit-benchmark-") as work:
        is_ours = (teacher.models[0] / "network.toml").exists()
        peers = in_ctranslate2(teacher, lines, Path(work)) if is_ours else in_transformers(teacher.models[0], lines)
        measured = timed(peers | students(args.student, lines), len(lines), args)
    fastest_peer = max(measured[name][0] for name in peers)
    print_table(["Program", "Sentences a second", "Times the teacher"],
                [[name, f"{speed:,.1f}", f"{speed / fastest_peer:.1f}"] for name, (speed, _) in measured.items()])


if __name__ == "__main__":
    main()
