"""A model's log with a batch of new events added, and without whatever is to be forgotten."""

import logging
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.cascades import Cascades
from iae_fast.core.history import History
from iae_fast.core.matching import find_unnamed
from iae_fast.core.units import in_units_of
from iae_fast.core.vocabulary import Vocabulary
from iae_fast.core.wording import count
from iae_fast.data.join import join
from iae_fast.errors import InputError
from iae_fast.read.log import Log, excluded_users, read
from iae_fast.read.options import ReadOptions, read_option
from iae_kernels.support.arrays import Int32s

logger = logging.getLogger(__name__)

_UNNAMED = "unnamed:"


def updated_log(history: History, batch: Log | None, keep: float | None, options: ReadOptions) -> Cascades:
    """`keep` drops the cascades whose last event is longer than that before the end."""
    old, excluded = history.log, excluded_users(options)
    new, joins = old.take(np.arange(0)), np.empty(0, np.int32)
    if batch is not None:
        # Users are excluded after joining: only then is it known who started a cascade that the batch continues.
        reading = replace(options, exclude_users=(), ignore_times=options.ignore_times or not old.timed)
        new, summary = read(batch, reading, need_adopters=False, may_be_empty=True)
        _check_clock(old, new)
        new = in_units_of(old, new)
        if new.numbered or (not new.reposts and summary.named_sources == len(new) and _counts_from_one(new.ids)):
            joins = find_unnamed(history, new)
            new = replace(new, ids=_next_ids(old, joins))
        else:
            if old.numbered and len(new):
                old = replace(old, ids=pc.binary_join_element_wise(_UNNAMED, old.ids, ""), numbered=False)
            joins = Vocabulary(old.ids).numbers(new.ids)
    log, summary = join(old, new, joins, excluded)
    added = len(log.user) + summary.excluded - len(old.user)
    begun = int(np.sum(Vocabulary(new.ids.filter(joins < 0)).numbers(log.ids) >= 0))
    notes = [f"Added {count(added, 'event')} and {count(begun, 'cascade')}."] * (batch is not None)
    if len(excluded):
        notes.append(f"Erased {count(summary.excluded, 'event')} of excluded users or their cascades.")
    if keep is not None:
        kept = np.flatnonzero(~(log.last_times < log.end - keep))
        notes.append(f"Dropped {count(len(log) - len(kept), 'old cascade')}.")
        log = log.take(kept)
    logger.info(" ".join(notes) or "The log is unchanged.")
    return log


def _check_clock(old: Cascades, new: Cascades) -> None:
    if old.timed and len(new) and not new.timed:
        raise InputError(
            "The model's log has times and the new events have none, so they cannot be put in one order. "
            f"Name their times with {read_option('time_column')}."
        )


def _counts_from_one(ids: pa.Array) -> bool:
    """As do the ids that `prepare` writes for cascades that had none."""
    return bool(pc.all(pc.is_in(ids, pa.array(np.arange(1, len(ids) + 1)).cast(pa.string()))).as_py())


def _next_ids(old: Cascades, joins: Int32s) -> pa.Array:
    """Ids for new cascades that have none of their own, which go on from the last one that was made up."""
    prefix = "" if old.numbered else _UNNAMED
    taken = pc.struct_field(pc.extract_regex(old.ids, rf"^{prefix}(?P<number>\d{{1,18}})$"), "number")
    numbers = (pc.max(taken.cast(pa.int64())).as_py() or 0) + np.cumsum(joins < 0)
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")
