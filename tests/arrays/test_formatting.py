import numpy as np

from mtkit.arrays.formatting import spell
from mtkit.formats.arpa_writer import format_ngrams
from mtkit.formats.table_rows import shape_of
from mtkit.formats.table_writer import format_reordering


def test_numbers_are_written_as_printf_writes_them():
    random = np.random.default_rng(1)
    edges = [0, 1, 10, 0.1, 0.5, 100000, 999999, 999999.6, 1e6, 1234567, 0.9999996, 1e-4, 0.000099999996, 1e-5, 1e-100]
    spread = 10 ** random.uniform(-250, 12, 3000) * random.choice([-1, 1], 3000)
    numbers = np.concatenate([edges, 10.0 ** np.arange(-280, 20), spread, random.choice(spread[:50], 500)])
    rows = np.zeros((len(numbers), 2), np.int32)
    text = format_reordering(spell(["|||"]), shape_of(1, 1, end=0), rows, numbers.reshape(-1, 1))
    assert text.tobytes().decode() == "".join(f"||| ||| {number:g}\n" for number in numbers)


def test_words_of_any_length_are_copied_whole():
    words = ["ü" * length + "x" * odd for length in range(1, 30) for odd in (0, 1)]
    ngrams = np.array([[word, 0, np.float32(-1.5).view(np.int32)] for word in range(len(words))], np.int32)
    text = format_ngrams(spell(words), ngrams, np.zeros(0, np.float32))
    assert text.tobytes().decode() == "".join(f"-1.5\tü {word}\n" for word in words)
