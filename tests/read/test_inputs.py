"""Small made-up files in the shapes that real tools write. `NAME.expected.csv` has the right cascades."""

import csv
import os
from pathlib import Path

import pytest

from iae_fast import ReadOptions, prepare
from iae_fast.errors import InputError

INPUTS = Path(__file__).with_name("inputs")
FILES = sorted(path.name for path in INPUTS.iterdir() if ".expected" not in path.name)


def is_right(name, **options):
    with (INPUTS / f"{name.split('.')[0]}.expected.csv").open(encoding="utf-8") as file:
        expected = [row | {"position": int(row["position"])} for row in csv.DictReader(file)]
    return prepare(INPUTS / name, ReadOptions(**options)).drop_columns("time").to_pylist() == expected


@pytest.mark.parametrize("name", [name for name in FILES if name != "lost-zeros.txt"])
def test_a_file_reads_without_flags(name):
    assert is_right(name)


@pytest.mark.parametrize("name", ["lost-zeros.txt", "casflow-aps.txt", "v2-no-created-at.jsonl", "mastodon.json"])
def test_a_file_reads_without_its_times(name):
    assert is_right(name, ignore_times=True)


def test_lost_zeros_are_named():
    with pytest.raises(InputError, match=r"170928751 of '12' in cascade '1' has lost .* digits.* --ignore-times"):
        prepare(INPUTS / "lost-zeros.txt")


def test_an_accounts_age_is_not_its_posts_time():
    flags = {"cascade_column": "referenced_tweets.retweeted.id", "user_column": "author_id"}
    assert is_right("twarc-csv.csv", since="2024-01-01")
    assert is_right("twarc-csv.csv", since="2024-01-01", author_column="retweeted_user_id", **flags)


def test_ids_that_the_terminal_cannot_show_are_spelled_out(cli):
    cli("fit", INPUTS / "cjk-ids.csv", "--method", "own", "-o", "model")
    done = cli("rank", "model", "--all-sources", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "用户二".encode("ascii", "backslashreplace").decode() in done.stdout
