"""Spreading made-up messages over a follower graph."""

from iae_kernels.arrays import Ints, Longs, Words
from iae_kernels.chance import below
from iae_kernels.jit import inline, kernel


@inline
def _favouring_first(state: Words, size: int) -> int:
    return below(state, below(state, size) + 1)


@kernel
def spread(
    follower_offsets: Longs, follower: Ints, strangers: Ints, offsets: Longs, user: Ints, joined: Ints, state: Words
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
