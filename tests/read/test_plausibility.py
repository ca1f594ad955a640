import logging

import numpy as np
import pytest

from iae_fast import prepare
from iae_fast.errors import InputError

NOW = 1_709_287_200


def log_with(*times):
    return "cascade,user,time\n" + "".join(f"m,u{number},{time}\n" for number, time in enumerate(times))


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ((NOW, NOW + 5, 0), "the time 0 of 'u2' in cascade 'm' looks like a placeholder"),
        ((NOW * 1000, -1, 0, 0), "placeholder"),
        (("2024-03-01", "1970-01-01 01:00", "2024-03-02"), "placeholder"),
        (("2024-03-01", "0001-01-01"), "placeholder"),
        ((NOW, NOW + 5, NOW * 1000), "another unit"),
        ((NOW, NOW * 1000, NOW * 1000 + 5), "another unit"),
        ((NOW, NOW // 10, NOW + 1), "lost or gained digits"),
    ],
)
def test_a_time_that_cannot_be_right_is_refused(load, refusal, times, cause):
    assert cause in refusal(log_with(*times))
    assert len(load(log_with(*times), trust_times=True)) == len(load(log_with(*times), ignore_times=True)) == len(times)


def test_units_must_agree_across_files_and_columns(save, refusal):
    with pytest.raises(InputError, match=r"2\.csv: the time 1709287200000 .* another unit"):
        prepare([save(log_with(NOW, NOW + 1), "1.csv"), save(log_with(NOW * 1000), "2.csv")])
    assert "another unit" in refusal(f"cascade,user,time,author,author_time\nm,bob,{NOW},ann,{NOW * 1000}\n")
    assert "placeholder" in refusal(f"id,user,repost_of,time\np1,ann,,0\np2,bob,p1,{NOW}\n")


@pytest.mark.parametrize("scale", [1, 1e3, 1e6, 1e9, 1e12])
def test_times_from_a_zero_of_their_own_and_long_histories_pass(load, scale):
    delays = np.random.default_rng(0).lognormal(0.4, 2, 200) * scale
    assert len(load(log_with(0, *delays))) == 201
    assert len(load(log_with("1893-07-01", "1970-01-01", "1982-01-01", "2010-01-01", "2012-01-01", "2024-01-01"))) == 6


@pytest.mark.parametrize("text", ["a,5 b,1 c,7\nb,9 a,2\nc,1 a,2\n", "s a 9 b 5 c 1\nt b 7 a 2\n"])
def test_times_that_contradict_the_lines_wholesale_are_refused(load, refusal, text):
    assert "the times contradict the users' order" in refusal(text)
    assert load(text, trust_times=True) != load(text, ignore_times=True)


def test_a_line_out_of_order_is_sorted_with_a_note(load, caplog):
    with caplog.at_level(logging.INFO):
        assert [row[1] for row in load("a,1 b,7 c,5\nb,8 a,9\n")] == list("acbba")
    assert "in 1 of 2 lines" in caplog.text
