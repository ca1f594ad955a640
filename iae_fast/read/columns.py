"""Which column of a table plays which role."""

import re
from collections.abc import Sequence

from iae_fast.core.wording import quote
from iae_fast.errors import InputError
from iae_fast.read.options import ReadOptions, read_option


def _names(stems: str, endings: str = "") -> frozenset[str]:
    return frozenset(stem + ending for stem in stems.split() for ending in endings.split("|"))


_THINGS = "item message msg post url link tweet status meme hashtag topic thread content object video article news"
_ORIGINALS = "original orig root retweeted reposted"
# For each role: the names that clearly mean it, then those that count only where none of the first is present.
_KNOWN = {
    "cascade": (
        _names("cascade story", "|id")
        | _names(f"{_THINGS} retweet", "id")
        | _names(_ORIGINALS, "id|tweetid|statusid|postid|messageid"),
        _names(_THINGS),
    ),
    "user": (
        _names("user account voter adopter sharer reposter retweeter actor node member", "|id") | {"uid"},
        _names("username screenname userscreenname handle author authorid"),
    ),
    "time": (
        _names("time timestamp ts datetime createdat createdutc createdtime eventtime unixtime timestampms")
        | _names("sharedat postedat repostedat retweetedat votedat votetime sharetime timestampshare"),
        _names("date day year t created"),
    ),
    "position": (_names("position"), _names("")),
    "author": (
        _names("author sourceuser", "|id") | _names(_ORIGINALS, "author|authorid|user|userid|poster"),
        _names(""),
    ),
    "author_time": (_names(f"author source {_ORIGINALS}", "time|timestamp|createdat"), _names("")),
}
ROLES = tuple(_KNOWN)
USER_NAMES = frozenset().union(*_KNOWN["user"])
_ALL_KNOWN = frozenset().union(*(names for tiers in _KNOWN.values() for names in tiers))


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
    """The index of each role's column. A role with no column is absent."""
    named = named_columns(options)
    absent = {role for role, name in named.items() if name == "none" and name not in columns}
    if options.ignore_times:
        absent |= {"time", "author_time"}
    chosen = {role: _find(origin, columns, role, name) for role, name in named.items() if role not in absent}
    if len(set(chosen.values())) < len(chosen):
        naming = " and ".join(map(column_option, chosen))
        raise InputError(f"{origin}: one column is named for two roles, in {naming}.")
    for role, tiers in _KNOWN.items():
        if role in chosen or role in absent or (role == "author_time" and "author" not in chosen):
            continue
        free = [i for i in range(len(columns)) if i not in chosen.values()]
        clear, vague = ([i for i in free if simplify(columns[i]) in names] for names in tiers)
        candidates = clear or vague
        if len(candidates) > 1:
            names = " and ".join(quote(columns[i]) for i in candidates)
            advice = f"Choose with {column_option(role, 'NAME')}"
            raise InputError(f"{origin}: {names} could each be the {role} column. {advice}.")
        if candidates:
            chosen[role] = candidates[0]
    return chosen


def unused_columns(columns: Sequence[str], chosen: dict[str, int]) -> list[int]:
    """Columns without a role, apart from the nameless index that pandas and R add."""
    index = re.compile(r"(unnamed\d+|indexlevel\d+)?")
    return [i for i, name in enumerate(columns) if i not in chosen.values() and not index.fullmatch(simplify(name))]


class UnknownColumns(InputError):
    """The header names no column that is needed, perhaps because the file is no table."""


def missing_columns(origin: str, columns: Sequence[str], roles: Sequence[str]) -> UnknownColumns:
    return UnknownColumns(
        f"{origin}: no {' or '.join(roles)} column was recognised among {listing(columns)}. "
        f"Add {' '.join(column_option(role, 'NAME') for role in roles)}; without a header, give positions from 1."
    )


def listing(columns: Sequence[str]) -> str:
    return ", ".join(map(quote, columns[:12])) + (f" and {len(columns) - 12} more" if len(columns) > 12 else "")


def _find(origin: str, columns: Sequence[str], role: str, name: str) -> int:
    matches = [i for i, column in enumerate(columns) if column == name]
    if not matches and name.isdecimal() and 1 <= int(name) <= len(columns):
        return int(name) - 1
    matches = matches or [i for i, column in enumerate(columns) if simplify(column) == simplify(name)]
    if len(matches) != 1:
        found = "several columns" if matches else "no column"
        raise InputError(f"{origin}: {column_option(role)} {quote(name)} matches {found} among {listing(columns)}.")
    return matches[0]
