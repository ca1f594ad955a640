"""Every feature of the default method, against its twin in `tests/naive_features.py`."""

import functools
from dataclasses import replace
from math import nan

import numpy as np
import pyarrow as pa
import pytest

import iae_fast
from iae_fast.core.history import History
from iae_fast.methods.plus import folds
from iae_fast.methods.plus.config import Config
from iae_fast.methods.plus.index import Index
from iae_fast.methods.plus.signals import SIGNALS
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.methods.plus.splits import FoldSplit
from iae_fast.methods.plus.timeline import OrderedLog
from iae_fast.read.log import read
from iae_fast.runtime.workers import Workers
from iae_kernels.plus.columns import CANDIDATE, QUERY
from iae_kernels.plus.silent import CLOSENESS
from tests import naive_features
from tests.features import sample_of
from tests.logs import random_log, table_of
from tests.naive_features import Case, Event

# The three most popular users start every cascade. The log runs from 0 to 600,000, and cascade 20 starts at 200,000.
QUERIES = {
    "a source alone": [(0, 400_000.5)],
    "no times": [(1, nan), (9, nan)],
    "amid a past cascade": [(2, 100_000.5), (7, 150_000.5), (11, 200_008.5)],
    "a source without a time": [(0, nan), (9, 50_000.5)],
    "strangers": [(-1, 500_000.5), (5, 500_100.5), (-1, 700_000.5)],
    "only a stranger": [(-1, 300_000.5)],
    "too long for two hops": [(user, 590_000.5 + 3 * place) for place, user in enumerate((1, 8, 4, 15, 0, 12))],
}


@functools.cache
def model_of(seed):
    return iae_fast.fit(random_log(seed, cascades=60, users=24, longest=12))


def case_of(model, given, silence):
    log, parameters = model.history.log, model.ranker.parameters
    events = [Event(*event) for event in zip(log.user.tolist(), log.time.tolist(), log.position.tolist(), strict=True)]
    cascades = [events[start:stop] for start, stop in zip(log.offsets[:-1], log.offsets[1:], strict=True)]
    slots, source = parameters.slots, given[0][0]
    space = range(slots.offsets[source], slots.offsets[source + 1]) if source >= 0 else ()
    closeness = {slots.user[slot]: slots.values[slot, CLOSENESS] for slot in space}
    return Case(
        cascades,
        [Event(*event) for event in given],
        parameters.size.norms.short_wait,
        SIGNALS,
        closeness,
        given[-1][1] + silence,
    )


def test_every_feature_has_a_twin():
    assert list(naive_features.CANDIDATE) == list(CANDIDATE.column_of)
    assert list(naive_features.QUERY) == list(QUERY.column_of)


@pytest.mark.parametrize(("seed", "silence"), [(0, 0), (1, 25_000)])
@pytest.mark.parametrize("query", QUERIES)
def test_features_equal_their_twins(query, seed, silence):
    model = model_of(seed)
    case = case_of(model, QUERIES[query], silence)
    users, sample = sample_of(model.ranker.index, *zip(*QUERIES[query], strict=True), now=case.moment)
    assert sorted(users) == sorted(case.candidates)
    for name, twin in naive_features.QUERY.items():
        assert sample.query_features[0, QUERY.column_of[name]] == pytest.approx(float(twin(case)), abs=1e-4), name
    for name, twin in naive_features.CANDIDATE.items():
        found = sample.candidate_features[0, : len(users), CANDIDATE.column_of[name]]
        assert found == pytest.approx([twin(case, user) for user in users], abs=1e-4), name


def test_the_queries_make_every_feature_vary():
    """A twin proves nothing where its feature stays at its floor."""
    drawn = [
        sample_of(model_of(0).ranker.index, *zip(*given, strict=True), now=given[-1][1] + 9)
        for given in QUERIES.values()
    ]
    candidate_rows = np.concatenate([sample.candidate_features[0, : len(users)] for users, sample in drawn])
    query_rows = np.concatenate([sample.query_features for _, sample in drawn])
    for table, rows, expected in ((CANDIDATE, candidate_rows, []), (QUERY, query_rows, ["constant"])):
        assert [name for name, column in table.column_of.items() if np.ptp(rows[:, column]) < 0.01] == expected


def test_a_sample_always_holds_the_next_adopter_and_stands_for_the_whole_shortlist():
    model, adopters = iae_fast.fit(random_log(0, cascades=150, users=400)), list(range(300, 340))
    users, sample = sample_of(model.ranker.index, [0], [nan], adopters, rows=48)
    steps, inclusion = sample.step[0, : len(users)], sample.inclusion[0, : len(users)]
    assert steps.tolist() == [adopters.index(user) if user in adopters else -1 for user in users]
    assert inclusion[users.index(300)] == 1
    assert np.sum(1 / inclusion) == pytest.approx(model.history.users, rel=0.2)


