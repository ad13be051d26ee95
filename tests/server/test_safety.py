"""Who may call a server, how much they may send, and that each key's corrections are its own."""

import io
import socket
import zipfile
from xml.etree import ElementTree

import pytest

from mtkit.server import guard
from mtkit.server.addresses import is_own_host
from mtkit.server.keys import owner_of, read_owners
from mtkit.server.settings import Settings
from mtkit.streams import UserError
from tests.server.servers import PATIENCE, stand_in_server, wait_until
from tests.support import write

FRIEND = "https://friend.example"
ASKED = {"q": "The dog runs.", "s": "Wau.", "source": "en", "target": "de"}
SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def module_server(tmp_path_factory):
    with stand_in_server(tmp_path_factory.mktemp("server"), ["en-de", "de-fr"], owners=set(map(owner_of, "AB")),
                         allowed_origins=[FRIEND], allowed_hosts=["mt.example"], char_limit=1000,
                         max_upload=100_000) as client:
        client.headers["Authorization"] = "Bearer A"
        yield client


@pytest.fixture
def server(module_server):
    yield module_server
    for correction in (store := module_server.service.corrections).list(owner=None):
        store.delete(correction.id, owner=correction.owner)


@pytest.mark.parametrize("headers", [
    {"Origin": "https://other.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"},
    {"Origin": f"{FRIEND}.other.example"}, {"Origin": "http://friend.example"}, {"Sec-Fetch-Site": "cross-site"},
    {"Host": "other.example"}, {"Host": "other.example", "Origin": "http://other.example"},
    {"Host": "localhost.other.example"}, {"Host": "localhost@other.example"}, {"Host": "192.0.2.1"}, {"Host": ""},
], ids=str)
def test_a_foreign_origin_or_a_wrong_host_can_neither_read_nor_write(server, headers):
    for reply in (server.post("/suggest", data=ASKED, headers=headers), server.get("/corrections", headers=headers),
                  server.post("/translate", data=ASKED, headers=headers),
                  server.options("/translate", headers=headers)):
        assert reply.status_code == 403 and "--allow-" in reply.json()["error"]
        assert "access-control-allow-origin" not in reply.headers
    assert server.get("/corrections").json()["total"] == 0


def test_the_own_page_and_allowed_sites_are_let_in(server):
    for headers in ({"Origin": server.url}, {"Host": "LocalHost:8080"}, {"Host": "[::1]:5000"},
                    {"Host": "mt.example", "Origin": "https://mt.example"}):
        assert server.post("/translate", data=ASKED, headers=headers).status_code == 200
    asking = {"Origin": FRIEND, "Access-Control-Request-Method": "POST",
              "Access-Control-Request-Headers": "content-type"}
    for reply in (server.options("/translate", headers=asking), server.post("/translate", data=ASKED, headers=asking)):
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (200, FRIEND)
    page = server.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"})
    assert page.status_code == 200 and "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_on_another_address_any_number_is_the_servers_own_but_no_name():
    settings = Settings(is_loopback=False)
    assert is_own_host("192.0.2.1:80", settings) and not is_own_host("other.example", settings)


@pytest.mark.parametrize("key", ["C", "", owner_of("A"), "a", "ä"])
def test_a_bad_key_is_refused_by_every_call_that_takes_text(server, key):
    calls = [("POST", "/translate"), ("POST", "/detect"), ("POST", "/suggest"), ("POST", "/translate_file"),
             ("GET", "/corrections"), ("GET", "/corrections.tmx"), ("DELETE", "/corrections/1")]
    for method, path in calls:
        reply = server.request(method, path, params={**ASKED, "api_key": key}, headers={"Authorization": ""})
        assert reply.status_code == 403 and "API key" in reply.json()["error"]
    assert server.post("/translate", json={**ASKED, "api_key": ["A"]}).status_code == 403


def test_a_file_of_keys_as_people_save_it(tmp_path):
    path = write(tmp_path / "keys", "\ufeff# the team\r\n\r\n one \r\nt#wo  # Weblate")
    assert read_owners(path) == {owner_of("one"), owner_of("t#wo")}
    for text, cause in (("# none\n", "holds no key"), ("one\nsecret name\n", "line 2: a key is one word")):
        with pytest.raises(UserError, match=cause):
            read_owners(write(path, text))


