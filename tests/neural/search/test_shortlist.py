from mtkit.formats.lexicon import Entry
from mtkit.neural.model_directory import read_description
from mtkit.neural.search import shortlist
from mtkit.neural.search.pieces import Pieces
from tests.neural.search.random_models import store_random_model


def test_longer_words_do_not_crowd_out_the_translations_of_a_piece_that_is_a_word(tmp_path, monkeypatch):
    monkeypatch.setattr(shortlist, "COMMON_PIECES", 0)
    model = store_random_model(tmp_path / "model")
    pieces = Pieces(read_description(model))
    longer = ["ka", "wa", "ya"]
    [word], [own], [other] = pieces.source_ids(["a"]), pieces.target_ids(["1"]), pieces.target_ids(["2"])
    assert all(pieces.source_ids([each])[1:] == [word] for each in longer)
    lexicon = [Entry("a", "1", 0.7, 1), *(Entry(each, "2", 0.5, 1) for each in longer)]
    shortlist.write_shortlist(model, lexicon, stored=1)
    [allowed] = shortlist.Shortlists(model, pieces).for_sentences([[word]], 1, 1)
    assert own in allowed and other not in allowed
