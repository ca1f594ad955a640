import json

import pytest

PREPARED = [("10", "1", 0, 0), ("10", "2", 1, 5), ("10", "3", 2, 7), ("13", "3", 0, 9)]
ORIGINAL = {"id": "10", "author_id": "1", "created_at": "1970-01-01T00:00:00.000Z"}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def v1(post, user, second, **more):
    created = f"Thu Jan 01 00:00:{second:02} +0000 1970"
    return {"id_str": str(post), "user": {"id_str": str(user)}, "created_at": created, "source": "web", **more}


def v2(post, user, second, kind, referenced):
    created = f"1970-01-01T00:00:{second:02}.000Z"
    references = [{"type": kind, **referenced}]
    return {"id": str(post), "author_id": str(user), "created_at": created, "referenced_tweets": references}


def v2_posts(referenced):
    shares = [(13, 3, 9, "quoted"), (12, 3, 7, "retweeted"), (11, 2, 5, "retweeted")]
    return [v2(*share, referenced) for share in shares]


V1 = [
    v1(13, 3, 9, quoted_status=v1(10, 1, 0)),
    v1(12, 3, 7, retweeted_status=v1(10, 1, 0)),
    v1(11, 2, 5, retweeted_status=v1(10, 1, 0)),
]
PAGE = {"data": v2_posts({"id": "10"}), "includes": {"tweets": [ORIGINAL]}}
EXPORTS = {
    "v1.1": lines(V1),
    "v1.1 with the original and a notice": lines([*V1, {"limit": {"track": 5}}, v1(10, 1, 0)]),
    "v1.1 list": json.dumps(V1, indent=2),
    "v1.1 search response": json.dumps({"statuses": V1}),
    "v2 pages": lines([PAGE, {"meta": {"result_count": 0}}]),
    "v2 indented": json.dumps(PAGE, indent=2),
    "v2 stream": lines({**PAGE, "data": post} for post in PAGE["data"]),
    "v2 flattened": lines(v2_posts(ORIGINAL)),
    "v2 with the original as a post": lines([*v2_posts({"id": "10"}), ORIGINAL]),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_export_loads_without_flags(load, export):
    assert load(EXPORTS[export]) == PREPARED


def test_a_retweet_whose_author_is_nowhere_is_reported(summarise):
    assert summarise(lines(v2_posts({"id": "10"}))).without_author == 1


def test_a_bad_date_names_its_line(refusal):
    assert "line 4: the time 'noon'" in refusal(lines([*V1, v1(14, 1, 0, created_at="noon")]))


def test_flags_read_an_export_as_a_plain_table(load):
    flags = {"cascade_column": "retweeted_status.id_str", "user_column": "user.id_str", "time_column": "created_at"}
    assert load(lines(V1), **flags) == [("10", "2", 0, 5), ("10", "3", 1, 7)]
