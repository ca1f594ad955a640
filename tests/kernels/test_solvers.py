from dataclasses import replace

import numpy as np
import pytest

import iae_fast
from iae_fast.errors import InputError, TrainingError
from iae_fast.methods.iae.solvers import Recipe
from iae_fast.methods.iae.spaces import spaces_of
from tests import naive
from tests.kernels.test_mining import run
from tests.logs import history_of, random_log, table_of

RECIPE = Recipe(dim=11, epochs=1, rate=0.01, merge=True, draws=None, tile_side=8)


def test_a_step_follows_the_finite_difference_gradient():
    spaces = spaces_of(history_of([["s", "u", "v"]]), 0).spaces
    before, after = (run(spaces, replace(RECIPE, epochs=epochs)) for epochs in (2, 3))
    before, after = (np.vstack([state.influence, state.susceptibility]).astype(float) for state in (before, after))
    gradient = naive.numeric_gradient(lambda rows: naive.loss(*rows, naive.margin(1, 2)), before)
    assert np.abs(gradient).min() > 0
    assert after == pytest.approx(before - RECIPE.rate * gradient, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_radial_is_vector_with_the_influence_held_still(seed):
    spaces = spaces_of(history_of(random_log(seed, cascades=10, users=150, longest=60)), seed).spaces
    recipe = replace(RECIPE, epochs=4)
    radial, still = run(spaces, replace(recipe, dim=None)), run(spaces, replace(recipe, move_influence=False))
    assert radial.log_distance == pytest.approx(still.log_distance, abs=1e-3)
    assert radial.loss == pytest.approx(still.loss, rel=1e-3)
    assert run(spaces, recipe).log_distance != pytest.approx(still.log_distance, abs=1e-3)


def order_learned(size, **settings):
    users = np.random.default_rng(0).permutation(size).astype(str).tolist()
    model = iae_fast.fit([["source", *users]], **settings)
    scores = dict(
        zip(*iae_fast.rank(model, "source", top=size).select(["user", "score"]).to_pydict().values(), strict=True)
    )
    score = np.array([scores[user] for user in users])
    return (score[:, None] > score)[np.triu_indices(size, 1)].mean(), np.argsort(-score, kind="stable"), model


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("solver", ["vector", "radial"])
@pytest.mark.parametrize("method", ["iae", "iae-full"])
def test_one_long_cascade_is_learned(method, solver, seed):
    share, order, model = order_learned(2000, method=method, solver=solver, seed=seed)
    assert share >= 0.98
    assert order[:8].tolist() == list(range(8))
    assert model.info()["loss"][-1] < model.info()["loss"][0]


@pytest.mark.parametrize("solver", ["vector", "radial"])
def test_an_untrained_model_has_no_order_and_a_sampled_one_has(solver):
    assert order_learned(300, method="iae", solver=solver, epochs=0)[0] == 0
    assert order_learned(300, method="iae", solver=solver, sample=20)[0] > 0.9


@pytest.mark.parametrize("dim", [None, 75])
def test_threads_that_share_a_space_still_learn_it(dim):
    spaces = spaces_of(history_of([[str(user) for user in range(1501)]]), 0).spaces
    distance = run(spaces, replace(RECIPE, dim=dim, epochs=10, tile_side=32), parts=4).log_distance
    assert (distance[:, None] < distance)[np.triu_indices(1500, 1)].mean() >= 0.98


def test_first_users_stay_apart_after_their_distances_underflow():
    _, order, model = order_learned(300, method="iae", solver="radial", learning_rate=0.2, epochs=3000)
    assert iae_fast.rank(model, "source", top=1)["score"][0].as_py() > 200
    assert order[0] == 0


def test_a_slot_in_no_triple_keeps_its_starting_distance():
    log = [["s", "alone"], ["s", *"abcdefgh"]]
    for solver in ("vector", "radial"):
        rows = iae_fast.rank(iae_fast.fit(log, "iae", solver=solver), "s").to_pylist()
        assert [row["score"] for row in rows if row["user"] == "alone"] == [0]


def test_a_space_does_not_depend_on_other_sources():
    own = [[("s", 0), *((f"u{(7 * n + k * k) % 50}", k + 1) for k in range(30))] for n in range(5)]
    others = [[("t", 0), *((f"u{k}", k + 1) for k in range(50))]] * 3
    rankings = [iae_fast.rank(iae_fast.fit(table_of(log), "iae"), "s", top=15) for log in (own, others + own)]
    assert rankings[0] == rankings[1]


def test_divergence_names_the_learning_rate():
    with pytest.raises(TrainingError, match=r"learning rate 0\.49"):
        iae_fast.fit(random_log(0, 200, 30, 1), "iae-full", learning_rate=0.49, epochs=300)
    with pytest.raises(InputError, match=r"below 0\.5"):
        iae_fast.fit(random_log(0), "iae", learning_rate=0.5)


def test_too_many_triples_are_refused_and_can_be_sampled():
    log = [[str(user) for user in range(250_000)]]
    with pytest.raises(TrainingError, match="`sample"):
        iae_fast.fit(log, "iae")
    assert iae_fast.fit(log, "iae", solver="radial", sample=2, epochs=1).info()["triples"] > 400_000
