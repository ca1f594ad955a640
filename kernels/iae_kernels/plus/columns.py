"""Every feature of the default method, declared once.

The kernels, the model file, the ablation and `docs/features.md` all read these two tables. To add a feature, add its
line here, compute it in its group's module in `features`, give it a twin in `tests/naive_features.py`, and raise the
method's revision. A new adjacency or proximity feature needs no code: its line defines it.
"""

from dataclasses import dataclass

from iae_kernels.plus.table import Feature, Group, Table

AFTER, BEFORE = 1, -1
# The given users whose place in a neighbour is recorded. LATEST_HELD is the latest one that the neighbour holds.
SOURCE, LAST, SECOND_LAST, LATEST_HELD, ANCHORS = range(5)


@dataclass(frozen=True)
class Weighted(Feature):
    smoothing: float = 0.5
    """Added to the total weight of the neighbours, so that thin evidence counts for less."""


@dataclass(frozen=True)
class Adjacency(Weighted):
    anchor: int = LATEST_HELD
    direction: int = AFTER
    weight: str | None = None
    """The co-occurrence feature whose weight each neighbour has. None weighs them equally."""
    gap_offset: float = 0


@dataclass(frozen=True)
class Proximity(Feature):
    direction: int
    decay: float
    """For each place between the two users."""
    favours_latest: bool = False


@dataclass(frozen=True)
class UserStat(Feature):
    log_offset: float | None = None
    """If it is set, the feature is log2 of the statistic plus this."""


# fmt: off
COOCCURRENCE = Group(
    "co-occurrence",
    "The share of the neighbours that hold the candidate, on a log scale. Each feature weighs the neighbours in its "
    "own way. One that decays gives no weight to a cascade that the given user joined after joining the query's.",
    [
        Weighted("with_source", "those that hold the source, equally", smoothing=1),
        Weighted("with_source_latest", "the same, decaying with the number that the source has joined since"),
        Weighted("with_source_short_decay", "the same, decaying quickly with age"),
        Weighted("with_source_long_decay", "the same, decaying slowly with age"),
        Weighted("with_source_small", "the same, favouring small ones", smoothing=0.1),
        Weighted("with_source_early", "the same, favouring those that the source joined early"),
        Weighted("from_source_latest", "those that the source started, decaying with the number joined since"),
        Weighted("from_source_short_decay", "those that the source started, decaying quickly with age"),
        Weighted("with_any", "by the given users that they hold, each of whom has about one vote to divide"),
        Weighted("with_latest", "the same, favouring the latest given users"),
        Weighted("with_last", "those that hold the last given user, equally", smoothing=1),
        Weighted("with_last_short_decay", "the same, decaying quickly with age"),
        Weighted("similarity", "by their overlap with the given users, and against their size", smoothing=0.1),
        Weighted("prefix_similarity", "by how closely their opening matches the given users", smoothing=0.05),
        Weighted("with_any_short_decay", "by the given users that they hold, decaying quickly with age"),
        Weighted("similarity_long_decay", "by their overlap with the given users, decaying slowly", smoothing=0.1),
    ],
    simd=True,
)
ADJACENCY = Group(
    "adjacency",
    "One over the number of places between the candidate and one given user, as a mean over the neighbours that "
    "hold that user, on a log scale. The held user is the latest given user that a neighbour holds.",
    [
        Adjacency("after_source", "after the source", anchor=SOURCE),
        Adjacency("before_source", "before the source", anchor=SOURCE, direction=BEFORE),
        Adjacency("after_last", "after the last given user", anchor=LAST),
        Adjacency("before_last", "before the last given user", anchor=LAST, direction=BEFORE),
        Adjacency("after_second_last", "after the given user before that", anchor=SECOND_LAST),
        Adjacency("after_held_by_prefix", "after the held user", weight="prefix_similarity", smoothing=0.05),
        Adjacency("after_held_by_latest", "after the held user", weight="with_latest"),
        Adjacency("far_after_held", "well after the held user", weight="similarity", smoothing=0.1, gap_offset=8),
    ],
    simd=True,
)
PROXIMITY = Group(
    "proximity",
    "How near the candidate stands to all of the given users in the neighbours, on a log scale. Each given user "
    "adds an amount that decays with every place between the two.",
    [
        Proximity("after_any", "after any given user", AFTER, decay=0.93),
        Proximity("soon_after_any", "just after any given user", AFTER, decay=0.55),
        Proximity("after_latest", "after the latest given users", AFTER, decay=0.93, favours_latest=True),
        Proximity("soon_after_latest", "just after the latest given users", AFTER, decay=0.55, favours_latest=True),
        Proximity("before_any", "before any given user", BEFORE, decay=0.93),
        Proximity("soon_before_any", "just before any given user", BEFORE, decay=0.55),
        Proximity("before_latest", "before the latest given users", BEFORE, decay=0.75, favours_latest=True),
    ],
    simd=True,
)
MEMBERSHIP = Group(
    "membership",
    "Plain counts of the candidate's part in the neighbours.",
    [
        Feature("neighbours_joined", "how many of them hold the candidate, on a log scale"),
        Feature("position_in_neighbours", "the candidate's mean relative position in them"),
    ],
)
TWO_HOP = Group(
    "two hops",
    "With few given users, the cascades of the likeliest candidates are read as well.",
    [Feature("two_hop", "the weighted share of those cascades that hold the candidate, on a log scale")],
)
OWN = Group(
    "own cascades",
    "Counts over the cascades that the query's source started.",
    [
        Feature("own_rate", "the share of them that hold the candidate, on a log scale"),
        Feature("own_small_rate", "the same, favouring small ones"),
        Feature("own_position", "the candidate's mean relative position in them"),
    ],
)
SPACE = Group(
    "space",
    "The paper's embedding, trained against silent users too.",
    [Feature("closeness", "how near the candidate's slot is to the source; 0 without a slot")],
)
ACTIVITY = Group(
    "recent activity",
    "The candidate's own events before the query, on a log scale.",
    [
        Feature("since_last_event", "the age of the last one"),
        Feature("since_third_last_event", "the age of the third last"),
        Feature("since_tenth_last_event", "the age of the tenth last"),
        Feature("share_of_events_past", "their share of all the candidate's events in the log"),
    ],
)
USER_STATS = Group(
    "user statistics",
    "What the whole log says about the candidate, whatever the query.",
    [
        UserStat("popularity", "the number of cascades that hold them", log_offset=0),
        UserStat("popularity_long_decay", "the same, decaying slowly towards the log's start", log_offset=0.1),
        UserStat("popularity_short_decay", "the same, decaying quickly", log_offset=0.05),
        UserStat("small_cascades", "their adoptions, each divided by the cascade's adopters", log_offset=0.02),
        UserStat("as_source", "the number of cascades that they started", log_offset=0.5),
        UserStat("still_active", "their events since the log's last cascade began", log_offset=0.5),
        UserStat("mean_position", "their mean relative position in a cascade"),
        UserStat("mean_clock", "how far through the log their events lie, on average"),
        UserStat("first_clock", "how far through the log their first event lies"),
        UserStat("mean_log_position", "the mean logarithm of their position"),
        UserStat("mean_log_delay", "the mean logarithm of their delay after the source"),
    ],
)
RETRIEVAL = Group(
    "retrieval",
    "The first stage's own verdict.",
    [Feature("retrieval_score", "the score that put the candidate on the shortlist, on a log scale")],
)
CANDIDATE = Table(
    "candidate", COOCCURRENCE, ADJACENCY, PROXIMITY, MEMBERSHIP, TWO_HOP, OWN, SPACE, ACTIVITY, USER_STATS, RETRIEVAL
)

