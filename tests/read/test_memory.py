from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest

from iae_fast import prepare
from iae_fast.core import vocabulary
from iae_fast.errors import InputError
from iae_fast.read import ids
from tests.read import naive

PREPARED = [("1", "a", 0, 1), ("1", "7", 1, 2)]
MOMENTS = [datetime.fromtimestamp(second, UTC) for second in (2, 1)]


@pytest.mark.parametrize(
    "log",
    [
        [[(7, 2), ("a", 1)]],
        {1: zip([7, "a"], MOMENTS, strict=True)},
        {"cascade": [1, 1], "user": [7, "a"], "time": [2, 1]},
        [{"cascade": 1, "user": 7, "time": 2}, {"cascade": 1, "user": "a", "time": 1}],
    ],
)
def test_plain_containers(log):
    assert naive.rows(prepare(log)) == PREPARED


def test_lists_of_users_are_in_order():
    assert prepare([[10**20, 3], [], np.array([3, 4])])["user"].to_pylist() == [str(10**20), "3", "3", "4"]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (5, "not int"),
        ([], "no events"),
        ([["a", "b"], "c"], "Cascade 2 must be a list"),
        ([["a", ("b", 2)]], "must all list"),
        ([("m", "a", 1), ("m", "b", 2)], "looks like rows"),
        ([["a", "\ud800"]], "not valid Unicode"),
    ],
)
def test_other_containers_are_refused(log, cause):
    with pytest.raises(InputError, match=cause):
        prepare(log)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames(library):
    frame = pytest.importorskip(library).DataFrame
    columns = {"story_id": [1.0, 1.0, np.nan], "user": ["7", "a", "b"], "time": [*MOMENTS, MOMENTS[0]]}
    assert naive.rows(prepare(frame(columns))) == PREPARED
    with pytest.raises(InputError, match=r"row 2: .* past 2\^53.*dtype=str"):
        prepare(frame(columns | {"user": [1.0, 2.0**53, 3.0]}))


def test_pandas_categories_indexes_and_odd_columns():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"cascade": [1, 1], "user": [7, "a"], "time": [2.0, 1.0], "junk": [object(), 1]})
    assert naive.rows(prepare(frame.astype({"cascade": "category"}).set_index("time"))) == PREPARED
    assert frame["time"].tolist() == [2, 1]


def test_polars_categories_and_lazy_frames():
    polars = pytest.importorskip("polars")
    frame = polars.LazyFrame({"cascade": ["1", "1"], "user": ["7", "a"], "time": ["2", "1"]})
    assert naive.rows(prepare(frame.cast({"user": polars.Categorical}))) == PREPARED


@pytest.mark.parametrize("missing", [0, 3, 90], ids=["no nulls", "some nulls", "only nulls"])
def test_a_long_column_of_ids_is_coded_as_a_short_one_is(missing, monkeypatch):
    random = np.random.default_rng(0)
    users = [random.integers(0, 90, size) for size in (50, 0, 1, 300)]
    column = pa.chunked_array(
        [[None if user < missing else f"u{user}" for user in some] for some in users], pa.string()
    )
    monkeypatch.setattr(vocabulary, "_TEXTS_AT_ONCE", 7)
    expected = ids.encode_ids(column)
    monkeypatch.setattr(ids, "_WORTH_HASHING", 0)
    assert ids.encode_ids(column).names == expected.names
    assert ids.encode_ids(column).codes.tolist() == expected.codes.tolist()
