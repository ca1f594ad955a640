import re
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import iae_fast
from iae_fast.errors import InputError
from iae_fast.methods import COUNTING
from tests import naive
from tests.logs import as_lists, random_log, simulated_model, simulated_split


@pytest.mark.parametrize("method", COUNTING)
def test_counting_methods_rank_by_their_count_then_by_popularity(method):
    log = random_log(4, cascades=60, users=70, sources=6, longest=12)
    model, cascades = iae_fast.fit(log, method), as_lists(log)
    popularity = naive.counts(cascades, None, "popularity")
    for source in ("0", "5", "33", "a stranger"):
        counts = naive.counts(cascades, source, method)
        expected = sorted(
            set(popularity) - {source}, key=lambda u: (-counts[u], -popularity[u], list(popularity).index(u))
        )
        assert iae_fast.rank(model, source, top=1000)["user"].to_pylist() == expected


def test_the_space_comes_first_and_each_row_says_what_it_rests_on():
    model = iae_fast.fit([["s", "a", "b"], ["t", "x", "y"], ["r", "y"]], "iae")
    rows = iae_fast.rank(model, "s", top=3).to_pydict()
    assert (rows["user"], rows["basis"]) == (["a", "b", "y"], ["space", "space", "popularity"])
    assert set(iae_fast.rank(model, "new")["basis"].to_pylist()) == {"popularity"}


def test_vectors_give_the_distances_that_are_ranked():
    model = iae_fast.fit([["s", *"abcde"], ["t", *"ecb"]], "iae", dim=6)
    vectors = {
        (row["kind"], row["source"], row["user"]): np.array(row["vector"]) for row in model.vectors().to_pylist()
    }
    assert len(vectors) == 2 + 5 + 3
    for row in iae_fast.rank(model, "t", top=3).to_pylist():
        gap = vectors["influence", "t", "t"] - vectors["susceptibility", "t", row["user"]]
        assert row["score"] == pytest.approx(-np.log(gap @ gap), abs=1e-5)
    with pytest.raises(InputError, match="no vectors"):
        iae_fast.fit([["s", *"abc"]], "iae", solver="radial").vectors()


@pytest.mark.parametrize("method", ["iae-plus", "iae"])
def test_candidates_keep_their_order_and_scores(method, caplog):
    model = simulated_model(method)
    source = model.users()["user"][0].as_py()
    full = iae_fast.rank(model, source, top=10**6).to_pylist()
    chosen = full[::97]
    names = ["a stranger", source, *(row["user"] for row in reversed(chosen)), chosen[0]["user"]]
    with caplog.at_level("INFO"):
        *rows, stranger = iae_fast.rank(model, source, candidates=names).to_pylist()
    assert rows == [row | {"rank": rank} for rank, row in enumerate(chosen, 1)]
    assert (stranger["user"], stranger["basis"]) == ("a stranger", "unknown user")
    assert "'a stranger'" in caplog.text


def test_all_sources_come_in_batches_that_equal_single_queries():
    model = simulated_model()
    batches = list(iae_fast.rank_batches(model, all_sources=True, top=7))
    assert len(batches) > 1
    whole = pa.concat_tables(batches)
    assert len(whole) == 7 * model.info()["sources"]
    for start in (0, 7 * 20, len(whole) - 7):
        assert whole[start : start + 7] == iae_fast.rank(model, whole["source"][start].as_py(), top=7)


def test_explanations_are_true_counts():
    model, cascades = simulated_model(), [[user for user, _ in one] for one in as_lists(simulated_split().train)]
    source, *after = as_lists(simulated_split().test)[1][:3]
    source, after, kinds = source[0], [user for user, _ in after], set()
    for row in iae_fast.rank(model, source, after=after, top=900, explain=True).to_pylist():
        shared, kind, total, who = re.fullmatch(
            r"shared (\d+) of (this source's|the|all) (\d+) messages?(?: that (.+) posted or shared)?",
            row["explanation"],
        ).groups()
        member = source if who == "this source" else who
        cited = [one for one in cascades if kind == "all" or (member in one if who else one[0] == source)]
        assert (int(shared), int(total)) == (sum(row["user"] in one for one in cited), len(cited))
        kinds.add((kind, who))
    assert len(kinds) >= 4


def test_a_batch_is_explained_as_its_queries_are_one_by_one():
    model, test = simulated_model(), simulated_split().test.take(np.arange(12))
    ask = partial(model.rank, at="last-event", top=20, explain=True)
    alone = [ask(cascades=test.take(np.array([number]))) for number in range(len(test))]
    assert ask(cascades=test)["explanation"] == pa.concat_tables(alone)["explanation"]


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series, pl.Series, pa.array, iter])
def test_sources_adopters_and_candidates_come_in_any_container(container):
    model, sources, after, candidates = simulated_model(), ["u1", "nobody", "u2"], ["u7", "u8"], ["u3", "u4", "u5"]
    one_by_one = pa.concat_tables(model.rank(source, after=after, candidates=candidates) for source in sources)
    assert model.rank(container(sources), after=container(after), candidates=container(candidates)) == one_by_one
    assert sorted(model.forecast(container(sources), after=container(after))["source"].to_pylist()) == sorted(sources)


def test_whole_numbers_are_ids_too():
    model = iae_fast.fit([[7, 8, 9], [8, 7]])
    assert model.rank(np.array([7, 8]), after=np.int64(9)) == model.rank(["7", "8"], after="9")


def test_rows_that_rest_on_popularity_alone_say_so():
    model = iae_fast.fit([["s", "a", "b"], ["t", "x", "y"], ["r", "y"]])
    bases = {row["user"]: row["basis"] for row in model.rank("s").to_pylist()}
    assert bases == dict.fromkeys("ab", "evidence") | dict.fromkeys("txyr", "popularity")
    assert set(model.rank("stranger")["basis"].to_pylist()) == {"popularity"}
    assert model.forecast("stranger")["basis"].to_pylist() == ["unknown source"]
    assert model.forecast("s")["basis"].to_pylist() == ["evidence"]
