import json
import random

import pyarrow as pa
import pytest

import iae_fast
from iae_fast import ReadOptions, fit, prepare
from iae_fast.core.vocabulary import hashes_of
from iae_fast.errors import InputError
from iae_fast.read.log import read
from iae_fast.storage.tables import write_tables
from tests.read import naive

ROWS = "p1,ann,{none},1\np2,bob,p1,2\np3,cy,p2,3\np4,bob,{none},4\n"
TEXT = "id,user,repost_of,time\n" + ROWS.format(none="")
PREPARED = [("p1", "ann", 0, 1), ("p1", "bob", 1, 2), ("p1", "cy", 2, 3), ("p4", "bob", 0, 4)]


def random_posts(seed, clocks_agree=False):
    """Posts as (id, user, parent, time), and the right reading. Some originals are missing."""
    chance, posts, root = random.Random(seed), [], {}
    for number in range(60):
        post, parent = f"p{number}", chance.choice(posts)[0] if posts and chance.random() < 0.8 else None
        root[post] = root[parent] if parent else post
        posts.append((post, f"u{chance.randrange(25)}", parent, number if clocks_agree else chance.randrange(10_000)))
    posts = [post for post in posts if post[2] or chance.random() < 0.8]
    chance.shuffle(posts)
    events = [(root[post], user, time) for post, user, parent, time in posts if parent]
    authors = {post: (user, time) for post, user, parent, time in posts if not parent}
    return posts, {row[:3] for row in naive.prepare(events, authors)}


def table_of(posts):
    kinds = {"id": pa.string(), "user": pa.string(), "parent_id": pa.string(), "time": pa.int64()}
    return pa.Table.from_pylist([dict(zip(kinds, post, strict=True)) for post in posts], pa.schema(kinds))


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_random_posts_in_overlapping_files_equal_the_naive_reading(tmp_path, suffix):
    for seed in range(12):
        posts, expected = random_posts(seed)
        write_tables([table_of(posts[:35])], tmp_path / f"1.{suffix}")
        write_tables([table_of(posts[25:])], tmp_path / f"2.{suffix}")
        assert {row[:3] for row in naive.rows(prepare(tmp_path))} == expected


@pytest.mark.parametrize("seed", range(12))
def test_random_posts_in_separate_updates_equal_the_naive_reading(tmp_path, seed):
    (posts, expected), path = random_posts(seed, clocks_agree=True), tmp_path / "model"
    fit(table_of(posts[:30]), "own").save(path)
    for batch in (posts[45:], posts[25:45]):
        iae_fast.load(path).update(table_of(batch)).save(path)
    assert {row[:3] for row in naive.rows(iae_fast.load(path).history.log.to_table())} == expected
    stored = path.read_bytes()
    iae_fast.load(path).update(table_of(posts)).save(path)
    assert path.read_bytes() == stored


@pytest.mark.parametrize("reposter", ["bob", "[deleted]"])
def test_a_later_repost_of_a_repost_joins_its_original(save, reposter, caplog):
    model = fit(save(TEXT.replace("p2,bob", f"p2,{reposter}")), "own")
    with caplog.at_level("INFO"):
        updated = model.update(save(f"id,user,repost_of,retweeted_user_id,time\np5,di,p2,{reposter},5\n"))
    assert naive.rows(updated.history.log.to_table())[-2][:2] == ("p1", "di")
    assert "Added 1 event and 0 cascades." in caplog.text


def test_erasing_a_user_erases_the_hash_of_their_repost(save, tmp_path):
    erasing, path = ReadOptions(exclude_users=["cy"]), tmp_path / "model"
    whole, repost = fit(save(TEXT), "own"), hashes_of(pa.array(["p3"])).tobytes()
    whole.save(path)
    assert repost in path.read_bytes()
    for model in (whole.update(options=erasing), fit(save(TEXT), "own", options=erasing)):
        model.save(path)
        assert repost not in path.read_bytes()


@pytest.mark.parametrize("none", ["NA", "N/A", "nan", "None", "NULL", "\\N", "<NA>", "0", "-1", "-", " ", "FALSE"])
def test_usual_spellings_of_none(load, none):
    assert load("id,user,repost_of,time\n" + ROWS.format(none=none)) == PREPARED


@pytest.mark.parametrize(
    "header",
    [
        "tweetid,userid,retweet_tweetid,tweet_time",
        "status_id,screen_name,retweet_status_id,created_at",
        "mid,uid,retweeted_status_mid,created_at",
        "Post ID,Author,Parent ID,Date",
        "id,account_id,reblog_of_id,created_at",
        "id_str,user.id_str,retweeted_status.id_str,created_at",
        "uri,author_id,original_post_id,timestamp",
    ],
)
def test_usual_names(load, header):
    assert load(f"{header}\n{ROWS.format(none='')}") == PREPARED


def test_other_names_take_two_flags(load, refusal):
    text = "key,user,via,time\n" + ROWS.format(none="")
    assert "--post-column NAME --repost-of-column NAME" in refusal(text)
    assert "no post column" in refusal(text, repost_of_column="via")
    assert load(text, post_column="key", repost_of_column="via") == PREPARED


def test_originals_are_never_dropped_in_silence(load, refusal):
    text = "key,user,retweeted_id,time\n" + ROWS.format(none="NA")
    assert "look like the originals" in refusal(text)
    assert load(text, post_column="key") == PREPARED
    assert [row[:2] for row in load(text.replace("cy,p2", "cy,p1"), post_column="none")] == [
        ("p1", "bob"),
        ("p1", "cy"),
    ]


