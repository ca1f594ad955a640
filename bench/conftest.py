"""Benchmarks compare figures taken side by side in one run, and print them all at the end."""

import json
import os
from pathlib import Path

# Before NumPy loads: implicit asks for one BLAS thread, and these overrides would slow it down.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)

# An installed package starts from bytecode, and so should the checkout.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import pytest

from tests.conftest import real_data  # noqa: F401

FIGURES = Path(__file__).parents[1] / ".benchmarks" / "figures.json"
_recorded = {}


@pytest.fixture
def record():
    """Keep named figures for the closing summary and for `.benchmarks/figures.json`."""

    def keep(name, **figures):
        _recorded.setdefault(name, {}).update(figures)

    return keep


def pytest_terminal_summary(terminalreporter):
    if not _recorded:
        return
    terminalreporter.section("figures")
    for name, figures in _recorded.items():
        cells = (
            f"{key} {value:.4g}" if isinstance(value, float) else f"{key} {value}" for key, value in figures.items()
        )
        terminalreporter.line(f"{name}: {', '.join(cells)}")
    FIGURES.parent.mkdir(exist_ok=True)
    earlier = json.loads(FIGURES.read_text()) if FIGURES.exists() else {}
    FIGURES.write_text(json.dumps(earlier | _recorded, indent=1))
