"""Slow, obvious references. They import nothing of the product.

A cascade is a list of (user, position) with the source first.
"""

import math
from collections import defaultdict
from itertools import combinations

import numpy as np


def margin(earlier, later):
    return math.log2((1 + later) / (1 + earlier))


def all_triples(cascades):
    """Every (source, u, v) with the margins of its occurrences."""
    triples = defaultdict(list)
    for (source, _), *adopters in cascades:
        for (u, i), (v, j) in combinations(adopters, 2):
            if i < j:
                triples[source, u, v].append(margin(i, j))
    return dict(triples)


def dominant_triples(cascades):
    triples = all_triples(cascades)
    return {
        (source, u, v): sum(margins) / len(margins)
        for (source, u, v), margins in triples.items()
        if len(margins) > len(triples.get((source, v, u), []))
    }


def loss(x, early, late, wanted):
    return max(0.0, wanted - (np.sum((x - late) ** 2) - np.sum((x - early) ** 2)))


def numeric_gradient(function, point, step=1e-4):
    gradient = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        nudge = np.zeros(point.shape)
        nudge[index] = step
        gradient[index] = (function(point + nudge) - function(point - nudge)) / (2 * step)
    return gradient


def counts(cascades, source, method):
    """What a counting method scores each user by."""
    counted = defaultdict(int)
    for cascade in cascades:
        users = [user for user, _ in cascade]
        if {"popularity": True, "own": users[0] == source, "cooccurrence": source in users}[method]:
            for user in users:
                counted[user] += 1
    return counted


def average_precision(ranking, adopters):
    ranks = [rank for rank, user in enumerate(ranking, 1) if user in adopters]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(adopters)


def recall(ranking, adopters, cutoff):
    return len(set(ranking[:cutoff]) & adopters) / len(adopters)


def ndcg(ranking, adopters, cutoff):
    gain = sum(1 / math.log2(rank + 1) for rank, user in enumerate(ranking[:cutoff], 1) if user in adopters)
    return gain / sum(1 / math.log2(rank + 1) for rank in range(1, min(cutoff, len(adopters)) + 1))


def share_in_order(adopters, expected_position):
    credits = [
        1 if expected_position[u] < expected_position[v] else 0.5 if expected_position[u] == expected_position[v] else 0
        for (u, i), (v, j) in combinations(adopters, 2)
        if i < j
    ]
    return sum(credits) / len(credits) if credits else None


def network(weights, inputs, base):
    """The log shares and positions of one query's candidates."""
    hidden = np.maximum(inputs @ weights[:-2], 0)
    scores = base + hidden @ weights[-2]
    return scores - np.log(np.exp(scores).sum()), hidden @ weights[-1]


def watch_coverage(cascades, watched):
    warned = 0
    for cascade in cascades:
        heard = min((position for user, position in cascade if user in watched), default=float("inf"))
        warned += sum(position > heard for _, position in cascade)
    return warned / sum(len(cascade) - 1 for cascade in cascades)
