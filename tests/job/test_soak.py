from benchmarks.soak import soak


def test_a_short_soak_keeps_every_promise(flavor, tmp_path):
    tally = soak(flavor, 15, 3, tmp_path)
    assert tally["runs killed"] and tally["requests faulted"] and tally["comments checked"] > 20
