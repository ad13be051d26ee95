"""What `translate` promises, with a real model that never saw mtkit's stand-ins."""

import json
import re
import sys

import pytest

from mtkit import Corrections, SearchSettings, Translator
from tests.support import run, shell

EN_DE = ("--src", "en", "--tgt", "de", "--threads", 1)

EXACT = {
    "Why didn’t you call me yesterday?": "Warum haben Sie mich gestern nicht angerufen?",
    "A dog\u200b runs.": "Ein Hund läuft.",
    "A dog runs. The dog is in the water!": "Ein Hund läuft. Der Hund ist im Wasser!",
    "A DOG RUNS.": "EIN HUND LÄUFT.",
    "Barack Obama Visits New York": "Barack Obama besucht New York",
    "• A man rides a bike.": "• Ein Mann fährt ein Fahrrad.",
    "Water": "Wasser",
    "Gimme a minute, I gotta call her.": "Geben Sie mir eine Minute, ich muss sie anrufen.",
    "Delivery date: N/A": "Liefertermin: N/A",
    "The shares were trading at 12.50 on Monday.": "Die Aktien wurden am Montag mit 12,50 gehandelt.",
    "Run SELECT name FROM users WHERE id = 5 to see it.":
        "Führen Sie SELECT name FROM users WHERE id = 5 aus, um es zu sehen.",
    "Peter Bone": "Peter Bone",
    "Time = money.": "Zeit = Geld.",
    "McCain's lawyer is here.": "McCains Anwalt ist hier.",
    "But oil is not the only reason.": "Aber Öl ist nicht der einzige Grund.",
    "A **black** dog runs in the *snow*.": "Ein **schwarzer** Hund läuft im *Schnee*.",
    "A man (in a red shirt) rides a bike.": "Ein Mann (in einem roten Hemd) fährt ein Fahrrad.",
    "a [red hat](https://example.org/hat)": "ein [roter Hut](https://example.org/hat)",
    "“I have fine children,” she adds.": "„Ich habe schöne Kinder“, fügt sie hinzu.",
    'The word is based on "Bang Dakuan."': 'Das Wort basiert auf "Bang Dakuan".',
    # The model copies both quotations. Without the marks it translates the first.
    '"It was fully booked within two hours" said Restall.':
        '"Es wurde vollständig gebucht innerhalb von zwei Stunden" sagte Restall.',
    'They sang "Let it be me" at the party.': 'Sie sangen "Let it be me" bei der Party.',
    'He said, "Leave me alone."': 'Er sagte: "Lassen Sie mich allein."',
    'She asked "Why not?" yesterday.': 'Sie fragte gestern "Warum nicht?".',
    # The quotation began in another paragraph.
    'It is a good idea, I think," Haris told the newspaper.':
        'Es ist eine gute Idee, glaube ich", sagte Haris der Zeitung.',
    # The marks within a kept span are not those that the model is shown.
    "Call open() to read the file (if it exists).":
        "Rufen Sie open() an, um die Datei zu lesen (sofern sie existiert).",
    "The array items[0] holds the first value [optional].": "Das Array items[0] hält den ersten Wert [optional].",
    'The 27" monitor is "too large" for my desk.': 'Der 27" Monitor ist "zu groß" für meinen Schreibtisch.',
    "It timed out after 30s.": "Es zeitigte nach 30s.",
    "Remember: it was late.": "Denken Sie daran: Es war spät.",
    "It was -5.5℃ in a room of 1,030.5 ㎡.": "Es war -5,5°C in einem Raum von 1.030,5 m².",
    "It takes 2ⁿ steps in ℝ².": "Es dauert 2ⁿ Schritte in ℝ².",
    "The index changed by -.5 percent.": "Der Index veränderte sich um -0,5 Prozent.",
    "The train leaves at a quarter to nine.": "Der Zug fährt um 8:45 Uhr ab.",
    "Hello :name, you have :count messages.": "Hallo :name, Sie haben :count Nachrichten.",
    "Gold is <x/>very rare<x/> here.": "Gold ist <x/>hier sehr selten<x/>.",
    'Add the ending ".txt" to the name.': 'Fügen Sie dem Namen das Ende ".txt" hinzu.',
    "Unknown signal; %s -l lists signals.": "Unbekanntes Signal; %s -l listet Signale auf.",
    "Error: %s": "Fehler: %s",
    "Delete {count} files?": "Löschen Sie {count} Dateien?",
    "%d package(s) will be removed.": "%d Paket(e) werden entfernt.",
    "You can turn this on in Settings > Accounts > Mail.":
        "Sie können dies in Einstellungen > Konten > Mail einschalten.",
    "Open Settings → Apps and wait.": "Öffnen Sie Einstellungen → Apps und warten Sie ab.",
    "Choose File > Save As... and type a name.": "Wählen Sie Datei > Speichern unter... und geben Sie einen Namen ein.",
    "Click Next.": "Klicken Sie auf Weiter.",
    "Select Delete Account.": "Wählen Sie Konto löschen.",
    "Meet Grace Hopper.": "Treffen Sie Grace Hopper.",
    "I read the New York Times.": "Ich habe die New York Times gelesen.",
    "Create a New Account": "Erstellen Sie ein neues Konto",
    "Plan A Fails as Talks Collapse": "Plan A scheitert, wenn die Gespräche zusammenbrechen",
    "Go to Settings > Privacy.": "Gehen Sie zu Einstellungen > Privatsphäre.",
    "archive has no newlines in header": "Archiv hat keine neuen Zeilen im Kopf",
    "Size: %dx%d": "Größe: %dx%d",
    "_All Pages": "_Alle Seiten",
    "@little_girl loves #dogs on her iPhone :)": "@little_girl liebt #dogs auf ihrem iPhone :)",
    "Собака бежит по улице.": "Собака бежит по улице.",
    "The parcel weighs 1,250 kg.": "Das Paket wiegt 1.250 kg.",
    "The company lost $1.5 million last year.":
        "Das Unternehmen hat im vergangenen Jahr 1,5 Millionen Dollar verloren.",
    "He earned $2 billion in 2013.": "Er verdiente 2013 2 Milliarden Dollar.",
    "It is open from 9 a.m. to 2 p.m. daily.": "Es ist täglich von 9.00 bis 14.00 Uhr geöffnet.",
    "A boy buys a ball for $8.35.": "Ein Junge kauft eine Kugel für 8,35 $.",
    "They paid the $100 fee.": "Sie bezahlten die 100-Dollar-Gebühren.",
    "They think that £20m is a good price.": "Sie halten 20 Millionen Pfund für einen guten Preis.",
    "It was worth $3m.": "Es lag im Wert von 3 Millionen Dollar.",
    "My father died at the age of forty-nine.": "Mein Vater starb im Alter von 49 Jahren.",
    "Prices rose from $3–$5 million.": "Die Preise sind von 3–5 Millionen Dollar gestiegen.",
    "Do you live in the U.S.?": "Wohnen Sie in den USA?",
    "He is six feet tall.": "Er ist sechs Fuß hoch.",
    "The room has 400 square feet.": "Das Zimmer hat 400 Quadratfuß.",
    "It has a very low carbon footprint.": "Es hat einen sehr niedrigen CO2-Fußabdruck.",
    "He came in the mid-1990's.": "Er kam Mitte der 1990er Jahre.",
    "Take 2x0.5mg daily.": "Nehmen Sie 2x0,5mg täglich.",
    "The fine was N5,000 or Ksh2,500,000 or EUR12.50.": "Die Geldstrafe betrug N5.000 oder Ksh2.500.000 oder EUR12,50.",
    "Set it to t=0.5 or n=1,200.": "Setzen Sie es auf t=0.5 oder n=1,200.",
    "Run it with --ids=1,2,3 or --fields=name,size now.":
        "Starten Sie es jetzt mit --ids=1,2,3 oder --fields=name,size.",
    "The water was +18.5 °C at noon.": "Das Wasser war +18,5 °C um Mittag.",
    "He earns $50k/yr, or $25/hr.": "Er verdient $50k pro Jahr, oder $25 pro Stunde.",
    "Coffee w/ milk, please.": "Kaffee mit Milch, bitte.",
    "It is 12 <b>mi</b> away and <b>3ft</b> wide.": "Es ist 12 <b>Meilen</b> entfernt und <b>3 Fuß</b> breit.",
    "The offer ends on Tue., Jan. 5.": "Das Angebot endet am Dienstag, den 5. Januar.",
    # Its vocabulary has no Ö, ř or ğ.
    "Oil prices rose in Austria.": "Die Ölpreise sind in Österreich gestiegen.",
    "Ask Dvořák or Erdoğan.": "Fragen Sie Dvořák oder Erdoğan.",
}


