"""The tool as a process: real clients and real systems, its log, signals, and how it starts."""

import asyncio
import itertools
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError

import httpx
import pytest
from deep_translator import LibreTranslator
from deep_translator.exceptions import AuthorizationException
from libretranslate_aio import AsyncLibreTranslate, BadRequestError, ForbiddenError, LibreTranslate
from libretranslatepy import LibreTranslateAPI

from mtkit import SearchSettings, Translator
from mtkit.server.systems.opening import open_hops
from mtkit.streams import UsageError
from tests.pretrained.conftest import t5_small  # noqa: F401
from tests.server.servers import PATIENCE, real_server, wait_until
from tests.support import ROOT, refusal, run, write

STORED = ROOT / "tests/releases/1"
KEY, SENTENCE = "key-3f9a1c", "The dog sleeps."


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The stored neural system is labelled as Italian, so that it has a pair of its own."""
    folder = tmp_path_factory.mktemp("serve")
    manifest = shutil.copytree(STORED / "neural-system", folder / "neural") / "system.toml"
    write(manifest, manifest.read_text().replace('"de"', '"it"'))
    write(folder / "keys", f"{KEY}\n")
    write(folder / "named.csv", "English,Romanian\ncat,Motan\n")
    write(folder / "unnamed.csv", "cat,Mieze\n")
    return folder


@pytest.fixture(scope="module")
def phrase_system(folder):
    """A copy, since opening a statistical model writes its arrays."""
    return shutil.copytree(STORED / "phrase-system", folder / "phrase-system")


@pytest.fixture(scope="module")
def server(folder, phrase_system, t5_small):  # noqa: F811
    flags = ["--api-keys=keys", "--memory=my.db", "--log-requests", "--glossary=named.csv", "--glossary=unnamed.csv"]
    with real_server(folder, phrase_system, "neural", t5_small, *flags) as client:
        yield client


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module", params=["phrase-based", "neural", "pretrained"])
def case(request, folder, phrase_system, t5_small):  # noqa: F811
    """A target language, and the translation that its system gives without a server."""
    systems = {"phrase-based": (phrase_system, "de"), "neural": (folder / "neural", "it"),
               "pretrained": (t5_small, "fr")}
    system, target = systems[request.param]
    [expected] = Translator(system, SearchSettings(threads=1, target_language=target)).translate([SENTENCE])
    assert expected not in ("", SENTENCE)
    return target, expected


def test_libretranslatepy(server, case):
    client, (target, expected) = LibreTranslateAPI(server.url, KEY), case
    assert client.translate(SENTENCE, "en", target) == client.translate(SENTENCE, "auto", target) == expected
    assert client.detect("The dog sleeps in the garden.")[0]["language"] == "en"
    assert client.languages()[0]["targets"] == ["de", "it", "fr", "ro"]
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(server.url, "wrong").translate(SENTENCE, "en", target)


def test_deep_translator(server, case):
    def client(key):
        return LibreTranslator("en", case[0], api_key=key, custom_url=f"{server.url}/")

    assert client(KEY).translate_batch([SENTENCE] * 2) == [case[1]] * 2
    with pytest.raises(AuthorizationException):
        client("wrong").translate(SENTENCE)


def test_libretranslate_aio(server, case, tmp_path):
    target, expected = case
    with LibreTranslate(server.url, api_key=KEY, timeout=PATIENCE) as client:
        assert client.health() and client.frontend_settings().key_required
        assert target in client.languages()[0].targets and client.detect(SENTENCE)[0].language == "en"
        found = client.translate(SENTENCE, "auto", target, alternatives=1)
        assert (found.translated_text, found.detected_language.language) == (expected, "en")
        assert expected not in found.alternatives and (found.alternatives or target == "de")
        assert client.translate([SENTENCE, ""], "en", target).translated_text == [expected, ""]
        page = client.translate(f"<p>{SENTENCE}</p>", "en", target, format="html")
        assert page.translated_text == f"<p>{expected}</p>"
        translated = client.translate_file(write(tmp_path / "a.md", f"# {SENTENCE}\n"), "en", target)
        assert server.get(translated.translated_file_url).text == f"# {expected}\n"
        assert client.suggest("Print it now!", f"Now in {target}!", "en", target)
        assert client.translate("Print it now!", "en", target).translated_text == f"Now in {target}!"
        with pytest.raises(BadRequestError, match="not supported"):
            client.translate(SENTENCE, "en", "ja")

    async def translate(key):
        async with AsyncLibreTranslate(server.url, api_key=key, timeout=PATIENCE) as client:
            return (await client.translate(SENTENCE, "en", target)).translated_text

    assert asyncio.run(translate(KEY)) == expected
    with pytest.raises(ForbiddenError):
        asyncio.run(translate("wrong"))


def test_each_glossary_goes_to_its_own_pair_and_real_models_link_words(server):
    replies = {target: server.translate("The cat sleeps.", target=target, api_key=KEY, terms=[], links=True)
               for target in ("de", "fr", "ro")}
    # The Romanian article is an ending of the glossary's "Motan".
    assert [[term["target"] for term in reply["terms"]] for reply in replies.values()] == [["Mieze"], [], ["Motanul"]]
    for target, word in (("de", "Mieze"), ("fr", "chat")):
        text, links = replies[target]["translatedText"], replies[target]["links"]
        assert word in [text[start:end] for *source, start, end in links if source == [4, 7]]


def test_languages_choose_a_models_pairs_and_leave_a_fixed_system_alone(phrase_system, t5_small):  # noqa: F811
    def pairs(systems, **languages):
        hops = open_hops(systems, SearchSettings(threads=1, **languages), {}, lambda count: None)
        return [(hop.translator.source_language, hop.translator.target_language) for hop in hops]

    assert pairs([phrase_system, t5_small], source_language="en", target_language="ro, fr") == [
        ("en", "de"), ("en", "ro"), ("en", "fr")]
    with pytest.raises(UsageError, match="no system writes 'ja'"):
        pairs([phrase_system], target_language="de,ja")


def test_neither_text_nor_keys_reach_the_log(server):
    fields = {"q": "secret {n, plural, one {secret}", "s": "secret", "source": "en", "target": "de", "api_key": KEY}
    for path in ("/translate", "/suggest", "/detect", "/secret", "/download_file/secret/secret"):
        server.post(path, params=fields)
    server.post("/translate", params={**fields, "target": "secret", "api_key": "secret"})
    server.post("/translate_file", content="secret", headers={"Content-Type": "multipart/form-data; boundary=secret"})
    uploaded = server.upload("secret.txt", "secret {m, plural, one {secret}", api_key=KEY).json()
    assert "ICU message 'secret" in uploaded["warnings"][0]
    server.get(uploaded["translatedFileUrl"])
    wait_until(lambda: "200 /download_file/{token}/{name}" in server.log.read_text().splitlines()[-1])
    told = server.log.read_text() + server.get("/metrics").text
    assert "403 /translate " in told and "secret" not in told and KEY not in told and "dog" not in told


def test_kill_loses_no_acknowledged_correction_and_term_finishes_what_was_accepted(phrase_system, tmp_path):
    """The system's first step waits while the file `gate` exists."""
    step = "[ -e gate ] && touch waiting; while [ -e gate ]; do sleep 0.05; done; cat"
    arguments, acknowledged, numbers = [phrase_system, "--memory", "corrections.db"], {}, itertools.count()

    def correct(server):
        with pytest.raises(httpx.TransportError):
            for number in numbers:
                q, s = f"Sentence {number}.", f"Satz {number}, verbessert."
                acknowledged[server.suggest(q, s)] = q, s

    with ThreadPoolExecutor(4) as pool:
        with real_server(tmp_path, *arguments) as server:
            streams = [pool.submit(correct, server) for _ in range(4)]
            wait_until(lambda: len(acknowledged) >= 50 or any(stream.done() for stream in streams))
            server.process.kill()
            assert not any(stream.result() for stream in streams) and len(acknowledged) >= 50
        with real_server(tmp_path, *arguments, "--prepare", step) as server:
            listed = server.get("/corrections?limit=1000").json()["corrections"]
            assert acknowledged.items() <= {each["id"]: (each["q"], each["s"]) for each in listed}.items()
            sources, corrected = map(list, zip(*acknowledged.values(), strict=True))
            assert server.translate(sources) == corrected

            gate = write(tmp_path / "gate", "")
            accepted = [pool.submit(server.translate, "the dog sleeps .\n" * count) for count in (1, 2, 70)]
            wait_until(lambda: server.metric("mtkit_queued_requests") == 3 and (tmp_path / "waiting").exists())
            server.process.send_signal(signal.SIGTERM)
            with pytest.raises(httpx.TransportError):
                wait_until(lambda: not server.get("/health"))
            assert not any(each.done() for each in accepted)
            gate.unlink()
            assert [each.result().count("Hund schläft") for each in accepted] == [1, 2, 70]
            assert server.process.wait(PATIENCE) == 0


def test_what_keeps_it_from_starting(server, phrase_system):
    assert "--api-keys FILE, or --no-auth" in run("serve", phrase_system, "--host", "0.0.0.0", status=2).stderr
    assert "one site" in run("serve", phrase_system, "--allow-origin", "*", status=2).stderr
    assert "another --host or --port" in refusal("serve", phrase_system, "--port", server.base_url.port)
    without_extra = "import sys; sys.modules['uvicorn'] = None; from mtkit.cli.main import main; main()"
    result = subprocess.run([sys.executable, "-c", without_extra, "serve", "system"], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "mtkit[serve]" in result.stderr
