import math

import numpy as np
import pytest

import iae_fast
from iae_fast.data.datasets import load_dataset
from iae_fast.errors import TrainingError
from iae_fast.methods.baselines.dense import simd_aligned
from iae_fast.methods.baselines.shared_space import ABSENT_GAP, plan_sampling
from iae_fast.read.log import read
from iae_kernels.baselines.shared_space import train_cascades
from iae_kernels.iae.vector import Vectors
from tests.methods.planted import club_share, clubs, random_map

both = pytest.mark.parametrize("method", ["cdk", "pae"])


def splitmix(state):
    while True:
        word = state = (state + 0x9E3779B97F4A7C15) % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        yield (word ^ word >> 31) >> 32


def naive_epoch(log, x, y, draws, rate, seed):
    words, total, triples = splitmix(seed), 0.0, 0
    for cascade in range(len(log)):
        events = slice(log.offsets[cascade], log.offsets[cascade + 1])
        source, *adopters = users = log.user[events].tolist()
        position = dict(zip(users, log.position[events].tolist(), strict=True))
        for _ in range(draws):
            u, v = adopters[next(words) * len(adopters) >> 32], next(words) * len(x) >> 32
            if position.get(v, math.inf) <= position[u]:
                continue
            late = math.log2(1 + position[v]) if v in position else math.log2(len(users)) + ABSENT_GAP
            margin = 1 if x is y else late - math.log2(1 + position[u])
            centre, near, far = x[source].copy(), y[u].copy(), y[v].copy()
            loss = max(0, margin - (np.sum((centre - far) ** 2) - np.sum((centre - near) ** 2)))
            total, triples = total + loss, triples + 1
            if loss:
                x[source] -= rate * 2 * (far - near)
                y[u] -= rate * 2 * (near - centre)
                y[v] -= rate * 2 * (centre - far)
    return total, triples


@pytest.mark.parametrize("asymmetric", [False, True])
def test_the_kernel_equals_a_naive_epoch(asymmetric):
    table = iae_fast.simulate(cascades=12, users=30, sources=4, median_size=8)
    log = read(table.set_column(2, "time", [table["time"].to_numpy() // 30_000])).cascades
    assert (np.diff(log.position) == 0).any(), "the log should have ties"
    start = np.random.default_rng(0).normal(0, 0.3, (1 + asymmetric, len(log.users), 11)).astype(np.float32)
    tables, expected = list(map(simd_aligned, start)), list(start.astype(np.float64))
    sampling, level_of = plan_sampling(log, asymmetric, 3), np.full(len(log.users), np.inf, np.float32)
    vectors = Vectors(tables[0], tables[-1], np.float32(0.04), np.float32(0.04))
    arguments = vectors, sampling, np.arange(len(log)), level_of, np.array([7], np.uint64)

    loss, triples = train_cascades(*arguments, np.zeros(1, bool))

    assert (loss, triples) == pytest.approx(naive_epoch(log, expected[0], expected[-1], sampling.draws, 0.02, 7), 1e-4)
    np.testing.assert_allclose(np.array(tables)[..., :11], expected, atol=1e-4)
    assert np.isinf(level_of).all()
    assert train_cascades(*arguments, np.ones(1, bool)) == (0, 0), "it should heed the stop flag"


@both
@pytest.mark.parametrize("threads", [1, 4])
def test_planted_clubs_are_recovered(method, threads):
    assert club_share(iae_fast.fit(clubs(0), method, epochs=0)) < 0.3
    model = iae_fast.fit(clubs(0), method, threads=threads)
    assert club_share(model) > 0.98
    assert model.info()["loss"][-1] < model.info()["loss"][0] / 3
    assert 1400 < model.info()["triples"] < 1600  # two draws for each of 800 adoptions, less those of an earlier user


@both
def test_a_score_is_minus_the_squared_distance_between_the_vectors(method):
    model = iae_fast.fit(clubs(0), method, dim=5, epochs=3)
    vector = {(row["kind"], row["user"]): np.array(row["vector"]) for row in model.vectors().to_pylist()}
    first, second = ("shared", "shared") if method == "cdk" else ("influence", "susceptibility")
    rows = iae_fast.rank(model, "c1u0", after=["c1u3"], top=1000).to_pylist()
    assert len(rows) == model.history.users - 2
    expected = [-np.sum((vector[first, "c1u0"] - vector[second, row["user"]]) ** 2) for row in rows]
    assert [row["score"] for row in rows] == pytest.approx(sorted(expected, reverse=True), 1e-4)
    assert [row["score"] for row in rows] == pytest.approx(expected, 1e-4)


@pytest.mark.parametrize(
    ("method", "source", "basis"),
    [
        ("cdk", "c0u1", "space"),
        ("pae", "c0u1", "popularity"),
        ("cdk", "new", "popularity"),
        ("pae", "new", "popularity"),
    ],
)
def test_a_source_without_a_trained_vector_is_served_by_popularity(method, source, basis):
    ranked = iae_fast.rank(iae_fast.fit(clubs(0), method, epochs=1), source, after=["c2u0"])
    assert set(ranked["basis"].to_pylist()) == {basis}


@both
def test_deterministic_fits_agree_at_any_thread_count_and_differ_by_seed(method):
    def vectors(**settings):
        return iae_fast.fit(clubs(0), method, epochs=3, deterministic=True, **settings).vectors()

    assert vectors(threads=1) == vectors(threads=8) != vectors(threads=1, seed=1)


def test_cascades_without_adopters_are_passed_over():
    model = iae_fast.fit({"a": ["s"], "b": ["t", "u", "v"], "c": ["w"]}, "pae", threads=8)
    assert iae_fast.rank(model, "t", top=2)["user"].to_pylist() == ["u", "v"]


def test_divergence_names_the_learning_rate(monkeypatch):
    monkeypatch.setattr("iae_fast.methods.baselines.shared_space.ABSENT_GAP", 3e38)
    with pytest.raises(TrainingError, match=r"diverged at learning rate 0\.49"):
        iae_fast.fit(clubs(0), "pae", learning_rate=0.49, epochs=200)


@both
def test_it_clearly_beats_random_ranking_on_the_papers_twitter_data(method, real_data):
    train, _, test = load_dataset("twitter-569")
    model = iae_fast.fit(train, method)
    assert iae_fast.evaluate(model, test, baselines=False).summary()["map"] > max(0.2, 20 * random_map(model, test))
