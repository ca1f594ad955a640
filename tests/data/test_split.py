import logging

import numpy as np
import pytest

from iae_fast import split_log
from iae_fast.data.split import split_cascades
from iae_fast.errors import InputError
from iae_fast.read.log import read


def cascades_from(starts):
    return read([[("a", start), ("b", start + 1), ("c", start + 25)] for start in starts]).cascades


def ids(split):
    return [None if part is None else [int(name) for name in part.ids.to_pylist()] for part in split]


@pytest.fixture
def ten():
    return cascades_from(range(10, 110, 10))


def test_at_a_moment_no_part_holds_an_event_from_the_next_ones_time(ten):
    split = split_cascades(ten, test=0.2, valid=0.2)
    assert ids(split) == [[1, 2, 3, 4, 5, 6], [7, 8], [9, 10]]
    assert [part.sizes.tolist() for part in split] == [[3, 3, 3, 3, 2, 2], [2, 2], [3, 3]]


def test_a_named_moment(ten):
    split = split_cascades(ten, at="41")
    assert ids(split) == [[1, 2, 3, 4], None, [5, 6, 7, 8, 9, 10]]
    assert split.train.sizes.tolist() == [3, 2, 2, 1]


def test_by_start_keeps_cascades_whole(ten):
    split = split_cascades(ten, "start", test=0.1, valid=0.1)
    assert ids(split) == [[1, 2, 3, 4, 5, 6, 7, 8], [9], [10]]
    assert (split.train.sizes == 3).all()


def test_at_random_follows_the_seed(ten):
    first, again, other = (ids(split_cascades(ten, "random", 0.3, 0.2, seed)) for seed in (0, 0, 1))
    assert first == again != other
    assert list(map(len, first)) == [5, 2, 3]
    assert sorted(np.concatenate(first)) == list(range(1, 11))


def test_a_moment_does_not_part_equal_starts():
    assert ids(split_cascades(cascades_from([1, 1, 1, 2, 2]))) == [[1, 2, 3], None, [4, 5]]


@pytest.mark.parametrize("starts", [None, [7] * 5, [0, 0, 0, 0, 0.5]])
def test_without_telling_times_the_order_of_cascades_serves(starts, caplog):
    cascades = cascades_from(starts) if starts else read([list("abc")] * 5).cascades
    with caplog.at_level(logging.INFO):
        split = split_cascades(cascades)
    assert ids(split) == [[1, 2, 3, 4], None, [5]]
    assert (split.train.sizes == 3).all()
    assert "by the order of cascades" in caplog.text


@pytest.mark.parametrize(
    "choice",
    [{"by": "size"}, {"test": 0}, {"test": 0.5, "valid": 0.5}, {"at": 5}, {"at": 500}, {"by": "random", "at": 50}],
)
def test_an_impossible_split_is_refused(ten, choice):
    with pytest.raises(InputError):
        split_cascades(ten, **choice)


def test_tables_in_and_out(ten):
    train, valid, test = split_log(ten.to_table(), by="start")
    assert (len(train), valid, len(test)) == (24, None, 6)