def test_a_cascade_longer_than_every_limit_leaves_the_workspace_clean():
    everybody = [(user, user) for user in range(12_000)]
    index = iae_fast.fit(table_of([everybody, everybody[::-7], everybody[:50]])).ranker.index
    before = sample_of(index, [3], [nan], rows=48)
    sample_of(index, range(0, 9000, 2), np.arange(4500), rows=48)
    after = sample_of(index, [3], [nan], rows=48)
    assert before[0] == after[0]
    assert np.array_equal(before[1].candidate_features, after[1].candidate_features)


def test_a_logged_cascade_has_the_evidence_that_it_would_have_if_it_were_left_out():
    log = model_of(0).history.log
    last = int(np.flatnonzero(log.sizes > 4)[-1])
    whole = iae_fast.fit(log.take(np.arange(last + 1)))
    given = slice(log.offsets[last], log.offsets[last + 1])
    without = iae_fast.fit(log.take(np.arange(last)))
    found = []
    for model, logged in ((whole, last), (without, -1)):
        users = model.history.vocabulary.numbers(log.users.take(log.user[given]))
        drawn, sample = sample_of(model.ranker.index, users, log.time[given], logged=logged)
        order = np.argsort(model.history.log.users.take(drawn).to_pylist())
        names = ("with_source", "with_source_latest", "with_any", "similarity", "after_any", "after_last", "own_rate")
        rows = sample.candidate_features[0, order][:, [CANDIDATE.column_of[name] for name in names]]
        names = ("unknown_share", "own_cascades", "source_popularity", "last_user_popularity")
        found.append(np.append(rows, sample.query_features[0, [QUERY.column_of[name] for name in names]]))
    assert found[0] == pytest.approx(found[1], abs=1e-4)


def test_a_replay_reads_the_log_as_if_it_ended_at_the_querys_moment():
    """Whoever adopts later must leave no trace in the features that the re-ranker is trained on."""
    log = random_log(3, cascades=60, users=24, longest=12)
    times = log["time"].to_numpy()
    # Cascades overlap, and the last ones' adopters are swapped for others after the moment.
    log = log.set_column(2, "time", [times % 10_000 * 3000 + times // 10_000 * 1001.0])
    cascades = read(log).cascades
    moment = float(cascades.starts[50]) + 0.5
    later = (cascades.time > moment) & (cascades.position > 0)
    changed = replace(cascades, user=np.where(later, cascades.user + len(cascades.users), cascades.user).astype("i4"))
    changed = replace(changed, users=pa.concat_arrays([cascades.users, pa.array([f"x{n}" for n in range(99)])]))
    found = []
    for version in (cascades, changed):
        history = History.of(version)
        ordered, split = OrderedLog(history), FoldSplit("replay", np.arange(40, 60), 0, 1)
        index = folds.index_evidence(ordered, Config.of(cascades, model_of(0).settings), split, history.sources)
        start, stop = history.log.offsets[45], history.log.stops_at(np.array([45]), np.array([moment]))[0]
        visible = ordered.visible_at(np.array([moment]))
        drawn, sample = sample_of(
            index, history.log.user[start:stop], history.log.time[start:stop], now=moment, logged=45, replay=visible
        )
        names = history.log.users.take(drawn).to_pylist()
        found.append((sorted(names), np.append(sample.candidate_features[0, np.argsort(names)], sample.query_features)))
    assert found[0][0] == found[1][0]
    assert found[0][1] == pytest.approx(found[1][1], abs=1e-4)


@pytest.mark.parametrize("kind", ["random", "start_order"])
@pytest.mark.parametrize("timed", [True, False])
def test_a_fold_has_the_features_of_a_log_that_lacks_its_cascades(kind, timed):
    table = random_log(5, cascades=70, users=60, longest=12)
    times = table["time"].to_numpy()
    table = table.set_column(2, "time", [times % 10_000 * 3000 + times // 10_000 * 1001.0])
    whole = History.of(read(table, iae_fast.ReadOptions(ignore_times=not timed)).cascades)
    held_out = np.arange(3, 70, 6) if kind == "random" else np.arange(58, 70)
    rest = History.of(whole.log.take(np.delete(np.arange(70), held_out)))
    config = Config.of(whole.log, model_of(0).settings)
    fold = folds.index_evidence(OrderedLog(whole), config, FoldSplit(kind, held_out, 0, 1), whole.sources)
    alone = Index(OrderedLog(rest), train_spaces(rest, config.settings, Workers())[0], config.short_wait)
    # The chance that a cascade has ended comes from the whole log, and only the closeness depends on it.
    columns = np.arange(CANDIDATE.width) != CANDIDATE.column_of["closeness"]
    query_columns = np.arange(QUERY.width) != QUERY.column_of["starts_ahead"]
    for cascade in held_out:
        given, found = whole.log.take(np.array([cascade]), np.minimum(whole.log.sizes[[cascade]], 3)), []
        for index in (fold, alone):
            history = index.ordered.history
            drawn, sample = sample_of(index, history.vocabulary.numbers(given.users)[given.user], given.time)
            names = history.log.users.take(drawn).to_pylist()
            features = sample.candidate_features[0, np.argsort(names)][:, columns]
            found.append((sorted(names), np.append(features, sample.query_features[:, query_columns])))
        assert found[0][0] == found[1][0]
        assert found[0][1] == pytest.approx(found[1][1], abs=1e-3)
