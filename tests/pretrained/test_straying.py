import pytest

from mtkit.decoding.protocol import Constraint, Hypothesis, Request
from mtkit.neural.search.decoder import neural_features
from mtkit.pretrained.seq2seq.straying import decode_faithfully
from mtkit.text.written import cut, text_of

SOURCE = "The old bridge was closed for repairs today."
RECITED = "Das Frühstück war sehr gut."
TRANSLATED = "Die alte Brücke war heute wegen Reparaturen zu"


def answering(answers, asked):
    """Each answer is a text, whether its tokens are linked one to one, and the mean log probability."""
    def answer(request):
        asked.append(request)
        text, is_linked, mean = answers.get(text_of(request.tokens), (RECITED, False, -0.9))
        tokens = cut(text)
        links = [(place, place) for place in range(len(tokens))] if is_linked else [(0, 0)]
        return [Hypothesis(tokens, neural_features(mean * 10, 10, 1.0), mean, links)]

    return lambda requests: list(map(answer, requests))


def follows_source(request, hypothesis):
    return "Frühstück" not in hypothesis.tokens


@pytest.mark.parametrize("marked, answer", [
    ("- {}", "– {}."), ("- {}", "{}."), ('"{}"', '"{}."'), ('"{}"', "„{}“."), ('- "{}"', '- "{}."'),
])
def test_a_recited_sentence_gives_way_to_the_translation_of_the_marked_source(marked, answer):
    asked, term = [], Constraint(2, 3, [["Brücke"]])
    decode = answering({marked.format(SOURCE): (answer.format(TRANSLATED), True, -0.3)}, asked)
    [[best]] = decode_faithfully(decode, follows_source, [Request(cut(SOURCE), 0, [term])])
    assert text_of(best.tokens) == f"{TRANSLATED}."
    assert text_of(asked[-1].tokens) == marked.format(SOURCE)
    assert asked[-1].tokens[asked[-1].constraints[0].start] == "bridge"
    assert (2, best.tokens.index("Brücke") + (answer == "{}.")) in best.links


def test_a_sentence_gets_its_capital_back_after_the_dash():
    decode = answering({f"- {SOURCE}": ("- die Brücke war zu.", True, -0.3)}, [])
    [[best]] = decode_faithfully(decode, follows_source, [Request(cut(SOURCE), 0)])
    assert text_of(best.tokens) == "Die Brücke war zu."


def test_the_first_answer_stands_if_no_other_is_better():
    decode = answering({f"- {SOURCE}": ("- Gutes Frühstück.", True, -0.2)}, [])
    assert text_of(decode_faithfully(decode, follows_source, [Request(cut(SOURCE), 0)])[0][0].tokens) == RECITED


@pytest.mark.parametrize("answer", [(RECITED, False, -0.2), (RECITED, True, -0.6), (TRANSLATED, False, -0.9)])
def test_a_model_that_is_sure_or_attentive_or_follows_its_source_is_asked_once(answer):
    asked = []
    decode_faithfully(answering({SOURCE: answer}, asked), follows_source, [Request(cut(SOURCE), 0)])
    assert len(asked) == 1
