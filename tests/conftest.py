import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture
def real_data(monkeypatch):
    """The folder of public data sets, which named data sets are then read from."""
    folder = SHARED / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    monkeypatch.setenv("IAE_FAST_DATA", str(folder))
    return folder


@pytest.fixture
def cli(tmp_path):
    """Run `iae-fast` as a process in a scratch folder, and check its exit status."""

    def run(*arguments, ok=True, **options):
        command = [sys.executable, "-m", "iae_fast", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert (done.returncode == 0) == ok, done.stderr
        return done

    return run
