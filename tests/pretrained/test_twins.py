from os.path import commonprefix

import pytest
import torch
import transformers

from mtkit.neural.training.interruption import Interruption
from mtkit.pretrained.chat.template import ChatTemplate
from mtkit.pretrained.files import Pair
from mtkit.pretrained.tuning.settings import TuningSettings
from mtkit.pretrained.tuning.tuning import fine_tune
from mtkit.pretrained.tuning.twins import differing_places
from mtkit.streams import UserError
from mtkit.workflow.adaptation.twins import twins_of
from tests.pretrained.chat.tiny_models import save_llama

SHE = ("She is a doctor in Kiel.", "Sie ist Ärztin in Kiel.")
HE = ("He is a doctor in Kiel.", "Er ist Arzt in Kiel.")
OTHER = ("Two dogs", "Zwei Hunde")


@pytest.mark.parametrize(("target", "twin", "places"), [
    ([1, 2, 3, 0], [1, 2, 3, 0], []),
    ([1, 2, 3, 0], [1, 9, 3, 0], [1]),
    ([1, 2, 3, 0], [1, 8, 9, 3, 0], [1]),
    ([1, 2, 3, 0], [1, 3, 0], [1]),
    ([1, 3, 0], [1, 2, 3, 0], [1]),
    ([1, 0], [7, 1, 2, 0], [0, 1]),
])
def test_the_places_that_differ(target, twin, places):
    assert differing_places(target, twin) == places


def test_twins_are_found_in_any_order():
    assert twins_of([SHE, OTHER, ("", ""), SHE, HE]) == {SHE: HE[1], HE: SHE[1], OTHER: OTHER[1], ("", ""): ""}
    with pytest.raises(UserError, match="no two pairs"):
        twins_of([SHE, SHE, OTHER])


@pytest.mark.parametrize("method", ["full", "lora"])
def test_only_what_differs_is_learnt(family, tmp_path, method):
    folder, stored = family("t5")
    pairs = [("A man sits", "Ein Mann Mann Mann"), ("A dogs sits", "Ein Mann Mann Hunde")]
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    batch = tokenizer(stored.prompt + pairs[0][0], text_target=pairs[0][1], return_tensors="pt")
    place = len(commonprefix([tokenizer(target).input_ids for _, target in pairs]))

    def scores(model):
        with torch.no_grad():
            logits = transformers.AutoModelForSeq2SeqLM.from_pretrained(model).eval()(**batch).logits[0]
        return logits.log_softmax(dim=1).gather(1, batch.labels.T)[:, 0]

    assert_only_learnt_at(place, folder, pairs, method, scores, tmp_path)


def test_a_chat_model_too_learns_only_what_differs(tmp_path):
    tokenizer, _ = save_llama(folder := tmp_path / "chat")
    pairs, template = [("She sits", "Da ist sie"), ("He sits", "Da ist er")], ChatTemplate(folder)
    prompt, reply = template.prompt_ids(template.messages(pairs[0][0], Pair("en", "de"))), tokenizer.encode(pairs[0][1])

    def scores(model):
        with torch.no_grad():
            logits = transformers.AutoModelForCausalLM.from_pretrained(model)(torch.tensor([prompt + reply])).logits[0]
        return logits[len(prompt) - 1 : -1].log_softmax(dim=1)[range(len(reply)), reply]

    assert_only_learnt_at(len("Da ist "), folder, pairs, "full", scores, tmp_path, epochs=100)


def assert_only_learnt_at(place, folder, pairs, method, scores, work, epochs=40):
    """`scores` gives a model's log probability of each piece of the first translation."""
    def gains(name, twins):
        (work / name).mkdir()
        settings = TuningSettings(method, epochs=epochs, learning_rate=0.03, original_share=0.0)
        tuned = fine_tune(folder, Pair("en", "de"), pairs, work / name, settings, "cpu", Interruption(), twins)
        return scores(tuned) - scores(folder)

    plain, held = gains("plain", None), gains("twins", twins_of(pairs))
    assert held[place] > 1 and plain[0] > 1
    assert abs(held[0]) < plain[0] / 4
