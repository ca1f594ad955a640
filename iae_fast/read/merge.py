"""The events of several files as those of one log."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from iae_fast.core.reposts import reposts_among
from iae_fast.errors import InputError
from iae_fast.read.events import Authors, Events, Ids
from iae_fast.read.ids import unite
from iae_fast.read.options import read_option
from iae_fast.read.posts import with_original_cascades


def merge(parts: Sequence[Events]) -> Events:
    """Join the parts, with users and authors coded by one list of names."""
    model, names = _check_alike(parts), _cascade_names(parts)
    cascades, author_cascades = _join_ids(
        list(map(Ids, (part.cascade.codes for part in parts), names, strict=True)),
        list(map(Ids, (part.authors.cascade for part in parts), names, strict=True)),
    )
    users, authors = _join_ids([part.user for part in parts], [part.authors.user for part in parts])
    author_times = _join(part.authors.time for part in parts)
    reposts = [part.reposts for part in parts]
    merged = Events(
        parts[0].origin if len(parts) == 1 else f"{sum(len(part.files) or 1 for part in parts):,} files",
        cascades,
        users,
        None if model.time is None else _join(part.time for part in parts),
        None if model.position is None else _join(part.position for part in parts),
        Authors(author_cascades.codes, authors, author_times, _join(part.authors.is_record for part in parts)),
        model.dated,
        made_up_ids=all(part.made_up_ids for part in parts),
        ordered_by_ids=model.ordered_by_ids,
        reposts=reposts[0] if len(parts) == 1 else reposts_among(reposts, cascades.names, users.names),
        records=sum(part.records for part in parts),
        unused_columns=tuple(dict.fromkeys(name for part in parts for name in part.unused_columns)),
        dropped=sum((part.dropped for part in parts), Counter()),
        untimed_row=next(filter(None, (part.untimed_row for part in parts)), ""),
        how="; ".join(dict.fromkeys(part.how for part in parts if part.how)),
    )
    return with_original_cascades(merged)


def _check_alike(parts: Sequence[Events]) -> Events:
    """Refuse files whose events cannot be put in one order. Returns one that stands for all."""
    kinds = {_ordered_by(part): part for part in parts if len(part.user.codes) or not np.isnan(part.authors.time).all()}
    if len(kinds) > 1:
        (one, first), (other, second) = list(kinds.items())[:2]
        raise InputError(
            f"{first.origin} has {one} but {second.origin} has {other}, so their events cannot be put in one order. "
            f"Convert one of them, or order by rows with {read_option('ignore_times', True)}."
        )
    return next(iter(kinds.values()), max(parts, key=lambda part: len(part.authors.cascade)))


def _ordered_by(part: Events) -> str:
    if part.time is not None:
        return "dates" if part.dated else "numbers for times"
    return "no times" if part.position is None else "only ids for an order" if part.ordered_by_ids else "positions"


def _cascade_names(parts: Sequence[Events]) -> list[pa.Array]:
    """Made-up ids get their file's name in front if any of them would otherwise meet another file's."""
    names = [part.cascade.names for part in parts]
    if len(parts) == 1 or not any(part.made_up_ids for part in parts):
        return names
    every = pa.chunked_array(names)
    if len(every.unique()) == len(every):
        return names
    return [
        pc.binary_join_element_wise(pa.array(part.files) if part.files else part.origin, ids, ":")
        if part.made_up_ids
        else ids
        for part, ids in zip(parts, names, strict=True)
    ]


def _join_ids(*columns: list[Ids]) -> list[Ids]:
    """Each column's parts end to end, all coded by one list of names."""
    united = iter(unite([part for column in columns for part in column]))
    parts = [list(islice(united, len(column))) for column in columns]
    return [Ids(_join(part.codes for part in column), column[0].names) for column in parts]


def _join(arrays: Iterable[NDArray[Any] | None]) -> NDArray[Any]:
    present = [array for array in arrays if array is not None]
    return present[0] if len(present) == 1 else np.concatenate(present)
