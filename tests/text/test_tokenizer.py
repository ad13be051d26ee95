import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.streams import read_lines
from mtkit.text.moses_escapes import unescape
from mtkit.text.spans import locate
from mtkit.text.tokenizer import MosesTokenizer
from tests.support import SAMPLE, run, shared, shell

ENGLISH = MosesTokenizer("en", escape=False)
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def library(language):
    import sacremoses

    return sacremoses.MosesTokenizer(language)


@pytest.mark.parametrize("language", ["en", "fr", "de"])
def test_punctuation_is_cut_as_sacremoses_cuts_it(language):
    ours, theirs = MosesTokenizer(language), library(language)
    pieces = ["a", "Mr", "No", "é", "s", "5", "U.S", " ", " ", ".", ",", "'", "-", "(", '"', "?", "|", "..", "`"]

    @given(st.lists(st.lists(st.sampled_from(pieces), max_size=9).map("".join), min_size=10, max_size=10))
    def check(lines):
        assert [ours.tokenize(line) for line in lines] == [theirs.tokenize(line) for line in lines]

    check()


@pytest.mark.parametrize("language", ["en", "de"])
def test_the_sample_comes_out_as_from_sacremoses(language):
    lines = list(read_lines(SAMPLE / f"dev.{language}"))
    assert list(map(MosesTokenizer(language).tokenize, lines)) == list(map(library(language).tokenize, lines))


@pytest.mark.parametrize("language", ["en", "fr"])
def test_europarl_comes_out_as_from_sacremoses(language):
    lines = [line for line in read_lines(shared(f"data/europarl/dev.{language}")) if "www" not in line][:500]
    assert list(map(MosesTokenizer(language).tokenize, lines)) == list(map(library(language).tokenize, lines))


@pytest.mark.parametrize("line, tokens", [
    ("नमस्ते दुनिया", "नमस्ते दुनिया"),
    ("น้ำดื่ม", "น้ำดื่ม"),
    ("un cafe\u0301 noir", "un cafe\u0301 noir"),
    ("می\u200cباشد.", "می\u200cباشد ."),
    ("a =\u0338b", "a =\u0338 b"),
    ("hi👩\u200d👩\u200d👧🇩🇪👍🏽", "hi 👩\u200d👩\u200d👧 🇩🇪 👍🏽"),
    ("DOTMULTI and DOTDOTMULTI...", "DOTMULTI and DOTDOTMULTI ..."),
    ("good \ufeffday", "good day"),
    ("10\u00a0000 km\u00a0!", "10\u00a0000 km !"),
    ("See https://example.org/a_b?x=1&y=2 or ann@example.org.",
     "See https://example.org/a_b?x=1&y=2 or ann@example.org ."),
    ("(www.example.org/a_(b)).", "( www.example.org/a_(b) ) ."),
    ("%s, %(n)d, %1$@, {a}, {{b}}, ${c}: 20%ige", "%s , %(n)d , %1$@ , {a} , {{b}} , ${c} : 20 % ige"),
    ('<a href="x?y">go</a>!', '<a href="x?y"> go </a> !'),
    ("我有4个コーヒー。", "我 有 4 个 コーヒー 。"),
])
def test_what_stays_whole(line, tokens):
    assert ENGLISH.tokenize_line(line) == tokens


@pytest.mark.parametrize("language, line", [
    ("en", "See https://example.org/a_b?x=1&y=2 or ann@example.org."),
    ("en", "Pay 1,234.50 to <b>{name}</b> by 10:30, ref %s"),
    ("en", 'Go <a href="x y">there</a> ({{ user }}) &amp; left ||| right'),
    ("en", "“It’s the boys' $5,” he said, \"isn't it?\""),
    ("EN_gb", "Don't."),
    ("de", "„Geht's?“, fragte sie (für 5 €). »Ja.«"),
    ("fr", "« L'été, c’est quand ? » demanda-t-il : 5 %."),
    ("cs", "„Je-li to 3,5 %,“ řekl."),
    ("es", "¿Qué? ¡Sí!"),
    ("ar", "قال، «هل أنت هنا؟»"),
    ("hi", "वह यहाँ है।"),
    ("ja", "「4か月のマウス」とNHKは言った。"),
])
def test_round_trip(language, line):
    tokenizer = MosesTokenizer(language)
    assert tokenizer.detokenize(tokenizer.tokenize(line)) == line


@given(st.text(st.characters(exclude_characters="\ufeff", exclude_categories=["Cs"]) | st.sampled_from(" .'&;<>a1{}%")))
def test_no_character_is_lost_and_each_token_knows_its_span(line):
    tokenizer = MosesTokenizer("en")
    tokens = tokenizer.tokenize(line)
    assert [line[start:end] for start, end in tokenizer.spans(line)] == list(map(unescape, tokens))
    assert "".join(tokenizer.detokenize(tokens).split()) == "".join(line.split())


def test_spans_survive_a_tokeniser_that_rewrites():
    line = "“Größe” İst  gut"
    spans = locate(['"', "grösse", '"', "ist", "<new>", "gut"], line)
    assert [line[start:end] for start, end in spans] == ["“", "Größe", "”", "İst", "", "gut"]


@pytest.mark.parametrize("name, share", [
    ("eng_Latn", 0.9), ("deu_Latn", 0.9), ("ces_Latn", 0.9), ("arb_Arab", 0.8), ("hin_Deva", 0.8), ("pes_Arab", 0.8),
    ("tha_Thai", 0.8), ("jpn_Jpan", 0.8), ("zho_Hans", 0.5),
])
def test_flores_comes_back(name, share):
    tokenizer, lines = MosesTokenizer(name), list(read_lines(shared(f"data/flores/devtest.{name}")))
    back = [tokenizer.detokenize(tokenizer.tokenize(line)) for line in lines]
    assert ["".join(line.split()) for line in back] == ["".join(line.split()) for line in lines]
    assert sum(map(str.__eq__, back, lines)) >= share * len(lines)


def test_only_a_line_feed_ends_a_line_in_any_locale():
    text = "\ufeffgood day\tguten Tag\r\ngood day\tguten Tag\n\none\ftwo\nthree\x85four\nfive\u2028six Grüße\n"
    assert run("tokenize", "-l", "en", stdin=text, env=ASCII_LOCALE).lines == [
        "good day guten Tag", "good day guten Tag", "", "one two", "three four", "five six Grüße",
    ]


def test_flags():
    assert run("tokenize", "-l", "EN", stdin="It's A|B\n").stdout == "It &apos;s A &#124; B\n"
    assert run("tokenize", "-l", "en", "--lowercase", "--no-escape", stdin="It's A\n").stdout == "it 's a\n"
    assert shell("tokenize -l en --no-escape | detokenize -l en --no-escape", stdin="a &lt; b\n").stdout == "a &lt; b\n"


def test_plain_sentences_do_not_import_the_library():
    script = ("import sys; from mtkit.text.tokenizer import MosesTokenizer;"
              "print(MosesTokenizer('en').tokenize_line('Yes, Mr. Li runs.'),"
              "{'sacremoses', 'numpy'} & set(sys.modules))")
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Yes , Mr. Li runs . set()\n"
