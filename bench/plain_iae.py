"""The paper's method written plainly, as the yardstick for speed: python plain_iae.py LOG.csv EPOCHS

NumPy lists every pair and sorts them to find the dominant triples. One parallel Numba loop then trains without locks.
The log has the columns `cascade` and `user`, with each cascade's rows together and in order.
"""

import json
import sys
import time

import numba
import numpy as np
import pyarrow as pa
import pyarrow.csv

DIMENSIONS, LEARNING_RATE = 75, np.float32(0.01)


def read_log(path):
    """Each event's user as a number, and the event at which each cascade starts."""
    options = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(("cascade", "user"), pa.string()))
    columns = pyarrow.csv.read_csv(path, convert_options=options).combine_chunks().columns
    cascade, user = (column.chunk(0).dictionary_encode().indices.to_numpy().astype(np.int64) for column in columns)
    return user, np.flatnonzero(np.diff(cascade, prepend=-1))


def number_slots(user, starts):
    """Each event's slot, and each slot's source. A source's own event gets a slot that no triple uses."""
    source = np.repeat(user[starts], np.diff(starts, append=len(user)))
    keys, slot = np.unique(source << 32 | user, return_inverse=True)
    return slot, np.unique(keys >> 32, return_inverse=True)[1]


def dominant_triples(slot, starts):
    """The earlier slot, the later slot and the mean margin of each triple that outnumbers its reverse."""
    keys, margins = [], []
    for slots in np.split(slot, starts[1:]):
        earlier, later = (places + 1 for places in np.triu_indices(len(slots) - 1, 1))
        keys.append(slots[earlier] << 32 | slots[later])
        margins.append(np.log2((1 + later) / (1 + earlier), dtype=np.float32))
    keys, triple, counts = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    mean_margins = np.bincount(triple, np.concatenate(margins)) / counts
    earlier, later = keys >> 32, keys & 0xFFFFFFFF
    reverses = later << 32 | earlier
    found = np.minimum(np.searchsorted(keys, reverses), len(keys) - 1)
    dominant = counts > np.where(keys[found] == reverses, counts[found], 0)
    return earlier[dominant].astype(np.int32), later[dominant].astype(np.int32), mean_margins[dominant].astype("f4")


@numba.njit(parallel=True, fastmath=True)
def train_epoch(influence, susceptibility, source_of, earlier, later, margin):
    step = np.float32(2) * LEARNING_RATE
    for triple in numba.prange(len(margin)):
        source, early, late = source_of[earlier[triple]], earlier[triple], later[triple]
        gap = np.float32(0)
        for axis in range(influence.shape[1]):
            to_early = influence[source, axis] - susceptibility[early, axis]
            to_late = influence[source, axis] - susceptibility[late, axis]
            gap += to_late * to_late - to_early * to_early
        if gap < margin[triple]:
            for axis in range(influence.shape[1]):
                x, y_early, y_late = influence[source, axis], susceptibility[early, axis], susceptibility[late, axis]
                influence[source, axis] = x - step * (y_late - y_early)
                susceptibility[early, axis] = y_early - step * (y_early - x)
                susceptibility[late, axis] = y_late - step * (x - y_late)


def main(path, epochs):
    user, starts = read_log(path)
    started = time.perf_counter()
    slot, source_of = number_slots(user, starts)
    triples = dominant_triples(slot, starts)
    mining_seconds = time.perf_counter() - started

    influence = np.zeros((source_of.max() + 1, DIMENSIONS), np.float32)
    susceptibility = np.random.default_rng(0).standard_normal((len(source_of), DIMENSIONS), np.float32)
    susceptibility /= np.linalg.norm(susceptibility, axis=1, keepdims=True)
    train_epoch(influence, susceptibility, source_of, *(column[:0] for column in triples))  # compiles
    started = time.perf_counter()
    for _ in range(epochs):
        train_epoch(influence, susceptibility, source_of, *triples)
    print(json.dumps({"triples": len(triples[0]), "seconds": mining_seconds + time.perf_counter() - started}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