QUERY = Table(
    "query",
    Group(
        "given users",
        "Who is in the cascade so far. Counts are on a log scale.",
        [
            Feature("constant", "always 1, for the intercepts"),
            Feature("given_users", "how many users are given"),
            Feature("source_alone", "whether the source is the only one"),
            Feature("unknown_share", "the share of the source and the latest adopters that no other cascade holds"),
            Feature("own_cascades", "the number of other cascades that the source started"),
            Feature("source_popularity", "the number of other cascades that hold the source"),
            Feature("last_user_popularity", "the number of other cascades that hold the last given user"),
        ],
    ),
    Group(
        "timing",
        "When the question is asked. Waits are on a log scale, in units of a short wait in this log.",
        [
            Feature("untimed", "whether the query or the log has no times"),
            Feature("last_wait", "the wait between the last two given users"),
            Feature("elapsed", "the time from the cascade's start to its last given user"),
            Feature("silence", "the time from the last given user to now"),
            Feature("staleness", "the time from the end of the log to now"),
            Feature("after_log", "whether the query has times, and the log holds nothing later"),
            Feature("events_ahead", "the share of the log's events that come after the query"),
            Feature("starts_ahead", "the square root of the share of the log's cascades that start after it"),
        ],
    ),
    Group(
        "past sizes",
        "How large comparable cascades grew, as means of the logarithm of their size.",
        [
            Feature("own_size", "the cascades that the source started"),
            Feature("joined_size", "the neighbours by `with_source_early`, against the log's mean"),
            Feature("recent_size", "the neighbours by `with_source_short_decay`, against the log's mean"),
            Feature("similar_rest", "the neighbours by `prefix_similarity`, from the held user on"),
            Feature("similar_ended", "the share of those that ended with the held user"),
        ],
    ),
    Group(
        "amount of evidence",
        "How much the candidate features rest on, on a log scale.",
        [
            Feature("shortlist_mass", "the sum of the shortlist's retrieval scores"),
            Feature("total_with_source_short_decay", "the neighbours' total weight in that feature"),
            Feature("total_with_source_long_decay", "likewise"),
            Feature("total_similarity", "likewise"),
            Feature("total_prefix_similarity", "likewise"),
            Feature("total_with_any_short_decay", "likewise"),
        ],
    ),
)
# fmt: on

# What kernels can read of the tables.
CANDIDATE_COLUMN, CANDIDATE_WIDTH = CANDIDATE.columns, CANDIDATE.width
QUERY_COLUMN, QUERY_WIDTH = QUERY.columns, QUERY.width
WEIGHTING, WEIGHTINGS = COOCCURRENCE.columns, COOCCURRENCE.width
USER_STAT = USER_STATS.columns

RATE_FLOOR = 2.0**-10
"""Added to a rate before its logarithm is taken."""
