import tomllib
from itertools import cycle

import cmarkgfm
import pytest
import yaml
from cmarkgfm.cmark import Options
from hypothesis import given, settings, strategies

from mtkit.streams import UserError
from tests.documents.web_pages import (
    AWKWARD_TEXT,
    between_tags,
    outline,
    parsed,
    segments,
    sides,
    translated,
    word_for_word,
)

DOG = "«A dog¦Ein Hund»"
DOCUMENT = f"""---
title: {DOG}  # a dog
description: «>
  A red
  dog¦"Ein rot Hund"»
slug: a dog
lang: «en¦de»
author: {{title: A dog}}
---
#  {DOG}  #

{DOG}
=====

> [!NOTE]
> «The **red
> dog** runs¦Der **rot Hund** läuft».[^dog]  \n> «A ~~cat~~ sees¦Ein ~~Katze~~ sieht» `the  dog`.

- [x] {DOG}
  1) [{DOG}](the/dog "{DOG}") «and¦und» ![{DOG}](<a dog.png> '{DOG}')

| {DOG} | «dog \\| cat¦Hund \\| Katze» |
|:--|--:|
| `a \\| dog` | {DOG}<br>{DOG} |

```a dog
the dog
```

    the dog

<!-- the dog -->
<p align="center" title="{DOG}">
  {DOG}
</p>

[dog]: the/dog ({DOG})
[^dog]: {DOG}
"""


def rendered(markdown):
    """By GitHub's parser."""
    return parsed(cmarkgfm.markdown_to_html_with_extensions(
        markdown, Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES, ["table", "strikethrough", "autolink"]
    ))


