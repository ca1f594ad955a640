"""Spreading made-up messages over a follower graph."""

from iae_kernels.support.arrays import Int32s, Int64s, UInt64s
from iae_kernels.support.jit import inline, kernel
from iae_kernels.support.rng import below


@inline
def _favouring_first(state: UInt64s, size: int) -> int:
    return below(state, below(state, size) + 1)


@kernel
def spread(
    follower_offsets: Int64s,
    follower: Int32s,
    strangers: Int32s,
    offsets: Int64s,
    user: Int32s,
    joined: Int32s,
    state: UInt64s,
) -> None:
    """Fill each cascade after its source. A user's first followers are the keenest. `joined` is scratch, all -1."""
    for cascade in range(len(offsets) - 1):
        first, size = offsets[cascade], offsets[cascade + 1] - offsets[cascade]
        joined[user[first]] = cascade
        for event in range(first + 1, first + size):
            while True:
                # The source's own followers come early; later the message is passed on, or found by chance.
                direct = _favouring_first(state, size) >= event - first
                sharer = user[first if direct else event - 1 - _favouring_first(state, event - first)]
                followers = follower_offsets[sharer + 1] - follower_offsets[sharer]
                adopter = follower[follower_offsets[sharer] + _favouring_first(state, followers)]
                if below(state, 5) == 0:
                    adopter = strangers[below(state, len(strangers))]
                if joined[adopter] != cascade:
                    break
            user[event], joined[adopter] = adopter, cascade
