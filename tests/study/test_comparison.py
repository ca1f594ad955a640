import dataclasses
import time

import numba
import numpy as np
import pyarrow as pa
import pytest

import iae_fast
from iae_fast import Parts, compare, sweep
from iae_fast.errors import InputError
from iae_fast.evaluation.metrics import HEADLINE
from iae_fast.evaluation.tasks import held_out_queries
from iae_fast.methods.baselines import counting
from iae_fast.settings import Settings
from iae_fast.study import timing, trials, tuning
from tests.logs import random_log
from tests.methods.planted import clubs

STEADY = Settings(deterministic=True)


def by_method(comparison):
    return {row["method"]: row for row in comparison.results.to_pylist()}


@pytest.mark.parametrize("carved", [False, True])
@pytest.mark.parametrize("method", ["iae", "pae"])
def test_a_row_is_what_fit_and_evaluate_give_at_its_settings(split, method, carved):
    parts = Parts(split.train, None if carved else split.valid, split.test)
    row = by_method(compare(parts, [method], seeds=2, fixed=Settings(seed=5, deterministic=True), threads=1))[method]
    chosen = {name: row[name] for name in ("dim", "epochs", "learning_rate")}
    models = [iae_fast.fit(split.train, method, seed=seed, deterministic=True, **chosen) for seed in (5, 6)]
    for task in ("audience", "order", "next"):
        metric = HEADLINE[task]
        scores = [iae_fast.evaluate(model, split.test, task, baselines=False).summary()[metric] for model in models]
        assert row[metric] == pytest.approx(np.mean(scores))
        assert row[f"{metric}_low"] < row[metric] < row[f"{metric}_high"]


@pytest.mark.parametrize("carved", [False, True])
def test_the_test_part_has_no_say_in_the_settings(split, carved):
    other = split.test.set_column(1, "user", [np.random.default_rng(0).permutation(split.test["user"].to_pylist())])
    first, second = (
        compare(Parts(split.train, None if carved else split.valid, test), ["cdk"], seeds=1, fixed=STEADY).summary()
        for test in (split.test, other)
    )
    assert first["tuning"] == second["tuning"]
    assert first["results"][0]["map"] > 1.5 * second["results"][0]["map"]


def test_the_best_trial_is_chosen_and_fixed_settings_stay(parts):
    compared = compare(parts, ["cdk", "own"], tasks=["audience"], seeds=1, fixed=Settings(dim=8, deterministic=True))
    tried, row = compared.by_method["cdk"].trials, by_method(compared)["cdk"]
    best = max(tried, key=lambda trial: trial["map"])
    assert (row["dim"], row["learning_rate"], row["epochs"]) == (8, best["learning_rate"], best["epochs"])
    assert {trial["dim"] for trial in tried} == {8}
    assert len({trial["learning_rate"] for trial in tried}) == 3
    assert by_method(compared)["own"]["dim"] is None


def test_a_run_stops_once_validation_scores_stop_rising(parts, monkeypatch):
    scores = iter([0.1, 0.05, 0.3, 0.2, 0.25, 0.9])
    monkeypatch.setattr(tuning.Validation, "scores", lambda *_: {"map": next(scores)})
    compared = compare(parts, ["cdk"], seeds=1, fixed=Settings(dim=8, learning_rate=0.01))
    assert by_method(compared)["cdk"]["epochs"] == tuning.GRIDS["cdk"].epochs[2]
    assert list(scores) == [0.9]


def test_a_neural_method_gets_its_stopping_epoch_from_one_run():
    pytest.importorskip("torch")
    parts, fixed = Parts(clubs(0, 60), clubs(1, 16), clubs(2, 16)), {"dim": 8, "learning_rate": 0.03}
    row = by_method(compare(parts, ["topo-lstm"], seeds=1, fixed=Settings(**fixed), threads=1))["topo-lstm"]
    model = iae_fast.fit(parts.train, "topo-lstm", epochs=row["epochs"], threads=1, **fixed)
    assert row["map"] == pytest.approx(iae_fast.evaluate(model, parts.test).summary()["map"])


