import pytest

from mtkit.text.sentences import SentenceSplitter
from mtkit.text.truecasing import undo_truecase
from tests.support import refusal, run, write

TRAINING = "The dog sees the cat .\nAnna likes the iPhone .\nThe cat likes Anna and the US .\nAnna sees us , us .\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write(tmp_path_factory.mktemp("truecase") / "model", run("learn-truecase", stdin=TRAINING).stdout)


def test_the_first_word_of_a_sentence_is_no_evidence(model):
    assert {"the (3/3)", "Anna (1/1)", "us (2/3) US (1)"} <= set(model.read_text().splitlines())


def test_truecase(model):
    text = "The US sees Anna . The END\n&quot; Anna ! IPHONE\n\nUnseen DOG\none\ftwo\x85three\u2028four\n"
    assert run("truecase", model, stdin=text).lines == [
        "the US sees Anna . the END", "&quot; Anna ! iPhone", "", "Unseen dog", "one two\x85three\u2028four",
    ]


def test_a_model_of_moses_is_read_and_anything_else_refused(tmp_path):
    assert run("truecase", write(tmp_path / "moses", "the (9/10) The (1)\r\n"), stdin="The\n").stdout == "the\n"
    assert "line 1" in refusal("truecase", write(tmp_path / "text", "the dog\n"))
    assert "upgrade" in refusal("truecase", write(tmp_path / "new", "# mtkit truecase model, format version 2\n"))


@pytest.mark.parametrize("language, tokens, cased", [
    ("de", "&quot; der Hund . &quot; ( er bellt ) ! und : so", "&quot; Der Hund . &quot; ( Er bellt ) ! Und : so"),
    ("en", "iPhone sales . www.example.org is up . 3 cats", "iPhone sales . www.example.org is up . 3 cats"),
    ("en", "&lt;b&gt; bold &lt;/b&gt;", "&lt;b&gt; Bold &lt;/b&gt;"),
    ("es", "¿ él ?", "¿ Él ?"),
    ("tr", "iyi", "İyi"),
])
def test_undo(language, tokens, cased):
    assert undo_truecase(tokens, language) == cased


@pytest.mark.parametrize("language, paragraph", [
    ("en", 'Dr. Li paid 3.50 for No. 5 in the U.S. Army.| "Why?" she asked.| (No idea!)| See example.org.| Done'),
    ("en", "It is by Acme Corp.| It came in Jan.| The rest is due on Feb. 3 from Acme Corp. Europe."),
    ("en", "1. Open it...| <b>Then close it.</b>| <i>Now</i> run `a. B`."),
    ("en", "hello world.| how are you?| i paid approx. five pounds to mr. li... and left"),
    ("en", 'Remove the temp. files now.| She said "stop!" and left'),
    ("cs", "Prezident George W. Bush přijel.| Doc. Novák odjel."),
    ("uk", "Поет Т. Г. Шевченко жив у м. Київ.| Це все."),
    ("sw", "Dkt. Ali na Bw. Juma walikuja.| Waliondoka."),
    ("ar", "يعتقد د. مول ذلك.| وهذا صحيح."),
    ("th", "ดร. โทนี่มาเวลา 12.00 น. ตามเวลามาตรฐาน"),
    ("ja", "それで十分だ。と語った。|ところで、雨だ。"),
    ("ko", "간다. 라고 말했다.| 네.| 고양이가 왔다."),
    ("de", "Es war am 131. Kilometer.| Es waren 131.| Dann kam er."),
    ("de", "Am 3. Mai kam er, z. B. mit Dr. Ott.| „Gut.“| Ende."),
    ("de", "Offen Sa. 10–14 Uhr und am 3. Okt. 2020.| Siehe Tab. 2, z. Hd. Frau Ott.| Öffne einen Tab.| Es ist so."),
    ("en", "Open Sat. 10am to 2pm.| There he sat.| 20 people came."),
    ("en", "Store below 25°C.| Use 100 W.| Take vitamin C.| See Appendix A.| In 1999 W. Smith met 3 C. S. Lewis fans."),
    ("de", "Es ist einfach so.| 20 Leute kamen."),
    ("fr", "Ouvert le sam. 10 h, dès le 3 janv. 2020.| Il aime la mer.| Elle aussi."),
    ("es", "Véase la fig. 3, art. 12.| Fin."),
    ("fr", "« Ça va ? »| Oui."),
    ("ja", "「はい。」と言った。|次です！|終わり"),
    ("hi", "वह यहाँ है।| मैं नहीं।"),
    ("ar", "هل أنت هنا؟| نعم."),
])
def test_sentence_ends(language, paragraph):
    assert SentenceSplitter(language).split(paragraph.replace("|", "")) == [s.strip() for s in paragraph.split("|")]


def test_a_blank_line_follows_each_paragraph():
    text = "One. Two\nmore.\n\n\nThree.\n"
    assert run("split-sentences", "-l", "en", stdin=text).stdout == "One.\nTwo\n\nmore.\n\nThree.\n\n"
    assert run("split-sentences", "-l", "en", "--wrapped", stdin=text).stdout == "One.\nTwo more.\n\nThree.\n\n"
