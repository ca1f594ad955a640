import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def real_data():
    """The folder of public data sets, laid out as `NAME/FILE`."""
    if not os.environ.get("IAE_FAST_DATA"):
        pytest.skip("needs the public data sets in the folder IAE_FAST_DATA")
    return Path(os.environ["IAE_FAST_DATA"])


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
