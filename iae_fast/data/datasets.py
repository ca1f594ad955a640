"""The public data sets of `datasets.yaml`: where their files are, and how the field splits them."""

import logging
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from iae_fast.core.cascades import Cascades
from iae_fast.core.wording import count
from iae_fast.data.download import RemoteFile
from iae_fast.data.split import Split, as_tables, describe_split
from iae_fast.errors import InputError
from iae_fast.read.log import read
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime.arguments import check_type

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    name: str
    about: str
    layout: str
    files: dict[str, RemoteFile]
    """By use: "train", "valid" and "test", or "all"; and "graph"."""
    credit: str
    terms: str
    sizes: tuple[int, int] | None = None
    """With one file for all: the fewest and most users of a cascade that is kept."""
    cuts: tuple[float, float] | None = None
    """With one file for all: the shares of cascades, by start, at which validation and test begin."""

    @property
    def split(self) -> str:
        if self.cuts is None:
            return "its own files"
        return "by start, at {:.0%} and {:.0%}".format(*self.cuts)


@cache
def catalogue() -> dict[str, Dataset]:
    package = Path(__file__).parents[1]
    # A wheel has the file inside the package; a checkout has it at the root.
    path = next(path for path in (package / "datasets.yaml", package.parent / "datasets.yaml") if path.exists())
    sets = {}
    for name, entry in yaml.safe_load(path.read_text("utf-8")).items():
        url = entry.pop("url")
        files = {use: RemoteFile(name, url=f"{url}/{file['name']}", **file) for use, file in entry.pop("files").items()}
        sets[name] = Dataset(name, files=files, **entry)
    return sets


def find_dataset(name: str) -> Dataset:
    check_type("name", name, str)
    if name.lower() not in catalogue():
        raise InputError(f"There is no data set {name!r}. Choose from {', '.join(catalogue())}.")
    return catalogue()[name.lower()]


def dataset_tables(name: str, options: ReadOptions = DEFAULTS) -> Split[pa.Table]:
    """Give the training, validation and test parts of a public data set, and download it if need be.

    Args:
        name: A name that `iae-fast datasets` lists, such as "twitter".
        options: Which events to keep. They never move a cascade from one part to another.

    Example:
        >>> train, valid, test = iae_fast.dataset_tables("christianity")  # doctest: +SKIP
    """
    return as_tables(load_dataset(name, options))


def load_dataset(name: str, options: ReadOptions = DEFAULTS) -> Split[Cascades]:
    """A data set in its usual split. Options select among its events, and never move a cascade to another part."""
    dataset = find_dataset(name)
    check_type("options", options, ReadOptions)
    if options != options.selection():
        raise InputError("A named data set has its own layout; leave out the options that describe a file.")
    plain = ReadOptions(layout=dataset.layout)
    chosen = replace(options, layout=dataset.layout)

    def load(use: str, options: ReadOptions) -> Cascades:
        cascades = read(dataset.files[use].fetch(), options, quiet=options is not chosen).cascades
        return cascades if use == "all" else replace(cascades, ids=pc.binary_join_element_wise(use, cascades.ids, ":"))

    if dataset.sizes is None or dataset.cuts is None:
        valid = load("valid", chosen) if "valid" in dataset.files else None
        split = Split(load("train", chosen), valid, load("test", chosen))
    else:
        selected = load("all", chosen)
        whole = load("all", plain) if options.selects else selected
        kept = np.flatnonzero((whole.sizes >= dataset.sizes[0]) & (whole.sizes <= dataset.sizes[1]))
        if len(kept) < len(whole):
            others = count(len(whole) - len(kept), "cascade")
            logger.info("This set keeps cascades of %d to %d users, and leaves out %s.", *dataset.sizes, others)
        parts = []
        for members in np.split(kept, [int(cut * len(kept)) for cut in dataset.cuts]):
            found = pc.index_in(whole.ids.take(members), selected.ids)
            parts.append(selected.take(found.drop_null().to_numpy().astype(np.int64)))
        if not (len(parts[0]) and len(parts[2])):
            raise InputError(f"That selection leaves nothing of the training or test part of {dataset.name}.")
        split = Split(parts[0], parts[1] if len(parts[1]) else None, parts[2])
    logger.info("Data set %s: %s.", dataset.name, describe_split(split))
    return split


def graph_path(name: str) -> Path | None:
    """The edge list of a data set's social graph, if it has one."""
    graph = find_dataset(name).files.get("graph")
    return graph.fetch() if graph else None
