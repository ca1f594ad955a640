"""What was read, and what was left out."""

from dataclasses import dataclass

from iae_fast.core.wording import count, listing

_CAUSES = {
    "empty_rows": "empty row{s}",
    "repeated_headers": "repeated header{s}",
    "other_records": "record{s} of another kind",
    "rows_without_cascade": "row{s} with no cascade",
    "rows_without_user": "row{s} with no user",
    "cut_off_records": "cut-off last record{s}",
    "repeats": "repeat{s} of a user in a cascade",
    "outside_window": "event{s} outside the window",
    "excluded": "event{s} of excluded users or their cascades",
}


@dataclass(frozen=True)
class Summary:
    """The records and the implied sources add up to the events and all that was dropped."""

    events: int = 0
    """Events kept, sources included."""
    cascades: int = 0
    users: int = 0
    lone_sources: int = 0
    """Cascades that nobody adopted."""
    ties_for_first: int = 0
    """Cascades with no named author whose earliest time is shared. The earlier row became the source."""
    without_author: int = 0
    """Cascades with no named author in a log that names others'. Their earliest user became the source."""
    named_sources: int = 0
    """Cascades whose source the log names, as an author or by position."""
    records: int = 0
    """The rows, posts or entries of the input."""
    implied_sources: int = 0
    """Sources who are named by other records, and have none of their own."""
    unused_columns: tuple[str, ...] = ()
    empty_rows: int = 0
    repeated_headers: int = 0
    other_records: int = 0
    rows_without_cascade: int = 0
    rows_without_user: int = 0
    cut_off_records: int = 0
    repeats: int = 0
    outside_window: int = 0
    excluded: int = 0

    def describe(self) -> str:
        lines = [f"Read {count(self.events, 'event')}: {count(self.cascades, 'cascade')}, {count(self.users, 'user')}."]
        dropped = [count(getattr(self, cause), words) for cause, words in _CAUSES.items() if getattr(self, cause)]
        if dropped:
            lines.append(f"Dropped {', '.join(dropped)}.")
        if dropped or self.implied_sources:
            implied = f", and for {count(self.implied_sources, 'source')} named by others" * bool(self.implied_sources)
            lines.append(f"That accounts for {count(self.records, 'record')}{implied}.")
        if self.unused_columns:
            lines.append(f"Columns not used: {listing(self.unused_columns)}.")
        if self.ties_for_first:
            lines.append(f"A tie for first in {count(self.ties_for_first, 'cascade')}: the earlier row is the source.")
        if self.without_author:
            lines.append(
                f"No author named in {count(self.without_author, 'cascade')}: the earliest user is the source."
            )
        return "\n".join(lines)
