"""What a pretrained model is shown in place of a placeholder that counts, and of a short form such as "bn"."""

import pytest

from tests.system.stand_in_models import PRETRAINED, Scripted, WordForWord


class Pretrained(WordForWord):
    capabilities = PRETRAINED


def shown(translator, line, **settings):
    model = Pretrained()
    [translation] = translator(model, **settings).translate([line])
    return " ".join(model.requests[0].tokens), translation


@pytest.mark.parametrize("placeholder, rest", [
    ("%d", "dogs"), ("{0}", "photos"), ("%s", "new messages"), ("%1$@", "minutes ago"), ("{{ left }}", "days"),
    ("{widgetCount}", "widgets"), ("%(num_dogs)s", "big dogs"),
])
def test_a_count_is_read_as_a_number_and_written_as_it_was(translator, placeholder, rest):
    assert shown(translator, f"Found {placeholder} {rest}") == (f"found 13 {rest}", f"Found {placeholder} {rest}")


@pytest.mark.parametrize("line", [
    "Then %s likes it", "Then %s points to it", "Open your {0} photos", "Open {app_name} photos", "Not after {max}",
    "In {country} dogs bark",
])
def test_another_placeholder_is_not_read_as_a_number(translator, line):
    assert "13" not in shown(translator, line)[0]


@pytest.mark.parametrize("short, spelt", [
    ("$2bn", "2 billion"), ("$4.2B", "4.2 billion"), ("EUR 1.3m", "1.3 million"), ("£4.2 m", "4.2 million"),
    ("$3-5M", "5 million"), ("$1.2T", "1.2 trillion"), ("4.2 bln dollars", "4.2 billion"), ("9m people", "9 million"),
])
def test_a_short_magnitude_is_spelt_out(translator, short, spelt):
    assert spelt in shown(translator, f"It was {short} then.")[0]


@pytest.mark.parametrize("text", ["1.3m high", "a $10 T-shirt", "$3M&Ms", "1M NaCl", "`$2bn`", "5 m long"])
def test_a_letter_that_may_be_something_else_stays(translator, text):
    assert "illion" not in " ".join(shown(translator, f"It was {text} then."))


def test_a_short_magnitude_that_the_model_changes_is_put_right(translator):
    class Careless(Scripted):
        capabilities = PRETRAINED

    assert translator(Careless("1,3:1 Milliarden:2 Euro:0")).translate(["EUR 1.3m"]) == ["1,3 Millionen Euro"]
