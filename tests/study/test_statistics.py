import numpy as np
import pytest

from iae_fast.evaluation.metrics import CascadeScores
from iae_fast.study.statistics import summarise


def cascade_scores(values, weight=None):
    return CascadeScores(
        np.arange(len(values)), np.ones(len(values), int) if weight is None else weight, {"map": values}
    )


def test_the_interval_is_as_wide_as_theory_says():
    values = np.random.default_rng(0).normal(0.5, 0.1, 400)
    row = summarise({"a": [cascade_scores(values)]}, "map", np.ones(400, bool), 0)["a"]
    reach = 1.96 * values.std() / 20
    assert (row["map_low"], row["map_high"]) == pytest.approx((row["map"] - reach, row["map"] + reach), abs=reach / 10)
    assert (row["map_p"], row["map_sd"], row["map_new"]) == (None, None, None)


def test_the_test_is_paired_and_two_sided():
    random = np.random.default_rng(1)
    best, noise = random.random(400), random.normal(0, 0.1, 400)
    # Behind by 1.96 standard errors of the difference.
    borderline = best + (noise - noise.mean()) - 1.96 * noise.std() / 20
    runs = {"steadily worse": best - 0.001, "best": best, "tied": best, "borderline": borderline}
    rows = summarise({name: [cascade_scores(values)] for name, values in runs.items()}, "map", np.ones(400, bool), 0)
    assert rows["steadily worse"]["map_high"] > rows["best"]["map"]
    assert rows["steadily worse"]["map_p"] < 0.001
    assert rows["borderline"]["map_p"] == pytest.approx(0.05, abs=0.02)
    assert (rows["best"]["map_p"], rows["tied"]["map_p"]) == (None, 1)


def test_seeds_are_averaged_and_sources_are_split_under_the_weights():
    weight = np.array([1, 3, 4])
    runs = [cascade_scores(np.array([0.0, 0.4, 1.0]), weight), cascade_scores(np.array([0.4, 0.8, 1.0]), weight)]
    row = summarise({"a": runs}, "map", np.array([True, True, False]), 0)["a"]
    assert [row[name] for name in ("map", "map_known", "map_new")] == pytest.approx([0.75, 0.5, 1])
    assert row["map_sd"] == pytest.approx(np.std([0.65, 0.85], ddof=1))
