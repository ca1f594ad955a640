"""A model's training log as plain arrays, and back again with every rule of `History` checked."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.core.reposts import NO_USER, Reposts
from iae_fast.core.text import text_buffers
from iae_fast.storage.checks import ANY_LENGTH, ArrayChecker, require
from iae_kernels.logs.checking import events_are_in_order

_LATEST_DATE = 2**63 / 1e6  # in seconds: dates are written as 64-bit microseconds


def log_arrays(log: Cascades) -> dict[str, NDArray[Any]]:
    arrays = {name: getattr(log, name) for name in ("offsets", "user", "position", "time")}
    for name in ("ids", "users"):
        arrays[f"{name}.bytes"], arrays[f"{name}.offsets"] = text_buffers(getattr(log, name))
    if log.reposts:
        arrays |= {f"reposts.{name}": getattr(log.reposts, name) for name in ("post", "cascade", "user")}
    return arrays


def checked_history(checker: ArrayChecker, dated: bool, numbered: bool) -> History:
    ids, users = checker.texts("ids"), checker.texts("users")
    offsets, popularity = checker.runs("offsets", "user", len(ids), len(users))
    events = (int(offsets[-1]),)
    log = Cascades(
        ids,
        users,
        offsets,
        checker.shaped("user", np.int32, events),
        checker.shaped("position", np.int32, events),
        checker.shaped("time", np.float64, events),
        dated,
        numbered,
        _checked_reposts(checker, ids, users) if checker.has("reposts.post") else None,
    )
    checker.finish()
    require(np.all(log.sizes > 0), "a cascade of its log has no source")
    require(len(log.user) > len(log), "its log has no adopter")
    by_popularity = popularity[-1] > 0 and np.all(popularity[:-1] >= popularity[1:])
    require(by_popularity, "the users of its log are not numbered by popularity")
    require(events_are_in_order(log.offsets, log.position, log.time), "the events of its log are out of order")
    _check_times(log)
    history = History(log, popularity)
    require(history.vocabulary.is_distinct(), "two users of its log have the same id")
    return history


def _checked_reposts(checker: ArrayChecker, ids: pa.Array, users: pa.Array) -> Reposts:
    post = checker.shaped("reposts.post", np.uint64, (ANY_LENGTH,))
    cascade = checker.numbers("reposts.cascade", np.int32, post.shape, 0, len(ids) - 1)
    user = checker.numbers("reposts.user", np.int32, post.shape, NO_USER, len(users) - 1)
    return Reposts(post, cascade, user, ids, users)


def _check_times(log: Cascades) -> None:
    unknown = np.count_nonzero(np.isnan(log.time))
    if unknown == len(log.time):
        return
    unknown_of_sources = np.count_nonzero(np.isnan(log.time[log.offsets[:-1]]))
    require(unknown == unknown_of_sources, "only some adopters in its log have a time")
    furthest = max(-np.fmin.reduce(log.time), np.fmax.reduce(log.time))
    require(furthest < (_LATEST_DATE if log.dated else np.inf), "a time in its log is out of range")
