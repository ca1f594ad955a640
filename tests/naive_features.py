"""A slow, obvious twin of every feature of the default method. It imports nothing of the product.

The twins read the whole log, so they hold only for one that is too small to meet any limit on a query's work.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

FLOOR = 2**-10


class Event(NamedTuple):
    user: int  # -1 if the log does not hold the user
    time: float
    position: int = 0


def rough_log2(value):
    """Exact at powers of two, and straight between them."""
    fraction, exponent = math.frexp(value)
    return exponent + 2 * fraction - 2


def log_rate(rate, floor=FLOOR):
    return rough_log2(rate + floor)


def shrunk_mean(values, prior, prior_count):
    return (sum(values) + prior * prior_count) / (len(values) + prior_count)


@dataclass
class Case:
    """One query against one log. Cascades are numbered in order of start, and users are numbers too."""

    log: list[list[Event]]
    given: list[Event]
    short_wait: float
    retrieval_weights: dict[str, float]
    closeness: dict[int, float]  # of the users in the source's space
    moment: float  # now, or NaN

    @cached_property
    def places(self):
        return [{event.user: place for place, event in enumerate(cascade)} for cascade in self.log]

    @cached_property
    def by_clock(self):
        """(time, cascade, user) for each event, in order of time."""
        events = [(event.time, number, event.user) for number, cascade in enumerate(self.log) for event in cascade]
        return sorted(events, key=lambda event: event[0])

    @cached_property
    def clock(self):
        return {(cascade, user): clock for clock, (_, cascade, user) in enumerate(self.by_clock)}

    @cached_property
    def now(self):
        """An unknown moment comes after the log."""
        return sum(not time >= self.moment for time, _, _ in self.by_clock)

    @cached_property
    def begun(self):
        """The cascades that started before the query."""
        return [number for number, cascade in enumerate(self.log) if self.clock[number, cascade[0].user] < self.now]

    @cached_property
    def usual_log_size(self):
        return sum(math.log(len(cascade)) for cascade in self.log) / len(self.log)

    @property
    def source(self):
        return self.given[0].user

    @cached_property
    def own(self):
        return [number for number, cascade in enumerate(self.log) if cascade[0].user == self.source]

    @cached_property
    def held(self):
        """For each neighbour, what it has in common with each given user that it holds."""
        held = {}
        for number, event in enumerate(self.given):
            for cascade in self.holding(event.user):
                held.setdefault(cascade, []).append(Held(self, number, cascade))
        return held

    @cached_property
    def weights(self):
        """Each neighbour's weight, for each co-occurrence feature."""
        return {
            name: {cascade: weigh(held) for cascade, held in self.held.items()}
            for name, (weigh, _) in WEIGHTINGS.items()
        }

    @cached_property
    def first_hop_scores(self):
        scores, shares = {}, {name: self.shares(name) for name in self.retrieval_weights if name in WEIGHTINGS}
        for cascade, held in self.held.items():
            priority = sum(self.retrieval_weights[name] * shares[name][cascade] for name in shares)
            for user, place in self.places[cascade].items():
                gap = place - held[-1].place
                scores[user] = scores.get(user, 0) + priority * (1 + (1 / gap if 1 <= gap <= 4 else 0))
        given = {event.user for event in self.given}
        own_weight = self.retrieval_weights["own_rate"]
        return {user: score + own_weight * own_rate(self, user) for user, score in scores.items() if user not in given}

    @cached_property
    def two_hop_weights(self):
        if len(self.given) > 4:
            return {}
        likelihood = {
            user: score**2 / math.sqrt(len(self.holding(user)) / len(self.log))
            for user, score in self.first_hop_scores.items()
        }
        weights = {
            cascade: sum(likelihood.get(user, 0) for user in places) ** 2 / len(places)
            for cascade, places in enumerate(self.places)
            if cascade not in self.held
        }
        return {cascade: weight / sum(weights.values()) for cascade, weight in weights.items() if weight}

    @property
    def candidates(self):
        return {user for _, _, user in self.by_clock} - {event.user for event in self.given}

    def holding(self, user):
        return [cascade for cascade, places in enumerate(self.places) if user in places]

    def clocks_of(self, user):
        return sorted(self.clock[cascade, user] for cascade in self.holding(user))

    def adoptions(self, user=None):
        """(cascade, event) for each adoption by a user or, without one, by anybody."""
        return [(cascade, event) for cascade in self.log for event in cascade[1:] if user in (None, event.user)]

    def shares(self, weighting):
        weights = self.weights[weighting]
        total = sum(weights.values()) + WEIGHTINGS[weighting][1]
        return {cascade: weight / total for cascade, weight in weights.items()}

    def rarity(self, user):
        return 1 / math.log(len(self.holding(user)) + 2) if user >= 0 else 0


