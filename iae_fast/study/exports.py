"""What an outside model needs to enter a comparison, and what is needed to check one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from iae_fast.core.cascades import Cascades
from iae_fast.errors import InputError, argument
from iae_fast.evaluation.tasks import HeldOutQueries
from iae_fast.runtime.workers import batches
from iae_fast.storage.tables import write_tables
from iae_fast.study.comparison import Comparison
from iae_fast.study.external_rankings import query_ids

NAMES = ("train", "valid", "test", "queries", "next-queries", "size-queries", "scores")
_EVENTS_AT_ONCE = 1 << 20


def paths_in(folder: Path, suffix: str) -> list[Path]:
    """The paths to check before an export: its files, or the folder itself if that is still to be made."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder; {argument('export')} writes several files.")
    return [folder / f"{name}.{suffix}" for name in NAMES] if folder.exists() else [folder]


def export(comparison: Comparison, folder: str | Path, suffix: str = "parquet") -> list[Path]:
    """Write the split, the queries as running cascades, and each method's scores per test cascade and seed."""
    parts = comparison.parts
    assert parts.test
    split = parts.split._asdict()
    tables: dict[str, Iterable[pa.Table]] = {name: [part.to_table()] for name, part in split.items() if part}
    # Every cascade that `order` asks about, `audience` asks about too.
    for held_out in sorted(comparison.query_sets, key=lambda held_out: held_out.task == "audience"):
        tables[f"{held_out.task}-queries" if held_out.task in ("next", "size") else "queries"] = _queries(
            held_out, parts.test
        )
    if comparison.by_method:
        tables["scores"] = [per_cascade(comparison)]
    Path(folder).mkdir(exist_ok=True)
    paths = {name: Path(folder, f"{name}.{suffix}") for name in tables}
    for name, content in tables.items():
        write_tables(content, paths[name])
    return list(paths.values())


def per_cascade(comparison: Comparison) -> pa.Table:
    """A row per method, seed, task and test cascade. A task's score is the mean of its rows under `weight`."""
    test, tables = comparison.parts.test, []
    assert test
    for name, result in comparison.by_method.items():
        for task, runs in result.cascade_scores.items():
            for seed, (cascade, weight, metrics) in enumerate(runs, comparison.seed):
                labels = {"method": name, "seed": seed, "task": task}
                columns = {label: pa.repeat(value, len(cascade)) for label, value in labels.items()}
                columns |= {"cascade": test.ids.take(cascade), "source": test.users.take(test.sources[cascade])}
                columns |= {"known_source": comparison.known_source[cascade], "weight": weight}
                tables.append(pa.table(columns | metrics))
    return pa.concat_tables(tables, promote_options="default")


def _queries(held_out: HeldOutQueries, test: Cascades) -> Iterator[pa.Table]:
    ids, given = query_ids(held_out, test), held_out.queries.stop - held_out.queries.start
    for run in batches(given, _EVENTS_AT_ONCE):
        yield replace(test.take(held_out.cascade[run], given[run]), ids=ids[run]).to_table()
