import dataclasses
import json
import os

import pytest

from iae_fast import ReadOptions
from iae_fast.cli import input_flags
from iae_fast.read.layouts import LAYOUTS
from iae_fast.read.lists import read_table

LOG = "what,user,time\n" + "".join(f"m{c},u{u},{c + u + 13}/01/2024\n" for c in range(10) for u in range(3))


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.csv").write_text(LOG.replace("what", "cascade"))
    return tmp_path / "log.csv"


def test_standard_input_to_a_table_and_a_profile(cli, tmp_path):
    done = cli("prepare", "-", "-o", "out.csv", "--cascade-column", "what", "--until", "2024-01-15", input=LOG)
    assert "Read 3 events: 2 cascades, 2 users.\nDropped 27 events outside the window." in done.stderr
    assert "Sources: 1, of which 1 repeat" in done.stdout
    assert (tmp_path / "out.csv").read_text().splitlines()[:2] == [
        "cascade,user,position,time",
        '"m0","u0",0,"2024-01-13T00:00:00.000000Z"',
    ]


def test_a_split_into_three_files(cli, log, tmp_path):
    done = cli("prepare", log, "-o", "a.parquet", "--valid-output", "b.parquet", "--test-output", "c.parquet", "--json")
    facts = json.loads(done.stdout)
    assert [facts[key] for key in ("events", "train_cascades", "valid_cascades", "test_cascades")] == [30, 7, 1, 2]
    train, valid, test = (read_table(tmp_path / f"{name}.parquet")["time"].to_pylist() for name in "abc")
    assert max(train) < min(valid) <= max(valid) < min(test)


@pytest.mark.parametrize("arguments", [["log.csv"], ["-"], ["other.csv", "--exclude-users", "log.csv"]])
def test_no_input_is_overwritten(cli, log, arguments):
    before = log.read_text()
    with log.open() as file:
        done = cli("prepare", *arguments, "-o", "log.csv", stdin=file if "-" in arguments else None, ok=False)
    assert "is also an input" in done.stderr
    assert log.read_text() == before


def test_a_split_needs_somewhere_to_go(cli, log):
    assert "--test-output" in cli("prepare", log, "-o", "out.csv", "--split", "random", ok=False).stderr


def test_a_files_text_cannot_drive_the_terminal(cli):
    done = cli(
        "prepare",
        "-",
        "--time-column",
        "3",
        "--user-column",
        "2",
        "--cascade-column",
        "1",
        input="\x1b[2Jx,y,z\nm,a,1\nm,b,2\n",
    )
    assert "\\x1b[2Jx" in done.stderr
    assert "\x1b" not in done.stderr


def test_flags_cover_every_option_and_layout():
    assert set(input_flags._FLAGS) == {field.name for field in dataclasses.fields(ReadOptions)}
    assert all(name in input_flags._FLAGS["layout"].__metadata__[0].help for name in LAYOUTS)


def test_a_named_set_is_written_in_its_own_split(cli, real_data):
    done = cli("prepare", "--dataset", "android", "-o", "a.parquet", "--test-output", "b.parquet", "--json")
    assert json.loads(done.stdout)["test_cascades"] == 68


def test_datasets_are_listed_with_their_terms(cli, tmp_path):
    empty = os.environ | {"IAE_FAST_DATA": str(tmp_path)}
    assert len(cli("datasets", env=empty).stdout.splitlines()) == 9
    assert "terms   No licence is stated" in cli("datasets", "digg", env=empty).stdout
