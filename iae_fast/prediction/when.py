"""When a question is asked, and how far ahead it looks."""

import logging
from typing import NamedTuple

import numpy as np

from iae_fast.core.cascades import Cascades
from iae_fast.core.durations import Duration, parse_duration, require_times
from iae_fast.core.moments import describe_moment
from iae_fast.core.wording import count
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.read.options import Moment, read_option
from iae_kernels.support.arrays import Float64s

LAST_EVENT = "last-event"

logger = logging.getLogger(__name__)


class When(NamedTuple):
    """On the scale of the model's log. With none of the first three, now is the latest time that the query shows."""

    at: float | None
    at_last_event: bool
    age: float | None
    horizon: float

    def of_new_messages(self, log: Cascades) -> float:
        """The moment of a query that has no times. NaN if the log's cascades share no clock."""
        if self.age is not None:
            raise bad_argument("age", f"needs {argument('cascades')} that have times.")
        return (log.end if self.at is None else self.at) if log.shares_a_clock else np.nan

    def of_cascades(self, log: Cascades, cascades: Cascades, latest: float) -> Float64s:
        """Each cascade's moment, or NaN for its last event. `latest` is the time up to which they were followed."""
        if not (log.timed and cascades.timed):
            return np.full(len(cascades), self.of_new_messages(log))
        shares_a_clock = log.shares_a_clock and cascades.shares_a_clock
        if self.age is not None:
            moments: Float64s = cascades.starts + self.age
            if shares_a_clock and (young := int(np.sum(moments > max(latest, log.end)))):
                logger.info(
                    f"The query ends before {count(young, 'cascade')} reached that age. The rest counts as silence."
                )
            return moments
        if self.at is not None and not shares_a_clock:
            raise _no_shared_clock("at")
        if self.at_last_event or not shares_a_clock:
            return np.full(len(cascades), np.nan)
        return np.full(len(cascades), latest if self.at is None else self.at)


def parse_when(
    log: Cascades, at: Moment | None, age: Duration | None, within: Duration | None, day_first: bool | None
) -> When:
    if at is not None and age is not None:
        raise InputError(f"Give {argument('at')} or {argument('age')}, not both: each of them says when now is.")
    at_last_event = isinstance(at, str) and at.strip().lower().replace("_", "-") == LAST_EVENT
    if at is not None:
        require_times("at", log)
    return When(
        None if at is None or at_last_event else _parse_at(log, at, day_first),
        at_last_event,
        None if age is None else parse_duration("age", age, log, may_be_zero=True),
        np.inf if within is None else parse_duration("within", within, log),
    )


def require_shared_clock(name: str, log: Cascades) -> None:
    require_times(name, log)
    if not log.shares_a_clock:
        raise _no_shared_clock(name)


def _no_shared_clock(name: str) -> InputError:
    return bad_argument(
        name, f"needs cascades that share a clock, and each of these counts from its own zero. Try {argument('age')}."
    )


def _parse_at(log: Cascades, at: Moment, day_first: bool | None) -> float:
    # Imported late: a query without this argument is answered sooner without the readers.
    from iae_fast.read.times import Times, parse_moment

    require_shared_clock("at", log)
    moment = parse_moment(at, argument("at"), Times(log.starts, log.dated), day_first)
    if moment < log.end:
        raise bad_argument(
            "at",
            f"{at} is before the end of the model's log, {describe_moment(log.end, log.dated)}, so the model has seen "
            f"what came next. To ask as of then, train a model with fit {read_option('until', at)}.",
        )
    return moment