class Held:
    """A given user in a past cascade."""

    def __init__(self, case, number, cascade):
        user, events = case.given[number].user, len(case.by_clock)
        self.is_source, self.from_last, self.given = number == 0, len(case.given) - 1 - number, len(case.given)
        self.place, self.size = case.places[cascade][user], len(case.log[cascade])
        self.cascades = len(case.holding(user))
        self.vote = 1 / (self.cascades + 1)
        self.rarity_share = case.rarity(user) / sum(case.rarity(event.user) for event in case.given)
        joined_query = min(
            sum(not time > event.time for time, _, _ in case.by_clock) for event in case.given[number : number + 2]
        )
        joined = case.clock[cascade, user]
        earlier, age = joined < joined_query, abs(joined_query - joined)
        self.latest = earlier / (1 + sum(joined <= clock < joined_query for clock in case.clocks_of(user)))
        self.short_decay, self.long_decay = (
            earlier * half_life / (half_life + age) for half_life in (8 + events / 2000, 32 + events / 30)
        )


def of_source(weigh):
    return lambda held: weigh(held[0]) if held[0].is_source else 0


def of_last(weigh):
    return lambda held: weigh(held[-1]) if held[-1].from_last == 0 else 0


def of_all(weigh):
    return lambda held: sum(map(weigh, held))


overlap = of_all(lambda one: one.rarity_share)

# How a neighbour is weighed, from the given users that it holds, and the smoothing.
WEIGHTINGS = {
    "with_source": (of_source(lambda one: 1), 1),
    "with_source_latest": (of_source(lambda one: one.latest), 0.5),
    "with_source_short_decay": (of_source(lambda one: one.short_decay), 0.5),
    "with_source_long_decay": (of_source(lambda one: one.long_decay), 0.5),
    "with_source_small": (of_source(lambda one: 2 / (one.size + 1)), 0.1),
    "with_source_early": (of_source(lambda one: 1 / (one.place + 1)), 0.5),
    "from_source_latest": (of_source(lambda one: one.latest * (one.place == 0)), 0.5),
    "from_source_short_decay": (of_source(lambda one: one.short_decay * (one.place == 0)), 0.5),
    "with_any": (of_all(lambda one: one.vote), 0.5),
    "with_latest": (of_all(lambda one: one.vote * 2 / (2 + one.from_last**2)), 0.5),
    "with_last": (of_last(lambda one: 1), 1),
    "with_last_short_decay": (of_last(lambda one: one.short_decay**2), 0.5),
    "similarity": (lambda held: overlap(held) ** 2 * math.sqrt(min(1, held[0].given / held[0].size)), 0.1),
    "prefix_similarity": (lambda held: overlap(held) ** 4 * min(1, held[0].given / (held[-1].place + 1)), 0.05),
    "with_any_short_decay": (of_all(lambda one: one.short_decay**2), 0.5),
    "similarity_long_decay": (lambda held: sum(one.long_decay * one.rarity_share for one in held) ** 2, 0.1),
}


def cooccurrence(weighting):
    def twin(case, user):
        shares = case.shares(weighting)
        return log_rate(sum(shares.get(cascade, 0) for cascade in case.holding(user)))

    return twin


def adjacency(is_anchor, direction, weighting=None, smoothing=0.5, gap_offset=0):
    """The anchor is the latest given user in the neighbour for whom `is_anchor` holds."""

    def twin(case, user):
        nearness, total = 0, smoothing
        for cascade, held in case.held.items():
            if anchors := list(filter(is_anchor, held)):
                weight = case.weights[weighting][cascade] if weighting else 1
                gap = direction * (case.places[cascade].get(user, math.nan) - anchors[-1].place)
                nearness += weight / (gap + gap_offset) if gap > 0 else 0
                total += weight
        return log_rate(nearness / total)

    return twin


def proximity(direction, decay, favours_latest=False):
    def twin(case, user):
        nearness, total = 0, 0.5
        for cascade, held in case.held.items():
            for one in held:
                weight = one.vote * (3 / (3 + one.from_last**2) if favours_latest else 1)
                gap = direction * (case.places[cascade].get(user, math.nan) - one.place)
                nearness += weight * decay**gap if gap > 0 else 0
                total += weight
        return log_rate(nearness / total, FLOOR / 2)

    return twin


