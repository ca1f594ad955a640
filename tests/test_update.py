"""Adding events to a model."""

import subprocess
import sys

import numpy as np
import pyarrow.compute as pc
import pytest

import iae_fast
from iae_fast import InputError, ReadOptions
from iae_fast.methods.plus import spaces
from iae_fast.storage.tables import write_tables
from tests.storage.stored import FORMAT_1

LOG = iae_fast.simulate(400, 500, 40, 8, seed=2)
CUTS = np.quantile(LOG["time"], [0.7, 0.8, 0.9]).tolist()


def between(since, until=np.inf):
    return LOG.filter((pc.field("time") >= since) & (pc.field("time") < until))


def log_of(model):
    return model.history.log.to_table()


def file_of(model, folder):
    model.save(folder / "model")
    return (folder / "model").read_bytes()


@pytest.fixture(scope="module")
def model():
    return iae_fast.fit(between(0, CUTS[0]))


@pytest.mark.parametrize("as_prepared", [False, True])
def test_batches_that_cut_through_cascades_add_up_to_the_whole_log(model, as_prepared):
    for since, until in zip(CUTS, [*CUTS[1:], np.inf], strict=True):
        model = model.update(iae_fast.prepare(between(since, until)) if as_prepared else between(since, until))
    assert log_of(model) == iae_fast.prepare(LOG)


def test_random_batches_in_any_order_add_up_to_the_whole_log():
    for seed in range(10):
        batch = np.random.default_rng(seed).integers(0, 3, len(LOG))
        model = (
            iae_fast.fit(LOG.filter(batch == 0), "own").update(LOG.filter(batch != 1)).update(LOG.filter(batch != 2))
        )
        assert log_of(model) == iae_fast.prepare(LOG)


def test_an_author_without_a_time_stays_the_source():
    model = iae_fast.fit({"cascade": ["m"], "user": ["b"], "time": [5], "author": ["a"]}, "own")
    updated = model.update({"m": [("c", 3)], "n": [("d", 9)]})
    assert log_of(updated)["user"].to_pylist() == ["a", "c", "b", "d"]
    with pytest.raises(InputError, match="two sources"):
        model.update({"cascade": ["m"], "user": ["c"], "time": [6], "author": ["z"]})


def test_repeated_and_overlapping_batches_change_nothing(model, tmp_path):
    once = model.update(between(CUTS[0]))
    assert file_of(once.update(between(CUTS[1])).update(LOG), tmp_path) == file_of(once, tmp_path)


def test_the_networks_stay_and_only_touched_spaces_are_trained(model, monkeypatch):
    trained, spaces_of = [], spaces.spaces_of
    monkeypatch.setattr(spaces, "spaces_of", lambda *given: trained.extend(given[2]) or spaces_of(*given))
    source, end = log_of(model)["user"][0].as_py(), model.history.log.end
    updated = model.update({f"new{n}": [(source, end + 9 * n), ("newcomer", end + 9 * n + 1)] for n in range(9)})
    assert updated.history.log.users.take(trained).to_pylist() == [source]
    for name, array in model.learned.arrays.items():
        assert name.startswith("slot_") or np.array_equal(updated.learned.arrays[name], array)
    assert "newcomer" in updated.rank(source, top=3)["user"].to_pylist()
    assert "newcomer" not in model.users()["user"].to_pylist()


def test_kept_spaces_keep_their_users_and_values(model):
    def slots(model):
        offsets, user, values = model.ranker.parameters.slots
        ids = model.history.log.users.to_pylist()
        sources = np.repeat(np.arange(len(ids)), np.diff(offsets))
        return {
            (ids[source], ids[one]): row[:3] for source, one, row in zip(sources, user, values.tolist(), strict=True)
        }

    assert slots(model.update(between(CUTS[0], CUTS[1]))) == slots(iae_fast.fit(between(0, CUTS[1])))


@pytest.mark.parametrize(
    "settings",
    [{"method": "iae"}, {"method": "iae", "solver": "radial"}, {"method": "iae", "sample": 3}, {"method": "iae-full"}],
)
def test_for_the_papers_method_it_equals_a_full_fit(settings):
    options = ReadOptions(exclude_users=LOG["user"].to_pylist()[:2])
    old = iae_fast.fit(between(0, CUTS[2]), deterministic=True, **settings)
    updated = old.update(between(CUTS[2]), options=options)
    full = iae_fast.fit(LOG, deterministic=True, options=options, **settings)
    assert updated.info() | {"loss": None} == full.info() | {"loss": None}
    assert {name: array.tolist() for name, array in updated.learned.arrays.items()} == {
        name: array.tolist() for name, array in full.learned.arrays.items()
    }


@pytest.mark.parametrize(("method", "refit"), [("iae-plus", True), ("cdk", False), ("own", False)])
def test_a_refit_and_the_other_methods_equal_a_full_fit(method, refit, tmp_path):
    updated = iae_fast.fit(between(0, CUTS[0]), method, deterministic=True).update(between(CUTS[0]), refit=refit)
    assert file_of(updated, tmp_path) == file_of(iae_fast.fit(LOG, method, deterministic=True), tmp_path)


