"""Start-up, in fresh installs with no extras outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.timing import once, process

CHECKOUT = Path(__file__).parents[1]


def install(folder, source):
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    pip = [folder / "env/bin/pip", "-q"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", folder, CHECKOUT], check=True)
    subprocess.run(
        [*pip, "install", *(folder.glob("*.whl") if source == "wheel" else [f"git+{CHECKOUT.as_uri()}"])], check=True
    )
    return folder / "env/bin/iae-fast"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_start_up(source, real_data, benchmark, record, tmp_path):
    command = install(tmp_path, source)
    place = {"cwd": tmp_path, "env": os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}}
    if source == "git":
        # A file in the cache folder's place makes the install read-only, for root too.
        (cache,) = tmp_path.glob("env/lib/*/site-packages/iae_kernels/__pycache__")
        shutil.rmtree(cache)
        cache.touch()
    first = once(benchmark, lambda: process(command, "demo", **place))
    process(command, "fit", "--dataset", "twitter", "-o", "model", **place)
    figures = {
        "first_demo": first.seconds,
        "warm_demo": process(command, "demo", **place).seconds,
        "help": process(command, "--help", runs=7, **place).seconds,
        "rank": process(command, "rank", "model", "--source", "132080740", runs=7, **place).seconds,
    }
    record(f"start-up {source}", **figures)
    assert "made up" in first.output
    assert figures["first_demo"] < 20
    assert figures["help"] < 0.2
    assert figures["rank"] < 0.7