@pytest.fixture(scope="module")
def translator(t5_small):
    return Translator(t5_small, SearchSettings(source_language="en", target_language="de", threads=1))


def test_text_as_people_write_it(translator):
    assert dict(zip(EXACT, translator.translate(EXACT), strict=True)) == EXACT


@pytest.mark.parametrize("engine", ["ctranslate2", "torch"])
def test_a_sentence_that_the_model_copies_is_translated(t5_small, engine):
    copied = {"Nice to meet you.": "Schön, Sie kennenzulernen.", "Invalid size specifier": "Ungültige Größenangabe"}
    assert run("decode-beam", t5_small, *EN_DE, stdin="\n".join(copied)).lines == list(copied)
    translations = run("translate", t5_small, *EN_DE, "--engine", engine, stdin="\n".join(copied)).lines
    assert translations == list(copied.values())


def test_names_and_other_languages_are_still_copied(translator):
    lines = ["Ludwig van Beethoven", "Rio de Janeiro, Frankfurt am Main, Santiago de Chile", "pip install numpy scipy",
             "Die Wirkung von Vitamin D auf den Krebs wurde ebenfalls noch nicht deutlich aufgezeigt."]
    assert translator.translate(lines) == lines


def test_a_complaint_does_not_turn_into_recited_praise(translator, t5_small):
    complaints = {"The bathroom was filthy.": "Das Badezimmer war schmutzig.",
                  "Parking is expensive.": "Parken ist teuer."}
    bare = run("decode-beam", t5_small, *EN_DE, stdin="\n".join(complaints)).lines
    assert "freundliches Personal" in bare[0] and "zentral gelegen" in bare[1]
    assert translator.translate(complaints) == list(complaints.values())


