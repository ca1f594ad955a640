import json
import re

import pyarrow as pa
import pytest

from iae_fast import prepare
from tests.read import naive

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
    "v2 with the newer names": lines([PAGE]).replace("tweets", "posts").replace("retweeted", "reposted"),
    "v1.1 and v2 in one file": lines([V1[2], {**PAGE, "data": PAGE["data"][1]}, {"data": PAGE["data"][:1]}]),
    "v1.1 with numbers for ids": re.sub(r'"id_str": "(\d+)"', r'"id": \1', lines(V1)),
    "a page after many flat posts": lines([ORIGINAL | {"edit_history_tweet_ids": ["10"]}] * 3000 + [PAGE]),
    "lists one after another": lines([V1[:1], [], V1[1:]]),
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
    assert load(lines(V1), **flags) == PREPARED
    assert load(lines(V1), **flags, post_column="none") == [("10", "2", 0, 5), ("10", "3", 1, 7)]


def test_an_export_in_a_nested_table():
    assert naive.rows(prepare(pa.Table.from_pylist(v2_posts(ORIGINAL)))) == PREPARED


def test_notices_and_empty_pages_are_counted(summarise):
    summary = summarise(lines([PAGE, {"meta": {}}, {"delete": {"status": {"id": 5}}}, {"data": []}]))
    assert (summary.records, summary.other_records, summary.implied_sources) == (6, 3, 1)


def test_posts_without_times_go_by_their_ids_across_files(save):
    pages = [re.sub(r', "created_at": "[^"]*"', "", lines([{**PAGE, "data": [post]}])) for post in PAGE["data"]]
    rows = naive.rows(prepare([save(page, f"{number}.json") for number, page in enumerate(pages)]))
    assert rows == [(*row[:3], None) for row in PREPARED]


def commit(did, second, collection, operation="create", **record):
    change = {"operation": operation, "collection": f"app.bsky.{collection}", "rkey": "k", "record": record}
    return {"did": did, "time_us": second, "kind": "commit", "commit": change}


@pytest.mark.parametrize("spell", [lines, lambda records: json.dumps(records, indent=1)])
def test_jetstream_counts_only_new_posts_and_reposts(load, summarise, spell):
    post = "at://did:a/app.bsky.feed.post/k"
    text = spell(
        [
            commit("did:d", 1, "graph.follow", subject="did:a"),
            {"did": "did:e", "time_us": 2, "kind": "identity", "identity": {"handle": "e"}},
            commit("did:b", 3, "feed.repost", subject={"uri": post}, createdAt="2001-01-01T00:00:00Z"),
            commit("did:c", 4, "feed.like", subject={"uri": post}),
            commit("did:c", 5, "feed.repost", "delete"),
            commit("did:c", 6, "feed.post", "update"),
        ]
    )
    assert load(text) == [(post, "did:a", 0, None), (post, "did:b", 1, 3)]
    assert (summarise(text).records, summarise(text).other_records) == (6, 5)


def status(post, account, second, reblog=None):
    account = {"id": account, "acct": f"name{account}", "created_at": "1969-01-01"}
    return {"id": post, "account": account, "created_at": f"1970-01-01T00:00:{second:02}Z", "reblog": reblog}


def test_a_mastodon_boost_holds_its_original(load):
    original = status("10", "1", 0)
    text = json.dumps([status("13", "3", 9), status("12", "3", 7, original), status("11", "2", 5, original)])
    assert load(text) == PREPARED
    assert [row[1] for row in load(text, user_column="account.acct")] == ["name1", "name2", "name3", "name3"]


def test_a_rare_reddit_crosspost_is_found_and_old_dumps_need_no_name(load):
    posts = [{"id": f"x{n}", "author": "ann", "created_utc": 5, "url": "u"} for n in range(5000)]
    posts[2345] = {"id": "b", "author": "bob", "created_utc": "7", "url": "v", "crosspost_parent": "t3_x1"}
    rows = load(lines(posts))
    assert [row for row in rows if row[0] == "t3_x1"] == [("t3_x1", "ann", 0, 5), ("t3_x1", "bob", 1, 7)]
