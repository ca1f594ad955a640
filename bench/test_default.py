"""The default method beside `implicit`."""

import json
import sys
from functools import partial

import numpy as np
import pytest

import iae_fast
from bench import peers
from bench.logs import busy_source, csv_of, hundred_million_events, long_cascade
from bench.timing import cli, in_turns, once, process, seconds_in_turns, timed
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


@pytest.mark.xfail(reason="a quicker fit is less accurate; see docs/results/speed.md")
def test_fit_of_twitter_against_bpr(real_data, record):
    train = load_dataset("twitter").train
    ours, bpr = seconds_in_turns(
        lambda: iae_fast.fit(train, threads=2), lambda: peers.fit_bpr(peers.source_by_user(train)), runs=5
    )
    record("fit twitter", seconds=ours, bpr_seconds=bpr)
    assert ours < bpr


def test_fit_of_the_digg_sized_log_against_als(record, request, tmp_path):
    def peer(name):
        return process(sys.executable, peers.__file__, name, csv_of("digg"))

    ours, als = in_turns(
        lambda: cli("fit", csv_of("digg"), "-o", tmp_path / "model", "--threads", 2, runs=2),
        lambda: peer("als"),
        runs=3,
    )
    for name, whole in {"iae-plus": ours, "als": als, "bpr": peer("bpr")}.items():
        record(f"fit digg, {name}", seconds=whole.seconds, megabytes=whole.megabytes)
    assert als.seconds >= 2 * ours.seconds
    request.applymarker(pytest.mark.xfail(reason="it is met in some runs only; see docs/results/speed.md"))
    assert als.seconds >= 5 * ours.seconds
    assert ours.megabytes < als.megabytes


def test_a_hundred_million_events(record, tmp_path):
    whole = cli("fit", hundred_million_events(), "-o", tmp_path / "model", "--threads", 2, "--json")
    (tmp_path / "model").unlink()
    events = json.loads(whole.output)["events"]
    record("fit hundred million", events=events, seconds=whole.seconds, megabytes=whole.megabytes)
    assert events >= 10**8
    assert whole.megabytes < 8000


@pytest.fixture(scope="module")
def listing(digg):
    """The seconds for all sources' lists, the same for ALS, and the median seconds of a single list."""
    model, matrix = iae_fast.fit(digg, threads=2), peers.source_by_user(digg)
    als, rows = peers.fit_als(matrix), np.arange(matrix.shape[0])
    ours, theirs = seconds_in_turns(
        lambda: model.rank(all_sources=True, top=100, threads=2),
        lambda: als.recommend(rows, matrix, N=100, filter_already_liked_items=False),
        runs=9,
    )
    sources = digg.users.take(np.unique(digg.sources)).to_pylist()
    return ours, theirs, np.median([timed(partial(model.rank, source, top=100))[0] for source in sources])


SHORT_OF_ALS = pytest.mark.xfail(reason="a list waits for memory; see docs/results/speed.md")


@pytest.mark.parametrize("times", [2, pytest.param(6, marks=SHORT_OF_ALS)])
def test_lists_against_als(times, listing, digg, record):
    (ours, theirs, _), lists = listing, len(np.unique(digg.sources))
    record("lists digg", a_second=lists / ours, als_a_second=lists / theirs)
    assert theirs >= times * ours


@pytest.mark.xfail(reason="it also forecasts the size of the audience; see docs/results/speed.md")
def test_a_single_list_takes_under_a_millisecond(listing, record):
    record("lists digg", single_ms=1e3 * listing[-1])
    assert listing[-1] < 1e-3


@pytest.fixture(scope="module")
def later_cascades(digg):
    train, _, test = split_cascades(digg)
    return iae_fast.fit(train, threads=2), test


def test_later_cascades_of_the_digg_sized_log(later_cascades, record):
    own, *counting = iae_fast.evaluate(*later_cascades).scores["map"].to_pylist()
    record("evaluate digg", map=own, counting_map=max(counting))
    assert own > max(counting)


WHOLE_RANKINGS = pytest.mark.xfail(reason="it ranks every user four times; see docs/results/speed.md")


@pytest.mark.parametrize("baselines", [False, pytest.param(True, marks=WHOLE_RANKINGS)])
def test_evaluating_costs_three_rankings(baselines, later_cascades, record):
    model, test = later_cascades
    sources = test.take(np.arange(len(test)), np.ones(len(test), np.int64))
    evaluating, ranking = seconds_in_turns(
        lambda: model.evaluate(test, baselines=baselines, threads=2),
        lambda: model.rank(cascades=sources, top=100, threads=2),
        runs=7,
    )
    record("evaluate digg", **{"with_counting" if baselines else "to_rank": evaluating / ranking})
    assert evaluating <= 3 * ranking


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