def test_a_long_sentence_is_translated_to_its_end(translator, t5_small):
    sentence = ("The committee reviewed the annual budget of the regional transport authority, examined the "
                "complaints submitted by residents of the northern districts, compared the maintenance contracts "
                "awarded during the previous administration, and questioned the engineers who were responsible for "
                "the delayed construction of the railway bridge, but it postponed every decision about ticket prices, "
                "parking regulations, the salaries of the bus drivers, the purchase of electric vehicles and the "
                "future of the harbour ferry until after the summer holidays.")
    # Whole, it has more than the 113 pieces after which t5-small stops.
    for line in (*run("decode-beam", t5_small, *EN_DE, stdin=sentence).lines, *translator.translate([sentence])):
        assert line.startswith("Der Ausschu") and "Sommer" in line and line.count(".") == 1


def test_a_dose_is_not_swapped_with_its_frequency(translator):
    [text] = translator.translate(["Take one tablet twice daily."])
    assert text.startswith("Nehmen Sie 1 Tablett") and text.endswith("zweimal täglich.")


def test_a_letter_that_the_vocabulary_lacks_makes_the_commonest_word(t5_small):
    romanian = Translator(t5_small, SearchSettings(source_language="en", target_language="ro", threads=1))
    assert romanian.translate(["And then he left."]) == ["Și apoi a plecat."]


