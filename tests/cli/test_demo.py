import pytest


def test_the_demo_is_within_10_percent_of_the_truth(partcount, tmp_path):
    status, output, _ = partcount("demo", "--out", tmp_path)
    assert (status, "are synthetic" in output) == (0, True)
    rows = [list(map(int, line.split()[1:])) for line in output.splitlines() if line.startswith("synthetic_")]
    assert len(rows) == 4
    for _, _, true, counted in rows:
        assert counted == pytest.approx(true, rel=0.1)
