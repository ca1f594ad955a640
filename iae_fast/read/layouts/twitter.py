"""Exports of the Twitter API, v1.1 and v2. Each original post is a cascade, and its retweets are the adoptions.

A quote or a reply is a post of its own. Users are named by their ids, which unlike handles do not change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.read.columns import named_columns
from iae_fast.read.events import Events, marks
from iae_fast.read.files import InputFile
from iae_fast.read.formats import arrow, json_lines
from iae_fast.read.layouts import table
from iae_fast.read.options import ReadOptions
from iae_kernels.support.arrays import Int64s

_V2_POST = {"id": pa.string(), "author_id": pa.string(), "created_at": pa.string()}
_V2_REFERENCES = pa.list_(pa.struct({"type": pa.string(), **_V2_POST}))


class _Shares(arrow.ArrowRows):
    """One row per post. `records` says which record of the file each came from."""

    def __init__(self, columns: Mapping[str, pa.Array], rows: json_lines.JsonRows, records: Int64s) -> None:
        super().__init__(rows.origin, pa.table(columns))
        self.rows, self.records, self.dropped = rows, records, rows.dropped

    def locate(self, row: int) -> str:
        return self.rows.locate(self.records[row])


def recognises(file: InputFile, options: ReadOptions) -> bool:
    if named_columns(options) or arrow.recognises(file) or not json_lines.recognises(file):
        return False
    _, posts = _sampled_posts(json_lines.JsonRows(file, options).sample)
    return any(_is_v1(post) or _is_v2(post) for post in posts)


def read(file: InputFile, options: ReadOptions) -> Events:
    rows = json_lines.JsonRows(file, options)
    envelope, sample = _sampled_posts(rows.sample)
    v2 = any("author_id" in post for post in sample)
    post = pa.struct({**_V2_POST, "referenced_tweets": _V2_REFERENCES}) if v2 else _v1_type(sample)
    if envelope is None:
        posts = rows.parse(post).to_struct_array().combine_chunks()
        records, included = np.arange(len(posts)), None
    else:
        listed = any(isinstance(record.get(envelope), list) for record in rows.sample)
        includes = pa.struct({"tweets": pa.list_(pa.struct(_V2_POST))})
        pages = rows.parse(pa.struct({envelope: pa.list_(post) if listed else post, "includes": includes}))
        posts = pages[envelope].combine_chunks()
        records = pc.list_parent_indices(posts).to_numpy() if listed else np.arange(len(posts))
        posts = posts.flatten() if listed else posts
        included = pc.struct_field(pages["includes"], "tweets").combine_chunks().flatten()
    own, original = _v2_posts(posts, included) if v2 else _v1_posts(posts)
    retweet = original[0].is_valid()
    cascade, author, posted = (pc.if_else(retweet, theirs, its) for theirs, its in zip(original, own, strict=True))
    columns = {"cascade": cascade, "user": own[1], "time": own[2], "author": author, "author_time": posted}
    if options.ignore_times:
        del columns["time"], columns["author_time"]
    events = table.read_rows(_Shares(columns, rows, records), replace(options, layout=None))
    return replace(events, how=f"a Twitter API {'v2' if v2 else 'v1.1'} export")


def _sampled_posts(records: Sequence[dict[str, Any]]) -> tuple[str | None, list[dict[str, Any]]]:
    """The key under which whole responses hold their posts, if that is what was saved, and the posts."""
    for key in ("data", "statuses"):
        held = [record[key] for record in records if isinstance(record.get(key), list | dict)]
        if held:
            posts = (post for page in held for post in (page if isinstance(page, list) else [page]))
            return key, [post for post in posts if isinstance(post, dict)]
    return None, list(records)


def _is_v1(post: dict[str, Any]) -> bool:
    user = post.get("user")
    return isinstance(user, dict) and ("retweeted_status" in post or ("id_str" in post and "id_str" in user))


def _is_v2(post: dict[str, Any]) -> bool:
    return "author_id" in post and bool({"referenced_tweets", "edit_history_tweet_ids"} & post.keys())


def _v1_type(sample: Sequence[dict[str, Any]]) -> pa.StructType:
    def id_of(records: Sequence[Any]) -> tuple[str, pa.DataType]:
        if any(isinstance(record, dict) and "id_str" in record for record in records):
            return "id_str", pa.string()
        return "id", pa.int64()

    user = pa.struct([id_of([post.get("user") for post in sample])])
    post = [id_of(sample), ("user", user), ("created_at", pa.string())]
    return pa.struct([*post, ("retweeted_status", pa.struct(post))])


def _v1_posts(posts: pa.StructArray) -> tuple[list[pa.Array], list[pa.Array]]:
    """The id, user and time of each post, and of the post that it retweets."""
    own, original = (
        [pc.struct_field(post, path) for path in ([0], [1, 0], [2])] for post in (posts, posts.flatten()[3])
    )
    return own, original


def _v2_posts(posts: pa.StructArray, included: pa.StructArray | None) -> tuple[list[pa.Array], list[pa.Array]]:
    """The same for v2, where a retweeted post's author is either inline or among the response's `includes`."""
    *own, references = posts.flatten()
    kind, *referenced = references.flatten().flatten()
    retweets = np.flatnonzero(marks(pc.equal(kind, "retweeted")))
    chosen = np.full(len(posts), -1)
    chosen[pc.list_parent_indices(references).to_numpy()[retweets]] = retweets
    original = [column.take(pa.array(chosen, mask=chosen < 0)) for column in referenced]
    if included is not None:
        found = included.take(pc.index_in(original[0], included.flatten()[0], skip_nulls=True)).flatten()
        original = [pc.coalesce(inline, listed) for inline, listed in zip(original, found, strict=True)]
    return own, original
