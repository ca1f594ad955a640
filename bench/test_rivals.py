"""The baselines are quick for what they are, and the default method beats the neural one in time and in accuracy."""

import time

import pytest

import iae_fast
from bench.peers import FACTORS, THREADS, fit_bpr, source_by_user
from iae_fast.datasets import load_dataset


@pytest.fixture
def twitter(real_data):
    return load_dataset("twitter")


def timed(function):
    started = time.perf_counter()
    return function(), time.perf_counter() - started


@pytest.mark.parametrize("method", ["cdk", "pae"])
def test_shared_space_methods_take_twice_the_samples_a_second_of_bpr(benchmark, record, twitter, method):
    matrix = source_by_user(twitter.train)
    bpr, bpr_seconds = min((timed(lambda: fit_bpr(matrix)) for _ in range(3)), key=lambda run: run[1])
    # As many draws as BPR makes, give or take: one per adoption in each of 100 epochs.
    settings = {"dim": FACTORS, "threads": THREADS, "epochs": bpr.iterations, "sample": 1}
    model = benchmark.pedantic(iae_fast.fit, (twitter.train, method), settings, rounds=3, warmup_rounds=1)
    # BPR is credited with the draws that it skips, and this method is not.
    theirs = matrix.nnz * bpr.iterations / bpr_seconds
    ours = model.info()["triples"] * bpr.iterations / benchmark.stats["min"]
    record(f"{method} against BPR", samples_a_second=ours, bpr_samples_a_second=theirs, ratio=ours / theirs)
    assert ours >= 2 * theirs


def test_iae_plus_fits_100_times_faster_than_topo_lstm_and_scores_better(benchmark, record, twitter):
    pytest.importorskip("torch")
    plus = benchmark.pedantic(iae_fast.fit, (twitter.train,), {"threads": THREADS}, rounds=3, warmup_rounds=1)
    topo, topo_seconds = timed(lambda: iae_fast.fit(twitter.train, "topo-lstm", threads=THREADS))
    scores = {}
    for name, model in (("iae-plus", plus), ("topo-lstm", topo)):
        audience, following = (
            iae_fast.evaluate(model, twitter.test, task, baselines=False).summary() for task in ("audience", "next")
        )
        scores[name] = {"map": audience["map"], "map@10": following["map@10"], "hits@100": following["hits@100"]}
    speed_up = topo_seconds / benchmark.stats["min"]
    record("topo-lstm on twitter", fit_seconds=topo_seconds, **scores["topo-lstm"])
    record("iae-plus against topo-lstm", fit_seconds=benchmark.stats["min"], speed_up=speed_up, **scores["iae-plus"])
    assert scores["topo-lstm"]["hits@100"] >= 0.2
    assert all(scores["iae-plus"][metric] > score for metric, score in scores["topo-lstm"].items())
    assert speed_up >= 100
