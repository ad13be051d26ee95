"""Pretrained models on a GPU, against the same small random models on the CPU."""

from dataclasses import replace

import numpy as np
import pytest

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.decoding.protocol import Constraint, Request
from mtkit.models.opening import open_decoder, open_scorer
from mtkit.neural.training.interruption import Interruption
from mtkit.pretrained.encoders.sentences import SentenceEncoder
from mtkit.pretrained.files import Pair
from mtkit.pretrained.tuning.settings import TuningSettings
from mtkit.pretrained.tuning.tuning import fine_tune
from mtkit.text.written import cut
from tests.pretrained.chat.tiny_models import save_llama
from tests.pretrained.encoders.made_up import sides, store_bert
from tests.pretrained.families import FAMILIES

pytestmark = pytest.mark.gpu

CPU, CUDA = (LoadOptions(threads=1, device=device) for device in ("cpu", "cuda"))
OPTIONS = SearchOptions(source_language="en", target_language="de")
PAIRS = [("A man ŋe sits.", "Ein Mann aŐжa."), ("Two dogs", "Zwei Hunde")]
REQUESTS = [Request(cut(source), line) for line, (source, _) in enumerate(PAIRS)]


def log_probabilities(folder, load):
    scored = open_scorer(folder, load).score(REQUESTS, [cut(target) for _, target in PAIRS], OPTIONS)
    return [features["Neural0"][0] for features in scored]


def best(folder, load, requests=REQUESTS):
    return [ranked[0].tokens for ranked in open_decoder(folder, load).decode(requests, OPTIONS)]


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_translates_and_scores_as_on_the_cpu(family, name):
    folder, _ = family(name)
    requests = [*REQUESTS, Request(cut("A work and dog."), 2, [Constraint(3, 4, [cut("Vierbeiner")])])]
    cpu, cuda = (replace(load, engine="torch") for load in (CPU, CUDA))
    assert best(folder, cuda, requests) == best(folder, cpu, requests)
    assert log_probabilities(folder, CUDA) == pytest.approx(log_probabilities(folder, CPU), rel=1e-3)


def test_a_chat_model_replies_and_scores_as_on_the_cpu(tmp_path):
    save_llama(tmp_path, replies=PAIRS[1:])
    (tmp_path / "prompt").write_text("{text}")
    assert best(tmp_path, replace(CUDA, prompt=str(tmp_path / "prompt")), REQUESTS[1:]) == [cut("Zwei Hunde")]
    assert log_probabilities(tmp_path, CUDA) == pytest.approx(log_probabilities(tmp_path, CPU), rel=0.02)


@pytest.mark.parametrize("method", ["full", "lora"])
@pytest.mark.parametrize("name", ["t5", "marian", "nllb", "chat"])
def test_a_model_tuned_on_a_gpu_has_learnt_the_pairs(family, tmp_path, name, method):
    folder = tmp_path / "chat" if name == "chat" else family(name)[0]
    if name == "chat":
        save_llama(folder)
    settings = TuningSettings(method, epochs=10, learning_rate=0.03, original_share=0.0)
    result = fine_tune(folder, Pair("en", "de"), PAIRS, tmp_path, settings, "cuda", Interruption())
    assert log_probabilities(result, CPU)[1] > log_probabilities(folder, CPU)[1] + 1


@pytest.mark.parametrize(("precision", "least_cosine"), [("float32", 0.9999), ("bfloat16", 0.99), ("int8", 0.98)])
def test_an_encoder_gives_the_vectors_of_the_cpu(tmp_path, precision, least_cosine):
    folder, (texts, _) = store_bert(tmp_path), sides(20)
    load = replace(CUDA, device="auto", precision=precision)
    found, expected = (SentenceEncoder(folder, each).embed(texts) for each in (load, CPU))
    assert np.sum(found * expected, axis=1).min() > least_cosine
