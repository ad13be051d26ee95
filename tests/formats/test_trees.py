import sys
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.formats.trees.reader import TreeReader
from mtkit.streams import UserError
from tests.support import ROOT, shell, write

PENN = "(ROOT (S (NP-SBJ (DT the) (JJ black) (NN cat)) (VP (VBZ sleeps) (NP (-NONE- *T*)))))"
CONLLU = """\
# text = the black cat eats fish
1\tthe\tthe\tDET\tDT\t_\t3\tdet\t_\t_
2-3\tblackcat\t_\t_\t_\t_\t_\t_\t_\t_
2\tblack\tblack\tADJ\tJJ\t_\t3\tamod\t_\t_
3\tcat\tcat\tNOUN\tNN\t_\t4\tnsubj\t_\t_
4\teats\teat\tVERB\tVBZ\t_\t0\troot\t_\t_
4.1\tquickly\t_\t_\t_\t_\t_\t_\t_\t_
5\tfish\tfish\t_\tNN\t_\t4\tobj\t_\t_
"""


def read(trees, *sentences):
    reader = TreeReader(trees.split("\n"), "trees", "text")
    spans = [list(reader.tree_of(sentence.split(), line).spans) for line, sentence in enumerate(sentences, 1)]
    reader.finish()
    return spans


def conllu(heads):
    return "".join(f"{place}\tw\t_\tNOUN\t_\t_\t{head}\t_\t_\t_\n" for place, head in enumerate(heads, 1))


@pytest.mark.parametrize("text", [PENN, f"# a title\n\n( {PENN.replace(' (', chr(10) + '  ( ')} )\n\n"])
def test_penn_brackets(text):
    assert read(text, "the black cat sleeps") == [
        [(0, 4, "S"), (0, 3, "NP"), (0, 1, "DT"), (1, 3, "@NP"), (1, 2, "JJ"), (2, 3, "NN"), (3, 4, "VP")]
    ]


def test_treebank_spellings_match_the_tokens():
    assert read("(P (-LRB- -LRB-) (Q (`` ``) (N 1\\/2) (X -RRB-)))", '( " 1/2 -RRB-')[0][1] == (0, 1, "-LRB-")


@pytest.mark.parametrize("text", [CONLLU, CONLLU.replace("\t", "  "), f"\n{CONLLU}\t\t\n\n"])
def test_conllu(text):
    assert read(text, "the black cat eats fish") == [[
        (0, 5, "VERBP"), (0, 3, "NOUNP"), (0, 1, "DET"), (1, 3, "@NOUNP"), (1, 2, "ADJ"), (2, 3, "NOUN"),
        (3, 5, "@VERBP"), (3, 4, "VERB"), (4, 5, "NN"),
    ]]


@given(st.permutations(range(1, 9)), st.data())
def test_any_dependencies_make_a_binary_tree_with_their_unbroken_phrases(order, data):
    head_of = {word: data.draw(st.sampled_from([*order[:rank], 0])) for rank, word in enumerate(order)}
    (spans,) = read(conllu(head_of[word] for word in sorted(order)), "w " * 8)
    ranges = {(start, end) for start, end, _ in spans}
    assert len(ranges) == len(spans) == 15
    assert not any(a < c < b < d for (a, b), (c, d) in combinations(sorted(ranges), 2))
    under = {word: {word} for word in [0, *order]}
    for word in reversed(order):
        under[head_of[word]] |= under[word]
    for words in (under[word] for word in order):
        assert max(words) - min(words) >= len(words) or (min(words) - 1, max(words)) in ranges


def test_a_deep_tree_needs_no_recursion():
    assert len(read(conllu(range(2000)), "w " * 2000)[0]) == len(read("(A w " * 2000 + ")" * 2000, "w " * 2000)[0])


@pytest.mark.parametrize("between", ["", "\n", "(())\n"])
def test_an_empty_line_may_have_an_empty_tree_or_none(between):
    assert read(f"(A a)\n{between}(B b)\n{between}", "a", "", "b", "") == [[(0, 1, "A")], [], [(0, 1, "B")], []]


def test_a_failed_parse_is_a_flat_tree(capsys):
    assert read("(())\n(B b)", "a a", "b")[0] == [(0, 2, "?"), (0, 1, "?"), (1, 2, "?")]
    assert "empty tree for 1 sentence" in capsys.readouterr().err


@pytest.mark.parametrize(("trees", "message"), [
    ("(A a)\n\n(B (N b) (N x))", "trees, line 3: word 2 of the tree is 'x', but text, line 2 has 'c'"),
    ("(A a)\n(B b)", "trees, line 2: word 2 of the tree is nothing, but text, line 2 has 'c'"),
    ("(A a)", "trees ends before the tree of text, line 2"),
    ("(A a)\n(B b c)\n(C c)", "trees, line 3: a tree after the end of text"),
    ("(A a)\n(B (b c)", "trees, line 2: this tree never ends"),
    ("(A a))\n(B b c)", r"trees, line 1: '\)' stands outside"),
    ("a\nb c", "trees, line 1: expected word 1"),
    (conllu([0]) + conllu([0]), "trees, line 2: expected word 2"),
    (conllu([0, 3, 2]), "trees, line 2: .* circle"),
    (conllu([2, 0]).replace("\n", "\r"), "trees, line 1: a carriage return"),
    (conllu([0, 7]), "trees, line 2: .* out of the sentence"),
])
def test_mistakes_name_their_line(trees, message):
    with pytest.raises(UserError, match=message):
        read(trees, "a", "b c")


STAND_IN_SPACY = """
import sys
from types import SimpleNamespace as Record

def Doc(vocab, words, sent_starts):
    return [Record(i=i, pos_="PUNCT" if word == "'" else "X", tag_="", dep_="", head=Record(i=0))
            for i, word in enumerate(words)]

def load(name, exclude):
    return Record(vocab=None, pipe_names=["parser"], pipe=lambda pairs, as_tuples: pairs)

sys.modules["spacy.tokens"] = sys.modules["spacy"]
"""


def test_the_spacy_adapter_stands_alone_and_keeps_the_tokens(tmp_path):
    write(tmp_path / "spacy.py", STAND_IN_SPACY)
    adapter = f"'{sys.executable}' -S '{ROOT}/mtkit/text/parse_spacy.py' model"
    trees = shell(adapter, stdin="\ufeffa &apos;\r\n\n#\n", env={"PYTHONPATH": str(tmp_path)}).stdout
    assert read(trees, "a &apos;", "", "#") == [[(0, 2, "XP"), (0, 1, "X"), (1, 2, "PUNCT")], [], [(0, 1, "X")]]
    assert "has no spaCy" in shell(adapter, status=1).stderr