@pytest.mark.parametrize("path", sorted(FORMAT_1.glob("*.iae")), ids=lambda path: path.stem)
def test_a_stored_model_of_format_1_is_updated_or_says_why_not(path):
    model = iae_fast.load(path)
    batch = {"fresh": [("u1", "2031-01-01"), ("stranger", "2031-01-02")]}
    if model.settings.method in ("topo-lstm", "dce"):
        with pytest.raises(InputError, match="cannot be updated"):
            model.update(batch)
    else:
        assert "stranger" in model.update(batch).rank("u1", top=1000)["user"].to_pylist()


@pytest.mark.parametrize("times", [None, [1, 2, 3, 7, 8]])
def test_cascades_without_ids_never_merge_by_their_numbers(times):
    def log(*cascades):
        return [[(user, times["abcxy".index(user)]) for user in one] if times else list(one) for one in cascades]

    def cascades_of(model):
        rows = log_of(model).group_by("cascade", use_threads=False).aggregate([("user", "list")])
        return sorted(map("".join, rows["user_list"].to_pylist()))

    model = iae_fast.fit(log("ab", "ab", "bc"), "own")
    for batch in (log("xy", "ab"), iae_fast.prepare(log("xy", "ab"))):
        assert cascades_of(model.update(batch)) == ["ab", "ab", "bc", "xy"]
        assert cascades_of(model.update(batch).update(batch)) == ["ab", "ab", "bc", "xy"]
    assert cascades_of(model.update({"1": log("xy")[0]})) == ["ab", "ab", "bc", "xy"]
    assert cascades_of(iae_fast.fit({"1": log("ab")[0]}, "own").update(log("xy"))) == ["ab", "xy"]
    if times:
        assert cascades_of(model.update(log("bcx"))) == ["ab", "ab", "bcx"]


def test_whether_ids_are_made_up_survives_saving(tmp_path):
    iae_fast.fit([["a", "b"]], "own").save(tmp_path / "model")
    assert len(iae_fast.load(tmp_path / "model").update({"1": ["x", "y"]}).history.log) == 2


def test_keep_drops_the_cascades_that_have_long_been_silent(model):
    log, whole = model.update(between(CUTS[0]), keep="20d").history.log, iae_fast.fit(LOG, "own").history.log
    assert log.to_table() == whole.take(np.flatnonzero(whole.last_times >= whole.end - 20 * 86_400)).to_table()


def test_an_excluded_user_is_erased_from_the_file(tmp_path):
    log = {"m": [("erase-me", 1), ("a", 2)], "n": [("b", 3), ("erase-me", 4), ("c", 5)], "o": [("b", 6), ("c", 7)]}
    for method in ("iae-plus", "iae"):
        updated = iae_fast.fit(log, method).update({"m": [("d", 8)]}, options=ReadOptions(exclude_users=["erase-me"]))
        assert b"erase-me" not in file_of(updated, tmp_path)
        assert log_of(iae_fast.load(tmp_path / "model"))["user"].to_pylist() == ["b", "c", "b", "c"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "nothing to update"),
        ({"log": [["a", "b"]]}, "the new events have none"),
        ({"log": [[("a", 1), ("b", 2)]]}, "cannot be compared"),
        ({"keep": "soon"}, "such as 30m"),
        ({"options": ReadOptions(exclude_users=set(LOG["user"].to_pylist()))}, "at least one adopter"),
    ],
)
def test_an_update_that_cannot_work_is_refused(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.update(**arguments)


def test_a_day_without_events_changes_nothing(model, tmp_path):
    for content in ("cascade,user,time\n", ""):
        (tmp_path / "quiet.csv").write_text(content)
        assert file_of(model.update(tmp_path / "quiet.csv"), tmp_path) == file_of(model, tmp_path)


def test_updates_at_once_lose_no_events(model, tmp_path):
    model.save(tmp_path / "model")
    for number, (since, until) in enumerate(zip(CUTS, [*CUTS[1:], np.inf], strict=True)):
        write_tables([between(since, until)], tmp_path / f"{number}.csv")
    command = [sys.executable, "-m", "iae_fast", "update", "model", "-o", "model"]
    processes = [subprocess.Popen([*command, f"{number}.csv"], cwd=tmp_path) for number in range(len(CUTS))]
    assert [process.wait() for process in processes] == [0] * len(CUTS)
    assert log_of(iae_fast.load(tmp_path / "model")) == iae_fast.prepare(LOG)


def test_a_kill_while_saving_leaves_the_old_model_and_no_lock(model, cli, tmp_path):
    before = file_of(model, tmp_path)
    write_tables([between(CUTS[0])], tmp_path / "new.csv")
    program = "import os, iae_fast.cli; os.fsync = lambda file: os._exit(9); iae_fast.cli.main()"
    killed = subprocess.run([sys.executable, "-c", program, "update", "model", "new.csv", "-o", "model"], cwd=tmp_path)
    assert killed.returncode == 9
    assert (tmp_path / "model").read_bytes() == before
    assert "Added" in cli("update", "model", "new.csv", "-o", "model", timeout=120).stderr
