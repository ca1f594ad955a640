"""Models that release 0.1.0 stored keep working."""

import json
from datetime import datetime
from pathlib import Path

import pytest

import iae_fast
from iae_fast.read import read_table

FOLDER = Path(__file__).with_name("format1")
NAMES = sorted(path.stem for path in FOLDER.glob("*.iae"))


def ranking_of(model):
    return iae_fast.rank(model, cascades=FOLDER / "queries.csv", top=15)


def test_there_is_a_file_for_every_method_of_that_release():
    methods = {iae_fast.load(FOLDER / f"{name}.iae").settings.method for name in NAMES}
    assert methods == {
        *("iae-plus", "iae", "iae-full", "cdk", "pae", "topo-lstm", "dce", "popularity", "own", "cooccurrence")
    }


@pytest.mark.parametrize("name", NAMES)
def test_it_opens_with_its_whole_log_and_its_facts(name):
    model, stored = iae_fast.load(FOLDER / f"{name}.iae"), json.loads((FOLDER / f"{name}.json").read_text())
    options = iae_fast.ReadOptions(ignore_times=name.endswith("untimed"))
    assert model.history.log.to_table() == iae_fast.prepare(FOLDER / "log.csv", options)
    for fact, value in stored.items():
        if fact.endswith("_time") and value:
            assert datetime.fromisoformat(model.info()[fact]) == datetime.fromisoformat(value)
        else:
            assert model.info()[fact] == value


@pytest.mark.parametrize("name", NAMES)
def test_it_ranks_as_it_did(name):
    found, stored = ranking_of(iae_fast.load(FOLDER / f"{name}.iae")), read_table(FOLDER / f"{name}.csv")
    assert found.column_names == stored.column_names
    for column in ("cascade", "source", "rank", "user", "basis"):
        assert found[column].to_pylist() == stored[column].to_pylist()
    # Processors differ in the last bits of a sum.
    assert found["score"].to_pylist() == pytest.approx(stored["score"].to_pylist(), rel=1e-4, abs=1e-6)
