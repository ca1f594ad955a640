"""A slow, obvious twin of every feature of the size model, and of its network. It imports nothing of the product."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tests.naive_features import Event


def weighted_mean(pairs, smoothing):
    return sum(weight * value for weight, value in pairs) / (sum(weight for weight, _ in pairs) + smoothing)


@dataclass
class SizeCase:
    """One query. `log` is in order of start, and does not hold the query's own cascade."""

    log: list[list[Event]]
    given: list[Event]
    now: float
    horizon: float
    norms: object

    @cached_property
    def visible(self):
        cut = [[event for event in cascade if event.time < self.now] for cascade in self.log]
        return [cascade for cascade in cut if cascade]

    @property
    def until(self):
        return min(self.now, max(event.time for cascade in self.log for event in cascade))

    @property
    def timed(self):
        return not math.isnan(self.given[-1].time)

    @property
    def age(self):
        return self.now - self.given[0].time if self.timed else 0

    @property
    def silence(self):
        return self.now - self.given[-1].time

    def log_wait(self, wait):
        return math.log1p(wait / self.norms.short_wait)

    def in_last(self, length):
        return sum(event.time > self.now - length for event in self.given[1:])

    def usual_share(self, age):
        return np.interp(self.log_wait(age) / 0.25, np.arange(len(self.norms.by_delay)), self.norms.by_delay)

    @property
    def share_ahead(self):
        return self.usual_share(self.age + self.horizon) - self.usual_share(self.age) + 1e-4

    def busyness(self, since, length):
        def busy_days(time):
            days, shares = time / self.norms.day, self.norms.by_time_of_day
            return days // 1 + np.interp(days % 1, np.linspace(0, 1, len(shares)), shares)

        length += self.norms.short_wait
        return math.log((busy_days(since + length) - busy_days(since)) / (length / self.norms.day))

    @cached_property
    def own(self):
        """The source's cascades, the latest first."""
        return [cascade for cascade in reversed(self.visible) if cascade[0].user == self.given[0].user]

    @cached_property
    def weighted_own(self):
        return [(4 / (4 + number), cascade) for number, cascade in enumerate(self.own[:8])]

    @cached_property
    def comparable(self):
        """(weight, size at the query's age, size at four times that age, final size)"""

        def size_at(cascade, age):
            if not self.timed:
                return min(len(cascade), len(self.given))
            return sum(event.time <= cascade[0].time + age for event in cascade)

        return [
            (weight, size_at(one, self.age), size_at(one, 4 * self.age + self.norms.short_wait), len(one))
            for weight, one in self.weighted_own
            if self.until - one[0].time >= 2 * self.age
        ]

    @cached_property
    def latest_users(self):
        return [Joined(self, from_last) for from_last in range(min(5, len(self.given)))]

    @cached_property
    def similar(self):
        """(weight, overlap, size, size at the matching point) of each cascade that was read."""
        found, total = {}, sum(user.rarity for user in self.latest_users)
        for user in self.latest_users:
            for number, size, _, then in user.read:
                overlap, _, first_then = found.get(number, (0, size, then))
                found[number] = overlap + user.rarity / total, size, first_then
        given = len(self.given)
        return [(lap**4 * min(given, then) / max(given, then), lap, size, then) for lap, size, then in found.values()]


class Joined:
    """One of the latest given users."""

    def __init__(self, case, from_last):
        given, self.weight, joined = case.given[-1 - from_last], 3 / (3 + from_last), []
        for number, cascade in enumerate(case.visible):
            for place, event in enumerate(cascade):
                if event.user == given.user:
                    then = sum(one.time <= event.time + case.now - given.time for one in cascade)
                    joined.append((event.time, number, len(cascade), place, then if case.timed else place + 1))
        self.popularity, self.rarity = len(joined), 1 / math.log(len(joined) + 2)
        # (cascade, its size, the user's place, its size when it had gone on as long as the query's has)
        self.read = [one[1:] for one in sorted(joined, reverse=True)[:4]]


def if_timed(twin):
    return lambda case: twin(case) if case.timed else 0


