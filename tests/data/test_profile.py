from iae_fast import profile_log
from iae_fast.data.profile import Profile


def test_profile():
    log = [[("a", 1), ("b", 2), ("c", 2), ("d", 3)], [("a", 4), ("b", 4)], [("c", 5)], [("d", 9)]]
    assert profile_log(log) == Profile(1.5, 2, 4, 2, 3, 1, 0.5, 0.5, "1", "9")


def test_a_log_without_times():
    assert profile_log([["a", "b"]]).describe().endswith("Times: none.")
