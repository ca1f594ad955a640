import json

import numpy as np
import pytest

import iae_fast
from iae_fast import InputError
from iae_fast.decisions.watch import coverage_gains, warnings_in
from iae_fast.read.log import read
from tests.logs import as_lists, random_log, simulated_model, simulated_split
from tests.naive import watch_coverage


@pytest.mark.parametrize("seed", range(5))
def test_coverage_is_the_share_of_adoptions_strictly_after_a_watched_one(seed):
    log = read(random_log(seed)).cascades
    watched = np.random.default_rng(seed).permutation(len(log.users))[:6].astype(np.int32)
    names = log.users.take(watched).to_pylist()
    expected = [watch_coverage(as_lists(log), names[: top + 1]) for top in range(6)]
    assert np.cumsum(coverage_gains(warnings_in(log), watched)) == pytest.approx(expected)


def test_the_total_is_what_later_cascades_show():
    table = simulated_model("own").watch(20)
    found = watch_coverage(as_lists(simulated_split().test), table["user"].to_pylist())
    assert table["total"][-1].as_py() == pytest.approx(found, rel=0.2)
    assert np.all(np.diff(table["gain"]) <= 0)


def test_accounts_that_never_return_promise_nothing():
    log = [[f"user{number}-{place}" for place in range(5)] for number in range(40)]
    assert iae_fast.watch(iae_fast.fit(log, "own"), 30)["total"][-1].as_py() == 0


def test_an_account_that_has_left_gives_way_to_an_active_one():
    log = [[f"source{number}", "gone" if number < 120 else "here", "a", "b"] for number in range(200)]
    assert iae_fast.fit(log, "own").watch(1, candidates=["gone", "here"])["user"].to_pylist() == ["here"]


def test_a_log_too_short_to_test_on_is_refused():
    with pytest.raises(InputError, match="needs adopters both"):
        iae_fast.fit([["a", "b"]], "own").watch()


def test_the_command(cli, tmp_path):
    simulated_model("own").save(tmp_path / "model")
    (tmp_path / "users.txt").write_text("u1\nu2\nu3\nnobody\n")
    rows = json.loads(cli("watch", "model", "--top", 9, "--candidates", "users.txt", "--json").stdout)["results"]
    assert rows == simulated_model("own").watch(9, candidates=["u3", "u2", "u1"]).to_pylist()
    assert sorted(row["user"] for row in rows) == ["u1", "u2", "u3"]


def test_a_short_list_is_the_start_of_a_longer_one():
    assert simulated_model().watch(3) == simulated_model().watch(40).slice(0, 3)
