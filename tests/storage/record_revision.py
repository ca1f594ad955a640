"""What one revision of the default method computes. After raising the revision, record it with:

python -m tests.storage.record_revision
"""

import json
import sys

import numpy as np

import iae_fast
from iae_fast.core.queries import whole_cascades
from iae_fast.methods.plus import REVISION, config
from iae_fast.read.log import read
from iae_kernels.plus import limits
from iae_kernels.plus.columns import CANDIDATE, QUERY
from tests.features import sample_of, size_features
from tests.storage.stored import FORMAT_1, REVISIONS

MODEL, RECORD = REVISIONS / f"{REVISION}.iae", REVISIONS / "current.json"
LATER = 20_000.0  # seconds


def behaviour(model):
    """Every number that a stored model's weights depend on, or that they lead to, by name."""
    cascades = read(FORMAT_1 / "queries.csv", need_adopters=False).cascades
    numbers = {f"limit {name}": [value] for name, value in vars(limits).items() if name.isupper()}
    numbers["budgets"] = [config.LARGE_LOG_EVENTS, *config.SMALL[:2], *config.LARGE[:2]]
    start, stop, user, time, *_ = whole_cascades(model.history, cascades)
    for given in map(slice, start, stop, strict=True):
        users, sample = sample_of(model.ranker.index, user[given], time[given])
        now = np.fmax(time[given][-1], model.history.log.end) + LATER
        for name, value in size_features(model.ranker, user[given], time[given], now, LATER).items():
            numbers.setdefault(f"size feature {name}", []).append(value)
        for name, column in QUERY.column_of.items():
            numbers.setdefault(f"query feature {name}", []).append(sample.query_features[0, column])
        for name, column in CANDIDATE.column_of.items():
            # Each user has a weight of their own, so that a change to any one of them shows.
            mean = np.average(sample.candidate_features[0, : len(users), column], weights=np.sqrt(np.add(users, 1)))
            numbers.setdefault(f"candidate feature {name}", []).append(mean)
    for task in ("audience", "next"):
        rows = model.rank(cascades=cascades, at="last-event", task=task, top=2)
        numbers |= {f"{task} {name}": rows[name].to_pylist() for name in ("probability", "expected_position")}
    forecast = model.forecast(cascades=cascades, at="last-event", within=LATER)
    numbers |= {name: forecast[name].to_pylist() for name in ("expected_audience", "typical_audience", "chance_ended")}
    return {name: [float(f"{value:.6g}") for value in values] for name, values in numbers.items()}


if __name__ == "__main__":
    if MODEL.exists():
        sys.exit(f"Revision {REVISION} is recorded already. Raise REVISION in iae_fast/methods/plus/__init__.py.")
    iae_fast.fit(FORMAT_1 / "log.csv").save(MODEL)
    lines = [f"{json.dumps(name)}: {json.dumps(values)}" for name, values in behaviour(iae_fast.load(MODEL)).items()]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
