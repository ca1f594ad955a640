"""The scorer's inputs, against sums written out cascade by cascade."""

import numpy as np
import pytest

import iae_fast
from iae_fast.methods.plus.blend import FIRST_BLENDS
from iae_kernels.plus import features
from iae_kernels.plus import index as evidence
from iae_kernels.plus import neighbours as matching
from iae_kernels.plus.features import CONTEXT, FIRST_TRACE, FIRST_TRAIT, FLOOR, ROW
from iae_kernels.plus.scoring import Drawing, Drawn, draw_examples
from iae_kernels.ranks.heads import Queries
from tests.logs import random_log


def rough_log2(value):
    fraction, exponent = np.frexp(value)
    return exponent + 2 * fraction - 2


def draw(model, given, future, now, room):
    index, user = model.ranker.index, np.array(given + future, np.int32)
    asked, _ = index.read(Queries(np.array([0]), np.array([len(given)]), user, np.full(len(user), now, float)))
    per_row = np.zeros((2, 1, room), np.float32)
    drawn = Drawn(np.zeros(1, int), np.zeros((1, room, ROW), np.float32), *per_row, np.zeros((1, room), np.int32))
    drawing, contexts = (
        Drawing(np.array([len(user)]), 10**9, np.zeros(1, np.uint64)),
        np.zeros((1, CONTEXT), np.float32),
    )
    tuning = model.ranker.tuning._replace(blends=FIRST_BLENDS)
    draw_examples(index.evidence, asked, drawing, tuning, index.desk(), contexts, drawn)
    return index.desk().pool.user[: drawn.size[0]].tolist(), drawn


@pytest.mark.parametrize("seed", range(3))
def test_rows_hold_the_naive_sums(seed):
    model = iae_fast.fit(random_log(seed, cascades=40, users=30, longest=14))
    log = model.history.log
    cascades = [users.tolist() for users in np.split(log.user, log.offsets[1:-1])]
    source = cascades[0][0]
    given = [source, *[user for user in (7, 11, 4) if user != source][:2]]
    now = 200_000.5
    users, drawn = draw(model, given, [], now, room=900)
    assert sorted(users) == sorted(set(range(len(log.users))) - set(given))

    holding = {user: [one for one in cascades if user in one] for user in range(len(log.users))}
    own = [one for one in cascades if one[0] == source]
    for user, row in zip(users, drawn.rows[0], strict=False):
        gaps = {
            one: [cascade.index(user) - cascade.index(one) for cascade in holding[one] if user in cascade]
            for one in given
        }
        last = given[-1]
        rates = {
            matching.SOURCE: len(gaps[source]) / (len(holding[source]) + 1),
            matching.LAST: len(gaps[last]) / (len(holding[last]) + 1),
            matching.AFTER_LAST: sum(1 / gap for gap in gaps[last] if gap > 0) / (len(holding[last]) + 0.5),
            matching.BEFORE_SOURCE: sum(-1 / gap for gap in gaps[source] if gap < 0) / (len(holding[source]) + 0.5),
            features.OWN_RATE: sum(user in one for one in own) / (len(own) + 1),
        }
        assert row[list(rates)] == pytest.approx(rough_log2(np.array(list(rates.values())) + FLOOR), abs=1e-3)

        shares = {one: 1 / (len(holding[one]) + 1) for one in given}
        total = 0.5 + sum(shares[one] * len(holding[one]) for one in given)
        for trace, sign, fading in ((matching.AFTER_ANY, 1, 0.93), (matching.SOON_BEFORE_ANY, -1, 0.55)):
            found = sum(shares[one] * fading ** abs(gap) for one in given for gap in gaps[one] if gap * sign > 0)
            assert row[FIRST_TRACE + trace] == pytest.approx(rough_log2(found / total + FLOOR / 2), abs=1e-3)

        earlier = np.sum((log.user == user) & (log.time < now))
        assert row[features.SEEN_SHARE] == pytest.approx(
            rough_log2((earlier + 0.5) / (len(holding[user]) + 1) + FLOOR), abs=1e-3
        )
        assert row[FIRST_TRAIT + evidence.POPULARITY] == pytest.approx(np.log2(len(holding[user])), abs=1e-5)


def test_a_sample_always_holds_the_next_adopter_and_stands_for_the_whole_shortlist():
    model = iae_fast.fit(random_log(0, cascades=150, users=400))
    future = list(range(300, 340))
    users, drawn = draw(model, [0], future, np.nan, room=48)
    steps, chances = drawn.step[0, : len(users)], drawn.chance[0, : len(users)]
    assert steps.tolist() == [future.index(user) if user in future else -1 for user in users]
    assert chances[users.index(300)] == 1
    assert np.sum(1 / chances) == pytest.approx(model.history.users, rel=0.2)


def test_a_source_without_a_time_has_no_recent_cascades_from_after_the_query():
    model = iae_fast.fit(random_log(0, cascades=40, users=30, sources=1))
    for time, any_recent in ((-5, False), (200_000.5, True)):
        draw(model, [0, 9], [], [np.nan, time], room=9)
        assert (model.ranker.index.desk().matches.totals[matching.SOURCE_RECENT] > 0) == any_recent
