"""Does the paper's distance say how soon a user comes, if its margins are real delays? python -m bench.delay_margins

Each variant replaces the default's spaces, in the folds as well, by spaces that are trained in another way.
"""

from contextlib import ExitStack
from unittest.mock import patch

import numpy as np

import iae_fast
from bench.tables import geometric, print_table
from bench.timed_sets import HORIZON_HOURS, timed_set
from iae_fast.core.cascades import spans
from iae_fast.data.split import split_cascades
from iae_fast.methods.iae.solvers import Recipe, solve
from iae_fast.methods.plus import spaces as plus_spaces
from iae_kernels.iae.radial import longest_strand

SETS = ("twitter", "memetracker", "german-urls", "russian-retweets")
SEEDS, EPOCHS, RATE, TILE_SIDE = (0, 1), 10, 0.01, 1024
HORIZONS_HOURS = (1, HORIZON_HOURS / 4)
SPACES_OF = plus_spaces.spaces_of


def with_delay_margins(minute):
    """A margin is a difference of levels, so it becomes log2((1 + later delay) / (1 + earlier delay))."""

    def spaces_of(history, *arguments):
        found, log = SPACES_OF(history, *arguments), history.log
        adopters = np.diff(found.spaces.event_offsets)
        delay = log.time[spans(log.offsets[found.cascades] + 1, adopters)[1]] - np.repeat(
            log.starts[found.cascades], adopters
        )
        return found._replace(spaces=found.spaces._replace(level=np.log2(2 + delay / minute).astype(np.float32)))

    return spaces_of


def on_dominant_triples(solver, spaces, *_):
    if len(spaces.seed):
        recipe = Recipe(None, EPOCHS, RATE, True, None, min(TILE_SIDE, longest_strand(RATE)))
        solver.log_distance[:] = solve(spaces, recipe, 1, np.zeros(1, np.bool_), np.zeros(1)).log_distance
    return 0


def scores(data, delays, dominant):
    train, _, valid = split_cascades(data.log)
    with ExitStack() as stack:
        if delays:
            stack.enter_context(patch.object(plus_spaces, "spaces_of", with_delay_margins(data.hour / 60)))
        if dominant:
            stack.enter_context(patch.object(plus_spaces, "train_with_silent_users", on_dominant_triples))
        for seed in SEEDS:
            order = iae_fast.fit(train, seed=seed).evaluate(valid, "order", baselines=False).summary()["order"]
            replays = (iae_fast.backtest(data.log, within=hours * data.hour, seed=seed) for hours in HORIZONS_HOURS)
            yield order, *(replay.scores["map"][0].as_py() for replay in replays)


if __name__ == "__main__":
    rows = []
    for dominant in (False, True):
        for delays in (False, True):
            by_set = [
                np.mean(list(scores(timed_set(name).for_validation(), delays, dominant)), axis=0) for name in SETS
            ]
            labels = "dominant" if dominant else "sampled, with silent users", "delays" if delays else "positions"
            rows.append([*labels, *(f"{geometric(column):.4f}" for column in np.transpose(by_set))])
    print_table(["triples", "margins", "order", *(f"live MAP within {hours:g}h" for hours in HORIZONS_HOURS)], rows)
