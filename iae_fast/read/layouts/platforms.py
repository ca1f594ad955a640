"""The exports of social platforms. Each is declared by its fields, and by which of its records count."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.errors import InputError
from iae_fast.read.cells import Cells
from iae_fast.read.columns import CASCADE_NAMES, REPOST_OF_NAMES, find, named_columns, simplify
from iae_fast.read.events import marks, plainly_typed
from iae_fast.read.formats.arrow import flatten
from iae_fast.read.formats.json_lines import JsonRows
from iae_fast.read.formats.json_pages import PAGES, load_pages, page_columns
from iae_fast.read.formats.rows import Rows
from iae_fast.read.options import ReadOptions

Columns = dict[str, pa.ChunkedArray]
_OF_ORIGINAL = {"repost_of": "post", "author": "user", "author_time": "time"}
_RARE_MARKS = {"crosspost_parent", "referenced_tweets", "referenced_posts"}
_KINDS_OF_REPOST = ["retweeted", "reposted", None]  # in a list of references; None where they have no kinds


@dataclass(frozen=True)
class Platform:
    title: str
    marks: list[set[str]]
    """An export has all the columns of one of these sets."""
    fields: Mapping[str, list[str]]
    """For each role, the columns to try in turn. Several may be joined, as in `{a}/{b}`."""
    originals: list[str] = field(default_factory=list)
    """The fields in which a repost holds its original, which has a post's own fields."""
    lists_of_originals: list[str] = field(default_factory=list)
    author_in_id: str = ""
    counted: Mapping[str, list[str]] = field(default_factory=dict)
    """A record counts if each of these columns holds one of its values."""


X = Platform(
    "an X export",
    marks=[
        {"user.id_str", "id_str"},
        {"user.id", "retweeted_status.id"},
        *({"author_id", mark} for mark in ("data", "referenced_tweets", "referenced_posts")),
        *({"author_id", mark} for mark in ("edit_history_tweet_ids", "edit_history_post_ids")),
    ],
    fields={"post": ["id_str", "id"], "user": ["user.id_str", "user.id", "author_id"], "time": ["created_at"]},
    originals=["retweeted_status"],
    lists_of_originals=["referenced_tweets", "referenced_posts"],
)
BLUESKY = Platform(
    "a Bluesky Jetstream export",
    marks=[{"did", "time_us"}],
    # A record's own `createdAt` is whatever its client claims.
    fields={
        "post": ["at://{did}/{commit.collection}/{commit.rkey}"],
        "repost_of": ["commit.record.subject.uri"],
        "user": ["did"],
        "time": ["time_us"],
    },
    author_in_id=r"^at://(?P<author>[^/]+)/",
    counted={"commit.collection": ["app.bsky.feed.post", "app.bsky.feed.repost"], "commit.operation": ["create"]},
)
MASTODON = Platform(
    "a Mastodon export",
    marks=[{"account.id", "created_at", mark} for mark in ("account.acct", "reblog", "reblog.id")],
    fields={"post": ["id"], "user": ["account.id"], "time": ["created_at"]},
    originals=["reblog"],
)
REDDIT = Platform(
    "a Reddit export",
    marks=[{"author", "created_utc", "crosspost_parent"}],
    fields={
        "post": ["name", "t3_{id}"],
        "repost_of": ["crosspost_parent"],
        "user": ["author"],
        "time": ["created_utc"],
    },
    lists_of_originals=["crosspost_parent_list"],
)
CROWDTANGLE = Platform(
    "a CrowdTangle export",
    marks=[{"Facebook Id", "Post Created", "Link"}],
    fields={"cascade": ["Link"], "user": ["Facebook Id"], "time": ["Post Created"]},
)
PLATFORMS = X, BLUESKY, MASTODON, REDDIT, CROWDTANGLE


class Export(NamedTuple):
    title: str
    cells: Cells
    unused_columns: tuple[str, ...]


def load(rows: Rows, options: ReadOptions) -> Export | None:
    """None if the table is no platform's export, or if the options or its other columns say how to read it."""
    named, present = named_columns(options), page_columns(rows) if isinstance(rows, JsonRows) else rows.columns
    if options.layout not in (None, "twitter") or named.keys() & {"cascade", "post", "repost_of"}:
        return None
    names = set(map(simplify, present))
    platform = X if options.layout else next((one for one in PLATFORMS if _is_marked(one, rows, names)), None)
    if platform is None:
        return None
    chosen = {role: [present[find(rows.origin, present, role, name)]] for role, name in named.items() if name != "none"}
    absent = {role for role in named if role not in chosen} | (
        {"time", "author_time"} if options.ignore_times else set()
    )
    fields = {role: texts for role, texts in _with_originals(platform, chosen).items() if role not in absent}
    paths = [path for texts in [*fields.values(), platform.counted] for text in texts for path in _paths(text)]
    used = set(map(simplify, [*paths, *platform.lists_of_originals]))
    unused = tuple(name for name in present if simplify(name) not in used | {"", *PAGES})
    others = {simplify(name) for name in unused if name.partition(".")[0] not in platform.originals}
    if not options.layout and others & (CASCADE_NAMES | REPOST_OF_NAMES):
        return None
    cells = _cells(rows, platform, fields, *_load_columns(rows, platform, paths))
    if cells.columns.keys().isdisjoint(("time", "position")) and "time" not in absent:
        raise InputError(f"{rows.origin} is {platform.title} without times. Export it with {fields['time'][0]}.")
    return Export(platform.title, cells, unused)


