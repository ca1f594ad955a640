"""Training a model from a log."""

import logging
import os
from typing import Any

import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.errors import argument
from iae_fast.methods import find_method
from iae_fast.methods.base import Job
from iae_fast.methods.defaults import with_defaults
from iae_fast.model import Model
from iae_fast.read.graph import edges_of
from iae_fast.read.log import Log, read
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime.workers import open_workers
from iae_fast.settings import DEFAULT_METHOD, Settings, Solver

logger = logging.getLogger(__name__)


def fit(
    log: Log,
    method: str = DEFAULT_METHOD,
    *,
    solver: Solver | None = None,
    dim: int | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    sample: int | None = None,
    seed: int = 0,
    deterministic: bool = False,
    graph: pa.Table | str | os.PathLike[str] | None = None,
    threads: int | None = None,
    cluster: Any = None,
    options: ReadOptions = DEFAULTS,
) -> Model:
    """Train a model on a log of who shared which message when.

    A setting that is left as None takes the method's own default. One that the method lacks is ignored, with a note.

    Args:
        log: A path or a list of paths, an Arrow table, a pandas or polars frame, or a list or dict of cascades.
        method: "iae-plus", the paper's "iae" or "iae-full", or a baseline: "popularity", "own", "cooccurrence",
            "cdk", "pae", "topo-lstm" or "dce".
        solver: For the paper's method, "vector" takes the paper's own step and "radial" a quicker one on distances.
        dim: The number of dimensions of a vector.
        epochs: The number of passes over the log.
        learning_rate: The size of a step, above 0 and below 0.5.
        sample: How many triples to draw for each event in each epoch.
        seed: The seed of every random choice.
        deterministic: Never let threads race, so that any number of threads gives the same model.
        graph: A social graph for "topo-lstm" and "dce", as a table of two columns of users or as an edge list's path.
        threads: How many threads to use. The default is one for each core.
        cluster: A Dask client, or the address of a Dask scheduler, to spread the work over.
        options: How to read the log, and which part of it to keep.

    Raises:
        InputError: The log or an argument cannot be used.
        TrainingError: Training diverged, or the job is past a limit of the method.

    Example:
        >>> iae_fast.fit({"m1": [("ann", 0), ("bob", 60), ("cy", 95)], "m2": [("bob", 200), ("cy", 230)]})
        <Model iae-plus: 2 cascades, 5 events, 3 users, 2 sources>
    """
    settings = with_defaults(Settings(method, solver, dim, epochs, learning_rate, sample, seed, deterministic))
    chosen = find_method(method)
    if graph is not None and not chosen.uses_graph:
        logger.info(f"{method} does not use {argument('graph')}.")
        graph = None
    with open_workers(threads, cluster) as workers:
        edges = edges_of(graph)
        history = History.to_train_on(read(log, options).cascades)
        return Model(settings, history, chosen.train(Job(history, settings, workers, edges)))
