"""A log and queries, as retrieval and the features read them."""

from typing import NamedTuple

from iae_kernels.plus.limits import MAX_GIVEN
from iae_kernels.plus.timeline import Timeline
from iae_kernels.support.arrays import Float32s, Float64s, Int32s, Int64s
from iae_kernels.support.jit import inline


class LogIndex(NamedTuple):
    """A timeline, and sums over its first `summed_cascades`. Only a fold has fewer of those than the timeline."""

    log: Timeline
    summed_cascades: int
    by_popularity: Int32s  # the users of those cascades
    # Per user.
    user_stats: Float32s
    popularity_share: Float32s  # of the cascades
    own_cascades: Int32s  # that they started
    own_log_size: Float32s  # summed over those
    slot_offsets: Int64s
    # Per slot.
    slot_user: Int32s
    slot_values: Float32s  # see iae_kernels.plus.silent
    # Of all those cascades.
    mean_size: float
    mean_log_size: float
    short_wait: float  # in the log's own unit of time


class IndexedQueries(NamedTuple):
    """`Queries`, placed on a timeline."""

    start: Int64s
    stop: Int64s
    # Per event.
    user: Int32s
    time: Float64s  # all NaN if the log has no times
    clock: Int32s  # how many logged events came no later
    # Per query.
    moment: Float64s  # now, as a time; NaN if the log has no times
    now: Int32s  # how many logged events came before it
    visible: Int32s  # how many logged events may be read
    staleness: Float64s  # the time from the end of those to now
    logged: Int32s
    space: Int32s  # the source whose own cascades and space may be read, or -1


@inline
def evidence_users(queries: IndexedQueries, query: int) -> int:
    """How many of a query's given users are read as evidence."""
    return int(min(queries.stop[query] - queries.start[query], MAX_GIVEN))


@inline
def evidence_event(queries: IndexedQueries, query: int, number: int) -> int:
    """The event of the query's source, for number 0, or of one of its latest adopters."""
    start, stop = queries.start[query], queries.stop[query]
    return int(start if number == 0 else max(start, stop - MAX_GIVEN) + number)


@inline
def is_summed(index: LogIndex, queries: IndexedQueries, query: int) -> bool:
    """Whether the query's own cascade is among those of its source that the index has summed."""
    return bool(queries.space[query] >= 0 and 0 <= queries.logged[query] < index.summed_cascades)


@inline
def other_own_cascades(index: LogIndex, queries: IndexedQueries, query: int) -> int:
    """How many cascades the query's source has started, apart from this one."""
    source = queries.space[query]
    return int(index.own_cascades[source] - is_summed(index, queries, query)) if source >= 0 else 0


@inline
def has_last_querys_evidence(queries: IndexedQueries, query: int) -> bool:
    """Whether both are about the same source alone, and read the log alike. Only their query features then differ."""
    last, event, last_event = max(query - 1, 0), queries.start[query], queries.start[max(query - 1, 0)]
    return bool(
        (query > 0)
        & (queries.stop[query] == event + 1)
        & (queries.stop[last] == last_event + 1)
        & (queries.user[event] == queries.user[last_event])
        & (queries.clock[event] == queries.clock[last_event])
        & (queries.now[query] == queries.now[last])
        & (queries.visible[query] == queries.visible[last])
        & (queries.logged[query] == queries.logged[last])
        & (queries.space[query] == queries.space[last])
    )
