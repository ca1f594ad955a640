"""Which column of a table plays which role."""

import re
from collections.abc import Collection, Sequence

from iae_fast.core.wording import listing, quote
from iae_fast.errors import InputError
from iae_fast.read.options import ReadOptions, read_option


def _names(stems: str, endings: str = "") -> frozenset[str]:
    return frozenset(stem + ending for stem in stems.split() for ending in endings.split("|"))


_POSTS = "message msg post tweet status"
_THINGS = f"{_POSTS} item url link meme hashtag topic thread content object video article news"
_ORIGINALS = "original orig root retweeted reposted"
_REPOSTS = f"{_ORIGINALS} retweet rt repost reblog reblogged reshare reshared shared boosted forward forwarded"
_INLINE = f"{_REPOSTS} retweetedstatus retweetedtweet repostedpost originalpost originaltweet"
_OF_POST = "id|of|ofid|from|fromid|mid|" + "|".join(f"{post}id" for post in _POSTS.split()) + "|statusmid"
_USERS = _names("user account voter adopter sharer reposter retweeter actor node member", "|id") | {"uid"}
_TIMES = (
    _names("time timestamp ts datetime createdat createdutc createdtime eventtime unixtime timestampms")
    | _names("sharedat postedat repostedat retweetedat votedat votetime sharetime timestampshare tweettime"),
    _names("date day year t created"),
)
Tiers = tuple[frozenset[str], ...]
"""The names of a role. Those of a later tier count only where no column has one of an earlier tier."""

_OF_EVENTS: dict[str, Tiers] = {
    "cascade": (
        _names("cascade story", "|id")
        | _names(f"{_THINGS} retweet", "id")
        | _names(_ORIGINALS, "id|tweetid|statusid|postid|messageid"),
        _names(_THINGS),
    ),
    "user": (_USERS, _names("username screenname userscreenname handle author authorid")),
    "time": _TIMES,
    "position": (_names("position"),),
    "author": (_names("author sourceuser", "|id") | _names(_ORIGINALS, "author|authorid|user|userid|poster"),),
    # `author.created_at` is the day on which an account was opened.
    "author_time": (_names(f"author source {_ORIGINALS}", "time|timestamp|createdat") - {"authorcreatedat"},),
}
# In a table of posts, `author` is whoever wrote the row's own post. Ids as text come first, since they lose no digits.
_OF_POSTS: dict[str, Tiers] = {
    "post": (_names("idstr"), _names(_POSTS, "id") | {"mid"}, _names("id"), _names("uri post")),
    "repost_of": (
        _names(_INLINE, "idstr"),
        _names(_REPOSTS, _OF_POST) | _names("referencedtweets referencedposts", "retweetedid|repostedid"),
        _names("parent source", _OF_POST) | _names(f"{_REPOSTS} parent", "uri") | _names("parent crosspostparent"),
    ),
    "user": (_names("useridstr"), _USERS, _names("authorid"), _names("author"), _OF_EVENTS["user"][1]),
    "time": _TIMES,
    "author": (_names(_INLINE, "useridstr"), _names(_INLINE, "author|authorid|user|userid|uid|accountid|poster")),
    "author_time": (_names(_INLINE, "time|timestamp|createdat"),),
}
ROLES = tuple(_OF_EVENTS | _OF_POSTS)
USER_NAMES = frozenset().union(*_OF_EVENTS["user"])
CASCADE_NAMES, REPOST_OF_NAMES = _OF_EVENTS["cascade"][0], frozenset().union(*_OF_POSTS["repost_of"])
_ALL_KNOWN = frozenset().union(*(names for tiers in (*_OF_EVENTS.values(), *_OF_POSTS.values()) for names in tiers))


def simplify(name: str) -> str:
    """`User ID`, `user_id`, `userId` and `user.id` are one name."""
    return re.sub(r"[\W_]", "", name.casefold())


def column_option(role: str, column: str | None = None) -> str:
    return read_option(f"{role}_column", column)


def named_columns(options: ReadOptions) -> dict[str, str]:
    named = {role: getattr(options, f"{role}_column") for role in ROLES}
    return {role: str(name) for role, name in named.items() if name is not None}


