"""Training every source's space: sharing out the work, its limits, and the report."""

import logging
from typing import Any, NamedTuple

import numpy as np

from iae_fast.core.cascades import offsets_of
from iae_fast.errors import TrainingError, argument
from iae_fast.methods.base import Arrays, Job, Learned
from iae_fast.methods.iae.solvers import Recipe, Trained, solve
from iae_fast.methods.iae.spaces import count_triples, per_space, select, spaces_of
from iae_fast.runtime import progress
from iae_fast.runtime.workers import batches
from iae_kernels.iae.mining import DISTINCT, DOMINANT, FLAGGED
from iae_kernels.iae.radial import longest_strand
from iae_kernels.iae.spaces import Spaces
from iae_kernels.support.arrays import Bools, Float64s, Int32s, Int64s

logger = logging.getLogger(__name__)

MAX_EXACT_CASCADE = 500_000  # past this, neighbouring positions have the same float32 level
MAX_VECTOR_BYTES = 8 << 30


class _SolverCosts(NamedTuple):
    tile_side: int  # so that a tile stays in the processor's nearest caches
    visits_a_second: float  # per thread; rough, for estimates and for sharing out work
    max_visits: float


_SOLVER_COSTS = {"vector": _SolverCosts(256, 2e8, 2e11), "radial": _SolverCosts(1024, 1.5e9, 1e12)}
_SAMPLED_VISITS_A_SECOND = 1.5e7
_EVENT_COST = 50  # in visits


class _Piece(NamedTuple):
    spaces: Spaces
    parts: int
    done: Float64s


def train(job: Job, merge: bool, sources: Int32s | None = None) -> Learned:
    """Train the spaces of `sources`, or of all."""
    settings, threads = job.settings, job.workers.threads
    assert settings.solver is not None
    assert settings.epochs is not None
    assert settings.learning_rate is not None
    costs = _SOLVER_COSTS[settings.solver]
    dim = settings.dim if settings.solver == "vector" else None
    side = costs.tile_side if dim else min(costs.tile_side, longest_strand(settings.learning_rate))
    recipe = Recipe(dim, settings.epochs, settings.learning_rate, merge, settings.sample, side)
    spaces, sources, slot_user, _ = spaces_of(job.history, settings.seed, sources)
    triples = count_triples(spaces)
    seconds = _cost(spaces, triples, recipe, costs)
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
    return solve(piece.spaces, recipe, piece.parts, stop, piece.done)


def _cost(spaces: Spaces, triples: Int64s, recipe: Recipe, costs: _SolverCosts) -> Float64s:
    """Rough seconds of one thread for each space. Refuses a job that is past the limits."""
    sizes = np.diff(spaces.event_offsets)
    events = per_space(spaces, sizes)
    if 4 * (recipe.dim or 0) * int(spaces.slot_offsets[-1]) > MAX_VECTOR_BYTES:
        raise TrainingError(
            f"{spaces.slot_offsets[-1]:,} slots of {recipe.dim} dimensions are past the limit of "
            f"{MAX_VECTOR_BYTES >> 30} GiB for vectors. "
            f"Use {argument('solver', 'radial')}, which keeps one number per slot."
        )
    if recipe.draws:
        return events.astype(np.float64) * (recipe.draws * (recipe.epochs + 1) / _SAMPLED_VISITS_A_SECOND)
    visits = float(triples.sum()) * recipe.epochs * max(1, (recipe.dim or 0) / 75)
    if visits > costs.max_visits or sizes.max(initial=0) > MAX_EXACT_CASCADE:
        raise TrainingError(
            f"This log has {triples.sum():,} triples, and its longest cascade has {sizes.max():,} adopters. "
            f"{recipe.epochs} exact epochs would take roughly {visits / costs.visits_a_second / 60:,.0f} minutes of "
            f"processor time. The limits are {costs.max_visits:.0e} visits of a triple and {MAX_EXACT_CASCADE:,} "
            f"adopters. Add {argument('sample', 20)} to draw 20 triples per event in each epoch."
        )
    seconds: Float64s = (triples + _EVENT_COST * events) * ((recipe.epochs + 1) / costs.visits_a_second)
    return seconds


def _report(recipe: Recipe, occurring: int, loss: Float64s, table_triples: Int64s, tally: Int64s) -> dict[str, Any]:
    if recipe.draws or not recipe.epochs:
        mean_loss = loss / np.maximum(table_triples, 1)
        return {"triples": int(table_triples[:1].sum()), "all_triples": occurring, "loss": mean_loss.tolist()}
    single = occurring - int(tally[FLAGGED])
    triples = single + int(tally[DOMINANT])
    merged = {"merged_triples": single + int(tally[DISTINCT])} if recipe.merge else {}
    return {"triples": triples, "all_triples": occurring, **merged, "loss": (loss / max(triples, 1)).tolist()}
