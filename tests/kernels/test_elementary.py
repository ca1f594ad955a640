import numba
import numpy as np
import pytest

from iae_kernels.support.elementary import exp, log


@numba.njit
def exp_and_log(exponents, positives):
    return [exp(value) for value in exponents], [log(value) for value in positives]


def test_exp_and_log_agree_with_numpy_to_five_digits():
    exponents = np.linspace(-80, 80, 5001, dtype=np.float32)
    positives = np.geomspace(1e-35, 1e35, 5001, dtype=np.float32)
    powers, logarithms = exp_and_log(exponents, positives)
    assert powers == pytest.approx(np.exp(exponents.astype(float)), rel=1e-5, abs=0)
    assert logarithms == pytest.approx(np.log(positives.astype(float)), rel=1e-5, abs=1e-7)


def test_exp_stays_positive_and_finite():
    powers, _ = exp_and_log(np.array([-1e30, 1e30], np.float32), np.ones(1, np.float32))
    assert powers == pytest.approx(np.exp([-80, 80]), rel=1e-5, abs=0)
