"""Seeds and watch lists beside simple rules on real logs, and their speed."""

import functools
from collections import defaultdict

import numpy as np
import pytest

import iae_fast
from bench.logs import csv_of
from bench.tables import geometric
from bench.timed_sets import timed_set, whole_dataset
from bench.timing import once, timed
from iae_fast.backtesting.decisions import score_decisions
from iae_fast.backtesting.replay import training_part
from iae_fast.read.log import read
from iae_fast.runtime.workers import Workers

SETS, SEEDS = ("twitter", "memetracker", "russian-retweets", "memes"), (0, 1, 2)
RUNS = 2


@functools.cache
def scores_on(name):
    """By rule, a score for each length of the list."""
    log, scores = whole_dataset(name) if name == "memes" else timed_set(name).log, defaultdict(list)
    train = training_part(log)
    for seed in SEEDS:
        later = log.take(np.arange(len(train), len(log)))
        for row in score_decisions(iae_fast.fit(train, seed=seed).ranker, later, Workers(2)).to_pylist():
            scores[row["rule"]].append(row["score"])
            if row["expected"] is not None:
                scores[f"{row['rule']} expected"].append(row["expected"])
    return {rule: np.reshape(found, (len(SEEDS), -1)).mean(axis=0) for rule, found in scores.items()}


def ratios(rule, rival):
    return np.array([scores_on(name)[rule] / scores_on(name)[rival] for name in SETS])


@pytest.mark.xfail(reason="1.17 times; see docs/results/live.md")
def test_seeds_against_the_largest_past_size(real_data, record):
    for name in SETS:
        record(f"decisions {name}", **{rule: found.round(3).tolist() for rule, found in scores_on(name).items()})
    record("seeds", against_largest=geometric(ratios("seeds", "largest past size")))
    assert geometric(ratios("seeds", "largest past size")) >= 1.25


@pytest.mark.xfail(reason="0.84 times on russian-retweets; see docs/results/live.md")
def test_seeds_lose_badly_on_no_set(real_data):
    assert min(map(geometric, ratios("seeds", "largest past size"))) >= 0.9


@pytest.mark.xfail(reason="1.32 and 1.005 times; see docs/results/live.md")
@pytest.mark.parametrize(("rival", "least"), [("most active", 1.35), ("plain cover", 1.03)])
def test_watch_against_simple_rules(rival, least, real_data, record):
    record("watch", **{rival: geometric(ratios("watch", rival))})
    assert geometric(ratios("watch", rival)) >= least


@pytest.mark.xfail(reason="too high on two of the eight lists; see docs/results/live.md")
def test_the_expected_coverage_is_within_a_fifth(real_data):
    assert np.all(abs(ratios("watch expected", "watch") - 1) <= 0.2)


def seconds_on(shape, folder):
    log = read(csv_of(shape)).cascades
    fitting, model = timed(lambda: iae_fast.fit(log, threads=2), RUNS)
    model.save(folder / "model")
    calls = {"seeds": (100,), "watch": (100,), "report": (folder / "page.html",)}
    seconds = {"fit": fitting}
    for name, arguments in calls.items():
        # Opened anew, so that no call finds the index that another has built.
        seconds[name], _ = timed(lambda: getattr(iae_fast.load(folder / "model"), name)(*arguments, threads=2), RUNS)  # noqa: B023
    assert (folder / "page.html").stat().st_size < 2e6
    return seconds


def test_speed_against_a_fit(benchmark, record, tmp_path):
    small, large = once(benchmark, lambda: (seconds_on("digg", tmp_path), seconds_on("digg-x10", tmp_path)))
    record("decisions digg", **small)
    record("decisions digg-x10", **large)
    assert max(small["seeds"], small["watch"], small["report"] / 5) < small["fit"]
    assert all(large[name] <= 12 * small[name] for name in ("seeds", "watch", "report"))
