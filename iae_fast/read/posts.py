"""A table of posts: each row has an id of its own and, if it is a repost, the id of what it reposts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.reposts import Reposts
from iae_fast.core.vocabulary import Vocabulary, hashes_of
from iae_fast.core.wording import quote
from iae_fast.errors import InputError
from iae_fast.read.events import Authors, Events, Ids, marks
from iae_fast.read.ids import NONE, distinct, encode_ids, id_texts, recode, without
from iae_kernels.support.arrays import Bools, UInt64s

_NUMBERS_FOR_NONE = ("0", "-1")
_SAMPLED_ROWS = 10_000


class Posts(NamedTuple):
    cascade: Ids
    """What each row reposts or, for an original, its own id."""
    is_original: Bools
    hashes: UInt64s
    """Of each row's own id."""

    def reposts(self, user: Ids) -> Reposts:
        rows = ~self.is_original
        return Reposts(self.hashes[rows], self.cascade.codes[rows], user.codes[rows], self.cascade.names, user.names)


def without_none(ids: Ids, real_ids: pa.Array) -> Ids:
    """In a column that refers to `real_ids`. A 0 or a -1 means none, unless it is one of them."""
    numbers = [text for text in _NUMBERS_FOR_NONE if _holds(ids.names, text) and not _holds(real_ids, text)]
    return without(ids, [*NONE, *numbers])


def _holds(texts: pa.Array, text: str) -> bool:
    return bool(pc.index(texts, text).as_py() >= 0)


def hashed_posts(column: pa.ChunkedArray, typed: bool) -> tuple[pa.Array, UInt64s]:
    post = id_texts(column, typed).fill_null("")
    return post, hashes_of(post)


def link_posts(post: pa.Array, hashes: UInt64s, parent: Ids) -> Posts:
    """A post that names itself is an original too."""
    parent = without_none(parent, post)
    own = Vocabulary(parent.names).numbers_of_hashes(hashes)
    is_original = (parent.codes < 0) | (parent.codes == own)
    cascade, unshared = np.where(is_original, own, parent.codes), np.flatnonzero(is_original & (own < 0))
    lone = without(encode_ids(post.take(unshared)), NONE)
    cascade[unshared] = np.where(lone.codes < 0, -1, len(parent.names) + lone.codes)
    # Cascades without times keep the order in which they first appear.
    cascade, first_seen = distinct(pa.array(cascade, mask=cascade < 0))
    names = pa.concat_arrays([parent.names, lone.names]).take(first_seen)
    return Posts(Ids(cascade, names), is_original, hashes)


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
    names, reposts = events.cascade.names, events.reposts
    own = Vocabulary(names).numbers_of_hashes(reposts.post)
    links = np.flatnonzero(own >= 0)
    parent = np.arange(len(names), dtype=np.int32)
    parent[own[links]] = reposts.cascade[links]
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
    moved, reposts = Ids(recode(events.cascade.codes, parent), names), reposts._replace(cascade=parent[reposts.cascade])
    return replace(events, cascade=moved, authors=authors, dropped=dropped, reposts=reposts)
