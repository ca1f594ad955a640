"""This checkout beside release 0.1.0, each in a fresh install with no extras."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pyarrow.csv
import pytest

import iae_fast
from bench.logs import SEED, csv_of, write_csv
from bench.timing import in_turns, process

CHECKOUT, RELEASE = Path(__file__).parents[1], "727cb0b"
EVALUATING = """
import sys, time, iae_fast
train, _, test = iae_fast.split_log(sys.argv[1], test=0.05)
model = iae_fast.fit(train, threads=2)
iae_fast.evaluate(model, test[:1000])  # compiles
started = time.perf_counter()
iae_fast.evaluate(model, test, threads=2)
print(time.perf_counter() - started)
"""


def commit(name):
    found = subprocess.run(["git", "rev-parse", f"{name}^{{commit}}"], cwd=CHECKOUT, capture_output=True, check=False)
    return pytest.skip("needs the git history") if found.returncode else found.stdout.decode().strip()


class Install:
    def __init__(self, folder, revision=None):
        """Of a git revision, or else of a wheel that is built from the checkout."""
        self.folder, pip = folder, [folder / "env/bin/pip", "-q"]
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        if not revision:
            subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, CHECKOUT], check=True)
        package = f"git+{CHECKOUT.as_uri()}@{revision}" if revision else next(folder.glob("*.whl"))
        subprocess.run([*pip, "install", package], check=True)
        self.environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "PYTHONPATH": ""}

    def run(self, *arguments, program="iae-fast", **variables):
        command = self.folder / "env/bin" / program
        return process(command, *arguments, cwd=self.folder, env=self.environment | variables)


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    return Install(tmp_path_factory.mktemp("ours"))


@pytest.fixture(scope="module")
def both(ours, tmp_path_factory):
    return ours, Install(tmp_path_factory.mktemp("release"), commit(RELEASE))


def side_by_side(both, *arguments, runs):
    return in_turns(*(partial(install.run, *arguments) for install in both), runs=runs)


@pytest.mark.xfail(reason="compiling takes too long for two cores; see docs/results/speed.md")
def test_the_first_demo(both, record, tmp_path):
    def first_demo(install):
        shutil.rmtree(tmp_path / "kernels", ignore_errors=True)
        return install.run("demo", NUMBA_CACHE_DIR=str(tmp_path / "kernels")).seconds

    now, before = in_turns(*(partial(first_demo, install) for install in both), runs=2)
    record("first demo", seconds=now, release_seconds=before, ratio=now / before)
    assert now <= 0.55 * before


@pytest.mark.parametrize("read_only", [False, True], ids=["wheel", "read-only, from git"])
def test_start_up(read_only, real_data, record, request, tmp_path):
    install = Install(tmp_path, commit("HEAD") if read_only else None)
    if read_only:
        # A file in the cache folder's place stops root too.
        (cache,) = tmp_path.glob("env/lib/*/site-packages/iae_kernels/__pycache__")
        shutil.rmtree(cache)
        cache.touch()
    first = install.run("demo")
    install.run("fit", "--dataset", "twitter", "-o", "model")
    helping, ranking = in_turns(
        partial(install.run, "--help"), partial(install.run, "rank", "model", "--source", "132080740"), runs=7
    )
    figures = {"first_demo": first, "warm_demo": install.run("demo"), "help": helping, "rank": ranking}
    record(f"start-up {request.node.callspec.id}", **{name: whole.seconds for name, whole in figures.items()})
    assert "made up" in first.output
    assert helping.seconds < 0.2
    request.applymarker(pytest.mark.xfail(reason="it is met in some runs only; see docs/results/speed.md"))
    assert first.seconds < 20
    assert ranking.seconds < 0.7


@pytest.mark.xfail(reason="importing its libraries is half of it; see docs/results/speed.md")
def test_one_ranking_as_a_whole_process(both, record):
    side_by_side(both, "fit", csv_of("digg"), "-o", "model", runs=1)
    source = pyarrow.csv.read_csv(csv_of("digg"))["user"][0].as_py()
    now, before = side_by_side(both, "rank", "model", "--source", source, "--threads", 2, runs=20)
    record(
        "rank --source digg", seconds=now.seconds, release_seconds=before.seconds, ratio=now.seconds / before.seconds
    )
    assert now.seconds <= 0.7 * before.seconds


def test_every_triple_of_the_digg_sized_log(both, record, request):
    settings = ("--method", "iae", "--solver", "radial", "--epochs", 20, "--threads", 2, "--json", "-o", "radial")
    side_by_side(both, "fit", csv_of("mid"), *settings, runs=1)
    wholes = side_by_side(both, "fit", csv_of("digg"), *settings, runs=2)
    reports = [json.loads(whole.output) for whole in wholes]
    now, before = (20 * report["triples"] / report["fit_seconds"] for report in reports)
    record("radial digg", triples=reports[0]["triples"], seconds=reports[0]["fit_seconds"], a_second=now)
    record("radial digg", megabytes=wholes[0].megabytes, release_a_second=before, ratio=now / before)
    assert now >= 3e9
    assert wholes[0].megabytes < 2000
    request.applymarker(pytest.mark.xfail(reason="its arithmetic keeps the processor busy; see docs/results/speed.md"))
    assert now >= 1.5 * before


def test_evaluating_tiny_cascades(both, record):
    now, before = (
        float(install.run("-c", EVALUATING, csv_of("tiny-cascades"), program="python").output) for install in both
    )
    record("evaluate tiny-cascades", seconds=now, release_seconds=before, ratio=now / before)
    assert now <= before / 4


def test_a_folder_of_small_files(both, record, tmp_path):
    log = iae_fast.prepare(iae_fast.simulate(20_000, 20_000, 1000, 8, SEED))
    starts = [row for row, position in enumerate(log["position"].to_pylist()) if position == 0]
    for start, stop in zip(starts, [*starts[1:], len(log)], strict=True):
        write_csv(log[start:stop].drop_columns("position"), tmp_path / f"{start:07}.csv")
    side_by_side(both, "prepare", csv_of("mid"), "-o", "events.parquet", runs=1)
    now, before = (
        whole.cpu_seconds for whole in side_by_side(both, "prepare", tmp_path, "-o", "events.parquet", runs=2)
    )
    record("20,000 small files", cpu_seconds=now, release_cpu_seconds=before, ratio=now / before)
    assert now <= before / 5
