"""The paper's method beside a plain implementation of it, with mining included."""

import json
import sys
from functools import partial
from pathlib import Path

import pytest

import iae_fast
from bench.logs import csv_of, write_csv
from bench.timing import cli, once, process, seconds_in_turns
from iae_fast.data.datasets import load_dataset
from iae_fast.read.log import read

PLAIN = Path(__file__).with_name("plain_iae.py")
BY_ROW = iae_fast.ReadOptions(ignore_times=True)
EPOCHS = 50
RUNS = {"vector": 3, "radial": 15}  # about as many seconds of each


@pytest.mark.parametrize("name", ["twitter", "mid"])
def test_against_plain(name, request, benchmark, record, tmp_path, monkeypatch):
    if name == "twitter":
        request.getfixturevalue("real_data")
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    log = load_dataset(name, BY_ROW).train if name == "twitter" else read(csv_of(name), BY_ROW).cascades
    path = write_csv(log.to_table().select(["cascade", "user"]), tmp_path / "events.csv")
    plain = once(benchmark, lambda: process(sys.executable, PLAIN, path, EPOCHS, runs=2))
    theirs = json.loads(plain.output)
    plain_seconds = theirs["seconds"]
    record(f"plain {name}", seconds=plain_seconds, megabytes=plain.megabytes, triples=theirs["triples"])
    figures = {}
    for solver, runs in RUNS.items():
        fit = partial(iae_fast.fit, log, "iae", solver=solver, epochs=EPOCHS)
        one, two = seconds_in_turns(partial(fit, threads=1), partial(fit, threads=2), runs=runs)
        settings = ("--method", "iae", "--solver", solver, "--epochs", EPOCHS, "--threads", 2, "--json")
        whole = cli("fit", path, "-o", tmp_path / "model", *settings)
        figures[solver] = {"seconds": two, "speedup": plain_seconds / two, "two_threads": one / two}
        figures[solver] |= {"megabytes": whole.megabytes, "process_seconds": whole.seconds}
        record(f"{solver} {name}", **figures[solver])
        assert json.loads(whole.output)["triples"] == theirs["triples"]
    assert figures["vector"]["speedup"] >= 3
    assert figures["radial"]["speedup"] >= 10
    assert figures["vector"]["two_threads"] >= 1.7
    assert name != "mid" or max(figure["megabytes"] for figure in figures.values()) <= plain.megabytes / 5
    if name == "twitter":
        request.applymarker(pytest.mark.xfail(reason="its set-up is on one thread; see docs/results/speed.md"))
    assert figures["radial"]["two_threads"] >= 1.7
