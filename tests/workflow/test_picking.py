import pytest

from tests.support import refusal, run, write

SOURCE = "A dog runs in the park."
REFERENCE = "Ein Hund läuft im Park."


def nbest(*lists):
    return "".join(f"{line} ||| {text} ||| F= 0 ||| 0\n" for line, texts in enumerate(lists) for text in texts)


def test_each_source_gets_its_nearest_sound_candidate_or_is_counted(tmp_path):
    cases = [
        (SOURCE, REFERENCE, ["Ein Köter rennt im Garten.", "Ein Hund rennt im Park."], "Ein Hund rennt im Park."),
        (SOURCE, "", [SOURCE, "Ein Köter rennt.", REFERENCE], "Ein Köter rennt."),
        (SOURCE, "", ["Ein Hund und " * 3], None),
        (SOURCE, REFERENCE, ["Ein Hund läuft, wie man so sagt, recht gern durch den großen grünen Park."], None),
        ("", "", [""], None),
        ("New York", "", ["New York"], "New York"),
        ("Go, go, go, go, go, go!", "", ["Los, los, los, los, los, los!"], "Los, los, los, los, los, los!"),
    ]
    source, reference = (write(tmp_path / str(side), "".join(f"{case[side]}\n" for case in cases)) for side in (0, 1))
    result = run("pick-translations", source, "--reference", reference, stdin=nbest(*(case[2] for case in cases)))
    assert result.lines == [f"{case[0]}\t{case[3]}" for case in cases if case[3]]
    assert "dropped 1 looping, 1 far from the reference's length, 1 empty" in result.stderr


@pytest.mark.parametrize("flags", [["--worst", 60], ["-m", "ter", "--worst", 30]])
def test_the_reference_takes_the_place_of_a_poor_candidate(tmp_path, flags):
    near, far = "Ein Hund läuft im Parke.", "Der Köter rennt durch einen Garten."
    source = write(tmp_path / "source", f"{SOURCE}\n" * 4)
    reference = write(tmp_path / "reference", f"{REFERENCE}\n" * 3 + "\n")
    lists = nbest([far, near], [far], [SOURCE], [far])
    result = run("pick-translations", source, "--reference", reference, *flags, stdin=lists)
    assert [line.split("\t")[1] for line in result.lines] == [near, REFERENCE, REFERENCE, far]
    assert "took 2 references" in result.stderr


@pytest.mark.parametrize("lists", [[["a"]], [["a"], [], ["c"]], [["a"], ["b"], ["c"]]])
def test_a_list_of_another_text_is_refused(tmp_path, lists):
    assert "part at line" in refusal("pick-translations", write(tmp_path / "source", "x\ny\n"), stdin=nbest(*lists))
