import bz2
import functools
import gzip
import io
import lzma
import tarfile
import zipfile

import pyarrow as pa
import pytest

from iae_fast import prepare
from iae_fast.errors import InputError
from iae_fast.read import expansion, files
from iae_fast.read.log import read

TEXT = b"cascade,user,time\nm,a,1\nm,b,2\n"


def zipped(content, name="log.csv"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
        archive.writestr("__MACOSX/._log.csv", b"\0" * 20)
    return file.getvalue()


PACKERS = {
    "gzip": lambda content: gzip.compress(content[:9]) + gzip.compress(content[9:]),
    "bzip2": bz2.compress,
    "xz": lambda content: lzma.compress(content, preset=0),
    "zstd": lambda content: pa.compress(content, "zstd", asbytes=True),
    "lz4": lambda content: pa.compress(content, "lz4", asbytes=True),
    "zip": zipped,
}


@pytest.mark.parametrize("codec", PACKERS)
def test_compression_is_recognised_by_content(load, refusal, codec):
    packed = PACKERS[codec](TEXT)
    assert load(packed) == load(TEXT)
    assert "Cannot decompress" in refusal(packed[:-9])


@pytest.mark.parametrize("codec", PACKERS)
def test_expansion_is_limited(refusal, monkeypatch, codec):
    monkeypatch.setattr(expansion, "FREE_EXPANSION", files.MIB)
    assert "past the limit of 200 times its size" in refusal(PACKERS[codec](b"\n" * 5 * files.MIB))


def test_a_bomb_is_refused_at_the_stated_limit(refusal):
    assert "past the limit of 200 times" in refusal(gzip.compress(b"a,b\n" * 4 * files.MIB) * 4096)


def test_size_is_limited(refusal, monkeypatch):
    monkeypatch.setattr(expansion, "MAX_EXPANDED", 10)
    assert "expands past the limit" in refusal(gzip.compress(TEXT))


def test_line_length_is_limited(refusal):
    assert "a line longer than the limit of 64 MiB" in refusal(TEXT + b"m" * (files.MAX_LINE + 1))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        (b"{}", "has no records with fields"),
        (b"cascade,user,time", "there are no events"),
        (zipped(b"<x/>", "[Content_Types].xml"), "cannot be read as a workbook"),
        (b"SQLite format 3" + bytes(50), "not a kind of file that can be read"),
    ],
)
def test_what_is_no_log_is_named(refusal, content, cause):
    assert cause in refusal(content)


def test_a_missing_file_or_empty_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent.csv"):
        prepare(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="has no files"):
        prepare(tmp_path)


def test_a_folder_is_read_without_its_notes_and_quiet_days(save, tmp_path):
    files = {
        "1.csv": TEXT,
        "_2.jsonl": '{"cascade":"m","user":"c","time":3}',
        "3.csv": "",
        "4.csv": "cascade,user,time\n",
    }
    for name, content in (files | dict.fromkeys(["README.md", ".DS_Store", "_SUCCESS"], "no log")).items():
        save(content, f"days/{name}")
    assert prepare(tmp_path / "days")["user"].to_pylist() == ["a", "b", "c"]


def test_made_up_ids_do_not_collide_and_no_file_is_read_twice(save):
    paths = [save("a,1 b,2\n", "one.txt"), save("c,1 d,2\n", "two.txt")]
    assert read([*paths, paths[0]]).cascades.sizes.tolist() == [2, 2]


def tarred(content):
    file, member = io.BytesIO(), tarfile.TarInfo("./days/log.csv")
    member.size = len(content)
    with tarfile.open(fileobj=file, mode="w") as archive:
        archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def test_archives_may_be_nested_within_limits(load, refusal, monkeypatch):
    assert load(zipped(zipped(bz2.compress(TEXT)))) == load(gzip.compress(tarred(TEXT))) == load(TEXT)
    assert "packed more than 4 times" in refusal(functools.reduce(lambda data, _: gzip.compress(data), range(6), TEXT))
    monkeypatch.setattr(expansion, "FREE_EXPANSION", 1000)
    assert "200 times its size" in refusal(zipped(zipped(TEXT + b"\n" * 100_000)))


def test_a_password_is_not_called_damage(refusal):
    locked = bytearray(zipped(TEXT))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    assert "password" in refusal(locked)
    assert "damaged" not in refusal(locked)


def test_linked_subfolders_are_read_once_and_a_broken_link_is_named(save, tmp_path):
    save(TEXT, "days/1.csv")
    save("cascade,user,time\nm,c,3\n", "elsewhere/2.csv")
    for name, target in {"more": "elsewhere", "again": "elsewhere", "loop": "days"}.items():
        (tmp_path / "days" / name).symlink_to(tmp_path / target)
    assert read(tmp_path / "days").summary.records == 3
    (tmp_path / "days" / "gone").symlink_to(tmp_path / "unmounted")
    with pytest.raises(InputError, match=r"Cannot read .*gone"):
        prepare(tmp_path / "days")


@pytest.mark.parametrize("at", range(12))
def test_a_search_finds_what_lies_across_its_blocks(at, monkeypatch):
    monkeypatch.setattr(files, "MIB", 4)
    file = files.InputFile("log", b"x" * at + b"abc" + b"x" * 5)
    assert [file.holds(b"abc", start) for start in (0, at, at + 1)] == [True, True, False]
