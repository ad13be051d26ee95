from tests.support import SAMPLE, shell


def test_aligning_and_extracting_in_shards_give_the_same_bytes(tmp_path):
    shell(f"""
        paste '{SAMPLE}/train.en' '{SAMPLE}/train.de' | sed -n 1,400p > pairs
        sed -n 1,200p pairs | align --method diagonal --save aligner > /dev/null
        align --load aligner --append < pairs > aligned
        run-sharded -n 2 --work . -- align --load aligner --append < pairs | cmp - aligned

        extract-phrases --smoothing kneser-ney --reordering-table reordering < aligned > phrases
        run-sharded -n 2 --work . --join files -- extract-phrases --counts < aligned |
            score-phrases --smoothing kneser-ney --reordering-table joined | cmp - phrases
        cmp joined reordering
    """, cwd=tmp_path)
    assert (tmp_path / "phrases").read_text().count("\n") > 1000
