"""The five real logs whose cascades share a clock, and the protocol for size on them."""

import functools
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

import iae_fast
from iae_fast.core.cascades import Cascades
from iae_fast.read.log import read

FILES = {
    "twitter": "twitter/cascades.txt",
    "memetracker": "memetracker/cascade*.txt",
    "weibo-ced": "timed/weibo-ced.parquet",
    "german-urls": "timed/german-urls.parquet",
    "russian-retweets": "timed/russian-retweets.parquet",
}
AGE_HOURS, HORIZON_HOURS, FOLLOWED_HOURS = (0.5, 3, 12, 48), 24, 72
TRAINING_SHARE, MOST_TEST_CASCADES = 0.75, 1500


class TimedSet(NamedTuple):
    log: Cascades
    hour: float  # in the log's own unit

    def split(self):
        """The events before the cut, and the later cascades that the log follows for long enough."""
        cut = self.log.starts[int(TRAINING_SHARE * len(self.log))]
        followed = self.log.starts + FOLLOWED_HOURS * self.hour <= np.nanmax(self.log.time)
        later = np.flatnonzero((self.log.starts >= cut) & followed)
        chosen = np.unique(np.linspace(0, len(later) - 1, min(len(later), MOST_TEST_CASCADES)).astype(np.int64))
        return self.log.before(cut), self.log.take(later[chosen])

    def for_validation(self):
        """The training part alone, on which settings are chosen by the same protocol."""
        return self._replace(log=self.split()[0])


@functools.cache
def timed_set(name):
    paths = sorted(Path(os.environ["IAE_FAST_DATA"]).glob(FILES[name]))
    return TimedSet(read(paths, quiet=True).cascades, 1 if name == "memetracker" else 3600)


def whole_dataset(name):
    return read(pa.concat_tables(filter(None, iae_fast.dataset_tables(name)))).cascades
