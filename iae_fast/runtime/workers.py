"""Running tasks on threads, or on a Dask cluster through the same code."""

import os
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.runtime.arguments import whole_number
from iae_fast.runtime.extras import require_extra
from iae_kernels.support.arrays import Bools, Float64s, Int64s

MAX_THREADS = 1024
_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Workers:
    threads: int = 1
    client: Any = None
    """A `distributed.Client`, or None."""
    stop: Bools = field(default_factory=lambda: np.zeros(1, np.bool_))
    """Set when a task fails or the user interrupts. Long kernels poll it, since Python cannot interrupt them."""

    def local(self) -> Workers:
        """The same threads, without the cluster."""
        return Workers(self.threads, None, self.stop)

    def map[Shared, Task, Result](
        self,
        function: Callable[[Shared, Task], Result],
        shared: Shared,
        tasks: Iterable[Task],
        waiting: Callable[[], None] = lambda: None,
        ahead: int | None = None,
    ) -> Iterator[Result]:
        """Yield `function(shared, task)` in order, with at most `ahead` tasks begun and not yet yielded.

        `shared` is sent to each cluster worker once. `waiting` is called ten times a second.
        """
        executor: Executor = ThreadPoolExecutor(self.threads)
        width = self.threads
        if self.client is not None:
            executor = self.client.get_executor(pure=False)
            width = max(1, sum(self.client.nthreads().values()))
            shared = _as_task(self.client, shared)
        pending: deque[Future[Result]] = deque()

        def oldest() -> Result:
            while not wait([pending[0]], timeout=_POLL_SECONDS).done:
                waiting()
            return pending.popleft().result()

        try:
            for task in tasks:
                pending.append(executor.submit(function, shared, task))
                if len(pending) >= (ahead or 3 * width):
                    yield oldest()
            while pending:
                yield oldest()
        except BaseException:
            self.stop[0] = True
            for future in pending:
                future.cancel()
            raise
        finally:
            executor.shutdown(wait=False)

    def run(self, *calls: Callable[[], Any]) -> list[Any]:
        """The results of different calls, which are begun in order on this machine's threads."""
        return list(self.local().map(lambda _, call: call(), None, calls))


def _as_task(client: Any, shared: Any) -> Any:
    """The scheduler keeps a task and can run it again. Scattered data would be lost with the workers that hold it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(pickle.loads, pickle.dumps(shared, pickle.HIGHEST_PROTOCOL), pure=False)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_workers(threads: int | None, cluster: Any) -> None:
    if threads is not None:
        whole_number("threads", threads, 1, MAX_THREADS)
    if not (cluster is None or isinstance(cluster, str) or hasattr(cluster, "get_executor")):
        raise bad_argument("cluster", f"must be a Dask client or a scheduler's address, not {type(cluster).__name__}.")


@contextmanager
def open_workers(threads: int | None = None, cluster: Any = None) -> Iterator[Workers]:
    """`cluster` is a Dask scheduler's address, or a client, which is left open."""
    check_workers(threads, cluster)
    threads = threads or usable_cores()
    with ExitStack() as stack:
        workers = Workers(int(threads), stack.enter_context(_connect(cluster)) if isinstance(cluster, str) else cluster)
        # An interrupt may land between two results, where `map` does not see it.
        stack.callback(workers.stop.fill, True)
        yield workers


def _connect(address: str) -> Any:
    require_extra("cluster", argument("cluster"))
    from distributed import Client

    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error


def batches(costs: Int64s | Float64s, budget: float) -> list[slice]:
    """Cut items into consecutive runs of about `budget` each. An item that exceeds it gets a run of its own."""
    filled = (np.cumsum(costs, dtype=np.float64) - costs) // budget
    cuts = np.flatnonzero((np.diff(filled) > 0) | (costs[1:] > budget)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(costs)]) if stop > start]
