"""Models that release 0.1.0 stored keep working."""

import json
from datetime import datetime

import pytest

import iae_fast
from iae_fast.read.lists import read_table
from tests.storage.stored import FORMAT_1 as FOLDER
from tests.storage.stored import assert_same_ranking, ranking_of

NAMES = sorted(path.stem for path in FOLDER.glob("*.iae"))
RETRAINED = ["iae-plus", "iae-plus-untimed"]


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


@pytest.mark.parametrize("name", sorted(set(NAMES) - set(RETRAINED)))
def test_it_ranks_as_it_did(name, caplog):
    assert_same_ranking(ranking_of(iae_fast.load(FOLDER / f"{name}.iae")), read_table(FOLDER / f"{name}.csv"))
    assert "trained again" not in caplog.text


@pytest.mark.parametrize("name", RETRAINED)
def test_the_default_method_keeps_its_columns_and_most_of_its_top_users(name):
    found, stored = ranking_of(iae_fast.load(FOLDER / f"{name}.iae")), read_table(FOLDER / f"{name}.csv")
    assert found.column_names == stored.column_names
    now, then = ({(row["cascade"], row["user"]) for row in table.to_pylist()} for table in (found, stored))
    assert len(now & then) > 0.8 * len(then)
