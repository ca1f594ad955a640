"""Every step of every Numba method on logs of awkward shapes, through the API and as whole processes.

By default the other methods run on the mid-sized log, the Digg-sized log and weibo-ced; BENCH_ALL=1 runs every pair,
in about 90 minutes.
"""

import functools
import json
import os
from typing import NamedTuple

import pytest

import iae_fast
from bench.logs import FOLDER, REAL_SHAPES, SHAPES, csv_of
from bench.timing import Process, ProcessError, cli, timed
from iae_fast.storage.tables import write_tables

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
    if shape not in ("mid", "digg") and (method == "iae-plus" or shape == "weibo-ced" or os.environ.get("BENCH_ALL"))
]
MOST_RATIO = 3
LEAST_PATIENCE = 30  # seconds; a step that has run so long, and has missed the ratio, is stopped


class Gap(NamedTuple):
    """Steps that are known to miss the ratio."""

    reason: str
    shapes: set[str]
    methods: set[str]
    steps: set[str]


EXACT, MANY_USERS = {"iae vector", "iae radial", "iae-full radial"}, {"strangers", "weibo-ced"}
KNOWN_GAPS = [
    Gap("it costs by the triple", {"digg-x10", "busy-source", "long-cascade"}, EXACT, {"fit"}),
    Gap("it costs by the query", {"tiny-cascades", "strangers"}, set(METHODS), {"rank", "evaluate"}),
    Gap("it sets every source against every user", {"digg-x10"}, {"cdk", "pae"}, {"rank", "evaluate"}),
    Gap("it reads the long cascade for every source in it", {"long-cascade"}, {"cooccurrence"}, {"rank"}),
    Gap("it costs by the user", MANY_USERS, {"iae-plus"}, {"update", "rank", "seeds", "backtest", "report"}),
    Gap("it costs by the user", MANY_USERS, set(METHODS) - {"iae-plus"}, {"info", "rank", "evaluate"}),
    Gap("starting the process is most of it", {"weibo-ced"}, {"cooccurrence"}, {"fit"}),
]


class Step(NamedTuple):
    api_seconds: float | None
    whole: Process
    events: int

    @property
    def seconds_per_event(self):
        return self.whole.seconds / self.events


@functools.cache
def prepared(shape):
    """The files of a training part, a test part and an update, and the step that split the first two."""
    train, test, batch = (FOLDER / f"{shape}.{part}.parquet" for part in ("train", "test", "batch"))
    whole = cli("prepare", csv_of(shape), "-o", train, "--test-output", test, "--test-share", 0.05, runs=2)
    later = iae_fast.prepare(test)
    write_tables([later[: len(later) // 5]], batch)
    seconds, events = timed(lambda: len(iae_fast.prepare(csv_of(shape))))
    return train, test, batch, Step(seconds, whole, events)


@functools.cache
def steps(shape, method):
    train, test, batch, preparing = prepared(shape)
    settings, path, lists = METHODS[method], FOLDER / "model.iae", FOLDER / "lists.parquet"
    flags = [part for name, value in settings.items() for part in (f"--{name}", value)]

    def model():
        """Opened anew, so that no step finds the index that another has built."""
        return iae_fast.load(path)

    calls = {
        "fit": ([train, "-o", path, *flags], lambda: iae_fast.fit(train, threads=2, **settings)),
        "info": ([path], lambda: model().info()),
        "rank": (
            [path, "--all-sources", "--top", 100, "-o", lists],
            lambda: sum(map(len, model().rank_batches(all_sources=True, top=100, threads=2))),
        ),
        "evaluate": ([path, test, "--json"], lambda: model().evaluate(test, threads=2).summary()),
    }
    if method == "iae-plus":
        calls |= {
            "update": ([path, batch, "-o", FOLDER / "updated.iae"], lambda: model().update(batch, threads=2)),
            "forecast": ([path, "--running", "-o", lists], lambda: model().forecast(running=True, threads=2)),
            "seeds": ([path], lambda: model().seeds(threads=2)),
            "watch": ([path], lambda: model().watch(threads=2)),
            "backtest": ([train, "--moments", 5], lambda: iae_fast.backtest(train, moments=5, threads=2).summary()),
            "report": ([path, "-o", FOLDER / "page.html"], lambda: model().report(FOLDER / "page.html", threads=2)),
        }
    found = {"prepare": preparing}
    for name, (arguments, call) in calls.items():
        patience = None
        if shape not in ("mid", "digg"):
            allowed = MOST_RATIO * steps("digg", method)[name].seconds_per_event * preparing.events
            patience = max(allowed, LEAST_PATIENCE)
        try:
            whole = cli(name, *arguments, *["--threads", 2] * (name != "info"), most_seconds=patience)
        except ProcessError as error:
            if name != "fit" or "limit" not in str(error):
                raise
            pytest.skip("past the method's stated limit")
        if whole.output is None:
            found[name] = Step(None, whole, preparing.events)
            if name == "fit":
                break
            continue
        seconds, result = timed(call)
        assert name != "evaluate" or result == json.loads(whole.output)
        found[name] = Step(seconds, whole, preparing.events)
    return found


def per_event(shape, method, record, request):
    """Each step's time as a whole process, for one event, over the same for the Digg-sized log."""
    if shape in REAL_SHAPES:
        request.getfixturevalue("real_data")
    # The first also compiles. It is only recorded, because starting a process is most of its time.
    for log in ("mid", "digg", shape):
        for name, step in steps(log, method).items():
            figures = {"api": step.api_seconds, "cli": step.whole.seconds, "megabytes": step.whole.megabytes}
            record(f"{log}: {method} {name}", **figures, events=step.events)
    usual = steps("digg", method)
    return {name: step.seconds_per_event / usual[name].seconds_per_event for name, step in steps(shape, method).items()}


@pytest.mark.parametrize(("shape", "method"), PAIRS)
def test_no_step_costs_much_more_per_event(shape, method, record, request):
    slow = {name for name, ratio in per_event(shape, method, record, request).items() if ratio > MOST_RATIO}
    known = [gap for gap in KNOWN_GAPS if shape in gap.shapes and method in gap.methods and slow & gap.steps]
    if slow and slow <= {name for gap in known for name in gap.steps}:
        request.applymarker(pytest.mark.xfail(reason=f"{known[0].reason}; see docs/results/speed.md"))
    assert not slow


def test_ten_times_the_log_costs_about_ten_times_as_much():
    small, large = (steps(shape, "iae-plus")["fit"].whole for shape in ("digg", "digg-x10"))
    assert large.seconds <= 12 * small.seconds
    assert large.megabytes <= 10 * small.megabytes
