import functools
import json
from collections import Counter, defaultdict

import numpy as np
import pyarrow.compute as pc
import pytest

import iae_fast
from iae_fast import InputError
from iae_fast.storage.tables import write_tables
from tests.logs import as_lists
from tests.naive import watch_coverage

DAY = 86_400
LOG = iae_fast.simulate(900, 700, 50, 10, seed=4)
ANSWERS = ["method", "moment", "cascade", "expected_audience", "typical_audience", "audience_low", "audience_high"]


@functools.cache
def result():
    return iae_fast.backtest(LOG, moments=8)


def cascades_at(moment):
    cascades = {}
    for row in LOG.to_pylist():
        cascades.setdefault(row["cascade"], []).append((row["user"], row["time"]))
    return {name: events for name, events in cascades.items() if events[0][1] <= moment}


@pytest.mark.parametrize("number", [0, 4])
def test_no_answer_changes_when_later_events_do(number):
    moment, random = result().questions["moment"].unique()[number].as_py(), np.random.default_rng(0)
    user, time = LOG["user"].to_numpy(), LOG["time"].to_numpy()
    # Starts and the log's end stay, since they choose the moments.
    is_source = np.append(True, np.diff(pc.dictionary_encode(LOG["cascade"]).combine_chunks().indices) > 0)
    later = (time > moment) & (time < time.max())
    user = np.where(later, random.permutation(user), user)
    time = np.where(later & ~is_source, np.minimum(time + random.integers(1, DAY, len(time)), time.max()), time)
    changed = iae_fast.backtest(
        {"cascade": LOG["cascade"].to_pylist(), "user": list(user), "time": list(time)}, moments=8
    )

    def answers(backtest, when):
        return backtest.rankings.filter(when).drop_columns("adopted"), backtest.questions.filter(when).select(ANSWERS)

    assert answers(changed, pc.field("moment") <= moment) == answers(result(), pc.field("moment") <= moment)
    assert answers(changed, pc.field("moment") > moment)[0] != answers(result(), pc.field("moment") > moment)[0]


def test_a_moments_scores_equal_those_of_plain_counting_and_plain_sums():
    moment = result().questions["moment"][-1].as_py()
    cascades = cascades_at(moment)
    past = [[user for user, time in events if time <= moment] for events in cascades.values()]
    users = list(dict.fromkeys(user for cascade in past for user in cascade))
    popularity = {user: sum(user in cascade for cascade in past) for user in users}
    rows = {(row["method"], row["cascade"]): row for row in result().questions.to_pylist() if row["moment"] == moment}
    assert [name for method, name in rows if method == "exposure"] == list(cascades)[-30:]
    for name, given in list(zip(cascades, past, strict=True))[-30:]:
        adopters = {user for user, time in cascades[name] if moment < time <= moment + DAY}
        exposure = {user: sum(user in one and one[0] in given for one in past) for user in users if user not in given}
        listed = result().rankings.filter((pc.field("moment") == moment) & (pc.field("cascade") == name))
        assert listed["adopted"].to_pylist() == [user in adopters for user in listed["user"].to_pylist()]
        by_exposure = sorted(exposure, key=lambda user: (-exposure[user], -popularity[user]))[:100]
        for method, ranking in (("exposure", by_exposure), ("iae-plus", listed["user"].to_pylist())):
            ranks = [rank for rank, user in enumerate(ranking, 1) if user in adopters]
            precision = sum(found / rank for found, rank in enumerate(ranks, 1)) / len(adopters) if adopters else None
            assert rows[method, name]["average_precision"] == pytest.approx(precision)
        own = rows["iae-plus", name]
        assert own["adopters"] == len(adopters)
        assert own["msle"] == pytest.approx(np.log2((1 + own["typical_audience"]) / (1 + len(adopters))) ** 2, abs=1e-6)


def test_the_replay_gives_what_update_and_forecast_give():
    moments = result().questions["moment"].unique().to_pylist()
    first_part, *_ = iae_fast.split_log(LOG, test=0.25)
    model = iae_fast.fit(first_part).update(LOG.filter(pc.field("time") <= moments[0]))
    asked = result().questions.filter((pc.field("moment") == moments[0]) & (pc.field("method") == "iae-plus"))
    forecast = model.forecast(
        cascades=LOG.filter(pc.is_in(LOG["cascade"], asked["cascade"])), at=moments[0], within="24h"
    )
    found, expected = (table.sort_by("cascade")["expected_audience"].to_pylist() for table in (asked, forecast))
    assert found == expected


def test_the_verdict_follows_the_scores():
    log = iae_fast.simulate()
    assert "iae-plus beats the best counting rule" in iae_fast.backtest(log).verdict
    assert "popularity loses to the best counting rule" in iae_fast.backtest(log, "popularity").verdict
    assert "cannot be told from" in iae_fast.backtest(log, "popularity", moments=2).verdict
    assert sum(result().calibration["users"].to_pylist()) == len(result().rankings)


def test_decisions_are_chosen_on_the_first_part_and_scored_on_the_rest():
    first_part, _, rest = iae_fast.split_log(LOG, test=0.25)
    model, later = iae_fast.fit(first_part), as_lists(rest)
    rows = {(row["rule"], row["top"]): row for row in result().decisions.to_pylist()}
    seeds = model.seeds(10, candidates=[cascade[0][0] for cascade in later])
    missed = defaultdict(lambda: 1.0)
    for seed in seeds["user"].to_pylist():
        posts = [cascade[1:] for cascade in later if cascade[0][0] == seed]
        for user, times in Counter(user for post in posts for user, _ in post).items():
            missed[user] *= 1 - times / len(posts)
    assert rows["seeds", 10]["score"] == pytest.approx(sum(1 - chance for chance in missed.values()))
    assert rows["seeds", 10]["expected"] == pytest.approx(seeds["total"][-1].as_py())
    for rule, users in (("watch", model.watch(100)["user"]), ("most active", model.users()["user"])):
        assert rows[rule, 20]["score"] == pytest.approx(watch_coverage(later, users[:20].to_pylist()))


def test_the_command_prints_the_result_and_draws_it(cli, tmp_path):
    write_tables([LOG], tmp_path / "<b>.csv")
    printed = json.loads(cli("backtest", "<b>.csv", "--moments", 8, "--json", "--report", "page.html").stdout)
    assert printed == result().summary()
    page = (tmp_path / "page.html").read_text()
    assert result().verdict in page
    assert page.count("<img") == 3
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("log", "arguments", "message"),
    [
        ([["a", "b"]] * 9, {}, "this log has no times"),
        ([[("a", 0), ("b", 5)]] * 9, {}, "counts from its own zero"),
        ([[("a", 1), ("b", 5)]], {}, "nothing to train on"),
        (LOG, {"within": "60d"}, "Choose a shorter `within`"),
        (LOG, {"method": "dce"}, "cannot be updated"),
        (LOG, {"moments": 0}, "`moments` must be"),
    ],
)
def test_a_backtest_that_cannot_work_is_refused(log, arguments, message):
    with pytest.raises(InputError, match=message):
        iae_fast.backtest(log, **arguments)
