import json

import numpy as np
import pytest
import torch

from mtkit.neural.model_directory import read_description
from mtkit.neural.training.batching import make_batch
from mtkit.neural.training.corpus import open_corpus
from mtkit.neural.training.noise import noise_for
from mtkit.neural.training.preparation import segmenters_of
from mtkit.neural.training.settings import TrainingSettings
from tests.corpus.noisy_texts import sample_sides
from tests.neural.training.toy_runs import corpus_arguments, train_here
from tests.support import run, write

PAIRS = np.arange(40)


@pytest.fixture(scope="module", params=[("bpe", []), ("sentencepiece", []), ("bpe", ["--context", 1])], ids=str)
def model(request, tmp_path_factory):
    (units, flags), folder = request.param, tmp_path_factory.mktemp("noise")
    sources, targets = sample_sides(0, len(PAIRS))
    text = write(folder / "text", "\n".join([*sources, *targets]))
    run("learn-bpe", "--type", units, "-s", 400, text, "--output", codes := folder / "codes")
    links = write(folder / "links", "0-1 1-0 2-2\n" * len(PAIRS))
    return train_here(folder / "model", *corpus_arguments(folder, sources, targets), "--codes", codes, "--links", links,
                      "--max-updates", 2, "--subword-dropout", 0.2, "--word-dropout", 0.1, *flags)


def batch_of(model, pairs=PAIRS, **rates):
    corpus, vocabulary, _ = open_corpus(model / "checkpoint/corpus")
    noise = noise_for(read_description(model), TrainingSettings(**rates))
    return make_batch(corpus, pairs, vocabulary.start, torch.device("cpu"), 7, noise)


def source_pieces(batch):
    return batch.source.ids.view(len(batch.source.ids), -1)[:, 0]


def words_with_links(model, batch):
    """For each pair its source words, and its target words, each with the source text that it is linked to."""
    description = read_description(model)
    segmenter, tokens = segmenters_of(description)[0], description.vocabulary.tokens

    def joined(ids):
        return segmenter.join([tokens[number] for number in ids if tokens[number]])

    sizes, found = batch.target.lengths.tolist(), []
    sources = source_pieces(batch).split(batch.source.lengths.tolist())
    for source, gold, links in zip(sources, batch.gold.split(sizes), batch.links.split(sizes), strict=True):
        words, places = joined(gold)
        linked = {(place, *joined(source[slice(*link)])[0]) for place, link in zip(places, links, strict=False)}
        found.append((joined(source)[0], words, linked))
    return found


def test_cut_pieces_spell_the_same_words_with_the_same_links(model):
    plain, cut = batch_of(model), batch_of(model, subword_dropout=0.5)
    assert len(cut.gold) > 1.05 * len(plain.gold) and len(cut.source.ids) > 1.05 * len(plain.source.ids)
    assert words_with_links(model, cut) == words_with_links(model, plain)
    assert cut.gold.max() < read_description(model).settings.output_size


def test_hidden_pieces_are_unknown_in_the_inputs_alone(model):
    plain, hidden = batch_of(model), batch_of(model, word_dropout=0.4)
    vocabulary = read_description(model).vocabulary
    assert torch.equal(plain.gold, hidden.gold) and torch.equal(plain.links, hidden.links)
    sides = {0.4: (plain.target.ids, hidden.target.ids), 0.2: (source_pieces(plain), source_pieces(hidden))}
    for rate, (before, after) in sides.items():
        assert set(after[before != after].tolist()) == {vocabulary.unknown}
        assert torch.equal(before == vocabulary.end, after == vocabulary.end)
        assert (before != after).float().mean() == pytest.approx(rate, abs=0.06)


def test_a_tag_is_never_hidden(tmp_path):
    arguments = corpus_arguments(tmp_path, ["<formal> a b"] * len(PAIRS), ["c"] * len(PAIRS))
    model = train_here(tmp_path / "model", *arguments, "--tag", "<formal>", "--max-updates", 1)
    tag = read_description(model).vocabulary.ids["tag <formal>"]
    assert (source_pieces(batch_of(model, word_dropout=0.9)) == tag).sum() == len(PAIRS)


def test_the_noise_of_a_pair_is_the_same_in_any_batch(model):
    whole, *parts = (batch_of(model, pairs, subword_dropout=0.3, word_dropout=0.3)
                     for pairs in (PAIRS, PAIRS[:13], PAIRS[13:]))
    assert torch.equal(whole.source.ids, torch.cat([part.source.ids for part in parts]))
    assert torch.equal(whole.target.ids, torch.cat([part.target.ids for part in parts]))


@pytest.mark.parametrize("flag", ["--subword-dropout", "--word-dropout"])
def test_each_flag_changes_what_is_learnt(tmp_path, flag):
    sources, targets = sample_sides(0, len(PAIRS))
    codes = write(tmp_path / "codes", run("learn-bpe", "-s", 400, write(tmp_path / "text", "\n".join(targets))).stdout)
    arguments = [*corpus_arguments(tmp_path, sources, targets), "--codes", codes, "--max-updates", 2]
    plain, noisy = train_here(tmp_path / "plain", *arguments), train_here(tmp_path / "noisy", *arguments, flag, 0.3)
    assert (plain / "weights.safetensors").read_bytes() != (noisy / "weights.safetensors").read_bytes()
    assert json.loads((noisy / "log.jsonl").read_text().splitlines()[0])[flag[2:].replace("-", "_")] == 0.3
