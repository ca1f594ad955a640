"""The size model's kernels, against their twins in `tests/naive_size.py`."""

import functools
from math import nan

import numpy as np
import pytest

import iae_fast
from iae_fast.methods.plus.schedule import new_adam
from iae_kernels.plus.dense import HIDDEN
from iae_kernels.plus.size import network
from iae_kernels.plus.size.columns import SIZE
from tests import naive, naive_size
from tests.features import one_query, size_features
from tests.naive_features import Event

DAY, FIRST = 86_400, 1_700_000_000


@functools.cache
def model_and_log():
    """Cascades overlap, over 90 days."""
    model = iae_fast.fit(iae_fast.simulate(300, 120, 6, 9, seed=5))
    log = model.history.log
    events = [Event(*event) for event in zip(log.user.tolist(), log.time.tolist(), strict=True)]
    return model, [events[start:stop] for start, stop in zip(log.offsets[:-1], log.offsets[1:], strict=True)]


def cases():
    """(given events, now, horizon, the cascade's number in the log)"""
    _, log = model_and_log()
    longest, random = max(log, key=len), np.random.default_rng(0)
    yield [Event(log[0][0].user, FIRST + 95.3 * DAY)], FIRST + 95.3 * DAY, DAY, -1
    yield [Event(-1, FIRST + 40.1 * DAY)], FIRST + 40.2 * DAY, 600, -1
    yield [Event(log[0][0].user, nan), Event(5, nan), Event(-1, nan)], FIRST + 99.9 * DAY, 9 * DAY, -1
    yield [event._replace(time=event.time + 0.25) for event in longest], longest[-1].time + 9.5, 4000, -1
    for number in random.integers(20, len(log) - 20, 8).tolist():
        now = log[number][0].time + 10 ** random.uniform(3, 5.5)
        yield [event for event in log[number] if event.time <= now], now, 10 ** random.uniform(3, 6), number


def test_every_feature_has_a_twin():
    assert list(naive_size.SIZE) == list(SIZE.column_of)


def test_features_equal_their_twins_on_the_log_as_it_stood_without_the_querys_cascade():
    (model, log), rows = model_and_log(), []
    for given, now, horizon, logged in cases():
        others = [cascade for number, cascade in enumerate(log) if number != logged]
        case = naive_size.SizeCase(others, given, now, horizon, model.ranker.parameters.size.norms)
        rows.append(size_features(model.ranker, *list(zip(*given, strict=True))[:2], now, horizon, logged))
        for name, twin in naive_size.SIZE.items():
            # The log's latest events include the cascade's own, which the query shows anyway.
            if name != "latest_gap" or logged < 0:
                assert rows[-1][name] == pytest.approx(float(twin(case)), abs=2e-3), (name, logged)
    assert [name for name in SIZE.column_of if np.ptp([row[name] for row in rows]) < 0.01] == ["constant"]


def test_loss_and_gradient_match_the_naive_network():
    random, counts = np.random.default_rng(0), np.array([0, 0, 1, 2, 5, 12, 0, 3, 9], np.float32)
    inputs = random.normal(size=(len(counts), SIZE.width)).astype(np.float32)
    adam = new_adam(network.WEIGHT_ROWS, SIZE.width, random)
    adam.scaled[network.TO_OUTPUTS :] = random.normal(0, 0.2, (network.OUTPUTS + 1, HIDDEN))
    exact, batches = adam.scaled.astype(float), np.arange(len(counts), dtype=np.int32)[None]
    still = np.zeros(1, np.float32), np.zeros(network.WEIGHT_ROWS, np.float32)
    scratch = network.new_batch(len(counts)), np.empty((len(counts), HIDDEN), np.float32)
    found = network.descend(inputs, counts, batches, *still, adam, *scratch)
    assert found == pytest.approx(naive_size.size_loss(exact, inputs, counts), rel=1e-3)
    gradient = naive.numeric_gradient(lambda point: naive_size.size_loss(point, inputs, counts), exact, 1e-6)
    assert adam.gradient == pytest.approx(gradient, abs=5e-3)


def test_a_forecast_summarises_the_highest_survivals_up_to_its_horizon():
    model, _ = model_and_log()
    size, forecaster = model.ranker.parameters.size, model.ranker.forecaster
    (lowest, highest, mean, scale), every_count = size.scaling, np.arange(1, size.most_adopters + 1)
    for given, now, _, logged in cases():
        users, times, _ = zip(*given, strict=True)
        survivals = []
        for horizon in size.horizons[size.horizons <= DAY]:
            row = list(size_features(model.ranker, users, times, now, horizon, logged).values())
            survivals.append(
                naive_size.survival(size.weights, (np.clip(row, lowest, highest) - mean) * scale, forecaster.counts)
            )
        chance = np.interp(np.log(every_count), np.log(forecaster.counts), np.max(survivals, axis=0))
        mass, counts = -np.diff([1, *chance, 0]), np.arange(len(chance) + 1)
        low, high = np.searchsorted(np.cumsum(mass), [0.1, 0.9])
        expected = [mass @ counts, np.expm1(mass @ np.log1p(counts)), low, high, mass[0]]
        found = model.ranker.forecast(one_query(users, times, len(users), now, DAY * 1.0, logged))
        assert [column[0] for column in found.values()] == pytest.approx(expected, rel=1e-3, abs=1e-4)
