import numpy as np
import pyarrow as pa
import pytest

import iae_fast
from iae_fast.errors import InputError
from tests import naive
from tests.logs import as_lists, random_log, simulated_model, simulated_split, table_of

TRAIN = random_log(0, cascades=150, users=2500, sources=8, longest=40)
TEST = random_log(1, cascades=15, users=2600, sources=10, longest=40)
METHODS = ["iae-plus", "iae", "popularity", "own", "cooccurrence"]


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    return iae_fast.fit(TRAIN, request.param, options=iae_fast.ReadOptions(ignore_times=True))


def ranking(model, given, **request):
    source, *after = (user for user, _ in given)
    return iae_fast.rank(model, source, after=after, top=10**6, **request).to_pydict()


def with_ties_by_popularity(model, log):
    number = {user: number for number, user in enumerate(model.users()["user"].to_pylist())}
    return [sorted(cascade, key=lambda event: (event[1], number.get(event[0], -1))) for cascade in as_lists(log)]


@pytest.mark.parametrize("given", [0, 3])
def test_audience_metrics_are_those_of_the_full_ranking(model, given):
    cases = [
        (ranking(model, cascade[: 1 + given])["user"], {user for user, _ in cascade[1 + given :]})
        for cascade in with_ties_by_popularity(model, TEST)
        if len(cascade) > 1 + given
    ]
    result = iae_fast.evaluate(model, TEST, given=given).summary()
    assert result["cascades"] == len(cases)
    assert result["map"] == pytest.approx(np.mean([naive.average_precision(*case) for case in cases]))
    assert result["recall@100"] == pytest.approx(np.mean([naive.recall(*case, 100) for case in cases]))
    assert result["ndcg@50"] == pytest.approx(np.mean([naive.ndcg(*case, 50) for case in cases]))
    unknown = [user not in ranked for ranked, adopters in cases for user in adopters]
    assert result["unknown_share"] == pytest.approx(np.mean(unknown))


def test_next_metrics_are_those_of_each_steps_ranking(model):
    test, ranks = random_log(2, cascades=25, users=200, sources=10, longest=10), []
    for cascade in with_ties_by_popularity(model, test):
        for user, position in cascade[1:]:
            tied = {other for other, place in cascade if place == position and other != user}
            users = [other for other in ranking(model, cascade[:position], task="next")["user"] if other not in tied]
            ranks.append(users.index(user) + 1 if user in users else np.inf)
    result, ranks = iae_fast.evaluate(model, test, "next").summary(), np.array(ranks)
    assert result["targets"] == len(ranks)
    assert 0 < result["hits@100"] == pytest.approx(np.mean(ranks <= 100))
    assert result["map@100"] == pytest.approx(np.mean((ranks <= 100) / ranks))


@pytest.mark.parametrize("asked", [{"task": "next"}, {"given": 2}, {"task": "order", "given": 1}])
def test_no_score_depends_on_the_row_order_of_ties(asked):
    test = simulated_split().test.to_table()
    test = test.set_column(3, "time", pa.array(test["time"].to_numpy() // 3600 * 3600))
    model, shuffled = simulated_model(), test.take(np.random.default_rng(0).permutation(len(test)))
    assert as_lists(shuffled) != as_lists(test)
    scores = (model.evaluate(log, **asked).per_cascade.sort_by("cascade") for log in (test, shuffled))
    assert next(scores).equals(next(scores))


def test_order_is_the_share_of_pairs_put_right(model):
    popularity, shares = naive.counts(as_lists(TRAIN), None, "popularity"), []
    for source, *adopters in as_lists(TEST):
        rows = ranking(model, [source], candidates=[user for user, _ in adopters] or ["nobody"])
        keys = rows.get("expected_position") or [
            (-score if basis not in ("popularity", "unknown user") else np.inf, -popularity[user])
            for user, score, basis in zip(rows["user"], rows["score"], rows["basis"], strict=True)
        ]
        shares.append(naive.share_in_order(adopters, dict(zip(rows["user"], keys, strict=True))))
    expected = np.mean([share for share in shares if share is not None])
    assert iae_fast.evaluate(model, TEST, "order").summary()["order"] == pytest.approx(expected)


def test_next_stops_after_199_steps_and_the_end_token_adds_one():
    model = iae_fast.fit(TRAIN)
    test = table_of([[(user, 10**7 + user) for user in range(size)] for size in (300, 5)])
    assert iae_fast.evaluate(model, test, "next").facts["targets"] == 199 + 4
    assert iae_fast.evaluate(model, test, "next", end_token=True).facts["targets"] == 199 + 5
    with pytest.raises(InputError, match="does not predict when a cascade ends"):
        iae_fast.evaluate(iae_fast.fit(TRAIN, "own"), test, "next", end_token=True)


def test_counting_methods_stand_beside_the_model():
    scores = iae_fast.evaluate(iae_fast.fit(TRAIN, "iae"), TEST).scores.to_pylist()
    assert [row["method"] for row in scores] == ["iae", "popularity", "own", "cooccurrence"]
    assert scores[2] == iae_fast.evaluate(iae_fast.fit(TRAIN, "own"), TEST).scores.to_pylist()[0]


@pytest.mark.parametrize("ignore_times", [False, True])
def test_trained_on_cascades_are_refused_but_reused_ids_are_not(ignore_times):
    model = iae_fast.fit(TRAIN, "own", options=iae_fast.ReadOptions(ignore_times=ignore_times))
    renamed = random_log(0, cascades=150, users=2500, sources=8, longest=40, prefix="other")
    mixed = pa.concat_tables([TRAIN[:60], random_log(1, prefix="new")])
    for test in (TRAIN, renamed, mixed):
        with pytest.raises(InputError, match="was trained on"):
            iae_fast.evaluate(model, test)
    assert set(TEST["cascade"].to_pylist()) <= set(TRAIN["cascade"].to_pylist())
    assert iae_fast.evaluate(model, TEST).facts["cascades"] > 0


@pytest.mark.parametrize("longest", [3, 40])
@pytest.mark.parametrize("prefix", ["c", "renamed"])
def test_the_training_log_is_refused_whatever_its_clock(prefix, longest):
    model = iae_fast.fit(random_log(0, 150, 2500, 8, longest), "own")
    log = random_log(0, 150, 2500, 8, longest, prefix)
    time = log["time"].to_numpy()
    changes = [time + 3600, time * 60, time // 4 * 4] if longest > 3 or prefix == "c" else [time + 3600]
    for changed in changes:
        with pytest.raises(InputError, match="was trained on"):
            model.evaluate(log.set_column(2, "time", pa.array(changed)))


def test_a_shifted_part_of_the_training_log_is_refused():
    shifted = TRAIN[:200].set_column(2, "time", pa.array(TRAIN["time"][:200].to_numpy() + 3600))
    with pytest.raises(InputError, match="was trained on"):
        iae_fast.fit(TRAIN, "own").evaluate(pa.concat_tables([shifted, random_log(1, prefix="new")]))


def test_a_cascade_that_has_grown_since_training_is_refused():
    cascade = [(user, 100 + user) for user in range(9)]
    model = iae_fast.fit(table_of([cascade[:3]]), "own")
    with pytest.raises(InputError, match="was trained on 1 of these"):
        iae_fast.evaluate(model, pa.concat_tables([table_of([cascade]), random_log(1, prefix="new")]))
