import os
import re
import shutil

import pytest
import sacrebleu
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from mtkit.analysis.names import short_names
from mtkit.analysis.tables import Table, table_lines
from mtkit.workflow.adaptation.comparison import compare
from tests.corpus.noisy_texts import sample_sides, write_lines
from tests.support import refusal, run

MARKUP = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'> <!-- $title &amp;"
ODD_NAME = "_<b>$x$&"
SOURCES, REFERENCES = sample_sides(0, 70)
GOOD = [line.replace("Wir", "Ihr") for line in REFERENCES]
POOR = [MARKUP, *(" ".join(reversed(line.split()[1:])) for line in REFERENCES[1:])]


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    files = {"source": SOURCES, "ref": REFERENCES, "good/out": GOOD, f"{ODD_NAME}/out": POOR, "train": REFERENCES[:30]}
    for name, lines in files.items():
        write_lines(folder / name, lines)
    arguments = ["--source", "source", "--train", "train", "--html", "report.html"]
    return folder, run("compare-systems", "--ref", "ref", "good/out", f"{ODD_NAME}/out", *arguments, cwd=folder)


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["headless", "disable-gpu", "disable-quic", "disable-component-update", "disable-dev-shm-usage"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


@pytest.fixture
def page(browser, compared):
    browser.get((compared[0] / "report.html").as_uri())
    return browser


def texts(page, selector):
    return page.execute_script(
        "return Array.from(document.querySelectorAll(arguments[0]), e => e.textContent)", selector
    )


def test_the_table_has_sacrebleus_scores(compared):
    rows = compared[1].lines[2:4]
    for row, name, system in zip(rows, ("good", ODD_NAME), (GOOD, POOR), strict=True):
        metrics = (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf, sacrebleu.corpus_ter)
        assert re.findall(r"(\S+) ±", row) == [f"{metric(system, [REFERENCES]).score:.1f}" for metric in metrics]
        assert row.startswith(name)
    assert rows[1].count("*0.0010") == 3


def test_winning_all_of_four_segments_is_as_likely_as_four_like_throws_of_a_coin(tmp_path):
    for name, lines in {"ref": REFERENCES, "good": REFERENCES, "poor": POOR}.items():
        write_lines(tmp_path / name, lines[1:5])
    row = run("compare-systems", "--ref", "ref", "good", "poor", "-m", "ter", cwd=tmp_path).lines[3]
    assert float(row.split()[-1]) == pytest.approx(2 / 2**4, abs=0.03)
    [bleu, _] = compare(POOR[1:5], REFERENCES[1:5], REFERENCES[1:5], "de", tokenized=False, seed=1).changes
    assert bleu.p_value == pytest.approx(2 / 2**4, abs=0.03)


def test_the_breakdowns(compared):
    sections = {lines[0]: lines[1:] for lines in map(str.splitlines, compared[1].stdout.split("\n\n"))}
    short = [line for line, text in enumerate(REFERENCES) if len(sacrebleu.BLEU().tokenizer(text).split()) <= 6]
    expected = sacrebleu.corpus_bleu([GOOD[line] for line in short], [[REFERENCES[line] for line in short]])
    header, good, _, sizes = map(str.split, sections["BLEU by sentence length"])
    assert (header[1], good[1], sizes[1]) == ("6", f"{expected.score:.1f}", str(len(short)))
    assert sections["Word accuracy (F1) by frequency in training"][0].split()[1] == "0"
    good, poor = (row.split() for row in sections["Words against the reference, in percent"][1:3])
    assert good[-1] == "0.0" and float(poor[-1]) > 80
    assert f"Wir×{sum('Wir' in line for line in REFERENCES)}" in sections["Words most often omitted and repeated"][1]
    assert sections["Where the systems differ most"][0].startswith("line 1 ")


def test_several_references_chinese_and_empty_lines(tmp_path):
    lines = {"a": ["我今天想去公园跑步。", ""], "b": ["别的", ""], "hyp": ["我今天想去公园散步。", ""]}
    first, second, hypothesis = (write_lines(tmp_path / name, text) for name, text in lines.items())
    result = run("compare-systems", hypothesis, "--ref", first, "--ref", second, "-l", "en-zh", "--samples", 20)
    assert "70.7 ±" in result.lines[2] and "nrefs:2|case:mixed|eff:no|tok:zh" in result.stdout
    assert "has 2 lines but" in refusal("compare-systems", "--ref", first, write_lines(tmp_path / "short", ["x"]))


@pytest.mark.parametrize(("paths", "names"), [
    (["run/a/test.hyp", "run/b/test.hyp"], ["a", "b"]),
    (["out/a.de", "out/b.de", "out/a.de"], ["a.de", "b.de", "a.de"]),
    (["x/hyp", "y/hyp", "y/other"], ["x/hyp", "y/hyp", "y/other"]),
    (["/hyp", "/a/hyp"], ["/", "a"]),
    (["run/hyp"], ["hyp"]),
])
def test_short_names(paths, names):
    assert short_names(paths) == names


def test_columns_line_up_in_any_script_and_text_cannot_steer_the_terminal():
    table = Table("", ["name", "n"], [["猫猫猫", "1"], ["e\u0301\x1b[2J", "22"]])
    assert list(table_lines(table)) == ["name     n", "猫猫猫   1", "e\u0301\ufffd[2J   22"]


def test_markup_in_sentences_and_names_stays_text(page):
    assert page.execute_script("return window.ran") is None
    assert texts(page, "article:first-child .text") == [SOURCES[0], REFERENCES[0], GOOD[0], MARKUP]
    assert page.title == f"good vs. {ODD_NAME}" and ODD_NAME in texts(page, "tbody th")
    assert len(page.find_elements(By.TAG_NAME, "script")) == 2 and not page.find_elements(
        By.CSS_SELECTOR, "b, article img"
    )


def test_the_page_draws_its_charts_and_fetches_nothing(page):
    assert page.execute_script("return Array.from(document.images, image => image.naturalWidth > 300)") == [True] * 3
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert [entry for entry in page.get_log("browser") if entry["level"] == "SEVERE"] == []


def test_searching_sorting_and_paging(page):
    Select(page.find_element(By.ID, "order")).select_by_visible_text("In the order of the file")
    page.find_element(By.ID, "more").click()
    assert texts(page, "article h3") == [f"Line {line}" for line in range(1, 61)]
    page.find_element(By.ID, "search").send_keys("KÜCHE")
    matching = [f"Line {line}" for line, text in enumerate(REFERENCES, 1) if "küche" in text.lower()]
    assert texts(page, "article h3") == matching and texts(page, "#count") == [f"{len(matching)} of 70 segments"]
    assert texts(page, "article:first-child mark") == ["Ihr"]
    assert not page.find_element(By.ID, "more").is_displayed()
