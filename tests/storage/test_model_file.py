import json
import zipfile

import numpy as np
import pytest

import iae_fast
from iae_fast.errors import ModelFileError
from iae_fast.storage import model_file
from tests.logs import random_log


@pytest.fixture
def path(tmp_path):
    iae_fast.fit(random_log(0), "iae", dim=4).save(tmp_path / "model.iae")
    return tmp_path / "model.iae"


def test_a_cut_off_file_is_called_damaged(path):
    whole = path.read_bytes()
    for size in (50, len(whole) // 2, len(whole) - 1):
        path.write_bytes(whole[:size])
        with pytest.raises(ModelFileError, match="damaged"):
            iae_fast.load(path)


def test_a_flipped_bit_never_changes_a_result(path):
    whole, expected, refused = path.read_bytes(), iae_fast.rank(iae_fast.load(path), all_sources=True), 0
    for at in np.random.default_rng(0).integers(0, len(whole), 200):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        try:
            assert iae_fast.rank(iae_fast.load(path), all_sources=True) == expected
        except ModelFileError:
            refused += 1
    assert refused > 150


def test_foreign_and_missing_files(path):
    np.savez(path.with_suffix(".npz"), a=np.arange(3))
    path.write_text("cascade,user\n")
    for foreign in (path, path.with_suffix(".npz")):
        with pytest.raises(ModelFileError, match="not an iae-fast model"):
            iae_fast.load(foreign)
    with pytest.raises(ModelFileError, match="Cannot open"):
        iae_fast.load(path.with_name("nothing"))


def test_a_newer_format_asks_for_an_upgrade(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("iae-fast.json", json.dumps({"format_version": model_file.FORMAT_VERSION + 1}))
    with pytest.raises(ModelFileError, match="newer iae-fast"):
        iae_fast.load(path)


def test_an_interrupted_save_leaves_the_older_model_and_nothing_else(path, monkeypatch):
    before = path.read_bytes()

    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(model_file.npy, "write_array", interrupt)
    with pytest.raises(KeyboardInterrupt):
        iae_fast.fit(random_log(1), "own").save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_ids_survive_exactly(tmp_path):
    users = ["007", "7", "NA", "\N{SNOWMAN}", "=1+1", "12345678901234567890"]
    iae_fast.fit([users], "own").save(tmp_path / "m")
    assert iae_fast.load(tmp_path / "m").users()["user"].to_pylist() == users
