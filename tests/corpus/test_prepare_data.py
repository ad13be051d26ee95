import gzip

import pytest

from mtkit.corpus import holding_out
from tests.support import SAMPLE, refusal, run, write

PAIRS = [(f"sentence {number}", f"Satz {number}") for number in range(200)]


def write_prefix(prefix, pairs):
    for language, lines in zip(("en", "de"), zip(*pairs, strict=True), strict=True):
        write(prefix.with_name(f"{prefix.name}.{language}"), "".join(f"{line}\n" for line in lines))
    return prefix


def arguments(*data):
    return ["prepare-data", "--src", "en", "--tgt", "de", *data, "--output", "out"]


def prepared(folder, name):
    sides = [(folder / "out" / f"{name}.{side}").read_bytes().decode().split("\n")[:-1] for side in ("src", "tgt")]
    return list(zip(*sides, strict=True))


def test_every_form_of_data_is_joined_in_order(tmp_path):
    write_prefix(tmp_path / "one", PAIRS[:1])
    write(tmp_path / "two.en.gz", gzip.compress(b"sentence 1\n"))
    write(tmp_path / "two.de", "\ufeffSatz 1\r\n")
    write(tmp_path / "three.tsv.gz", gzip.compress(b"sentence 2\tSatz 2"))
    write(tmp_path / "four", "sentence 3 ||| Satz 3\n")
    write(tmp_path / "dev", "a\tb\n\nc\td\n")
    write(tmp_path / "test", "e\tf\n")
    train = [f"--train={name}" for name in ("one", "two.", "three.tsv.gz", "four")]
    result = run(*arguments(*train, "--dev", "dev", "--test", "test", "--mono", "two.de"), cwd=tmp_path)
    assert prepared(tmp_path, "train") == PAIRS[:4]
    assert prepared(tmp_path, "dev") == [("a", "b"), ("", ""), ("c", "d")]
    assert (tmp_path / "out/mono.tgt").read_bytes() == b"Satz 1\n"
    assert "warning" not in result.stderr


def sample_pairs(count):
    sides = [(SAMPLE / f"train.{language}").read_text().splitlines()[:count] for language in ("en", "de")]
    return list(zip(*sides, strict=True))


@pytest.mark.parametrize(("flag", "header"), [("--train", ""), ("--train", "Source\tTarget\n"), ("--dev", "")])
def test_data_that_is_the_wrong_way_round_is_named(tmp_path, flag, header):
    write_prefix(tmp_path / "right", PAIRS)
    write(tmp_path / "wrong.tsv", header + "".join(f"{german}\t{english}\n" for english, german in sample_pairs(30)))
    result = run(*arguments("--train", "right", flag, "wrong.tsv"), cwd=tmp_path, status=1)
    assert "wrong.tsv: the sides are the wrong way round" in result.stderr and not (tmp_path / "out").exists()


def test_some_reversed_pairs_among_right_ones_are_left_to_cleaning(tmp_path):
    write_prefix(tmp_path / "all", [pair if number % 2 else pair[::-1] for number, pair in enumerate(sample_pairs(60))])
    run(*arguments("--train", "all"), cwd=tmp_path)
    assert sum(len(prepared(tmp_path, name)) for name in ("train", "dev", "test")) == 60


def test_held_out_sets_share_no_source_sentence_with_training(tmp_path):
    variants = [(source.upper().replace(" ", "  "), f"{target}!") for source, target in PAIRS]
    write_prefix(tmp_path / "all", [*PAIRS, ("", "leer"), *variants])
    run(*arguments("--train", "all"), cwd=tmp_path)
    train, dev, test = (prepared(tmp_path, name) for name in ("train", "dev", "test"))
    numbers = [{source.split()[1] for source, _ in pairs if source} for pairs in (train, dev, test)]
    assert [len(found) for found in numbers] == [180, 10, 10] and len(set.union(*numbers)) == 200
    assert len(train) == 361 and set(dev + test) < set(PAIRS)


def test_holding_out_in_bounded_memory_chooses_the_smallest_keys(monkeypatch):
    monkeypatch.setattr(holding_out, "MOST_PAIRS", 2)
    by_key = sorted(PAIRS, key=lambda pair: holding_out.sentence_key(pair[0]))
    first, second = holding_out.hold_out(PAIRS + PAIRS, 2)
    assert (set(first), set(second)) == (set(by_key[:2]), set(by_key[2:4]))


def test_dev_and_test_sentences_leave_the_training_data_and_are_counted(tmp_path):
    disguised = [("<b>Sentence</b> 47.", "anders"), ("other", "SATZ  48 !"), ("sentence 60", "Satz 60")]
    write_prefix(tmp_path / "train", PAIRS[:47] + disguised)
    write_prefix(tmp_path / "dev", PAIRS[59:70])
    write_prefix(tmp_path / "test", PAIRS[47:60])
    write(tmp_path / "mono", "Satz 50.\nnoch ein Satz\n")
    data = ["--train=train", "--dev=dev", "--test=test", "--mono=mono"]
    result = run(*arguments(*data), cwd=tmp_path)
    assert prepared(tmp_path, "train") == PAIRS[:47] and (tmp_path / "out/mono.tgt").read_text() == "noch ein Satz\n"
    assert "removed 3 pairs from the training data, which held 1 of the 13 test sources, 1 of the 11" in result.stderr
    assert "removed 1 line from the monolingual text, which held 1 of the 13 test references" in result.stderr
    assert "1 of the 13 test sources are also in the dev set" in result.stderr
    result = run(*arguments(*data, "--keep-overlap"), cwd=tmp_path)
    assert prepared(tmp_path, "train") == PAIRS[:47] + disguised and "also in the training data" in result.stderr


def test_a_new_test_set_rewrites_the_training_data_only_if_other_pairs_leave(tmp_path):
    def written_for(test):
        write_prefix(tmp_path / "test", test)
        run(*arguments("--train=train", "--test=test"), cwd=tmp_path)
        return (tmp_path / "out/train.src").stat().st_ino

    write_prefix(tmp_path / "train", PAIRS[:50])
    assert written_for(PAIRS[48:60]) == written_for(PAIRS[48:70]) != written_for(PAIRS[40:70])


def test_a_run_with_nothing_left_is_refused(tmp_path):
    write_prefix(tmp_path / "all", PAIRS)
    for sets in ["--dev=all", "--test=all"], ["--test=all"]:
        assert "none is left to train on" in refusal(*arguments("--train=all", *sets), cwd=tmp_path)


@pytest.mark.parametrize(("files", "data", "message"), [
    ({"c.en": "a\nb\n", "c.de": "a\n"}, "c", "c.en has 2 lines but c.de has 1 line"),
    ({"c.en": "a\nb\n", "c.de": b"a\n\xfc\n"}, "c", "c.de, line 2"),
    ({"c.en": "a\n"}, "c", "found no c.de"),
    ({"c.en": "a\n", "c.de": "a\n"}, "c.en", "give their prefix, c"),
    ({"c": "a\tb\nc\td\n"}, "c", "too little training data"),
])
def test_bad_data_is_refused_and_nothing_is_written(tmp_path, files, data, message):
    for name, content in files.items():
        write(tmp_path / name, content)
    assert message in refusal(*arguments("--train", data), cwd=tmp_path)
    assert not list(tmp_path.glob("out/*"))


def test_inputs_are_never_overwritten(tmp_path):
    (tmp_path / "out").mkdir()
    write(tmp_path / "out/mono.tgt", "text\r\n")
    assert "is an input" in refusal(*arguments("--mono", "out/mono.tgt"), cwd=tmp_path)
