import numpy as np
import openpyxl
import pytest

from mtkit.corpus import misalignment
from mtkit.corpus.cleaning import make_pair, reasons_to_drop
from mtkit.corpus.language_checks import untranslated, wrong_language
from tests.corpus.noisy_texts import lines_of, sample_sides, with_bad_pairs
from tests.support import refusal, run, shared, shell, write

STRICT = ("--strict", "--src", "en", "--tgt", "de", "--threads", 1)


def as_text(pairs):
    return "".join(f"{source}\t{target}\n" for source, target in pairs)


def shares_dropped(pairs, bad, kept_lines):
    kept = set(kept_lines)
    dropped = np.array([f"{source}\t{target}" not in kept for source, target in pairs])
    is_bad = np.isin(np.arange(len(pairs)), list(bad))
    return dropped[is_bad].mean(), dropped[~is_bad].mean()


def test_each_pair_is_kept_or_rejected_with_its_reason(tmp_path):
    rows = [
        ("a b", "x y", None),
        ("a  b", "x y", "repeating an earlier pair"),
        ("a", " ", "with an empty side"),
        ("a b c d e f", "x y z", "over 5 tokens"),
        ("a b c d", "x", "with a length ratio over 3"),
        ("10\xa0km \xa0 away", "x", None),
        ("home | ||| news", "<s> x", None),
        ("I have a red cat", "我有一只红猫。", None),
        ("I have a red cat", "我 有 一 只 红 猫 。", None),
        ("I have a red cat", "ฉันมีแมวสีแดง", None),
        ("a b c", "ฉันมีแมวสีแดงและน้องสาวของฉันมีสุนัขสีดำ", "over 5 tokens"),
    ]
    limits = ("--max-length", 5, "--max-ratio", 3)
    result = run("clean-corpus", *limits, "--rejected", tmp_path / "out", stdin=as_text(row[:2] for row in rows))
    assert result.lines == ["\t".join(row[:2]) for row in rows if not row[2]]
    assert lines_of(tmp_path / "out") == ["\t".join(row) for row in rows if row[2]]
    assert "kept 6 of 11 pairs; dropped 1 with an empty side, 2 over 5 tokens" in result.stderr


@pytest.mark.parametrize("name", ["zho_Hans", "jpn_Jpan", "tha_Thai"])
def test_ordinary_sentences_without_spaces_are_kept_however_they_are_cut(name):
    english, text = (shared(f"data/flores/devtest.{each}") for each in ("eng_Latn", name))
    for cut in ("cat", f"tokenize -l {name}", f"tokenize -l {name} --tokenizer icu"):
        assert len(shell(f"{cut} < '{text}' | paste '{english}' - | clean-corpus").lines) == 200


def test_duplicates_can_stay():
    assert run("clean-corpus", "--keep-duplicates", stdin="a ||| b\na ||| b\n").lines == ["a\tb"] * 2


def test_unequal_files_leave_no_output(tmp_path):
    write(tmp_path / "a", "a b c d\ne f g h\n"), write(tmp_path / "b", "a b c d\n")
    message = refusal("clean-corpus", "a", "b", "--output", "out", "--rejected", "bad", cwd=tmp_path)
    assert "a has 2 lines but b has 1 line" in message and sorted(path.name for path in tmp_path.iterdir()) == [
        "a",
        "b",
    ]


def test_exclude_matches_either_side_however_it_was_tokenised(tmp_path):
    raw, pairs = (
        write(tmp_path / "test.en", "Don't stop, Zoe\u0308!\r\n\r\n"),
        write(tmp_path / "dev.tsv", "one\teins\n"),
    )
    corpus = "don &apos;t stop , zoë !\thalt\nsingle\tEins.\ndon't stop\tweiter\n?\t?\n"
    assert run("clean-corpus", "--exclude", raw, "--exclude", pairs, stdin=corpus).lines == [
        "don't stop\tweiter",
        "?\t?",
    ]


WITH_A_TEST_PAIR = "Oui, déjà.\tJa, schon.\nOui\tJa\n"


@pytest.mark.parametrize("name, content", [
    ("test.csv", 'fr,de\r\n"Oui, déjà.","Doch, doch."\r\n'),
    ("test.csv", "fr;de\r\nOui, déjà.;Doch, doch.\r\n"),
    ("test.csv", 'fr\r\n"Oui, déjà."\r\n'),
    ("test.fr", "Oui, déjà.\nOui, merci.\n"),
    ("test.jsonl", '{"fr": ["Oui, d\\u00e9j\\u00e0.", "Si."], "de": "Doch."}\n'),
    ("test.po", 'msgid ""\n"Oui, "\n"déjà."\nmsgstr "Doch."\n'),
    ("test.tmx", '<tmx><tu><tuv lang="it"><seg>Sì.</seg></tuv><tuv lang="fr"><seg>Oui, déjà.</seg></tuv>'
                 '<tuv lang="de"><seg>Doch.</seg></tuv></tu></tmx>'),
])
def test_exclude_reads_a_test_set_in_any_format(tmp_path, name, content):
    flags = "--exclude", write(tmp_path / name, content), "--src", "fr", "--tgt", "de"
    assert run("clean-corpus", *flags, stdin=WITH_A_TEST_PAIR).lines == ["Oui\tJa"]


