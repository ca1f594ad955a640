"""Putting queries to a ranker in batches of bounded size."""

from collections.abc import Callable, Iterator

from iae_fast.methods.base import Ranker
from iae_fast.runtime import progress
from iae_fast.runtime.workers import Workers, batches
from iae_kernels.support.arrays import Int64s

_BATCH_ENTRIES = 1 << 20
_BATCH_QUERIES = 2048
_QUERY_COST = _BATCH_ENTRIES // _BATCH_QUERIES


def in_batches[Task, Result](
    function: Callable[[Ranker, Task], Result],
    ranker: Ranker,
    costs: Int64s,
    task_for: Callable[[slice], Task],
    workers: Workers,
    label: str,
) -> Iterator[tuple[slice, Result]]:
    """Run queries whose `costs` are in head entries and output rows. Yields each batch's slice and result, in order."""
    costs = costs + _QUERY_COST
    total = int(costs.sum())
    # Small jobs are cut finer, so that every thread has a share.
    budget = min(max(total // (4 * workers.threads), _BATCH_ENTRIES // 32), _BATCH_ENTRIES)
    runs = [slice(0, len(costs))] if 0 < total <= budget else batches(costs, budget)
    if len(runs) == 1:
        yield runs[0], function(ranker, task_for(runs[0]))
        return
    with progress.step(label, len(costs)) as advance:
        for run, result in zip(runs, workers.map(function, ranker, map(task_for, runs)), strict=True):
            advance(run.stop - run.start)
            yield run, result
