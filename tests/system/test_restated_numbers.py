"""A number that a model rightly gives in another way is left alone, and one that it changes is not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.system.search.restating import restated
from mtkit.system.spans.numbers import NumberStyle
from tests.system.stand_in_models import Scripted, Writing

TIMES = [
    ("de-en", "Das Feuer war um 23:35 Uhr aus.", "The fire was out by 11:35 pm."),
    ("de-en", "Wir öffnen von 14 bis 18 Uhr.", "We open from 2 to 6 p.m."),
    ("de-en", "Geöffnet ist 9:00-17:30 Uhr.", "It is open 9:00 AM-5:30 PM."),
    ("de-en", "Der Zug fährt um 20 Uhr ab.", "The train leaves at 8 in the evening."),
    ("de-en", "Wir treffen uns um 12 Uhr im Büro.", "We meet at noon in the office."),
    ("de-en", "Führungen sind um 12 und 14 Uhr.", "Tours are at midday and 2 p.m."),
    ("de-en", "Sie spielen um 11.30 Uhr hier.", "They play here at 11:30 a.m."),
    ("fr-en", "Le train part à 20h15 ce soir.", "The train leaves at 8:15 p.m. tonight."),
    ("en-fr", "The train leaves at 8:15 p.m. tonight.", "Le train part à 20 h 15 ce soir."),
    ("en-de", "We meet at 12 noon in the office.", "Wir treffen uns um 12 Uhr im Büro."),
    ("en-de", "We meet at half past six.", "Wir treffen uns um 6:30 Uhr."),
    ("en-ja", "It began at 10:08 p.m. on Monday.", "月曜日の午後10時8分に始まった。"),
    ("sw-en", "Ilianza saa 2 asubuhi leo.", "It began at 8 am today."),
    ("ko-en", "회의는 오후 2시 30분에 시작합니다.", "The meeting starts at 2:30 p.m."),
    ("en-ar", "It began at 10:08 p.m. on Monday.", "بدأ الساعة ١٠:٠٨ مساءً يوم الاثنين."),
]
DATES = [
    ("de-en", "Er kam am 03.04.2020 zurück.", "He came back on April 3, 2020."),
    ("en-de", "He was born on 12/24/1990.", "Er wurde am 24.12.1990 geboren."),
    ("en-de", "He was born on December 24, 1990.", "Er wurde am 24.12.1990 geboren."),
    ("en-zh", "The meeting is on 2024-03-05 in Paris.", "会议将于2024年3月5日在巴黎举行。"),
    ("ja-en", "会議は11月16日の午後3時半に始まります。", "The meeting starts on November 16 at 3:30 p.m."),
    ("ja-cs", "会議は1月に始まります。", "Schůze začne v lednu."),
    ("ja-en", "平成30年に会社を設立しました。", "We founded the company in 2018."),
    ("th-en", "ในปี พ.ศ. 2499 เขาย้ายไปสวีเดน", "In 1956 he moved to Sweden."),
    ("fr-en", "Dans les années 80, tout allait bien.", "In the 1980s, all was well."),
    ("en-zh", "He worked there in the 1960s.", "他在20世纪60年代在那里工作。"),
    ("de-en", "In den Sechzigern war das anders.", "In the 1960s that was different."),
    ("en-de", "In the 1960s that was different.", "In den Sechzigerjahren war das anders."),
    ("fr-en", "Au XIXe siècle, cela n'existait pas.", "In the 19th century, that did not exist."),
    ("en-de", "Sales fell in Q3.", "Der Umsatz sank im dritten Quartal."),
]
QUANTITIES = [
    ("ru-en", "Это стоит 5 тыс. рублей в месяц.", "It costs 5,000 roubles a month."),
    ("hi-en", "इसके 5 करोड़ उपयोगकर्ता हैं।", "It has 50 million users."),
    ("es-en", "Cuesta 2.500 millones de euros al año.", "It costs 2.5 billion euros a year."),
    ("en-es", "It costs $2.5 billion a year.", "Cuesta 2500 millones de dólares al año."),
    ("zh-en", "有400多万人前往罗马。", "Over 4 million people went to Rome."),
    ("de-en", "Es kostet 12 bis 16 Tausend Rubel.", "It costs 12,000 to 16,000 roubles."),
    ("en-de", "We have 10k users now.", "Wir haben jetzt 10.000 Nutzer."),
    ("fr-en", "Près de 22.000 femmes y vivent.", "Nearly 22,000 women live there."),
    ("fr-en", "L'âge moyen est de 12 ans et demi.", "The average age is 12.5 years."),
    ("en-de", "It lasts one and a half hours.", "Es dauert 1,5 Stunden."),
    ("de-en", "Rund eine halbe Million kam.", "About 500,000 came."),
    ("de-en", "Es kamen anderthalb Millionen Menschen.", "Some 1.5 million people came."),
    ("en-de", "Add 1/2 cup of sugar.", "Fügen Sie eine halbe Tasse Zucker hinzu."),
    ("ja-en", "価格は3割下がりました。", "The price fell by 30%."),
    ("zh-en", "所有商品打8折出售。", "All goods are sold at 20% off."),
    ("en-fr", "Prices rose 15-20% last year.", "Les prix ont augmenté de 15 à 20 % l'an dernier."),
    ("ja-en", "1人が10～15人に感染させます。", "One person infects 10 to 15 people."),
    ("en-de", "They led 13-7 at the break.", "Sie führten zur Pause mit 13:7."),
    ("en-fr", "The service runs 24/7.", "Le service fonctionne 24 h/24 et 7 j/7."),
    ("fr-en", "Le service fonctionne 24 heures sur 24.", "The service runs 24 hours a day."),
]
SIGNS = [
    ("de-en", "Das kostet 1.250,50 € im Jahr.", "That costs €1,250.50 a year."),
    ("de-en", "Das kostet 3,5 Mio. € im Jahr.", "That costs €3.5 million a year."),
    ("de-en", "Der Umsatz stieg um 5 % an.", "Revenue rose by 5%."),
    ("de-en", "Mit 99%-iger Sicherheit klappt es.", "There is a 99% chance that it works."),
    ("en-de", "It cost about US$100 then.", "Es kostete damals etwa 100 US$."),
    ("en-fr", "It approved $90 million then.", "Il a approuvé 90 M$ alors."),
    ("en-fr", "It costs $4-5 million in all.", "Cela coûte de 4 à 5 millions $ en tout."),
    ("en-fr", "It lasts 2 hours 45 minutes.", "Il dure 2h45."),
    ("en-fr", "It lost CAD 12 million.", "Elle a perdu 12 millions de dollars canadiens."),
    ("en-de", "It costs USD 250 a year.", "Es kostet 250 Dollar im Jahr."),
    ("en-de", "It costs USD or EUR 250.", "Es kostet 250 Dollar oder Euro."),
    ("en-de", "The balance is -5 million now.", "Der Saldo ist jetzt -5.000.000."),
    ("fr-en", "Le dossier n° 123 est ouvert.", "File No. 123 is open."),
    ("ru-en", "Заявка № 123 открыта.", "Ticket number 123 is open."),
    ("de-en", "Siehe § 5 des Gesetzes.", "See Section 5 of the Act."),
    ("en-de", "We have 100+ customers.", "Wir haben über 100 Kunden."),
    ("it-en", "Vive al 3° piano.", "He lives on the 3rd floor."),
    ("en-tr", "Prices rose 50% last year.", "Fiyatlar geçen yıl %50 arttı."),
    ("tr-en", "Fiyatlar geçen yıl %50 arttı.", "Prices rose 50% last year."),
    ("en-ja", "The company earned $45 million.", "同社は4500万ドルを稼いだ。"),
    ("en-ko", "The company earned $45 million.", "그 회사는 4500만 달러를 벌었다."),
    ("en-cs", "It works with 802.11a and 802.11g.", "Funguje s 802.11a a 802.11g."),
]
WORDS = [
    ("de-en", "Es war das 7. Land in Europa.", "It was the seventh country in Europe."),
    ("ja-en", "彼は1週間に2回来ます。", "He comes twice a week."),
    ("en-fr", "It is an aid of EUR 1 billion.", "C'est une aide d'un milliard d'euros."),
    ("en-de", "It is a 3-day trip.", "Es ist eine dreitägige Reise."),
    ("de-en", "Das viermonatige Projekt endet.", "The 4-month project ends."),
    ("fr-en", "Il y a presque 100 ans, il jouait.", "Nearly a hundred years ago, he played."),
    ("de-en", "Es starben im Jahr 2011 255 Personen.", "Only 255 people died in 2011."),
    ("en-de", "In 2010, 300 people came.", "300 Menschen kamen im Jahr 2010."),
]


def translated(translator, pair, source, model, **settings):
    [text] = translator(model, *pair.split("-"), **settings).translate([source])
    return text


@pytest.mark.parametrize("pair, source, written", [*TIMES, *DATES, *QUANTITIES, *SIGNS, *WORDS])
def test_a_right_translation_is_neither_changed_nor_searched_again(translator, pair, source, written):
    model = Writing(written)
    assert translated(translator, pair, source, model) == written
    assert len(model.searches) == 1


@pytest.mark.parametrize("pair, source, written, kept", [
    ("de-en", "Das Feuer war um 23:35 Uhr aus.", "The fire was out by 11:35 am.", "23:35"),
    ("de-en", "Das Feuer war um 23:35 Uhr aus.", "The fire was out by 11:35.", "23:35"),
    ("de-en", "Er kam am 03.04.2020 zurück.", "He came back on March 4, 2020.", "03.04.2020"),
    ("en-de", "He came back on 3/4/2020.", "Er kam am 3. April 2020 zurück.", "3/4/2020"),
    ("ja-en", "会議は11月に始まります。", "The meeting starts in October.", "11"),
    ("ja-en", "会議は5月に始まります。", "The meeting may start soon.", "5"),
    ("ru-en", "Это стоит 7 тыс. рублей в месяц.", "It costs 500 roubles a month.", "7"),
    ("en-de", "It is a 4-day trip.", "Es ist eine vierzigtägige Reise.", "4"),
    ("en-de", "It costs $8 at eight.", "Es kostet um 8:00 etwas.", "$8"),
    ("en-de", "Wait 10-15 minutes.", "Warten Sie 10 bis 20 Minuten.", "10-15"),
    ("en-de", "Wait 10-15 minutes.", "Warten Sie 10:15 Minuten.", "10-15"),
])
def test_a_changed_number_is_searched_again_and_put_in(translator, pair, source, written, kept):
    model = Writing(written)
    assert kept in translated(translator, pair, source, model)
    assert len(model.searches) == 2


@pytest.mark.parametrize("pair, source, written, expected", [
    ("en-de", "It opens from 2 to 6 p.m. daily.", "Es öffnet von 2 bis 18 Uhr.", "Es öffnet von 14 bis 18 Uhr."),
    ("en-de", "It opens at 10:30 daily.", "Es öffnet um 10.30 Uhr.", "Es öffnet um 10:30 Uhr."),
    ("en-zh", "The company earned $45 million.", "该公司赚了4500万欧元。", "该公司赚了$4500万。"),
    ("de-en", "Das kostet 3 Mrd. Euro.", "That costs 3 million euros.", "That costs 3 billion euros."),
    ("de-en", "Es fielen 30 cm Schnee.", "Some 30 centimetres of snow fell.", "Some 30 cm of snow fell."),
    ("de-en", "Nur 3% der Eltern wissen es.", "Only 3 per cent of parents know.", "Only 3% of parents know."),
    ("en-de", "Winds reach 85 mph overnight.", "Der Wind erreicht 85 km/h.", "Der Wind erreicht 85 mph."),
    ("fr-en", "Il y a 1 médecin ici.", "There is one doctor here.", "There is 1 doctor here."),
    ("en-ro", "It lost SEK 12 million.", "A pierdut 12 milioane de lire sterline.", "A pierdut 12 milioane de SEK."),
    ("en-de", "It costs 250 CHF a year.", "Es kostet 250 Euro im Jahr.", "Es kostet 250 CHF im Jahr."),
    ("de-en", "Es kostete 5 Mio. Franken.", "It cost 5 million euros.", "It cost 5 million Franken."),
    ("en-de", "It costs 250 Swiss francs a year.", "Es kostet 250 Euro.", "Es kostet 250 Swiss francs."),
    ("en-de", "It costs 250 bucks a year.", "Es kostet 250 Dollar im Jahr.", "Es kostet 250 Dollar im Jahr."),
    ("de-en", "Es ist 15 Meter hoch.", "It is 15ft high.", "It is 15 meters high."),
    ("en-de", "It was -5 to 10 in 2019-20.", "Es war 2019-20 von 5 bis 10.", "Es war 2019-20 von -5 bis 10."),
    ("en-de", "Ticket #123 is open.", "Ticket 123 ist offen.", "Ticket #123 ist offen."),
    ("en-ja", "It costs 50% more.", "50％高くなっています。", "50%高くなっています。"),
    ("en-fr", "The COVID-19 crisis ended.", "La crise du Covid-19 a pris fin.", "La crise du COVID-19 a pris fin."),
    ("en-fr", "No.", "No. 1999/220", "No."),
    ("en-de", "Open on <i>12/24/1990</i> only.", "Nur am 24. Dezember 1990.", "Nur am <i>24. Dezember 1990</i>."),
])
def test_what_is_put_right(translator, pair, source, written, expected):
    assert translated(translator, pair, source, Writing(written)) == expected


def test_verbatim_numbers_are_not_restated(translator):
    model = Writing("The fire was out by 11:35 pm.")
    assert "23:35" in translated(translator, "de-en", "Das Feuer war um 23:35 Uhr aus.", model, numbers="verbatim")


def test_a_second_search_for_another_fault_leaves_a_month_free(translator):
    model = Writing("The meeting starts in November, with 99 guests.")
    translated(translator, "ja-en", "会議は11月に始まります。", model)
    assert [list(request.constraints) for request in model.searches] == [[], []]


def test_two_numbers_side_by_side_are_no_list_for_a_small_model(translator):
    model = Scripted("9:3 Hunde:4 kamen:5 in:0 5:1 .:6")
    assert translated(translator, "en-de", "In 5, 9 dogs came.", model) == "9 Hunde kamen in 5."


@given(st.integers(0, 23), st.integers(0, 23), st.integers(0, 59))
def test_the_two_clocks_agree_only_on_the_same_time(hour, other, minute):
    english = f"at {(other + 11) % 12 + 1}:{minute:02} {'pm' if other >= 12 else 'am'}"
    assert bool(restated(f"um {hour}:{minute:02} Uhr", english, NumberStyle("de", "en"))) == (hour == other)


def test_a_second_search_that_only_copies_loses_to_the_mended_first(translator):
    class CopiesWhenForced(Writing):
        def decode(self, requests, options):
            self.text = "We were working until 3 then." if requests and requests[0].constraints else self.text
            return super().decode(requests, options)

    text = translated(translator, "en-de", "We were working until 3 then.", CopiesWhenForced("Wir arbeiteten bis da."))
    assert "arbeiteten" in text and "3" in text


PIECES = ["3", "12", "23:35", "11:35 pm", "7", "9 p.m.", "-", "to", "11月", "16日", "November", "1960s", "60er", "noon",
          "half", "1/2", "24/7", "Q3", "$5", "5 €", "million", "10-15", "%", "24.12.1990", "時", "(", ")", '"', "dog",
          "<b>", "</b>", "4500万", "ドル", "twice", "0", "00", "22.000", "km/h", "30 cm", "٢٠", "halb 7",
          "VİERTEL vor 3"]
TEXTS = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])).map("".join), max_size=8)


@given(st.sampled_from(["en-de", "ja-en", "en-ja", "fr-en"]), TEXTS.map("".join), TEXTS.map("".join))
def test_whatever_the_model_writes_a_large_number_is_kept(translator, pair, source, written):
    assert "4711" in translated(translator, pair, f"A dog {source} and 4711 cats.", Writing(written)).replace(",", "")


def test_a_crowd_of_numbers_is_cut_even_without_spaces(translator):
    model = Writing("In November")
    translated(translator, "ja-en", "11月" * 200, model)
    assert max(request.tokens.count("11") for request in model.searches) <= 16
