"""A table of posts: each row has an id of its own and, if it is a repost, the id of what it reposts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.wording import quote
from iae_fast.errors import InputError
from iae_fast.read.events import Authors, Events, Ids, Reposts, marks
from iae_fast.read.ids import NONE, distinct, encode_ids, id_texts, recode, without
from iae_kernels.support.arrays import Bools, Int32s

_NUMBERS_FOR_NONE = ("0", "-1")
_SAMPLED_ROWS = 10_000


class Posts(NamedTuple):
    cascade: Ids
    """What each row reposts or, for an original, its own id."""
    is_original: Bools
    reposts: Reposts


def without_none(ids: Ids, real_ids: pa.Array) -> Ids:
    """In a column that refers to `real_ids`. A 0 or a -1 means none, unless it is one of them."""
    numbers = [text for text in _NUMBERS_FOR_NONE if _holds(ids.names, text) and not _holds(real_ids, text)]
    return without(ids, [*NONE, *numbers])


def _holds(texts: pa.Array, text: str) -> bool:
    return bool(pc.index(texts, text).as_py() >= 0)


def link_posts(post: pa.Array, parent: Ids) -> Posts:
    """A post that names itself is an original too."""
    parent = without_none(parent, post)
    own = codes_among(post, parent.names)
    is_original = (parent.codes < 0) | (parent.codes == own)
    cascade, unshared = np.where(is_original, own, parent.codes), np.flatnonzero(is_original & (own < 0))
    lone = without(encode_ids(post.take(unshared)), NONE)
    cascade[unshared] = np.where(lone.codes < 0, -1, len(parent.names) + lone.codes)
    # Cascades without times keep the order in which they first appear.
    cascade, first_seen = distinct(pa.array(cascade, mask=cascade < 0))
    recoding = np.full(len(parent.names) + len(lone.names), -1, np.int32)
    recoding[first_seen.to_numpy()] = np.arange(len(first_seen))
    names = pa.concat_arrays([parent.names, lone.names]).take(first_seen)
    reposts = Reposts(post, recode(own, recoding), np.where(is_original, np.int32(-1), cascade))
    return Posts(Ids(cascade, names), is_original, reposts)


def codes_among(posts: pa.Array | pa.ChunkedArray, names: pa.Array) -> Int32s:
    codes: Int32s = pc.index_in(posts, names).fill_null(-1).to_numpy()
    return codes


def are_posts(columns: dict[str, pa.ChunkedArray], typed: bool) -> bool:
    """Whether the first rows bear out the columns' names, which a table of events may have as well."""
    post, user, parent = (id_texts(columns[role][:_SAMPLED_ROWS], typed) for role in ("post", "user", "repost_of"))
    named = without(encode_ids(post), NONE).codes >= 0
    pairs = pc.binary_join_element_wise(post, user, " ").filter(named).drop_null()
    if len(pairs.unique()) > len(post.filter(named).unique()):
        return False
    is_repost = without_none(encode_ids(parent), post).codes >= 0
    names_posts, names_users = (marks(pc.is_in(parent.filter(is_repost), ids)).any() for ids in (post, user))
    # Row numbers would match the ids of cascades by chance.
    counts_rows = any(post.equals(pa.array(first + np.arange(len(post))).cast(pa.string())) for first in (0, 1))
    return bool(names_posts or not names_users) and not (counts_rows and is_repost.all())


def with_original_cascades(events: Events) -> Events:
    """Move each repost of a repost into the cascade of the original."""
    if events.reposts is None:
        return events
    names = events.cascade.names
    links = np.flatnonzero((events.reposts.code >= 0) & (events.reposts.parent >= 0))
    parent = np.arange(len(names), dtype=np.int32)
    parent[events.reposts.code[links]] = events.reposts.parent[links]
    is_original = parent == np.arange(len(names))
    if is_original.all():
        return events
    for _ in range(len(names).bit_length()):
        parent = parent[parent]
    if not is_original[parent].all():
        post = quote(names[int(parent[np.argmin(is_original[parent])])].as_py())
        raise InputError(f"{events.origin}: the post {post} reposts one of its own reposts, so it has no original.")
    # The author that a repost of a repost names is only that of the repost.
    cascade, user, time, is_record = events.authors
    kept = is_original[cascade]
    dropped = events.dropped.copy()
    dropped["repeats"] += int(np.sum(is_record & ~kept))
    authors = Authors(cascade[kept], user.take(kept), time[kept], is_record[kept])
    return replace(events, cascade=Ids(recode(events.cascade.codes, parent), names), authors=authors, dropped=dropped)
