import csv
import json
import random

import pyarrow as pa
import pyarrow.parquet
import pytest

from iae_fast.core.formulas import escape_formulas, unescape_formulas
from iae_fast.errors import InputError
from iae_fast.storage.tables import write_tables

TABLE = pa.table(
    {
        "user": ['say "hi"\\\n\x1b', "=1+1", "李", None],
        "score": [0.1, -1e300, 3.0, None],
        "vector": pa.array([[0.5, 1], [2, 3], [4, -0.25], [6, 7]], pa.list_(pa.float32(), 2)),
    }
)


def test_parquet_and_json_lines_are_exact(tmp_path):
    for name in ("out.parquet", "out.JSONL"):
        write_tables(iter([TABLE[:1], TABLE[:0], TABLE[1:]]), tmp_path / name)
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == TABLE.to_pylist()
    assert list(map(json.loads, (tmp_path / "out.JSONL").read_bytes().splitlines())) == TABLE.to_pylist()


def test_csv_escapes_formulas_and_leaves_plain_ids(tmp_path):
    plain = ["@jack", "@jack.bsky.social", "-1", "+4917", "a=b", "'tis", "007"]
    formulas = ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r1", "\uff1d1", "'=1"]
    write_tables([pa.table({"user": plain + formulas})], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        assert [row["user"] for row in csv.DictReader(file)] == plain + [f"'{cell}" for cell in formulas]


def test_escaping_is_undone_exactly():
    chance = random.Random(0)
    cells = pa.array("".join(chance.choices("'=-+@ \t1a", k=chance.randrange(5))) for _ in range(3000))[7:]
    assert unescape_formulas(escape_formulas(cells)).equals(cells)


def test_a_failure_leaves_the_older_file(tmp_path):
    def tables():
        yield TABLE
        raise KeyboardInterrupt

    path = tmp_path / "out.csv"
    path.write_text("older")
    with pytest.raises(KeyboardInterrupt):
        write_tables(tables(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.parquet, \.csv, \.jsonl"):
        write_tables([TABLE], tmp_path / "out.ods")