def places_in(case, cascades, user):
    """The user's place in each of these cascades that holds them, and the cascade's size."""
    return [(case.places[one][user], len(case.log[one])) for one in cascades if user in case.places[one]]


def own_rate(case, user):
    return len(places_in(case, case.own, user)) / (len(case.own) + 1)


def two_hop_share(case, user):
    return sum(case.two_hop_weights.get(cascade, 0) for cascade in case.holding(user))


def since_event(number_from_last):
    def twin(case, user):
        past = [clock for clock in case.clocks_of(user) if clock < case.now]
        share_of_log = (case.now - past[-number_from_last]) / len(case.by_clock) if len(past) >= number_from_last else 2
        return log_rate(32 * share_of_log)

    return twin


def decayed_popularity(rate, offset):
    def twin(case, user):
        ages = [1 - (cascade + 1) / len(case.log) for cascade in case.holding(user)]
        return math.log2(offset + sum(math.exp(-rate * age) for age in ages))

    return twin


def mean_over_adoptions(measure):
    def twin(case, user):
        everybody = [measure(case, *adoption) for adoption in case.adoptions()]
        own = [measure(case, *adoption) for adoption in case.adoptions(user)]
        return shrunk_mean(own, sum(everybody) / len(everybody), 2)

    return twin


def retrieval_score(case, user):
    weights, first_recent = case.retrieval_weights, case.now - 256 if len(case.log) > 50 else case.now
    recency = sum(0.5 / (64 + case.now - clock) for clock in case.clocks_of(user) if first_recent <= clock < case.now)
    return (
        case.first_hop_scores.get(user, 0)
        + weights["two_hop"] * two_hop_share(case, user)
        + weights["popularity"] * (recency + len(case.holding(user)) / len(case.log))
    )


# Each takes a case and a candidate.
CANDIDATE = {
    **{name: cooccurrence(name) for name in WEIGHTINGS},
    "after_source": adjacency(lambda one: one.is_source, 1),
    "before_source": adjacency(lambda one: one.is_source, -1),
    "after_last": adjacency(lambda one: one.from_last == 0, 1),
    "before_last": adjacency(lambda one: one.from_last == 0, -1),
    "after_second_last": adjacency(lambda one: one.from_last == 1, 1),
    "after_held_by_prefix": adjacency(lambda one: True, 1, "prefix_similarity", smoothing=0.05),
    "after_held_by_latest": adjacency(lambda one: True, 1, "with_latest"),
    "far_after_held": adjacency(lambda one: True, 1, "similarity", smoothing=0.1, gap_offset=8),
    "after_any": proximity(1, 0.93),
    "soon_after_any": proximity(1, 0.55),
    "after_latest": proximity(1, 0.93, favours_latest=True),
    "soon_after_latest": proximity(1, 0.55, favours_latest=True),
    "before_any": proximity(-1, 0.93),
    "soon_before_any": proximity(-1, 0.55),
    "before_latest": proximity(-1, 0.75, favours_latest=True),
    "neighbours_joined": lambda case, user: rough_log2(len(places_in(case, case.held, user)) + 0.5),
    "position_in_neighbours": lambda case, user: shrunk_mean(
        [place / size - 0.5 for place, size in places_in(case, case.held, user)], 0, 1
    ),
    "two_hop": lambda case, user: log_rate(two_hop_share(case, user), FLOOR / 2),
    "own_rate": lambda case, user: log_rate(own_rate(case, user)),
    "own_small_rate": lambda case, user: log_rate(
        sum(1 / (size - 1) for _, size in places_in(case, case.own, user)) / (len(case.own) + 1)
    ),
    "own_position": lambda case, user: shrunk_mean(
        [(place - 0.5) / (size - 1) - 0.5 for place, size in places_in(case, case.own, user)], 0, 1
    ),
    "closeness": lambda case, user: case.closeness.get(user, 0),
    "since_last_event": since_event(1),
    "since_third_last_event": since_event(3),
    "since_tenth_last_event": since_event(10),
    "share_of_events_past": lambda case, user: log_rate(
        shrunk_mean([clock < case.now for clock in case.clocks_of(user)], 0.5, 1)
    ),
    "popularity": lambda case, user: math.log2(len(case.holding(user))),
    "popularity_long_decay": decayed_popularity(5, offset=0.1),
    "popularity_short_decay": decayed_popularity(25, offset=0.05),
    "small_cascades": lambda case, user: math.log2(
        0.02 + sum(1 / (len(cascade) - 1) for cascade, _ in case.adoptions(user))
    ),
    "as_source": lambda case, user: math.log2(0.5 + sum(cascade[0].user == user for cascade in case.log)),
    "still_active": lambda case, user: math.log2(
        0.5 + sum(clock >= case.clock[len(case.log) - 1, case.log[-1][0].user] for clock in case.clocks_of(user))
    ),
    "mean_position": lambda case, user: shrunk_mean(
        [(event.position - 0.5) / (len(cascade) - 1) - 0.5 for cascade, event in case.adoptions(user)], 0, 3
    ),
    "mean_clock": lambda case, user: shrunk_mean(
        [clock / len(case.by_clock) - 0.5 for clock in case.clocks_of(user)], 0, 1
    ),
    "first_clock": lambda case, user: case.clocks_of(user)[0] / len(case.by_clock),
    "mean_log_position": mean_over_adoptions(lambda case, cascade, event: rough_log2(event.position)),
    "mean_log_delay": mean_over_adoptions(
        lambda case, cascade, event: rough_log2(1 + (event.time - cascade[0].time) / case.short_wait)
    ),
    "retrieval_score": lambda case, user: log_rate(retrieval_score(case, user), FLOOR / 16),
}


