"""Names, folders, the cache of converted models, and import-model."""

import json
import shutil
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import torch

from mtkit import SearchSettings, Translator
from mtkit.decoding.options import LoadOptions
from mtkit.models.opening import open_decoder
from mtkit.pretrained.encoders.network import load_layers
from mtkit.pretrained.files import Pair, is_complete, needed_among
from mtkit.pretrained.hub import is_hub_name
from mtkit.pretrained.loading import load_model
from mtkit.pretrained.seq2seq.cache import cached
from mtkit.streams import UsageError, UserError
from mtkit.system.importing import import_model
from tests.neural.exchange.test_marian import Trap
from tests.pretrained.chat.tiny_models import save_gemma, save_llama
from tests.pretrained.encoders.made_up import store_bert
from tests.support import refusal, run

LINES = ["Good morning.", "", "Pay 1,250 at https://example.org now."]


def translator(model, **settings):
    return Translator(model, SearchSettings(threads=1, beam=1, **settings))


@pytest.fixture
def hub():
    """A hub that has no model, and the requests that it got."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}, asked
        server.shutdown()


def test_a_name_whose_first_part_exists_is_never_looked_up(tmp_path, hub):
    environment, asked = hub
    (tmp_path / "run").mkdir()
    assert "check the path" in refusal("translate", "run/sytsem", cwd=tmp_path, env=environment)
    assert not asked
    assert "status 404" in refusal("translate", "nobody/nothing", cwd=tmp_path, env=environment)
    assert any("nobody/nothing" in path for path in asked)


@pytest.mark.parametrize("path", ["system", "./a/b", "../a", "/a/b", "a/b/c", "~/a", "a b/c"])
def test_only_an_owner_and_a_model_make_a_name(path):
    assert not is_hub_name(path)


def test_one_set_of_weights_is_fetched_and_no_code():
    common = ["LICENSE", "README.md", "config.json", "spiece.model"]
    others = ["modeling_x.py", "tf_model.h5", "onnx/config.json", "training_args.bin", "pytorch_model.bin"]
    assert needed_among([*common, *others]) == sorted([*common, "pytorch_model.bin"])
    assert needed_among([*common, *others, "model.safetensors"]) == sorted([*common, "model.safetensors"])


def test_a_download_that_lacks_a_shard_is_not_complete(tmp_path):
    shards = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    for name in ("config.json", "tokenizer.json", *shards.values()):
        assert not is_complete(tmp_path)
        (tmp_path / name).write_text("{}")
    assert is_complete(tmp_path)


def test_an_imported_model_moves_and_remembers_its_languages(family, tmp_path):
    folder = shutil.copytree(family("t5")[0], tmp_path / "t5")
    expected = {target: translator(folder, target_language=target).translate(LINES) for target in ("de", "fr")}
    assert expected["de"][2].count("1.250") == expected["de"][2].count("https://example.org") == 1
    run("import-model", folder, "--tgt", "de", "--output", tmp_path / "system")
    shutil.rmtree(folder)
    moved = (tmp_path / "system").rename(tmp_path / "moved")
    assert run("translate", moved, "--beam", 1, stdin="\n".join(LINES)).lines == expected["de"]
    assert translator(moved, target_language="fr").translate(LINES) == expected["fr"]
    assert open_decoder(moved / "models" / "main", LoadOptions()).capabilities.own_languages == ("en", "de")


def test_damage_to_an_imported_model_is_named(family, tmp_path):
    import_model(family("t5")[0], Pair("en", "de"), tmp_path / "system")
    weights = tmp_path / "system" / "models" / "main" / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-40] + bytes(40))
    with pytest.raises(UserError, match="model.safetensors is damaged"):
        translator(tmp_path / "system")


def test_languages_must_be_named_where_there_is_a_choice(family, tmp_path):
    with pytest.raises(UsageError, match="give --src and --tgt"):
        translator(family("mbart50")[0])
    with pytest.raises(UsageError, match="one of de, fr"):
        import_model(family("t5")[0], Pair("en", "es"), tmp_path / "system")
    assert not list(tmp_path.iterdir())


def test_a_models_own_code_never_runs(family, tmp_path):
    folder, stored = family("t5")
    copy = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save({**stored.model.state_dict(), "extra": Trap(tmp_path / "ran")}, copy / "pytorch_model.bin")
    with pytest.raises(UserError, match="cannot load"):
        translator(copy, target_language="de")
    (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (copy / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    with pytest.raises(UserError, match="never runs a model's own code"):
        translator(copy, source_language="en", target_language="de")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("named", ["some-lab/attention", "flash_attention_2"])
@pytest.mark.parametrize("kind", ["chat", "nested", "seq2seq", "encoder"])
def test_kernels_that_a_model_names_are_never_fetched(kind, named, family, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel_hub", lambda name, **_: asked.append(name))
    store, load = {
        "chat": (save_llama, partial(load_model, auto_class="AutoModelForCausalLM")),
        "nested": (save_gemma, partial(load_model, auto_class="AutoModelForCausalLM")),
        "seq2seq": (partial(shutil.copytree, family("marian")[0], dirs_exist_ok=True),
                    partial(load_model, auto_class="AutoModelForSeq2SeqLM")),
        "encoder": (store_bert, partial(load_layers, depth=1, dtype=torch.float32)),
    }[kind]
    store(tmp_path)
    [path] = tmp_path.rglob("config.json")
    config = json.loads(path.read_text())
    config.get("text_config", config)["attn_implementation"] = named
    path.write_text(json.dumps(config))
    network = load(path.parent)
    assert network.config.get_text_config()._attn_implementation == "sdpa" and not network.use_kernels and not asked


@pytest.mark.parametrize("method", ["fp8", "mxfp4", "gptq"])
@pytest.mark.parametrize("store", [save_llama, save_gemma])
def test_quantised_weights_are_refused(store, method, tmp_path):
    store(tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    config.get("text_config", config)["quantization_config"] = {"quant_method": method}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match="has quantised weights.*--endpoint"):
        load_model(tmp_path, "AutoModelForCausalLM")


def test_an_architecture_does_not_fetch_its_own_kernels(tmp_path, monkeypatch):
    from transformers.integrations import hub_kernels

    asked = []
    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    monkeypatch.setattr(hub_kernels, "get_kernel_hub", lambda name, **_: asked.append(name))
    save_llama(tmp_path)
    load_model(tmp_path, "AutoModelForCausalLM")
    for name in hub_kernels._HUB_KERNEL_MAPPING:
        hub_kernels.lazy_load_kernel(name, {})
    assert not asked


def test_a_damaged_conversion_is_made_again(tmp_path):
    made = []

    def make(folder):
        made.append((folder / "model.bin").write_text("weights"))

    folder = cached(f"test-{tmp_path.stat().st_ctime_ns}", "float32", make)
    assert cached(folder.parent.name.rpartition("-")[0], "float32", make) == folder and len(made) == 1
    (folder / "model.bin").write_text("wEights")
    cached(folder.parent.name.rpartition("-")[0], "float32", make)
    assert (folder / "model.bin").read_text() == "weights"
    shutil.rmtree(folder.parent)


def test_samples_depend_on_the_seed_and_not_on_the_batch(family):
    def samples(seed, batch_size):
        model = translator(family("t5")[0], target_language="de", sample=True, seed=seed, batch_size=batch_size)
        return model.translate(["Yes.", "No."])

    assert samples(1, 1) == samples(1, 2) != samples(2, 2)