def recent_rate(events):
    def twin(case):
        latest = case.given[-events:]
        return math.log(len(latest)) - case.log_wait(case.now - latest[0].time)

    return if_timed(twin)


def of_comparable(measure):
    return lambda case: weighted_mean([(weight, measure(case, *sizes)) for weight, *sizes in case.comparable], 0.5)


def of_users(measure):
    return lambda case: weighted_mean([(user.weight, measure(user)) for user in case.latest_users], 0)


def of_their_cascades(measure):
    return lambda case: weighted_mean(
        [
            (user.weight / (len(user.read) + 1), measure(case, *one[1:]))
            for user in case.latest_users
            for one in user.read
        ],
        0.3,
    )


def of_similar(measure):
    return lambda case: weighted_mean([(weight, measure(case, *sizes)) for weight, _, *sizes in case.similar], 0.02)


def followers(case, size, place, then):
    return math.log(size - place) - case.norms.mean_log_size


def horizon_against(wait):
    return if_timed(lambda case: math.log(math.log1p(case.horizon / (case.norms.short_wait + wait(case))) + 1e-6))


def latest_gap(case):
    times = sorted(event.time for cascade in case.visible for event in cascade)[-64:]
    return case.log_wait(case.until - times[0]) - math.log(len(times))


def own_similar_rest(case):
    pairs = [
        (weight * math.exp(-2 * math.log(then / len(case.given)) ** 2), math.log1p(size - then))
        for weight, then, _, size in case.comparable
    ]
    return weighted_mean(pairs, 0.3)


def projected(case, adopters, since_age):
    share = case.usual_share(case.age) - (0 if since_age is None else case.usual_share(since_age))
    return math.log1p((adopters + 0.4) * case.share_ahead / (share + 1e-3))


