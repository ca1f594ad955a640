"""The accounts that a decision may choose from, and what they cost."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.errors import bad_argument
from iae_fast.prediction.query import UserIds, listed_ids, report_unknown
from iae_fast.read.lists import costs_in, read_costs
from iae_fast.read.log import Frame
from iae_fast.read.memory import rows_of
from iae_kernels.decisions.greedy import Picks
from iae_kernels.support.arrays import Float64s, Int32s

type Candidates = UserIds | os.PathLike[str] | Mapping[Any, float] | Frame


class Known(NamedTuple):
    """In rising order, which is by popularity."""

    user: Int32s
    cost: Float64s


def known_users(history: History, parameter: str, given: Candidates, with_costs: bool = False) -> Known:
    """The others are reported and left out. Without `with_costs`, each costs 1."""
    if isinstance(given, Mapping):
        given = {"user": list(given), "cost": list(given.values())}
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        ids, costs = costs_in(rows_of(given), with_costs)
    elif not with_costs:
        ids, costs = listed_ids(parameter, cast(UserIds, given)), None
    elif isinstance(given, os.PathLike):
        ids, costs = read_costs(given)
    else:
        raise bad_argument("budget", "needs candidates that have costs.")
    numbers = history.vocabulary.numbers(ids)
    report_unknown(ids, numbers < 0, f"among the {parameter}")
    if not (numbers >= 0).any():
        raise bad_argument(parameter, "has no user that the model knows.")
    order = np.argsort(numbers)[np.sum(numbers < 0) :]
    return Known(numbers[order], np.ones(len(order)) if costs is None else costs[order])


def table_of_picks(history: History, picks: Picks) -> pa.Table:
    ranks, users = np.arange(1, len(picks.gain) + 1), history.log.users.take(picks.candidate)
    return pa.table({"rank": ranks, "user": users, "gain": picks.gain, "total": np.cumsum(picks.gain)})