def test_an_oversized_body_is_refused_whether_or_not_it_says_its_size(server):
    large = b"q=" + b"a" * 400_000
    replies = [server.post("/translate", content=large), server.post("/suggest", content=iter([large] * 5)),
               server.upload("a.txt", b"a" * 100_001), server.upload("a.txt", large * 10)]
    assert [reply.status_code for reply in replies] == [413] * 4
    assert all("limit" in reply.json()["error"] for reply in replies)


@pytest.mark.parametrize(("length", "status"), [(10**12, b"413"), (10, b"408")])
def test_a_body_that_never_comes_is_not_waited_for(server, monkeypatch, length, status):
    monkeypatch.setattr(guard, "SECONDS_OF_SILENCE", 0.05)
    with socket.create_connection(("127.0.0.1", server.base_url.port), PATIENCE) as connection:
        connection.sendall(b"POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\nq=" % length)
        assert connection.recv(1000).split()[1] == status


@pytest.mark.parametrize(("sent", "name"), [
    ("../../up.txt", "up.de.txt"), ("/tmp/a b.TXT", "a%20b.de.TXT"), ("..\\..\\win.txt", "win.de.txt"),
    ("../..", "document.de"), ("\u202egpj.txt", "gpj.de.txt"), ("<ä>;#.txt", "%C3%A4%3B%23.de.txt"),
    ("a" * 500 + ".txt", "a" * 116 + ".de.txt"),
], ids=range(7))
def test_a_path_in_a_file_name_is_dropped(server, sent, name):
    url = server.upload(sent, b"The dog runs.\n").json()["translatedFileUrl"]
    assert url.startswith(f"{server.url}/download_file/") and url.split("/")[5:] == [name]
    reply = server.get(url, headers={"Authorization": ""})
    assert reply.content.decode() == "Der Hund läuft.\n" and name in reply.headers["content-disposition"]


def test_only_the_very_address_gives_a_file_and_never_as_a_page(server):
    first, second = (server.upload("a.html", f"<p>A dog</p>{SCRIPT}").json()["translatedFileUrl"] for _ in range(2))
    assert first != second and len(first.split("/")[4]) >= 32
    reply = server.get(first)
    assert reply.text == f"<p>Ein Hund</p>{SCRIPT}" and reply.headers["content-disposition"].startswith("attachment")
    assert reply.headers["content-type"] == "application/octet-stream"
    assert reply.headers["x-content-type-options"] == "nosniff"
    for path in ("/download_file/x/a.de.html", "/download_file/..%2F..%2Fapp.py", "/page/..%2Fapp.py", f"{first}x"):
        assert server.get(path).status_code == 404


def test_a_result_expires_and_the_oldest_makes_room(tmp_path):
    with stand_in_server(tmp_path, file_lifetime=0.05) as server:
        url = server.upload("a.txt", "A dog").json()["translatedFileUrl"]
        wait_until(lambda: server.get(url).status_code == 404)
    with stand_in_server(tmp_path, max_upload=5) as server:
        urls = [server.upload("a.txt", "A dog").json()["translatedFileUrl"] for _ in range(6)]
        assert [server.get(url).status_code for url in urls] == [404, *[200] * 5]


def test_files_of_other_formats_pivots_and_refusals(server):
    assert server.translate_file("app.json", '{"dog": "A dog"}', target="fr") == '{"dog": "Un chien"}'
    assert server.translate_file("a.txt", "Der Hund schläft im Garten.", "auto", "fr") == "Le chien dort im garten.\n"
    android = '<resources><string name="a">A dog</string></resources>'
    assert ">Ein Hund<" in server.translate_file("strings.xml", android)
    with zipfile.ZipFile(empty := io.BytesIO(), "w") as file:
        file.writestr("a", "")
    for name, data, cause in [
        ("a.pdf", "%PDF-1", "a PDF"), ("a.exe", "", "not supported"), ("a.po.gz", "", "not supported"),
        ("a.xml", "<", "well-formed"), ("a.xml", "<a/>", "XLIFF"), ("a.txt", b"caf\xe9", "line 1"),
        ("a.docx", empty.getvalue(), "a.docx is a zip"),
    ]:
        reply = server.upload(name, data)
        assert reply.status_code == 400 and cause in reply.json()["error"], reply.text
    assert "no file" in server.post("/translate_file", data={**ASKED, "file": "/a.txt"}).json()["error"]


