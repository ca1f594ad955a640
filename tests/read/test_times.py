import random
from datetime import UTC, datetime, timedelta, timezone

import pyarrow as pa
import pytest

from iae_fast import ReadOptions
from iae_fast.read.events import BadRow
from iae_fast.read.times import parse_times

SPELLINGS = [
    "%Y-%m-%dT%H:%M:%S%z",
    "%Y-%m-%d %H:%M:%S.%f",
    "%Y-%m-%d %H:%M:%S UTC",
    "%Y/%m/%d %H:%M",
    "%Y%m%dT%H%M%SZ",
    "%a %b %d %H:%M:%S %z %Y",
    "%a, %d %b %Y %H:%M:%S %z",
    "%d.%m.%Y %H:%M:%S",
    "%d/%m/%y",
    "%m/%d/%Y %I:%M:%S %p",
    "%d-%b-%y",
    "%B %d, %Y %I:%M %p",
    "%A, %d %B %Y",
]


def seconds(*texts, **options):
    return parse_times(pa.array(texts), ReadOptions(**options)).values.tolist()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling_agrees_with_the_standard_library(spelling):
    chance = random.Random(0)
    zones = [timezone(timedelta(minutes=minutes)) for minutes in (-210, -30, 0, 345)]
    texts = [
        datetime.fromtimestamp(chance.uniform(0, 2e9), chance.choice(zones)).strftime(spelling) for _ in range(300)
    ]
    moments = [datetime.strptime(text, spelling) for text in texts]
    assert seconds(*texts) == [moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() for moment in moments]


def test_spellings_may_be_mixed():
    assert seconds("1970-01-02", "1970-01-02T01:00+01:00", "Jan 2, 1970 12:00 AM", " 2 January 1970") == [86400] * 4


def test_day_or_month_first_is_never_guessed():
    with pytest.raises(BadRow, match="--day-first or --month-first"):
        seconds("01/01/1970", "02/01/1970")
    assert seconds("02/01/1970", day_first=True) == seconds("1/2/70", day_first=False) == [86400]
    assert seconds("02/01/1970", "13/01/1970") == seconds("01/02/1970", "01/13/1970") == [86400, 12 * 86400]


@pytest.mark.parametrize(
    "texts",
    [
        ("2024-02-29", "2023-02-29"),
        ("2024-01-01", "2024-01-01 25:00"),
        ("13/01/2024", "01/13/2024"),
        ("1 May 2024", "1 Maybe 2024"),
        ("2024-01-01", "1700000000"),
        ("1700000000", "2024-01-01"),
        ("1", "1e999"),
    ],
)
def test_a_bad_time_is_refused_with_its_row(texts):
    with pytest.raises(BadRow) as caught:
        seconds(*texts)
    assert caught.value.row == 1


def test_a_zones_abbreviation_is_its_offset():
    assert seconds("1970-01-02 01:00:00 CET", "1970-01-02 02:00 CEST", "Thu Jan 01 19:00:00 EST 1970") == [86400] * 3
    assert seconds("1970-01-02 05:30 IST", "1970-01-02 1:00 AM UTC+1", "1970-01-01 4:00 PM PST") == [86400] * 3
    with pytest.raises(BadRow, match="unknown zone"):
        seconds("1970-01-02 01:00:00 XYZ")
