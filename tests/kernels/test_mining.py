"""Tiles and tables together must visit exactly the triples that a naive count finds."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import iae_fast
from iae_fast.methods.iae import solvers
from iae_fast.methods.iae.solvers import Recipe, solve
from iae_fast.methods.iae.spaces import select, spaces_of
from tests import naive
from tests.logs import as_lists, history_of, random_log

# So near and so slow that every triple falls short by its whole margin, each time that it is visited.
PROBE = Recipe(dim=None, epochs=1, rate=1e-4, merge=True, draws=None, tile_side=8, start_distance=1e-12)


def run(spaces, recipe, parts=1):
    return solve(spaces, recipe, parts, np.zeros(1, bool), np.zeros(parts))


def tables(log, recipe, monkeypatch):
    """The triples that each space's table held when training ended."""
    history, found = history_of(log), []
    layout, names = spaces_of(history, 0), history.log.users.to_pylist()
    kernel = solvers.train_spaces
    for space, source in enumerate(layout.sources):
        users = [names[user] for user in layout.slot_user[layout.spaces.slot_offsets[space] :]]

        def spy(*arguments, source=source, users=users):
            kernel(*arguments)
            scratch, watch = arguments[-2:]
            rows = zip(*(column[: watch.triples[-1]] for column in scratch.table), strict=True)
            found.extend(((names[source], users[u], users[v]), margin) for u, v, margin in rows)

        monkeypatch.setattr(solvers, "train_spaces", spy)
        run(select(layout.spaces, slice(space, space + 1)), recipe)
    return found


def test_the_papers_worked_example(monkeypatch):
    first, second = ["1", "5", "3", "7", "4"], ["1", "3", "5", "7", "4"]
    margins = [dict(tables(log, PROBE, monkeypatch)) for log in ([first], [second], [first, second])]
    assert [round(float(margin["1", "3", "4"]), 2) for margin in margins] == [0.74, 1.32, 1.03]
    assert ("1", "5", "3") not in margins[2]
    assert ("1", "3", "5") not in margins[2]


@pytest.mark.parametrize("seed", range(4))
def test_short_cascades_are_mined_into_the_naive_triples(seed, monkeypatch):
    log = random_log(seed, cascades=120, users=15, longest=12)
    found = tables(log, PROBE, monkeypatch)
    assert len(found) == len(dict(found))
    assert dict(found) == pytest.approx(naive.dominant_triples(as_lists(log)), abs=1e-5)


@pytest.mark.parametrize("merge", [True, False])
@pytest.mark.parametrize(("side", "table_limit"), [(3, 10**6), (8, 50), (256, 10**6)])
@pytest.mark.parametrize(("cascades", "users", "longest"), [(8, 300, 150), (90, 200, 45)])
def test_every_triple_is_visited_once_in_every_epoch(merge, side, table_limit, cascades, users, longest):
    log = random_log(side, cascades, users, sources=2, longest=longest)
    if merge:
        expected = list(naive.dominant_triples(as_lists(log)).items())
    else:
        expected = [(triple, one) for triple, margins in naive.all_triples(as_lists(log)).items() for one in margins]
    history = history_of(log)
    layout, names = spaces_of(history, 0), history.log.users.to_pylist()
    recipe = replace(PROBE, epochs=3, merge=merge, tile_side=side, table_limit=table_limit)
    trained = run(layout.spaces, recipe)

    growth = Counter()
    for (source, u, v), _ in expected:
        growth[source, u] += 3 * 2 * np.log(1 - 2 * recipe.rate)
        growth[source, v] += 3 * 2 * np.log(1 + 2 * recipe.rate)
    slots = zip(np.repeat(layout.sources, np.diff(layout.spaces.slot_offsets)), layout.slot_user, strict=True)
    wanted = [growth[names[source], names[user]] for source, user in slots]
    assert trained.log_distance - np.log(recipe.start_distance) == pytest.approx(wanted, abs=5e-5)
    margins = [sum(margin for _, margin in expected)] * 3
    assert trained.loss == pytest.approx(margins, rel=1e-5)
    shared = sum(run(select(layout.spaces, slice(n, n + 1)), recipe, parts=3).loss for n in range(2))
    assert shared == pytest.approx(margins, rel=1e-5)
    assert run(layout.spaces, replace(recipe, dim=5)).loss == pytest.approx(margins, rel=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_reported_counts(seed):
    log = random_log(seed, cascades=100, users=90, longest=40)
    every = naive.all_triples(as_lists(log))
    report = iae_fast.fit(log, "iae", solver="radial").info()
    assert report["all_triples"] == sum(map(len, every.values()))
    assert report["merged_triples"] == len(every)
    assert report["triples"] == len(naive.dominant_triples(as_lists(log)))
    assert iae_fast.fit(log, "iae-full", solver="radial").info()["triples"] == report["all_triples"]


def test_a_sample_holds_only_dominant_triples_with_their_merged_margins(monkeypatch):
    log = random_log(5, cascades=60, users=25)
    dominant = naive.dominant_triples(as_lists(log))
    found = dict(tables(log, replace(PROBE, draws=10), monkeypatch))
    assert len(found) > len(dominant) / 2
    assert found == pytest.approx({triple: dominant[triple] for triple in found}, abs=1e-5)