@pytest.mark.parametrize(("target", "plain"), [("de", "Der Hund läuft."), ("fr", "Le chien court.")])
def test_a_correction_holds_at_once_for_its_key_alone_until_it_is_deleted(server, target, plain):
    q = "The dog runs."
    number = server.suggest(q, "Wau.", "EN", target.upper())
    assert server.translate([q, f" {q} 5\n{q}"], target=target) == ["Wau.", " Wau. 5\nWau."]
    assert server.translate(q, target=target, sentences=True)["sentences"][0]["origin"] == "correction"
    assert server.translate_file("a.txt", q, target=target) == "Wau.\n"

    other = {"api_key": "B"}
    assert server.translate(q, target=target, **other) == plain
    assert server.translate_file("a.txt", q, target=target, **other) == f"{plain}\n"
    assert server.get("/corrections", params=other).json() == {"total": 0, "corrections": []}
    assert "Wau" not in server.get("/corrections.tmx", params=other).text
    assert server.delete(f"/corrections/{number}", params=other).status_code == 404

    assert server.delete(f"/corrections/{number}").json() == {"success": True}
    assert server.translate(q, target=target) == plain


@pytest.mark.parametrize("target", ["de", "fr"])
def test_a_correction_may_join_lines(server, target):
    server.suggest("A dog\nruns.", "Wau, wau.", target=target)
    assert server.translate("A dog\nruns.", target=target) == "Wau, wau."
    assert "Wau" not in server.translate("A dog\nruns.", target=target, api_key="B")


def test_a_corrected_text_keeps_its_line_ends_and_the_whitespace_around_it(server):
    server.suggest("A cat.\r\nIt sleeps.", "Miau.\r\nSchnarch.")
    reply = server.translate("  A cat.\r\nIt sleeps.\r\n", sentences=True)
    assert reply["translatedText"] == "  Miau.\r\nSchnarch.\r\n"
    assert [(each["sourceSpan"], each["targetSpan"]) for each in reply["sentences"]] == [([2, 20], [2, 18])]
    assert server.translate("A cat.\nIt sleeps.\n") == "Miau.\nSchnarch.\n"


def test_a_script_in_a_source_or_a_term_comes_back_as_text_in_json(server):
    reply = server.post("/translate", json={**ASKED, "terms": {"dog": SCRIPT}})
    assert reply.headers["content-type"] == "application/json" and reply.json()["terms"][0]["target"] == SCRIPT
    assert server.translate(f"A dog {SCRIPT}", format="html")["translatedText"] == f"Ein Hund {SCRIPT}"
    assert "<script" not in server.translate("<p>A dog</p>", format="html", terms={"dog": SCRIPT})["translatedText"]


def test_corrections_are_listed_and_exported_as_the_text_that_they_are(server):
    ids = [server.suggest(f"A dog {SCRIPT}", f"Ein Hund & {SCRIPT}"), server.suggest("A cat", "Un minet", target="fr"),
           server.suggest("A house", "Ein Heim")]
    listed = server.get("/corrections", params={"limit": 2, "offset": 1}).json()
    assert listed["total"] == 3 and [each["id"] for each in listed["corrections"]] == ids[1::-1]
    assert listed["corrections"][1]["s"] == server.translate(f"A dog {SCRIPT}") == f"Ein Hund & {SCRIPT}"
    tmx = ElementTree.fromstring(server.get("/corrections.tmx?source=en&target=de").content)
    assert ["".join(segment.itertext()) for segment in tmx.iter("seg")] == [
        f"A dog {SCRIPT}", f"Ein Hund & {SCRIPT}", "A house", "Ein Heim"]
    assert not list(tmx.iter("script"))
    for fields in ({"s": " "}, {"s": "a\0"}, {"target": "en"}, {"target": "ja"}, {"s": "a" * 1001}):
        assert server.post("/suggest", json={**ASKED, **fields}).status_code == 400
