"""A pretrained model's own way of writing a number is understood, and neither cut nor left wrong."""

import pytest

from tests.system.stand_in_models import Writing


@pytest.mark.parametrize("target, source, written, expected", [
    ("fr", "It rose 5 percent, at last.", "Hausse de 5 p. 100, enfin.", "Hausse de 5%, enfin."),
    ("fr", "It rose 20 percent", "Hausse de 20 p.", "Hausse de 20 %"),
    ("fr", "It rose 5%, at last.", "Hausse de 5 p. 100, enfin.", "Hausse de 5%, enfin."),
    ("ro", "It cost £350m in all.", "A costat 350 de milioane de euro.", "A costat 350 de milioane £."),
    ("ro", "It cost $3m in all.", "A costat 3 mn de euro.", "A costat 3 mn $."),
    ("fr", "It costs 900 a month.", "Il coûte 900 $ par mois.", "Il coûte 900 par mois."),
    ("de", "It will be 900 next year.", "Es werden 900 Euro sein.", "Es werden 900 sein."),
    ("de", "Then the 10th time", "Dann das zehnte Mal", "Dann das 10. Mal"),
    ("ro", "At 3 p.m. they play.", "La 3 p.m.., ei joacă.", "La 3 p.m., ei joacă."),
])
def test_what_is_put_right(translator, target, source, written, expected):
    assert translator(Writing(written), target=target).translate([source]) == [expected]


@pytest.mark.parametrize("target, source, written", [
    ("fr", "It is 5 percent on page 100.", "C'est 5 % à la p. 100."),
    ("fr", "I paid 15 bucks.", "J'ai payé 15 $."),
    ("de", "In euros it costs 900.", "Es kostet 900 Euro."),
    ("fr", "The 1980s–1990s", "Les années 1980–1990"),
    ("fr", "In the 21st century", "Au XXIe siècle"),
    ("ro", "In the 19th century", "În secolul al XIX-lea"),
    ("fr", "Then the 10th time", "Puis la dixième fois"),
    ("ro", "From 2005 to 2016", "În perioada 2005-2016"),
    ("ro", "From 12th to 14th May", "În perioada 12-14 mai"),
    ("fr", "They work round the clock.", "Ils travaillent 24 heures sur 24."),
    ("ro", "It varies from country to country.", "Variază de la țară la țară."),
])
def test_what_stays_as_the_model_wrote_it(translator, target, source, written):
    assert translator(Writing(written), target=target).translate([source]) == [written]


@pytest.mark.parametrize("target, line, written, expected", [
    ("de", "It is the 347th day.", "Es ist der 347th Tag.", "Es ist der 347. Tag."),
    ("de", "It is the 1,250th day.", "Es ist der 1,250th Tag.", "Es ist der 1.250. Tag."),
    ("de", "She came 34th.", "Sie wurde 34th.", "Sie wurde 34."),
    ("fr", "It is the 22nd day.", "C'est le 22nd jour.", "C'est le 22e jour."),
    ("sw", "It is the 34th day.", "Ni siku ya 34th leo.", "Ni siku ya 34 leo."),
    ("de", "It is on 25th Avenue.", "Es ist an der 25th Avenue.", "Es ist an der 25th Avenue."),
])
def test_a_copied_english_ordinal_gets_the_target_languages_marks(translator, target, line, written, expected):
    assert translator(Writing(written), "en", target).translate([line]) == [expected]
