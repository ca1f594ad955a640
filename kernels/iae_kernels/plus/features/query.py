"""The query features: one row that describes a query as a whole."""

import numpy as np

from iae_kernels.plus.columns import LATEST_HELD, QUERY_COLUMN, WEIGHTING
from iae_kernels.plus.index import IndexedQueries, LogIndex, cascade_size, count_below, popularity
from iae_kernels.plus.workspace import Neighbours, Retrieved, Workspace
from iae_kernels.support.arrays import Float32s, as_int64
from iae_kernels.support.jit import helper, inline

_LONGEST_WAIT = 1e30  # in short waits; it keeps absurd times finite
_LATEST_CASCADES, _LATEST_SHARE = 8, 1 / 25  # that `latest_size` covers: a least number, plus a share of the log
_MASS_FLOOR, _TOTAL_FLOOR = 1e-6, 0.02


@helper
def fill_query_features(
    index: LogIndex, queries: IndexedQueries, query: int, workspace: Workspace, retrieved: Retrieved, row: Float32s
) -> None:
    begun = count_below(index.start_clock, as_int64(0), len(index.start_clock), as_int64(queries.now[query]))
    _fill_given_users(index, queries, query, row)
    _fill_timing(index, queries, query, begun, row)
    _fill_past_sizes(index, queries.user[queries.start[query]], begun, row)
    _fill_neighbour_sizes(index, workspace.neighbours, retrieved.direct_neighbours, row)
    _fill_amount_of_evidence(workspace, retrieved.shortlist, row)


@inline
def _fill_given_users(index: LogIndex, queries: IndexedQueries, query: int, row: Float32s) -> None:
    start, stop = queries.start[query], queries.stop[query]
    source, unknown = queries.user[start], 0
    for event in range(start, stop):
        unknown += queries.user[event] < 0
    row[QUERY_COLUMN.constant] = 1
    row[QUERY_COLUMN.given_users] = np.log(stop - start)
    row[QUERY_COLUMN.source_alone] = stop - start == 1
    row[QUERY_COLUMN.unknown_share] = unknown / (stop - start)
    row[QUERY_COLUMN.own_cascades] = np.log1p(index.own_cascades[source] if source >= 0 else 0)
    row[QUERY_COLUMN.source_popularity] = np.log1p(popularity(index, source))
    row[QUERY_COLUMN.last_user_popularity] = np.log1p(popularity(index, queries.user[stop - 1]))


@inline
def _log_wait(index: LogIndex, since: float, until: float) -> float:
    """Zero if either time is unknown."""
    return float(np.log1p(min((until - since) / index.short_wait, _LONGEST_WAIT))) if until > since else 0.0


@inline
def _fill_timing(index: LogIndex, queries: IndexedQueries, query: int, begun: int, row: Float32s) -> None:
    start, stop, time = queries.start[query], queries.stop[query], queries.time
    # A source may have no time, or a later one than its first adopter.
    began = time[min(start + 1, stop - 1)]
    began = time[start] if time[start] < began else began
    row[QUERY_COLUMN.untimed] = np.isnan(time[stop - 1])
    row[QUERY_COLUMN.last_wait] = _log_wait(index, time[max(stop - 2, start)], time[stop - 1])
    row[QUERY_COLUMN.elapsed] = _log_wait(index, began, time[stop - 1])
    row[QUERY_COLUMN.events_ahead] = (len(index.user) - queries.now[query]) / len(index.user)
    row[QUERY_COLUMN.starts_ahead] = np.sqrt((len(index.start_clock) - begun) / len(index.start_clock))


@inline
def _fill_past_sizes(index: LogIndex, source: int, begun: int, row: Float32s) -> None:
    """Each mean is shrunk by one cascade of the log's usual size."""
    own, own_sum = (index.own_cascades[source], index.own_log_size[source]) if source >= 0 else (0, 0.0)
    row[QUERY_COLUMN.own_size] = (own_sum + index.mean_log_size) / (own + 1)
    latest = min(begun, _LATEST_CASCADES + int(_LATEST_SHARE * len(index.start_clock)))
    latest_sum = index.log_size_sums[begun] - index.log_size_sums[begun - latest]
    row[QUERY_COLUMN.latest_size] = (latest_sum + index.mean_log_size) / (latest + 1)


@inline
def _fill_neighbour_sizes(index: LogIndex, neighbours: Neighbours, direct: int, row: Float32s) -> None:
    joined, recent, rest, ended = 0.0, 0.0, 0.0, 0.0
    for neighbour in range(direct):
        weights, size = neighbours.weights[neighbour], cascade_size(index, neighbours.cascade[neighbour])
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
