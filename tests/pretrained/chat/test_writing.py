"""A batch that shares its prompts' start and sheds its finished rows, against transformers on each row alone."""

import pytest
import torch
import transformers

from mtkit.pretrained.chat.exchange import Fault, Question
from mtkit.pretrained.chat.loops import has_looped
from mtkit.pretrained.chat.writing import Row, write
from tests.pretrained.chat.tiny_models import SIZES

END, SHARED = SIZES["eos_token_id"], list(range(20, 40))
OWN_LENGTHS, ROOMS = (3, 9, 1, 14, 6, 6), (3, 12, 7, 20, 2, 9)


def network_of(kind, **settings):
    torch.manual_seed(1)
    config = transformers.AutoConfig.for_model(kind, **SIZES, initializer_range=0.3, **settings)
    network = transformers.AutoModelForCausalLM.from_config(config).eval()
    network.generation_config = transformers.GenerationConfig(eos_token_id=END, pad_token_id=END)
    return network


@torch.inference_mode()
def written(network, rooms=ROOMS):
    rows = [Row(Question([], room), SHARED + torch.randperm(250)[:length].tolist(), room, None, [END])
            for length, room in zip(OWN_LENGTHS, rooms, strict=False)]
    write(network, rows, END)
    return rows


@pytest.mark.parametrize(("kind", "settings"), [
    ("llama", {}),
    ("mistral", {"sliding_window": 8}),
    ("mistral", {"sliding_window": 100}),
    ("lfm2", {"layer_types": ["conv", "full_attention"]}),
    ("gpt_neo", {"attention_types": [[["global", "local"], 1]], "window_size": 8}),
])
def test_each_row_gets_what_it_would_alone(kind, settings):
    network = network_of(kind, **settings)
    for row, room in zip(written(network), ROOMS, strict=True):
        alone = network.generate(torch.tensor([row.prompt]), max_new_tokens=room)
        assert row.ids == alone[0, len(row.prompt) :].tolist()


def test_the_shared_start_is_read_once_and_finished_rows_leave():
    network, shapes = network_of("llama"), []
    network.get_input_embeddings().register_forward_pre_hook(lambda _, given: shapes.append(tuple(given[0].shape)))
    written(network)
    assert shapes[:2] == [(1, len(SHARED)), (len(ROOMS), max(OWN_LENGTHS))]
    assert len(shapes) == 1 + max(ROOMS) and shapes[-1] == (1, 1)


def test_a_loop_ends_the_reply_long_before_its_room_does():
    network = network_of("llama")
    torch.nn.init.zeros_(network.lm_head.weight)
    (row,) = written(network, rooms=[500])
    assert (len(row.ids), row.fault) == (32, Fault.RAMBLING)


@pytest.mark.parametrize(("reply", "prompt", "is_loop"), [
    ("Er sagte, " + "dass er sagte, " * 4, "He said so.", True),
    ("Er sagte, " + "dass er sagte, " * 3, "He said so.", False),
    ("Nein, " * 5, "No, no.", False),
    ("Nein, " * 12, "No, " + "no, " * 11, False),
])
def test_a_reply_may_repeat_itself_a_little_or_as_its_text_does(reply, prompt, is_loop):
    assert has_looped(list(reply.encode()), list(prompt.encode())) is is_loop
