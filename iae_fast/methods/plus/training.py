"""Training iae-plus: the spaces on the whole log, and everything else on rehearsals."""

from typing import NamedTuple

import numpy as np

from iae_fast import progress
from iae_fast.methods.base import Arrays, Job, Learned
from iae_fast.methods.plus.folds import chance_finished, plan_folds, time_unit
from iae_fast.methods.plus.lessons import ROWS_PER_QUERY, Course, Lessons, rehearse
from iae_fast.methods.plus.regression import regress
from iae_fast.methods.plus.scorer import Scaling, activations, fit_network, for_raw_inputs
from iae_fast.methods.plus.spaces import train_spaces
from iae_kernels.arrays import Floats
from iae_kernels.evidence import PLACE, TRAITS
from iae_kernels.features import ALONE, CONSTANT, CONTEXT, FIRST_TRAIT, OWN_SIZE, ROW
from iae_kernels.network import Examples, log_shares

LONE_QUERIES = 5000
RUNNING_QUERIES = 9000
ORDER_WEIGHT = 4.0
RIDGE = 10.0
MASK = []


def train(job: Job) -> Learned:
    log, random = job.history.log, np.random.default_rng(job.settings.seed)
    finished, folds = chance_finished(log), plan_folds(log, random)
    held = sum(len(fold.held) for fold in folds)
    course = Course(
        log, job.settings, finished, time_unit(log), min(1, LONE_QUERIES / held), RUNNING_QUERIES // len(folds)
    )
    local = job.workers.local()
    arrays, triples = train_spaces(job.history, finished, job.settings, job.workers)
    lessons = Lessons(*map(np.concatenate, zip(*local.map(rehearse, course, folds), strict=True)))
    arrays["time_unit"] = np.array([course.time_unit])
    arrays |= _usual_lateness(lessons)
    arrays |= _outlook(lessons)
    rows = lessons.rows.reshape(-1, ROW)
    usual = rows[:, FIRST_TRAIT : FIRST_TRAIT + TRAITS] @ arrays["lateness"][:-1] + arrays["lateness"][-1]
    real = (np.arange(ROWS_PER_QUERY) < lessons.count[:, None]).ravel()
    sample = rows[np.flatnonzero(real)[::17]]
    mean = np.append(sample.mean(axis=0), lessons.context.mean(axis=0))
    spread = np.append(sample.std(axis=0), lessons.context.std(axis=0))
    spread[spread < 1e-3] = np.inf
    spread[MASK] = np.inf
    mean[ROW + CONSTANT], spread[ROW + CONSTANT] = 0, 1
    rows -= mean[:ROW]
    rows /= spread[:ROW]
    scaling = Scaling(mean, spread)
    shared = (lessons, scaling, usual.reshape(-1, ROWS_PER_QUERY), job.settings.seed)
    for part in local.map(_learn, shared, ["audience", "next"]):
        arrays |= part
    return Learned(arrays, {"triples": triples, "slots": len(arrays["slot_user"])})


def _usual_lateness(lessons: Lessons) -> Arrays:
    known = lessons.known
    prior = np.zeros(TRAITS + 1)
    prior[PLACE], prior[-1] = 1, 0.5
    inputs = np.column_stack([lessons.traits[known], np.ones(known.sum(), np.float32)])
    lateness = regress(inputs, lessons.lateness[known], lessons.lateness_weight[known], "identity", prior, 0.3)
    weight = lessons.lateness_weight[~known]
    unknown = (np.sum(weight * lessons.lateness[~known]) + 0.5) / (weight.sum() + 1)
    return {"lateness": lateness, "unknown_lateness": np.array([unknown], np.float32)}


def _outlook(lessons: Lessons) -> Arrays:
    size, end = np.zeros((2, 2, CONTEXT), np.float32)
    for alone in (0, 1):
        chosen = lessons.context[:, ALONE] == alone
        context, remaining, weight = lessons.context[chosen], lessons.remaining[chosen], lessons.finished[chosen] ** 2
        ridge = np.full(CONTEXT, RIDGE)
        ridge[CONSTANT] = 0.1
        prior = np.zeros(CONTEXT)
        prior[OWN_SIZE] = 1
        size[alone] = regress(context, np.log1p(remaining), weight, "identity", prior, ridge)
        end[alone] = regress(context, remaining == 0, weight, "logit", -prior, ridge)
    return {"size": size, "end": end}


def _learn(shared, goal) -> Arrays:
    lessons, scaling, usual, seed = shared
    random = np.random.default_rng([seed, len(goal)])
    step, remaining = lessons.step, np.maximum(lessons.remaining, 1)[:, None]
    alone = lessons.context[:, ALONE] == 1
    right = step >= 0 if goal == "audience" else step == 0
    target = right / lessons.chance
    lateness_weight = np.zeros(step.shape)
    if goal == "audience":
        target = target / remaining * np.where(alone, 1, 0.3)[:, None]
        lateness_weight = ORDER_WEIGHT * target * (remaining > 1)
    start = np.arange(len(step)) * ROWS_PER_QUERY
    flat = lambda a: a.astype(np.float32).ravel()
    examples = Examples(
        start,
        start + lessons.count,
        (lessons.context - scaling.mean[ROW:]) / scaling.spread[ROW:],
        lessons.rows.reshape(-1, ROW),
        flat(lessons.log_cheap - np.log(lessons.chance)),
        flat(target),
        flat((step + 0.5) / remaining - usual),
        flat(lateness_weight),
    )
    useful = right.any(axis=1)
    if goal == "audience":
        useful &= alone | (random.random(len(alone)) < 0.4)
    weights, loss = fit_network(examples, np.flatnonzero(useful).astype(np.int32), random)
    calibration = np.zeros((2, CONTEXT + 1), np.float32)
    shares = np.zeros(step.shape, np.float32)
    for lone in (0, 1):
        queries = random.permutation(np.flatnonzero(alone == lone))[:2000].astype(np.int32)
        log_shares(weights, examples, queries, activations(ROWS_PER_QUERY), shares.ravel())
        query, row = np.nonzero(np.arange(ROWS_PER_QUERY) < lessons.count[queries, None])
        query = queries[query]
        chance = lessons.chance[query, row]
        inputs = np.column_stack([lessons.context[query], shares[query, row] + np.log(chance)])
        prior, ridge = np.zeros(CONTEXT + 1), np.full(CONTEXT + 1, 3 * RIDGE)
        prior[OWN_SIZE], prior[-1], ridge[CONSTANT] = goal == "audience", 1, 0.1
        calibration[lone] = regress(
            inputs, right[query, row], lessons.finished[query] ** 2 / chance, "logit", prior, ridge
        )
    calibration[:, -1] = np.maximum(calibration[:, -1], 0.1)
    return {f"{goal}_weights": for_raw_inputs(weights, scaling), f"{goal}_calibration": calibration}
