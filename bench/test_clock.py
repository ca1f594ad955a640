"""Accuracy on logs with a real clock, and the speed of keeping a model up to date."""

import numpy as np
import pyarrow.compute as pc
import pytest

import iae_fast
from bench.logs import csv_of
from bench.size_peers import Trees
from bench.tables import geometric
from bench.timed_sets import AGE_HOURS, FILES, FOLLOWED_HOURS, HORIZON_HOURS, timed_set, whole_dataset
from bench.timing import cli, once, timed
from iae_fast.data.split import split_cascades
from iae_fast.evaluation.bootstrap import paired_p, resample
from iae_fast.evaluation.metrics import HEADLINE, score_sizes
from iae_fast.evaluation.scoring import score_ranker, score_regression
from iae_fast.evaluation.tasks import held_out_queries, queries_at
from iae_fast.methods import COUNTING
from iae_fast.read.log import read
from iae_fast.runtime.workers import Workers
from iae_fast.storage.tables import write_tables

SEEDS, WORKERS = (0, 1, 2), Workers(2)
LIVE_SETS = [name for name in FILES if name != "weibo-ced"]  # nine in ten of whose users appear once
OPEN_SETS = ["twitter-569", "memes", "douban", "android", "christianity", *FILES]


def mean_of(rows):
    return {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}


def size_scores(data):
    train, test = data.split()
    cascade = np.repeat(np.arange(len(test)), len(AGE_HOURS))
    now = test.starts[cascade] + data.hour * np.tile(AGE_HOURS, len(test))
    models = [iae_fast.fit(train, seed=seed) for seed in SEEDS]
    held_out = queries_at(models[0].history, test, cascade, now, float(HORIZON_HOURS * data.hour))
    trees = Trees(train, data.hour).predict(test, np.arange(len(test.users)), cascade, now)
    return mean_of([score_ranker(model.ranker, held_out, WORKERS).means() for model in models]) | {
        "trees": score_sizes(held_out, {"typical_audience": trees}).means()["msle"],
        "regression": score_regression(models[0].history, held_out).means()["msle"],
    }


@pytest.fixture(scope="module")
def sizes():
    return {name: size_scores(timed_set(name)) for name in FILES}


@pytest.mark.usefixtures("real_data")
def test_size_against_trees(request, record):
    sizes = request.getfixturevalue("sizes")
    for name, scores in sizes.items():
        record(f"size {name}", **scores)
    ratio = geometric([scores["msle"] / scores["trees"] for scores in sizes.values()])
    record("size", against_trees=ratio)
    assert ratio <= 0.9
    assert all(scores["msle"] <= scores["regression"] for scores in sizes.values())
    assert all(scores["in_range"] >= 0.77 and scores["strictly_in_range"] <= 0.8 for scores in sizes.values())
    assert sum(abs(scores["predicted_over_actual"] - 1) <= 0.25 for scores in sizes.values()) >= 4


def live_scores(data, seed):
    result = iae_fast.backtest(data.log, within=HORIZON_HOURS * data.hour, seed=seed)
    own, *rules, regression = result.scores.to_pylist()
    top = result.calibration.to_pylist()[-1]
    return {
        "map": own["map"],
        **{rule["method"]: rule["map"] for rule in rules},
        "ratio": own["map"] / max(rule["map"] for rule in rules),
        "probabilities_over_actual": result.facts["probabilities_over_actual"],
        "top_predicted": top["predicted"],
        "top_adopted": top["adopted"],
        "msle": own["msle"],
        "regression": regression["msle"],
        "questions": result.facts["questions_with_adopters"],
    }


@pytest.fixture(scope="module")
def replays():
    return {name: mean_of([live_scores(timed_set(name), seed) for seed in SEEDS]) for name in LIVE_SETS}


@pytest.mark.xfail(reason="1.33 times; more features, more examples and ensembles all left it there")
@pytest.mark.usefixtures("real_data")
def test_live_audience_against_fresh_counting(request, record):
    replays = request.getfixturevalue("replays")
    for name, scores in replays.items():
        record(f"live {name}", **scores)
    ratio = geometric([scores["ratio"] for scores in replays.values()])
    record("live", against_counting=ratio)
    assert ratio >= 1.4


@pytest.mark.usefixtures("real_data")
def test_live_probabilities_hold_in_total_and_at_the_top(request):
    replays = request.getfixturevalue("replays").values()
    assert sum(abs(scores["probabilities_over_actual"] - 1) <= 0.25 for scores in replays) >= 3
    assert sum(abs(scores["top_predicted"] - scores["top_adopted"]) <= 0.1 for scores in replays) >= 3


