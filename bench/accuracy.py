"""The default method's figures on the seven sets: `python -m bench.accuracy [test] [ablation]`.

Prints the tables of docs/results/accuracy.md and docs/results/ablation.md, and draws the reliability plot.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from matplotlib.figure import Figure

import iae_fast
from bench.tables import geometric, print_table
from iae_fast.backtesting.round_tables import adopted_rows
from iae_fast.data.datasets import load_dataset
from iae_fast.data.split import split_cascades
from iae_fast.evaluation.bootstrap import interval, resample
from iae_fast.evaluation.metrics import score_cascades
from iae_fast.evaluation.scoring import score_ranker
from iae_fast.evaluation.tasks import held_out_queries
from iae_fast.methods import COUNTING, find_method
from iae_fast.methods.base import Job
from iae_fast.methods.iae.ranker import SpaceRanker
from iae_fast.methods.plus.ranker import PlusRanker
from iae_fast.methods.plus.training import train as train_plus
from iae_fast.prediction.ranking import RankingRequest, top_rows
from iae_fast.prediction.standings import standings
from iae_fast.runtime.workers import Workers
from iae_kernels.plus.columns import CANDIDATE, USER_STAT
from iae_kernels.plus.silent import CLOSENESS

SETS = ("twitter-569", "memes", "twitter", "douban", "android", "christianity", "memetracker")
NEXT_SETS = SETS[2:]
SEEDS = (0, 1, 2)
WORKERS = Workers(2)
PLOT = Path(__file__).parents[1] / "docs" / "results" / "figures" / "reliability.png"
BINS = np.append(0, np.geomspace(0.003, 1, 12))


def scores_of(ranker, test, task, **options):
    return score_ranker(ranker, held_out_queries(ranker.history, test, task, **options), WORKERS)


def best_counting(history, test):
    found = (scores_of(find_method(name).ranker(history, {}), test, "audience").metrics["map"] for name in COUNTING)
    return max(found, key=np.mean)


def from_sources(model, test):
    """Each test cascade at its start. A set that ends cuts its last cascades short, so the horizon ends with it."""
    held_out = held_out_queries(model.history, test, "audience")
    now = test.starts[held_out.cascade]
    return held_out._replace(
        queries=held_out.queries._replace(now=now, horizon=max(test.end, model.history.log.end) - now)
    )


def top_100(model, test):
    """The probabilities of each test source's top 100, and those of the ones who did adopt."""
    held_out = from_sources(model, test)
    rows = top_rows(model.ranker, held_out.queries, RankingRequest("audience", 100, explain=False))
    return rows.standings.score, rows.standings.score[adopted_rows(held_out, rows)]


def log_errors(model, test):
    """Of `forecast`, and of the source's mean past size (or the log's, for a new source)."""
    log, held_out = model.history.log, from_sources(model, test)
    source, room = held_out.queries.user[held_out.queries.start], model.history.users + 1
    started, reached = (np.bincount(log.sources, weight, room)[source] for weight in (None, log.sizes - 1))
    past = np.where(started > 0, reached / np.maximum(started, 1), log.sizes.mean() - 1)
    typical = model.ranker.forecast(held_out.queries)["typical_audience"]
    return [np.abs(np.log1p(guess) - np.log(test.sizes[held_out.cascade])).mean() for guess in (typical, past)]


def mean_position_order(model, test):
    held_out = held_out_queries(model.history, test, "order")
    found = standings(model.ranker, held_out.queries, held_out.goal, held_out.offsets, held_out.target, WORKERS)
    place = np.append(model.ranker.index.arrays.user_stats[:, USER_STAT.mean_position], 0)[held_out.target]
    return score_cascades(held_out, found._replace(expected_position=place), model.history).means()["order"]


def with_ties_shuffled(test):
    cascade = np.repeat(np.arange(len(test)), test.sizes)
    order = np.lexsort((np.random.default_rng(0).random(len(cascade)), test.position, cascade))
    return replace(test, user=test.user[order])


