"""Each family against transformers, on a small random model, since most families' real weights are too large."""

import numpy as np
import pytest
import torch

from mtkit.decoding.options import LoadOptions, SearchOptions
from mtkit.decoding.protocol import Constraint, Request
from mtkit.models.opening import open_decoder, open_scorer
from mtkit.pretrained.files import Pair
from mtkit.pretrained.seq2seq.ctranslate2_engine import CTranslate2Engine
from mtkit.pretrained.seq2seq.description import describe
from mtkit.pretrained.seq2seq.families import family_of
from mtkit.pretrained.seq2seq.reading import read, task_of
from mtkit.pretrained.seq2seq.torch_engine import TorchEngine
from mtkit.streams import UsageError
from mtkit.system.importing import import_model
from mtkit.text.written import cut, text_of
from tests.pretrained.families import FAMILIES
from tests.support import write

LINES = ["Good morning, how are you?", "No.", "The old man and his two dogs walk home."]
TARGET = "Guten Morgen, wie geht es dir?"
LOAD = LoadOptions(threads=1, device="cpu")
EN_DE = {"source_language": "en", "target_language": "de"}
STEPS = 12

every_family = pytest.mark.parametrize("name", FAMILIES)


def reference_inputs(stored, line):
    return stored.tokenizer(stored.prompt + line, return_tensors="pt")


@every_family
def test_both_engines_read_and_write_what_transformers_does(family, name):
    folder, stored = family(name)
    model = describe(folder)
    frame = family_of(model).frame(Pair("en", "de"))
    tasks = [task_of(Request(cut(line), 0), read(cut(line), model.source), model)._replace(max_length=STEPS)
             for line in LINES]
    first = [stored.tokenizer.convert_tokens_to_ids(stored.first_token)] if stored.first_token else []
    expected = []
    for line, task in zip(LINES, tasks, strict=True):
        inputs = reference_inputs(stored, line)
        assert [*frame.source, *task.source] == inputs.input_ids[0].tolist()
        ids = stored.model.generate(
            **inputs, num_beams=1, min_new_tokens=len(first) + 1, max_new_tokens=len(first) + STEPS,
            bad_words_ids=[[model.padding]], forced_bos_token_id=next(iter(first), None))[0].tolist()
        expected.append([number for number in ids[1 + len(first) :] if number != model.end])
    engines = CTranslate2Engine(model, LOAD), TorchEngine(model, LOAD)
    outputs = [engine.search(tasks, frame, SearchOptions(beam=1)) for engine in engines]
    for (fast,), (own,), ids in zip(*outputs, expected, strict=True):
        assert fast.ids == own.ids == ids
        np.testing.assert_allclose(fast.attention[:-1], own.attention[:-1], atol=1e-3)


@every_family
@pytest.mark.parametrize("engine", ["ctranslate2", "torch"])
def test_scores_are_those_of_transformers(family, name, engine):
    folder, stored = family(name)
    scorer = open_scorer(folder, LoadOptions(threads=1, device="cpu", engine=engine))
    scores = scorer.score([Request(line.split(), 0) for line in LINES], [TARGET.split()] * 3, SearchOptions(**EN_DE))
    labels = stored.tokenizer(text_target=TARGET, return_tensors="pt").input_ids
    for line, features in zip(LINES, scores, strict=True):
        with torch.no_grad():
            logits = stored.model(**reference_inputs(stored, line), labels=labels).logits[0]
        by_piece = logits.log_softmax(dim=1).gather(1, labels.T)[bool(stored.first_token) :]
        assert features["Neural0"][0] == pytest.approx(by_piece.sum().item(), rel=1e-4)


@pytest.mark.parametrize("name", ["t5", "nllb", "marian"])
def test_a_beam_in_mtkits_own_search_scores_as_the_model_does(family, name):
    model = describe(family(name)[0])
    frame, engine, options = family_of(model).frame(Pair("en", "de")), TorchEngine(model, LOAD), SearchOptions(nbest=3)
    tasks = [task_of(Request(cut(line), 0), read(cut(line), model.source), model)._replace(max_length=length)
             for line, length in zip(LINES, (3, 9, 6), strict=True)]
    for task, outputs in zip(tasks, engine.search(tasks, frame, options), strict=True):
        forced = engine.score([(task.source, output.ids) for output in outputs], frame, options)
        assert [output.log_probability for output in outputs] == pytest.approx(forced, rel=1e-4)


@pytest.mark.parametrize("name", ["t5", "m2m100", "mbart50"])
def test_required_words_appear_though_the_vocabulary_lacks_their_letters(family, name):
    terms = [Constraint(1, 2, [cut("Œuvre-Ж")]), Constraint(3, 4, [cut("Vierbeiner")])]
    request = Request(cut("A work and dog."), 0, terms)
    [[best]] = open_decoder(family(name)[0], LOAD).decode([request], SearchOptions(**EN_DE))
    assert text_of(best.tokens).count("Œuvre-Ж") == best.tokens.count("Vierbeiner") == 1


