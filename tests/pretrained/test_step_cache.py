"""The cache of a search, against transformers' own."""

import torch
from transformers import DynamicCache

from mtkit.pretrained.seq2seq.step_cache import FIRST_ROOM, step_cache


def test_it_holds_what_transformers_does_and_seldom_moves():
    torch.manual_seed(0)
    ours, theirs, rows, held = step_cache().self_attention_cache, DynamicCache(), 3, []
    for step in range(3 * FIRST_ROOM):
        keys, values = torch.randn(2, rows, 2, 1, 4)
        found, expected = (cache.update(keys, values, 0) for cache in (ours, theirs))
        assert torch.equal(torch.stack(found), torch.stack(expected)) and ours.get_seq_length() == step + 1
        held.append(found[0])
        parents = torch.randint(rows, [12 - step // 10])  # The beam widens once, and then sentences finish.
        ours.reorder_cache(parents)
        theirs.reorder_cache(parents)
        rows = len(parents)
    assert len({keys.untyped_storage().data_ptr() for keys in held}) == 4
