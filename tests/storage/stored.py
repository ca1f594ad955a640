"""The stored models that tests open, and ways to compare and to alter them."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

FORMAT_1 = Path(__file__).with_name("format1")
REVISIONS = Path(__file__).with_name("revisions")
HEADER = "iae-fast.json"


def ranking_of(model):
    return model.rank(cascades=FORMAT_1 / "queries.csv", top=15, at="last-event" if model.history.log.timed else None)


def assert_same_ranking(found, stored):
    assert found.column_names == stored.column_names
    for column in ("cascade", "source", "rank", "user", "basis"):
        assert found[column].to_pylist() == stored[column].to_pylist()
    # Processors differ in the last bits of a sum.
    assert found["score"].to_pylist() == pytest.approx(stored["score"].to_pylist(), rel=1e-4, abs=1e-6)


def unpack(path):
    """A model file's header, and its arrays by name."""
    with zipfile.ZipFile(path) as archive:
        header = json.loads(archive.read(HEADER))
        return header, {name: np.load(io.BytesIO(archive.read(f"{name}.npy"))) for name in header["arrays"]}


def pack(path, header, arrays):
    """Write a model file with good checksums, whatever it holds."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(HEADER, json.dumps(header | {"arrays": list(arrays)}))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)
    return path