@pytest.mark.parametrize(("name", "wanted", "token"), [
    ("marian", "fr-CA", ">>fra<<"), ("marian", "German", ">>deu<<"), ("madlad", "zh-TW", "<2zh_Hant>"),
    ("madlad", "zh-CN", "<2zh>"), ("m2m100", "nb", "__no__"), ("m2m100", "nso", "__ns__"),
    ("m2m100", "fil", "__tl__"), ("m2m100", "pt-BR", "__pt__"), ("mbart50", "fr", "fr_XX"),
    ("mbart50", "zh", "zh_CN"), ("mbart50", "ces", "cs_CZ"), ("nllb", "ar", "arb_Arab"), ("nllb", "zh", "zho_Hans"),
    ("nllb", "zh-TW", "zho_Hant"), ("nllb", "fa", "pes_Arab"), ("nllb", "sw", "swh_Latn"), ("nllb", "no", "nob_Latn"),
    ("nllb", "ace-Arab", "ace_Arab"), ("nllb", "ja", "jpn_Jpan"), ("nllb", "kor_Hang", "kor_Hang"),
    ("nllb", "ko-KR", "kor_Hang"), ("nllb", "lv", "lvs_Latn"), ("nllb", "sq", "als_Latn"), ("nllb", "ms", "zsm_Latn"),
    ("nllb", "tl", "tgl_Latn"), ("nllb", "az", "azj_Latn"), ("nllb", "ku", "kmr_Latn"), ("nllb", "ak", "aka_Latn"),
    ("nllb", "tw", "twi_Latn"), ("nllb", "ary", "ary_Arab"), ("nllb", "fa-AF", "prs_Arab"),
])
def test_a_language_is_found_under_the_familys_own_code(family, name, wanted, token):
    model = describe(family(name)[0])
    frame = family_of(model).frame(Pair("en", wanted))
    assert model.source.pieces[(frame.target or frame.source)[-1]] == token


@pytest.mark.parametrize(("name", "pair", "advice"), [
    ("nllb", Pair("en", "sr-Latn"), r"nearest are srp_Cyrl \(Serbian\)"),
    ("m2m100", Pair("Germen", "en"), "--src.*are de "),
    ("t5", Pair("en", "es"), "--tgt one of de, fr$"),
    ("t5", Pair("de", "en"), "--src one of en$"),
    ("marian", Pair("en", "ita"), "deu, fra"),
    ("marian", Pair("sv", "de"), "--src one of en$"),
    ("mbart50", Pair(None, "de"), "give --src"),
    ("madlad", Pair("en", "translate"), "one of de, fr, zh, zh_Hant$"),
])
def test_a_language_that_it_lacks_is_refused_with_the_nearest(family, name, pair, advice):
    with pytest.raises(UsageError, match=advice):
        family_of(describe(family(name)[0])).frame(pair)


@pytest.mark.parametrize(("name", "text"), [
    ("t5", "Write </s> or <pad> here."), ("nllb", "Say deu_Latn now."), ("madlad", "<2fr> Hello"),
    ("marian", ">>fra<< Hi"),
])
def test_a_symbol_in_the_text_stays_text(family, name, text):
    source = describe(family(name)[0]).source
    assert set(read(cut(text), source).ids) & set(source.symbols.values()) <= {source.unknown}


@pytest.mark.parametrize("name", ["t5", "nllb"])
def test_a_trimmed_model_writes_what_transformers_does_without_the_other_pieces(family, name, tmp_path):
    folder, stored = family(name)
    inputs = reference_inputs(stored, "No.")
    first = [stored.tokenizer.convert_tokens_to_ids(stored.first_token)] if stored.first_token else []

    def generated(barred):
        ids = stored.model.generate(
            **inputs, num_beams=1, min_new_tokens=len(first) + 1, max_new_tokens=len(first) + STEPS,
            suppress_tokens=[stored.tokenizer.pad_token_id, *barred], forced_bos_token_id=next(iter(first), None))
        return [number for number in ids[0, 1 + len(first) :].tolist() if number != stored.tokenizer.eos_token_id]

    def pieces(text):
        return set(stored.tokenizer(text, add_special_tokens=False).input_ids)

    untrimmed = generated([])  # The text leaves out these pieces, so that trimming has to change the output.
    text = " ".join(word for word in TARGET.split() if pieces(word).isdisjoint(untrimmed))
    import_model(folder, Pair("en", "de"), tmp_path / "system", [write(tmp_path / "text", f"{text}\r\n")])
    model = describe(tmp_path / "system/models/main")
    task = task_of(Request(cut("No."), 0), read(cut("No."), model.source), model)._replace(max_length=STEPS)
    copied = {piece.lstrip("▁") for piece in stored.tokenizer.convert_ids_to_tokens(inputs.input_ids[0])} - {""}
    kept = {*pieces(text), *stored.tokenizer.all_special_ids}
    kept |= {number for piece, number in stored.tokenizer.get_vocab().items() if piece.lstrip("▁") in copied}
    frame = family_of(model).frame(Pair("en", "de"))
    [[output]] = CTranslate2Engine(model, LOAD).search([task], frame, SearchOptions(beam=1))
    assert output.ids == generated(set(range(len(model.target.pieces))) - kept) != untrimmed