def _is_marked(platform: Platform, rows: Rows, names: set[str]) -> bool:
    """In JSON, one of the marks may be a field that is too rare for the sample."""
    for mark in platform.marks:
        missing = [column for column in mark if simplify(column) not in names]
        if not missing or (len(missing) == 1 and missing[0] in _RARE_MARKS and rows.mentions(missing[0])):
            return True
    return False


def _with_originals(platform: Platform, chosen: Mapping[str, list[str]]) -> dict[str, list[str]]:
    fields = {**platform.fields, **chosen}
    for role, own in _OF_ORIGINAL.items():
        inline = [
            text.replace("{", f"{{{original}.") if "{" in text else f"{original}.{text}"
            for original in platform.originals + platform.lists_of_originals
            for text in fields.get(own, [])
        ]
        if inline and role not in chosen:
            fields[role] = fields.get(role, []) + inline
    return fields


def _paths(text: str) -> list[str]:
    return re.findall("{(.*?)}", text) or [text]


def _load_columns(rows: Rows, platform: Platform, paths: list[str]) -> tuple[Columns, Columns]:
    """The columns that exist, of the posts and of those that responses include only to describe them."""
    if isinstance(rows, JsonRows):
        rows.skip_lines_without(next(iter(platform.counted.values()), []))
        posts, included = load_pages(rows, paths, platform.originals, platform.lists_of_originals)
    else:
        place = {simplify(name): i for i, name in reversed(list(enumerate(rows.columns)))}
        found = {path: place[name] for path in paths + platform.lists_of_originals if (name := simplify(path)) in place}
        loaded = dict(zip(set(found.values()), rows.load(list(set(found.values()))), strict=True))
        posts, included = {path: loaded[column] for path, column in found.items()}, {}
    for name in platform.lists_of_originals:
        if name in posts and pa.types.is_struct(getattr(posts[name].type, "value_type", pa.null())):
            posts |= _reposted(name, posts[name].combine_chunks())
    return posts, included


def _reposted(name: str, references: pa.ListArray) -> Columns:
    """The fields of the one of each post's references that it reposts. A quote or a reply is a post of its own."""
    items = flatten(pa.Table.from_struct_array(references.flatten()))
    kinds = (
        plainly_typed(items["type"]).cast(pa.string())
        if "type" in items.column_names
        else pa.nulls(len(items), pa.string())
    )
    reposts, chosen = np.flatnonzero(marks(pc.is_in(kinds, pa.array(_KINDS_OF_REPOST)))), np.full(len(references), -1)
    chosen[pc.list_parent_indices(references).to_numpy()[reposts]] = reposts
    return {
        f"{name}.{path}": plainly_typed(items[path]).take(pa.array(chosen, mask=chosen < 0))
        for path in items.column_names
    }


def _cells(rows: Rows, platform: Platform, fields: dict[str, list[str]], posts: Columns, included: Columns) -> Cells:
    count = len(next(iter(posts.values()), []))
    nothing = pa.chunked_array([pa.nulls(count, pa.string())])
    columns = {role: column for role, texts in fields.items() if (column := _value(texts, posts)) is not None}
    columns = dict.fromkeys({"user", "post", "repost_of", "cascade"} & fields.keys(), nothing) | columns
    if (ids := _value(fields.get("post", []), included)) is not None:
        place = pc.index_in(columns["repost_of"].cast(pa.string()), ids.cast(pa.string()), skip_nulls=True)
        for role in fields.keys() & {"author", "author_time"}:
            if (listed := _value(fields.get(_OF_ORIGINAL[role], []), included)) is not None:
                columns[role] = _first_given([columns.get(role, nothing), listed.take(place)])
    if platform.author_in_id:
        columns["author"] = pc.struct_field(pc.extract_regex(columns["repost_of"], platform.author_in_id), "author")
    if "time" not in columns and "post" in columns:
        # Responses list the newest post first, and ids rise with time.
        with suppress(pa.ArrowInvalid):
            columns["position"] = columns["post"].cast(pa.float64(), safe=False)
    headings = {role: next(filter(posts.__contains__, fields.get(role, [])), role) for role in columns}
    cells = Cells(rows, headings, columns)
    for path, values in platform.counted.items():
        cells.drop(~marks(pc.is_in(posts.get(path, nothing).cast(pa.string()), pa.array(values))), "other_records")
    return cells


def _value(texts: Iterable[str], columns: Columns) -> pa.ChunkedArray | None:
    found = []
    for text in texts:
        if all(path in columns and columns[path].null_count < len(columns[path]) for path in _paths(text)):
            pieces = [
                columns[piece].cast(pa.string()) if at % 2 else piece for at, piece in enumerate(re.split("[{}]", text))
            ]
            found.append(pc.binary_join_element_wise(*pieces, "") if "{" in text else plainly_typed(columns[text]))
    return _first_given(found) if found else None


def _first_given(columns: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    if len(columns) == 1 or not (columns[0].null_count or pa.types.is_string(columns[0].type)):
        return columns[0]
    texts = [column.cast(pa.string()) for column in columns]
    return pc.coalesce(*(pc.if_else(pc.equal(text, ""), None, text) for text in texts))
