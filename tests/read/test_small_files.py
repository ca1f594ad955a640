"""Small files that are read as one text must give what reading each alone gives."""

import json

import numpy as np
import pytest

from iae_fast import InputError
from iae_fast.read import small_files
from iae_fast.read.log import read


def tree(name, events):
    edges = zip(["ROOT", *(user for user, _ in events)], events, strict=False)
    return [f"['{parent}', '1', '0.0']->['{user}', '1', '{time - events[0][1]}.0']" for parent, (user, time) in edges]


WRITERS = {
    "table": lambda name, events: ["cascade,user,time", *(f"{name},{user},{time}" for user, time in events)],
    "one cascade": lambda name, events: ["user;time", *(f"{user};{time}" for user, time in events)],
    "delays": lambda name, events: ["user,time,text", *(f"{u},{t - events[0][1]},{t}" for u, t in events)],
    "json": lambda name, events: [json.dumps({"cascade": name, "user": user, "time": time}) for user, time in events],
    "json cascade": lambda name, events: [json.dumps({"user": user, "time": time}) for user, time in events],
    "tree": tree,
}
FLAWS = {
    "none": lambda text: text,
    "no last line end": lambda text: text.rstrip(),
    "cut off": lambda text: text[:-4],
    "empty rows": lambda text: text.replace("\n", "\n\n \n", 1) + "\n",
    "windows": lambda text: text.replace("\n", "\r\n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "header alone": lambda text: text.split("\n")[0] + "\n",
    "stray quote": lambda text: text.replace("\n", '\n"', 1),
    "bad time": lambda text: text[:-3] + "x" + text[-3:],
    "float ids": lambda text: text.replace("77,", "77.0,").replace("77;", "77.0;"),
}


def outcome(folder):
    try:
        cascades, summary = read(folder)
    except InputError as error:
        return str(error)
    return cascades.to_table(), cascades.numbered, summary


def write_folder(folder, writer, flaw=FLAWS["none"], repeats_names=False):
    random = np.random.default_rng(0)
    for number in range(12):
        users = [f"{user}77" for user in random.permutation(9)[:5] + 1]
        events = [(user, 1_700_000_000 + 1000 * number + 10 * at) for at, user in enumerate(users)]
        text = "\n".join(writer(f"m{number // 2}", events)) + "\n"
        path = folder / f"day{number // 6}" / f"{number % 6 if repeats_names else number}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes((flaw(text) if number in (3, 4, 9) else text).encode())


@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize("writer", WRITERS)
def test_joining_changes_nothing(writer, flaw, tmp_path, monkeypatch):
    write_folder(tmp_path, WRITERS[writer], FLAWS[flaw], repeats_names=len(flaw) % 2)
    joined = outcome(tmp_path)
    monkeypatch.setattr(small_files, "_SMALL_BYTES", 0)
    assert joined == outcome(tmp_path)


@pytest.mark.parametrize("flaw", ["none", "no last line end"])
@pytest.mark.parametrize("writer", WRITERS)
def test_alike_files_are_read_together(writer, flaw, tmp_path, monkeypatch, caplog):
    write_folder(tmp_path, WRITERS[writer], FLAWS[flaw])
    readings, read_events = [], small_files.read_events
    monkeypatch.setattr(small_files, "read_events", lambda *given: readings.append(1) or read_events(*given))
    with caplog.at_level("INFO"):
        assert read(tmp_path).summary.records == 60
    assert len(readings) == 2
    assert "Taking 12 files" in caplog.text
