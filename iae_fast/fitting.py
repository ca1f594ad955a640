"""Training a model from a log."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from iae_fast.core.history import History
from iae_fast.errors import InputError
from iae_fast.methods import find_method
from iae_fast.methods.base import Job
from iae_fast.model import Model
from iae_fast.read import Log, read
from iae_fast.read.options import DEFAULTS, ReadOptions
from iae_fast.runtime.workers import open_workers
from iae_fast.settings import DEFAULT_METHOD, Settings, Solver

logger = logging.getLogger(__name__)

MAX_EVENTS = 2**31 - 1
_OPTIONAL = ("solver", "dim", "epochs", "learning_rate", "sample")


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
    graph: pa.Table | str | Path | None = None,
    threads: int | None = None,
    cluster: Any = None,
    options: ReadOptions = DEFAULTS,
) -> Model:
    """Train on a log: a table, a data frame, a list of cascades or files. Settings left None take the method's own.

    `cluster` is a Dask client or a scheduler's address.
    """
    settings = with_defaults(Settings(method, solver, dim, epochs, learning_rate, sample, seed, deterministic))
    chosen = find_method(method)
    if graph is not None and not chosen.uses_graph:
        logger.info(f"{method} does not use --graph.")
        graph = None
    if isinstance(graph, str | Path):
        from iae_fast.read.graph import read_edges

        graph = read_edges(graph)
    with open_workers(threads, cluster) as workers:
        cascades = read(log, options).cascades
        if not len(cascades) < len(cascades.user) <= MAX_EVENTS:
            raise InputError(f"A log to train on needs at least one adopter, and at most {MAX_EVENTS:,} events.")
        history = History.of(cascades)
        del cascades
        return Model(settings, history, chosen.train(Job(history, settings, workers, graph)))


def with_defaults(settings: Settings) -> Settings:
    """Fill in the method's defaults, and drop, with a note, the settings that it does not have."""
    defaults = find_method(settings.method).defaults
    values: dict[str, Any] = {}
    for name in _OPTIONAL:
        value = getattr(settings, name)
        if name not in defaults and value is not None:
            logger.info(f"{settings.method} does not use --{name.replace('_', '-')}.")
        values[name] = (defaults[name] if value is None else value) if name in defaults else None
    return replace(settings, **values)
