import math
import random
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtkit.decoding.options import SearchSettings
from mtkit.decoding.protocol import Constraint, Request
from mtkit.formats.links import format_links, parse_links
from mtkit.statistical.operations.jumps import NAMES
from mtkit.statistical.operations.sequences import operations, parse_cept
from mtkit.streams import UserError
from tests.decoding.searchers import searcher
from tests.lm.backoff_oracle import log10_probability, random_ngrams, write_arpa
from tests.statistical.phrase.toy_models import SOURCE_WORDS, TARGET_WORDS, ToyModel, assert_n_best, links_of
from tests.support import run, write


@st.composite
def aligned_pairs(draw):
    source, target = (draw(st.lists(st.sampled_from(words), min_size=1, max_size=9)) for words in ("abcd", "awxy"))
    links = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    return source, target, sorted(draw(st.sets(links, min_size=1, max_size=9)))


@pytest.mark.parametrize(("source", "target", "links", "expected"), [
    ("er hat ein Buch gelesen .", "he has read a book .", "0-0 1-1 4-2 2-3 3-4 5-5",
     "er||he hat||has gap gelesen||read back1 ein||a Buch||book forward .||."),
    ("ja er macht es auf", "he opens it up now", "1-0 2-1 4-1 4-3 3-2",
     "ja|| er||he macht|auf||opens|up gap continue back1 es||it ||now"),
    ("a b c d e", "B D A C E", "1-0 3-1 0-2 2-3 4-4",
     "gap b||B gap d||D back2 a||A forward back1 c||C forward e||E"),
    ("a b c d", "D B C A", "3-0 1-1 2-2 0-3", "gap d||D back1 gap b||B c||C back1 a||A"),
    ("a b c", "C A B", "2-0 0-1 1-2", "gap c||C back1 a||A b||B"),
    ("a b c d", "C A D B", "2-0 0-1 3-2 1-3", "gap c||C back1 a||A gap forward d||D back1 b||B"),
])
def test_worked_examples(source, target, links, expected):
    assert operations(source.split(), target.split(), parse_links(links, "")) == expected.split()


@given(aligned_pairs())
def test_the_operations_spell_out_the_source_again(pair):
    """As in the paper, a head writes on a tape, and each gap is a mark that a jump back returns to and removes."""
    tape, head, waiting, written = [], 0, [], []
    for operation in operations(*pair):
        if operation == "forward":
            head = len(tape)
        elif operation.startswith("back"):
            del tape[head := [place for place, word in enumerate(tape) if word is None][-int(operation[4:])]]
        else:
            if cept := parse_cept(operation):
                waiting, written = cept[0] + waiting, written + cept[1]
            if operation == "gap" or not cept or cept[0]:
                tape.insert(head, None if operation == "gap" else waiting.pop(0))
                head += 1
    assert tape == pair[0] and sorted(written) == sorted(pair[1])


def with_operations(folder, ngrams, features="path=operations"):
    write_arpa(folder / "operations", ngrams)
    ini = (folder / "moses.ini").read_text()
    write(folder / "moses.ini", ini.replace("[weight]", f"OperationSequence {features}\n[weight]"))
    return searcher(folder / "moses.ini", SearchSettings(beam=5000, threads=1))


@settings(max_examples=40)
@given(pair=aligned_pairs(), seed=st.integers(0, 100), has_classes=st.booleans())
def test_a_phrase_pair_scores_as_it_would_in_training(tmp_path_factory, pair, seed, has_classes):
    folder, (source, target, links) = tmp_path_factory.mktemp("model"), pair
    write(folder / "phrases", f"{' '.join(source)} ||| {' '.join(target)} ||| 1 ||| {format_links(links)}\n")
    write(folder / "moses.ini", "[feature]\nPhraseDictionaryMemory name=TM path=phrases\n[weight]\nTM= 1\nOS= 1\n")
    maps = [dict(zip("abcd", "1122", strict=True)), dict(zip("awxy", "3445", strict=True))]
    for name, classes in zip(("from", "to"), maps, strict=True):
        write(folder / name, "".join(f"{word}\t{number}\n" for word, number in classes.items()))
    sides = [[maps[side][word] if has_classes else word for word in pair[side]] for side in (0, 1)]
    sequence = operations(*sides, links, rare={"a"})
    ngrams = random_ngrams(random.Random(seed), sorted({*sequence, *NAMES[1:], "b||w"}), 3)
    class_files = " source-classes=from classes=to" * has_classes
    decoder = with_operations(folder, ngrams, f"name=OS path=operations{class_files}")
    (best,) = decoder.decode([Request(source, 0)], 1)[0]
    assert best.features["OS"][0] == pytest.approx(math.log(10) * log10_probability(ngrams, sequence), abs=1e-3)


@dataclass
class ToyWithOperations(ToyModel):
    ngrams: dict = None

    def _score(self, words, derivation, target):
        links = links_of(derivation)
        of_operations = log10_probability(self.ngrams, operations(words, target, links, rare=SOURCE_WORDS))
        return super()._score(words, derivation, target) + 0.7 * math.log(10) * of_operations


def toy_with_operations(folder, seed):
    model = ToyWithOperations.draw(seed)
    cepts = [f"{source}||{target}" for source in SOURCE_WORDS for target in TARGET_WORDS]
    model.ngrams = random_ngrams(random.Random(seed), [*NAMES[1:], *cepts, "a|b||w", "a||x|y"], 3)
    model.open(folder)
    write(folder / "moses.ini", (folder / "moses.ini").read_text() + "OperationSequence0= 0.7\n")
    return model, with_operations(folder, model.ngrams)


@settings(max_examples=30)
@given(seed=st.integers(0, 10_000), words=st.lists(st.sampled_from(SOURCE_WORDS), min_size=1, max_size=5).map(tuple))
def test_the_n_best_list_is_that_of_brute_force(tmp_path_factory, seed, words):
    model, decoder = toy_with_operations(tmp_path_factory.mktemp("model"), seed)
    assert_n_best(decoder, Request(words, 0), 15, model.best_scores(words))


def test_a_long_constraint_is_kept(tmp_path):
    request = Request(["a"] * 58, 0, [Constraint(0, 57, [["long"] * 70])])
    (best,) = toy_with_operations(tmp_path, 3)[1].decode([request], 1, beam=10)[0]
    assert best.tokens.count("long") == 70


def test_a_language_model_is_not_taken_for_one_of_operations(tmp_path):
    model, _ = toy_with_operations(tmp_path, 1)
    write_arpa(tmp_path / "operations", model.language_models[0])
    with pytest.raises(UserError, match="no model of operations"):
        searcher(tmp_path / "moses.ini", SearchSettings())


def test_the_tool_keeps_tokens_opaque_and_marks_rare_copies():
    rows = "Ann a|b . \tAnn gap .\t0-0 1-1 2-2\n\tempty\t\n|| .\t&#x7C; .\t0-0 1-1\n"
    lines = run("extract-phrases", "--operations", stdin=rows).lines
    assert [[parse_cept(one) or one for one in line.split()] for line in lines] == [
        ["identical", [["a|b"], ["gap"]], [["."], ["."]]], [[["||"], ["&#x7C;"]], [["."], ["."]]],
    ]
    assert "writes no tables" in run("extract-phrases", "--operations", "--min-count", 2, status=2).stderr
