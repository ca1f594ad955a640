from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest

import iae_fast
from iae_fast.core.queries import take_queries
from iae_fast.data.split import split_cascades
from iae_fast.errors import InputError
from iae_fast.evaluation.tasks import held_out_queries
from iae_fast.methods.plus import splits
from iae_fast.methods.plus.regression import at_least_once, identity, logit, regress
from iae_fast.prediction.standings import place, standings
from iae_fast.read.log import read
from iae_fast.runtime.workers import Workers
from tests.logs import random_log, simulated_model, simulated_split, table_of


def scores(model, test, task="audience", metric="map"):
    table = iae_fast.evaluate(model, test, task).scores
    return dict(zip(table["method"].to_pylist(), table[metric].to_pylist(), strict=True))


@pytest.mark.parametrize(("task", "metric"), [("audience", "map"), ("next", "map@10"), ("order", "order")])
def test_one_fit_beats_counting_in_every_task(task, metric):
    own, *counting = scores(simulated_model(), simulated_split().test, task, metric).values()
    assert own > max(counting)


@pytest.mark.parametrize("task", ["audience", "next"])
def test_a_prediction_does_not_change_with_the_cascades_later_events(task):
    model, test = simulated_model(), simulated_split().test
    long = test.take(np.flatnonzero(test.sizes > 6))
    whole = held_out_queries(model.history, long, "audience", given=3).queries
    changed = whole._replace(user=whole.user.copy(), time=whole.time.copy())
    later = long.position > 3
    changed.user[later], changed.time[later] = changed.user[later][::-1], changed.time[later] - 5e6
    cut = held_out_queries(
        model.history, long.take(np.arange(len(long)), np.full(len(long), 5)), "audience", given=3
    ).queries

    def answers(queries):
        heads, position, *_ = model.ranker.score(queries, task, 10**6)
        return [
            [column[a:b].tolist() for column in (heads.user, heads.score, position)]
            for a, b in zip(*heads[:2], strict=True)
        ]

    assert answers(whole) == answers(changed) == answers(cut)
    assert answers(whole) != answers(whole._replace(stop=whole.stop + 1))


def test_on_shuffled_users_it_does_no_better_than_popularity():
    table = iae_fast.simulate(2500, 900, 60, 10, seed=3)
    shuffled = table.set_column(1, "user", table["user"].take(np.random.default_rng(0).permutation(len(table))))
    train, _, test = split_cascades(read(shuffled).cascades, test=0.4)
    found = scores(iae_fast.fit(train), test)
    assert 0.85 * found["popularity"] < found["iae-plus"] < 1.03 * found["popularity"]


def test_held_out_cascades_are_never_their_own_evidence():
    log = simulated_split().train
    planned = splits.plan_splits(log, np.random.default_rng(0))
    assert {split.kind for split in planned} == {"replay", "start_order", "random"}
    for split in planned:
        held_out = log.take(split.held_out)
        sizes = splits.evidence_sizes(log, split)
        evidence = log.take(np.flatnonzero(sizes), sizes[sizes > 0])
        if split.kind == "replay":
            assert evidence.to_table() == log.before(held_out.starts.min()).to_table()
        assert not set(evidence.ids.to_pylist()) & set(held_out.ids.to_pylist())
        assert split.kind == "random" or evidence.starts.max() <= held_out.starts.min()


def test_probabilities_add_up_to_what_happens():
    test = simulated_split().test
    happened = {(row["cascade"], row["user"]) for row in test.to_table().to_pylist()}
    rows = simulated_model().rank(cascades=test, age=0, top=100)
    actual = sum((row["cascade"], row["user"]) in happened for row in rows.to_pylist())
    assert np.sum(rows["probability"].to_numpy()) == pytest.approx(actual, rel=0.25)
    assert 0 <= np.min(rows["expected_position"].to_numpy()) < np.max(rows["expected_position"].to_numpy()) <= 1


