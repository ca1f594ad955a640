"""The paper's method: `iae` trains on merged dominant triples, `iae-full` on every pair of every cascade."""

import logging
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from iae_fast import progress
from iae_fast.cascades import offsets_of, spans
from iae_fast.errors import TrainingError
from iae_fast.methods.base import Arrays, Goal, Job, Learned, Method, Ranker, Scored
from iae_fast.methods.solvers import Recipe, Trained, train
from iae_fast.methods.spaces import count_triples, lay_out, per_space, select
from iae_fast.workers import batches
from iae_kernels.arrays import Bools, Doubles, Floats, Longs
from iae_kernels.mining import DISTINCT, DOMINANT, FLAGGED
from iae_kernels.radial import longest_strand
from iae_kernels.ranking import Heads, Queries
from iae_kernels.spaces import Spaces

logger = logging.getLogger(__name__)

MAX_EXACT_CASCADE = 500_000  # past this, neighbouring positions have the same float32 level
MAX_VECTOR_BYTES = 8 << 30


class _Traits(NamedTuple):
    tile_side: int  # so that a tile stays in the processor's nearest caches
    visits_a_second: float  # per thread; rough, for estimates and for sharing out work
    max_visits: float


_TRAITS = {"vector": _Traits(256, 2e8, 2e11), "radial": _Traits(1024, 1.5e9, 1e12)}
_SAMPLED_VISITS_A_SECOND = 1.5e7
_EVENT_COST = 50  # in visits


class _Piece(NamedTuple):
    spaces: Spaces
    parts: int
    done: Doubles


def _train(job: Job, merge: bool) -> Learned:
    settings, threads = job.settings, job.workers.threads
    assert settings.solver is not None
    assert settings.epochs is not None
    assert settings.learning_rate is not None
    traits = _TRAITS[settings.solver]
    dim = settings.dim if settings.solver == "vector" else None
    side = traits.tile_side if dim else min(traits.tile_side, longest_strand(settings.learning_rate))
    recipe = Recipe(dim, settings.epochs, settings.learning_rate, merge, settings.sample, side)
    spaces, sources, slot_user, _ = lay_out(job.history, settings.seed)
    triples = count_triples(spaces)
    seconds = _cost(spaces, triples, recipe, traits)
    if seconds.sum() > 2 * threads:
        estimate = f"{seconds.sum() / threads:,.0f} s"
        logger.info(f"Training on {triples.sum():,} triples for {recipe.epochs} epochs: roughly {estimate}.")

    may_race = not settings.deterministic and job.workers.client is None
    too_big = max(0.2, seconds.sum() / threads) if may_race else np.inf
    runs = batches(seconds, max(0.005, seconds.sum() / (16 * threads)))
    runs.sort(key=lambda run: -seconds[run].sum())
    done = np.zeros((len(runs), threads))
    pieces = (
        _Piece(select(spaces, run), threads if seconds[run].max() > too_big else 1, row)
        for run, row in zip(runs, done, strict=True)
    )
    arrays: Arrays = {"slot_user": slot_user, "closeness": np.empty(len(slot_user), np.float32)}
    if dim:
        arrays["influence"] = np.empty((len(sources), dim), np.float32)
        arrays["susceptibility"] = np.empty((len(slot_user), dim), np.float32)
    loss, table_triples, tally = np.zeros(recipe.epochs), np.zeros(recipe.epochs, np.int64), np.zeros(3, np.int64)
    with progress.step("Training", int(triples.sum())) as advance:
        shown = 0.0

        def show() -> None:
            nonlocal shown
            advance(done.sum() - shown)
            shown = done.sum()

        results = job.workers.map(_train_piece, (recipe, job.workers.stop), pieces, show, ahead=len(runs))
        for run, row, trained in zip(runs, done, results, strict=True):
            slots = slice(spaces.slot_offsets[run.start], spaces.slot_offsets[run.stop])
            arrays["closeness"][slots] = -trained.log_distance
            if dim:
                arrays["influence"][run], arrays["susceptibility"][slots] = trained.influence, trained.susceptibility
            loss, table_triples, tally = (
                loss + trained.loss,
                table_triples + trained.table_triples,
                tally + trained.tally,
            )
            row[:] = triples[run].sum() / threads
            show()

    space_sizes = np.zeros(job.history.users, np.int64)
    space_sizes[sources] = np.diff(spaces.slot_offsets)
    arrays["slot_offsets"] = offsets_of(space_sizes)
    return Learned(arrays, {"slots": len(slot_user)} | _report(recipe, int(triples.sum()), loss, table_triples, tally))


