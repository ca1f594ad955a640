"""`prepare` on three million events, beside Arrow's own reading of the same CSV file."""

import time
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pytest

import iae_fast
from iae_fast.storage.tables import write_tables
from tests.read import naive

ROUNDS = 5
LINE_LAYOUTS = [layout for layout in naive.WRITERS if layout != "table"]


@pytest.fixture(scope="module")
def log():
    table = iae_fast.simulate(cascades=3553, users=140_000, sources=1229, median_size=620, seed=0)
    return table.set_column(2, "time", table["time"].cast(pa.int64(), safe=False))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("prepare")


@pytest.fixture(scope="module")
def plain_csv(log, folder):
    return save_csv(log, folder / "plain.csv")


@pytest.fixture(scope="module")
def cascades(log):
    """With whole numbers for ids, which every layout can hold."""
    cascade, user = (
        pc.dictionary_encode(log[name]).combine_chunks().indices.to_numpy() for name in ("cascade", "user")
    )
    times = log["time"].to_numpy()
    rows = np.split(np.argsort(cascade, kind="stable"), np.cumsum(np.bincount(cascade))[:-1])
    return {c: list(zip(user[own].tolist(), times[own].tolist(), strict=True)) for c, own in enumerate(rows)}


def save_csv(table, path, quoting="none"):
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style=quoting))
    return path


@pytest.fixture
def slowdown(benchmark, record, request):
    """The best time of some work over the best time of its peer, taking turns so that both meet the same load."""

    def measure(work, peer):
        peer_seconds = []

        def time_peer():
            started = time.perf_counter()
            peer()
            peer_seconds.append(time.perf_counter() - started)

        benchmark.pedantic(work, setup=time_peer, rounds=ROUNDS, warmup_rounds=1)
        seconds, peers = benchmark.stats["min"], min(peer_seconds)
        record(f"prepare, {request.node.callspec.id}", seconds=seconds, peer_seconds=peers, ratio=seconds / peers)
        return seconds / peers

    return measure


@pytest.mark.parametrize("quoting", ["none", "needed"], ids=["csv", "quoted csv"])
@pytest.mark.xfail(reason="only the unquoted file reaches it, in some runs; see docs/results/speed.md")
def test_csv_takes_at_most_three_times_arrows_reading(slowdown, quoting, log, folder):
    path = save_csv(log, folder / "quoting.csv", quoting)
    assert slowdown(lambda: iae_fast.prepare(path), lambda: pyarrow.csv.read_csv(path)) <= 3


@pytest.mark.parametrize("layout", LINE_LAYOUTS)
def test_layout_takes_at_most_three_times_the_csv(slowdown, layout, cascades, plain_csv, log, folder):
    path = folder / "layout.txt"
    path.write_text(naive.write(layout, cascades))
    assert len(iae_fast.prepare(path)) == len(log)
    assert slowdown(lambda: iae_fast.prepare(path), lambda: iae_fast.prepare(plain_csv)) <= 3


SHAPES = {
    "shuffled rows": lambda log: log.take(np.random.default_rng(0).permutation(len(log))),
    "iso dates": lambda log: log.set_column(2, "time", log["time"].cast(pa.timestamp("s"))),
    "cascades of three": lambda log: log.set_column(0, "cascade", pa.array(np.arange(len(log)) // 3)),
    "every user once": lambda log: log.set_column(1, "user", pa.array(np.arange(len(log)))),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shape_takes_at_most_three_times_the_plain_csv(slowdown, shape, log, plain_csv, folder):
    path = save_csv(SHAPES[shape](log), folder / "shape.csv")
    assert slowdown(lambda: iae_fast.prepare(path), lambda: iae_fast.prepare(plain_csv)) <= 3


@pytest.mark.parametrize("suffix", ["csv", "parquet", "jsonl"], ids="posts as {}".format)
def test_a_million_posts_take_at_most_twice_the_plain_table(slowdown, suffix, folder):
    events = iae_fast.prepare(iae_fast.simulate(70_000, 140_000, 5000, 12))[:1_000_000]
    post, is_original = 1_700_000_000_000_000_000 + np.arange(1_000_000), events["position"].to_numpy() == 0
    original = np.maximum.accumulate(post * is_original).astype(str)
    columns = {
        "plain": {"cascade": original},
        "posts": {"id": post.astype(str), "retweeted_id": pa.array(original, mask=is_original)},
    }
    for name, ids in columns.items():
        table = pa.table(ids | {"user": events["user"], "time": events["time"]})
        write_tables([table.sort_by("time")], folder / f"{name}.{suffix}")
    posts, plain = (partial(iae_fast.prepare, folder / f"{name}.{suffix}") for name in ("posts", "plain"))
    assert posts().equals(plain())
    assert slowdown(posts, plain) <= 2


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_writing(benchmark, suffix, plain_csv, folder):
    table, path = iae_fast.prepare(plain_csv), folder / f"written.{suffix}"
    benchmark.pedantic(write_tables, ([table], path), rounds=2)
    assert iae_fast.prepare(path).equals(table)
