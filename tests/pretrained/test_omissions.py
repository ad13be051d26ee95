"""A pretrained model that stops early, or passes over a clause, is given the sentence in parts."""

from dataclasses import replace

import pytest

from mtkit.decoding.protocol import Constraint, Hypothesis, Request
from mtkit.neural.search.decoder import neural_features
from mtkit.pretrained.seq2seq.omissions import CompleteSearch
from mtkit.text.written import Written, cut, text_of

ASIDE = "as the old keeper had often told us"


class Copier:
    """Writes its source again, as a whole sentence, but only so many tokens, and no aside between others."""

    def __init__(self, most=1000):
        self.most, self.requests = most, []

    def __call__(self, requests):
        self.requests += requests
        return [[self.translation(request.tokens)] for request in requests]

    def translation(self, source):
        aside = {place for start in range(1, len(source) - 9) if text_of(source[start : start + 8]) == ASIDE
                 for place in range(start, start + 9)}
        kept = [place for place in range(len(source)) if place not in aside][: self.most]
        tokens = [source[place] for place in kept]
        tokens[0] = Written(tokens[0].capitalize())
        if kept[-1] == len(source) - 1:
            tokens[len(tokens) - (not tokens[-1].isalnum()) :] = [Written(".", "")]
        links = [(place, number) for number, place in enumerate(kept)]
        return Hypothesis(tokens, neural_features(-1.0, 2 * len(tokens), 1.0), -1.0, links)


def translated(model, text, **fields):
    [[best]] = CompleteSearch(model, 1, "en", "en").decode([Request(cut(text), 0, **fields)])
    return text_of(best.tokens)


@pytest.mark.parametrize("joint", [", and ", "; ", " "])
@pytest.mark.parametrize("clauses", [7, 8, 30])
def test_a_sentence_that_is_cut_off_comes_out_whole(joint, clauses):
    sentence = joint.join(["the dogs ran over the hill"] * clauses).capitalize() + "."
    assert translated(Copier(most=40), sentence) == sentence


def test_a_clause_that_is_left_out_comes_back():
    sentence = f"The dogs ran, {ASIDE}, over the hill."
    assert translated(Copier(), sentence) == sentence


def test_a_whole_translation_costs_one_search():
    translated(model := Copier(), "the dogs ran over the hill, " * 9 + "and slept.")
    assert len(model.requests) == 1


def test_no_term_is_cut_in_two():
    term = Constraint(20, 28, [["x"]])
    translated(model := Copier(most=40), "the dogs ran over the hill " * 8 + ".", constraints=[term])
    assert [one.end - one.start for part in model.requests[1:] for one in part.constraints] == [8]
    assert all(one.end <= len(part.tokens) for part in model.requests for one in part.constraints)


def test_an_item_that_is_left_out_of_a_list_comes_back():
    class WithoutNuts(Copier):
        def translation(self, source):
            whole = super().translation(source)
            if "nuts" not in source[1:]:
                return whole
            return replace(whole, tokens=[token for token in whole.tokens if token != "nuts"],
                           links=[(place, 0) for place, token in enumerate(source) if token != "nuts"])

    sentence = "It has flour, sugar, palm oil, nuts, salt, eggs, milk and water."
    assert translated(WithoutNuts(), sentence) == sentence


def test_no_runner_up_is_cut_off():
    def decode(requests):
        return [[Copier(most).translation(request.tokens) for most in (1000, 40)] for request in requests]

    [ranked] = CompleteSearch(decode, 2, "en", "en").decode([Request(cut("the dogs ran over the hill " * 8 + "."), 0)])
    assert [len(one.tokens) for one in ranked] == [49]


def test_a_language_without_full_stops_is_not_taken_to_be_cut_off():
    def decode(requests):
        seen.extend(requests)
        return [[replace(whole := Copier().translation(one.tokens), tokens=whole.tokens[:-1])] for one in requests]

    seen = []
    CompleteSearch(decode, 1, "en", "th").decode([Request(cut("the dogs ran over the hill " * 8 + "."), 0)])
    assert len(seen) == 1


def test_attention_that_links_few_words_cuts_nothing():
    def decode(requests):
        seen.extend(requests)
        return [[replace(Copier().translation(one.tokens), links=[(0, 0), (9, 9), (14, 14)])] for one in requests]

    seen = []
    CompleteSearch(decode, 1, "en", "en").decode([Request(cut("the big dogs, " * 7 + "ran away."), 0)])
    assert len(seen) == 1
