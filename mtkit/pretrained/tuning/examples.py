"""Pairs as the ids that a model reads and writes in translation, and the loss on a batch of them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from mtkit.pretrained.files import Pair
from mtkit.pretrained.seq2seq.description import Description
from mtkit.pretrained.seq2seq.families import family_of
from mtkit.pretrained.seq2seq.reading import context_ids, read
from mtkit.streams import UserError, report
from mtkit.text.written import cut

MOST_PIECES = 512  # on either side
IGNORED = -100
ONE_WITHOUT_CONTEXT = 10  # in so many pairs, so that the model can also start a document

Texts = Sequence[tuple[str, str]]
Twins = Mapping[tuple[str, str], str]  # for each pair, the translation from which its own should be told apart


class Aim(NamedTuple):
    """For each piece of a target, the probabilities that a few pieces should have in its place."""

    ids: Tensor
    probabilities: Tensor


class Example(NamedTuple):
    source: list[int]  # for the encoder; a chat model has none
    lead: list[int]  # what the decoder reads before the translation
    target: list[int]  # with its end
    twin: Sequence[int] = ()
    aim: Aim | None = None

    @property
    def length(self) -> int:
        return max(len(self.source), len(self.lead) + len(self.target) - 1)


def seq2seq_examples(
    model: Description, pair: Pair, texts: Texts, context: int = 0, twins: Twins | None = None
) -> list[Example]:
    def written(target: str) -> list[int]:
        return [*read(cut(target), model.target).ids, model.end]

    frame, examples = family_of(model).frame(pair), []
    for number, (source, target, earlier) in enumerate(_in_context(texts, context), 1):
        after = context_ids(list(map(cut, earlier)), model) if number % ONE_WITHOUT_CONTEXT else []
        examples.append(Example([*frame.source, *read(cut(source), model.source).ids, model.end, *after],
                                [model.start, *frame.target], written(target),
                                written(twins[source, target]) if twins else ()))
    return _short_enough(examples, min(MOST_PIECES, model.longest))


def chat_examples(folder: Path, pair: Pair, texts: Texts, twins: Twins | None = None) -> list[Example]:
    from mtkit.pretrained.chat.template import ChatTemplate

    template = ChatTemplate(folder)
    examples = [Example([], template.prompt_ids(template.messages(source, pair)), template.reply_ids(target),
                        template.reply_ids(twins[source, target]) if twins else ())
                for source, target in texts]
    return _short_enough(examples, 2 * MOST_PIECES)


def mean_loss(network: Any, batch: Sequence[Example], device: torch.device) -> Tensor:
    """-log p of a piece of the translations."""
    logits, gold = logits_and_gold(network, batch, device)
    return functional.cross_entropy(logits.flatten(0, 1).float(), gold.flatten(), ignore_index=IGNORED)


def logits_and_gold(network: Any, batch: Sequence[Example], device: torch.device) -> tuple[Tensor, Tensor]:
    """Padding follows a sentence, so a decoder's causal mask hides it."""
    def padded(rows: list[list[int]], value: int) -> Tensor:
        return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=value).to(device)

    read_ids = padded([[*each.lead, *each.target[:-1]] for each in batch], 0)
    gold = padded([[IGNORED] * (len(each.lead) - 1) + each.target for each in batch], IGNORED)
    if batch[0].source:
        source = padded([each.source for each in batch], IGNORED)
        logits = network(input_ids=source.clamp(min=0), attention_mask=source != IGNORED, decoder_input_ids=read_ids,
                         use_cache=False).logits
    else:
        gold = gold[:, min(len(each.lead) for each in batch) - 1 :]  # The output layer skips what is all prompt.
        logits = network(input_ids=read_ids, use_cache=False, logits_to_keep=gold.shape[1]).logits[:, -gold.shape[1] :]
    return logits, gold


def _in_context(texts: Texts, size: int) -> Iterator[tuple[str, str, list[str]]]:
    """An empty source ends a document, and a source with no translation serves only as context."""
    earlier: list[str] = []
    for source, target in texts:
        if source.strip() and target.strip():
            yield source, target, earlier
        earlier = [*earlier, source][-size:] if size and source.strip() else []


def _short_enough(examples: list[Example], most: int) -> list[Example]:
    kept = [example for example in examples if example.length <= most]
    if not kept:
        raise UserError(f"every pair is longer than {most} pieces; split them into sentences with align-sentences")
    if len(kept) < len(examples):
        report(f"skipped {len(examples) - len(kept):,} of {len(examples):,} pairs, which are longer than {most} pieces")
    return kept