def on_test_data():
    tables, figure = defaultdict(list), Figure((6, 4.6), layout="constrained")
    axes = figure.subplots()
    for name in SETS:
        train, _, test = load_dataset(name)
        models = [iae_fast.fit(train, seed=seed) for seed in SEEDS]
        ours = np.mean([scores_of(model.ranker, test, "audience").metrics["map"] for model in models], axis=0)
        counting = best_counting(models[0].history, test)
        (gains,) = resample((ours - counting)[None], np.ones(len(ours), np.int64), seed=0)
        gain = "{:+.3f} to {:+.3f}".format(*interval(gains))
        order = np.mean([scores_of(model.ranker, test, "order").means()["order"] for model in models])
        ratio, usual_order = ours.mean() / counting.mean(), mean_position_order(models[0], test)
        tables["audience"].append([name, ours.mean(), counting.mean(), ratio, gain, order, usual_order])

        predicted, adopted = map(np.concatenate, zip(*(top_100(model, test) for model in models), strict=True))
        errors = np.mean([log_errors(model, test) for model in models], axis=0)
        tables["size"].append([name, float(predicted.sum() / len(adopted)), *errors])
        rows, mass, hits = (
            np.histogram(values, BINS, weights=weights)[0]
            for values, weights in ((predicted, None), (predicted, predicted), (adopted, None))
        )
        enough = (mass >= 5 * len(SEEDS)) & (hits > 0)
        axes.loglog(mass[enough] / rows[enough], hits[enough] / rows[enough], marker="o", markersize=3, label=name)

        if name in NEXT_SETS:
            tables["next"].append([name])
            for part, end_token in ((test, False), (test, True), (with_ties_shuffled(test), True)):
                means = [scores_of(model.ranker, part, "next", end_token=end_token).means() for model in models]
                scores = (np.mean([one[metric] for one in means]) for metric in ("hits@10", "map@10", "hits@100"))
                tables["next"][-1].append(" / ".join(f"{100 * score:.2f}" for score in scores))
    tables["audience"].append(["geometric mean", "", "", geometric([row[3] for row in tables["audience"]]), "", "", ""])
    header = ["set", "MAP", "best counting", "ratio", "95% interval of the gain", "order", "order by mean position"]
    print_table(header, tables["audience"])
    print_table(["set", "users only", "end token counted", "the same, with tied rows shuffled"], tables["next"])
    print_table(["set", "predicted / actual", "log error of `forecast`", "of mean past size"], tables["size"])
    axes.axline((0.01, 0.01), (1, 1), color="grey", linewidth=1)
    axes.set(xlabel="predicted probability", ylabel="share who adopted", title="Top 100 of each test source")
    axes.legend()
    figure.savefig(PLOT, dpi=100)


def variants(train):
    """Rankers that each lack or change one part."""
    model = iae_fast.fit(train)
    history, arrays, job = model.history, model.learned.arrays, Job(model.history, model.settings, WORKERS)
    yield "`iae-plus`", model.ranker
    for group in CANDIDATE.groups:
        hidden = [feature.name for feature in group.features]
        yield f"without {group.name}", PlusRanker(history, train_plus(job, hidden).arrays)
    idle = {
        name: np.zeros_like(array) for name, array in arrays.items() if name in ("audience_weights", "next_weights")
    }
    yield "without the re-ranker: the retrieval score alone", PlusRanker(history, arrays | idle)
    with patch("iae_fast.methods.plus.spaces.SILENT_DRAWS", 20):
        stronger = train_plus(job._replace(settings=replace(model.settings, learning_rate=0.02))).arrays
    yield "with stronger spaces (20 silent users per event, rate 0.02)", PlusRanker(history, stronger)
    for label, learned in (("the spaces alone", arrays), ("the stronger spaces alone", stronger)):
        yield label, SpaceRanker(history, learned | {"closeness": learned["slot_values"][:, CLOSENESS]})
    yield "the paper's spaces alone (`iae`)", iae_fast.fit(train, "iae").ranker
    yield "`own`", find_method("own").ranker(history, {})


def ablation():
    found = defaultdict(lambda: defaultdict(list))
    for name in SETS:
        train, valid, _ = load_dataset(name)
        if valid is None:
            train, _, valid = split_cascades(train, "random", test=0.2)
        counting = None
        for label, ranker in variants(train):
            counting = counting or best_counting(ranker.history, valid).mean()
            found[label]["audience"].append(scores_of(ranker, valid, "audience").means()["map"] / counting)
            found[label]["order"].append(scores_of(ranker, valid, "order").means()["order"])
            if name in NEXT_SETS:
                found[label]["next"].append(scores_of(ranker, valid, "next").means()["map@10"])
    rows = [
        [label, geometric(one["audience"]), float(np.mean(one["order"])), f"{100 * geometric(one['next']):.2f}"]
        for label, one in found.items()
    ]
    print_table(["variant", "MAP over best counting", "order", "next MAP@10, %"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("test", "ablation"):
        {"test": on_test_data, "ablation": ablation}[part]()
