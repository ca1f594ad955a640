"""Joining more events to cascades that have already been read."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.core.reposts import reposts_among
from iae_fast.core.vocabulary import Vocabulary
from iae_fast.read.arrange import arrange
from iae_fast.read.events import Authors, Events, Ids
from iae_fast.read.options import DEFAULTS
from iae_fast.read.posts import with_original_cascades
from iae_fast.read.summary import Summary
from iae_kernels.support.arrays import Bools, Float64s, Int32s

_NOBODY = pa.array([], pa.string())


def join(old: Cascades, new: Cascades, joins: Int32s, excluded: pa.Array = _NOBODY) -> tuple[Cascades, Summary]:
    """As if both had been read together. `joins` has the old cascade that each new one continues, or -1.

    A source that merely came first is an event like any other, so a part that lacks the true source does no harm.
    """
    cascade, ids = _united(joins, old.ids, new.ids)
    user, users = _united(Vocabulary(old.users).numbers(new.users), old.users, new.users)
    keys = [old.time, new.time]
    if not old.timed:
        # Without times, the new adopters follow the old ones.
        keys = [old.position.astype(np.float64), new.position.astype(np.float64) + len(old.user)]
    rows, authors = [], []
    for part, numbers, codes, key in zip(
        (old, new), (np.arange(len(old), dtype=np.int32), cascade), (old.user, user[new.user]), keys, strict=True
    ):
        named = _has_named_source(part)
        first = part.offsets[:-1][named]
        authors.append((numbers[named], codes[first], part.time[first]))
        columns = np.repeat(numbers, part.sizes), codes, key
        rows.append([np.delete(column, first) for column in columns] if len(first) else columns)
    of_row, user_of_row, key_of_row = map(np.concatenate, zip(*rows, strict=True))
    of_author, author, author_time = map(np.concatenate, zip(*authors, strict=True))
    time: Float64s | None = key_of_row if old.timed else None
    named_sources = Authors(of_author, Ids(author, users), author_time, np.ones(len(author), np.bool_))
    events = Events(
        "The new events", Ids(of_row, ids), Ids(user_of_row, users), time, key_of_row, named_sources, old.dated
    )
    events.reposts = reposts_among([old.reposts, new.reposts], ids, users)
    joined, summary = arrange(with_original_cascades(events), DEFAULTS, excluded)
    return replace(joined, numbered=old.numbered), summary


def _united(among_old: Int32s, old: pa.Array, new: pa.Array) -> tuple[Int32s, pa.Array]:
    """Each new name's number in a list of the old names and then the unmatched ones, and that list."""
    unmatched, numbers = np.flatnonzero(among_old < 0), among_old.copy()
    numbers[unmatched] = len(old) + np.arange(len(unmatched))
    return numbers, pa.concat_arrays([old, new.take(unmatched)])


def _has_named_source(log: Cascades) -> Bools:
    """A source that has no time, or a later one than an adopter, can only have been named as the author."""
    named: Bools = log.timed & ~(log.time[log.offsets[:-1]] == log.starts)
    return named