def test_exclude_reads_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Oui, déjà.", "Doch."])
    book.save(tmp_path / "test.xlsx")
    assert run("clean-corpus", "--exclude", tmp_path / "test.xlsx", stdin=WITH_A_TEST_PAIR).lines == ["Oui\tJa"]


def test_bad_usage(tmp_path):
    assert "give --src and --tgt" in run("clean-corpus", "--strict", status=2).stderr
    corpus = write(tmp_path / "corpus", "a\tb\n")
    assert "overwrite the input" in run("clean-corpus", corpus, "--rejected", corpus, status=2).stderr


@pytest.mark.parametrize(("source", "target", "reason"), [
    ("The train leaves at noon.", "Der Zug fährt mittags ab.", None),
    ("Stop!", "Halt!", None),
    ('Open <a href="https://example.org/my/page">it</a>', '<a href="https://example.org/my/page">Öffnen</a>', None),
    ("The train leaves at noon.", "the train leaves at noon", "untranslated"),
    ("12.5", "12,5", "untranslated"),
    ("The train leaves at noon.", "Le train part à midi, mais il est en retard.", "with the target not in de-AT"),
    ("Поезд отправляется в полдень.", "Der Zug fährt mittags ab.", "with the source not in eng"),
])
def test_language_checks(source, target, reason):
    checks = [untranslated(), *wrong_language("eng", "de-AT")]
    assert reasons_to_drop([make_pair(source, target)], checks) == [reason]


def test_what_cannot_be_checked_is_said(capsys):
    assert [check.reason for check in wrong_language("nb", "tlh")] == ["with the source not in nb"]
    sources, targets = sample_sides(0, 600)
    assert misalignment.misaligned(list(map(make_pair, sources[:50], targets)), 1) is None
    assert misalignment.misaligned(list(map(make_pair, sources, targets[1:])), 1) is None
    unknown, too_few, slipped = (line for line in capsys.readouterr().err.splitlines() if "warning" in line)
    assert "does not know 'tlh'" in unknown and "over 200 pairs" in too_few and "run align-sentences" in slipped


def test_the_threshold_follows_the_share_of_mismatches():
    random = np.random.default_rng(1)
    good, mismatched = random.normal(10, 2, 5000), random.normal(-10, 2, (2, 1000))
    assert misalignment.best_threshold(good, mismatched[0]) < good.min()
    assert -5 < misalignment.best_threshold(np.concatenate([good, mismatched[1]]), mismatched[0]) < 5


def test_the_sample_is_bounded_and_drawn_from_everywhere(monkeypatch):
    monkeypatch.setattr(misalignment, "MOST_PAIRS", 200)
    sample = misalignment.Sample(seed=1)
    sample.extend(range(10_000))
    drawn = sample.in_order()
    assert len(drawn) == 200 and drawn == sorted(drawn) and 4000 < np.median(drawn) < 6000


def test_strict_on_the_sample(tmp_path):
    pairs, bad = with_bad_pairs(*sample_sides())
    result = run("clean-corpus", *STRICT, "--rejected", tmp_path / "out", stdin=as_text(pairs))
    caught, lost = shares_dropped(pairs, bad, result.lines)
    assert caught >= 0.9 and lost <= 0.03
    rejected = lines_of(tmp_path / "out")
    assert len(rejected) + len(result.lines) == len(pairs)
    assert {"misaligned", "untranslated"} <= {line.split("\t")[2] for line in rejected}


def test_strict_on_multi30k():
    pairs, bad = with_bad_pairs(
        *(lines_of(shared(f"data/multi30k/raw/train.{side}"), 0, 3000) for side in ("en", "de"))
    )
    caught, lost = shares_dropped(pairs, bad, run("clean-corpus", *STRICT, stdin=as_text(pairs)).lines)
    assert caught >= 0.9 and lost <= 0.03


@pytest.mark.parametrize("name, content", [
    ("my pairs.csv", 'en,de\n"Yes, a dog.","Ja, ein Hund."\n'),
    ("wide.CSV", "en\tde\tnote\nYes, a dog.\tJa, ein Hund.\t\n"),
    ("de.po", 'msgid "Yes, a dog."\nmsgstr "Ja, ein Hund."\n'),
    ("memory.tmx", '<tmx><body><tu><tuv xml:lang="en"><seg>Yes, a dog.</seg></tuv>'
                   '<tuv xml:lang="de"><seg>Ja, ein Hund.</seg></tuv></tu></body></tmx>'.encode("utf-16")),
], ids=["csv", "columns", "po", "utf-16"])
def test_another_format_is_refused_with_the_command_that_reads_it(tmp_path, name, content):
    write(tmp_path / name, content)
    advice = refusal("clean-corpus", name, cwd=tmp_path).partition("first run: ")[2].strip()
    script = advice.replace("LANG", "en", 1).replace("LANG", "de") + " | clean-corpus"
    assert shell(script, cwd=tmp_path).lines == ["Yes, a dog.\tJa, ein Hund."]


def test_other_formats_point_to_import_corpus_however_they_are_given(tmp_path):
    assert "import-corpus" in refusal("clean-corpus", stdin="en,de\ndog,Hund\n")
    sides = write(tmp_path / "en.json", '{"a": "dog"}\n'), write(tmp_path / "de.json", '{"a": "Hund"}\n')
    assert "import-corpus" in run("clean-corpus", *sides).stderr
    assert run("clean-corpus", write(tmp_path / "tabs.csv", "dog\tHund\n")).lines == ["dog\tHund"]
