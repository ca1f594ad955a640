"""A trained model, and the questions that it answers."""

import functools
import inspect
import logging
import os
import threading
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, Concatenate, cast

import numpy as np
import pyarrow as pa

from iae_fast.core.durations import Duration, parse_duration
from iae_fast.core.history import History
from iae_fast.core.moments import describe_moment
from iae_fast.core.wording import count
from iae_fast.errors import InputError, argument, bad_argument
from iae_fast.methods import find_method
from iae_fast.methods.base import Job, Learned, Ranker
from iae_fast.prediction.forecasting import forecast_table
from iae_fast.prediction.query import Question, UserIds, resolve_queries
from iae_fast.prediction.ranking import ranking_request, ranking_tables
from iae_fast.prediction.when import require_shared_clock
from iae_fast.read.options import DEFAULTS, Moment, ReadOptions, read_option
from iae_fast.runtime.arguments import boolean, check_type
from iae_fast.runtime.workers import check_workers, open_workers
from iae_fast.settings import RankTask, Settings, Task
from iae_fast.storage.model_file import ModelRecord, Provenance, write_record

if TYPE_CHECKING:
    from iae_fast.decisions.candidates import Candidates
    from iae_fast.evaluation.scoring import Evaluation
    from iae_fast.read.log import Log


logger = logging.getLogger(__name__)
# Not an attribute of the model, which a lock would keep from being pickled.
_RETRAINING = threading.Lock()


