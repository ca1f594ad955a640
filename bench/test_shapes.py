"""Every step of every Numba method on logs of awkward shapes, through the API and as whole processes.

By default the other methods run on the mid-sized and Digg-sized logs only; BENCH_ALL=1 runs every pair.
"""

import functools
import json
import os

import pytest

import iae_fast
from bench.logs import FOLDER, SHAPES, csv_of
from bench.timing import ProcessError, cli, once, timed

METHODS = {
    "iae-plus": {"method": "iae-plus"},
    "iae vector": {"method": "iae", "solver": "vector"},
    "iae radial": {"method": "iae", "solver": "radial"},
    "iae-full radial": {"method": "iae-full", "solver": "radial"},
    "cdk": {"method": "cdk"},
    "pae": {"method": "pae"},
    "cooccurrence": {"method": "cooccurrence"},
}
PAIRS = [
    (shape, method)
    for shape in SHAPES
    for method in METHODS
    if method == "iae-plus" or shape in ("mid", "digg") or os.environ.get("BENCH_ALL")
]


@functools.cache
def default_fit(shape):
    whole = cli("fit", csv_of(shape), "-o", FOLDER / "default.iae", "--threads", 2, "--json", runs=2)
    return whole, json.loads(whole.output)["events"]


@functools.cache
def prepared(shape):
    train, test = FOLDER / f"{shape}.train.parquet", FOLDER / f"{shape}.test.parquet"
    whole = cli("prepare", csv_of(shape), "-o", train, "--test-output", test, "--test-share", 0.05)
    seconds, _ = timed(lambda: iae_fast.prepare(csv_of(shape)))
    return train, test, {"api": seconds, "cli": whole.seconds, "megabytes": whole.megabytes}


@pytest.mark.parametrize("shape", [shape for shape in SHAPES if shape not in ("mid", "digg")])
def test_no_shape_costs_much_more_per_event(shape, benchmark, record):
    (usual, usual_events), (whole, events) = default_fit("digg"), once(benchmark, lambda: default_fit(shape))
    per_event = whole.seconds / events / (usual.seconds / usual_events)
    record(f"default fit {shape}", events=events, seconds=whole.seconds, megabytes=whole.megabytes, per_event=per_event)
    assert per_event <= 3
    if shape == "digg-x10":
        assert whole.seconds <= 12 * usual.seconds
        assert whole.megabytes <= 10 * usual.megabytes


@pytest.mark.parametrize(("shape", "method"), PAIRS)
def test_steps(shape, method, benchmark, record, tmp_path):
    train, test, preparing = prepared(shape)
    record(f"{shape}: prepare", **preparing)
    settings, path = METHODS[method], tmp_path / "model"
    small = iae_fast.simulate(200, 300, 20)
    iae_fast.evaluate(iae_fast.fit(small[: len(small) // 2], **settings), iae_fast.simulate(50, 300, 20, seed=1))
    flags = [part for name, value in settings.items() for part in (f"--{name}", value)]
    try:
        processes = {"fit": cli("fit", train, "-o", path, "--threads", 2, *flags)}
    except ProcessError as error:
        if "limit" not in str(error):
            raise
        pytest.skip("past the method's stated limit")
    processes["open"] = cli("info", path)
    processes["rank"] = cli(
        "rank", path, "--all-sources", "--top", 100, "-o", tmp_path / "lists.parquet", "--threads", 2
    )
    processes["evaluate"] = cli("evaluate", path, test, "--json", "--threads", 2)

    seconds = {"fit": once(benchmark, lambda: timed(lambda: iae_fast.fit(train, threads=2, **settings))[0])}
    seconds["open"], model = timed(lambda: iae_fast.load(path))
    seconds["rank"], _ = timed(
        lambda: sum(map(len, iae_fast.rank_batches(model, all_sources=True, top=100, threads=2)))
    )
    seconds["evaluate"], result = timed(lambda: iae_fast.evaluate(model, test, threads=2))
    for step, whole in processes.items():
        record(f"{shape}: {method} {step}", api=seconds[step], cli=whole.seconds, megabytes=whole.megabytes)
    assert result.summary() == json.loads(processes["evaluate"].output)
