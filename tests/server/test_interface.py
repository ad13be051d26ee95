"""The calls of LibreTranslate's interface, and the fields that are added to it."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.quality.estimate import Estimate, Estimator
from tests.server.servers import stand_in_server
from tests.support import write

PAIR = {"source": "en", "target": "de"}


class Judge(Estimator):
    doubtful_below = 0.5

    def _estimate(self, sources, translations):
        return [Estimate(0.2 if "cat" in source and "Katze" in translation else 0.8)
                for source, translation in zip(sources, translations, strict=True)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    glossary = write(folder / "terms.csv", "English,German\nhouse,Gebäude\n")
    with stand_in_server(folder, ["en-de", "de-fr", "de-en"], glossary=glossary, judge=Judge(), char_limit=5000,
                         has_memory=False) as client:
        yield client


def spelt(q, reply, field):
    spans = ([each[:2], each[2:]] if field == "links" else [each["sourceSpan"], each["targetSpan"]]
             for each in reply[field])
    return [(q[slice(*source)], reply["translatedText"][slice(*target)]) for source, target in spans]


FIELDS = {"q": "The dog sees Zoë.", "source": "EN", "target": "de-AT", "api_key": "ignored", "unknown": "1"}


@pytest.mark.parametrize("how", [
    {"json": FIELDS}, {"data": FIELDS}, {"params": FIELDS}, {"files": {k: (None, v) for k, v in FIELDS.items()}},
    {"content": json.dumps(FIELDS)}, {"content": "q=The dog sees Zoë.&source=en&target=de&format="},
    {"json": {**FIELDS, "target": None, "format": "TEXT"}, "params": {"target": "de"}},
], ids=["json", "form", "query", "multipart", "unnamed json", "unescaped form", "mixed"])
def test_parameters_come_in_any_way(server, how):
    assert server.post("/translate", **how).json() == {"translatedText": "Der Hund sieht zoë."}


def test_lists_and_lines_keep_their_shape(server):
    assert server.translate(["A dog.", "", " A cat.\r\n\r\nA dog.\n"]) == [
        "Ein Hund.", "", " Ein Katze.\r\n\r\nEin Hund.\n"]
    assert (server.translate([]), server.translate(""), server.translate(["A dog."])) == ([], "", ["Ein Hund."])
    assert server.translate("A dog.", target="en") == "A dog."


@pytest.mark.parametrize(("body", "cause"), [
    (PAIR, "q is missing"), ({"q": "a", "source": "en"}, "target is missing"), ({**PAIR, "q": 5}, "q is not valid"),
    ({**PAIR, "q": [["a"]]}, "q is not valid"), ({**PAIR, "q": "a", "format": "pdf"}, "'text' or 'html'"),
    ({**PAIR, "q": "a", "alternatives": 11}, "equal to 10"), ({**PAIR, "q": "a", "alternatives": "x"}, "integer"),
    ({**PAIR, "q": "a", "terms": [["a"]]}, "terms is not valid"), ({**PAIR, "q": "a", "terms": "{"}, "expected JSON"),
    ({**PAIR, "q": "a", "source": "xx"}, "one of en, de"), ({**PAIR, "q": "a", "target": "ja"}, "one of de, fr"),
    ({"q": "a", "source": "auto", "target": "ja"}, "'ja' is not supported"),
    ({**PAIR, "q": ["a" * 2500, "a" * 2501]}, "5,001 characters"), ([1], "JSON object"),
    (b'{"q": ', "not valid JSON"), (b'{"q": "\\ud800"}', "not valid JSON"), (b'{"q": "\xff"}', "not valid JSON"),
    (b'{"q": ' + b"[" * 100_000, "not valid JSON"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_request_is_told_why(server, body, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    reply = server.post("/translate", content=content, headers={"Content-Type": "application/json"})
    assert reply.status_code == 400 and cause in reply.json()["error"]


@given(st.sampled_from(["en", "de", "zh", "x", ""]), st.text("-_@.( )aT1\u00e4\0", max_size=6))
def test_no_language_code_is_a_fault(server, base, rest):
    assert server.post("/translate", json={"q": "", "source": base + rest, "target": f"de{rest}"}).status_code < 500


def test_every_error_has_the_same_shape(server):
    replies = [server.get("/translate"), server.get("/nothing"), server.post("/translate?q=caf%E9"),
               server.post("/suggest", json={"q": "a", "s": "b", **PAIR}), server.delete("/corrections/x"),
               server.post("/translate", content="x", headers={"Content-Type": "multipart/form-data; boundary=y"})]
    assert [reply.status_code for reply in replies] == [405, 404, 400, 403, 400, 400]
    assert all(list(reply.json()) == ["error"] for reply in replies)


def test_languages_and_settings(server):
    listed = [(each["code"], each["name"], each["targets"]) for each in server.get("/languages").json()]
    assert listed == [("en", "English", ["de", "fr"]), ("de", "German", ["fr", "en"]), ("fr", "French", [])]
    assert server.post("/languages").json() == server.get("/languages").json()
    settings = server.get("/frontend/settings").json()
    assert (settings["charLimit"], settings["keyRequired"], settings["suggestions"]) == (5000, False, False)
    assert settings["language"]["target"] == {"code": "de", "name": "German"}


def test_the_source_language_is_detected_for_each_text(server):
    texts = ["The dog sleeps in the garden.", "Der Hund schläft im Garten.",
             "Le chien dort dans le jardin depuis hier."]
    reply = server.translate(texts, "auto", "fr")
    assert [each["language"] for each in reply["detectedLanguage"]] == ["en", "de", "fr"]
    assert reply["translatedText"] == ["Le chien dort in le garden.", "Le chien dort im garten.", texts[2]]
    best, *_ = server.post("/detect", data={"q": "Собака бежит по улице, и никто её не видит."}).json()
    assert best["language"] == "ru" and 10 < best["confidence"] <= 100


STYLE = "<style>" + "body { margin: 0; color: black; font-weight: normal }\n" * 50 + "</style>"
GERMAN = "<p>Der Hund schläft im Garten, und die Katze sieht ihn nicht.</p>"


@pytest.mark.parametrize(("page", "target", "language"), [
    (STYLE + GERMAN, "fr", "de"), (STYLE + GERMAN, "de", "de"), ('<html lang="de"><p>Hotel</p>', "fr", "de"),
    ('<html lang="en"><p>Hotel</p>', "fr", "en"), ('<html lang="de"><p>Hotel</p>', "de", "de"),
    (f'<html lang="en">{GERMAN}', "de", "en"),
], ids=range(6))
def test_a_pages_language_is_the_one_that_it_declares_or_else_that_of_its_text(server, page, target, language):
    expected = server.translate(page, language, target, format="html")["translatedText"]
    reply = server.translate(page, "auto", target, format="html")
    assert (reply["detectedLanguage"]["language"], reply["translatedText"]) == (language, expected)
    assert server.translate_file("a.html", page, "auto", target) == expected


def test_a_page_that_declares_a_language_with_no_system_is_refused(server):
    page = '<html lang="ja"><p>Hotel</p>'
    for reply in (server.upload("a.html", page, "auto"),
                  server.post("/translate", json={"q": page, "source": "auto", "target": "de", "format": "html"})):
        assert reply.status_code == 400 and "declares that it is in 'ja'" in reply.json()["error"]


@pytest.mark.parametrize(("data", "cure"), [
    ('{"a": "A dog"}', "opens as JSON; give its name the format's suffix"), ("{\\rtf1", "save it as DOCX"),
    ('<?xml version="1.0"?><a/>', "suffix"), (b"PK\x03\x04word/", "suffix"),
])
def test_a_file_with_the_wrong_name_gets_a_cure_that_a_client_can_follow(server, data, cure):
    error = server.upload("a.txt", data).json()["error"]
    assert cure in error and "--format" not in error


def test_alternatives(server):
    assert server.translate("The dog sleeps.\nA cat.", alternatives=3)["alternatives"] == [
        "Der Hund ruht.\nEin Katze.", "Der Hund döst.\nEin Katze."]
    assert server.translate(["The dog sleeps.", "A cat."], alternatives=1)["alternatives"] == [["Der Hund ruht."], []]


def test_html_is_translated_as_a_page_is(server):
    q = '<meta charset="latin1"><script>the("dog")</script><p title="A cat">The <b>dog</b> sleeps &amp; runs, é</p>'
    reply = server.translate(q, format="html", links=True, alternatives=1)
    assert reply["translatedText"].endswith(
        '<script>the("dog")</script><p title="Ein Katze">Der <b>Hund</b> schläft &amp; läuft, é</p>')
    assert reply["alternatives"] == [reply["translatedText"].replace("schläft", "ruht")]
    assert {("dog", "Hund"), ("&amp;", "&amp;"), ("runs", "läuft")} <= set(spelt(q, reply, "links"))
    assert min(link[0] for link in reply["links"]) > q.index("</script>")


def test_a_requests_terms_come_before_the_glossary_and_hold_for_it_alone(server):
    q = "The dog sees the house."
    reply = server.translate(q, terms={"dog": "Vierbeiner"})
    assert reply["translatedText"] == "Der Vierbeiner sieht der Gebäude."
    assert spelt(q, reply, "terms") == [(term["source"], term["target"]) for term in reply["terms"]] == [
        ("dog", "Vierbeiner"), ("house", "Gebäude")]
    in_form = server.post("/translate", data={"q": q, **PAIR, "terms": '[["house", "Heim"]]'})
    assert in_form.json()["translatedText"] == "Der Hund sieht der Heim."
    assert server.translate(q) == "Der Hund sieht der Gebäude."


def test_spans_count_code_points_in_the_texts_as_they_are(server):
    q = '🐕 "The <b>dog</b> runs." A\u200b zebra sleeps.\n\n  A cat.'
    reply = server.translate(q, links=True, sentences=True, quality=True)
    assert {("dog", "Hund"), ("sleeps", "schläft"), ("cat", "Katze")} <= set(spelt(q, reply, "links"))
    assert spelt(q, reply, "sentences")[-2:] == [
        ("A\u200b zebra sleeps.", "Ein zebra schläft."), ("A cat.", "Ein Katze.")]
    assert spelt(q, reply, "sentences")[0][1].endswith("„Der <b>Hund</b> läuft.“")
    assert [each["doubts"] for each in reply["sentences"]] == [[], ["unknown word: zebra"], ["low estimated quality"]]
    assert reply["quality"] == pytest.approx(0.6)


def test_a_pair_without_a_system_pivots(server):
    q = "The dog sleeps. A cat sees the house."
    reply = server.translate(q, target="fr", links=True, sentences=True, alternatives=1, terms={"cat": "Katze"})
    assert reply["translatedText"] == "Le chien dort. Un Katze voit le gebäude."
    assert reply["alternatives"] == ["Le chien sommeille. Un Katze voit le gebäude."]
    assert {("dog", "chien"), ("sees", "voit")} <= set(spelt(q, reply, "links"))
    assert spelt(q, reply, "terms") == [("cat", "Katze"), ("house", "gebäude")]
    assert spelt(q, reply, "sentences")[0] == ("The dog sleeps.", "Le chien dort.")


PIECES = ["The dog", " ", "sleeps", ".", "\n", '"', "<b>", "</b>", "(", ")", ": ", "%s", "1,250", "&amp;", "🐕", "\0",
          "ﬁ", "{n, plural, one {a dog} other {# cat}}", "* ", "house", "<p>", "\r", "_"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from(["de", "fr"]),
       st.sampled_from(["text", "html"]))
def test_details_never_change_the_translation_and_sentences_never_overlap(server, q, target, format):
    reply = server.translate(q, target=target, format=format, links=True, sentences=True, terms=[])
    assert reply["translatedText"] == server.translate(q, target=target, format=format)["translatedText"]
    for side, text, links in (("sourceSpan", q, slice(2)), ("targetSpan", reply["translatedText"], slice(2, 4))):
        bounds = [0, *(bound for each in reply["sentences"] for bound in each[side]), len(text)]
        assert bounds == sorted(bounds)
        assert all(0 <= start < end <= len(text) for start, end in (link[links] for link in reply["links"]))


def test_the_openapi_document_describes_each_call_and_its_page_is_local(server):
    document = server.get("/openapi.json").json()
    assert {"/translate", "/detect", "/translate_file", "/suggest", "/corrections/{id}"} <= set(document["paths"])
    schema = document["paths"]["/translate"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert schema["required"] == ["q", "source", "target"]
    names = set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document)))
    assert names <= set(document["components"]["schemas"]) and "$defs" not in json.dumps(document)
    addresses = re.findall(r'(?:src|href)="([^"]+)"', server.get("/docs").text)
    assert addresses and all("//" not in each and server.head(each).status_code == 200 for each in addresses)
