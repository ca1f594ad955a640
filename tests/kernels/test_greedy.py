import itertools
import math

import numpy as np
import pytest

from iae_kernels.decisions.greedy import Coverage, Spending, choose, gains_of

CANDIDATES, ITEMS = 8, 12


def random_case(seed, independent):
    random = np.random.default_rng(seed)
    shares = (random.random((CANDIDATES, ITEMS)) * (random.random((CANDIDATES, ITEMS)) < 0.4)).astype(np.float32)
    unshared, worth, (candidate, item) = random.random(CANDIDATES) / 4, random.random(ITEMS), np.nonzero(shares)
    offsets = np.searchsorted(candidate, np.arange(CANDIDATES + 1))

    def value(chosen):
        rows = shares[list(chosen)]
        covered = 1 - np.prod(1 - rows, axis=0) if independent else rows.max(axis=0, initial=0)
        return covered @ worth + unshared[list(chosen)].sum()

    return Coverage(offsets, item.astype(np.int32), shares[candidate, item], unshared, worth, independent), value


@pytest.mark.parametrize("independent", [True, False])
def test_lazy_choice_equals_the_plain_greedy_one(independent):
    for seed in range(40):
        coverage, value = random_case(seed, independent)
        cost, priority = np.random.default_rng(seed).random((2, CANDIDATES))
        chosen = []
        while fitting := [c for c in range(CANDIDATES) if c not in chosen and cost[[*chosen, c]].sum() <= 2]:
            chosen.append(max(fitting, key=lambda c: (value([*chosen, c]) - value(chosen)) * priority[c]))
        picks = choose(coverage, Spending(cost, priority, 2.0), CANDIDATES)
        assert picks.candidate.tolist() == chosen
        assert np.cumsum(picks.gain) == pytest.approx([value(chosen[: k + 1]) for k in range(len(chosen))], rel=1e-5)
        assert gains_of(coverage, np.insert(picks.candidate, 0, -1)).tolist() == [0, *picks.gain]


@pytest.mark.parametrize("independent", [True, False])
@pytest.mark.parametrize("top", [1, 3, 5])
def test_the_choice_is_as_near_to_exhaustive_search_as_theory_says(independent, top):
    ratios = []
    for seed in range(30):
        coverage, value = random_case(seed, independent)
        picks = choose(coverage, Spending(np.ones(CANDIDATES), np.ones(CANDIDATES), math.inf), top)
        ratios.append(value(picks.candidate) / max(map(value, itertools.combinations(range(CANDIDATES), top))))
    assert min(ratios) >= 1 - (1 - 1 / top) ** top
    assert np.mean(ratios) > 0.98
