"""Assembling the candidate features: one row for each user on a query's shortlist."""

import numpy as np

from iae_kernels.plus.columns import CANDIDATE_COLUMN, CANDIDATE_WIDTH, RATE_FLOOR
from iae_kernels.plus.features import activity, adjacency, cooccurrence, membership, own, proximity, user_stats
from iae_kernels.plus.index import IndexedQueries, LogIndex, evidence_event, evidence_users, other_own_cascades
from iae_kernels.plus.workspace import ABSENT, FeatureBuffers, Neighbours, Retrieved, Workspace, window
from iae_kernels.support.arrays import Float32s, Int32s, as_bool, as_int64
from iae_kernels.support.jit import helper, inline
from iae_kernels.support.prefetching import prefetch
from iae_kernels.support.simd import rough_log2

_RETRIEVAL_FLOOR = np.float32(RATE_FLOOR / 16)
_ROWS_AHEAD = 12  # finishing so many takes longer than a read from main memory


@helper
def fill_candidate_features(
    index: LogIndex, queries: IndexedQueries, query: int, workspace: Workspace, retrieved: Retrieved, rows: Float32s
) -> None:
    """Describe the first candidates, one in each row. Only they are summed for, which keeps this reading cheap."""
    neighbours, candidates, buffers = workspace.neighbours, workspace.candidates, workspace.buffers
    for row in range(len(rows)):
        for column in range(CANDIDATE_WIDTH):
            rows[row, column] = 0
        buffers.row_of[candidates.user[row]] = row
        prefetch(index.log.posting_offsets, candidates.user[row])

    adjacency.prepare(neighbours, retrieved.direct_neighbours, buffers)
    proximity.prepare(queries, query, neighbours, buffers)
    _mark_given_users(queries, query, buffers.row_of, as_bool(True))
    for neighbour in neighbours.read[: retrieved.neighbours_read]:
        members = _list_members(index, neighbours, neighbour, buffers)
        if neighbour < retrieved.direct_neighbours:
            _add_direct_neighbour(index, neighbours, neighbour, buffers, members, rows)
        else:
            for row in buffers.member_row[:members]:
                if row >= 0:
                    membership.add_two_hop(neighbours.two_hop_weight[neighbour], rows[row])
    _mark_given_users(queries, query, buffers.row_of, as_bool(False))
    if queries.space[query] >= 0:
        own.add_slots(index, queries.space[query], other_own_cascades(index, queries, query), buffers.row_of, rows)

    for row in range(len(rows)):
        user, next_user = candidates.user[row], candidates.user[min(row + _ROWS_AHEAD, len(rows) - 1)]
        activity.prefetch_postings(index.log, next_user)
        user_stats.prefetch_row(index, next_user)
        buffers.row_of[user] = ABSENT
        cooccurrence.finish(neighbours, rows, row)
        adjacency.finish(buffers, rows, row)
        proximity.finish(buffers, rows, row)
        membership.finish(rows[row])
        own.finish(rows[row])
        activity.fill(index.log, user, as_int64(queries.now[query]), as_int64(queries.visible[query]), rows[row])
        user_stats.fill(index, user, rows[row])
        rows[row, CANDIDATE_COLUMN.retrieval_score] = rough_log2(candidates.retrieval_score[row] + _RETRIEVAL_FLOOR)


@inline
def _mark_given_users(queries: IndexedQueries, query: int, row_of: Int32s, on: bool) -> None:
    for number in range(evidence_users(queries, query)):
        user = queries.user[evidence_event(queries, query, number)]
        if user >= 0:
            row_of[user] = proximity.given_mark(number) if on else ABSENT


@inline
def _list_members(index: LogIndex, neighbours: Neighbours, neighbour: int, buffers: FeatureBuffers) -> int:
    """List a neighbour's candidates and given users. Always writing spares a branch that could not be predicted."""
    low, high = window(index, neighbours, neighbour)
    members = 0
    for event in range(np.uint64(low), np.uint64(high)):
        row = buffers.row_of[np.uint32(index.log.user[event])]
        buffers.member_event[np.uint64(members)], buffers.member_row[np.uint64(members)] = event, row
        members += row != ABSENT
    return members


@inline
def _add_direct_neighbour(
    index: LogIndex, neighbours: Neighbours, neighbour: int, buffers: FeatureBuffers, members: int, rows: Float32s
) -> None:
    start, per_place = index.log.offsets[neighbours.cascade[neighbour]], np.float32(1 / neighbours.size[neighbour])
    for member in range(np.uint64(members)):
        row, place = buffers.member_row[member], np.float32(buffers.member_event[member] - start)
        if row >= 0:
            cooccurrence.add(neighbours, neighbour, rows, row)
            adjacency.add(buffers, neighbour, place, rows, row)
            membership.add(place * per_place, rows[np.uint32(row)])
    proximity.add_members(buffers, members, rows)
