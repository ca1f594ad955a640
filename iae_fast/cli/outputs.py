"""The tables and models that a command writes to files."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from iae_fast.cli.bars import progress_bars
from iae_fast.cli.terminal import note
from iae_fast.errors import InputError
from iae_fast.read.options import ReadOptions
from iae_fast.runtime.files import check_outputs

if TYPE_CHECKING:
    import pyarrow as pa

_COLUMNS_OF_A_LOG = 2  # at least a cascade and a user


def check_table_outputs(
    tables: Iterable[Path | None], inputs: Iterable[str | Path | None], other_outputs: Iterable[Path | None] = ()
) -> None:
    """Refuse, before any work is done, a table of an unknown format and any output that would replace an input."""
    paths = list(filter(None, tables))
    check_outputs([*paths, *other_outputs], inputs)
    for path in paths:
        from iae_fast.storage.tables import check_format

        check_format(path)


def refuse_replacing_logs(
    tables: Iterable[Path | None],
    report: Path | None,
    inputs: Sequence[str] | None,
    options: ReadOptions,
    written_columns: Sequence[str] = (),
) -> None:
    """`-o *.csv` makes the first of several logs the output. One with just the `written_columns` is no log."""
    if not inputs or not (log := Path(inputs[0])).is_file():
        return
    for output in filter(None, [*tables, report]):
        if output.suffix == log.suffix and output.is_file() and output.stat().st_size:
            columns = _columns(output, options)
            alike = columns != set(written_columns) and len(columns & _columns(log, options)) >= _COLUMNS_OF_A_LOG
            if alike or output == report:
                raise InputError(
                    f"{output} exists and looks like another log, so it is not replaced; choose another name."
                )


def _columns(path: Path, options: ReadOptions) -> set[str]:
    from iae_fast.read.formats import open_inputs, open_rows

    with suppress(InputError):
        for file in open_inputs([path], options):
            return set(open_rows(file, options).columns)
    return set()


def check_model_output(model: Path, inputs: Iterable[str | Path | None]) -> None:
    from iae_fast.storage.model_file import check_replaceable

    check_outputs([model], inputs)
    check_replaceable(model)


def save_tables(tables: Iterable[pa.Table], path: Path) -> None:
    from iae_fast.storage.tables import write_tables

    with progress_bars():
        write_tables(tables, path)
    note(f"Saved {path}.")