def log_wait(case, events):
    """From the first of these events whose time is known to the last."""
    times = [event.time for event in events if not math.isnan(event.time)]
    return math.log1p((times[-1] - times[0]) / case.short_wait) if times else 0


def log_wait_until_now(case, since):
    return math.log1p((case.moment - since) / case.short_wait) if case.moment > since else 0


def mean_log_size(case, cascades):
    return shrunk_mean([math.log(len(case.log[cascade])) for cascade in cascades], case.usual_log_size, 1)


def mean_over_neighbours(weighting, measure):
    """`measure` takes the case and the latest given user that a neighbour holds."""
    return lambda case: sum(
        share * measure(case, case.held[cascade][-1]) for cascade, share in case.shares(weighting).items()
    )


def log_size_surplus(case, held):
    return math.log(held.size) - case.usual_log_size


def total_weight(weighting):
    return lambda case: math.log(sum(case.weights[weighting].values()) + 0.02)


# Each takes a case.
QUERY = {
    "constant": lambda case: 1,
    "given_users": lambda case: math.log(len(case.given)),
    "source_alone": lambda case: len(case.given) == 1,
    "unknown_share": lambda case: sum(event.user < 0 for event in case.given) / len(case.given),
    "own_cascades": lambda case: math.log1p(len(case.own)),
    "source_popularity": lambda case: math.log1p(len(case.holding(case.source))),
    "last_user_popularity": lambda case: math.log1p(len(case.holding(case.given[-1].user))),
    "untimed": lambda case: math.isnan(case.given[-1].time),
    "last_wait": lambda case: log_wait(case, case.given[-2:]),
    "elapsed": lambda case: log_wait(case, case.given),
    "silence": lambda case: log_wait_until_now(case, case.given[-1].time),
    "staleness": lambda case: log_wait_until_now(case, case.by_clock[-1][0]),
    "after_log": lambda case: case.given[-1].time < math.inf and case.moment > case.by_clock[-1][0],
    "events_ahead": lambda case: 1 - case.now / len(case.by_clock),
    "starts_ahead": lambda case: math.sqrt(1 - len(case.begun) / len(case.log)),
    "own_size": lambda case: mean_log_size(case, case.own),
    "joined_size": mean_over_neighbours("with_source_early", log_size_surplus),
    "recent_size": mean_over_neighbours("with_source_short_decay", log_size_surplus),
    "similar_rest": mean_over_neighbours(
        "prefix_similarity", lambda case, held: math.log(held.size - held.place) - case.usual_log_size
    ),
    "similar_ended": mean_over_neighbours("prefix_similarity", lambda case, held: held.place == held.size - 1),
    "shortlist_mass": lambda case: math.log(sum(retrieval_score(case, user) for user in case.candidates)),
    "total_with_source_short_decay": total_weight("with_source_short_decay"),
    "total_with_source_long_decay": total_weight("with_source_long_decay"),
    "total_similarity": total_weight("similarity"),
    "total_prefix_similarity": total_weight("prefix_similarity"),
    "total_with_any_short_decay": total_weight("with_any_short_decay"),
}
