"""Run the paper's study on the public data sets, and write docs/results/study.md.

python -m bench.study                    what is not yet in .benchmarks/study, then the page
python -m bench.study --again iae-plus   also these once more: methods, `quick`, `sweeps` or `untuned`
"""

import argparse
import json
import os
import platform
import time
from pathlib import Path

import numpy as np
import pyarrow as pa

from bench.study_page import write_page
from iae_fast import Parts, compare, sweep
from iae_fast.data.datasets import graph_path
from iae_fast.evaluation.metrics import CascadeScores
from iae_fast.methods import METHODS, NEURAL, QUICK
from iae_fast.runtime.files import replacing
from iae_fast.study.comparison import MethodResult
from iae_fast.study.sweeps import PAPER_SWEEPS, Sweep

ROOT = Path(__file__).parents[1]
CACHE = ROOT / ".benchmarks" / "study"
FULL_SETS = ("twitter-569", "twitter", "douban")
SETS = (*FULL_SETS, "memes", "android", "christianity", "memetracker")
SEEDS, NEURAL_SEEDS = 3, 1


def cached(name, again, compute):
    """`compute` returns plain values and named arrays."""
    path = CACHE / f"{name}.npz"
    if again or not path.exists():
        started = time.perf_counter()
        values, arrays = compute()
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, values=json.dumps(values), **arrays)
        print(f"{name}: {time.perf_counter() - started:.0f} s", flush=True)
    with np.load(path) as stored:
        return json.loads(stored["values"].item()), dict(stored)


def result(name, again, parts, method, **request):
    def compute():
        compared = compare(parts, [method], seeds=NEURAL_SEEDS if method in NEURAL else SEEDS, **request)
        cascade_scores, details, trials = compared.by_method[method]
        arrays = {}
        for task, runs in cascade_scores.items():
            arrays[f"{task}.cascades"] = np.array([runs[0].cascade, runs[0].weight])
            arrays[task] = np.array([list(run.metrics.values()) for run in runs])
        metrics = {task: list(runs[0].metrics) for task, runs in cascade_scores.items()}
        return [metrics, details | {"threads": compared.threads}, trials], arrays

    (metrics, details, trials), arrays = cached(name, again, compute)
    cascade_scores = {
        task: [CascadeScores(*arrays[f"{task}.cascades"], dict(zip(names, run, strict=True))) for run in arrays[task]]
        for task, names in metrics.items()
    }
    return MethodResult(cascade_scores, details, trials)


def swept(name, again, parts, setting):
    def compute():
        found = sweep(parts, setting, seeds=1 if setting == "epochs" else SEEDS)
        assert not found.failures, found.failures
        return found.results.to_pylist(), {}

    return Sweep(setting, "map", pa.Table.from_pylist(cached(name, again, compute)[0]), {})


def study_set(name, again, neural_threads):
    """The tuned comparison, `iae` and `iae-full` at their defaults, and the sweeps."""
    parts = Parts.of_dataset(name, graph=graph_path(name) if name in FULL_SETS else None)
    tuned, untuned = compare(parts, []), compare(parts, [], tasks=["audience"])
    for method in METHODS if name in FULL_SETS else QUICK:
        threads = neural_threads if method in NEURAL else None
        tuned.by_method[method] = result(f"{name}.{method}", method in again, parts, method, threads=threads)
    for method in ("iae", "iae-full"):
        key, stale = f"{name}.{method}.untuned", bool({method, "untuned"} & again)
        untuned.by_method[method] = result(key, stale, parts, method, tasks=["audience"], tuned=False)
    sweeps = {
        setting: swept(f"{name}.{setting}", bool({"sweeps", *methods} & again), parts, setting)
        for setting, (_, methods) in (PAPER_SWEEPS.items() if name in FULL_SETS else ())
    }
    return tuned, untuned, sweeps


def machine():
    cpus = Path("/proc/cpuinfo")
    names = [line for line in cpus.read_text().splitlines() if line.startswith("model name")] if cpus.exists() else []
    return f"{os.cpu_count()} cores of {names[0].split(':')[1].strip() if names else platform.machine()}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--again", nargs="+", default=[], choices=[*METHODS, "quick", "sweeps", "untuned"])
    parser.add_argument("--neural-threads", type=int, help="default: every core")
    arguments = parser.parse_args()
    again = {*arguments.again, *(QUICK if "quick" in arguments.again else ())}
    CACHE.mkdir(parents=True, exist_ok=True)
    write_page(
        ROOT / "docs" / "results", {name: study_set(name, again, arguments.neural_threads) for name in SETS}, machine()
    )


if __name__ == "__main__":
    main()
