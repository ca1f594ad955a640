"""`iae-fast prepare`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Json, Seed, as_flag
from iae_fast.cli.input_flags import Dataset, Inputs, check_files_or_dataset, with_read_options
from iae_fast.cli.outputs import check_table_outputs, refuse_replacing_logs
from iae_fast.cli.terminal import note, print_json
from iae_fast.errors import InputError, spell_arguments
from iae_fast.read.options import ReadOptions
from iae_fast.settings import DEFAULT_TEST_SHARE

if TYPE_CHECKING:
    from iae_fast.core.cascades import Cascades

_SPLIT_FLAGS = {"by": "split", "at": "split_at", "test": "test_share", "valid": "valid_share"}
_DEFAULT_VALID_SHARE = 0.1
_COLUMNS = "cascade", "user", "position", "time"
_EVENTS_AT_ONCE = 1 << 20


def _file(*names: str, help: str) -> Any:
    return typer.Option(*names, metavar="FILE", help=help)


@with_read_options
def prepare(
    inputs: Inputs = None,
    *,
    output: Annotated[
        Path | None,
        _file("--output", "-o", help="A .parquet, .csv, .jsonl or .xlsx file: the log, or its training part."),
    ] = None,
    test_output: Annotated[Path | None, _file(help="Split the log, and write its test part here.")] = None,
    valid_output: Annotated[Path | None, _file(help="Also hold out a validation part, and write it here.")] = None,
    dataset: Dataset = None,
    split: Annotated[
        str | None,
        typer.Option(
            metavar="moment|start|random",
            help="moment: training holds no event from after the held-out cascades begin. "
            "start: the same cascades, kept whole.  [default: moment]",
        ),
    ] = None,
    split_at: Annotated[str | None, typer.Option(metavar="TIME", help="When the test part begins.")] = None,
    test_share: Annotated[float | None, typer.Option(help=f"Of the cascades.  [default: {DEFAULT_TEST_SHARE}]")] = None,
    valid_share: Annotated[
        float | None, typer.Option(help=f"Of the cascades.  [default: {_DEFAULT_VALID_SHARE}]")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
    options: ReadOptions,
) -> None:
    """Clean a log into one table of cascade, user, position and time, and show its profile.

    \b
    Examples:
      iae-fast prepare shares.csv
      iae-fast prepare exports/ -o events.parquet --since 2024-03-01
      iae-fast prepare log.tsv -o events.csv --cascade-column url --user-column who
      iae-fast prepare shares.csv -o train.parquet --test-output test.parquet
    """
    from iae_fast.data.datasets import load_dataset
    from iae_fast.data.split import split_cascades
    from iae_fast.read.log import read

    spell_arguments(partial(as_flag, renamed=_SPLIT_FLAGS))
    outputs = {"train": output, "valid": valid_output, "test": test_output}
    splitting = any(flag is not None for flag in (split, split_at, test_share, valid_share))
    check_files_or_dataset(inputs, dataset, splitting)
    if (splitting or test_output or valid_output) and not (output and test_output):
        raise InputError("A split needs -o for its training part and --test-output for its test part.")
    if valid_share is not None and not valid_output:
        raise InputError("--valid-share needs --valid-output.")
    if split_at is not None and test_share is not None:
        raise InputError("Give either --split-at or --test-share.")
    check_table_outputs(outputs.values(), inputs or ())
    refuse_replacing_logs(outputs.values(), None, inputs, options, _COLUMNS)

    facts: dict[str, Any] = {}
    with progress_bars():
        if dataset:
            parts = load_dataset(dataset, options)._asdict()
            whole = parts["train"]
        else:
            whole, summary = read(inputs or [], options)
            facts, parts = asdict(summary), {"train": whole}
    if test_output and not dataset:
        test = DEFAULT_TEST_SHARE if test_share is None else test_share
        valid = (_DEFAULT_VALID_SHARE if valid_share is None else valid_share) if valid_output else 0.0
        parts = split_cascades(whole, split or "moment", test, valid, seed, split_at, options.day_first)._asdict()
    if valid_output and parts["valid"] is None:
        raise InputError("This split has no validation part; leave out --valid-output.")
    for name, target in outputs.items():
        if target:
            _write(parts[name], target)
    profile = iae_fast.profile_log(whole)
    if json:
        sizes = {f"{name}_cascades": len(part) for name, part in parts.items() if part and len(parts) > 1}
        print_json(facts | asdict(profile) | sizes)
    else:
        print(profile.describe())


def _write(cascades: Cascades, path: Path) -> None:
    import numpy as np

    from iae_fast.storage.tables import write_tables

    batches = np.flatnonzero(np.diff(cascades.offsets[:-1] // _EVENTS_AT_ONCE)) + 1
    write_tables((cascades.take(chosen).to_table() for chosen in np.split(np.arange(len(cascades)), batches)), path)
    note(f"Wrote {len(cascades.user):,} events to {path}.")
