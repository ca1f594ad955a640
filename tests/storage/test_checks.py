"""A file whose checksums are good and whose content is not is refused, or else gives sound answers."""

import numpy as np
import pytest

import iae_fast
from iae_fast import ModelFileError
from tests.logs import random_log
from tests.storage.record_revision import MODEL
from tests.storage.stored import FORMAT_1, pack, unpack

FILES = [MODEL, *(path for path in sorted(FORMAT_1.glob("*.iae")) if not path.name.startswith("iae-plus"))]


def with_value(array, value):
    changed = array.copy()
    changed.flat[array.size // 2] = value
    return changed


def certain_faults(name, array):
    """Changes that no `fit` could have made."""
    yield "another type", array.astype(np.complex128)
    yield "another rank", array[None]
    # A graph may have any number of links, and a size model any number of rising horizons.
    if array.ndim and name != "learned/links":
        yield from [("shorter", array[:-1])] * (name != "learned/size_horizons")
        yield "longer", np.concatenate([array, array[-1:]])
        yield "empty", array[:0]
    if array.dtype.kind == "f":
        yield "infinite", with_value(array, np.inf)
        yield "NaN", np.where(np.arange(array.size).reshape(array.shape) % 2, array, np.nan).astype(array.dtype)
    if array.dtype.kind == "i":
        yield "negative", with_value(array, -3)
        yield "huge", with_value(array, np.iinfo(array.dtype).max)
    if name.endswith("offsets"):
        yield "falling", array[::-1]


def possible_faults(array):
    """Changes that may leave a file consistent."""
    yield from (np.flip(array), np.zeros_like(array), np.roll(array, 1), with_value(array, 0))
    if array.dtype.kind == "f":
        yield from (with_value(array, np.finfo(array.dtype).max), np.full_like(array, -9e5), np.full_like(array, 9e5))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_every_array_is_checked_for_type_shape_range_and_finiteness(path, tmp_path):
    header, arrays = unpack(path)
    files = {"a stray array": arrays | {"learned/stray": np.zeros(3)}}
    for name, array in arrays.items():
        files[f"no {name}"] = {other: kept for other, kept in arrays.items() if other != name}
        files |= {f"{name} {fault}": arrays | {name: changed} for fault, changed in certain_faults(name, array)}
    opened = []
    for fault, changed in files.items():
        try:
            iae_fast.load(pack(tmp_path / "model", header, changed))
            opened.append(fault)
        except ModelFileError as error:
            assert "is damaged" in str(error), fault  # noqa: PT017
    assert opened == []


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_file_that_opens_gives_finite_scores(path, tmp_path):
    header, arrays = unpack(path)
    opened = 0
    for name, array in arrays.items():
        for changed in possible_faults(array):
            try:
                model = iae_fast.load(pack(tmp_path / "model", header, arrays | {name: changed}))
            except ModelFileError:
                continue
            opened += 1
            rows = model.rank(model.users()["user"][:3], after=model.users()["user"][5:7], top=200)
            assert np.isfinite(rows["score"]).all(), name
            if path == MODEL:
                assert np.isfinite(model.forecast(cascades=FORMAT_1 / "queries.csv")["expected_audience"]).all(), name
    assert opened


@pytest.mark.parametrize(
    "change",
    [
        {"dated": "yes"},
        {"revision": 0},
        {"report": {"triples": None}},
        {"report": {"loss": [float("nan")]}},
        {"settings": {"method": "iae-plus"}},
        {"settings": {"method": "iae-plus", "epochs": -1}},
        {"settings": []},
    ],
)
def test_the_header_is_checked(change, tmp_path):
    header, arrays = unpack(MODEL)
    with pytest.raises(ModelFileError, match="its header"):
        iae_fast.load(pack(tmp_path / "model", header | change, arrays))


@pytest.mark.parametrize(
    "text",
    [
        "cascade,user,time,author\nm,b,2,a\nn,a,3,b\nn,c,3,b\n",
        "cascade,user,time,author,author_time\nm,b,2,a,3\nm,c,2,a,3\nn,b,-5,c,\n",
        "cascade,user,position\nm,a,0\nm,b,1\nm,c,1\nn,b,0\n",
        "cascade,user,time\nm,a,0001-01-01\nm,b,9999-12-31\nn,c,2024-01-01\n",
        "cascade,user,time\nm,a,-1e300\nm,b,1e300\n",
        "a b 5 c 5 d 6\nb\nc a 1.25\n",
    ],
)
def test_whatever_is_read_can_be_stored_and_opened(text, tmp_path):
    (tmp_path / "log.csv").write_text(text)
    model = iae_fast.fit(tmp_path / "log.csv")
    model.save(tmp_path / "model")
    assert iae_fast.load(tmp_path / "model").rank(all_sources=True) == model.rank(all_sources=True)


def test_random_logs_pass_the_checks(tmp_path):
    for seed in range(30):
        model = iae_fast.fit(random_log(seed, cascades=3 + seed), "own")
        model.save(tmp_path / "model")
        assert iae_fast.load(tmp_path / "model").history.log.to_table() == model.history.log.to_table()


def test_the_reposts_of_a_table_of_posts_are_checked(tmp_path):
    posts = {"id": list("pqr"), "user": ["ann", "bob", "cy"], "repost_of": [None, "p", "q"], "time": [1, 2, 3]}
    iae_fast.fit(posts, "own").save(tmp_path / "model")
    header, arrays = unpack(tmp_path / "model")
    for name in ("log/reposts.post", "log/reposts.cascade", "log/reposts.user"):
        for _, changed in certain_faults(name, arrays[name]):
            with pytest.raises(ModelFileError, match="is damaged"):
                iae_fast.load(pack(tmp_path / "changed", header, arrays | {name: changed}))
