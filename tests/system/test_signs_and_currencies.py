"""An amount keeps its minus sign, its unit and its currency, however a pretrained model writes it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.system.stand_in_models import Writing


def translated(translator, pair, source, written):
    [text] = translator(Writing(written), *pair.split("-")).translate([source])
    return text


@pytest.mark.parametrize("pair, source, written", [
    ("en-de", "It is -$40 now.", "Es sind jetzt -40 $."),
    ("de-en", "Es sind jetzt -40 €.", "It is -€40 now."),
    ("en-de", "It fell to -5 degrees.", "Es fiel auf minus 5 Grad."),
    ("en-zh", "It is -5 degrees now.", "现在是零下5度。"),
    ("en-fr", "It is at least -5.5 here.", "C'est au moins -5,5 ici."),
    ("en-fr", "The range is -5–10.", "La plage est de -5 à 10."),
    ("de-en", "Die Messe -- 13.000 Gäste kamen -- war gut.", "The fair -- 13,000 guests came -- was good."),
    ("en-de", "It is ≥5 metres long.", "Es ist mindestens 5 Meter lang."),
    ("en-de", "It is the $11 billion pipeline.", "Es ist die 11-Milliarden-Dollar-Pipeline."),
    ("en-fr", "It cost HK$2 billion.", "Il a coûté 2 milliards de dollars de Hong Kong."),
    ("en-fr", "It is $5 or ten dollars.", "C'est 5 $ ou dix $."),
    ("en-de", "It costs EUR 55 now.", "Es kostet jetzt 55 €."),
    ("en-de", "It costs CAD 55 now.", "Es kostet jetzt 55 $."),
    ("en-fr", "It costs $55 CAD now.", "Il coûte 55 $ CAN."),
    ("en-de", "It costs Rs 500 now.", "Es kostet jetzt 500 Rupien."),
    ("en-ja", "It costs USD 55 now.", "今は55ドルです。"),
    ("en-fr", "They met at COP 15.", "Ils étaient à la CdP 15."),
])
def test_what_stays_as_the_model_wrote_it(translator, pair, source, written):
    assert translated(translator, pair, source, written) == written


@pytest.mark.parametrize("pair, source, written, expected", [
    ("en-de", "It is -€40 now.", "Es sind 40 €.", "Es sind -40 €."),
    ("en-de", "It costs $40 CAD now.", "Es kostet 40 $.", "Es kostet 40 $ CAD."),
    ("en-de", "It is $5 million AUD.", "Es sind 5 Mio. Dollar.", "Es sind 5 Mio. Dollar AUD."),
    ("en-de", "It is $-40 now.", "Es sind 40 $.", "Es sind -40 $."),
    ("en-de", "It was -$5.2 million.", "Es waren 5,2 Mio. Dollar.", "Es waren -5,2 Mio. Dollar."),
    ("en-de", "It was –3.2% then.", "Es waren 3,2%.", "Es waren –3,2%."),
    ("en-ja", "It is -$40 now.", "今は40ドルです。", "今は-40ドルです。"),
    ("en-fr", "It is at least -5.5 here.", "C'est au moins 5,5 ici.", "C'est au moins -5,5 ici."),
    ("en-de", "It fell to -5.5 metres.", "Es fiel auf 5,5 Meter.", "Es fiel auf -5,5 Meter."),
    ("en-de", "It rose +5 percent.", "Es stieg um 5 Prozent.", "Es stieg um +5 Prozent."),
    ("en-de", "It costs US$1,200.50.", "Es kostet US$ 1.200,50.", "Es kostet US$1.200,50."),
    ("en-fr", "It costs C$300 here.", "Il coûte 300 $CAN ici.", "Il coûte 300 C$ ici."),
    ("en-fr", "It is $5 + $10 = $15 now.", "C'est $5 + $10 = $15 $ ici.", "C'est 5 $ + 10 $ = 15 $ ici."),
    ("en-fr", "Disk %s is 85 percent full.", "Le disque %s est à 85% plein.", "Le disque %s est à 85 pour cent plein."),
    ("en-ro", "Disk %s is 5 per cent full.", "Discul %s e 5 % plin.", "Discul %s e 5 procente plin."),
    ("en-de", "It costs C$55 now.", "Es kostet 55 US-Dollar.", "Es kostet 55 C$."),
    ("en-de", "It costs EUR 55 million.", "Es kostet 55 Millionen.", "Es kostet 55 Millionen EUR."),
    ("en-de", "It costs Rs. 500 now.", "Es kostet 500 Euro.", "Es kostet 500 Rs."),
    ("en-de", "It costs SEK 55 now.", "Es kostet 55€ hier.", "Es kostet 55 SEK hier."),
    ("de-en", "Es kostet 55 Franken.", "It costs $55 here.", "It costs 55 Franken here."),
    ("de-en", "Es kostet 55 Mio. Euro.", "It costs $55 million.", "It costs €55 million."),
])
def test_what_is_put_right(translator, pair, source, written, expected):
    assert translated(translator, pair, source, written) == expected


@given(st.sampled_from("-−–"), st.sampled_from(["{}${}", "${}{}", "{}{}%", "{}{} dollars", "{}{} kg"]),
       st.sampled_from(["{}", "-{}", "− {}", "${}", "-${}", "$-{}", "{} $", "-{} Dollar", "minus {}"]))
def test_a_negative_amount_has_one_minus(translator, minus, source, written):
    text = translated(translator, "en-de", f"It is {source.format(minus, '7.5')} now.",
                      f"Es sind {written.format('7,5')} hier.")
    assert "7,5" in text and sum(map(text.count, ["-", "−", "–", "minus"])) == 1
