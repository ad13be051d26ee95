"""prepare-text, and what a system that was trained on its output is shown."""

import re
from collections import Counter
from itertools import product

import pytest

from mtkit import Translator
from mtkit.decoding.protocol import Capabilities
from mtkit.system.directory import read_system
from mtkit.system.training.corpus import CorpusPreparer
from mtkit.system.training.pairs import PairPreparer
from mtkit.system.training.preparation import read_preparation
from mtkit.workflow.adaptation.job import Texts
from mtkit.workflow.adaptation.text import prepared_like
from tests.support import SAMPLE, refusal, run, write
from tests.system.stand_in_models import Scripted, WordForWord

LANGUAGES = ["--src", "en", "--tgt", "de"]
STAND_IN = re.compile(r"[NP]XQ[A-H]")

PAIRS = [
    ("• It’s a \ufb01sh. 🐟", "• Es ist ein Fisch. 🐟", "It's a fish.", "Es ist ein Fisch."),
    ("Save “%1$@” on %2$@?", "Auf %2$@ „%1$@“ sichern?", "Save PXQA on PXQB?", "Auf PXQB PXQA sichern?"),
    ("%s has %d dogs", "%2$d Hunde hat %1$s", "PXQA has NXQA dogs", "NXQA Hunde hat PXQA"),
    ("Error: %s", "Fehler: %s", "Error", "Fehler"),
    ("Changed %s", "Geändert: %s", "Changed PXQA", "Geändert: PXQA"),
    ("Pay $1,250.50 for 3", "Zahle 1.250,50 $ für 3", "Pay NXQA for 3", "Zahle NXQA für 3"),
    ("Only 50% of 70", "Nur 50 Prozent von siebzig", "Only NXQA% of 70", "Nur NXQA Prozent von siebzig"),
    ("_Open a <b>%s</b> search", "Eine %s-Suche ö_ffnen", "Open a PXQA search", "Eine PXQA -Suche öffnen"),
    ("the game", "das (ganze) „Spiel“", "the game", 'das (ganze) "Spiel"'),
    ("We agree--for now", "Wir nicken -- vorerst", "We agree - for now", "Wir nicken - vorerst"),
    ("(NL) We agree", "(EN) Wir stimmen zu", "We agree", "Wir stimmen zu"),
    ("We wrote. - We agree", "Wir schrieben. - (EN) Wir nicken", "We wrote. - We agree", "Wir schrieben. - Wir nicken"),
    ("3 file(s)", "3 Datei(en)", "3 files", "3 Dateien"),
    ("the customers", "die Kund*innen", "the customers", "die Kund*innen"),
    ("", "", "", ""),
]


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    result = run(
        "prepare-text", SAMPLE / "train.en", SAMPLE / "train.de", *LANGUAGES, "--plant", "--save", folder / "saved"
    )
    return folder / "saved", [line.split("\t") for line in result.lines]


def test_pairs_look_as_the_input_of_translate_will():
    text = "".join(f"{source}\t{target}\n" for source, target, _, _ in PAIRS) + "we open\twir öffnen\n"
    assert run("prepare-text", *LANGUAGES, stdin=text).lines[:-1] == [
        f"{source}\t{target}" for _, _, source, target in PAIRS
    ]


def test_translate_shows_the_model_just_what_training_did(trained, prepared, tmp_path):
    run("build-system", trained / "model", *LANGUAGES, "--preparation", prepared[0], "--output", tmp_path / "system")
    decoder, pairs = WordForWord(), [PAIRS[index] for index in (0, 1, 2, 3, 4, 5, 7)]
    Translator(tmp_path / "system", decoder=decoder).translate([source for source, *_ in pairs])
    expected = run("tokenize", "-l", "en", stdin="\n".join(pair[2] for pair in pairs)).lines
    assert [" ".join(request.tokens) for request in decoder.requests] == expected


@pytest.mark.parametrize("source, written, expected", [
    ("Paid £3.8 billion", "Zahlte:0 NXQA:1 Milliarden:2 Dollar:2", "Zahlte 3,8 Milliarden £"),
    ("Paid $3.8 billion", "Zahlte:0 NXQA:1 Milliarden:2 Dollar:2", "Zahlte 3,8 Milliarden Dollar"),
    ("Paid $3.8 billion", "Zahlte:0 NXQA:1 Milliarden:2", "Zahlte $3,8 Milliarden"),
    ("Paid $30", "Zahlte:0 NXQA:1 Euro:1", "Zahlte 30 $"),
    ("Paid $30 euro fees", "Zahlte:0 NXQA:1 Euro:2 Gebühren:3", "Zahlte $30 Euro Gebühren"),
    ("Paid €1.2k", "Zahlte:0 NXQA:1", "Zahlte €1,2k"),
])
def test_a_model_adds_no_currency_to_a_hidden_amount(trained, prepared, tmp_path, source, written, expected):
    run("build-system", trained / "model", *LANGUAGES, "--preparation", prepared[0], "--output", tmp_path / "system")
    assert Translator(tmp_path / "system", decoder=Scripted(written)).translate([source]) == [expected]


def test_stand_ins_are_planted_for_a_word_and_its_translation(prepared):
    raw = list(zip(*((SAMPLE / f"train.{side}").read_text().splitlines() for side in ("en", "de")), strict=True))
    pairs = prepared[1]
    assert all(sorted(STAND_IN.findall(source)) == sorted(STAND_IN.findall(target)) for source, target in pairs)
    counts = Counter(word for source, _ in pairs for word in STAND_IN.findall(source))
    assert len(counts) == 16 and min(counts.values()) >= 10
    # Where the dog has given way to a stand-in, so has the Hund.
    taken = [
        ("Hund" in before[1], "Hund" in after[1])
        for before, after in zip(raw, pairs, strict=False)
        if " dog" in before[0] and " dog" not in after[0]
    ]
    assert taken and all(had and not has for had, has in taken)
    assert 0 < len(pairs) - len(raw) <= 0.04 * len(raw) and all(
        len(source.split()) <= 3 for source, _ in pairs[len(raw) :]
    )


