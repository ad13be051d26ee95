import json
import re

import pytest
from hypothesis import given

from mtkit.streams import UserError
from tests.documents.string_files import texts, translated

PLURAL = """{
  "n_one": "One dog",
  "n_other": "{{count}} dogs",
  "n_zero": "the cat"
}"""


def test_only_values_change():
    source = '\ufeff{ "dog" :"dog",\r\n\t"a": [1E2, null, "\\u00e9 cat", {"id": "dog", "b": "runs"}], "c": "\\/"}\r\n'
    assert translated("json", source, str) == source
    expected = source.replace(':"dog"', ':"Hund"').replace("cat", "Katze").replace("runs", "l\\u00e4uft")
    assert translated("json", source) == expected


@given(texts)
def test_a_translation_stays_text(text):
    assert json.loads(translated("json", '{"a": ["dog"]}', lambda line: text)) == {"a": [text]}


@pytest.mark.parametrize("value", ["$t(dog)", '$t(dog, {"cat": 2})', "@:dog.cat", "%<dog>d", "%dog%", ":dog"])
def test_a_librarys_own_syntax_is_kept(value):
    assert json.loads(translated("json", json.dumps({"a": f"the {value} runs"}))) == {"a": f"der {value} läuft"}


@pytest.mark.parametrize("value, lines, expected", [
    ("{0} the cat|{1} One dog|[2,*] :count dogs", ["the cat", "One dog", "{x} dogs"],
     "{0} der Katze|{1} Ein Hund|[2,*] :count Hunde"),
    ("{1}One year|]1,Inf[:count dogs", ["One year", "{x} dogs"], "{1}Ein Jahr|]1,Inf[:count Hunde"),
    ("One cat.|%count% dogs.", ["One cat.", "{x} dogs."], "Ein Katze.|%count% Hunde."),
    ("{0} dog | {0} dogs", ["{0} dog ", " {0} dogs"], "{0} Hund | {0} Hunde"),
    ("(1)[One dog];(2-7)[the [cat] (dogs)]; (8-inf) [{{count}} dogs];",
     ["One dog", "the [cat] (dogs)", "{{count}} dogs"],
     "(1)[Ein Hund];(2-7)[der [Katze] (Hunde)]; (8-inf) [{{count}} Hunde];"),
    ("(1){$t(dog) runs};(2-inf){dogs {{count}}}", ["{x} runs", "dogs {{count}}"],
     "(1){$t(dog) läuft};(2-inf){Hunde {{count}}}"),
    ("(1) [dog] runs", ["(1) [dog] runs"], "(1) [Hund] läuft"),
    ("dog|dogs", ["dog", "dogs"], "Hund|Hunde"),
    ("the dog [on|off] the cat", ["the dog [on|off] the cat"], "der Hund [on|off] der Katze"),
    ("the <kbd>a|b</kbd> the cat", ["the <kbd>a|b</kbd> the cat"], "der <kbd>a|b</kbd> der Katze"),
    ("the dog *|NAME|* the cat", ["the dog *|NAME|* the cat"], "der Hund *|NAME|* der Katze"),
    ("the dog |name| the cat", ["the dog |name| the cat"], "der Hund |name| der Katze"),
])
def test_forms_between_bars_are_translated_apart(value, lines, expected):
    assert json.loads(translated("json", json.dumps({"a": value}), asked=(asked := []))) == {"a": expected}
    assert [re.sub(r"mtkit\d+\.", "", line) for line, _ in asked] == lines


def test_a_semicolon_of_the_models_does_not_end_an_interval():
    output = translated("json", '{"a_interval": "(1)[dog];(2-inf)[dogs];"}', lambda line: "ja; nein")
    assert json.loads(output) == {"a_interval": "(1)[ja, nein];(2-inf)[ja, nein];"}


@pytest.mark.parametrize("value, line, expected", [
    ("the [[dog:cat|dog]] runs, $1", "the <g>dog</g> runs, {x}", "der [[dog:cat|Hund]] läuft, $1"),
    ("[{{fullurl:dog|cat=1}} the '''dog'''] [[cat]]", "<g>the <g>dog</g></g> {x}",
     "[{{fullurl:dog|cat=1}} der '''Hund'''] [[cat]]"),
    ("[$1 dog] [cat] [[File:dog.png|cat]]", "<g>dog</g> [cat] {x}", "[$1 Hund] [Katze] [[File:dog.png|cat]]"),
])
def test_mediawikis_links_keep_their_targets(value, line, expected):
    source = {"@metadata": {"authors": ["dog"]}, "a": value}
    assert json.loads(translated("json", json.dumps(source), asked=(asked := []))) == source | {"a": expected}
    assert [re.sub(r"mtkit\d+\.", "", text) for text, _ in asked] == [line]


@pytest.mark.parametrize("target, expected", [
    ("de", {"n_one": "Ein Hund", "n_other": "{{count}} Hunde", "n_zero": "der Katze"}),
    ("ja", {"n_other": "{{count}} Hunde", "n_zero": "der Katze"}),
    ("pl", {"n_one": "Ein Hund", **dict.fromkeys(["n_few", "n_many", "n_other"], "{{count}} Hunde"),
            "n_zero": "der Katze"}),
    # Russian's "one" also serves 21, so it must show the count.
    ("ru", {**dict.fromkeys(["n_one", "n_few", "n_many", "n_other"], "{{count}} Hunde"), "n_zero": "der Katze"}),
])
def test_plural_keys_follow_the_target_language(target, expected):
    assert translated("json", PLURAL, target=target) == json.dumps(expected, indent=2)


