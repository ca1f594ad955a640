"""Times as numbers or dates, in any column type, turned into floats. Dates become seconds since 1970 in UTC."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iae_fast.core.units import SECONDS_PER_DAY, UNITS_PER_SECOND, unix_units_per_second
from iae_fast.core.wording import quote
from iae_fast.errors import InputError
from iae_fast.read.dates import parse_dates
from iae_fast.read.events import BadRow, marks, plainly_typed, refuse
from iae_fast.read.ids import NONE
from iae_fast.read.options import Moment, ReadOptions, read_option
from iae_kernels.support.arrays import Float64s

NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_SPREADSHEET_DAYS, _DAY_OF_1970 = (36_526, 51_136), 25_569
_GROUPING = "[ '\u00a0\u202f\u2019]"
_WITH_POINT = rf"^(?:{NUMBER}|[-+]?[1-9]\d{{0,2}}(?:(?:,|{_GROUPING})\d{{3}})+(?:\.\d*)?)$"
_WITH_COMMA = _WITH_POINT.replace(",|", "@|").replace(r"\.", ",").replace("@", r"\.")


class Times(NamedTuple):
    values: Float64s
    """NaN where the cell is empty."""
    dated: bool = False


def parse_times(column: pa.Array | pa.ChunkedArray, options: ReadOptions) -> Times:
    column = plainly_typed(column)
    kind = column.type
    if pa.types.is_date(kind):
        return parse_times(column.cast(pa.timestamp("ms")), options)
    if pa.types.is_timestamp(kind) or pa.types.is_duration(kind):
        dated = pa.types.is_timestamp(kind)
        if kind.unit == "ns" and dated:
            return parse_times(column.cast(pa.timestamp("us", kind.tz), safe=False), options)
        return Times(_floats(column.cast(pa.int64())) / UNITS_PER_SECOND[kind.unit], dated)
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_null(kind):
        values = _floats(column)
        refuse(np.isinf(values), column, "the time {} is not a finite number")
        return Times(values)
    if not (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
        raise BadRow(0, f"a time must be a number or a date, not {kind}")
    return parse_plain(column, options) or _parse_spelled(column, options)


def _floats(column: pa.Array | pa.ChunkedArray) -> Float64s:
    """A copy that the caller may sort, made chunk by chunk to spare memory."""
    values, start = np.empty(len(column)), 0
    for chunk in column.chunks if isinstance(column, pa.ChunkedArray) else [column]:
        values[start : start + len(chunk)] = chunk.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        start += len(chunk)
    return values


def parse_plain(text: pa.Array | pa.ChunkedArray, options: ReadOptions) -> Times | None:
    """The quick way, for text that holds plain numbers and for ISO 8601 in one style."""
    if not (pa.types.is_string(text.type) or pa.types.is_large_string(text.type)):
        return None
    kinds = [pa.timestamp("us", "UTC"), pa.timestamp("us")]
    for kind in kinds if options.decimal_comma else [pa.float64(), *kinds]:
        try:
            text[:64].cast(kind)  # a cast that fails still visits every value, and slowly
            times = Times(_floats(text)) if kind == pa.float64() else parse_times(text.cast(kind), options)
            return None if np.isinf(times.values).any() else times
        except pa.ArrowInvalid:
            continue
    return None


def _parse_spelled(cells: pa.Array | pa.ChunkedArray, options: ReadOptions) -> Times:
    text = pc.utf8_trim(cells, ' \t\u00a0"')
    text = pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array(["", "nat", *NONE])), None, text)
    if plain := parse_plain(text, options):
        return plain
    first = text.drop_null()[:1]
    if marks(pc.match_substring_regex(first, f"{_WITH_POINT}|{_WITH_COMMA}")).all():
        return Times(_parse_numbers(text, options.decimal_comma))
    return Times(parse_dates(text, options.day_first), dated=True)


def _parse_numbers(text: pa.Array | pa.ChunkedArray, decimal_comma: bool | None) -> Float64s:
    misfits = {
        comma: marks(pc.invert(pc.match_substring_regex(text, pattern)))
        for comma, pattern in ((False, _WITH_POINT), (True, _WITH_COMMA))
    }
    if decimal_comma is None:
        if not misfits[False].any() and not misfits[True].any():
            refuse(marks(pc.match_substring(text, ",")), text, _ambiguous_number())
        decimal_comma = bool(misfits[True].sum() < misfits[False].sum())
    refuse(misfits[decimal_comma], text, "the time {} is not a number like the others")
    digits = pc.replace_substring_regex(text, _GROUPING + (r"|\." if decimal_comma else "|,"), "")
    return parse_times(pc.replace_substring(digits, ",", ".").cast(pa.float64()), ReadOptions()).values


def _ambiguous_number() -> str:
    choices = read_option("decimal_comma", True), read_option("decimal_comma", False)
    return f"the time {{}} may have decimals or thousands. Add {' or '.join(choices)}"


def refuse_grouping_points(text: pa.ChunkedArray, times: Times) -> None:
    """For files that are likely to write decimals with a comma: refuse times that could all be thousands."""
    if times.dated or np.fmax.reduce(times.values, initial=0) >= 1000:
        return
    if marks(pc.match_substring_regex(text, r"^\s*(\d{0,3}|[1-9]\d{0,2}\.\d{3})\s*$")).all():
        refuse(marks(pc.match_substring(text, ".")), text, _ambiguous_number())


def from_spreadsheet_days(times: Times) -> Times:
    """A date that has lost its format is a count of days. Numbers that all mean 2000 to 2040 are taken so."""
    values = times.values
    if times.dated or not _SPREADSHEET_DAYS[0] <= np.fmax.reduce(values, initial=0) <= _SPREADSHEET_DAYS[1]:
        return times
    if np.nanmin(values) < _SPREADSHEET_DAYS[0]:
        return times
    return Times(np.round((values - _DAY_OF_1970) * SECONDS_PER_DAY, 3), dated=True)


def parse_moment(moment: Moment, named: str, log: Times, day_first: bool | None = None) -> float:
    """A moment on a log's own scale. A date also suits Unix times. Errors call the argument `named`."""
    text = moment.isoformat() if isinstance(moment, date) else str(moment)
    try:
        values, dated = parse_times(pa.array([text]), ReadOptions(day_first=day_first))
    except BadRow as error:
        raise InputError(f"{named}: {error.cause}.") from None
    value = float(values[0])
    earliest = np.fmin.reduce(log.values, initial=np.nan)
    if np.isnan(value):
        raise InputError(f"{named} needs a number or a date, not {quote(text)}.")
    if np.isnan(earliest):
        raise InputError(f"{named} needs times, and this log is read without any.")
    if log.dated and not dated and value < 1e8:
        raise InputError(f"{named} {text} is a number, but the log has dates. Write it like 2024-03-01.")
    if dated and not log.dated:
        scale = unix_units_per_second(earliest)
        if scale is None:
            raise InputError(f"{named} {text} is a date, but the log's times are numbers such as {earliest:.15g}.")
        return value * scale
    return value
