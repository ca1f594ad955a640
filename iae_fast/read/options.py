"""What a caller may say about a log. Light to import, because the CLI builds its flags from it."""

from collections.abc import Collection, Sized
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from iae_fast.errors import argument, bad_argument
from iae_fast.runtime.arguments import boolean, check_type

Moment = str | float | date


@dataclass(frozen=True)
class ReadOptions:
    """How to read a log, and which part of it to keep. The defaults suit most files.

    A column is given by its name, by a dotted path into nested records, by its position from 1, or as "none".

    Attributes:
        layout: The name of the file's layout, where it should not be recognised from the content.
        cascade_column: The column of the shared message.
        user_column: The column of the user who shared it.
        time_column: The column of the time at which they shared it.
        position_column: The column of their place in the cascade, for a log without times.
        author_column: The column that names each cascade's source.
        author_time_column: The column of the time at which the source posted.
        ignore_times: Order each cascade by its rows, and keep no times.
        day_first: Whether 01/02/2024 is in February. None decides from the dates, and refuses where they cannot tell.
        decimal_comma: Whether the time 1,234 is less than two. None decides from the numbers in the same way.
        encoding: The encoding of text files. None is UTF-8, or what a byte-order mark says.
        since: Keep the cascades that start at or after this moment.
        until: Keep the events before this moment.
        exclude_users: Users to drop, with the cascades that they started: their ids, or a file that lists them.
        post_column: In a table of posts, the column of each post's own id.
        repost_of_column: In a table of posts, the column of the post that it reposts, which an original leaves empty.
        trust_times: Take times as they stand, also if they look like placeholders, mixed units or spreadsheet days.

    Example:
        >>> options = iae_fast.ReadOptions(exclude_users=["spambot"])
        >>> iae_fast.prepare([["ann", "spambot", "bob"]], options)["user"].to_pylist()
        ['ann', 'bob']
    """

    layout: str | None = None
    cascade_column: str | None = None
    user_column: str | None = None
    time_column: str | None = None
    position_column: str | None = None
    author_column: str | None = None
    author_time_column: str | None = None
    ignore_times: bool = False
    day_first: bool | None = None
    decimal_comma: bool | None = None
    encoding: str | None = None
    since: Moment | None = None
    until: Moment | None = None
    exclude_users: str | Path | Collection[str] = ()
    post_column: str | None = None
    repost_of_column: str | None = None
    trust_times: bool = False

    def __post_init__(self) -> None:
        boolean("ignore_times", self.ignore_times)
        boolean("trust_times", self.trust_times)
        for name in ("day_first", "decimal_comma"):
            if getattr(self, name) is not None:
                boolean(name, getattr(self, name))
        for name in ("layout", "encoding"):
            if getattr(self, name) is not None:
                check_type(name, getattr(self, name), str)
        if not isinstance(self.exclude_users, Path | Sized):
            raise bad_argument("exclude_users", "must be a list of ids, or the path of a file that lists them.")

    @property
    def excludes_users(self) -> bool:
        return isinstance(self.exclude_users, Path) or len(self.exclude_users) > 0

    @property
    def selects(self) -> bool:
        """Whether these options would change a log that has already been read."""
        return self.ignore_times or self.since is not None or self.until is not None or self.excludes_users

    def selection(self) -> ReadOptions:
        """Only the options that choose among events, without those that describe a file."""
        return ReadOptions(
            ignore_times=self.ignore_times,
            day_first=self.day_first,
            since=self.since,
            until=self.until,
            exclude_users=self.exclude_users,
        )


DEFAULTS = ReadOptions()


def read_option(name: str, value: object = None) -> str:
    """One of these options as the user would type it, for a message."""
    return argument(name, value, ReadOptions.__name__)