def test_each_form_tells_the_translator_its_counts():
    translated("json", PLURAL, target="pl", asked=(asked := []))
    assert [(place.id, place.counts[:3]) for _, place in asked] == [
        ("n", ()), ("n", (1,)), ("n", (2, 3, 4)), ("n", (0, 5, 6)), ("n", ())]


def test_ordinals_have_categories_of_their_own():
    source = '{"p_ordinal_few": "3rd", "p_ordinal_one": "1st", "p_ordinal_other": "4th", // c\n"p_ordinal_two": "2nd"}'
    assert json.loads(translated("json", source)) == {"p_ordinal_other": "4th"}
    assert json.loads(translated("json", source, target="fr")) == {"p_ordinal_one": "1st", "p_ordinal_other": "4th"}


def test_other_is_made_from_the_form_for_whole_numbers():
    source = json.dumps({"n": {name: f"{name} {{count}}" for name in ("one", "few", "many", "other")}})
    assert json.loads(translated("json", source, source="ru")) == {"n": {"one": "one {count}", "other": "many {count}"}}


@pytest.mark.parametrize("source", ['{"step_one": "a", "step_two": "b"}', '{"all": "a", "one": "b", "other": "c"}'])
def test_keys_that_only_look_like_plurals_stay(source):
    assert translated("json", source, str, target="ar") == source


def test_arb_keeps_its_metadata_and_names_its_new_language():
    source = {"@@locale": "en", "dog": "the dog", "@dog": {"description": "the dog"}, "n_one": "a", "n_other": "b"}
    output = json.loads(translated("json", json.dumps(source), target="zh-Hant"))
    assert output == source | {"@@locale": "zh_Hant", "dog": "der Hund"}
    with pytest.raises(UserError, match="says that it is in 'en'"):
        translated("json", json.dumps(source), source="fr")


@pytest.mark.parametrize("value, expected", [("It''s {dog}", "l''{dog} d''eau"), ("It's {dog}", "l’{dog} d'eau")])
def test_an_apostrophe_does_not_hide_an_argument(value, expected):
    output = translated("json", json.dumps({"a": value}), lambda line: "l'{dog} d'eau", name="a.arb")
    assert json.loads(output) == {"a": expected}


def test_an_extensions_notes_and_placeholders_stay():
    source = """{ // the dog
      "a": {"message": "the $dog$ $B_START$runs$B_END$ $$", "description": "the dog",
            "placeholders": {"dog": {"content": "$1", "example": "cat"}}}}"""
    assert translated("json", source, asked=(asked := [])) == source.replace("the $", "der $").replace("runs", "läuft")
    assert asked[0][0] == "the {mtkit0.x} <mtkit1.x>runs</mtkit1.x> $"


def test_existing_values_are_kept(capsys):
    earlier = '{"n_other": "Köter", "n_two": "Paar", "n_one": "", "gone": "weg", "list": ["x"]}'
    source = '{"n_one": "One dog", "n_other": "{{count}} dogs", "list": ["dog", "cat"]}'
    assert json.loads(translated("json", source, existing=earlier, asked=(asked := []))) == {
        "n_one": "Ein Hund", "n_two": "Paar", "n_other": "Köter", "list": ["Hund", "Katze"]}
    assert len(asked) == 3 and "kept 2 value(s); left out 2" in capsys.readouterr().err
    with pytest.raises(UserError, match="no key in common"):
        translated("json", source, existing='{"a": "b"}')


@pytest.mark.parametrize("source, complaint", [
    ('{"a": "b",\n}', "line 2: not JSON .*comma"),
    ('{"a": "b"}\n{"a": "c"}', "not JSON Lines"),
    ('{"sourceLanguage": "en", "strings": {}}', "export it as XLIFF"),
    ('{"en": {"a": "b"}, "de": {"a": "c"}}', "several languages"),
    ("[" * 101 + "]" * 101, "over 100 deep"),
    ("[" * 100_000, "over 100 deep"),
], ids=range(6))
def test_a_refusal_names_its_cause(source, complaint):
    with pytest.raises(UserError, match=complaint):
        translated("json", source)


def test_values_may_nest_up_to_the_limit():
    assert translated("json", "[" * 100 + '"dog"' + "]" * 100) == "[" * 100 + '"Hund"' + "]" * 100


@pytest.mark.parametrize("target, numbered", [
    ("de", []), ("ja", ["{{count}} Hunde"]), ("pl", ["Ein Hund", "{{count}} Hunde", "{{count}} Hunde"]),
    ("ru", ["{{count}} Hunde"] * 3), ("sl", ["{{count}} Hunde"] * 4),
])
def test_older_i18next_gets_numbered_keys(target, numbered):
    source = '{"n": "One dog", "n_plural": "{{count}} dogs"}'
    expected = {f"n_{number}": text for number, text in enumerate(numbered)}
    expected |= {"n": "Ein Hund", "n_plural": "{{count}} Hunde"}
    assert json.loads(translated("json", source, target=target)) == expected


def test_numbered_keys_tell_their_counts_and_need_a_sign_of_i18next():
    translated("json", '{"n": "{{count}} dog", "n_plural": "{{count}} dogs"}', target="ru", asked=(asked := []))
    assert [place.counts[:2] for _, place in asked] == [(1,), (1, 21), (2, 3), (0, 5), (2, 3)]
    assert list(json.loads(translated("json", '{"n": "dog", "n_plural": "dogs"}', target="ru"))) == ["n", "n_plural"]


def test_the_form_for_millions_has_the_samples_of_other():
    translated("json", '{"n_one": "{{count}} dog", "n_other": "{{count}} dogs"}', target="fr", asked=(asked := []))
    assert [place.counts[:2] for _, place in asked] == [(0, 1), (2, 3), (2, 3)]
