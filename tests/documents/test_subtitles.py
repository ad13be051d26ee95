import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtkit.streams import UserError
from tests.documents.office_files import AWKWARD, changed, lines_of, reversing_translator, shouted


def srt(*cues):
    """Each cue lasts a second. None is a pause of ten."""
    blocks, second = [], 0
    for cue in cues:
        if cue is not None:
            start, end = (f"00:{time // 60:02}:{time % 60:02},000" for time in (second, second + 1))
            blocks.append(f"{len(blocks) + 1}\n{start} --> {end}\n{cue}\n")
        second += 10 if cue is None else 1
    return "\n".join(blocks).encode()


def vtt(*cues):
    return b"WEBVTT\n\n" + srt(*cues).replace(b",000", b".000")


FILES = {"srt": srt, "vtt": vtt}


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize(("cues", "sentences"), [
    (["A dog\nruns to", "London. A cat", "sleeps."], ["A dog runs to London.", "A cat sleeps."]),
    (["A dog runs to", "London."], ["A dog runs to London."]),
    (["- A dog?\n- Not a", "cat."], ["A dog?", "Not a cat."]),
    (["ANN: A dog\nBOB (V.O.): a cat"], ["A dog", "a cat"]),
    (["I think that...", "...it runs. Or...", "Never."], ["I think that it runs.", "Or...", "Never."]),
    (["<i>A dog</i>\n<i>runs</i>", "<i>to\nme.</i>"], ["A dog runs to me."]),
    (["A <i>red\ndog</i> runs."], ["A <i>red dog</i> runs."]),
    (["a dog runs", None, "a cat sleeps"], ["a dog runs", "a cat sleeps"]),
    (["[barking]", "a dog", "♪ la la ♪", "♪", "♪ la ♪"], ["[barking]", "a dog", "la la", "la"]),
    (["Chapter One", "The dog sees the cat."], ["Chapter One", "The dog sees the cat."]),
    (["Dogs run", "Cats sleep"], ["Dogs run", "Cats sleep"]),
    (["Ask Mr.", "Lee."], ["Ask Mr. Lee."]),
    (["一只狗", "在跑。猫", "在睡觉。"], ["一只狗在跑。", "猫在睡觉。"]),
    (["42", "dogs"], ["42 dogs"]),
    (["a dog", "[loud music\nplaying]", "Oh, no."], ["a dog", "[loud music playing]", "Oh, no."]),
    (["Made by us", "WHERE IS MY DOG?", "Ask the", "FBI."], ["Made by us", "WHERE IS MY DOG?", "Ask the FBI."]),
    (["Will Green: A dog\nruns", "Will Green: to me and", "ann's phone: a cat", "ann's phone: sleeps.", "Bo Li: yes",
      "one more thing: no."], ["A dog runs to me and", "a cat sleeps.", "yes one more thing: no."]),
    (["Note: A dog.", "A cat.", "Note: A man.", "A hat."], ["Note: A dog.", "A cat.", "Note: A man.", "A hat."]),
])
def test_sentences_are_whole_and_come_back_in_their_places(format, cues, sentences):
    data = FILES[format](*cues)
    assert lines_of(format, data) == sentences
    assert changed(format, data) == data
    if "<i>red" not in cues[0]:
        assert changed(format, data, shouted).lower() == data.lower()


def test_a_sound_in_capitals_is_read_as_a_word_but_a_speaker_is_not():
    cues = ["[APPLAUSE]", "[SIGHS]\nHello.", "[BILL]\nHello.", "Hello.\n(THUNDER)", "[FBI]", "<i>[STEPS]</i>"]
    german = {"[applause]": "[Beifall]", "[sighs]": "[seufzt]", "(thunder)": "(Donner)", "[steps]": "[Füße]"}
    expected = ["[BEIFALL]", "[SEUFZT]\nHello.", "[BILL]\nHello.", "Hello.\n(DONNER)", "[FBI]", "<i>[FÜSSE]</i>"]
    assert {"[BILL]", "[FBI]"} < set(lines_of("srt", srt(*cues)))
    assert changed("srt", srt(*cues), lambda line: german.get(line, line)) == srt(*expected)


def test_captions_without_punctuation_are_cut_into_parts():
    lines = lines_of("srt", srt(*["and the dog runs on"] * 100))
    assert " ".join(lines) == " ".join(["and the dog runs on"] * 100)
    assert all(5 <= len(line.split()) < 25 for line in lines)