def test_the_target_keeps_the_apostrophe_of_its_corpus(trained, tmp_path):
    result = run("prepare-text", "--src", "en", "--tgt", "fr", "--save", tmp_path / "saved", stdin="the man\tl’homme\n")
    run(
        "build-system",
        trained / "model",
        "--src",
        "en",
        "--tgt",
        "fr",
        "--preparation",
        tmp_path / "saved",
        "--output",
        tmp_path / "system",
    )
    assert result.stdout == "the man\tl'homme\n"
    assert Translator(tmp_path / "system", decoder=Scripted("l&apos;:0 homme:1")).translate(["the man"]) == ["l’homme"]
    assert "not a record" in refusal(
        "build-system",
        trained / "model",
        *LANGUAGES,
        "--output",
        tmp_path / "other",
        "--preparation",
        write(tmp_path / "wrong", "format_version = 1\n"),
    )


class Network(WordForWord):
    capabilities = Capabilities(constraints="costly", links="exact")


def test_a_network_is_not_forced_and_does_not_see_a_word_that_a_term_replaces(trained, prepared, tmp_path):
    run("build-system", trained / "model", *LANGUAGES, "--preparation", prepared[0], "--output", tmp_path / "system")
    decoder = Network()
    translator = Translator(tmp_path / "system", decoder=decoder)
    assert translator.translate(["%s sees 2 and 1,250"]) == ["%s sieht 2 und 1.250"]
    assert [(request.tokens, request.constraints) for request in decoder.requests] == [
        (["PXQA", "sees", "2", "and", "NXQA"], [])
    ]
    assert translator.translate(["a dog sees a cat"], [[("dog", "Köter"), ("cat", "Katze")]]) == [
        "ein Köter sieht ein Katze"
    ]
    assert (
        decoder.requests[-1].tokens == ["a", "PXQA", "sees", "a", "cat"] and len(decoder.requests[-1].constraints) == 1
    )


def test_the_short_cut_for_prose_gives_what_the_readers_give(monkeypatch):
    pairs = list(zip(*((SAMPLE / f"train.{side}").read_text().splitlines() for side in ("en", "de")), strict=True))
    styles = [str, str.title, str.upper, lambda line: line.replace(" is ", " ISN’T ").replace(" a ", " – the EU ; a "),
              lambda line: line.replace(" the ", " THE Xanadu-like ").replace(".", " ?"), lambda line: f"“{line}”"]
    varied = [(style(source), styles[number % 2 * 3](target))
              for number, (source, target) in enumerate(pairs[:150]) for style in styles]
    quick = list(CorpusPreparer(pairs, "en", "de").pairs(varied, is_training=True))
    monkeypatch.setattr(PairPreparer, "_as_prose", lambda *_: None)
    assert quick == list(CorpusPreparer(pairs, "en", "de").pairs(varied, is_training=True))


def pairs_with_copied(*names):
    """Each name is copied once, and is otherwise part of a compound. The other words are enough to tell names by."""
    pairs = [(f"a {word}", f"ein {word}") for word in map("".join, product("bdfgklmnprstv", repeat=3))]
    for name in names:
        pairs += [(f"a dog sees {name}", f"ein Hund sieht {name}"), *[(f"a {name} dog", f"ein {name}-Hund")] * 3]
    return pairs


def test_adapting_keeps_the_copied_names_that_the_new_pairs_do_not_translate(trained, tmp_path):
    old = "\n".join(map("\t".join, pairs_with_copied("Zorba", "Munich")))
    run("prepare-text", *LANGUAGES, "--save", tmp_path / "saved", stdin=old)
    assert {*read_preparation(tmp_path / "saved").copied_names} == {"Zorba", "Munich"}
    run("build-system", trained / "model", *LANGUAGES, "--preparation", tmp_path / "saved",
        "--output", tmp_path / "old")
    new = [*pairs_with_copied("Quixo"), ("a dog sees Munich", "ein Hund sieht München")]
    _, steps = prepared_like(read_system(tmp_path / "old"), Texts(new, [], []), None, tmp_path)
    assert {*read_preparation(steps.preparation).copied_names} == {"Zorba", "Quixo"}


def test_a_name_is_copied_though_training_showed_it_only_inside_a_compound(trained, tmp_path):
    pairs = [*pairs_with_copied("Zorba"), *[("a dog sees Munich", "ein Hund sieht München")] * 3]
    rows = run("prepare-text", *LANGUAGES, "--save", tmp_path / "saved", stdin="\n".join(map("\t".join, pairs))).lines
    assert {"a dog sees PXQA\tein Hund sieht PXQA", "a Zorba dog\tein Zorba-Hund"} < set(rows)
    spellings = run("learn-truecase", stdin="\n".join(row.partition("\t")[0] for row in rows)).stdout
    run("build-system", trained / "model", *LANGUAGES, "--preparation", tmp_path / "saved",
        "--truecase", write(tmp_path / "spellings", spellings), "--output", tmp_path / "system")
    translator = Translator(tmp_path / "system", decoder=(decoder := WordForWord()))
    assert translator.translate(["a man sees Zorba and Munich"]) == ["ein Mann sieht Zorba und Munich"]
    assert decoder.requests[0].tokens == ["a", "man", "sees", "PXQA", "and", "Munich"]
