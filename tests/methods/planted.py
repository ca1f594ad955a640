"""Logs with a structure that a method should find and popularity cannot."""

import numpy as np

import iae_fast

CLUBS, MEMBERS = 8, 12


def clubs(seed, cascades=160):
    """Each message spreads from a club's leader, member 0, to five of its other members. All are equally popular."""
    random = np.random.default_rng(seed)
    return {
        f"m{seed}-{number}": [f"c{number % CLUBS}u{user}" for user in [0, *1 + random.permutation(MEMBERS - 1)[:5]]]
        for number in range(cascades)
    }


def club_share(model):
    """How much of each leader's first ranks their own club takes."""
    rows = iae_fast.rank(model, all_sources=True, top=MEMBERS - 1).to_pylist()
    return np.mean([row["source"][:2] == row["user"][:2] for row in rows])


def random_map(model, test):
    """The MAP of a ranking at random."""
    users = model.users()["user"].to_pylist()
    random, scores = np.random.default_rng(0), []
    for cascade in range(len(test)):
        adopters = set(test.users.take(test.user[test.offsets[cascade] + 1 : test.offsets[cascade + 1]]).to_pylist())
        ranks = 1 + np.flatnonzero([users[user] in adopters for user in random.permutation(len(users))])
        scores.append(np.sum(np.arange(1, len(ranks) + 1) / ranks) / max(1, len(adopters)))
    return np.mean(scores)