def test_a_supplied_letter_is_no_capital_within_a_sentence(t5_small):
    french = Translator(t5_small, SearchSettings(source_language="en", target_language="fr", threads=1))
    assert "mise en œuvre" in french.translate(["GnuTLS: unimplemented 'secure-protocol' option value %d"])[0]


def test_french_for_signs_subjects_and_capitals(t5_small):
    french = Translator(t5_small, SearchSettings(source_language="en", target_language="fr", threads=1))
    expected = {"The balance is -$1,250.50 today.": "Le solde est de -1\u202f250,50 $ aujourd'hui.",
                "The ticket costs US$50.": "Le billet coûte 50 US$.",
                "Re: Meeting on Monday": "Re: Réunion du lundi",
                "Input/output error": "Erreur d'entrée et de sortie"}  # The model puts "3.1" before it.
    assert french.translate(expected) == list(expected.values())


def test_french_keeps_its_elisions_and_its_capital_a(t5_small):
    french = Translator(t5_small, SearchSettings(source_language="en", target_language="fr", threads=1))
    assert french.translate(["Go to timeline", "From today, prices rise."]) == [
        "Passez à l'échéancier", "À partir d'aujourd'hui, les prix augmentent."]


def test_fractions_and_primes_stay_with_what_they_measure(t5_small):
    french = Translator(t5_small, SearchSettings(source_language="en", target_language="fr", threads=1))
    expected = {"Take ½ tablet in the morning.": "Prenez ½ comprimé le matin.",
                "Take 1½ tablets twice daily.": "Prenez 1½ comprimés deux fois par jour.",
                'Cut a ¼" slice.': "Coupez une tranche de ¼ po.",
                "A 5′ 7″ man.": "Un homme de 5′ 7″.",
                "The tower stands at 48°51′30″N.": "La tour est située à 48°51′30″N."}
    assert french.translate(expected) == list(expected.values())


def test_two_times_that_the_model_writes_alike_do_not_change_places(t5_small):
    french = Translator(t5_small, SearchSettings(source_language="en", target_language="fr", threads=1))
    [line] = french.translate(["It starts at 12 a.m. and ends at 12 p.m."])
    assert line.startswith("Il commence à 12 a.m.") and line.endswith("se termine à 12 heures.")


def test_a_copy_that_the_beam_only_paraphrases_is_translated_greedily(translator):
    [text] = translator.translate(["Royal Mail 1st Class Signed For (1 working day) for large and expensive goods"])
    assert text.endswith("(1 Werktag) für große und teure Waren")


def test_a_copy_is_reported_and_not_replaced_by_an_invented_sentence(t5_small, tmp_path):
    lines = ["I had a confirmed reservation went.", "Thank you."]
    result = run("translate", t5_small, *EN_DE, "--explain", tmp_path / "log", stdin="\n".join(lines))
    assert result.lines[0] == lines[0] and "untranslated in 1 line" in result.stderr
    records = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert [record["flags"] for record in records] == [["left untranslated"], []]


def test_a_copied_sentence_keeps_its_terms(translator):
    [line] = translator.translate(["i would like to give away a store credit code"], [[("code", "Kennung")]])
    assert line.startswith("ich möchte") and "Kennung" in line


def test_a_term_in_shorthand_is_not_spelt_out(translator):
    [line] = translator.translate(["The flat has 800 sq ft of space."], [[("sq ft", "ft²")]])
    assert "800 ft²" in line


def test_characters_that_it_cannot_read_are_carried_over(translator):
    [line] = translator.translate(["Use a ~ or ^ or { to begin, says Собака, if x < y."])
    assert re.findall(r"[~^{<⁇]|Собака", line) == ["~", "^", "{", "Собака", "<"]


