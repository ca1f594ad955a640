import logging

import pytest

from iae_fast import ReadOptions, prepare
from iae_fast.errors import InputError
from iae_fast.read.log import read
from tests.read import naive

ROWS = "m,b,2\nm,a,1\n"
PREPARED = [("m", "a", 0, 1), ("m", "b", 1, 2)]


@pytest.mark.parametrize(
    "header", ["story_id,user_id,timestamp", "Post ID,Account-ID,Created At", "messageId,author,DATE", "url,username,t"]
)
def test_common_names_are_recognised(load, header):
    assert load(f"{header}\n{ROWS}") == PREPARED


@pytest.mark.parametrize(
    ("header", "flag"),
    [
        ("cascade,user,time,account_id", "--user-column"),
        ("cascade,user,time,created_at", "--time-column"),
        ("post_id,user,time,url_id", "--cascade-column"),
    ],
)
def test_two_candidates_are_never_guessed(refusal, header, flag):
    assert f"Choose with {flag}" in refusal(f"{header}\nm,b,2,3\nm,a,1,4\n")


@pytest.mark.parametrize("header", ["", "what,who,when\n", "Shares\n\nwhat,who,when\n"])
def test_columns_by_position(load, header):
    assert load(header + ROWS, cascade_column="1", user_column="2", time_column="3") == PREPARED


def test_columns_by_name_in_any_case(load):
    assert (
        load(f"Title\nWhat,Who,When\n{ROWS}", cascade_column="what", user_column="WHO", time_column="When") == PREPARED
    )


def test_wrong_flags_are_refused(refusal):
    text = f"cascade,user,time\n{ROWS}"
    assert "--user-column 'who' matches no column among 'cascade', 'user', 'time'" in refusal(text, user_column="who")
    assert "two roles" in refusal(text, user_column="user", cascade_column="user")
    assert "no layout 'csv'" in refusal(text, layout="csv")


def test_row_order_needs_a_bare_table_or_a_flag(load, refusal):
    in_rows = [("m", "b", 0, None), ("m", "a", 1, None)]
    assert load("cascade,user\nm,b\nm,a\n") == load(",cascade,user\n0,m,b\n1,m,a\n") == in_rows
    assert "'adopted'. Add --time-column NAME, or --ignore-times" in refusal(f"cascade,user,adopted\n{ROWS}")
    assert load(f"cascade,user,adopted\n{ROWS}", ignore_times=True) == in_rows
    assert load("cascade,user,time\nm,b,late\nm,a,early\n", ignore_times=True) == in_rows


def test_position_serves_as_well_as_times(load):
    assert [row[1:] for row in load("cascade,user,position\nm,c,7\nm,a,1\nm,b,7\n")] == [
        ("a", 0, None),
        ("c", 1, None),
        ("b", 1, None),
    ]


def test_a_position_that_is_something_else_can_be_left_out(load, refusal):
    text = "cascade,user,time,position\nm,b,2,clerk\nm,a,1,boss\n"
    assert "--position-column none" in refusal(text)
    assert load(text, position_column="none") == PREPARED


def test_an_author_needs_no_row_of_their_own(load):
    text = "cascade,user,time,author\nm,b,2,a\nm,a,9,a\nn,c,3,c\nn,a,3,c\n"
    assert load(text) == [("m", "a", 0, None), ("m", "b", 1, 2), ("n", "c", 0, 3), ("n", "a", 1, 3)]
    assert load("cascade,user,time,author,author_time\nm,b,2,a,1\n") == PREPARED
    assert load("cascade,user,time,author\nm,b,2,a\nm,a,1,\n") == PREPARED


def test_two_authors_of_one_cascade_are_refused(load, refusal):
    text = "cascade,user,time,author\nm,a,1,x\nm,b,2,a\n"
    assert "cascade 'm' has two sources, 'x' and 'a'" in refusal(text)
    assert load(text, author_column="none") == PREPARED


def test_a_column_called_source_is_never_silently_the_author(load, refusal, caplog):
    text = "cascade,user,time,source\nm,b,2,a\nn,a,3,c\n"
    assert "--author-column source" in refusal(text)
    assert [row[1] for row in load(text, author_column="source")] == ["a", "b", "c", "a"]
    with caplog.at_level(logging.INFO):
        assert load("cascade,user,time,source\nm,b,2,web\nm,a,1,phone\n") == PREPARED
    assert "'source' is not taken for the author" in caplog.text


def test_what_is_dropped_is_counted(summarise):
    summary = summarise("cascade,user,time\nm,a,1\n\n,,\n  \n,b,x\nm,,3\ncascade,user,time\nm,b,1\nm,a,4\nm,c")
    assert (summary.events, summary.ties_for_first) == (2, 1)
    assert summary.describe().splitlines()[1] == (
        "Dropped 3 empty rows, 1 repeated header, 1 row with no cascade, 1 row with no user, "
        "1 cut-off last record, 1 repeat of a user in a cascade."
    )


def test_only_a_query_may_have_a_row_without_a_time(save, refusal):
    assert "line 3: the time is missing" in refusal("cascade,user,time\nm,a,1\nm,b,\nm,c,3\n")
    text = f"cascade,user,time\n{ROWS}n,c,\n"
    assert "line 4: the time is missing" in refusal(text)
    assert naive.rows(read(save(text), need_adopters=False).cascades.to_table()) == [*PREPARED, ("n", "c", 0, None)]


def test_only_a_query_may_have_no_adopters(save, refusal):
    text = "cascade,user\nm,a\nn,b\n"
    assert "no cascade has an adopter. Check --cascade-column" in refusal(text)
    assert read(save(text), need_adopters=False).summary.lone_sources == 2


def test_one_file_per_cascade(save, tmp_path):
    save("time,followers,user_id\n0,900,a\n5,1,b\n6,1,c\n", "each/m.csv")
    save("time,followers,user_id\n0,30,b\n7,900,a\n", "each/n.csv")
    assert [row[:2] for row in naive.rows(prepare(tmp_path / "each"))] == list(zip("mmmnn", "abcba", strict=True))


def test_an_unknown_cascade_column_is_not_taken_for_one_file_per_cascade(load, refusal):
    text = "joke,user,time\n1,a,0\n1,b,2\n2,c,3\n"
    assert "no cascade column" in refusal(text)
    assert len(load(text, layout="one-file-each")) == 3


def test_files_of_one_name_in_two_folders_are_two_cascades(save):
    paths = [save("user,time\na,1\nb,2\n", f"{folder}/m.csv") for folder in "xy"]
    assert read(paths).summary.cascades == 2


def test_a_date_beside_a_time_of_day(load):
    rows = load("cascade,user,date,time\nm,b,1970-01-02,00:00\nm,a,1970-01-01,23:59:30\n")
    assert rows == [("m", "a", 0, 86370), ("m", "b", 1, 86400)]


def test_dates_and_numbers_do_not_mix(save, refusal):
    paths = [save(f"cascade,user,time\n{ROWS}", "1.csv"), save("cascade,user,time\nm,c,2024-01-01\n", "2.csv")]
    with pytest.raises(InputError, match=r"1.csv has numbers for times but .*2.csv has dates"):
        prepare(paths)
    assert len(prepare(paths, ReadOptions(ignore_times=True))) == 3
    assert "both be numbers or both be dates" in refusal("cascade,user,time,author,author_time\nm,b,2,a,2024-01-01\n")
