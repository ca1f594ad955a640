"""What a caller may say about a log. Light to import, because the CLI builds its flags from it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path

Moment = str | float | date


@dataclass(frozen=True)
class ReadOptions:
    """How to read a log, and which part of it to keep. The defaults suit most files."""

    layout: str | None = None
    """The name of a layout, where it should not be recognised from the content."""
    cascade_column: str | None = None
    """A name, a dotted path into nested records, or a position from 1. So are the other columns."""
    user_column: str | None = None
    time_column: str | None = None
    position_column: str | None = None
    author_column: str | None = None
    """The column that names each cascade's source. "none" says that there is no such column."""
    author_time_column: str | None = None
    ignore_times: bool = False
    """Order each cascade by its rows, and keep no times."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February. None decides from the dates, and refuses where they cannot tell."""
    decimal_comma: bool | None = None
    """Whether the time 1,234 is less than two. None decides from the numbers, and refuses where they cannot tell."""
    encoding: str | None = None
    """None is UTF-8, or what a byte-order mark says."""
    since: Moment | None = None
    """Keep the cascades that start at or after this moment."""
    until: Moment | None = None
    """Keep the events before this moment."""
    exclude_users: str | Path | Collection[str] = ()
    """Users to drop, with the cascades that they started: their ids, or the path of a file that lists them."""

    @property
    def selects(self) -> bool:
        """Whether these options would change a log that has already been read."""
        excludes = isinstance(self.exclude_users, Path) or len(self.exclude_users) > 0
        return self.ignore_times or self.since is not None or self.until is not None or excludes

    def selection(self) -> "ReadOptions":
        """Only the options that choose among events, without those that describe a file."""
        return ReadOptions(
            ignore_times=self.ignore_times,
            day_first=self.day_first,
            since=self.since,
            until=self.until,
            exclude_users=self.exclude_users,
        )


DEFAULTS = ReadOptions()
