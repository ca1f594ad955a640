"""JSON in which posts stand alone or inside the pages of an API's responses, in any mix."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.read.formats.arrow import flatten
from iae_fast.read.formats.json_lines import JsonRows, field_types, nest

PAGES = ("data", "statuses", "results")
_INCLUDED = ("tweets", "posts")


def _sampled_posts(rows: JsonRows) -> tuple[dict[str, bool], list[dict[str, Any]]]:
    """The keys that hold posts, with whether as a list, and the posts."""
    pages: dict[str, bool] = {}
    posts = []
    for record in rows.sample:
        held = next((key for key in PAGES if isinstance(record.get(key), list | dict)), None)
        if held:
            pages[held] = pages.get(held, False) or isinstance(record[held], list)
        found = record[held] if held else record
        posts += [post for post in (found if isinstance(found, list) else [found]) if isinstance(post, dict)]
    return pages, posts


def page_columns(rows: JsonRows) -> list[str]:
    pages, posts = _sampled_posts(rows)
    return [*(".".join(keys) for keys in field_types(posts)), *pages] if pages else rows.columns


def load_pages(
    rows: JsonRows, paths: list[str], nested: list[str], lists: list[str]
) -> tuple[dict[str, pa.ChunkedArray], dict[str, pa.ChunkedArray]]:
    """These fields of each post, and of each one that a response includes. `nested` and `lists` hold further posts."""
    pages, sample = _sampled_posts(rows)
    sampled = {".".join(keys): (keys, kind) for keys, kind in field_types(sample).items() if kind != pa.null()}
    types = {}
    for path in paths:
        outer, _, inner = path.partition(".")
        _, usual = sampled.get(inner if outer in nested + lists else path, (None, pa.string()))
        keys, kind = sampled.get(path, (tuple(path.split(".")), usual))
        types[keys] = kind
    types |= {(name, "type"): pa.string() for name in lists}
    post = pa.struct({one.name: pa.list_(one.type) if one.name in lists else one.type for one in nest(types)})
    # A page may be too rare for the sample.
    pages = {key: True for key in PAGES[:1] if rows.mentions(key) and lists} | pages
    outside = {key: pa.list_(post) if listed else post for key, listed in pages.items()}
    outside |= {"includes": pa.struct(dict.fromkeys(_INCLUDED, pa.list_(post)))} if pages else {}
    records = rows.parse(pa.struct([*post, *outside.items()])).combine_chunks()

    alone = records.select(post.names).to_struct_array().combine_chunks()
    parts = [_listed(records[key].combine_chunks()) for key in pages]
    is_page = np.isin(np.arange(len(alone)), np.concatenate([[], *(owners for _, owners in parts)]))
    posts, owners = zip((alone.filter(~is_page), np.flatnonzero(~is_page)), *parts, strict=True)
    order = np.argsort(np.concatenate(owners), kind="stable")
    rows.record_of_row = np.concatenate(owners)[order]
    includes = records["includes"].combine_chunks().flatten() if pages else []
    included = pa.concat_arrays([alone[:0], *(pages.flatten() for pages in includes)])
    return _columns(pa.concat_arrays(posts).take(order)), _columns(included)


def _listed(pages: pa.Array) -> tuple[pa.StructArray, np.ndarray[Any, Any]]:
    """The posts, and the record that holds each."""
    if pa.types.is_struct(pages.type):
        return pages.drop_null(), pc.indices_nonzero(pages.is_valid()).to_numpy().astype(np.int64)
    return pages.flatten(), pc.list_parent_indices(pages).to_numpy()


def _columns(posts: pa.StructArray) -> dict[str, pa.ChunkedArray]:
    table = flatten(pa.table(posts.flatten(), posts.type.names))
    return dict(zip(table.column_names, table.columns, strict=True))