def test_forecast_tells_large_sources_from_small_and_counts_strangers():
    sizes = {"big": 40, "small": 3}
    log = [[source, *(f"{n}-{source}-{k}" for k in range(size))] for n in range(30) for source, size in sizes.items()]
    model = iae_fast.fit(log)
    rows = iae_fast.forecast(model, all_sources=True).to_pydict()
    assert rows["source"] == ["big", "small"]
    assert rows["expected_audience"] == pytest.approx([40, 3], rel=0.3)
    running = iae_fast.forecast(model, "big", after=[f"new{k}" for k in range(38)]).to_pylist()[0]
    assert running["adopters_so_far"] == 38
    assert running["expected_audience"] < 15
    with pytest.raises(InputError, match="iae-plus"):
        iae_fast.forecast(simulated_model("own"), all_sources=True)


@pytest.mark.parametrize("cascades", [1, 2, 3, 8, 20])
def test_tiny_logs_do_no_worse_than_counting(cascades):
    ratios = []
    for seed in range(4):
        log = read(iae_fast.simulate(200, 150, 2, 12, seed)).cascades
        own, *counting = scores(iae_fast.fit(log.take(np.arange(cascades))), log.take(np.arange(50, 200))).values()
        ratios.append(np.array(own) / counting)
    assert np.mean(ratios, axis=0).min() >= 0.98


@pytest.mark.parametrize(
    "log",
    [
        [["s", "a"]],
        [["s"], ["t", "a"]],
        [["t", "a"], ["s"], ["r"]],
        [["s", "a", "b"]] * 40,
        table_of([[("s", 5), ("a", 5), ("b", 5)]] * 9),
        table_of([[("s", 0), (f"a{n % 3}", 1), ("b", 1e15 * n + 2)] for n in range(9)]),
        pa.table({"cascade": list("xxyzz"), "user": list("sarsb"), "position": [0, 1, 0, 0, 1]}),
    ],
)
def test_degenerate_logs_give_sound_answers(log):
    model = iae_fast.fit(log)
    for task in ("audience", "next"):
        for request in ({"all_sources": True}, {"cascades": random_log(0)}, {"source": "new", "after": ["s"]}):
            probability = iae_fast.rank(model, task=task, **request)["probability"].to_numpy()
            assert np.all((probability > 0) & (probability < 1))
    assert 0 <= iae_fast.forecast(model, "s")["expected_audience"][0].as_py() < 5


def test_the_space_sets_silent_users_behind_faithful_ones():
    # Only silence tells them apart: the rare user always comes first.
    log = [["s", *(["rare"] * (n % 5 == 0)), "faithful"] for n in range(40)]
    model = iae_fast.fit(log)
    users = model.history.log.users.take(model.learned.arrays["slot_user"]).to_pylist()
    closeness = dict(zip(users, model.learned.arrays["slot_values"][:, -1], strict=True))
    assert closeness["faithful"] > closeness["rare"]


@pytest.mark.parametrize(
    ("link", "mean"),
    [
        (identity, lambda linear: linear),
        (logit, lambda linear: 1 / (1 + np.exp(-linear))),
        (at_least_once, lambda linear: 1 - (1 + 4 * np.exp(linear)) ** -0.25),
    ],
)
def test_regression_finds_planted_coefficients(link, mean):
    random, planted = np.random.default_rng(0), np.array([1.5, -0.5, 0.0])
    inputs, offset = random.normal(size=(2000, 3)).astype(np.float32), random.normal(size=2000)
    found = regress(inputs, mean(inputs @ planted + offset), random.random(2000), link, np.zeros(3), 1e-3, offset)
    assert found == pytest.approx(planted, abs=0.02)


@pytest.mark.parametrize("method", ["iae-plus", "cooccurrence", "iae"])
def test_queries_that_share_a_source_get_what_each_gets_alone(method):
    model, (train, _, test) = simulated_model(method), simulated_split()
    for cascades in (test, train.take(np.arange(len(train) - 60, len(train)))):
        asked = held_out_queries(model.history, cascades, "audience")
        assert len(np.unique(cascades.sources)) < len(cascades)
        together = standings(model.ranker, asked.queries, "audience", asked.offsets, asked.target, Workers(2))
        for query, (start, stop) in enumerate(pairwise(asked.offsets)):
            one, offsets = take_queries(asked.queries, [query]), np.array([0, stop - start])
            alone = place(model.ranker, one, "audience", offsets, asked.target[start:stop])
            assert alone.rank.tolist() == together.rank[start:stop].tolist()
            assert alone.score.tolist() == together.score[start:stop].tolist()
