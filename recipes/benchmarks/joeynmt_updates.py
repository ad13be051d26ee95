"""Time JoeyNMT's updates on given batches. nmt_training.py runs this with JoeyNMT's own Python.

Reads JSON with `sizes` and `batches` (lists of source and target ids) on stdin, and prints the least CPU seconds
that a pass over the batches took.
"""

import json
import sys
import time
from types import SimpleNamespace

import torch
from joeynmt.batch import Batch
from joeynmt.model import build_model
from joeynmt.vocabulary import Vocabulary
from torch.nn.utils.rnn import pad_sequence

UNKNOWN, PAD, START, END, SPECIALS = range(5)


def make_model(sizes):
    symbols = SimpleNamespace(
        unk_token="<unk>", pad_token="<pad>", bos_token="<s>", eos_token="</s>", sep_token=None, lang_tags=[],
        unk_id=UNKNOWN, pad_id=PAD, bos_id=START, eos_id=END, sep_id=None,
    )
    vocabulary = Vocabulary([f"piece{number}" for number in range(SPECIALS, sizes["vocabulary_size"])], symbols)
    config = {"tied_embeddings": True, "tied_softmax": True}
    for side in ("encoder", "decoder"):
        config[side] = {
            "type": "transformer", "num_layers": sizes[f"{side}_layers"], "num_heads": sizes["heads"],
            "hidden_size": sizes["width"], "ff_size": sizes["feed_forward"], "dropout": 0.1, "layer_norm": "pre",
            "embeddings": {"embedding_dim": sizes["width"], "scale": True},
        }
    model = build_model(config, vocabulary, vocabulary)
    model.loss_function = ("crossentropy", 0.1)
    return model.train()


def make_batch(sources, targets):
    def padded(sentences, before):
        # Ours end with the end symbol, and have fewer special ids.
        rows = [[*before, *(max(number, SPECIALS) for number in ids[:-1]), END] for ids in sentences]
        return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=PAD)

    lengths, numbers = torch.tensor([len(ids) for ids in sources]), torch.arange(len(sources))
    source, target = padded(sources, []), padded(targets, [START])
    return Batch(source, lengths, None, target, None, numbers, torch.device("cpu"), PAD, END)


def main():
    torch.set_num_threads(1)
    task = json.load(sys.stdin)
    model = make_model(task["sizes"])
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, betas=(0.9, 0.98))
    batches = [make_batch(*batch) for batch in task["batches"]]
    times = []
    for _ in range(task["passes"]):
        start = time.process_time()
        for batch in batches:
            (model(return_type="loss", **vars(batch))[0] / batch.ntokens).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
        times.append(time.process_time() - start)
    print(min(times))


if __name__ == "__main__":
    main()
