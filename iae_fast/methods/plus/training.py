"""Training iae-plus: the spaces on the whole log, and everything else on rehearsals."""

from collections.abc import Sequence

import numpy as np

from iae_fast.methods.base import Job, Learned
from iae_fast.methods.plus.effort import FEW_CASCADES, effort_for
from iae_fast.methods.plus.folds import chance_finished, time_unit
from iae_fast.methods.plus.lessons import Course, rehearse
from iae_fast.methods.plus.outlook import fit_outlook, fit_usual_lateness
from iae_fast.methods.plus.scorer import Network, Syllabus, input_scaling, teach
from iae_fast.methods.plus.spaces import train_spaces
from iae_fast.runtime import progress

_NETWORKS: tuple[Network, ...] = ("audience", "next")


def train(job: Job, without: Sequence[int] = ()) -> Learned:
    """`without` hides these inputs from the networks, to measure what they add."""
    log, local = job.history.log, job.workers.local()
    course = Course(log, job.settings, effort_for(len(log.user)), chance_finished(log), time_unit(log))
    with progress.step("Training", 3) as advance:
        lessons, rows, blends = rehearse(course, local)
        advance(1)
        arrays = fit_usual_lateness(lessons) | fit_outlook(lessons) | {"time_unit": np.array([course.time_unit])}
        arrays["blends"] = blends
        mean, spread = input_scaling(lessons, rows)
        spread[list(without)] = np.inf
        syllabus = Syllabus(
            lessons, rows, arrays["lateness"], mean, spread, job.settings.seed, len(log) >= FEW_CASCADES
        )
        taught = dict(zip(_NETWORKS, local.map(teach, syllabus, _NETWORKS), strict=True))
        for name, network in taught.items():
            arrays |= {f"{name}_weights": network.weights, f"{name}_calibration": network.calibration}
        report = {"rehearsed_queries": len(lessons.size), "scorer_loss": taught["next"].loss.tolist()}
        del lessons, rows, syllabus
        advance(1)
        spaces, triples = train_spaces(job.history, course.finished, job.settings, job.workers)
    return Learned(arrays | spaces, {"triples": triples, "slots": len(spaces["slot_user"]), **report})