def test_a_term_takes_the_place_of_the_models_word(translator):
    lines = translator.translate(["The woman reads a book in the park.", "The dog is in the water."], [
        [("woman", "Dame"), ("book", "Heft"), ("park", "Park")], [("water", "Öl"), ("dog", "Hund")]])
    assert lines == ["Die Dame liest ein Heft im Park.", "Der Hund ist im Öl."]


@pytest.mark.parametrize(("sentence", "term", "expected"), [
    ("She plays with the children.", ("children", "Kind"), "Sie spielt mit den Kindern."),
    ("The holiday season begins.", ("holiday", "Ferien"), "Die Feriensaison beginnt."),
    ("He lives in a big house.", ("big", "riesig"), "Er lebt in einem riesigen Haus."),
    ("The price of the car rose.", ("car", "Wagen"), "Der Preis des Wagens stieg."),
    ("He bought a new car.", ("car", "Limousine"), "Er kaufte eine neue Limousine."),
    ("The police arrested the man.", ("arrested", "festnehmen"), "Die Polizei hat den Mann festgenommen."),
])
def test_a_term_fits_the_grammar_around_it(translator, sentence, term, expected):
    assert translator.translate([sentence], [[term]]) == [expected]


def test_an_exact_term_is_a_word_of_its_own_as_listed(translator, t5_small):
    exact = Translator(t5_small, SearchSettings(source_language="en", target_language="de"), exact_terms=True,
                       decoder=translator._decoder)
    lines = exact.translate(["The price of the car rose.", "The holiday season begins."],
                            [[("car", "Wagen")], [("holiday", "Ferien")]])
    assert lines == ["Der Preis für den Wagen stieg.", "Die Ferien-Saison beginnt."]


def test_a_corrected_word_carries_over(translator, t5_small, tmp_path):
    with Corrections(tmp_path / "corrections.db") as store:
        store.add("A man is riding a bike.", "Ein Mann fährt ein Velo.", "en", "de")
        taught = Translator(t5_small, SearchSettings(source_language="en", target_language="de"), corrections=store,
                            decoder=translator._decoder)
        assert taught.translate(["A woman stands next to a red bike."]) == ["Eine Frau steht neben einem roten Velo."]


def test_tags_are_projected_onto_a_given_translation(translator):
    projected = translator.project_tags("Yesterday I <b>bought</b> a <i>red car</i>.",
                                        "Ein rotes Auto habe ich gestern gekauft.")
    assert projected == "Ein <i>rotes Auto</i> habe ich gestern <b>gekauft</b>."


def test_once_cached_it_needs_no_network_and_no_torch(translator, t5_small):
    script = (f"import sys, mtkit; settings = mtkit.SearchSettings(source_language='en', target_language='fr'); "
              f"print(*mtkit.Translator('{t5_small}', settings).translate(['Good morning.'])); "
              "print(*sorted({'torch', 'transformers', 'numba', 'huggingface_hub.hf_api'} & set(sys.modules)))")
    assert shell(f'{sys.executable} -c "{script}"').lines == ["Bonjour.", ""]


def test_it_scores_and_reranks(translator, t5_small):
    pairs = "The dog runs.\tDer Hund läuft.\nThe dog runs.\tDie Katze schläft.\n\t\n"
    good, bad, empty = map(float, run("score-pairs", t5_small, *EN_DE, stdin=pairs).lines)
    assert empty == 0 > good > bad + 5
    assert run("decode-beam", t5_small, *EN_DE, stdin="The dog runs.\n\n").lines == ["Der Hund läuft.", ""]


def test_a_label_gets_a_word_where_the_model_alone_writes_a_row_of_dashes_or_codes(t5_small):
    words = run("translate", t5_small, "--src", "en", "--tgt", "fr", "--threads", 1, stdin="string\nsymbol\nFree\n")
    assert words.lines == ["chaîne", "symbole", "Libre"]
