"""Updating the paper's method. Spaces are independent, so training the changed ones again equals a full fit."""

from dataclasses import replace

import numpy as np

from iae_fast.core.history import History
from iae_fast.methods.base import Job, Learned
from iae_fast.methods.changes import Changes, one_each
from iae_fast.methods.iae.training import train


def update(job: Job, old_history: History, learned: Learned, merge: bool) -> Learned:
    changes, (old, report) = Changes.between(old_history, job.history), learned
    fresh, fresh_report = train(job, merge, changes.changed)
    slots = changes.splice(old["slot_offsets"], fresh["slot_offsets"])
    arrays = {"slot_user": slots.of(changes.renumbered(old["slot_user"], old_history), fresh["slot_user"])}
    arrays["closeness"] = slots.of(old["closeness"], fresh["closeness"])
    if "influence" in old:
        runs = one_each(old_history.sources, old_history.users), one_each(changes.changed, job.history.users)
        arrays["influence"] = changes.splice(*runs).of(old["influence"], fresh["influence"])
        arrays["susceptibility"] = slots.of(old["susceptibility"], fresh["susceptibility"])
    arrays["slot_offsets"] = slots.offsets

    # One epoch counts the triples of the spaces that are replaced. The loss is that of the fresh spaces alone.
    replaced = np.setdiff1d(old_history.sources, changes.old_number[changes.kept])
    once = replace(job.settings, epochs=min(job.settings.epochs or 0, 1))
    _, replaced_report = train(job._replace(history=old_history, settings=once), merge, replaced)
    counts = {name: report[name] - replaced_report[name] + fresh_report[name] for name in report if name != "loss"}
    return Learned(arrays, counts | {"loss": (fresh_report if len(changes.changed) else report)["loss"]})
