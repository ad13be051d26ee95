"""Models on a GPU that is too small for the usual batches. A CPU plays such a GPU, except in the last test."""

import ctranslate2
import pytest
import torch

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.decoding.protocol import Request
from mtkit.models.opening import open_decoder, open_scorer
from mtkit.pretrained.encoders.sentences import SentenceEncoder
from mtkit.pretrained.seq2seq import torch_engine
from mtkit.streams import UserError
from mtkit.text.written import cut
from tests.neural.exchange.marian_folders import store_marian
from tests.neural.search.random_models import store_random_model
from tests.pretrained.chat.tiny_models import save_llama
from tests.pretrained.encoders.made_up import store_bert
from tests.pretrained.families import FAMILIES
from tests.support import write

OPTIONS = SearchOptions(source_language="en", target_language="de")
SOURCES = ["A man sits.", "Two dogs", "A dog and a man work.", "Two men", "A work", "Dogs sit"]
TARGETS = ["Ein Mann sitzt.", "Zwei Hunde", "Ein Hund und ein Mann.", "Zwei Männer", "Eine Arbeit", "Hunde sitzen"]
REQUESTS = [Request(cut(source), line) for line, source in enumerate(SOURCES)]


def on_cpu(**settings):
    return LoadOptions(threads=1, device="cpu", **settings)


def results(folder, load):
    """The translations with their links, and the scores of some pairs."""
    found = [(best.tokens, best.links) for best, *_ in open_decoder(folder, load).decode(REQUESTS, OPTIONS)]
    scored = open_scorer(folder, load).score(REQUESTS, list(map(cut, TARGETS)), OPTIONS)
    return found, [features["Neural0"][0] for features in scored]


def limit_torch(monkeypatch, most_sentences):
    """Returns the sizes that were refused. A step of a search, with one token for each hypothesis, always fits."""
    embed, refused = torch.nn.functional.embedding, []

    def embed_if_it_fits(ids, *arguments, **named):
        if ids.ndim == 2 and len(ids) > most_sentences and ids.shape[1] > 1:
            refused.append(len(ids))
            raise torch.OutOfMemoryError
        return embed(ids, *arguments, **named)

    monkeypatch.setattr(torch.nn.functional, "embedding", embed_if_it_fits)
    return refused


def assert_same(found, expected):
    assert found[0] == expected[0] and found[1] == pytest.approx(expected[1], rel=1e-3)


@pytest.mark.parametrize("name", ["marian", "chat"])
def test_torch_goes_on_in_smaller_batches_while_there_are_any(family, tmp_path, name, monkeypatch):
    folder, load = tmp_path, on_cpu(prompt=str(write(tmp_path / "prompt", "{text}")))
    if name == "chat":
        save_llama(folder, replies=list(zip(SOURCES, TARGETS, strict=True)))
    else:
        folder, load = family(name)[0], on_cpu(engine="torch")
    expected = results(folder, load)
    refused = limit_torch(monkeypatch, 2)
    assert_same(results(folder, load), expected)
    assert refused
    limit_torch(monkeypatch, 0)
    with pytest.raises(UserError, match="cpu ran out of memory"):
        results(folder, load)


def test_ctranslate2_goes_on_in_smaller_batches(family, monkeypatch):
    folder, refused = family("marian")[0], set()
    expected = results(folder, on_cpu())

    class Cramped(ctranslate2.Translator):
        def translate_batch(self, sources, *arguments, **named):
            if len(sources) > 2 and "max_batch_size" not in named:
                refused.add("search")
                raise RuntimeError("CUDA failed with error out of memory")
            return super().translate_batch(sources, *arguments, **named)

        def score_batch(self, *arguments, **named):
            if named["max_batch_size"] > 40:
                refused.add("scoring")
                raise RuntimeError("cuBLAS failed with status CUBLAS_STATUS_ALLOC_FAILED")
            return super().score_batch(*arguments, **named)

    monkeypatch.setattr(ctranslate2, "Translator", Cramped)
    assert_same(results(folder, on_cpu()), expected)
    assert refused == {"search", "scoring"}


def test_weights_that_do_not_fit_give_a_clear_error(family, tmp_path, monkeypatch):
    def refuse(*_):
        raise torch.OutOfMemoryError

    folder, network, encoder = family("marian")[0], store_random_model(tmp_path / "own"), store_bert(tmp_path / "bert")
    monkeypatch.setattr(torch.nn.Module, "to", refuse)
    with pytest.raises(UserError, match=r"does not fit into cpu; .* --precision bfloat16 or --device cpu"):
        results(folder, on_cpu(engine="torch"))
    for opening in (lambda: open_scorer(network, on_cpu()), lambda: SentenceEncoder(encoder, on_cpu()).embed(["A"])):
        with pytest.raises(UserError, match=r"does not fit into cpu; .* give --device cpu"):
            opening()


@pytest.mark.parametrize("name", FAMILIES)
def test_bfloat16_holds_the_layers_in_half_the_memory_and_finds_what_autocast_does(family, name, monkeypatch):
    def move(network, *arguments, **named):
        types.append(next(each.weight.dtype for each in network.modules() if isinstance(each, torch.nn.Linear)))
        return network

    folder, load, types = family(name)[0], on_cpu(precision="bfloat16"), []
    monkeypatch.setattr(torch_engine, "moved", move)
    found = results(folder, load)
    assert set(types) == {torch.bfloat16}
    monkeypatch.setattr(torch_engine, "_halve_linear_layers", lambda _: None)
    assert results(folder, load) == found and types[-1] == torch.float32


@pytest.mark.gpu
def test_a_pretrained_search_is_fitted_into_what_memory_the_gpu_has(tmp_path):
    store_marian(folder := tmp_path / "model", encoder_ffn_dim=1 << 15)
    decoder, requests = open_decoder(folder, LoadOptions(threads=1, device="cuda", engine="torch")), REQUESTS * 100
    torch.cuda.reset_peak_memory_stats()
    expected = [best.tokens for best, *_ in decoder.decode(requests, OPTIONS)]
    torch.cuda.empty_cache()
    held, total = torch.cuda.memory_reserved(), torch.cuda.get_device_properties().total_memory
    torch.cuda.set_per_process_memory_fraction((held + (100 << 20)) / total)
    try:
        assert torch.cuda.max_memory_allocated() - torch.cuda.memory_allocated() > 200 << 20
        assert [best.tokens for best, *_ in decoder.decode(requests, OPTIONS)] == expected
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
