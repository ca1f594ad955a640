"""Questions that have a moment and a horizon."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pytest

import iae_fast
from iae_fast import InputError
from iae_fast.read.log import read
from tests.logs import simulated_model, simulated_split, table_of

HOUR = 3600
SUMMARIES = ("expected_audience", "typical_audience", "audience_low", "audience_high", "chance_ended")


@pytest.fixture
def model():
    return simulated_model()


@pytest.fixture
def later():
    return simulated_split().test


def by_cascade(table):
    return table.sort_by("cascade").to_pydict()


def test_silence_is_evidence(model, later):
    one = later.take(np.array([later.sizes.argmax()]), np.array([5]))
    just_now, long_ago = (model.forecast(cascades=one, at=one.end + wait).to_pylist()[0] for wait in (0, 480 * HOUR))
    assert just_now["chance_ended"] < 0.3 < 0.9 < long_ago["chance_ended"]
    assert long_ago["expected_audience"] < just_now["expected_audience"] / 10
    assert long_ago["last_event"] == just_now["last_event"] == one.end


def test_now_is_the_querys_latest_time_and_later_rows_are_ignored(model, later):
    moment = float(np.sort(later.time)[len(later.time) // 2])
    cut = later.before(np.nextafter(moment, np.inf))
    assert model.forecast(cascades=later, at=moment) == model.forecast(cascades=cut)
    assert model.rank(cascades=later, at=moment, top=3) == model.rank(cascades=cut, top=3)
    assert model.forecast(cascades=cut, at="last-event") != model.forecast(cascades=cut)


def test_an_age_is_each_cascades_own_moment(model, later):
    aged = by_cascade(model.forecast(cascades=later, age="5h", within="1d"))
    for number in (0, 7, 30):
        one = later.take(np.array([number]))
        (row,) = model.forecast(cascades=one, at=one.starts[0] + 5 * HOUR, within=24 * HOUR).to_pylist()
        assert row == {name: values[aged["cascade"].index(row["cascade"])] for name, values in aged.items()}


@pytest.mark.parametrize("within", ["1.5d", "36h", "2160 min", " 36 Hours ", 129_600, "129600", timedelta(hours=36)])
def test_a_duration_has_many_spellings(model, within):
    assert model.forecast("u1", within=within) == model.forecast("u1", within=np.timedelta64(36, "h"))


def test_answers_agree_with_each_other_and_never_fall_as_the_horizon_grows(model, later):
    asked, before = {"cascades": later.take(np.arange(40)), "age": "2h"}, None
    for within in (1, 60, 1000, "1h", "7h", "24h", "25h", "3d", "100d", None):
        forecast = {
            name: np.array(values) for name, values in by_cascade(model.forecast(**asked, within=within)).items()
        }
        mean, typical, low, high, ended = (forecast[name] for name in SUMMARIES)
        assert np.all((typical <= mean + 1e-5) & (low <= high) & (1 - ended <= mean + 1e-6))
        assert np.array_equal(low == 0, ended >= 0.1)
        assert np.array_equal(high == 0, ended >= 0.9)
        answers = [mean, typical, low, high, -ended]
        for task, most in (("audience", mean), ("next", 1 - ended)):
            ranking = model.rank(**asked, within=within, task=task, top=10**6).sort_by([("cascade", "ascending")])
            probability, first = ranking["probability"].to_numpy(), np.flatnonzero(ranking["rank"].to_numpy() == 1)
            assert np.all(probability[first] <= 1 - ended + 1e-6)
            assert np.all(np.add.reduceat(probability, first) <= most * 1.001 + 1e-6)
            answers.append(probability)
        assert all(np.all(now >= then - 1e-5 * abs(then)) for now, then in zip(answers, before or answers, strict=True))
        before = answers
    assert mean.sum() > 10 * model.forecast(**asked, within=1000)["expected_audience"].to_numpy().sum()


def test_sizes_beat_the_regression_and_their_totals_and_ranges_hold(model, later):
    own, regression = model.evaluate(later, "size", age="2h", within="12h").scores.to_pylist()
    assert own["msle"] < regression["msle"]
    assert own["predicted_over_actual"] == pytest.approx(1, abs=0.25)
    assert own["strictly_in_range"] <= 0.8
    assert own["in_range"] >= 0.77


def test_a_cascade_that_the_log_cuts_off_is_not_taken_as_finished():
    """Each has 20 adopters over 100 hours, and most are still running when the log ends."""
    starts = 1.7e9 + HOUR * np.append(np.arange(0, 100, 5), np.linspace(150, 200, 100))
    log = [[(f"u{n}-{k}", start + 5 * HOUR * k) for k in range(21)] for n, start in enumerate(starts)]
    model = iae_fast.fit(table_of(log), options=iae_fast.ReadOptions(until=1.7e9 + 201 * HOUR))
    assert model.forecast("new")["expected_audience"][0].as_py() == pytest.approx(20, rel=0.25)


def test_strange_queries_get_sane_answers(model):
    everybody, end = model.users()["user"].to_pylist(), model.history.log.end
    largest = model.history.log.sizes.max()
    assert model.forecast(everybody[0], after=everybody[1:])["expected_audience"][0].as_py() < 2 * largest
    for times in (end + np.zeros(len(everybody)), end + 1e6 * np.arange(len(everybody))):
        (row,) = model.forecast(cascades=[list(zip(everybody, times, strict=True))], within=1e300).to_pylist()
        assert 0 <= row["typical_audience"] <= row["expected_audience"] < 2 * largest


def test_running_cascades_are_the_logs_own_and_are_no_evidence_about_themselves(model):
    log = model.history.log
    running = model.forecast(running=True)
    chosen = np.flatnonzero(np.isin(log.ids.to_pylist(), running["cascade"].to_pylist()))
    assert set(np.flatnonzero(log.last_times > log.end - 6 * HOUR)) <= set(chosen)
    assert log.last_times[chosen].min() > log.end - 240 * HOUR
    renamed = replace(log.take(chosen), ids=pa.array([f"other{number}" for number in chosen]))
    shared = np.flatnonzero(renamed.sizes > 1)
    for given in (log.take(chosen[shared]), renamed.take(shared)):
        found = model.forecast(cascades=given, at=log.end).drop_columns("cascade")
        assert found == running.filter(running["adopters_so_far"].to_numpy() > 0).drop_columns("cascade")


def test_an_id_alone_does_not_make_a_query_a_logged_cascade(model, later):
    reusing = replace(later, ids=model.history.log.ids[: len(later)])
    assert model.forecast(cascades=reusing).drop_columns("cascade") == model.forecast(cascades=later).drop_columns(
        "cascade"
    )


def test_a_query_gets_the_events_that_the_log_has_of_its_cascade(model):
    log = model.history.log
    last = np.flatnonzero(log.sizes > 4)[-1:]
    assert model.forecast(cascades=log.take(last, np.array([2])), at=log.end) == model.forecast(
        cascades=log.take(last), at=log.end
    )


def test_the_later_adopters_of_a_logged_cascade_are_not_given_away():
    log = [
        [(f"s{n}", 100 * n), (f"a{n % 3}", 100 * n + 1), (f"secret{n}", 100 * n + 9), ("b", 100 * n + 10)]
        for n in range(60)
    ]
    rows = iae_fast.fit(table_of(log)).rank(cascades=table_of(log), age=5, top=3).to_pylist()
    assert not [row for row in rows if row["user"] == f"secret{row['cascade'][1:]}"]


@pytest.mark.parametrize(
    "convert", [lambda time: time * 1000, lambda time: pa.array(time.astype("i8"), pa.timestamp("s"))]
)
def test_times_in_another_unit_are_converted(model, later, convert):
    table = later.to_table().set_column(3, "time", [convert(later.time)])
    assert model.forecast(cascades=table, within="6h") == model.forecast(cascades=later, within="6h")
    assert model.evaluate(table, "size").scores == model.evaluate(later, "size").scores
    assert model.update(table).history.log.to_table() == model.update(later).history.log.to_table()


def test_a_dated_model_takes_dates_and_gives_them(later):
    model = iae_fast.fit(replace(simulated_split().train, dated=True))
    moment = datetime.fromtimestamp(later.end, UTC)
    forecast = model.forecast(cascades=later, at=moment.isoformat())
    assert forecast == model.forecast(cascades=later, at=moment)
    assert max(forecast["last_event"].to_pylist()) == moment


def test_cascades_that_count_from_their_own_zero_are_asked_at_their_last_event_or_at_an_age():
    train, test = (
        replace(part, time=part.time - np.repeat(part.starts, part.sizes)) for part in simulated_split()[::2]
    )
    model = iae_fast.fit(train)
    assert model.forecast(cascades=test) == model.forecast(cascades=test, at="last-event")
    own, regression = model.evaluate(test, "size", age=2 * HOUR, within=12 * HOUR).scores.to_pylist()
    assert own["msle"] < regression["msle"]
    for arguments in ({"running": True}, {"cascades": test, "at": 10**7}):
        with pytest.raises(InputError, match="counts from its own zero"):
            model.forecast(**arguments)


@pytest.mark.parametrize("arguments", [{"within": 5}, {"at": 5}, {"at": "last-event"}, {"age": 5}, {"running": True}])
def test_a_time_argument_on_a_log_without_times_is_refused(arguments):
    model = iae_fast.fit([["s", "a", "b"]])
    with pytest.raises(InputError, match="needs a log with times") as caught:
        model.rank(None if "running" in arguments else "s", **arguments)
    assert [caught.value.parameter] == list(arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": "u1", "at": "2023-12-01"}, "has seen what came next.*fit `ReadOptions.until="),
        ({"source": "u1", "at": "soon"}, "neither a number nor a date"),
        ({"source": "u1", "age": "1h"}, "needs `cascades` that have times"),
        ({"running": True, "age": "1h", "at": "last-event"}, "not both"),
        ({"source": "u1", "within": 0}, "longer than zero"),
        *[({"source": "u1", "within": bad}, "such as 30m") for bad in ("-1h", "1 month", "h", float("nan"), True)],
        ({"cascades": [[("u1", 0), ("u2", 60)]]}, "Unix times .* but these cascades have times in an unknown unit"),
    ],
)
def test_a_question_about_time_that_cannot_be_answered_is_refused(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.forecast(**arguments)


def test_hours_need_a_known_unit():
    with pytest.raises(InputError, match="Give a bare number"):
        iae_fast.fit(read([[("s", 5), ("a", 7)]]).cascades).rank("s", within="2h")
