"""Made-up cascades on a planted follower graph, for the demo, tests and benchmarks."""

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades, offsets_of
from iae_fast.core.units import SECONDS_PER_DAY
from iae_fast.errors import bad_argument
from iae_fast.runtime.arguments import number_between, whole_number
from iae_kernels.logs.spreading import spread

_FIRST_SECOND = 1_700_000_000
_COMMUNITY = 200
_FEWEST_USERS = 4
# Of log size: between sources, and between one source's cascades. Together they give Digg's spread of sizes.
_SOURCE_SPREAD, _CASCADE_SPREAD = 0.5, 0.65


def simulate(
    cascades: int = 2000, users: int = 5000, sources: int = 300, median_size: float = 12, seed: int = 0
) -> pa.Table:
    """Make up a log of `cascade`, `user` and `time`, in Unix seconds over 90 days.

    Messages spread over a planted follower graph, in which most follows stay within a community. Sizes are
    log-normal, and a few sources start many of the cascades. The same arguments give the same log.

    Args:
        cascades: The number of messages.
        users: The number of users who might share them.
        sources: The number of users who start at least one.
        median_size: The median number of users in a cascade.
        seed: The seed of every random choice.

    Example:
        >>> iae_fast.simulate(cascades=100, users=300, sources=10).column_names
        ['cascade', 'user', 'time']
    """
    cascades, users = whole_number("cascades", cascades, 1), whole_number("users", users, _FEWEST_USERS)
    sources, seed = whole_number("sources", sources, 1, min(cascades, users)), whole_number("seed", seed, 0)
    if number_between("median_size", median_size, 0, np.inf) < 1:
        raise bad_argument("median_size", "must be at least 1.")
    random = np.random.default_rng(seed)
    activity = 1 / np.arange(10, sources + 10) ** 1.2
    starter = np.append(np.arange(sources), random.choice(sources, cascades - sources, p=activity / activity.sum()))
    random.shuffle(starter)
    reach = median_size * random.lognormal(0, _SOURCE_SPREAD, sources)
    sizes = np.clip(reach[starter] * random.lognormal(0, _CASCADE_SPREAD, cascades), 2, users // 2).astype(np.int64)

    keenness = random.lognormal(0, 1.2, users)
    strangers = np.repeat(np.arange(users, dtype=np.int32), np.ceil(2 * keenness).astype(np.int64))
    source_user = random.choice(users, sources, replace=False)
    degree = np.minimum(2 + 4 * random.pareto(2, users), users).astype(np.int64)
    degree[source_user] += np.minimum(2 * reach, users).astype(np.int64)
    followed = np.repeat(np.arange(users), degree)
    nearby = (followed + random.normal(0, _COMMUNITY / 4 + degree[followed])).astype(np.int64) % users
    follower = np.where(random.random(len(followed)) < 0.6, nearby, random.choice(strangers, len(followed)))

    offsets = offsets_of(sizes)
    user = np.empty(offsets[-1], np.int32)
    user[offsets[:-1]] = source_user[starter]
    state = random.integers(0, 2**63, 1, np.uint64)
    spread(offsets_of(degree), follower.astype(np.int32), strangers, offsets, user, np.full(users, -1, np.int32), state)

    position = np.arange(len(user)) - np.repeat(offsets[:-1], sizes)
    elapsed = np.cumsum(1 + np.floor(random.exponential(2 * SECONDS_PER_DAY * position / np.repeat(sizes, sizes) ** 2)))
    starts = _FIRST_SECOND + np.sort(random.integers(0, 90 * SECONDS_PER_DAY, cascades))
    time = elapsed + np.repeat(starts - elapsed[offsets[:-1]], sizes)
    log = Cascades(_names("m", cascades), _names("u", users), offsets, user, position.astype(np.int32), time)
    return log.to_table().drop_columns("position")


def _names(prefix: str, count: int) -> pa.Array:
    return pa.array([f"{prefix}{number}" for number in range(count)])