def test_an_original_may_name_itself_and_zero_may_be_an_id(load):
    assert load("id,user,root_id,time\np1,ann,p1,1\np2,bob,p1,2\np3,cy,p2,3\np4,bob,p4,4\n") == PREPARED
    assert load("id,user,parent_id,time\n0,ann,-1,1\n1,bob,0,2\n") == [("0", "ann", 0, 1), ("0", "bob", 1, 2)]


def test_parents_that_pandas_saved_as_floats_match_their_posts(load):
    for none in ("", "nan"):
        text = f"id,user,retweeted_id,time\n70,ann,{none},1\n80,bob,70.0,2\n"
        assert load(text) == [("70", "ann", 0, 1), ("70", "bob", 1, 2)]


def test_an_absent_original_is_named_by_its_direct_reposts_alone(load, summarise):
    text = "id,user,retweeted_id,retweeted_user_id,time\np2,bob,p1,ann,2\np3,cy,p2,bob,3\np4,bob,NA,NA,4\n"
    assert load(text) == [("p1", "ann", 0, None), *PREPARED[1:]]
    assert summarise(text, author_column="none").without_author == 1


@pytest.mark.parametrize(
    "text",
    [
        "post_id,user,parent_id,time\nm,ann,,1\nm,bob,ann,2\nn,bob,,3\nn,cy,bob,4\n",
        "id,user,original_id,time\n1,ann,1,1\n2,bob,1,2\n3,bob,2,3\n4,cy,2,4\n",
        "id,story_id,user,parent_id,time\n5,m,ann,,1\n6,m,bob,,2\n7,n,bob,5,3\n8,n,cy,5,4\n",
    ],
)
def test_a_table_of_events_with_such_names_stays_one(load, text):
    assert [row[1:3] for row in load(text)] == [("ann", 0), ("bob", 1), ("bob", 0), ("cy", 1)]


def test_a_parent_that_is_a_user_is_not_taken_for_a_post(refusal):
    assert "no cascade column" in refusal("id,user,reposted_from,time\np1,ann,,1\np2,bob,ann,2\n")


def test_a_ring_of_reposts_is_refused(refusal):
    assert "reposts one of its own reposts" in refusal(TEXT + "p5,ann,p6,5\np6,bob,p5,6\n")


def test_a_repost_needs_a_time_and_an_original_does_not(load, refusal):
    assert "line 3: the time is missing" in refusal(TEXT.replace("p1,2", "p1,"))
    assert load(TEXT.replace(",,1", ",,"))[0] == ("p1", "ann", 0, None)


def test_a_deleted_reposter_still_links_the_chain(load):
    assert [row[1] for row in load(TEXT.replace("p2,bob", "p2,[deleted]"))] == ["ann", "cy", "bob"]


def test_a_file_of_originals_cannot_hide_another_kind_of_time(save):
    paths = [save(TEXT, "1.csv"), save("id,user,repost_of,time\np9,ann,,2024-03-01\n", "2.csv")]
    with pytest.raises(InputError, match="cannot be put in one order"):
        prepare(paths)


DROPPED = "empty_rows repeated_headers other_records rows_without_cascade rows_without_user cut_off_records repeats"


@pytest.mark.parametrize("shape", ["posts", "events", "authors", "json", *naive.WRITERS])
def test_every_record_is_read_or_dropped_for_a_reason(save, shape):
    for seed in range(15):
        chance, (posts, _) = random.Random(seed), random_posts(seed)
        posts += chance.choices(posts, k=5)
        if shape in naive.WRITERS:
            cascades = {}
            for post, user, parent, time in sorted(posts, key=lambda post: post[3]):
                cascades.setdefault((parent or post)[1:], []).append((user[1:], 1_240_000_000 + time))
            text, records = naive.write(shape, cascades), len(posts)
        elif shape == "json":
            rows = [*table_of(posts).to_pylist(), {"limit": 3}, {"id": "x", "time": 1}]
            text, records = "\n".join(map(json.dumps, rows)) + '\n{"id": "p', len(rows) + 1
        else:
            header = {"posts": "id,user,parent_id,time", "events": "note,user,cascade,time"}.get(shape)
            rows = [f"{post},{user},{parent or ''},{time}" for post, user, parent, time in posts]
            if not header:
                header, rows = "author,user,cascade,time", [f"u{len(p[2] or '')},{p[1]},{p[2]},{p[3]}" for p in posts]
            rows += ["", ",,,", " ", header, ",,p1,5"]
            chance.shuffle(rows)
            text, records = "\n".join([header, *rows, "p9"]), len(rows) + 1
        early = 1_240_000_000 * (shape in naive.WRITERS)
        layout = shape if shape in naive.WRITERS else None
        selection = {"since": early + 300, "until": early + 9000, "exclude_users": ["u3", "3"]} if seed % 2 else {}
        summary = read(save(text), ReadOptions(layout=layout, **selection)).summary
        dropped = sum(getattr(summary, cause) for cause in [*DROPPED.split(), "outside_window", "excluded"])
        assert summary.records == records
        assert summary.records + summary.implied_sources == summary.events + dropped


def test_the_summary_names_what_was_not_used(summarise):
    summary = summarise("id,user,retweeted_id,retweeted_user_id,time,text,lang\np2,bob,p1,ann,2,hi,en\n")
    assert summary.describe().splitlines()[1:] == [
        "That accounts for 1 record, and for 1 source named by others.",
        "Columns not used: 'text', 'lang'.",
    ]
