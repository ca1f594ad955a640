"""Timing calls and whole processes."""

import json
import subprocess
import sys
import time
from typing import NamedTuple

# A child starts with its parent's peak memory, so a small process in between does the measuring.
_LAUNCHER = """
import json, resource, subprocess, sys, time
started = time.perf_counter()
try:
    done = subprocess.run(sys.argv[2:], capture_output=True, text=True, timeout=json.loads(sys.argv[1]))
except subprocess.TimeoutExpired:
    done = subprocess.CompletedProcess([], 0, None, "")
seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(json.dumps([done.returncode, done.stderr, seconds, usage.ru_utime + usage.ru_stime, megabytes, done.stdout]))
"""


class Process(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str | None
    """None if the process was stopped at its time limit."""


class ProcessError(Exception):
    pass


def process(*command, runs=1, most_seconds=None, **options):
    """The quickest of several runs."""
    results = []
    for _ in range(runs):
        launch = [sys.executable, "-c", _LAUNCHER, json.dumps(most_seconds), *map(str, command)]
        status, errors, *result = json.loads(subprocess.run(launch, capture_output=True, check=True, **options).stdout)
        if status:
            raise ProcessError(errors)
        results.append(Process(*result))
    return min(results)


def cli(*arguments, **options):
    return process(sys.executable, "-m", "iae_fast", *arguments, **options)


def in_turns(*calls, runs):
    """The least result of each call. They take turns, so that all meet the same load."""
    return [min(results) for results in zip(*([call() for call in calls] for _ in range(runs)), strict=True)]


def timed(call, runs=1):
    """The seconds of the quickest of several calls, and the last result."""
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - started)
    return min(seconds), result


def seconds_in_turns(*calls, runs):
    return in_turns(*(lambda call=call: timed(call)[0] for call in calls), runs=runs)


def once(benchmark, call):
    """Run a call under pytest-benchmark, so that its time joins the saved results."""
    return benchmark.pedantic(call, rounds=1, iterations=1)
