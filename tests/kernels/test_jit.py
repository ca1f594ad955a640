"""The kernel cache, in a copy of the package."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import iae_kernels

PROGRAM = """
import logging, numpy as np
logging.basicConfig(level="INFO")
from iae_kernels.support.hashing import hash_runs
hashes = np.zeros(1, np.uint64)
hash_runs(np.ones(1, np.uint64), np.array([0]), np.array([1]), hashes)
print(hashes[0])
"""


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(
        Path(iae_kernels.__file__).parent, tmp_path / "iae_kernels", ignore=lambda *_: ["__pycache__"]
    )


def compiles(package):
    environment = os.environ | {"XDG_CACHE_HOME": str(package.parent / "cache"), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-B", "-c", PROGRAM]
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout == "10451216379200822465\n"  # SplitMix64's first output for seed 1
    return "Compiling" in done.stderr


def test_the_cache_is_reused_until_any_kernel_file_changes_or_it_is_damaged(package):
    assert compiles(package)
    assert not compiles(package)
    with (package / "support" / "simd.py").open("a") as file:
        file.write("# changed\n")
    assert compiles(package)
    of_an_older_release = pickle.dumps(numba.__version__) + b"ciae_kernels.gone\nSpaces\n."
    for content in (b"", of_an_older_release):
        for index in package.glob("__pycache__/*.nbi"):
            index.write_bytes(content)
        assert compiles(package)
        assert not compiles(package)


def test_older_code_is_not_run_when_a_kill_leaves_it_under_a_new_index(package):
    assert compiles(package)
    older = {path: path.read_bytes() for path in package.glob("__pycache__/*.nbc")}
    with (package / "support" / "simd.py").open("a") as file:
        file.write("# changed\n")
    assert compiles(package)
    for path, code in older.items():
        path.write_bytes(code)
    assert compiles(package)
    assert not compiles(package)


@pytest.mark.skipif(sys.platform != "linux", reason="sets the user's cache folder the Linux way")
def test_a_read_only_install_uses_the_users_cache_or_none(package):
    # A file in a folder's place stops root too.
    (package / "__pycache__").touch()
    assert compiles(package)
    assert not compiles(package)
    shutil.rmtree(package.parent / "cache")
    (package.parent / "cache").touch()
    assert compiles(package)