def _train_piece(shared: tuple[Recipe, Bools], piece: _Piece) -> Trained:
    recipe, stop = shared
    return train(piece.spaces, recipe, piece.parts, stop, piece.done)


def _cost(spaces: Spaces, triples: Longs, recipe: Recipe, traits: _Traits) -> Doubles:
    """Rough seconds of one thread for each space. Refuses a job that is past the limits."""
    sizes = np.diff(spaces.event_offsets)
    events = per_space(spaces, sizes)
    if 4 * (recipe.dim or 0) * int(spaces.slot_offsets[-1]) > MAX_VECTOR_BYTES:
        raise TrainingError(
            f"{spaces.slot_offsets[-1]:,} slots of {recipe.dim} dimensions are past the limit of "
            f"{MAX_VECTOR_BYTES >> 30} GiB for vectors. Use --solver radial, which keeps one number per slot."
        )
    if recipe.draws:
        return events.astype(np.float64) * (recipe.draws * (recipe.epochs + 1) / _SAMPLED_VISITS_A_SECOND)
    visits = float(triples.sum()) * recipe.epochs * max(1, (recipe.dim or 0) / 75)
    if visits > traits.max_visits or sizes.max() > MAX_EXACT_CASCADE:
        raise TrainingError(
            f"This log has {triples.sum():,} triples, and its longest cascade has {sizes.max():,} adopters. "
            f"{recipe.epochs} exact epochs would take roughly {visits / traits.visits_a_second / 60:,.0f} minutes of "
            f"processor time. The limits are {traits.max_visits:.0e} visits of a triple and {MAX_EXACT_CASCADE:,} "
            "adopters. Add --sample 20 to draw 20 triples per event in each epoch."
        )
    seconds: Doubles = (triples + _EVENT_COST * events) * ((recipe.epochs + 1) / traits.visits_a_second)
    return seconds


def _report(recipe: Recipe, occurring: int, loss: Doubles, table_triples: Longs, tally: Longs) -> dict[str, Any]:
    if recipe.draws or not recipe.epochs:
        mean_loss = loss / np.maximum(table_triples, 1)
        return {"triples": int(table_triples[:1].sum()), "all_triples": occurring, "loss": mean_loss.tolist()}
    single = occurring - int(tally[FLAGGED])
    triples = single + int(tally[DOMINANT])
    merged = {"merged_triples": single + int(tally[DISTINCT])} if recipe.merge else {}
    return {"triples": triples, "all_triples": occurring, **merged, "loss": (loss / max(triples, 1)).tolist()}


class SpaceRanker(Ranker):
    """Ranks the source's space by distance. A score is minus the logarithm of the squared distance."""

    basis = "space"

    def room(self, queries: Queries, depth: int) -> Longs:
        sources, offsets = queries.user[queries.start], self.arrays["slot_offsets"]
        return np.where(sources >= 0, offsets[sources + 1] - offsets[sources], 0)

    def score(self, queries: Queries, goal: Goal, depth: int) -> Scored:
        room = self.room(queries, depth)
        offsets, slots = spans(self.arrays["slot_offsets"][queries.user[queries.start]], room)
        score = self.arrays["closeness"][slots]
        floor = np.zeros(len(room), np.float32)
        floor[room > 0] = np.minimum.reduceat(score, offsets[:-1][room > 0]) - 1
        slope = self.empty_heads(0 * room).slope
        return Scored(Heads(offsets[:-1], offsets[1:], self.arrays["slot_user"][slots], score, floor, slope))

    def vectors(self) -> pa.Table:
        if "influence" not in self.arrays:
            return super().vectors()
        ids, sources, sizes = self.history.log.users, self.history.sources, np.diff(self.arrays["slot_offsets"])
        slot_sources = np.repeat(np.arange(len(sizes)), sizes)
        return pa.concat_tables(
            [
                vector_table("influence", ids.take(sources), ids.take(sources), self.arrays["influence"]),
                vector_table(
                    "susceptibility",
                    ids.take(slot_sources),
                    ids.take(self.arrays["slot_user"]),
                    self.arrays["susceptibility"],
                ),
            ]
        )


def vector_table(kind: str, sources: pa.Array, users: pa.Array, rows: Floats) -> pa.Table:
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(rows.ravel()), rows.shape[1])
    return pa.table({"kind": pa.repeat(kind, len(rows)), "source": sources, "user": users, "vector": vectors})


_DEFAULTS = {"solver": "vector", "dim": 75, "epochs": 10, "learning_rate": 0.01, "sample": None}
IAE = Method(partial(_train, merge=True), SpaceRanker, _DEFAULTS)
IAE_FULL = Method(partial(_train, merge=False), SpaceRanker, _DEFAULTS)