def headings(options: ReadOptions) -> frozenset[str]:
    """The simplified names that a useful column could have."""
    return _ALL_KNOWN | {simplify(name) for name in named_columns(options).values() if not name.isdecimal()} - {""}


def choose_columns(origin: str, columns: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """The index of each role's column in a table of events. A role with no column is absent."""
    return _choose(origin, columns, named_columns(options), _OF_EVENTS, options.ignore_times)


def choose_post_columns(origin: str, columns: Sequence[str], options: ReadOptions) -> dict[str, int]:
    """The same for a table of posts. Empty unless the flags or the names say that this may be one."""
    named, names = named_columns(options), set(map(simplify, columns))
    if simplify(named.get("cascade", "")) in REPOST_OF_NAMES:
        named.setdefault("repost_of", named.pop("cascade"))
    asked = {options.post_column, options.repost_of_column} - {None}
    if "none" in asked or not (asked or names & REPOST_OF_NAMES) or ("cascade" in named and not asked):
        return {}
    if "cascade" in named:
        raise InputError(f"A table of posts has no {column_option('cascade')}: each original is a cascade.")
    others = names & CASCADE_NAMES - REPOST_OF_NAMES - _OF_POSTS["post"][1]
    if not asked and (others or all(names.isdisjoint(tier) for tier in _OF_POSTS["post"])):
        return {}
    chosen = _choose(origin, columns, named, _OF_POSTS, options.ignore_times)
    if missing := [role for role in ("post", "repost_of") if role not in chosen]:
        raise missing_columns(origin, columns, missing)
    return chosen


def _choose(
    origin: str, columns: Sequence[str], named: dict[str, str], known: dict[str, Tiers], ignore_times: bool
) -> dict[str, int]:
    absent = {role for role, name in named.items() if name == "none" and name not in columns}
    absent |= {"time", "author_time"} if ignore_times else set()
    chosen = {role: find(origin, columns, role, named[role]) for role in known if role in named.keys() - absent}
    if len(set(chosen.values())) < len(chosen):
        naming = " and ".join(map(column_option, chosen))
        raise InputError(f"{origin}: one column is named for two roles, in {naming}.")
    for role, tiers in known.items():
        if role in chosen or role in absent or (role == "author_time" and "author" not in chosen):
            continue
        free = [(i, simplify(name)) for i, name in enumerate(columns) if i not in chosen.values()]
        candidates = next(filter(None, ([i for i, name in free if name in names] for names in tiers)), [])
        # A flattened export repeats `author_id` as `author.id`.
        if len(candidates) > 1 and sorted(columns[i].lower() for i in candidates) != ["author.id", "author_id"]:
            names = " and ".join(quote(columns[i]) for i in candidates)
            advice = f"Choose with {column_option(role, 'NAME')}"
            raise InputError(f"{origin}: {names} could each be the {role} column. {advice}.")
        if candidates:
            chosen[role] = candidates[0]
    return chosen


def unused_columns(columns: Sequence[str], used: Collection[int]) -> list[int]:
    """Columns without a role, apart from the nameless index that pandas and R add."""
    index = re.compile(r"(unnamed\d+|indexlevel\d+)?")
    return [i for i, name in enumerate(columns) if i not in used and not index.fullmatch(simplify(name))]


class UnknownColumns(InputError):
    """The header names no column that is needed, perhaps because the file is no table."""


def missing_columns(origin: str, columns: Sequence[str], roles: Sequence[str]) -> UnknownColumns:
    return UnknownColumns(
        f"{origin}: no {' or '.join(roles)} column was recognised among {listing(columns)}. "
        f"Add {' '.join(column_option(role, 'NAME') for role in roles)}; without a header, give positions from 1."
    )


def find(origin: str, columns: Sequence[str], role: str, name: str) -> int:
    matches = [i for i, column in enumerate(columns) if column == name]
    if not matches and name.isdecimal() and 1 <= int(name) <= len(columns):
        return int(name) - 1
    matches = matches or [i for i, column in enumerate(columns) if simplify(column) == simplify(name)]
    if len(matches) != 1:
        found = "several columns" if matches else "no column"
        raise InputError(f"{origin}: {column_option(role)} {quote(name)} matches {found} among {listing(columns)}.")
    return matches[0]
