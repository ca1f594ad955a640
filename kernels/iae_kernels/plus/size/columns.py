"""Every feature of the size model, declared once, as `iae_kernels.plus.columns` does for the re-ranker."""

from dataclasses import dataclass

from iae_kernels.plus.table import Feature, Group, Table


@dataclass(frozen=True)
class RecentCount(Feature):
    share_of_age: float


@dataclass(frozen=True)
class RecentRate(Feature):
    events: int


# fmt: off
STATE = Group(
    "state",
    "Where the cascade stands now. Counts and waits are on a log scale.",
    [
        Feature("constant", "always 1"),
        Feature("adopters", "the number of adopters so far"),
        Feature("source_alone", "whether there are none"),
        Feature("share_of_largest", "its size, as a share of the size of the log's largest cascades"),
        Feature("room", "the rest of that size, since some logs cut their cascades short"),
        Feature("untimed", "whether it has no times, in which case the features that need them are 0"),
        Feature("age", "the time from its start to now"),
        Feature("silence", "the time from its last event to now"),
        Feature("silent_share", "that time as a share of its age"),
        Feature("first_wait", "the wait for its first adopter"),
        Feature("in_first_quarter", "its adopters in the first quarter of its age"),
        Feature("usual_share_so_far", "the share of the log's adoptions that come by this age"),
        Feature("usual_in_silence", "how many adopters the usual course would have brought during its silence"),
    ],
)
RECENT_COUNTS = Group(
    "recent counts",
    "The adopters in the last part of the cascade's age, on a log scale.",
    [
        RecentCount("in_last_half", "in the last half", 1 / 2),
        RecentCount("in_last_tenth", "in the last tenth", 1 / 10),
        RecentCount("in_last_thirtieth", "in the last thirtieth", 1 / 30),
    ],
)
RECENT_RATES = Group(
    "recent rates",
    "A number of the cascade's last events, over the time from the first of them to now, on a log scale.",
    [RecentRate(f"rate_of_last_{events}", f"the last {events}", events) for events in (2, 3, 5, 9, 17, 65)],
)
TIME_OF_DAY = Group(
    "time of day",
    "These are 0 unless the log has dates or Unix times. Busyness is how far the log's events at some times of day "
    "exceed the average, on a log scale.",
    [
        Feature("day_sine", "the sine of the time of day"),
        Feature("day_cosine", "its cosine"),
        Feature("busyness_so_far", "over the cascade's age"),
        Feature("busyness_lately", "over the last quarter of its age"),
        Feature("busyness_in_silence", "over its silence"),
    ],
)
OWN = Group(
    "the source's past",
    "Means over the source's latest cascades, which favour the very latest. A cascade is comparable if the log has "
    "followed it for twice the query's age.",
    [
        Feature("own_cascades", "the number of all the cascades that the source started"),
        Feature("since_own", "the time since the latest of them started"),
        Feature("own_size", "their log size, against the usual one"),
        Feature("own_evidence", "how much weight the comparable ones have"),
        Feature("own_lead", "their log size at the query's age, against the query's"),
        Feature("own_growth", "their growth from that age to four times that age"),
        Feature("own_rest", "all their growth from that age on"),
        Feature("own_similar_rest", "the same, favouring those whose size was then like the query's"),
        Feature("own_continued", "the share of them that grew at all"),
    ],
)
JOINED = Group(
    "who has joined",
    "Means over the latest given users, which favour the very latest. Each user's last few cascades are read.",
    [
        Feature("unknown_share", "whether no other cascade holds the user"),
        Feature("popularity", "the number of other cascades that hold them"),
        Feature("last_user_popularity", "the same, of the last user alone"),
        Feature("joined_evidence", "how many of their cascades were read"),
        Feature("followers", "the log of how many came after them there, against the usual size"),
        Feature("last_user_followers", "the same, of the last user alone"),
        Feature("late_followers", "the log of how many came later than the query's cascade has now gone on"),
        Feature("joined_continued", "the share of those cascades in which anybody did"),
    ],
)
SIMILAR = Group(
    "similar cascades",
    "Means over the same cascades, weighted by their overlap with the latest given users and by a like size.",
    [
        Feature("best_overlap", "the largest overlap"),
        Feature("similar_evidence", "how much weight they have"),
        Feature("similar_size", "their log size, against the query's"),
        Feature("similar_rest", "the log of their growth from the matching point on"),
        Feature("similar_continued", "the share of them that grew at all"),
    ],
)
WHOLE_LOG = Group(
    "the whole log",
    "What was happening elsewhere, as far as the log shows it.",
    [
        Feature("staleness", "the time from the end of the log to now"),
        Feature("latest_gap", "the mean gap between its latest events"),
        Feature("latest_size", "the log size of its latest cascades, against the usual one"),
    ],
)
HORIZON = Group(
    "horizon",
    "How far ahead the question looks, on a log scale.",
    [
        Feature("horizon", "the horizon itself"),
        Feature("horizon_to_age", "the horizon against the cascade's age"),
        Feature("horizon_to_silence", "the horizon against its silence"),
        Feature("in_last_horizon", "its adopters in the same length of time up to now"),
        Feature("usual_share_ahead", "the share of the log's adoptions that come at the ages within the horizon"),
        Feature("projected", "how many adopters the usual course would bring, going by all of them so far"),
        Feature("projected_lately", "the same, going by the last half of its age"),
        Feature("busyness_soon", "the busyness of the horizon, up to the length of its age"),
        Feature("busyness_ahead", "the busyness of the whole horizon"),
    ],
)
# fmt: on
SIZE = Table("forecast", STATE, RECENT_COUNTS, RECENT_RATES, TIME_OF_DAY, OWN, JOINED, SIMILAR, WHOLE_LOG, HORIZON)
CONTEXT_GROUPS = (TIME_OF_DAY, OWN, JOINED, SIMILAR, WHOLE_LOG)
"""These barely change during a cascade, so a network could learn single cascades by them. Their weights decay more."""

SIZE_COLUMN, SIZE_WIDTH = SIZE.columns, SIZE.width
HORIZON_START = SIZE.start(HORIZON)