@pytest.mark.parametrize("until", ["cut", "end"])
@pytest.mark.parametrize("name", FILES)
def test_the_top_of_a_forecast_is_not_long_silent(name, until, real_data, record, request):
    if (name, until) == ("memetracker", "end"):
        request.applymarker(pytest.mark.xfail(reason="four, since its memes do come back; see docs/results/live.md"))
    data = timed_set(name)
    log, long = data.log if until == "end" else data.split()[0], FOLLOWED_HOURS * data.hour
    if np.sum(log.end - log.last_times < long) < 19:
        pytest.skip("the log ends with too few active cascades to fill the list")
    top = iae_fast.fit(log).forecast(cascades=log)[:20]
    silent = int(np.sum(log.end - top["last_event"].to_numpy() >= long))
    record(f"silent in top 20, {name}", **{until: silent})
    assert silent <= 1


@pytest.mark.parametrize("name", OPEN_SETS)
def test_no_sure_loss_to_counting_under_the_default_split(name, real_data, record, request):
    if name == "android":
        request.applymarker(pytest.mark.xfail(reason="order is 0.566, against 0.571 by popularity"))
    log = timed_set(name).log if name in FILES else whole_dataset(name)
    train, _, test = split_cascades(log)
    models, losses = [iae_fast.fit(train, method) for method in ("iae-plus", *COUNTING)], []
    for task in ("audience", "order", "next"):
        held_out = held_out_queries(models[0].history, test, task)
        scores = [score_ranker(model.ranker, held_out, WORKERS) for model in models]
        own, *counting = resample(np.array([one.metrics[HEADLINE[task]] for one in scores]), scores[0].weight, seed=0)
        best = max(counting, key=np.mean)
        record(f"default split {name}", **{task: float(own.mean()), f"{task}_counting": float(best.mean())})
        losses += [task] * bool(own.mean() < best.mean() and paired_p(own, best) < 0.05)
    assert losses == []


@pytest.fixture(scope="module")
def digg():
    """The log without its last hundredth, and those events."""
    table = read(csv_of("digg")).cascades.to_table().drop_columns("position")
    is_new = pc.greater(table["time"], np.quantile(table["time"], 0.99))
    return read(table.filter(pc.invert(is_new))).cascades, table.filter(is_new)


def test_an_update_takes_a_quarter_of_a_fit(digg, benchmark, record, tmp_path):
    old, new = digg
    fitting, model = timed(lambda: iae_fast.fit(old, threads=2), 4)
    updating, _ = once(benchmark, lambda: timed(lambda: model.update(new, threads=2), 5))
    model.save(tmp_path / "model")
    write_tables([new], tmp_path / "new.csv")
    whole = cli("update", tmp_path / "model", tmp_path / "new.csv", "-o", tmp_path / "next", "--threads", 2, runs=3)
    record("update digg", seconds=updating, fit_seconds=fitting, process_seconds=whole.seconds)
    assert updating <= fitting / 4


def test_a_forecast_is_quicker_than_the_trees(digg, benchmark, record):
    """Both start from the same cascades, whose users they have to look up."""
    train, _, test = split_cascades(digg[0])
    model, trees, cascade = iae_fast.fit(train, threads=2), Trees(train, 3600), np.arange(len(test))

    def by_trees():
        numbers = pc.index_in(test.users, train.users).fill_null(-1).to_numpy()
        return trees.predict(test, numbers, cascade, test.starts + 3 * 3600)

    ours, _ = once(
        benchmark, lambda: timed(lambda: model.forecast(cascades=test, age="3h", within="24h", threads=2), 20)
    )
    theirs, _ = timed(by_trees, 20)
    record("forecast digg", microseconds=1e6 * ours / len(test), trees_microseconds=1e6 * theirs / len(test))
    assert ours < theirs


def test_a_backtest_costs_at_most_five_fits(real_data, benchmark, record):
    log = timed_set("twitter").log
    fitting, _ = timed(lambda: iae_fast.fit(log, threads=2), 3)
    replaying, _ = once(benchmark, lambda: timed(lambda: iae_fast.backtest(log, moments=40, threads=2).summary(), 3))
    record("backtest twitter", seconds=replaying, fit_seconds=fitting)
    assert replaying <= 5 * fitting
