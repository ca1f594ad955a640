"""Known figures of the public data sets."""

import pytest

import iae_fast
from iae_fast.data.datasets import load_dataset

pytestmark = pytest.mark.usefixtures("real_data")


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("twitter-569", (92_985, 77_787, 76_962)),
        ("twitter", (6_148_917, 5_731_027, 5_587_786)),
        ("memes", (3_345_420, 2_581_523, 2_350_552)),
    ],
)
def test_triple_counts(name, counts):
    train = load_dataset(name, iae_fast.ReadOptions(ignore_times=True)).train
    report = iae_fast.fit(train, "iae", solver="radial", epochs=1).info()
    assert (report["all_triples"], report["merged_triples"], report["triples"]) == counts


@pytest.mark.parametrize(
    ("name", "maps"),
    [
        ("twitter-569", (0.0934, 0.2619, 0.2754)),
        ("memes", (0.0416, 0.4211, 0.3723)),
        ("twitter", (0.0231, 0.1738, 0.2314)),
        ("douban", (0.1736, 0.1591, 0.1761)),
        ("android", (0.0507, 0.0387, 0.0403)),
        ("christianity", (0.1014, 0.0955, 0.1005)),
        ("memetracker", (0.0936, 0.1825, 0.1992)),
    ],
)
def test_counting_maps(name, maps):
    train, _, test = load_dataset(name)
    scores = iae_fast.evaluate(iae_fast.fit(train, "popularity"), test).scores
    # On the smallest set, the rule for users of equal count and popularity alone moves MAP by up to 0.0026.
    assert scores["map"].to_pylist() == pytest.approx(maps, abs=0.0026 if name == "twitter-569" else 0.002)


@pytest.mark.parametrize("solver", ["vector", "radial"])
def test_the_papers_method_on_the_papers_data(solver):
    train, _, test = load_dataset("twitter-569")
    assert iae_fast.evaluate(iae_fast.fit(train, "iae", solver=solver), test).summary()["map"] >= 0.20


def test_the_default_method_beats_counting_on_twitter():
    train, _, test = load_dataset("twitter")
    own, *counting = iae_fast.evaluate(iae_fast.fit(train), test).scores["map"].to_pylist()
    assert own > 1.05 * max(counting)
