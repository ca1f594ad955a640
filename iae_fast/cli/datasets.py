"""`iae-fast datasets`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Json
from iae_fast.cli.terminal import note, print_json, print_rows
from iae_fast.core.wording import plain

if TYPE_CHECKING:
    from iae_fast.data.datasets import Dataset


def datasets(
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Show these in full.")] = None,
    download: Annotated[bool, typer.Option("--download", help="Get their files now, and check the hashes.")] = False,
    json: Json = False,
) -> None:
    """List the public data sets that --dataset takes, with their credit and terms.

    \b
    Examples:
      iae-fast datasets
      iae-fast datasets twitter-569 --download
    """
    from iae_fast.data.datasets import catalogue, find_dataset
    from iae_fast.data.download import FOLDER_VARIABLE, data_folder

    chosen = [find_dataset(name) for name in names or catalogue()]
    if download:
        with progress_bars():
            for file in (file for dataset in chosen for file in dataset.files.values()):
                file.fetch()
    rows = list(map(_facts, chosen))
    if json:
        print_json({"folder": str(data_folder()), "datasets": rows})
        return
    if names:
        print("\n\n".join("\n".join(map(plain, _in_full(row))) for row in rows))
    else:
        print_rows([{key: row[key] for key in ("name", "here", "about", "credit")} for row in rows])
        note("Most state no licence; `iae-fast datasets NAME` shows a set's terms, split and files.")
    note(f"Files are kept in {data_folder()}; {FOLDER_VARIABLE} names another folder.")


def _facts(dataset: Dataset) -> dict[str, Any]:
    here = all(file.path.exists() for use, file in dataset.files.items() if use != "graph")
    facts = {key: getattr(dataset, key) for key in ("name", "about", "layout", "split", "credit", "terms")}
    return facts | {"here": "yes" if here else "no", "files": {use: file.url for use, file in dataset.files.items()}}


def _in_full(facts: dict[str, Any]) -> list[str]:
    fields = {key: value for key, value in facts.items() if key != "files"} | facts["files"]
    return [f"{key:8}{value}" for key, value in fields.items()]
