"""Text of a page that is also data. html5lib reads what a form would submit."""

import pytest

from tests.documents.web_pages import between_tags, parsed, sides, translated

DOG = "«A dog¦Ein Hund»"
FORM = """<form><p>The man sees <select name=pet>
  <option>A dog
  <option selected title="the cat">
    the   red
    cat &amp; "dog"&nbsp;&lt;b&gt;<!-- the file --></option>
  <optgroup label="the file"><OPTION>a café dog<option value="">a man</optgroup>
  <option data-value=x>a cat</select> and a dog.
<input list=pets><datalist id=pets><option>one dog</option></datalist>
<input type=submit name=action value="save"></form>
"""


def submitted(page):
    root = parsed(page)
    options = [each.get("value", each.text) for each in root.iter("option")]
    return options + [each.get("value") for each in root.iter("input") if each.get("name")]


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_a_form_submits_what_it_did(format):
    page = translated(format, FORM)
    assert submitted(page) == ["A dog", 'the red cat & "dog"\xa0<b>', "a café dog", "", "a cat", "one dog", "save"]
    labels = [each.text.split()[:2] for each in parsed(page).iter("option")]
    assert labels == [["Ein", "Hund"], ["der", "rot"], ["ein", "café"], ["ein", "Mann"], ["ein", "Katze"],
                      ["eine", "Hund"]]


def test_an_option_that_comes_back_the_same_keeps_its_bytes():
    assert translated("html", FORM, between_tags(str)) == FORM


def test_a_value_is_written_in_the_encoding_of_the_page():
    page = translated("html", b"<meta charset=iso-8859-1><option>dog &#20013;")
    assert page == b'<meta charset=iso-8859-1><option value="dog &#20013;">Hund &#20013;'


@pytest.mark.parametrize("marked", [
    f'<option«¦ value="A dog"» {{% if a %}}selected{{% endif %}}>{DOG}</option>',
    f'<option :value="a">{DOG}<option [ngValue]="a">{DOG}<option {{% if a %}}value="b"{{% endif %}}>{DOG}',
    f'<option>{{{{ n }}}} dog</option><option>{{% if a %}}dog{{% endif %}}<option value="{{{{ n }}}}">{DOG}',
    f'<option«¦ value="A dog"» translate=no><b translate=yes>{DOG}</b></option>',
    f'<?xml version="1.0"?><select><option/><option«¦ value="A dog"»>{DOG}</option></select>',
    f'<input type=SUBMIT name=a value="A dog" title="{DOG}"><input type=submit name=a translate=yes value="{DOG}">',
    f'<input type=button name=a value="{DOG}"><button name=a value="A dog">{DOG}</button>',
    f'<a download="A dog.pdf" title="{DOG}">{DOG}</a>',
    f'<link rel="alternate stylesheet" title="A dog"><style title="A dog"></style><link rel=next title="{DOG}">',
])
def test_what_is_also_data_stays(marked):
    source, target = sides(marked)
    assert translated("html", source) == target
