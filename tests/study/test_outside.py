import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import iae_fast
from iae_fast import Parts, compare
from iae_fast.errors import InputError
from iae_fast.storage.tables import write_tables
from iae_fast.study.exports import export

SMALL = {"log": {"m": list("sabc"), "n": list("sab"), "o": list("tad")}, "test": {"x": list("sbac"), "y": list("tda")}}


def scored(predictions, parts=None):
    return compare(parts or Parts(**SMALL), [], predictions={"mine": predictions}).results.to_pylist()[0]


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_rankings_of_the_exported_queries_score_as_their_model_does(parts, tmp_path, suffix):
    inside = compare(parts, ["cooccurrence"])
    export(inside, tmp_path, suffix)
    model, files = iae_fast.fit(tmp_path / f"train.{suffix}", "cooccurrence"), []
    for name, task in (("queries", "audience"), ("next-queries", "next")):
        files.append(tmp_path / f"{task}.{suffix}")
        ranked = iae_fast.rank(model, cascades=tmp_path / f"{name}.{suffix}", task=task, top=1000)
        write_tables([ranked], files[-1])
    outside, own = scored(files, parts), inside.results.to_pylist()[0]
    for metric in ("map", "map_low", "map_new", "ndcg@50", "map@10", "hits@100"):
        assert outside[metric] == pytest.approx(own[metric])


def test_exported_queries_hold_no_answers_and_exported_scores_add_up(tmp_path):
    compared = compare(Parts(**SMALL), ["own", "iae"], seeds=2)
    export(compared, tmp_path)
    assert pq.read_table(tmp_path / "queries.parquet")["user"].to_pylist() == ["s", "t"]
    asked = pq.read_table(tmp_path / "next-queries.parquet").group_by("cascade", use_threads=False)
    asked = asked.aggregate([("user", "list")]).to_pydict().values()
    assert {name: "".join(users) for name, users in zip(*asked, strict=True)} == {
        "x#1": "s", "x#2": "sb", "x#3": "sba", "y#1": "t", "y#2": "td",
    }  # fmt: skip
    rows = pq.read_table(tmp_path / "scores.parquet").to_pylist()
    rows = [row for row in rows if (row["method"], row["task"]) == ("iae", "next")]
    assert [(row["seed"], row["cascade"]) for row in rows] == [(0, "x"), (0, "y"), (1, "x"), (1, "y")]
    mean = sum(row["map@10"] * row["weight"] for row in rows) / sum(row["weight"] for row in rows)
    assert mean == pytest.approx(compared.results["map@10"][1].as_py())


def test_users_who_are_not_listed_get_no_credit():
    # Source s lists itself and a stranger, who both give up their places; t has no list.
    row = scored(pa.table({"source": ["s"] * 5, "user": ["s", "d", "who", "b", "c"], "rank": [1, 2, 3, 4, 5]}))
    assert row["map"] == pytest.approx(((1 / 2 + 2 / 3) / 3 + 0) / 2)
    # b is second; a is not listed; c is second once b is given.
    assert (row["map@10"], row["hits@100"]) == pytest.approx(((1 / 2 + 0 + 1 / 2) / 5, 2 / 5))
    # Of x's pairs, (a, c) is wrong. Both of y's adopters are unlisted, which is a tie.
    assert row["order"] == pytest.approx((2 / 3 + 1 / 2) / 2)


def test_tied_scores_go_by_popularity_and_not_by_row():
    answers_first = pa.table({"cascade": ["y"] * 3, "user": ["d", "c", "b"], "score": [1.0] * 3})
    assert scored(answers_first)["map"] == pytest.approx((1 / 3) / 2 / 2)


def test_lists_for_next_alone_leave_the_other_tasks_unscored():
    row = scored(pa.table({"cascade": ["x#2"], "user": ["a"], "rank": [1]}))
    assert (row["hits@10"], row.get("map"), row.get("order")) == (1 / 5, None, None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,user\ns,a\n", "need the columns"),
        ("source,rank,user\n", "no rows"),
        ("source,rank,user\ns,first,a\n", "cannot read the column rank"),
        ("source,rank,user\ns,1,a\ns,,b\n", "row 2 of the predictions has no rank"),
        ("source,score,user\ns,nan,a\n", "row 1 of the predictions has no score"),
        ("source,rank,user\ns,1,a\ns,2,a\n", "list user 'a' twice for source 's'"),
        ("source,rank,user\ns,1,17\n", "no user of the training log"),
        ("cascade,rank,user\nm,1,a\n", "No cascade in the predictions of mine, such as 'm'"),
        ("cascade,source,rank,user\nx,t,1,a\n", "for other cascades"),
    ],
)
def test_a_bad_file_gets_one_clear_message(tmp_path, text, message):
    (tmp_path / "mine.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        scored(tmp_path / "mine.csv")
