"""Updating iae-plus. Its evidence is the log itself, so only the spaces of the changed sources are trained again."""

import logging

from iae_fast.core.history import History
from iae_fast.errors import argument
from iae_fast.methods.base import Job, Learned
from iae_fast.methods.changes import Changes
from iae_fast.methods.plus.parameters import Parameters, SlotTable
from iae_fast.methods.plus.spaces import train_spaces

logger = logging.getLogger(__name__)

_GROWTH_TO_REFIT = 4


def update(job: Job, old_history: History, learned: Learned) -> Learned:
    parameters, changes = Parameters.from_arrays(learned.arrays), Changes.between(old_history, job.history)
    old, (fresh, _) = parameters.slots, train_spaces(job.history, job.settings, job.workers, changes.changed)
    splice = changes.splice(old.offsets, fresh.offsets)
    users = splice.of(changes.renumbered(old.user, old_history), fresh.user)
    slots = SlotTable(splice.offsets, users, splice.of(old.values, fresh.values))
    if (growth := len(job.history.log.user) / parameters.trained_events) >= _GROWTH_TO_REFIT:
        logger.info(
            f"The log is now {growth:.0f} times the size of the one that the model was trained on. "
            f"With {argument('refit', True)} it would learn from all of it."
        )
    return Learned(parameters._replace(slots=slots).to_arrays(), learned.report | {"slots": len(users)})
