"""Dates as Twitter, mail and spreadsheets spell them. Each spelling is one pattern, applied to whole columns."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.read.events import in_threads, marks, refuse
from iae_fast.read.options import read_option
from iae_kernels.support.arrays import Bools, Float64s

_MONTHS = ("january february march april may june july august september october november december").split()  # noqa: SIM905
_MONTH_NUMBERS = {name: i for i, month in enumerate(_MONTHS, 1) for name in (month, month[:3], month[:4])}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_HOURS = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? ?(?P<half>[ap]m)?"
_ZONE = r" ?(?P<zone>[a-z]{1,5})? ?(?:(?P<east>[-+]\d\d?):?(?P<east_minutes>\d\d)?)?"
_CLOCK = rf"(?:(?:t|,? |,? at ){_HOURS}{_ZONE})?"
_SPELLINGS = (
    rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){_CLOCK}",
    rf"{_WEEKDAY}{_NAME} {_DAY} {_HOURS}{_ZONE} (?P<year>\d{{4}})",
    rf"(?P<left>\d\d?)[-/.](?P<right>\d\d?)[-/.]{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_DAY}[- /]{_NAME}[- /]{_YEAR}{_CLOCK}",
    rf"{_WEEKDAY}{_NAME} {_DAY},? {_YEAR}{_CLOCK}",
    rf"(?P<year>\d{{4}})(?P<month>\d\d)(?P<day>\d\d)t(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d(?:\.\d+)?)?{_ZONE}",
    r"(?P<year>\d{4})-(?P<month>\d\d)",
)
# Hours east of UTC. The American ones are as in RFC 822.
_ZONES = {
    "nst": -3.5,
    "ndt": -2.5,
    "hst": -10,
    "akst": -9,
    "akdt": -8,
    "pst": -8,
    "pdt": -7,
    "mst": -7,
    "mdt": -6,
    "cst": -6,
    "cdt": -5,
}
_ZONES |= {"est": -5, "edt": -4, "brt": -3, "": 0, "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1}
_ZONES |= {"cet": 1, "cest": 2, "mez": 1, "mesz": 2, "wat": 1, "cat": 2, "sast": 2, "eet": 2, "eest": 3, "eat": 3}
_ZONES |= {"msk": 3, "pkt": 5, "ist": 5.5, "wib": 7, "hkt": 8, "sgt": 8, "pht": 8, "awst": 8, "jst": 9, "kst": 9}
_ZONES |= {"acst": 9.5, "acdt": 10.5, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}
_BLOCK = 1 << 16
_FIELDS = ("year", "month", "day", "left", "right", "hour", "minute", "second", "east", "east_minutes", "zone")


def parse_dates(cells: pa.Array | pa.ChunkedArray, day_first: bool | None) -> Float64s:
    """Seconds since 1970, or NaN for null. A date without an offset is taken as UTC."""
    given = marks(cells.is_valid())
    unread = given.copy()
    fields = {name: np.zeros(len(cells)) for name in _FIELDS}
    fields["day"] += 1

    def read_block(start: int) -> None:
        text = pc.ascii_lower(cells[start : start + _BLOCK])
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        text = pc.replace_substring_regex(text, "[ \u00a0\u202f]{2,}|[\u00a0\u202f]", " ")
        left = unread[start : start + _BLOCK]
        for spelling in _SPELLINGS:
            if left.any():
                found = pc.extract_regex(text.filter(left), f"^{spelling}$")
                rows = np.flatnonzero(left)[marks(found.is_valid())]
                left[rows] = False
                for name, values in _numbers(found.drop_null()).items():
                    fields[name][start + rows] = values

    in_threads(read_block, range(0, len(cells), _BLOCK))
    refuse(unread, cells, "the time {} is neither a number nor a date in a known spelling, such as 2024-03-01 14:30")
    refuse(np.isnan(fields["zone"]), cells, "the time {} has an unknown zone. Write its offset instead, as in +01:00")
    _settle_day_and_month(fields, cells, day_first)
    seconds, real = _seconds(fields)
    refuse(given & ~real, cells, "the date {} does not exist")
    return np.where(given, seconds, np.nan)


def _numbers(found: pa.StructArray) -> dict[str, Float64s]:
    groups = {field.name: found.field(field.name) for field in found.type}
    if "second" in groups:
        groups["second"] = pc.replace_substring(groups["second"], ",", ".")
    numbers = {
        name: pc.if_else(pc.equal(text, ""), "0", text).cast(pa.float64()).to_numpy()
        for name, text in groups.items()
        if name in _FIELDS and name != "zone"
    }
    # Two-digit years follow POSIX: 69 is 1969 and 68 is 2068.
    short = marks(pc.equal(pc.binary_length(groups["year"]), 2))
    numbers["year"] = numbers["year"] + short * np.where(numbers["year"] < 69, 2000, 1900)
    if "name" in groups:
        known = pc.index_in(groups["name"], pa.array(list(_MONTH_NUMBERS))).fill_null(-1)
        numbers["month"] = np.array([*_MONTH_NUMBERS.values(), 0.0])[known.to_numpy()]
    if "zone" in groups:
        known = pc.index_in(groups["zone"], pa.array(list(_ZONES))).fill_null(-1)
        hours = np.array([*_ZONES.values(), np.nan])[known.to_numpy()]
        numbers["zone"] = np.where(marks(pc.equal(groups["east"], "")), hours, 0)
    if "half" in groups:
        hour, afternoon = numbers["hour"], marks(pc.equal(groups["half"], "pm"))
        numbers["hour"] = np.where(marks(pc.equal(groups["half"], "")) | (hour > 12), hour, hour % 12 + 12 * afternoon)
    return numbers


def _settle_day_and_month(fields: dict[str, Float64s], cells: pa.Array, day_first: bool | None) -> None:
    left, right = fields["left"], fields["right"]
    if day_first is None:
        day_first = bool((left > 12).any())
        if not day_first and not (right > 12).any():
            choices = read_option("day_first", True), read_option("day_first", False)
            cause = f"the date {{}} may have its day or its month first. Add {' or '.join(choices)}"
            refuse(left != right, cells, cause)
    day, month = (left, right) if day_first else (right, left)
    refuse(month > 12, cells, f"the date {{}} does not have its {'day' if day_first else 'month'} first, as expected")
    fields["day"] = np.where(month > 0, day, fields["day"])
    fields["month"] += month


def _seconds(fields: dict[str, Float64s]) -> tuple[Float64s, Bools]:
    """The moments, and which of them are on the calendar."""
    month, day, hour, minute, second = (fields[name] for name in ("month", "day", "hour", "minute", "second"))
    months = ((fields["year"] - 1970) * 12 + month - 1).astype(np.int64)
    begins, ends = np.array([months, months + 1]).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= ends - begins)
    real &= (hour * 60 + minute <= 24 * 60) & (minute < 60) & (second < 61) & (np.abs(fields["east"]) < 24)
    east = (fields["east"] + fields["zone"]) * 60 + np.copysign(fields["east_minutes"], fields["east"])
    whole = ((begins + day - 1) * 1440 + hour * 60 + minute - east) * 60
    # Through whole microseconds, so that every spelling of a moment gives the same float.
    return (whole * 1e6 + np.floor(second * 1e6 + 1e-3)) / 1e6, real
