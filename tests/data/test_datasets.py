import hashlib
import http.server
import re
import socket
import threading
from contextlib import contextmanager
from functools import partial

import pytest

from iae_fast import ReadOptions, dataset_tables
from iae_fast.data.datasets import catalogue, graph_path, load_dataset
from iae_fast.data.download import RemoteFile
from iae_fast.errors import InputError
from iae_fast.read.graph import read_edges
from iae_fast.read.layouts import LAYOUTS
from iae_fast.runtime import progress

SIZES = {
    "twitter-569": (456, 113),
    "memes": (41218, 13629),
    "twitter": (2748, 344),
    "douban": (2780, 348),
    "android": (542, 68),
    "christianity": (471, 59),
    "memetracker": (10131, 1266),
}
CONTENT = b"hello\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()
GIT_BLOB = "ce013625030ba8dba906f756967f9e9ca394464a"  # from `git hash-object`


@pytest.mark.parametrize("name", SIZES)
def test_split_sizes(real_data, name):
    split = load_dataset(name)
    assert (len(split.train), len(split.test)) == SIZES[name]
    assert not set(split.train.ids.to_pylist()) & set(split.test.ids.to_pylist())


def test_options_never_move_a_cascade_to_another_part(real_data):
    plain, timeless = dataset_tables("christianity"), dataset_tables("christianity", ReadOptions(ignore_times=True))
    for ours, theirs in zip(plain, timeless, strict=True):
        assert ours["cascade"].equals(theirs["cascade"])
        assert theirs["time"].null_count == len(theirs)


def test_graphs(real_data):
    assert len(read_edges(graph_path("twitter-569"))) == 12045
    assert graph_path("memes") is None


def test_every_set_is_pinned_and_credited():
    assert list(catalogue()) == [*SIZES, "digg"]
    for dataset in catalogue().values():
        assert dataset.layout in LAYOUTS
        assert dataset.credit
        assert dataset.terms
        for file in dataset.files.values():
            assert re.fullmatch(r"https://.*/[0-9a-f]{40}/.*", file.url)
            assert re.fullmatch("[0-9a-f]{64}|[0-9a-f]{40}", file.sha256 or file.git_blob)


def test_unknown_names_and_file_flags_are_refused():
    with pytest.raises(InputError, match="Choose from twitter-569, memes"):
        load_dataset("weibo")
    with pytest.raises(InputError, match="its own layout"):
        load_dataset("memes", ReadOptions(user_column="who"))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("IAE_FAST_DATA", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "cache"


@pytest.fixture
def served(tmp_path):
    """The address of a file on a loopback server."""
    (tmp_path / "a.txt").write_bytes(CONTENT)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/a.txt"
        server.shutdown()


@pytest.mark.parametrize("pin", [{"sha256": SHA256}, {"git_blob": GIT_BLOB}])
def test_a_file_is_downloaded_once_with_progress(cache, served, tmp_path, pin):
    steps = []

    @contextmanager
    def display(label, total):
        steps.append(label)
        yield steps.append

    file = RemoteFile("set", "a.txt", served, **pin)
    with progress.shown_by(display):
        assert file.fetch().read_bytes() == CONTENT
    assert steps[0] == "a.txt"
    assert sum(steps[1:]) >= len(CONTENT)
    (tmp_path / "a.txt").unlink()
    assert file.fetch() == cache / "set" / "a.txt"


@pytest.mark.parametrize("pin", [{"sha256": "0" * 64}, {"git_blob": "0" * 40}])
def test_a_download_with_another_hash_is_not_kept(cache, served, pin):
    with pytest.raises(InputError, match="does not have the published hash"):
        RemoteFile("set", "a.txt", served, **pin).fetch()
    assert not list((cache / "set").iterdir())


def test_a_changed_local_file_is_refused_and_left_alone(cache, served):
    file = RemoteFile("set", "a.txt", served, SHA256)
    file.fetch().write_text("mine")
    with pytest.raises(InputError, match="Remove it to download"):
        file.fetch()
    assert file.path.read_text() == "mine"


def test_offline_the_message_says_what_to_put_where(cache):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/a.txt"
        with pytest.raises(InputError) as caught:
            RemoteFile("set", "a.txt", url, SHA256).fetch()
    assert all(part in str(caught.value) for part in (url, str(cache / "set" / "a.txt"), "IAE_FAST_DATA"))
