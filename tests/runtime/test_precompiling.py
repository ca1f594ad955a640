import subprocess
import sys
import time

import pytest

from iae_fast.runtime.precompiling import compiled_meanwhile
from iae_kernels.support import compiling

SIGNATURES_BEFORE_AND_AFTER = """
import iae_fast
from iae_fast.cli import late_kernels
from iae_kernels.plus.size import forecast, network
from iae_kernels.ranks.places import place_users

kernels = forecast.describe_queries, network.descend, forecast.forecast_queries, place_users
late_kernels.call_size_model()
late_kernels.call_scoring()
print([len(kernel.signatures) for kernel in kernels])
train, _, test = iae_fast.split_log(iae_fast.simulate(100, 200, 10))
iae_fast.fit(train).evaluate(test)
print([len(kernel.signatures) for kernel in kernels])
"""


def test_the_toy_log_compiles_kernels_for_the_types_that_a_real_run_has():
    done = subprocess.run(
        [sys.executable, "-c", SIGNATURES_BEFORE_AND_AFTER], capture_output=True, text=True, check=True
    )
    assert done.stdout == "[1, 1, 1, 1]\n" * 2


@pytest.mark.parametrize(("threads", "missing_kernels", "runs"), [(2, 0, 0), (1, 3, 0), (2, 3, 1)])
def test_one_process_runs_if_a_kernel_is_missing_and_a_core_is_free(threads, missing_kernels, runs, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    with compiled_meanwhile(["timeit", "-n", "1", "import time; time.sleep(60)"], threads):
        for _ in range(missing_kernels):
            with compiling.reported("retrieve"):
                time.sleep(0.01)
        assert [process.poll() for process in started] == [None] * runs
    assert all(process.returncode for process in started)