# Each takes a case.
SIZE = {
    "constant": lambda case: 1,
    "adopters": lambda case: math.log(len(case.given)),
    "source_alone": lambda case: len(case.given) == 1,
    "share_of_largest": lambda case: min(len(case.given) / case.norms.large_size, 1),
    "room": lambda case: math.log(1.05 - min(len(case.given) / case.norms.large_size, 1)),
    "untimed": lambda case: not case.timed,
    "age": lambda case: case.log_wait(case.age),
    "silence": if_timed(lambda case: case.log_wait(case.silence)),
    "silent_share": if_timed(lambda case: math.exp(case.log_wait(case.silence) - case.log_wait(case.age))),
    "first_wait": if_timed(
        lambda case: case.log_wait((case.given[1].time if case.given[1:] else case.now) - case.given[0].time)
    ),
    "in_first_quarter": if_timed(
        lambda case: math.log1p(sum(event.time <= case.given[0].time + case.age / 4 for event in case.given[1:]))
    ),
    "usual_share_so_far": if_timed(lambda case: math.log(case.usual_share(case.age) + 1e-3)),
    "usual_in_silence": if_timed(
        lambda case: math.log(
            len(case.given) * (case.usual_share(case.age) - case.usual_share(case.age - case.silence) + 1e-3)
        )
    ),
    "in_last_half": if_timed(lambda case: math.log1p(case.in_last(case.age / 2))),
    "in_last_tenth": if_timed(lambda case: math.log1p(case.in_last(case.age / 10))),
    "in_last_thirtieth": if_timed(lambda case: math.log1p(case.in_last(case.age / 30))),
    **{f"rate_of_last_{events}": recent_rate(events) for events in (2, 3, 5, 9, 17, 65)},
    "day_sine": lambda case: math.sin(2 * math.pi * case.now / case.norms.day),
    "day_cosine": lambda case: math.cos(2 * math.pi * case.now / case.norms.day),
    "busyness_so_far": if_timed(lambda case: case.busyness(case.given[0].time, case.age)),
    "busyness_lately": if_timed(lambda case: case.busyness(case.now - case.age / 4, case.age / 4)),
    "busyness_in_silence": if_timed(lambda case: case.busyness(case.given[-1].time, case.silence)),
    "own_cascades": lambda case: math.log1p(len(case.own)),
    "since_own": lambda case: case.log_wait(case.now - case.own[0][0].time) if case.own else 0,
    "own_size": lambda case: weighted_mean(
        [(weight, math.log(len(one)) - case.norms.mean_log_size) for weight, one in case.weighted_own], 0.5
    ),
    "own_evidence": of_comparable(lambda case, then, soon, size: 1),
    "own_lead": of_comparable(lambda case, then, soon, size: math.log(then / len(case.given))),
    "own_growth": of_comparable(lambda case, then, soon, size: math.log1p(soon - then)),
    "own_rest": of_comparable(lambda case, then, soon, size: math.log1p(size - then)),
    "own_similar_rest": own_similar_rest,
    "own_continued": of_comparable(lambda case, then, soon, size: size > then),
    "unknown_share": of_users(lambda user: user.popularity == 0),
    "popularity": of_users(lambda user: math.log1p(user.popularity)),
    "last_user_popularity": lambda case: math.log1p(case.latest_users[0].popularity),
    "joined_evidence": of_users(lambda user: len(user.read) / (len(user.read) + 1)),
    "followers": of_their_cascades(followers),
    "last_user_followers": lambda case: weighted_mean(
        [(1, followers(case, *one[1:])) for one in case.latest_users[0].read], 1
    ),
    "late_followers": of_their_cascades(lambda case, size, place, then: math.log1p(size - then)),
    "joined_continued": of_their_cascades(lambda case, size, place, then: size > then),
    "best_overlap": lambda case: max((overlap for _, overlap, _, _ in case.similar), default=0),
    "similar_evidence": of_similar(lambda case, size, then: 1),
    "similar_size": of_similar(lambda case, size, then: math.log(size / len(case.given))),
    "similar_rest": of_similar(lambda case, size, then: math.log1p(size - then)),
    "similar_continued": of_similar(lambda case, size, then: size > then),
    "staleness": lambda case: case.log_wait(case.now - case.until),
    "latest_gap": latest_gap,
    "latest_size": lambda case: weighted_mean(
        [(1, math.log(len(one)) - case.norms.mean_log_size) for one in case.visible[-16:]], 2
    ),
    "horizon": lambda case: case.log_wait(case.horizon),
    "horizon_to_age": horizon_against(lambda case: case.age),
    "horizon_to_silence": horizon_against(lambda case: case.silence),
    "in_last_horizon": if_timed(lambda case: math.log1p(case.in_last(case.horizon))),
    "usual_share_ahead": if_timed(lambda case: math.log(case.share_ahead)),
    "projected": if_timed(lambda case: projected(case, len(case.given) - 1, None)),
    "projected_lately": if_timed(lambda case: projected(case, case.in_last(case.age / 2), case.age / 2)),
    "busyness_soon": if_timed(lambda case: case.busyness(case.now, min(case.horizon, case.age))),
    "busyness_ahead": lambda case: case.busyness(case.now, case.horizon),
}


def survival(weights, inputs, counts):
    """The network's chance of each count or more, for one row of standardised inputs."""
    to_hidden, to_outputs, biases = weights[: len(inputs)], weights[len(inputs) : -1], weights[-1]
    outputs = to_outputs @ np.maximum(inputs @ to_hidden, 0) + biases[: len(to_outputs)]
    log_scale, shape, log_weight = outputs.reshape(3, -1)
    scale = np.exp(np.append(log_scale[0], log_scale[0] + log_scale[1:]))
    shape = np.exp(0.3 + 2 * shape / np.sqrt(4 + shape**2))
    return np.exp(-((np.asarray(counts)[:, None] / scale) ** shape)) @ np.exp(log_weight) / np.exp(log_weight).sum()


def size_loss(weights, rows, counts):
    total = 0
    for inputs, count in zip(rows, counts, strict=True):
        margin = 0.1 * count if count > 8 else 0
        reached, passed = survival(weights, inputs, [count - margin, count + margin + 1])
        total -= math.log(reached - passed + 1e-4)
    return total
