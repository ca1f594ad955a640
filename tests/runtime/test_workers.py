import operator
import os
import signal

import numpy as np
import pytest

import iae_fast
from iae_fast.errors import InputError
from iae_fast.methods.plus import spaces
from iae_fast.runtime.workers import Workers, batches
from tests.logs import simulated_model, simulated_split


@pytest.mark.parametrize("seed", range(5))
def test_batches_cover_everything_and_leave_large_items_alone(seed):
    costs = np.random.default_rng(seed).pareto(1, 200)
    runs = batches(costs, 10)
    assert [index for run in runs for index in range(run.start, run.stop)] == list(range(200))
    assert all(costs[run].sum() <= 20 and costs[run].max() <= 10 for run in runs if run.stop - run.start > 1)


def test_a_failure_tells_running_kernels_to_stop():
    workers = Workers(2)
    with pytest.raises(ZeroDivisionError):
        list(workers.map(lambda shared, task: shared / task, 1, [1, 0, 2]))
    assert workers.stop[0]


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as client:
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def file_of(model, folder):
    model.save(folder / "model")
    return (folder / "model").read_bytes()


@pytest.mark.parametrize("method", ["iae-plus", "iae"])
def test_a_cluster_gives_the_same_model_and_rankings(method, client, tmp_path, monkeypatch):
    monkeypatch.setattr(spaces, "_TASK_EVENTS", 500)
    train, _, test = simulated_split()
    alone = iae_fast.fit(train, method, deterministic=True)
    spread = iae_fast.fit(train, method, deterministic=True, cluster=client.scheduler.address)
    assert file_of(spread, tmp_path) == file_of(alone, tmp_path)
    before = tasks_run(client)
    assert iae_fast.rank(alone, cascades=test, cluster=client) == iae_fast.rank(alone, cascades=test)
    assert tasks_run(client) > before


def test_a_cluster_gives_the_same_forecasts(client):
    model, train, before = simulated_model(), simulated_split().train, tasks_run(client)
    assert model.forecast(cascades=train, cluster=client) == model.forecast(cascades=train)
    assert tasks_run(client) > before + 2


def test_a_cluster_gives_the_same_backtest(client):
    log, moments, before = simulated_split().train, 12, tasks_run(client)
    spread, alone = (iae_fast.backtest(log, moments=moments, cluster=cluster) for cluster in (client, None))
    assert (spread.questions, spread.rankings, spread.summary()) == (alone.questions, alone.rankings, alone.summary())
    assert tasks_run(client) > before + moments


def test_a_worker_killed_halfway_changes_nothing(client, tmp_path, monkeypatch):
    monkeypatch.setattr(spaces, "_TASK_EVENTS", 300)
    train, killed = simulated_split().train, []
    expected, spaces_of = file_of(iae_fast.fit(train), tmp_path), spaces.spaces_of
    victim = min(client.run(os.getpid).values())

    def kill_and_lay_out(history, seed, sources, sizes):
        # Folds, which have sizes, stay on this machine.
        if sizes is None and sources[0] >= np.median(history.sources) and not killed:
            os.kill(victim, signal.SIGKILL)
            killed.append(victim)
        return spaces_of(history, seed, sources, sizes)

    monkeypatch.setattr(spaces, "spaces_of", kill_and_lay_out)
    assert file_of(iae_fast.fit(train, cluster=client), tmp_path) == expected
    assert killed


def test_a_bad_address_is_one_clear_error():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="Cannot reach a Dask scheduler"):
        iae_fast.fit([["s", "a"]], cluster="nonsense://127.0.0.1:1")


def test_every_worker_that_holds_the_shared_data_may_die(client):
    client.wait_for_workers(2)

    def tasks():
        yield from range(10)
        for process in client.run(os.getpid).values():
            os.kill(process, signal.SIGKILL)
        yield from range(10, 20)

    assert list(Workers(1, client).map(operator.add, 100, tasks())) == list(range(100, 120))
