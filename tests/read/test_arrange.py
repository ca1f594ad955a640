import random
from datetime import date

import numpy as np
import pyarrow as pa
import pytest

import iae_fast
from iae_fast import ReadOptions, prepare
from iae_fast.errors import InputError
from iae_fast.read.log import read
from iae_fast.storage.tables import write_tables
from tests.read import naive

LOG = {"m": [("a", 1), ("b", 5), ("c", 9)], "n": [("b", 4), ("a", 6), ("d", 6), ("c", 8)], "o": [("d", 9)]}


def table_of(events):
    return pa.table(dict(zip(("cascade", "user", "time"), zip(*events, strict=True), strict=True)))


def random_events(seed):
    chance = random.Random(seed)
    return [(f"m{chance.randrange(6)}", f"u{chance.randrange(60)}", chance.randrange(40)) for _ in range(seed * 9 + 20)]


def test_random_logs_with_ties_and_repeats_equal_the_naive_reading():
    for seed in range(40):
        events = random_events(seed)
        cascades, summary = read(table_of(events))
        rows = naive.prepare(events)
        assert naive.rows(cascades.to_table()) == rows
        assert cascades.users.to_pylist() == list(dict.fromkeys(row[1] for row in rows))
        assert summary.events + summary.repeats == len(events)


def test_random_repost_logs_with_some_authors_equal_the_naive_reading():
    for seed in range(40):
        events, chance = random_events(seed), random.Random(seed)
        authors = {f"m{c}": f"u{chance.randrange(70)}" for c in range(4)}
        column = [authors.get(cascade) if chance.random() < 0.5 else None for cascade, _, _ in events]
        named = {cascade: (author, None) for (cascade, _, _), author in zip(events, column, strict=True) if author}
        rows = naive.rows(prepare(table_of(events).append_column("author", [column])))
        assert sorted(rows) == sorted(naive.prepare(events, named))


def test_equal_times_share_a_position():
    cascades, summary = read([list(zip("abcde", [5, 5, 7, 7, 9], strict=True))])
    assert (cascades.position.tolist(), summary.ties_for_first) == ([0, 1, 2, 2, 4], 1)


def test_shuffled_rows_give_the_same_table_and_rankings():
    log = iae_fast.simulate(cascades=60, users=200, sources=10)
    log = log.set_column(2, "time", pa.array(np.argsort(np.argsort(log["time"].to_numpy(), kind="stable"))))
    shuffled = log.take(np.random.default_rng(0).permutation(len(log)))
    assert prepare(shuffled).equals(prepare(log))
    source = log["user"][0].as_py()
    first, second = (iae_fast.rank(iae_fast.fit(rows, method="own"), source) for rows in (log, shuffled))
    assert first.equals(second)


def test_overlapping_files_equal_their_union(tmp_path):
    events = sorted(random_events(9), key=lambda event: event[2])
    write_tables([table_of(events[:70])], tmp_path / "monday.csv")
    write_tables([table_of(events[30:])], tmp_path / "tuesday.parquet")
    assert prepare(tmp_path).equals(prepare(table_of(events)))


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        "=a b 5 c 5 d 6\nb\n'=c a 1.25\n",
        "cascade,user,time\nm,a,2024-03-01T10:00:00.000001Z\nm,b,2024-03-01T10:00:00.000001Z\n",
        "cascade,user,position\nm,a,0\nm,b,1\nm,c,1\nn,b,0\n",
        "cascade,user,time,author,author_time\nm,b,2,a,3\n",
    ],
)
def test_a_prepared_table_reads_back_the_same(save, tmp_path, text, suffix):
    table, path = prepare(save(text, "raw")), tmp_path / f"prepared.{suffix}"
    write_tables([table], path)
    assert prepare(path).equals(table)
    assert prepare(table).equals(table)


def test_a_window_never_makes_a_reposter_the_source():
    cascades, summary = read(LOG, ReadOptions(since=2, until="8"))
    assert naive.rows(cascades.to_table()) == [("n", "b", 0, 4), ("n", "a", 1, 6), ("n", "d", 1, 6)]
    assert (summary.outside_window, summary.repeats) == (5, 0)


@pytest.mark.parametrize(
    "times", [("2024-03-01", "2024-03-02"), (1709251200, 1709337600), (1709251200e3, 1709337600e3)]
)
def test_a_date_selects_among_dates_and_unix_times(times):
    log = [[("a", time), ("b", time)] for time in times]
    assert read(log, ReadOptions(since="2024-03-02")).cascades.ids.to_pylist() == ["2"]
    assert read(log, ReadOptions(until=date(2024, 3, 2))).cascades.ids.to_pylist() == ["1"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"since": "2024-03-01"}, "the log's times are numbers"),
        ({"since": "soon"}, "--since: the time 'soon'"),
        ({"since": 5, "until": 5}, "must be earlier"),
        ({"since": 100}, "there are no events. Check --since"),
        ({"until": 5, "ignore_times": True}, "--until needs times"),
    ],
)
def test_a_window_that_cannot_work_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        read(LOG, ReadOptions(**options))


def test_an_excluded_source_takes_its_cascade_along(save):
    for excluded in (["a", "d"], save("a\r\nd\r\n")):
        cascades, summary = read(LOG, ReadOptions(exclude_users=excluded))
        assert naive.rows(cascades.to_table()) == [("n", "b", 0, 4), ("n", "c", 1, 8)]
        assert (cascades.users.to_pylist(), summary.excluded) == (["b", "c"], 6)


def test_cascades_pass_through_unless_options_select():
    cascades = read(LOG).cascades
    assert read(cascades, ReadOptions(user_column="who")).cascades is cascades
    assert read(cascades, ReadOptions(ignore_times=True)).cascades.position.tolist() == [0, 1, 2, 0, 1, 2, 3, 0]
