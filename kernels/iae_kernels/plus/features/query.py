"""The query features: one row that describes a query as a whole."""

import numpy as np

from iae_kernels.plus.columns import LATEST_HELD, QUERY_COLUMN, WEIGHTING
from iae_kernels.plus.index import IndexedQueries, LogIndex, evidence_users, is_summed, other_own_cascades
from iae_kernels.plus.timeline import visible_cascades
from iae_kernels.plus.waits import log_wait
from iae_kernels.plus.workspace import Neighbours, Retrieved, Workspace
from iae_kernels.support.arrays import Float32s, as_int64
from iae_kernels.support.jit import helper, inline

_MASS_FLOOR, _TOTAL_FLOOR = 1e-6, 0.02


@helper
def fill_query_features(
    index: LogIndex, queries: IndexedQueries, query: int, workspace: Workspace, retrieved: Retrieved, row: Float32s
) -> None:
    _fill_given_users(queries, query, workspace.neighbours, row)
    _fill_timing(index, queries, query, row)
    _fill_own_cascades(index, queries, query, row)
    _fill_neighbour_sizes(index, workspace.neighbours, retrieved.direct_neighbours, row)
    _fill_amount_of_evidence(workspace, retrieved.shortlist, row)


@inline
def _fill_given_users(queries: IndexedQueries, query: int, neighbours: Neighbours, row: Float32s) -> None:
    given, read, unknown = queries.stop[query] - queries.start[query], evidence_users(queries, query), 0
    for number in range(read):
        unknown += neighbours.popularity[number] == 0
    row[QUERY_COLUMN.constant] = 1
    row[QUERY_COLUMN.given_users] = np.log(given)
    row[QUERY_COLUMN.source_alone] = given == 1
    row[QUERY_COLUMN.unknown_share] = unknown / read
    row[QUERY_COLUMN.source_popularity] = np.log1p(neighbours.popularity[0])
    row[QUERY_COLUMN.last_user_popularity] = np.log1p(neighbours.popularity[read - 1])


@inline
def _fill_timing(index: LogIndex, queries: IndexedQueries, query: int, row: Float32s) -> None:
    start, stop, time = queries.start[query], queries.stop[query], queries.time
    # A source may have no time, or a later one than its first adopter.
    began = time[min(start + 1, stop - 1)]
    began = time[start] if time[start] < began else began
    row[QUERY_COLUMN.untimed] = np.isnan(time[stop - 1])
    row[QUERY_COLUMN.last_wait] = log_wait(time[stop - 1] - time[max(stop - 2, start)], index.short_wait)
    row[QUERY_COLUMN.elapsed] = log_wait(time[stop - 1] - began, index.short_wait)
    row[QUERY_COLUMN.silence] = log_wait(queries.moment[query] - time[stop - 1], index.short_wait)
    row[QUERY_COLUMN.staleness] = log_wait(queries.staleness[query], index.short_wait)
    now, visible = as_int64(queries.now[query]), as_int64(queries.visible[query])
    cascades = max(visible_cascades(index.log, visible), 1)
    row[QUERY_COLUMN.after_log] = now >= visible and not np.isnan(time[stop - 1])
    row[QUERY_COLUMN.events_ahead] = (visible - now) / max(visible, 1)
    row[QUERY_COLUMN.starts_ahead] = np.sqrt(1 - visible_cascades(index.log, now) / cascades)


@inline
def _fill_own_cascades(index: LogIndex, queries: IndexedQueries, query: int, row: Float32s) -> None:
    """The mean is shrunk by one cascade of the log's usual size."""
    source, logged, own = queries.space[query], queries.logged[query], other_own_cascades(index, queries, query)
    own_sum = index.own_log_size[source] if source >= 0 else 0.0
    if is_summed(index, queries, query):
        own_sum -= np.log(index.log.offsets[logged + 1] - index.log.offsets[logged])
    row[QUERY_COLUMN.own_cascades] = np.log1p(own)
    row[QUERY_COLUMN.own_size] = (own_sum + index.mean_log_size) / (own + 1)


@inline
def _fill_neighbour_sizes(index: LogIndex, neighbours: Neighbours, direct: int, row: Float32s) -> None:
    joined, recent, rest, ended = 0.0, 0.0, 0.0, 0.0
    for neighbour in range(direct):
        weights, size = neighbours.weights[neighbour], neighbours.size[neighbour]
        from_held = size - neighbours.anchors[neighbour, LATEST_HELD]
        surplus = np.log(np.float32(size)) - index.mean_log_size
        joined += weights[WEIGHTING.with_source_early] * surplus
        recent += weights[WEIGHTING.with_source_short_decay] * surplus
        rest += weights[WEIGHTING.prefix_similarity] * (np.log(np.float32(from_held)) - index.mean_log_size)
        ended += weights[WEIGHTING.prefix_similarity] * (from_held == 1)
    row[QUERY_COLUMN.joined_size] = joined * neighbours.scales[WEIGHTING.with_source_early]
    row[QUERY_COLUMN.recent_size] = recent * neighbours.scales[WEIGHTING.with_source_short_decay]
    row[QUERY_COLUMN.similar_rest] = rest * neighbours.scales[WEIGHTING.prefix_similarity]
    row[QUERY_COLUMN.similar_ended] = ended * neighbours.scales[WEIGHTING.prefix_similarity]


@inline
def _fill_amount_of_evidence(workspace: Workspace, shortlist: int, row: Float32s) -> None:
    mass, totals = _MASS_FLOOR, workspace.neighbours.totals
    for candidate in range(shortlist):
        mass += workspace.candidates.retrieval_score[candidate]
    row[QUERY_COLUMN.shortlist_mass] = np.log(mass)
    row[QUERY_COLUMN.total_with_source_short_decay] = np.log(totals[WEIGHTING.with_source_short_decay] + _TOTAL_FLOOR)
    row[QUERY_COLUMN.total_with_source_long_decay] = np.log(totals[WEIGHTING.with_source_long_decay] + _TOTAL_FLOOR)
    row[QUERY_COLUMN.total_similarity] = np.log(totals[WEIGHTING.similarity] + _TOTAL_FLOOR)
    row[QUERY_COLUMN.total_prefix_similarity] = np.log(totals[WEIGHTING.prefix_similarity] + _TOTAL_FLOOR)
    row[QUERY_COLUMN.total_with_any_short_decay] = np.log(totals[WEIGHTING.with_any_short_decay] + _TOTAL_FLOOR)
