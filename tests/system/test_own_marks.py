"""A pretrained model's brackets and quotation marks, in languages that have other ones or use more."""

import pytest

from tests.system.stand_in_models import Writing


@pytest.mark.parametrize("pair, source, written, expected", [
    ("en-ja", "He led the agency (NSA) then.", "彼は当時その機関（NSA）を率いた。", None),
    ("en-ja", 'He said, "I did not hear it."', "彼は「聞こえなかった」と述べた。", None),
    ("en-ja", 'He asked, "Why not?"', "彼は「なぜだめなの？」と尋ねた。", None),
    ("en-zh", "Layton met the centre (NHC) today.", "林顿（Layton）今天会见了该中心（NHC）。", None),
    ("zh-en", "哈珀（Stephen Harper）访问了该中心（NHC）。", "Stephen Harper visited the centre (NHC).", None),
    ("ja-en", "震源は約20 km（15マイル）の地点でした。", "The epicentre was about 20 km (15 miles) away.", None),
    ("de-en", "Er sprach von „Anarchie“ im Land.", "He spoke of 'anarchy' in the country's north.",
     "He spoke of “anarchy” in the country's north."),
    ("en-ja", "It was originally local.", "もともとは地元のものだった。", None),
    ("en-de", 'He joined artists ("the wave") then.', 'Er ging damals zu Künstlern („die Welle“).', None),
    ("fr-en", 'Il a dit " nous restons " hier soir.', 'He said "we are staying" last night.', None),
    ("fr-en", "Cela va être palpitant. »", "That will be thrilling.", "That will be thrilling.”"),
    ("en-ko", "Cannot connect to the server %s.", "서버 %s에 연결할 수 없습니다.", None),
    ("en-zh", "It has type %s, but we need %s.", "它的类型是%s，但我们需要%s。", None),
    ("en-tr", "The file, made by %s, is old.", "%s tarafından yapılan dosya eski.", None),
    ("en-de", "Run pwd [-LP] now.", "Führen Sie pwd [-LP] jetzt aus.", None),
    ("en-ko", "It is a disk image (compressed) now.", "이제 디스크 이미지(압축)입니다.", None),
    ("en-th", "It was out by 11:35 pm.", "ดับไฟได้ในเวลา 23:35 น.", None),
    ("en-de", "Hold the button of the eReader.", "Halten Sie die Taste des eReaders.", None),
])
def test_a_right_translation_keeps_its_marks(translator, pair, source, written, expected):
    model = Writing(written)
    assert translator(model, *pair.split("-"), restore="cat").translate([source]) == [expected or written]
    assert len(model.searches) == 1


@pytest.mark.parametrize("pair, source, written", [
    ("en-fr", "What happened next?", "Qu'est-ce qui s'est passé ensuite ?"),
    ("en-fr", "You should apologize.", "Vous devez vous excuser."),
    ("en-de", "Watch the road.", "Pass auf die Straße auf."),
    ("de-en", "Tom war mein Urururgroßvater.", "Tom was my great-great-great-grandfather."),
    ("de-en", "Tom ist der Freund eines Freundes von mir.", "Tom is a friend of a friend of mine."),
    ("de-en", "Es regnete stundenlang.", "It rained for hours and hours."),
    ("fr-en", "Pourquoi ?", "Why do I think this?"),
])
def test_a_fluent_model_keeps_the_words_that_it_repeats(translator, pair, source, written):
    assert translator(Writing(written), *pair.split("-"), restore="cat").translate([source]) == [written]


@pytest.mark.parametrize("language, source", [("ja", "電源を ON にする。"), ("zh", "请按POWER BUTTON开机。"),
                                              ("ar", "اضغط على زر POWER ON الآن.")])
def test_capitals_in_a_script_without_case_are_no_shouting(translator, language, source):
    model = Writing("Turn the power on.")
    assert translator(model, language, "en", restore="cat").translate([source]) == ["Turn the power on."]


def test_its_real_loop_is_cut_to_one_copy(translator):
    model = Writing("Es ist eine neue eine neue eine neue eine neue Brücke.")
    assert translator(model).translate(["It is a new bridge for the town."]) == ["Es ist eine neue Brücke."]


def test_a_loop_in_japanese_is_still_cut(translator):
    assert translator(Writing("犬が走る走る走る走る。"), "en", "ja").translate(["The dog runs."]) == ["犬が走る。"]
