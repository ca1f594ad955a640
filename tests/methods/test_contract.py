"""What every method promises."""

import numpy as np
import pytest

import iae_fast
from iae_fast.methods import METHODS
from tests.logs import simulated_split

NEURAL = ("topo-lstm", "dce")


def fit(method, **settings):
    if method in NEURAL:
        pytest.importorskip("torch")
        settings |= {"epochs": 1, "dim": 8}
    return iae_fast.fit(simulated_split().train, method, deterministic=True, **settings)


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return fit(request.param)


@pytest.mark.parametrize("task", ["audience", "next"])
@pytest.mark.parametrize("known_source", [True, False])
def test_a_ranking_holds_every_other_user_once_by_falling_score(model, task, known_source):
    users = model.users()["user"].to_pylist()
    source = model.history.log.users[model.history.sources[0]].as_py() if known_source else "a stranger"
    given = {"source": source, "after": [users[5], "another stranger"], "task": task}
    rows = iae_fast.rank(model, top=10**9, **given)
    assert sorted(rows["user"].to_pylist()) == sorted(set(users) - {source, users[5]})
    assert rows["rank"].to_pylist() == list(range(1, len(rows) + 1))
    assert np.all(np.diff(rows["score"]) <= 0)
    for top in (1, 100, 200):
        assert iae_fast.rank(model, top=top, **given) == rows[:top]


def test_a_saved_model_is_the_same_model(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = iae_fast.load(tmp_path / "model")
    assert loaded.info() == model.info()
    running = simulated_split().test
    assert iae_fast.rank(loaded, cascades=running) == iae_fast.rank(model, cascades=running)


def test_a_query_of_every_user_ranks_nobody(model):
    source, *after = model.users()["user"].to_pylist()
    assert len(iae_fast.rank(model, source, after=after)) == 0


@pytest.mark.parametrize(
    ("method", "solver"), [("iae-plus", None), ("iae", "vector"), ("iae", "radial"), ("iae-full", None), ("cdk", None)]
)
def test_any_thread_count_gives_the_same_file(method, solver, tmp_path):
    files = []
    for threads, seed in ((1, 0), (2, 0), (8, 0), (2, 1)):
        fit(method, solver=solver, threads=threads, seed=seed).save(tmp_path / "model")
        files.append((tmp_path / "model").read_bytes())
    assert files[0] == files[1] == files[2] != files[3]
