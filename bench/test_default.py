"""The default method beside `implicit`."""

import sys

import numpy as np
import pytest

import iae_fast
from bench import peers
from bench.logs import busy_source, csv_of, long_cascade
from bench.timing import cli, once, process, timed
from iae_fast.data.datasets import load_dataset
from iae_fast.data.split import split_cascades
from iae_fast.read.log import read


@pytest.fixture(scope="module", autouse=True)
def compiled():
    train, _, test = split_cascades(read(iae_fast.simulate()).cascades)
    model = iae_fast.fit(train)
    iae_fast.evaluate(model, test)
    iae_fast.rank(model, all_sources=True)


@pytest.fixture(scope="module")
def digg():
    return read(csv_of("digg")).cascades


def test_fit_of_twitter_against_bpr(real_data, benchmark, record):
    train = load_dataset("twitter").train
    ours, _ = once(benchmark, lambda: timed(lambda: iae_fast.fit(train, threads=2), 5))
    bpr, _ = timed(lambda: peers.fit_bpr(peers.source_by_user(train)), 5)
    record("fit twitter", seconds=ours, bpr_seconds=bpr)
    assert ours < bpr


def test_fit_of_the_digg_sized_log_against_als(benchmark, record, tmp_path):
    path = csv_of("digg")
    ours = once(benchmark, lambda: cli("fit", path, "-o", tmp_path / "model", "--threads", 2, runs=3))
    als, bpr = (
        process(sys.executable, peers.__file__, name, path, runs=runs) for name, runs in (("als", 2), ("bpr", 1))
    )
    record("fit digg", seconds=ours.seconds, megabytes=ours.megabytes, als_seconds=als.seconds, bpr_seconds=bpr.seconds)
    record("fit digg", als_megabytes=als.megabytes, bpr_megabytes=bpr.megabytes)
    assert als.seconds >= 4 * ours.seconds
    assert ours.megabytes < 1000


def test_lists_against_als(digg, benchmark, record):
    model, matrix = iae_fast.fit(digg, threads=2), peers.source_by_user(digg)
    als, rows = peers.fit_als(matrix), np.arange(matrix.shape[0])
    ours, lists = once(benchmark, lambda: timed(lambda: iae_fast.rank(model, all_sources=True, top=100, threads=2), 5))
    theirs, _ = timed(lambda: als.recommend(rows, matrix, N=100, filter_already_liked_items=False), 5)
    sources = lists["source"].unique().to_pylist()
    single = np.median([timed(lambda source=source: iae_fast.rank(model, source, top=100))[0] for source in sources])
    record("lists digg", a_second=len(rows) / ours, als_a_second=len(rows) / theirs, single_ms=1e3 * single)
    assert theirs >= 2 * ours
    assert single < 1e-3


def test_later_cascades_of_the_digg_sized_log(digg, benchmark, record):
    train, _, test = split_cascades(digg)
    model, sources = iae_fast.fit(train, threads=2), test.take(np.arange(len(test)), np.ones(len(test), np.int64))
    beside, result = timed(lambda: iae_fast.evaluate(model, test, threads=2), 3)
    alone, _ = once(benchmark, lambda: timed(lambda: iae_fast.evaluate(model, test, baselines=False, threads=2), 5))
    ranking, _ = timed(lambda: iae_fast.rank(model, cascades=sources, top=100, threads=2), 5)
    own, *counting = result.scores["map"].to_pylist()
    record(
        "evaluate digg", map=own, counting_map=max(counting), to_rank=alone / ranking, with_counting=beside / ranking
    )
    assert own > max(counting)
    assert alone <= 3 * ranking


@pytest.mark.parametrize(
    "log_of",
    [
        lambda scale: long_cascade(70_000 * scale),
        lambda scale: busy_source(iae_fast.simulate(1300 * scale, 140_000, 400, 620)),
    ],
    ids=["long-cascade", "busy-source"],
)
def test_cost_grows_linearly(log_of, benchmark, record, request):
    logs = [read(log_of(scale)).cascades for scale in (1, 8)]
    small, large = once(benchmark, lambda: [timed(lambda log=log: iae_fast.fit(log, threads=2), 2)[0] for log in logs])
    growth = len(logs[1].user) / len(logs[0].user)
    record(f"growth {request.node.callspec.id}", events=growth, seconds=large / small)
    assert large / small <= 1.2 * growth