class Model:
    """A trained model: its settings, its training log and what was learned from it. `fit` and `load` make one.

    Results are Arrow tables, which `to_pandas()` and `to_pylist()` convert. Several threads may use a model at once.

    Attributes:
        settings: What the model was trained with, with the method's defaults filled in.
    """

    def __init__(
        self, settings: Settings, history: History, learned: Learned, provenance: Provenance | None = None
    ) -> None:
        self.settings, self.history = settings, history
        self._method = find_method(settings.method)
        self._learned = learned
        self._provenance = provenance or self._method.provenance

    def __repr__(self) -> str:
        log = self.history.log
        sizes = {"cascade": len(log), "event": len(log.user), "user": len(log.users)}
        sizes["source"] = len(self.history.sources)
        return f"<Model {self.settings.method}: {', '.join(count(size, noun) for noun, size in sizes.items())}>"

    def rank(
        self,
        source: UserIds | None = None,
        *,
        after: UserIds = (),
        cascades: "Log | None" = None,
        all_sources: bool = False,
        running: bool = False,
        at: Moment | None = None,
        age: Duration | None = None,
        within: Duration | None = None,
        task: RankTask = "audience",
        top: int | None = None,
        candidates: UserIds | os.PathLike[str] | None = None,
        explain: bool = False,
        threads: int | None = None,
        cluster: Any = None,
        options: ReadOptions = DEFAULTS,
    ) -> pa.Table:
        """List the users who are likeliest to share a message.

        Give one of `source`, `cascades`, `all_sources` and `running`. A length of time is text such as "30m", "24h" or
        "7d", a `timedelta`, or a number in the log's own unit.

        Args:
            source: The user who starts the message. A list, array or Series of users asks about each of them.
            after: The users who have shared it so far, in order.
            cascades: Running cascades, in any form that `fit` reads. Each is one query.
            all_sources: Ask about every source in the training log.
            running: Ask about the cascades in the model's own log that may still be running.
            at: The time that it is now. Later rows of `cascades` are ignored. The default is their latest time or,
                without any, the end of the model's log. "last-event" asks about each cascade at its own last event.
            age: Ask about each cascade as it stood this long after its start, in place of `at`.
            within: Count only what happens within this time from now. The default is until the cascade ends.
            task: "audience" asks who shares the message at all, and "next" asks who shares it next.
            top: How many users to list for each query. The default is 20, or all of the `candidates`.
            candidates: Rank only these users. A `Path` names a file that lists them.
            explain: Add a column that gives each row's main evidence in words.
            threads: How many threads to use. The default is one for each core.
            cluster: A Dask client, or the address of a Dask scheduler, to spread the queries over.
            options: How to read `cascades`.

        Returns:
            One row for each query and user, with `source`, `rank`, `user`, `score` and `basis`. An "iae-plus" model
            adds `probability` and `expected_position`. The basis is "popularity" where nothing links the user to the
            query, as when the model knows none of its users.

        Example:
            >>> model = iae_fast.fit([["ann", "bob", "cy"], ["ann", "bob"], ["dee", "cy"], ["eve", "cy"]])
            >>> for row in model.rank(["ann", "stranger"], top=1).to_pylist():
            ...     print(row["source"], row["user"], row["basis"])
            ann bob evidence
            stranger cy popularity
        """
        tables = self.rank_batches(
            source,
            after=after,
            cascades=cascades,
            all_sources=all_sources,
            running=running,
            at=at,
            age=age,
            within=within,
            task=task,
            top=top,
            candidates=candidates,
            explain=explain,
            threads=threads,
            cluster=cluster,
            options=options,
        )
        return pa.concat_tables(tables)

    def rank_batches(
        self,
        source: UserIds | None = None,
        *,
        after: UserIds = (),
        cascades: "Log | None" = None,
        all_sources: bool = False,
        running: bool = False,
        at: Moment | None = None,
        age: Duration | None = None,
        within: Duration | None = None,
        task: RankTask = "audience",
        top: int | None = None,
        candidates: UserIds | os.PathLike[str] | None = None,
        explain: bool = False,
        threads: int | None = None,
        cluster: Any = None,
        options: ReadOptions = DEFAULTS,
    ) -> Iterator[pa.Table]:
        """Rank as `rank` does, and yield the rows in tables of bounded size. No query is split between two tables.

        The arguments are checked by the call itself, before the first table is asked for.

        Example:
            >>> model = iae_fast.fit(iae_fast.simulate(), "own")
            >>> sum(len(table) for table in model.rank_batches(all_sources=True, top=100))
            30000
        """
        check_workers(threads, cluster)
        request = ranking_request(self.history, task, top, candidates, explain)
        asked = resolve_queries(
            self.history, Question(source, after, cascades, all_sources, running, at, age, within, options)
        )
        self._retrain_if_outdated(threads)
        return ranking_tables(self.ranker, asked, request, threads, cluster)

    def forecast(
        self,
        source: UserIds | None = None,
        *,
        after: UserIds = (),
        cascades: "Log | None" = None,
        all_sources: bool = False,
        running: bool = False,
        at: Moment | None = None,
        age: Duration | None = None,
        within: Duration | None = None,
        threads: int | None = None,
        cluster: Any = None,
        options: ReadOptions = DEFAULTS,
    ) -> pa.Table:
        """Predict how many more users will share each message. Only an "iae-plus" model can do this.

        The arguments ask about sources or running cascades exactly as those of `rank` do.

        Returns:
            One row for each query, the largest audience first, with `source`, `adopters_so_far` and `last_event`.
            The further adopters within the horizon are given by their mean (`expected_audience`), their typical number
            (`typical_audience`), their 10% and 90% points (`audience_low` and `audience_high`) and the chance that
            there are none (`chance_ended`). The `basis` is "unknown source" where the log lacks the source.

        Example:
            >>> log = [["ann", "bob", "cy", "dee", "eve"], ["bob", "cy"]] * 20
            >>> iae_fast.fit(log).forecast(all_sources=True)["source"].to_pylist()
            ['ann', 'bob']
        """
        with open_workers(threads, cluster) as workers:
            asked = resolve_queries(
                self.history, Question(source, after, cascades, all_sources, running, at, age, within, options)
            )
            self._retrain_if_outdated(threads)
            return forecast_table(self.ranker, asked, workers)

    def evaluate(
        self,
        test: "Log",
        task: Task = "audience",
        *,
        given: int = 0,
        age: Duration | None = None,
        within: Duration | None = None,
        end_token: bool = False,
        baselines: bool = True,
        threads: int | None = None,
        cluster: Any = None,
        options: ReadOptions = DEFAULTS,
    ) -> "Evaluation":
        """Score the model on cascades that it was not trained on, beside the counting methods.

        Args:
            test: The held-out cascades, in any form that `fit` reads. Cascades from the training log are refused.
            task: "audience" scores who shares a message, "order" who comes early, "next" who shares it next, and
                "size" how many more share it.
            given: How many adopters to reveal, for "audience" and "order".
            age: For "size", how long after its start each cascade is asked about. The default is a 24th of `within`.
            within: For "size", the horizon. The default is a day, or about as long as the log's cascades usually last.
            end_token: For "next", count the end of each cascade as a target, as published tables do.
            baselines: Whether to score the counting methods too.
            threads: How many threads to use. The default is one for each core.
            cluster: A Dask client, or the address of a Dask scheduler, to spread the queries over.
            options: How to read `test`.

        Example:
            >>> train, _, test = iae_fast.split_log(iae_fast.simulate())
            >>> iae_fast.fit(train).evaluate(test).scores["method"].to_pylist()
            ['iae-plus', 'popularity', 'own', 'cooccurrence']
        """
        # Imported late: a process that only ranks starts sooner without the readers and the metrics.
        from iae_fast.evaluation.scoring import evaluate_ranker, evaluation_request

        with open_workers(threads, cluster) as workers:
            request = evaluation_request(self.history, test, task, given, (age, within), end_token, baselines, options)
            self._retrain_if_outdated(threads)
            return evaluate_ranker(self.settings.method, self.ranker, request, workers)

    def update(
        self,
        log: "Log | None" = None,
        *,
        refit: bool = False,
        keep: Duration | None = None,
        threads: int | None = None,
        options: ReadOptions = DEFAULTS,
    ) -> "Model":
        """Make a model that also knows some new events, in far less time than a `fit`. This one stays as it is.

        Events join the cascade that has their id, even if its source is not among them. Events that the model has
        already seen change nothing. "iae-plus" keeps its networks, "iae" and "iae-full" give what a full fit would, and
        the other methods are trained again, except for the neural ones, which cannot be updated.

        Args:
            log: The new events, in any form that `fit` reads.
            refit: Train everything again on the joined log.
            keep: Drop the cascades whose last event is longer ago than this, at the end of the joined log.
            threads: How many threads to use. The default is one for each core.
            options: How to read `log`. Its `exclude_users` are erased from the model's own log as well.

        Example:
            >>> model = iae_fast.fit({"m1": [("ann", 0), ("bob", 60)]})
            >>> model.update({"m1": [("bob", 60), ("cy", 95)], "m2": [("bob", 200)]})
            <Model iae-plus: 2 cascades, 4 events, 3 users, 2 sources>
        """
        from iae_fast.data.batch import updated_log

        check_type("options", options, ReadOptions)
        refit, kept = boolean("refit", refit), None if keep is None else parse_duration("keep", keep, self.history.log)
        if kept is not None:
            require_shared_clock("keep", self.history.log)
        if log is None and not (refit or kept or options.excludes_users):
            ways = argument("refit", True), argument("keep"), read_option("exclude_users")
            raise InputError("There is nothing to update. Give new events, {}, {} or {}.".format(*ways))
        if self._method.uses_graph:
            raise InputError(
                f"{self.settings.method} cannot be updated: it trains on a social graph, which a model does not store. "
                "Fit it again on the old and the new events together."
            )
        with open_workers(threads) as workers:
            job = Job(History.to_train_on(updated_log(self.history, log, kept, options)), self.settings, workers)
            if refit or not self._method.can_read(self._provenance):
                return Model(self.settings, job.history, self._method.train(job))
            return Model(self.settings, job.history, self._method.brought_up_to_date(job, self.history, self._learned))

    def seeds(
        self,
        top: int | None = None,
        *,
        candidates: "Candidates | None" = None,
        targets: UserIds | os.PathLike[str] | None = None,
        budget: float | None = None,
        within: Duration | None = None,
        threads: int | None = None,
    ) -> pa.Table:
        """Choose the accounts whose one post each would reach the most distinct people. This needs "iae-plus".

        It is a prediction from past posts, and not a measured effect of paying someone. One lucky post in the past
        counts for little.

        Args:
            top: How many accounts to choose. The default is 10.
            candidates: The accounts to choose from: ids, a dict from id to cost, a table with the columns `user` and
                `cost`, or the `Path` of a file. The default is every account that has started a cascade.
            targets: Count only these users. A `Path` names a file that lists them.
            budget: In place of `top`, the most that the chosen candidates may cost together.
            within: Count only the shares within this time of a post. The default is until its cascade ends.
            threads: How many threads to use. The default is one for each core.

        Returns:
            One row for each pick, with `rank`, `user`, the people that it adds (`gain`) and their running `total`. With
            a budget, it also has each pick's `cost` and what has been `spent` so far.

        Example:
            >>> log = [["ann", "a", "b", "c"], ["bob", "a", "b", "c"], ["cy", "x", "y"]] * 30
            >>> iae_fast.fit(log).seeds(2)["user"].to_pylist()[1]
            'cy'
        """
        from iae_fast.decisions.seeds import seed_request, seed_table

        with open_workers(threads) as workers:
            request = seed_request(self.history, top, candidates, targets, budget, within)
            self._retrain_if_outdated(threads)
            return seed_table(self.ranker, request, workers)

    def watch(
        self, top: int | None = None, *, candidates: "Candidates | None" = None, threads: int | None = None
    ) -> pa.Table:
        """Choose the accounts to follow so as to hear of the most cascades, as early as possible.

        Args:
            top: How many accounts to choose. The default is 20.
            candidates: The accounts to choose from: ids, or the `Path` of a file. The default is every known account.
            threads: How many threads to use. The default is one for each core.

        Returns:
            One row for each pick, with `rank`, `user`, `gain` and the running `total`. The total is the share of the
            adoptions in later cascades that can be expected to come after a watched account has joined their cascade.

        Example:
            >>> iae_fast.fit([[f"s{n}", "early", "late"] for n in range(20)], "own").watch(1).to_pylist()
            [{'rank': 1, 'user': 'early', 'gain': 0.5, 'total': 0.5}]
        """
        from iae_fast.decisions.watch import watch_table

        with open_workers(threads) as workers:
            return watch_table(self.history, top, candidates, workers)

    def report(
        self, path: str | os.PathLike[str], *, within: Duration | None = None, threads: int | None = None
    ) -> list[str]:
        """Write one HTML page for an analyst: running cascades, whom to watch and to seed, and how far to trust that.

        Args:
            path: The file to write. It needs no other file and no network.
            within: The horizon. The default is a day, or about as long as the log's cascades usually last.
            threads: How many threads to use. The default is one for each core.

        Returns:
            The sentences of the page's summary.

        Example:
            >>> iae_fast.fit(iae_fast.simulate(300)).report("report.html")[0].startswith("The log holds")
            True
        """
        from iae_fast.pages.analyst_page import write_analyst_page

        with open_workers(threads) as workers:
            self._retrain_if_outdated(threads)
            return write_analyst_page(path, self.ranker, self.settings, within, workers)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model to one file, which also holds its whole training log.

        An older model at the path is replaced only once the new one is complete. Any other file is left as it is, and
        raises `InputError`.
        """
        if not isinstance(path, str | os.PathLike):
            raise bad_argument("path", f"must name a file, and cannot be a {type(path).__name__}.")
        write_record(ModelRecord(self._method.provenance, self.settings, self.history, *self.learned), path)

    def users(self) -> pa.Table:
        """List every known `user` with the number of `cascades` that hold them, the most popular first.

        Example:
            >>> iae_fast.fit([["ann", "bob"], ["cy", "bob"]]).users().to_pydict()
            {'user': ['bob', 'ann', 'cy'], 'cascades': [2, 1, 1]}
        """
        return pa.table({"user": self.history.log.users, "cascades": self.history.popularity})

    def vectors(self) -> pa.Table:
        """List the learned vectors, with their `kind`, `source`, `user` and `vector`.

        The kind is "influence" or "susceptibility", or "shared" where a method has one vector for each user. The
        counting methods, "iae-plus" and the radial solver keep no vectors, and raise `InputError`.

        Example:
            >>> iae_fast.fit([["ann", "bob", "cy"]], "iae", dim=4).vectors()["kind"].to_pylist()
            ['influence', 'susceptibility', 'susceptibility']
        """
        return self.ranker.vectors()

    def info(self) -> dict[str, Any]:
        """Give the settings, what the training log covers, what training reported, and the release that did it.

        Example:
            >>> facts = iae_fast.fit([["ann", "bob", "cy"]], "iae").info()
            >>> facts["events"], facts["triples"]
            (3, 1)
        """
        log = self.history.log
        facts = {name: value for name, value in asdict(self.settings).items() if value is not None}
        facts |= {"cascades": len(log), "events": len(log.user), "users": len(log.users)}
        facts["sources"] = len(self.history.sources)
        for name, extreme in (("first_time", np.nanmin), ("last_time", np.nanmax)):
            moment = float(extreme(log.time)) if log.timed else None
            facts[name] = describe_moment(moment, dated=True) if moment is not None and log.dated else moment
        facts |= {"triples": 0, **self._learned.report}
        return facts | {"release": self._provenance.release, "revision": self._provenance.revision}

    @property
    def learned(self) -> Learned:
        self._retrain_if_outdated(threads=None)
        return self._learned

    @functools.cached_property
    def ranker(self) -> Ranker:
        return self._method.ranker(self.history, self.learned.arrays)

    def _retrain_if_outdated(self, threads: int | None) -> None:
        """The log, settings and seed determine what is learned, so arrays of an older revision are just made again."""
        if self._method.can_read(self._provenance):
            return
        with _RETRAINING, open_workers(threads) as workers:
            if self._method.can_read(self._provenance):  # another thread was first
                return
            logger.warning(
                f"This model was written by iae-fast {self._provenance.release}, and {self.settings.method} has "
                "changed since, so it is being trained again from its own log. The file stays as it is. "
                "To spare this step, fit the model again, or load and save it once in Python."
            )
            self._learned = self._method.train(Job(self.history, self.settings, workers))
            self._provenance = self._method.provenance


def _as_function[**Arguments, Result](
    method: Callable[Concatenate[Model, Arguments], Result],
) -> Callable[Concatenate[Model, Arguments], Result]:
    """A method as a function whose first argument, `model`, is checked."""

    def function(model: Model, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if not isinstance(model, Model):
            raise bad_argument("model", f"must be what `fit` or `load` returned, not a {type(model).__name__}.")
        return method(model, *arguments, **keywords)

    functools.update_wrapper(function, method, assigned=("__name__", "__doc__"))
    function.__qualname__ = method.__name__
    signature = inspect.signature(method)
    own, *others = signature.parameters.values()
    function.__signature__ = signature.replace(parameters=[own.replace(name="model"), *others])  # type: ignore[attr-defined]
    return cast(Callable[Concatenate[Model, Arguments], Result], function)


rank = _as_function(Model.rank)
rank_batches = _as_function(Model.rank_batches)
forecast = _as_function(Model.forecast)
evaluate = _as_function(Model.evaluate)
update = _as_function(Model.update)
seeds = _as_function(Model.seeds)
watch = _as_function(Model.watch)
report = _as_function(Model.report)
