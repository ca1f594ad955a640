import csv
import json

import pytest

import iae_fast
from iae_fast.methods import QUICK
from iae_fast.storage.tables import write_tables


@pytest.fixture(autouse=True)
def log(tmp_path):
    write_tables([iae_fast.simulate(cascades=120, users=200, sources=20, median_size=6)], tmp_path / "log.csv")


def test_one_command_runs_the_default_methods_and_writes_every_output(cli, tmp_path):
    result = json.loads(
        cli("compare", "log.csv", "--json", "--seeds", 1, "-o", "out.csv", "--report", "out.html").stdout
    )
    assert [row["method"] for row in result["results"]] == list(QUICK)
    assert all(0 < row["map"] < 1 and row["fit_seconds"] > 0 for row in result["results"])
    with (tmp_path / "out.csv").open() as file:
        assert [float(row["map"]) for row in csv.DictReader(file)] == [row["map"] for row in result["results"]]
    page = (tmp_path / "out.html").read_text("utf-8")
    assert "iae-fast compare log.csv --json" in page
    assert page.count("<img") == 7  # three tasks, time, and three sweeps


def test_an_outside_model_enters_through_the_exported_files(cli, tmp_path):
    cli("compare", "log.csv", "--methods", "none", "--export", "parts")
    model = iae_fast.fit(tmp_path / "parts/train.parquet", "own")
    write_tables([iae_fast.rank(model, cascades=tmp_path / "parts/queries.parquet", top=999)], tmp_path / "mine.csv")
    shown = cli(
        "compare", "log.csv", "--methods", "own", "--tasks", "audience", "--predictions", "mine=mine.csv"
    ).stdout
    own, mine = (next(line.split() for line in shown.splitlines() if line.startswith(name)) for name in ("own", "mine"))
    assert own[1:3] == mine[1:3]
    assert (own[3], mine[3]) == ("best", "1.000")


def test_a_sweep_prints_a_row_for_each_value(cli, tmp_path):
    arguments = "--setting", "learning-rate", "--values", "0.1,0.01", "--json", "--report", "out.html"
    rows = json.loads(cli("sweep", "log.csv", *arguments).stdout)["results"]
    assert [(row["method"], row["learning_rate"]) for row in rows] == [("iae", 0.01), ("iae", 0.1)]
    assert (tmp_path / "out.html").read_text("utf-8").count("<img") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--methods own,magic", "--methods cannot be 'magic'"),
        ("--predictions mine.csv", "NAME=FILE"),
        ("--predictions mine=log.csv --report log.csv", "also an input"),
        ("--export log.csv", "not a folder"),
        ("--export . --export-format csv -o scores.csv", "named for two outputs"),
        ("--valid log.csv", "--valid needs --test"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(cli, tmp_path, arguments, message):
    before = (tmp_path / "log.csv").read_bytes()
    stderr = cli("compare", "log.csv", *arguments.split(), ok=False).stderr
    assert message in stderr
    assert stderr.count("\n") == 1
    assert (tmp_path / "log.csv").read_bytes() == before
