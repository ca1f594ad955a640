import json

import numpy as np
import pytest

import iae_fast
from iae_fast import InputError
from iae_fast.storage.tables import write_tables
from tests.logs import simulated_model, simulated_split

HOUR = 3600


def test_the_metrics_are_those_of_the_forecast_and_unfinished_cases_are_left_out():
    model, test = simulated_model(), simulated_split().test
    result = model.evaluate(test, "size", age="3h", within="4d")
    forecasts = {row["cascade"]: row for row in model.forecast(cascades=test, age="3h", within="4d").to_pylist()}
    rows, actual = [], []
    for name, times in zip(test.ids.to_pylist(), np.split(test.time, test.offsets[1:-1]), strict=True):
        if times[0] + 99 * HOUR <= test.time.max():
            rows.append(forecasts[name])
            actual.append(np.sum((times > times[0] + 3 * HOUR) & (times <= times[0] + 99 * HOUR)))
    mean, typical, low, high = (
        np.array([row[name] for row in rows])
        for name in ("expected_audience", "typical_audience", "audience_low", "audience_high")
    )
    assert result.summary() == result.summary() | {
        "cascades": len(rows),
        "cascades_without_targets": len(test) - len(rows),
        "age": "3h",
        "within": "4d",
        "msle": pytest.approx(np.mean((np.log2(1 + typical) - np.log2(np.add(1, actual))) ** 2)),
        "predicted_over_actual": pytest.approx(mean.sum() / sum(actual)),
        "in_range": np.mean((low <= actual) & (actual <= high)),
    }
    assert 0 < len(rows) < len(test)


def test_an_outside_model_enters_with_the_exported_queries(cli, tmp_path):
    write_tables([iae_fast.simulate(500, 600, 40)], tmp_path / "log.csv")
    study = ("compare", "log.csv", "--tasks", "size", "--age", "2h", "--seeds", 1)
    cli(*study, "--methods", "none", "--export", "parts")
    model = iae_fast.fit(tmp_path / "parts/train.parquet")
    forecast = model.forecast(cascades=tmp_path / "parts/size-queries.parquet", age="2h", within="24h")
    write_tables([forecast], tmp_path / "mine.csv")
    done = cli(*study, "--predictions", "mine=mine.csv", "--json", "--report", "page.html", "--no-sweeps")
    own, regression, mine = json.loads(done.stdout)["results"]
    assert (own["method"], regression["method"], mine["method"]) == ("iae-plus", "regression", "mine")
    assert mine["msle"] == pytest.approx(own["msle"])
    assert own["msle"] < regression["msle"]
    assert regression["msle_p"] is not None
    write_tables([forecast[1:]], tmp_path / "mine.csv")
    assert "no forecast for 1 test cascade" in cli(*study, "--predictions", "mine=mine.csv", ok=False).stderr


def test_size_goes_beside_the_other_tasks_in_one_report(tmp_path):
    parts = iae_fast.Parts(iae_fast.simulate(300, 400, 30))
    compared = iae_fast.compare(parts, ["iae-plus", "own"], tasks=["audience", "size"], seeds=1)
    assert [(row["map"] is None, row["msle"] is None) for row in compared.results.to_pylist()] == [
        *((False, False), (False, True), (True, False))
    ]
    iae_fast.write_report(tmp_path / "page.html", parts, compared)
    assert "how many more will share it" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("iae-plus", {"task": "size", "within": "400d"}, "follows no cascade for long enough"),
        ("iae-plus", {"task": "next", "age": "1h"}, "`age` goes with the task size"),
        ("iae-plus", {"task": "size", "given": 2}, "`given` goes with"),
        ("own", {"task": "size"}, "Only an iae-plus model"),
    ],
)
def test_bad_requests(method, arguments, message):
    with pytest.raises(InputError, match=message):
        simulated_model(method).evaluate(simulated_split().test, **arguments)
