import io

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

TABLE = pa.table(
    {
        "story_id": pa.array(["m", "m"]).dictionary_encode(),
        "user": [{"id": 2**62 + 1, "name": "b"}, {"id": 7, "name": "a"}],
        "created_at": pa.array([2500, 1000], pa.timestamp("ms", "Asia/Tokyo")),
        "tags": [["x"], []],
    }
)


def write_stream(table, file):
    with pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)


@pytest.fixture(params=[pyarrow.parquet.write_table, pyarrow.feather.write_feather, write_stream])
def content(request):
    file = io.BytesIO()
    request.param(TABLE, file)
    return file.getvalue()


def test_typed_and_nested_columns(load, content):
    assert load(content) == [("m", "7", 0, 1), ("m", str(2**62 + 1), 1, 2.5)]


def test_a_file_cut_short_is_refused(refusal, content):
    assert "log.csv is damaged or cut short" in refusal(content[:-30])
