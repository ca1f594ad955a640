import io
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

from iae_fast.read.formats import arrow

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


def bombs():
    many, long = pa.repeat(pa.scalar(1, pa.int8()), 20_000_000), "x" * 500_000
    repeated = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), [long])
    yield "rows.parquet", pa.table(dict.fromkeys(("cascade", "user", "time"), many)), {}
    yield "text.parquet", pa.table({"cascade": repeated, "user": np.zeros(20_000)}), {"store_schema": False}
    yield "text.feather", pa.table({"cascade": repeated, "user": np.zeros(20_000)}), {}
    yield "rows.feather", pa.table({"cascade": pa.chunked_array([np.zeros(1 << 20)] * 300)}), {}
    prefixed = {"use_dictionary": False, "column_encoding": {"cascade": "DELTA_BYTE_ARRAY"}}
    texts = pa.chunked_array([pa.repeat("x" * 50_000, 100)] * 400)
    yield "prefixes.parquet", pa.table({"cascade": texts, "user": np.zeros(len(texts))}), prefixed


def test_a_small_file_that_would_take_gigabytes_is_refused_before_it_does(tmp_path):
    for name, table, options in bombs():
        write = pyarrow.parquet.write_table if name.endswith("parquet") else pyarrow.feather.write_feather
        write(table, tmp_path / name, compression="zstd", **options)
        program = (
            "import sys, iae_fast, pyarrow\ntry: iae_fast.prepare(sys.argv[1])\n"
            "except iae_fast.InputError as error: print(pyarrow.default_memory_pool().max_memory(), error)"
        )
        printed = subprocess.run(
            [sys.executable, "-c", program, tmp_path / name], capture_output=True, text=True
        ).stdout
        assert "past the limit of 200 times its size" in printed, name
        assert int(printed.split()[0]) < 400 << 20, name


@pytest.mark.parametrize(
    "options", [{"row_group_size": 1}, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}]
)
def test_every_encoding_of_text_reads_alike(load, options):
    file = io.BytesIO()
    table = pa.table({"post.id": ["m", "m", None], "user": ["b", "a", "c"], "time": ["2", "1", "3"]})
    pyarrow.parquet.write_table(table, file, **options)
    assert load(file.getvalue()) == [("m", "a", 0, 1), ("m", "b", 1, 2)]


def test_running_out_of_memory_is_not_called_damage(load, content, monkeypatch):
    def fail(table):
        raise pa.ArrowMemoryError("malloc failed")

    monkeypatch.setattr(arrow, "flatten", fail)
    with pytest.raises(MemoryError):
        load(content)
