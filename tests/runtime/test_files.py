import subprocess
import sys

import pytest

import iae_fast
from iae_fast.errors import InputError
from iae_fast.runtime.files import check_outputs, replacing
from iae_fast.storage.tables import write_tables

LOG = "cascade,user,time\nm,a,1\nm,b,2\n"


@pytest.fixture(scope="module")
def model():
    return iae_fast.fit([["a", "b"]], "own")


def test_a_model_replaces_only_a_model_or_an_empty_file(model, cli, tmp_path):
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(LOG)
    (tmp_path / "model").touch()
    model.save(tmp_path / "model")
    model.save(tmp_path / "model")
    for command in (["fit"], ["update", "model"]):
        assert "a.csv exists and is not a model" in cli(*command, "-o", "a.csv", "b.csv", ok=False).stderr
    with pytest.raises(InputError, match="is not a model"):
        model.save(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == LOG


@pytest.mark.parametrize(
    ("command", "suffix"),
    [
        *(("prepare -o", suffix) for suffix in ("csv", "jsonl", "parquet", "xlsx")),
        ("prepare -o train.csv --test-output", "csv"),
        ("compare -o", "csv"),
        ("sweep --setting dim --report", "csv"),
        ("backtest --report", "parquet"),
    ],
)
def test_the_first_of_several_logs_is_not_taken_for_the_output(cli, tmp_path, command, suffix):
    names = [f"a.{suffix}", f"b.{suffix}"]
    for name in names:
        write_tables([iae_fast.simulate(20, 50, 5)], tmp_path / name)
    before = (tmp_path / names[0]).read_bytes()
    assert f"{names[0]} exists and looks like another log" in cli(*command.split(), *names, ok=False).stderr
    assert (tmp_path / names[0]).read_bytes() == before


def test_prepare_replaces_its_own_output_and_what_is_no_log(cli, tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    (tmp_path / "out.csv").write_text("old")
    for _ in range(2):
        cli("prepare", "-o", "out.csv", "log.csv")
        assert (tmp_path / "out.csv").read_text().startswith("cascade,user,position,time")


def test_a_read_only_file_is_never_replaced(model, tmp_path):
    model.save(path := tmp_path / "model")
    path.chmod(0o444)
    for write in (lambda: model.save(path), lambda: check_outputs([path])):
        with pytest.raises(InputError, match="read-only"):
            write()


def test_a_link_to_itself_is_one_clear_error(model, cli, tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    (tmp_path / "loop.csv").symlink_to(tmp_path / "loop.csv")
    assert "leads back to itself" in cli("prepare", "log.csv", "-o", "loop.csv", ok=False).stderr
    with pytest.raises(InputError, match="does not exist"):
        model.save(tmp_path / "loop.csv" / "model")


def test_an_input_in_a_linked_subfolder_is_not_replaced(tmp_path):
    for name in ("days", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere" / "log.csv").write_text(LOG)
    (tmp_path / "days" / "more").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="also an input"):
        check_outputs([tmp_path / "elsewhere" / "log.csv"], [tmp_path / "days"])


def test_the_next_save_clears_what_a_killed_one_left_but_not_a_running_one(model, tmp_path):
    program = "import os, iae_fast; os.fsync = lambda file: os._exit(9); iae_fast.fit([['a', 'b']], 'own').save('m[1]')"
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path).returncode == 9
    (abandoned,) = tmp_path.iterdir()
    with replacing(tmp_path / "m[1]") as running:
        running.write_text("so far")
        model.save(tmp_path / "m[1]")
        assert running.exists()
        assert not abandoned.exists()
    assert [path.name for path in tmp_path.iterdir()] == ["m[1]"]
