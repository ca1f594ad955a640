"""Real files, against the naive readers."""

from functools import partial

import pytest

from iae_fast import ReadOptions, prepare
from iae_fast.errors import InputError
from tests.read import naive


@pytest.fixture(autouse=True)
def needs_layout_samples(real_data):
    if not (real_data / "layouts").is_dir():
        pytest.skip("needs the folder `layouts`, which `iae-fast datasets` does not download")


POLICIES = {"cascade": "policy", "user": "statenam", "time": "adopt_year"}
SAMPLES = [
    ("layouts/deephawkes.txt", naive.read_deephawkes, {}),
    ("layouts/netinf.txt", naive.read_netinf, {}),
    ("layouts/users-colon-times.txt", naive.read_users_times, {}),
    ("layouts/one-file-each", naive.read_one_file_each, {}),
    ("layouts/tweets.jsonl", naive.read_tweets, {}),
    (
        "layouts/url-shares.csv",
        partial(naive.read_csv, cascade="url_id", user="account_id", time="timestamp"),
        {"cascade_column": "url_id"},
    ),
    ("layouts/policies.csv", partial(naive.read_csv, **POLICIES), {f"{k}_column": v for k, v in POLICIES.items()}),
    ("twitter-569/train.txt", naive.read_topolstm, {}),
    ("memes/test.txt", naive.read_topolstm, {}),
    ("douban/cascades.txt", naive.read_mshgat, {}),
    ("christianity/cascades.txt", naive.read_mshgat, {}),
    ("memetracker/cascadetest.txt", naive.read_forest, {}),
]


@pytest.mark.parametrize(("name", "reader", "flags"), SAMPLES, ids=[sample[0] for sample in SAMPLES])
def test_sample_gives_the_naive_readers_rows(real_data, name, reader, flags):
    assert naive.rows(prepare(real_data / name, ReadOptions(**flags))) == naive.prepare(*reader(real_data / name))


@pytest.mark.parametrize(
    ("name", "flags", "advice"),
    [
        ("url-shares.csv", {}, "'post_id' and 'url_id' could each be the cascade column"),
        ("url-shares.csv", {"cascade_column": "post_id"}, "no cascade has an adopter"),
        ("policies.csv", {}, "--cascade-column NAME --user-column NAME --time-column NAME"),
        ("policies.csv", {"cascade_column": "policy", "user_column": "statenam"}, "'adopt_year'. Add --time-column"),
    ],
)
def test_ambiguous_sample_names_the_flag(real_data, name, flags, advice):
    with pytest.raises(InputError, match=advice):
        prepare(real_data / "layouts" / name, ReadOptions(**flags))
