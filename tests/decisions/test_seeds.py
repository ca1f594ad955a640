import functools
import json

import numpy as np
import pandas as pd
import pytest

import iae_fast
from iae_fast import InputError
from iae_fast.decisions.audiences import Audiences, posts_by
from iae_fast.decisions.candidates import Known
from iae_fast.decisions.seeds import SeedRequest, choose_seeds
from iae_fast.runtime.workers import Workers
from iae_kernels.decisions.greedy import Spending, choose
from tests.logs import simulated_model, table_of

FANS = [f"fan{number}" for number in range(30)]
OTHERS = [f"other{number}" for number in range(18)]


@functools.cache
def model():
    """Two stars have the same 30 fans, a niche has 18 of its own, and a scout brings 10 strangers each time."""
    random, cascades = np.random.default_rng(0), []
    for number in range(300):
        source = ["star", "twin", "niche", "scout", "lucky"][number % 5]
        audience = {"niche": OTHERS, "scout": [f"new{number}-{n}" for n in range(10)], "lucky": ["mum"]}.get(
            source, FANS
        )
        if number == 154:
            audience = [f"once{n}" for n in range(1500)]
        users = [source, *(user for user in random.permutation(audience) if random.random() < 0.9)]
        cascades.append(list(zip(users, 1.7e9 + 7200 * number + 60 * np.arange(len(users)), strict=True)))
    return iae_fast.fit(table_of(cascades))


def picked(*arguments, **keywords):
    return [user.replace("twin", "star") for user in model().seeds(*arguments, **keywords)["user"].to_pylist()]


def test_overlap_and_strangers_count_and_one_lucky_post_does_not():
    assert picked(3) == ["star", "niche", "scout"]
    table = model().seeds(99)
    assert table.column_names == ["rank", "user", "gain", "total"]
    assert table["total"].to_pylist() == pytest.approx(np.cumsum(table["gain"]))
    assert table["total"][2].as_py() == pytest.approx(0.9 * (30 + 18 + 10), rel=0.2)
    assert len(table) == 5


def test_only_targets_count():
    table = model().seeds(2, targets=[*OTHERS[:5], "fan1", "nobody"]).to_pylist()
    assert table[0]["user"] == "niche"
    assert 4 < table[1]["total"] <= 6


def test_a_shorter_horizon_reaches_fewer():
    assert model().seeds(1, within="5m")["total"][0].as_py() < model().seeds(1)["total"][0].as_py() / 2


def test_a_budget_takes_the_better_of_cheap_picks_and_a_large_one():
    assert picked(candidates={"star": 10, "lucky": 0.1}, budget=10) == ["star"]
    assert sorted(picked(candidates={"star": 0.3, "niche": 0.1, "scout": 0.2}, budget=0.3)) in (
        ["niche", "scout"],
        ["star"],
    )
    frame = pd.DataFrame({"account": ["star", "twin", "niche", "scout"], "price": [5, 6, 2, 2]})
    table = model().seeds(candidates=frame, budget=9)
    assert (table["user"].to_pylist(), table["spent"].to_pylist()) == (["niche", "star", "scout"], [2, 7, 9])


def test_any_number_of_threads_chooses_alike():
    assert simulated_model().seeds(20, threads=1) == iae_fast.seeds(simulated_model(), 20, threads=3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"top": 0}, "`top` must be"),
        ({"top": 2, "budget": 5, "candidates": {"star": 1}}, "not both"),
        ({"budget": 5}, "needs `candidates`"),
        ({"budget": 5, "candidates": ["star"]}, "have costs"),
        ({"budget": float("nan"), "candidates": {"star": 1}}, "must be a number"),
        ({"budget": 5, "candidates": {"star": 6}}, "less than the cheapest"),
        ({"budget": 5, "candidates": {"star": -1}}, "0 or more"),
        ({"candidates": ["nobody"]}, "no user that the model knows"),
        ({"targets": []}, "is empty"),
    ],
)
def test_a_request_that_cannot_work_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        model().seeds(**arguments)


def test_another_method_is_refused():
    with pytest.raises(InputError, match="Only an iae-plus model"):
        simulated_model("own").seeds()


def test_the_command_reads_prices_and_says_what_it_predicts(cli, tmp_path):
    model().save(tmp_path / "model")
    (tmp_path / "prices.csv").write_text(
        "Offers\n\nUser;Cost (EUR)\nstar;1.200,50 €\nniche;99,5\n;\nghost;1\n", "utf-8"
    )
    done = cli("seeds", "model", "--candidates", "prices.csv", "--budget", 1300, "--json")
    assert {row["user"]: row["cost"] for row in json.loads(done.stdout)["results"]} == {"star": 1200.5, "niche": 99.5}
    assert "not a measured effect" in done.stderr
    assert "'ghost'" in done.stderr
    for text, cause in (
        ("star,1\nstar,2", "two different costs"),
        ("star,\n", "line 2"),
        ("star,free\n", "plain number"),
    ):
        (tmp_path / "prices.csv").write_text(f"user,cost\n{text}")
        assert cause in cli("seeds", "model", "--candidates", "prices.csv", "--budget", 5, ok=False).stderr


@pytest.mark.parametrize("seed", range(3))
def test_ranking_audiences_late_picks_what_ranking_them_all_does(seed):
    ranker, workers = simulated_model().ranker, Workers()
    sources, random = ranker.history.sources, np.random.default_rng(seed)
    is_target = random.random(ranker.history.users) < 0.3 if seed else None
    audiences = Audiences(ranker, posts_by(ranker, sources, np.inf, workers), is_target)
    audiences.rank(np.arange(len(sources)), workers)
    cost = np.ones(len(sources))
    expected = choose(audiences.coverage(), Spending(cost, cost, np.inf), 12)
    picks = choose_seeds(ranker, SeedRequest(Known(sources, cost), 12, is_target=is_target), workers)
    assert picks.candidate.tolist() == expected.candidate.tolist()
    assert picks.gain == pytest.approx(expected.gain)
