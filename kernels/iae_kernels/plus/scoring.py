"""The default method's two passes over queries: drawing examples to learn from, and scoring."""

from typing import NamedTuple

import numpy as np

from iae_kernels.plus.features import ALONE, CONTEXT, Desk, fill_context, fill_rows
from iae_kernels.plus.index import Evidence
from iae_kernels.plus.mlp import Activations, forward
from iae_kernels.plus.neighbours import Given
from iae_kernels.plus.retrieval import PRIOR_BLEND, Pool, Tuning, fill_pool
from iae_kernels.ranks.heads import Heads
from iae_kernels.support.arrays import Float32s, Int32s, Int64s, UInt64s
from iae_kernels.support.jit import inline, kernel
from iae_kernels.support.rng import below

SURE_DEPTH = 128
POPULAR = 8192
_GRAIN = 1 << 24


class Drawn(NamedTuple):
    """Up to `rows.shape[1]` users from each query's shortlist."""

    size: Int64s
    rows: Float32s
    log_cheap: Float32s
    chance: Float32s  # that the user would be drawn
    step: Int32s  # how many adopters came between the query and this one, or -1 for a silent user


class Drawing(NamedTuple):
    end: Int64s  # per query: where its cascade's events stop
    work_limit: int
    state: UInt64s


