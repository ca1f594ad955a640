"""Indexing a log for retrieval, and placing queries on its timeline."""

import threading
from typing import NamedTuple

import numpy as np

from iae_fast.core.history import Popularity
from iae_fast.core.queries import moments_of
from iae_fast.methods.plus.parameters import SlotTable
from iae_fast.methods.plus.timeline import OrderedLog
from iae_kernels.plus.features.user_stats import TimedEvents, user_stats
from iae_kernels.plus.index import IndexedQueries, LogIndex
from iae_kernels.plus.workspace import Workspace, new_workspace
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float32s, Int64s


class LogPart(NamedTuple):
    sizes: Int64s
    """How many first events of each cascade it has, which may be none."""
    popularity: Popularity


class Index:
    def __init__(self, ordered: OrderedLog, slots: SlotTable, short_wait: float, part: LogPart | None = None) -> None:
        """With a `part`, the sums are over that alone."""
        self.ordered, history, log = ordered, ordered.history, ordered.history.log
        whole = Popularity(history.popularity, np.arange(history.users, dtype=np.int32))
        sizes, (self.popularity, by_popularity) = part or (log.sizes, whole)
        starts = log.offsets[:-1][sizes > 0]
        stops = starts + sizes[sizes > 0]
        timeline, sources, log_sizes = ordered.timeline, log.user[starts], np.log(stops - starts)
        events = TimedEvents(
            starts, stops, timeline.start_time[sizes > 0], log.user, log.position, log.time, timeline.clock, short_wait
        )
        self.arrays = LogIndex(
            log=timeline,
            summed_cascades=len(stops),
            by_popularity=by_popularity,
            user_stats=user_stats(events, history.users),
            popularity_share=(np.maximum(self.popularity, 1) / len(stops)).astype(np.float32),
            own_cascades=np.bincount(sources, minlength=history.users).astype(np.int32),
            own_log_size=np.bincount(sources, log_sizes, history.users).astype(np.float32),
            slot_offsets=slots.offsets,
            slot_user=slots.user,
            slot_values=slots.values,
            mean_size=float(np.mean(stops - starts)),
            mean_log_size=float(log_sizes.mean()),
            short_wait=short_wait,
        )
        shares = (self.popularity / self.popularity.sum()).astype(np.float32)
        self.mean_user_stats: Float32s = np.einsum("us,u->s", self.arrays.user_stats, shares)
        self._local = threading.local()

    def locate(self, queries: Queries) -> IndexedQueries:
        """A query may read the whole log, unless the log shows how the query's own cascade went on.

        It then reads the log as it stood, and not the source's space, which was trained on those later events.
        """
        log, given = self.ordered.history.log, queries.stop - queries.start
        time = queries.time if log.timed else np.full(len(queries.time), np.nan)
        moment = moments_of(queries._replace(time=time))
        now = self.ordered.visible_at(moment)
        # Only given events need a clock, and a search for each of the others would take longer than the queries do.
        edges = np.bincount(queries.start, minlength=len(time) + 1) - np.bincount(queries.stop, minlength=len(time) + 1)
        is_given, clock = np.cumsum(edges, out=edges)[:-1] > 0, np.zeros(len(time), np.int32)
        clock[is_given] = self.ordered.events_before(time[is_given], inclusive=True)
        goes_on = (queries.logged >= 0) & (log.sizes[queries.logged] > given)
        if not log.shares_a_clock:
            now = np.where(goes_on, log.offsets[queries.logged] + given, now).astype(np.int32)
        return IndexedQueries(
            queries.start,
            queries.stop,
            queries.user,
            time,
            clock=clock,
            moment=moment,
            now=now,
            visible=np.where(goes_on, now, np.int32(self.ordered.events)),
            staleness=moment - self.ordered.end if log.shares_a_clock else np.zeros(len(now)),
            logged=queries.logged,
            space=np.where(goes_on, np.int32(-1), queries.user[queries.start]),
        )

    def workspace(self) -> Workspace:
        """This thread's own."""
        if not hasattr(self._local, "workspace"):
            self._local.workspace = new_workspace(self.arrays)
        workspace: Workspace = self._local.workspace
        return workspace
