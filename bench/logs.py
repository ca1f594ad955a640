"""Logs of the shapes that are timed, nearly all made up. Each is written once, as CSV, under `.benchmarks/logs`."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

import iae_fast
from bench.timed_sets import timed_set

FOLDER = Path(__file__).parents[1] / ".benchmarks" / "logs"
SEED = 11  # no setting was chosen on these logs


def digg(scale=1):
    return iae_fast.simulate(3553 * scale, 140_000 * scale, 1229 * scale, 620, SEED)


def _with_user_first(table, user, chosen):
    """Put `user` a second before the start of each chosen cascade."""
    starts = table.group_by("cascade", use_threads=False).aggregate([("time", "min")])
    starts = starts.filter(chosen(len(starts)))
    added = [starts["cascade"], pa.repeat(user, len(starts)), pc.subtract(starts["time_min"], 1.0)]
    return pa.concat_tables([pa.table(added, schema=table.schema), table])


def _one_user_everywhere():
    table = digg()
    ends = table.group_by("cascade", use_threads=False).aggregate([("time", "max")])
    added = [ends["cascade"], pa.repeat("everywhere", len(ends)), pc.add(ends["time_max"], 1.0)]
    return pa.concat_tables([table, pa.table(added, schema=table.schema)])


def long_cascade(size):
    """An ordinary log with one huge cascade in the middle of it."""
    table = iae_fast.simulate(15 * size // 870, size, 5 * size // 870, 620, SEED)
    users = pa.array([f"u{user}" for user in np.random.default_rng(SEED).permutation(size)])
    added = [pa.repeat("long", size), users, pc.mean(table["time"]).as_py() // 1 + np.arange(size)]
    return pa.concat_tables([table, pa.table(added, schema=table.schema)])


def _strangers():
    event = np.arange(2_000_000)
    cascade, user = pa.array(event // 20).cast(pa.string()), pa.array(event).cast(pa.string())
    return pa.table({"cascade": cascade, "user": user, "time": 1.7e9 + event})


def busy_source(table):
    return _with_user_first(table, "busy", lambda cascades: np.arange(cascades) % 2 == 0)


SHAPES = {
    "mid": lambda: iae_fast.simulate(2000, 20_000, 700, 84, SEED),
    "digg": digg,
    "digg-x10": lambda: digg(10),
    "tiny-cascades": lambda: iae_fast.simulate(800_000, 140_000, 40_000, 3, SEED),
    "busy-source": lambda: busy_source(digg()),
    "long-cascade": lambda: long_cascade(200_000),
    "user-everywhere": _one_user_everywhere,
    "strangers": _strangers,
    "weibo-ced": lambda: timed_set("weibo-ced").log.to_table().drop_columns("position"),
}
REAL_SHAPES = ("weibo-ced",)


def write_csv(table, path):
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none"))
    return path


def csv_of(shape):
    path = FOLDER / f"{shape}.csv"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        write_csv(SHAPES[shape](), path.with_suffix(".part")).rename(path)
    return path


def hundred_million_events():
    """As Parquet: Digg-sized logs over the same months, each with its own cascades and users."""
    path = FOLDER / "hundred-million.parquet"
    if not path.exists():
        table = pyarrow.csv.read_csv(csv_of("digg"))
        with pyarrow.parquet.ParquetWriter(path.with_suffix(".part"), table.schema) as writer:
            for part in range(-(-(10**8) // len(table))):
                ids = (pc.binary_join_element_wise(table[name], str(part), "-") for name in ("cascade", "user"))
                writer.write_table(pa.table([*ids, pc.add(table["time"], part)], schema=table.schema))
        path.with_suffix(".part").rename(path)
    return path
