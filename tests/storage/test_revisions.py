"""A stored model of the default method is read by the code that it was trained for, or else is trained again."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

import iae_fast
from iae_fast import ModelFileError
from iae_fast.methods.plus import IAE_PLUS, REVISION
from tests.storage.record_revision import MODEL, RECORD, behaviour
from tests.storage.stored import FORMAT_1, REVISIONS, pack, ranking_of, unpack

OUTDATED = [*sorted(FORMAT_1.glob("iae-plus*.iae")), *sorted(set(REVISIONS.glob("*.iae")) - {MODEL})]
ADVICE = "Stored models would now be misread. Raise REVISION, and run: python -m tests.storage.record_revision"


def test_nothing_changes_unless_the_revision_does():
    header, _ = unpack(MODEL)
    assert (header["revision"], header["features"]) == (REVISION, IAE_PLUS.features), ADVICE
    found, recorded = behaviour(iae_fast.load(MODEL)), json.loads(RECORD.read_text())
    changed = [name for name in found | recorded if found.get(name) != pytest.approx(recorded.get(name), 1e-3, 1e-5)]
    assert changed == [], ADVICE


@pytest.mark.parametrize("stored", OUTDATED, ids=lambda path: path.name)
def test_an_older_revision_is_trained_again_once_and_its_file_stays(stored, tmp_path, caplog):
    path = shutil.copy(stored, tmp_path / "old.iae")
    model = iae_fast.load(path)
    assert model.info()["revision"] < REVISION
    assert not caplog.records

    with ThreadPoolExecutor(4) as threads:
        rankings = list(threads.map(ranking_of, [model] * 4))
    options = iae_fast.ReadOptions(ignore_times=not model.history.log.timed)
    fresh = iae_fast.fit(FORMAT_1 / "log.csv", **asdict(model.settings), options=options)
    assert rankings == [ranking_of(fresh)] * 4
    assert caplog.text.count("trained again") == 1
    assert path.read_bytes() == stored.read_bytes()


def test_saving_an_older_model_brings_it_up_to_date(tmp_path):
    iae_fast.load(OUTDATED[0]).save(tmp_path / "new.iae")
    facts = iae_fast.load(tmp_path / "new.iae").info()
    assert (facts["revision"], facts["release"]) == (REVISION, iae_fast.__version__)


def test_other_feature_names_count_as_another_revision(tmp_path, caplog):
    header, arrays = unpack(MODEL)
    header["features"]["candidate"].reverse()
    ranking_of(iae_fast.load(pack(tmp_path / "model", header, arrays)))
    assert "trained again" in caplog.text


@pytest.mark.parametrize("change", [{"revision": REVISION + 1}, {"settings": {"method": "iae-next"}}])
def test_a_newer_revision_or_method_asks_for_an_upgrade(change, tmp_path):
    header, arrays = unpack(MODEL)
    with pytest.raises(ModelFileError, match="newer iae-fast"):
        iae_fast.load(pack(tmp_path / "model", header | change, arrays))
