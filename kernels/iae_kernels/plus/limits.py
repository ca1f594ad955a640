"""The fixed bounds on one query's work. Those that depend on the log's size are in the method's `Budget`."""

MAX_GIVEN = 32
"""The source and the latest adopters are read as evidence. Earlier adopters are only kept out of the ranking."""

# How many of a given user's past cascades are read.
SOURCE_POSTINGS = 1024
LATEST_POSTINGS = 384
LATEST_USERS = 2  # who get LATEST_POSTINGS
OTHER_POSTINGS = 96
EARLIER_POSTINGS_SHARE = 0.75  # of those, from before the query

TWO_HOP_MAX_GIVEN = 4  # with more given users, one hop finds enough
TWO_HOP_USERS = 24
TWO_HOP_POSTINGS = 48
TWO_HOP_BUDGET_SHARE = 1 / 3

MAX_NEIGHBOURS = (
    SOURCE_POSTINGS + LATEST_USERS * LATEST_POSTINGS + MAX_GIVEN * OTHER_POSTINGS + TWO_HOP_USERS * TWO_HOP_POSTINGS
)
WINDOW = 2048
"""The most events that are read of one neighbour."""
WINDOW_LEAD = WINDOW // 4  # of those, before the latest given user that it holds

MAX_SLOTS = 8192  # kept of one space
RECENT_EVENTS = 256  # whose users are candidates for any query

SHORTLIST_DEPTH = 128
"""So many first ranks always come from the shortlist, so a shallow ranking needs nothing else."""
DEEP_POPULAR = 8192
"""A deeper ranking scores so many of the most popular users one by one."""