@pytest.mark.parametrize(("cues", "translation", "expected"), [
    (["aaaa aaaa aaaa", "aaa."], "b c d e f g h i.", ["b c d e f g", "h i."]),
    (["aaaa aaaa", "aaaa aaaa."], "Ja, gut, so ist es.", ["Ja, gut,", "so ist es."]),
    (["a", "a", "aaaa aaaa aaaa aaaa."], "b c d.", ["b", "c", "d."]),
    (["oh\nwell", "yes."], "Ja.", ["Ja.", "Ja."]),
    (["<i>oh\nyes.</i>"], "Ja.", ["<i>Ja.</i>"]),
    (["aaaa", "aaaa."], "Oui ? Non !", ["Oui ?", "Non !"]),
    (["aaaa aaaa", "aaaa aaaa."], "我们喜欢，这个电影。", ["我们喜欢，", "这个电影。"]),
    (["aaaaa", "aaaaaaaaa."], "สุนัขวิ่งในสวน", ["สุนัข", "วิ่งในสวน"]),
    (["aaaa aaaa aaaa,", "aaaa aaaa."], "Nie im Leben, nicht einmal dann.", ["Nie im Leben,", "nicht einmal dann."]),
    (["I think that...", "...we should go."], "Ich denke, wir gehen.", ["Ich denke...", "...wir gehen."]),
    (["Al: a dog", "Al: runs."], "Ein Hund läuft.", ["Al: Ein Hund", "Al: läuft."]),
    (["a dog", "runs."], "", ["a dog", "runs."]),
    (["{\\an8}<i>- A dog\\Nruns.</i>"], "Ein Hund\n\nläuft.", ["{\\an8}<i>- Ein Hund\\Nläuft.</i>"]),
])
def test_a_translation_is_shared_out_by_length(cues, translation, expected):
    assert changed("srt", srt(*cues), lambda line: translation).decode() == srt(*expected).decode()


def test_tags_follow_their_words_into_another_cue(tmp_path):
    data = srt('The <font color="red">red dog</font>', "sees a cat.")
    expected = srt("Katze ein sieht", '<font color="red">Hund rot</font> der.')
    assert changed("srt", data, reversing_translator(tmp_path)) == expected


def test_all_of_webvtt_but_its_text_stays():
    text = ("WEBVTT a title\nLanguage: {}\n\nREGION\nid:r width:40%\n\nSTYLE\n::cue {{ color: red }}\n\nNOTE a dog\n\n"
            "intro\n00:01.000 --> 00:02.000 align:start line:0\n<v Ann>{}\n<v.loud Bob>&gt;&gt; {}\n\nNOTE\na cat\n\n"
            "00:02.000 --> 00:04.000\n{}<00:03.000> <c.x>{}</c>\n\n00:04.000 --> 00:05.000\n{{\"a\": \"dog\"}}")
    result = changed("vtt", text.format("en", "a dog", "cats &amp; mice", "run", "far").encode(), shouted)
    assert result.decode() == text.format("de", "A DOG", "CATS &amp; MICE", "RUN", "FAR")


def test_a_line_that_rolls_up_is_translated_once():
    data = vtt("a dog\nruns to", "runs to\nthe cat", "the cat\nand me")
    assert lines_of("vtt", data) == ["a dog runs to the cat and me"]
    assert changed("vtt", data, shouted) == vtt("A DOG\nRUNS TO", "RUNS TO\nTHE CAT", "THE CAT\nAND ME")


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize(("start", "end", "encoding"), [
    ("\ufeff", "\r\n", "utf-8"), ("", "\r", "utf-8"), ("\ufeff", " \r\n", "utf-16-le"),
])
def test_line_ends_and_encodings_survive(format, start, end, encoding):
    before, after = ((start + FILES[format](*cues).decode().replace("\n", end)).encode(encoding)
                     for cues in (["a dög\nruns", "far."], ["A DÖG\nRUNS", "FAR."]))
    assert changed(format, before, shouted) == after


def test_a_translation_stays_text():
    text = changed("vtt", vtt("dog"), lambda line: AWKWARD + "\0").decode().splitlines()[-1]
    assert html.unescape(text) == AWKWARD and not re.search("<|-->", text)
    text = changed("srt", srt("dog"), lambda line: AWKWARD).decode().splitlines()[-1]
    assert text.replace("\u2060", "") == AWKWARD and not re.search("<b|-->", text)


@pytest.mark.parametrize(("format", "data", "cause"), [
    ("srt", b"A dog runs.\n", "has no cue"), ("vtt", srt("dog"), "does not start with WEBVTT"),
    ("srt", srt("dog").replace(b"o", b"\xf6"), "line 3: byte 0xf6"), ("srt", srt("<b>a" * 300), "line 2: .* 256 tags"),
])
def test_refusals(format, data, cause):
    with pytest.raises(UserError, match=cause):
        lines_of(format, data)


WORDS = st.sampled_from(["dog", "A", "runs.", "...", "-", "<i>", "</i>", "♪", "狗。", "ANN:", "[x]", "<00:01.000>"])
ROWS = st.lists(st.lists(WORDS, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=3).map("\n".join)


@given(st.sampled_from(list(FILES)), st.lists(ROWS, min_size=1, max_size=5), st.text("ab 狗。\n<->", max_size=12))
def test_every_cue_keeps_its_times_and_some_text(format, cues, translation):
    data = FILES[format](*cues)
    before, after = (file.decode().split("\n\n") for file in (data, changed(format, data, lambda line: translation)))
    assert [block.split("\n")[:2] for block in before] == [block.split("\n")[:2] for block in after]
    for old, new in zip(before, after, strict=True):
        old, new = (re.sub(r"</?i>|<00.*?>", "", "".join(block.split("\n")[2:])).strip() for block in (old, new))
        assert bool(old) == bool(new)
