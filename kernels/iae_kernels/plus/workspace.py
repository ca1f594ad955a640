"""One thread's scratch for answering queries. Kernels allocate nothing, and leave it ready for the next query."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.columns import ADJACENCY, ANCHORS, LATEST_HELD, PROXIMITY, WEIGHTINGS
from iae_kernels.plus.index import LogIndex
from iae_kernels.plus.limits import MAX_GIVEN, MAX_NEIGHBOURS, WINDOW, WINDOW_LEAD
from iae_kernels.plus.selection import BUCKETS
from iae_kernels.support.arrays import Bools, Float32s, Int32s, Int64s
from iae_kernels.support.jit import inline

ABSENT = -1


class Neighbours(NamedTuple):
    """The past cascades that bear on a query: first those that hold a given user, then those at two hops."""

    number_of: Int32s  # per past cascade; ABSENT between queries
    cascade: Int32s
    size: Int32s  # as far as it is visible
    anchors: Int32s  # ANCHORS each: the place of that given user in the cascade, or ABSENT
    overlap: Float32s  # with the given users, or with the users of the second hop
    weights: Float32s  # WEIGHTINGS each
    two_hop_weight: Float32s  # zero for one that holds a given user
    priority: Float32s  # what it adds to the retrieval score of each of its members
    cost: Int32s  # of reading it, roughly in events
    read: Int32s  # the numbers of those that fit the budget
    totals: Float32s  # per weighting
    scales: Float32s  # per weighting: what turns a sum of weights into a share
    popularity: Int32s  # per given user: how many other cascades hold them
    postings_read: Int32s  # per given user


class Candidates(NamedTuple):
    """The users whom retrieval reaches, the shortlist first."""

    user: Int32s
    retrieval_score: Float32s
    has_evidence: Bools  # whether anything but popularity and recency speaks for them
    sums: Float32s  # per user of the log; zero between queries
    histogram: Int64s  # zero between uses


class FeatureBuffers(NamedTuple):
    row_of: Int32s  # per user of the log; ABSENT between queries
    member_event: Int32s  # of one neighbour: the events whose users are candidates or given
    member_row: Int32s  # and their `row_of`
    adjacency_weights: Float32s  # per neighbour and adjacency feature
    adjacency_places: Float32s
    adjacency_scales: Float32s
    proximity_weights: Float32s  # per given user and proximity feature
    proximity_scales: Float32s


class Workspace(NamedTuple):
    neighbours: Neighbours
    candidates: Candidates
    buffers: FeatureBuffers


class Retrieved(NamedTuple):
    """How much of the workspace a query has filled."""

    direct_neighbours: int
    neighbours_read: int
    shortlist: int
    candidates: int
    work: int  # roughly in events read


def new_workspace(index: LogIndex) -> Workspace:
    """Lists have one spare place, so that kernels can write an item before they decide whether to count it."""
    cascades, users, most = len(index.log.start_clock), len(index.popularity_share), MAX_NEIGHBOURS + 1

    def floats(*shape: int) -> Float32s:
        return np.zeros(shape, np.float32)

    def integers(*shape: int) -> Int32s:
        return np.zeros(shape, np.int32)

    neighbours = Neighbours(
        number_of=np.full(cascades, ABSENT, np.int32),
        cascade=integers(most),
        size=integers(most),
        anchors=integers(most, ANCHORS),
        overlap=floats(most),
        weights=floats(most, WEIGHTINGS),
        two_hop_weight=floats(most),
        priority=floats(most),
        cost=integers(most),
        read=integers(most),
        totals=floats(WEIGHTINGS),
        scales=floats(WEIGHTINGS),
        popularity=integers(MAX_GIVEN),
        postings_read=integers(MAX_GIVEN),
    )
    candidates = Candidates(
        user=integers(users + 1),
        retrieval_score=floats(users + 1),
        has_evidence=np.zeros(users + 1, np.bool_),
        sums=floats(users),
        histogram=np.zeros(BUCKETS, np.int64),
    )
    buffers = FeatureBuffers(
        row_of=np.full(users, ABSENT, np.int32),
        member_event=integers(WINDOW + 1),
        member_row=integers(WINDOW + 1),
        adjacency_weights=floats(most, ADJACENCY.width),
        adjacency_places=floats(most, ADJACENCY.width),
        adjacency_scales=floats(ADJACENCY.width),
        proximity_weights=floats(MAX_GIVEN, PROXIMITY.width),
        proximity_scales=floats(PROXIMITY.width),
    )
    return Workspace(neighbours, candidates, buffers)


@inline
def window(index: LogIndex, neighbours: Neighbours, neighbour: int) -> tuple[int, int]:
    """The events of a neighbour that are read: all, or a stretch around the latest given user that it holds."""
    start = index.log.offsets[neighbours.cascade[neighbour]]
    held, stop = start + neighbours.anchors[neighbour, LATEST_HELD], start + neighbours.size[neighbour]
    low = max(start, min(held - WINDOW_LEAD, stop - WINDOW))
    return low, min(stop, low + WINDOW)