@pytest.mark.parametrize("mark, line_end", [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_only_the_text_changes(mark, line_end):
    source, target = sides(mark + DOCUMENT.replace("\n", line_end))
    assert translated("markdown", source) == target
    assert translated("markdown", source, between_tags(str), target="en") == source


@pytest.mark.parametrize("marked", [
    "[«dog¦Hund»]«¦[dog]»\n\n[dog]: a",
    "«The¦Der» [«dog¦Hund»][«¦dog»], [acme], [«cat¦Katze»][dog], ![«dog¦Hund»]«¦[dog]»\n\n[dog]: a\n[acme]: b",
    f"{DOG} <kbd>the dog</kbd> <span translate=no>the *dog*</span> <i lang=fr>a dog</i>",
    f"<div translate=no>\n\n# A dog\n\n</div>\n\n{DOG}",
    f"{DOG} <title> «runs¦läuft»\n\n{DOG}",
    f'> <a href="a">\n> {DOG}\n> </a>\n\n> {DOG} <img\n> alt="{DOG}">',
    f"{DOG} https://a.org/the_dog/__cat__.html <https://a.org/dog> the_dog@a.org :dog: $the dog$ [[the dog]]",
    f"{DOG} {{{{ the | dog }}}} `{{{{` «dog¦Hund» `}}}}`\n\n{{% highlight c %}}\na dog\n\na cat\n{{% endhighlight %}}",
    f":::tip\n{DOG}\n:::\n\n!!! note\n    {DOG}\n\n$$\nthe dog\n$$\n\n## {DOG} {{#the-dog}}",
    f"{DOG} [[the dog|a cat]] [see @dog, p. 5; -@cat] H~2~O\n\n*[DOG]: the dog\n\n{DOG}^[«the¦der» «dog¦Hund»: (1)]",
    f"/// caption\n{DOG}\n///\n\n--8<-- 'the dog'\n\n::: a.dog\n    options:\n      dog: the cat\n\n{DOG}\n{{ .dog }}",
    f"{DOG} ++dog+cat++ __:the-dog: «cat¦Katze»__",
    f"{DOG} {{{{< highlight c >}}}}\na dog\n\na cat\n{{{{< /highlight >}}}}\n\n"
    f"{{{{< code-toggle >}}}}\na = dog\n{{{{</ code-toggle >}}}}\n\n{{{{< dog >}}}}\n{DOG}\n{{{{</ dog >}}}}",
    "[«dog¦Hund»][the.cat] «sees¦sieht» [`dog`][] «and¦und» [«cat¦Katze»][«¦cat»]",
    f"{DOG} [1] 2 * 3 a_b &copy; \\#",
    f"---\n{DOG}\n\n---\n",
    f"{DOG}\n: {DOG}\n: {DOG}\n\n{DOG}\n\n:   {DOG}\n\n    {DOG}",
])
def test_syntax_is_kept(marked):
    source, target = sides(marked)
    assert translated("markdown", source) == target


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("opening", [
    "!!! dog", '!!! dog ""', f'!!! dog cat "{DOG}"', f'???+ dog "{DOG} `the dog`"', f'=== "{DOG}"',
    f'===+ "{DOG} :dog:"',
])
def test_the_content_of_an_admonition_or_a_tab_is_no_code(opening, line_end):
    content = f'{DOG}\n\n    ```\n    !!! dog "the dog"\n    ```\n\n    === "{DOG}"\n\n        - {DOG}'
    marked = f"{opening}\n\n    {content}\n\n{DOG}\n\n    a dog\n\n{opening}\n    {DOG}\n"
    source, target = sides(marked.replace("\n", line_end))
    assert translated("markdown", source) == target


@pytest.mark.parametrize("source, expected", [
    ('[dog](a){:title="the dog"} sees cat', 'Katze sieht [Hund](a){:title="the dog"}'),
    ('[dog](a "cat"){ .dog } sees cat', 'Katze sieht [Hund](a "Katze"){ .dog }'),
    ("[dog]{#dog} sees cat\n\n[dog]: a", "Katze sieht [Hund][dog]{#dog}\n\n[dog]: a"),
    ("`a`{.dog} sees :dog:{ .cat }", ":dog:{ .cat } sieht `a`{.dog}"),
])
def test_attributes_move_with_their_element(source, expected):
    assert translated("markdown", source, word_for_word(backwards=True)) == expected


def test_indices_and_citations_are_no_links():
    assert segments("markdown", "See dogs[i][j] and [1][2].") == ["See dogs[i][j] and [1][2]."]


def test_a_wrapped_paragraph_is_one_segment():
    source = "> - A *black\n>   dog* runs\nhome.\\\nSo."
    assert segments("markdown", source) == ["A <em>black dog</em> runs home.", "So."]


def test_two_ranges_in_unspaced_text_are_no_subscript():
    assert segments("markdown", "每天3~5次每次10~20分钟") == ["每天3~5次每次10~20分钟"]


def test_markup_follows_its_words():
    source = "**red dog** sees [cat]\n\n[cat]: a\n"
    expected = "[Katze][cat] sieht **Hund rot**\n\n[cat]: a\n"
    assert translated("markdown", source, word_for_word(backwards=True)) == expected


@pytest.mark.parametrize("translation, expected", [
    ("a<mtkit0.em> b </mtkit0.em>c", "a _b_ c"),
    ("一<mtkit0.em>二</mtkit0.em>三", "一*二*三"),
    ("一<mtkit0.em>「二」</mtkit0.em>三", "一<em>「二」</em>三"),
])
def test_emphasis_is_spelt_so_that_it_is_read(translation, expected):
    assert translated("markdown", "x _y_ z", lambda lines, places: [translation]) == expected


def test_a_quotation_mark_stays_out_of_an_address():
    result = rendered(translated("markdown", 'A dog sees "https://a.org/b".'))
    assert (result.find(".//a").get("href"), result.find(".//a").tail) == ("https://a.org/b", "“.")


def test_links_to_headings_still_lead_there():
    source, target = sides(
        f'[x](#a-dog-1) [x](#the-cat) [x](#acme)\n\n# {DOG}\n\n# «¦<a id="a-dog-1"></a>»{DOG}\n\n'
        '«The *cat*!¦<a id="the-cat"></a>Der *Katze*!»\n---\n\n# Acme\n'
    )
    assert translated("markdown", source) == target


@settings(max_examples=200)
@given(AWKWARD_TEXT, strategies.sampled_from([
    ("x", "p"), ("# x", "h1"), ("x\n===", "h1"), ("- x", "li"), ("x|`a`\n-|-", "th"), ("[x](a)", "a"), ("[x]", "a"),
    ("<div>\nx\n</div>", "div"),
]))
def test_a_translation_stays_text(text, place):
    source = f"{place[0]}\n\n[dog]: a\n[x]: b"
    result = rendered(translated("markdown", source, between_tags(lambda _: text)))
    assert result.findtext(f".//{place[1]}").split() == text.split()
    assert outline(result) == outline(rendered(source))


@settings(max_examples=100)
@given(strategies.lists(AWKWARD_TEXT, min_size=1, max_size=4))
def test_any_translation_renders_to_the_same_elements(texts):
    source = "a **b *c* d** _e_ [f](g 'h') i [dog] j `k` l ![m](n) o[^p] q  \nr ~~s~~\n\n[dog]: t \"u\"\n[^p]: v"
    endless = cycle(texts)
    result = translated("markdown", source, between_tags(lambda _: next(endless)))
    assert outline(rendered(result)) == outline(rendered(source))


def test_a_wrapped_line_may_end_in_a_space():
    assert segments("markdown", "A dog \nruns.") == ["A dog runs."]


@settings(max_examples=60)
@given(AWKWARD_TEXT.map(str.strip) | strategies.sampled_from(["no", "12", "null", "a: b", "a #b"]))
def test_front_matter_stays_valid(text):
    def front_matter(fence, fields):
        result = translated("markdown", f"{fence}\n{fields}\n{fence}\n", between_tags(lambda _: text))
        return result[3:-4]

    fields = "title: x\nsummary: 'x'\ndescription: |\n  x\nlayout: x"
    assert list(yaml.safe_load(front_matter("---", fields)).values()) == [text, text, text, "x"]
    fields = "title = 'x'\n[menu]\ntitle = 'x'"
    assert tomllib.loads(front_matter("+++", fields)) == {"title": text, "menu": {"title": "x"}}


def test_broken_front_matter_is_left_with_a_warning(capsys):
    source, target = sides(f"---\ntitle: A dog: a cat\n---\n{DOG}")
    assert translated("markdown", source) == target
    assert "line 2: the front matter is not valid" in capsys.readouterr().err


def test_a_file_in_another_language_is_refused():
    with pytest.raises(UserError, match="declares that it is in 'fr'"):
        translated("markdown", "---\nlang: fr\n---\nUn chien")
