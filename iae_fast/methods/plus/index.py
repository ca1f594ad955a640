"""Indexing a log for retrieval, and placing queries on its timeline."""

import threading

import numpy as np

from iae_fast.core.cascades import spans
from iae_fast.core.queries import moments_of
from iae_fast.methods.plus.parameters import SlotTable
from iae_fast.methods.plus.timeline import OrderedLog
from iae_kernels.plus.features.user_stats import TimedEvents, user_stats
from iae_kernels.plus.index import IndexedQueries, LogIndex
from iae_kernels.plus.workspace import Workspace, new_workspace
from iae_kernels.ranks.heads import Queries
from iae_kernels.support.arrays import Float32s, Int64s


class Index:
    def __init__(self, ordered: OrderedLog, slots: SlotTable, short_wait: float, stops: Int64s | None = None) -> None:
        """With `stops`, only the log's first cascades are summed, each up to its stop."""
        self.ordered, history, log = ordered, ordered.history, ordered.history.log
        self.popularity, by_popularity = history.popularity, np.arange(history.users)
        starts = log.offsets[: len(log) if stops is None else len(stops)]
        if stops is None:
            stops = log.offsets[1:]
        else:
            later = spans(stops, log.offsets[1 : len(stops) + 1] - stops)[1]
            unsummed = np.append(log.user[later], log.user[log.offsets[len(stops)] :])
            self.popularity = history.popularity - np.bincount(unsummed, minlength=history.users)
            by_popularity = np.argsort(-self.popularity, kind="stable")[: np.count_nonzero(self.popularity)]
        timeline, sources, log_sizes = ordered.timeline, log.user[starts], np.log(stops - starts)
        events = TimedEvents(
            starts, stops, timeline.start_time, log.user, log.position, log.time, timeline.clock, short_wait
        )
        self.arrays = LogIndex(
            log=timeline,
            summed_cascades=len(stops),
            by_popularity=by_popularity.astype(np.int32),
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
        goes_on = (queries.logged >= 0) & (log.sizes[queries.logged] > given)
        if not log.shares_a_clock:
            now = np.where(goes_on, log.offsets[queries.logged] + given, now).astype(np.int32)
        return IndexedQueries(
            queries.start,
            queries.stop,
            queries.user,
            time,
            clock=self.ordered.clock.events_before(time, inclusive=True),
            moment=moment,
            now=now,
            visible=np.where(goes_on, now, np.int32(len(log.user))),
            staleness=moment - log.end if log.shares_a_clock else np.zeros(len(now)),
            logged=queries.logged,
            space=np.where(goes_on, np.int32(-1), queries.user[queries.start]),
        )

    def workspace(self) -> Workspace:
        """This thread's own."""
        if not hasattr(self._local, "workspace"):
            self._local.workspace = new_workspace(self.arrays)
        workspace: Workspace = self._local.workspace
        return workspace
