"""The peer for size: LightGBM on the features that an analyst would think of first."""

import lightgbm
import numpy as np

from bench.timed_sets import HORIZON_HOURS

AGES_PER_CASCADE, YOUNGEST_HOURS, OLDEST_HOURS = 6, 1 / 6, 72
RECENT_SHARES, RECENT_HOURS, LATEST_ADOPTERS = (1 / 2, 1 / 4, 1 / 10, 1 / 30), (0.25, 1, 6), 5
PARAMETERS = {"objective": "l2", "num_leaves": 15, "learning_rate": 0.03, "num_threads": 2, "verbose": -1, "seed": 0}
ROUNDS = 300


def events_until(log, cascade, moment):
    """Where each cascade's events stop at a moment, by a binary search in all of them at once."""
    low, high = log.offsets[cascade] + 1, log.offsets[cascade + 1]
    while (active := low < high).any():
        middle = (low + high) // 2
        earlier = log.time.take(middle, mode="clip") <= moment
        low, high = np.where(active & earlier, middle + 1, low), np.where(active & ~earlier, middle, high)
    return low


class Trees:
    def __init__(self, train, hour):
        self.train, self.hour = train, hour
        self.log_rest = np.log2(np.repeat(train.offsets[1:], train.sizes) - np.arange(len(train.user)))
        # One more entry serves unknown users, who are numbered -1.
        room = len(train.users) + 1
        self.started, self.log_sizes = (np.bincount(train.sources, w, room) for w in (None, np.log2(train.sizes)))
        self.joined, self.log_rests = (np.bincount(train.user, w, room) for w in (None, self.log_rest))

        cascade = np.repeat(np.arange(len(train)), AGES_PER_CASCADE)
        log_hours = np.random.default_rng(0).uniform(np.log(YOUNGEST_HOURS), np.log(OLDEST_HOURS), len(cascade))
        now = train.starts[cascade] + hour * np.exp(log_hours)
        complete = now + HORIZON_HOURS * hour <= np.nanmax(train.time)
        cascade, now = cascade[complete], now[complete]
        growth = events_until(train, cascade, now + HORIZON_HOURS * hour) - events_until(train, cascade, now)
        features = self.features(train, np.arange(room - 1), cascade, now, in_training=True)
        self.booster = lightgbm.train(PARAMETERS, lightgbm.Dataset(features, np.log2(1 + growth)), ROUNDS)

    def predict(self, log, numbers, cascade, now):
        """`numbers` gives each of the log's users their number in the training log."""
        features = self.features(log, numbers, cascade, now, in_training=False)
        return np.exp2(np.maximum(self.booster.predict(features, num_threads=2), 0)) - 1

    def features(self, log, numbers, cascade, now, in_training):
        """In training, a cascade's own part is taken out of each mean."""
        start, stop, age = log.offsets[cascade], events_until(log, cascade, now), now - log.starts[cascade]

        def time_of(back):
            return np.where(stop - back > start, log.time.take(stop - back, mode="clip"), log.starts[cascade])

        windows = [share * age for share in RECENT_SHARES] + [hours * self.hour for hours in RECENT_HOURS]
        columns = [stop - start - 1, age, now - time_of(1), time_of(1) - time_of(2), time_of(1) - time_of(5)]
        columns += [stop - events_until(log, cascade, now - window) for window in windows]
        columns.append(now / self.hour % 24)

        source = numbers[log.sources[cascade]]
        started = self.started[source] - in_training
        log_sizes = self.log_sizes[source] - in_training * np.log2(log.sizes[cascade])
        columns += [started, log_sizes / np.where(started > 0, started, np.nan)]

        latest = stop[:, None] - 1 - np.arange(LATEST_ADOPTERS)
        adopted, latest = latest > start[:, None], np.maximum(latest, 0)
        user = numbers[log.user[latest]]
        joined = np.sum(adopted * (self.joined[user] - in_training), axis=1)
        log_rests = np.sum(adopted * (self.log_rests[user] - (self.log_rest[latest] if in_training else 0)), axis=1)
        columns += [joined, log_rests / np.where(joined > 0, joined, np.nan)]
        return np.column_stack(columns)