def test_a_failure_in_training_or_scoring_does_not_lose_the_other_results(parts, monkeypatch):
    def broken(*_):
        raise MemoryError("no room")

    monkeypatch.setattr(counting, "POPULARITY", dataclasses.replace(counting.POPULARITY, train=broken))
    monkeypatch.setattr(counting.OwnRanker, "score", broken)
    compared = compare(parts, ["popularity", "own", "pae"], seeds=1, tuned=False, fixed=STEADY)
    assert compared.failures == dict.fromkeys(["popularity", "own"], "MemoryError: no room")
    alone = compare(parts, ["pae"], seeds=1, tuned=False, fixed=STEADY)
    assert [row["map"] for row in by_method(compared).values()] == [by_method(alone)["pae"]["map"]]
    with pytest.raises(iae_fast.IaeError, match="No method gave a result"):
        compare(parts, ["own"])


def test_a_tiny_log_keeps_the_defaults_and_leaves_out_a_task_it_cannot_ask():
    compared = compare(Parts({"a": ["s", "u"]}, test={"b": ["s", "v"]}), ["cdk"], seeds=1)
    assert list(compared.facts) == ["audience", "next"]
    assert (compared.by_method["cdk"].trials, by_method(compared)["cdk"]["dim"]) == ([], 75)


def test_parts_that_overlap_are_refused(split):
    with pytest.raises(InputError, match="was trained on"):
        Parts(split.train, test=split.train)
    with pytest.raises(InputError, match="`valid` and `test` share cascades"):
        Parts(split.train, pa.concat_tables([split.valid, split.test]), split.test)


def test_compiling_is_not_timed(monkeypatch):
    clock, watch = time.perf_counter, timing.Stopwatch()
    started = clock()
    with watch.running():
        numba.njit(lambda number: number + 1)(1)
        # A tick of an hour, so that the machine's speed does not matter.
        monkeypatch.setattr(timing.time, "perf_counter", lambda: clock() + 3600)
    monkeypatch.undo()
    assert 3600 < watch.seconds < 3600 + (clock() - started) / 2


@pytest.mark.parametrize(
    ("setting", "values"), [("epochs", [4, 0, 1]), ("dim", [2, 9]), ("learning_rate", [0.002, 0.1])]
)
def test_a_sweep_gives_the_validation_scores_of_separate_fits(split, parts, setting, values):
    rows = sweep(parts, setting, values, ["cdk", "iae"], fixed=STEADY).results.to_pylist()
    assert [(row["method"], row[setting]) for row in rows] == [(m, v) for m in ("cdk", "iae") for v in sorted(values)]
    for row in rows:
        model = iae_fast.fit(split.train, row["method"], deterministic=True, **{setting: row[setting]})
        assert row["map"] == pytest.approx(iae_fast.evaluate(model, split.valid, baselines=False).summary()["map"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("dim", [2.5]), "whole number"), (("dim", [2], ["own"]), "own has no `dim`"), (("depth",), "`setting` cannot")],
)
def test_a_sweep_that_makes_no_sense_is_refused(parts, arguments, message):
    with pytest.raises(InputError, match=message):
        sweep(parts, *arguments)


@pytest.mark.parametrize("most", [7, 10_000])
def test_validation_asks_for_all_the_tied_adopters_of_each_step_that_it_keeps(most, monkeypatch):
    monkeypatch.setattr(trials, "MAX_NEXT_QUERIES", most)
    parts = iae_fast.Parts(random_log(0), random_log(1, prefix="v"))
    whole, (kept,) = held_out_queries(parts.history, parts.valid, "next"), trials.Validation(parts, ["next"]).query_sets

    def steps(held_out):
        targets = (tuple(tied) for tied in np.split(held_out.target, held_out.offsets[1:-1]))
        return set(zip(held_out.cascade, held_out.queries.stop, targets, strict=True))

    assert len(whole.target) > len(whole.cascade)
    assert steps(kept) <= steps(whole)
    assert len(steps(kept)) == min(most, len(steps(whole)))
