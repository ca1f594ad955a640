import pyarrow as pa
import pytest

from iae_fast.errors import InputError
from iae_fast.read.graph import read_edges
from iae_fast.read.lists import read_table, read_user_list
from iae_fast.storage.tables import write_tables


@pytest.mark.parametrize(
    "text",
    [
        "007\nAnn Lee\n",
        '\ufeff 007 \r\n\r\n"Ann Lee"\r\n007',
        "User ID\n007\nAnn Lee\n",
        "Blocked;\nMarch;2024\n\nwhy;account_id\nspam;007\nbot;Ann Lee\n",
        '{"user": "007"}\n{"user": "Ann Lee"}\n',
    ],
)
def test_user_list(save, text):
    assert read_user_list(save(text)).to_pylist() == ["007", "Ann Lee"]


def test_an_empty_user_list(save):
    assert read_user_list(save("")).to_pylist() == []


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
def test_rankings_read_back(tmp_path, suffix):
    scores = [1.0] * 999 + [0.25]
    table = pa.table({"source": ["007"] * 1000, "rank": range(1, 1001), "user": ["=1+1", "NA"] * 500, "score": scores})
    write_tables([table], tmp_path / f"ranks.{suffix}")
    assert read_table(tmp_path / f"ranks.{suffix}").equals(table)


@pytest.mark.parametrize(
    "text", ["1 07\n07  b\n", "# edges\r\n1,07\r\n\r\n07, b", "source\ttarget\n1\t07\t1\n07\tb\t1\n"]
)
def test_edges(save, text):
    assert read_edges(save(text)).to_pydict() == {"u": ["1", "07"], "v": ["07", "b"]}


@pytest.mark.parametrize("text", ["1 2\n3\n4 5\n", "1,2\n3,\n"])
def test_half_an_edge_names_its_line(save, text):
    with pytest.raises(InputError, match="line 2: an edge needs two users"):
        read_edges(save(text))