@kernel
def draw_examples(
    evidence: Evidence, given: Given, drawing: Drawing, tuning: Tuning, desk: Desk, contexts: Float32s, drawn: Drawn
) -> int:
    """Always draws the next adopter, and favours likely users. Returns how many queries fitted the work limit."""
    pool, step_of, room, work = desk.pool, desk.row_of, drawn.rows.shape[1], 0
    for query in range(len(drawing.end)):
        if work > drawing.work_limit:
            return query
        findings = fill_pool(evidence, given, query, tuning, desk.matches, pool)
        fill_context(evidence, given, query, desk, findings, contexts[query])
        future = given.user[given.stop[query] : drawing.end[query]]
        work += findings.work + len(future)
        for step in range(len(future)):
            if future[step] >= 0:
                step_of[future[step]] = step
        adopters, silent_mass = 0, np.float32(1e-9)
        for at in range(np.uint64(findings.listed)):
            adopted = step_of[np.uint32(pool.user[at])] >= 0
            adopters += adopted
            silent_mass += np.float32(0) if adopted else np.sqrt(pool.cheap[at])
        adopter_room = min(adopters, room // 3)
        adopter_chance, silent_scale = adopter_room / max(adopters, 1), (room - adopter_room - 2) / silent_mass
        # Systematic sampling: each user is drawn with exactly the stated chance, and the room is never exceeded.
        count, filled = 0, below(drawing.state, _GRAIN) / _GRAIN
        for at in range(np.uint64(findings.listed)):
            step = step_of[np.uint32(pool.user[at])]
            chance = min(1.0, silent_scale * np.sqrt(pool.cheap[at])) if step < 0 else adopter_chance if step else 1.0
            filled += chance
            if filled >= 1:
                filled -= 1
                pool.user[count], pool.cheap[count] = pool.user[at], pool.cheap[at]
                drawn.log_cheap[query, count] = np.log(pool.cheap[at])
                drawn.chance[query, count], drawn.step[query, count] = chance, step
                count += 1
        for user in future:
            if user >= 0:
                step_of[user] = -1
        drawn.size[query] = count
        fill_rows(evidence, given, query, desk, findings.read, drawn.rows[query, :count])
    return len(drawing.end)


class Scorer(NamedTuple):
    weights: Float32s
    calibration: Float32s  # log odds from a context and, last, a log share; for running cascades, then for lone sources
    usual_lateness: Float32s  # per user


class Workings(NamedTuple):
    """Scratch for one shortlist."""

    rows: Float32s
    log_cheap: Float32s
    activations: Activations


@inline
def _chance(log_odds: float) -> float:
    return float(1 / (1 + np.exp(np.float32(min(max(-log_odds, -12), 50)))))


class Answers(NamedTuple):
    heads: Heads
    lateness: Float32s  # per entry
    contexts: Float32s
    deep: bool  # whether ranks past SURE_DEPTH matter


@kernel
def score_queries(
    evidence: Evidence, given: Given, tuning: Tuning, scorer: Scorer, desk: Desk, workings: Workings, answers: Answers
) -> None:
    """Score each shortlist in full. In a deep answer, the rest of the pool follows by its cheap score."""
    pool, out, heads = desk.pool, workings.activations, answers.heads
    for query in range(len(given.start)):
        context, entry = answers.contexts[query], heads.start[query]
        findings = fill_pool(evidence, given, query, tuning, desk.matches, pool)
        _, read, listed, touched, _ = findings
        fill_context(evidence, given, query, desk, findings, context)
        fill_rows(evidence, given, query, desk, read, workings.rows[:listed])
        least = np.float32(1e30)
        for at in range(listed):
            workings.log_cheap[at] = np.log(pool.cheap[at])
            least = min(least, pool.cheap[at])
        forward(scorer.weights, context, workings.rows[:listed], workings.log_cheap, out)
        calibration, shift = scorer.calibration[int(context[ALONE])], 0.0
        for column in range(CONTEXT):
            shift += calibration[column] * context[column]
        # What a unit of cheap score is worth at the shortlist's lower edge carries over to everyone below it.
        chances, cheap = 1e-30, 1e-30
        for at in range(listed):
            out.score[at] = _chance(shift + calibration[CONTEXT] * out.score[at])
            nearness = (least / pool.cheap[at]) ** 2
            chances, cheap = chances + nearness * out.score[at], cheap + nearness * pool.cheap[at]
        worth, prior_blend = np.float32(chances / cheap), tuning.blends[int(context[ALONE]), PRIOR_BLEND]
        ceiling = _ceiling(out.score[:listed], min(worth * least, np.float32(1)))

        # The tail cannot be merged with the head, so a deep head takes in the popular users, down to `tail_prior`.
        popular = min(POPULAR, len(evidence.prior))
        tail_prior = evidence.prior[popular - 1]
        tail_worth = min(worth * prior_blend, 0.99 * ceiling / tail_prior)
        lowest = np.float32(1.001 * tail_worth * tail_prior)
        if answers.deep:
            touched = _add_popular(evidence, pool, touched, popular, prior_blend)
        for at in range(np.uint64(touched if answers.deep else listed)):
            user = pool.user[at]
            chance, late = min(worth * pool.cheap[at], ceiling), scorer.usual_lateness[np.uint32(user)]
            if at < listed:
                chance, late = out.score[at], min(max(late + out.lateness[at], np.float32(0)), np.float32(1))
            heads.user[entry], heads.score[entry], answers.lateness[entry] = user, max(chance, lowest), late
            entry += (at < listed) | (user < popular) | (chance > lowest)
        heads.stop[query], heads.slope[query] = entry, tail_worth / len(evidence.start_clock)


@inline
def _add_popular(evidence: Evidence, pool: Pool, touched: int, popular: int, prior_blend: float) -> int:
    for at in range(np.uint64(touched)):
        if pool.user[at] < popular:
            pool.sums[np.uint32(pool.user[at])] = 1
    for user in range(np.uint64(popular)):
        pool.user[touched], pool.cheap[touched] = user, prior_blend * evidence.prior[user]
        touched += pool.sums[user] == 0
        pool.sums[user] = 0
    return touched


@inline
def _ceiling(chances: Float32s, ceiling: np.float32) -> np.float32:
    """Lower the most that anyone off the shortlist may score, until the first SURE_DEPTH ranks need only the list."""
    while True:
        above = 0
        for chance in chances:
            above += chance > ceiling
        if above >= min(SURE_DEPTH, len(chances)) or not ceiling > 1e-30:
            return ceiling
        ceiling *= np.float32(0.8)
