"""The tables and models that a command writes to files."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from iae_fast.cli.bars import progress_bars
from iae_fast.cli.terminal import note
from iae_fast.runtime.files import check_outputs

if TYPE_CHECKING:
    import pyarrow as pa


def check_table_outputs(
    tables: Iterable[Path | None], inputs: Iterable[str | Path | None], other_outputs: Iterable[Path | None] = ()
) -> None:
    """Refuse, before any work is done, a table of an unknown format and any output that would replace an input."""
    paths = list(filter(None, tables))
    check_outputs([*paths, *other_outputs], inputs)
    for path in paths:
        from iae_fast.storage.tables import check_format

        check_format(path)


def check_model_output(model: Path, inputs: Iterable[str | Path | None]) -> None:
    from iae_fast.storage.model_file import check_replaceable

    check_outputs([model], inputs)
    check_replaceable(model)


def save_tables(tables: Iterable["pa.Table"], path: Path) -> None:
    from iae_fast.storage.tables import write_tables

    with progress_bars():
        write_tables(tables, path)
    note(f"Saved {path}.")
