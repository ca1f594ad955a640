import json
import signal
import subprocess
import sys
from importlib import metadata

import pyarrow.parquet
import pytest
import typer

import iae_fast
from iae_fast.cli.program import app
from iae_fast.storage.tables import write_tables
from tests.logs import simulated_model, simulated_split


@pytest.fixture
def files(tmp_path):
    train, _, test = simulated_split()
    write_tables([train.to_table()], tmp_path / "train.csv")
    write_tables([test.to_table()], tmp_path / "test.parquet")
    simulated_model().save(tmp_path / "model")
    return tmp_path


def test_demo_says_that_its_data_is_made_up(cli, tmp_path):
    output = cli("demo").stdout
    assert all(word in output for word in ("made up", "iae-plus", "cooccurrence", "shared"))
    assert not list(tmp_path.iterdir())


def test_fit_info_evaluate_rank_and_forecast(cli, files):
    fitted = json.loads(cli("fit", "train.csv", "-o", "new", "--deterministic", "--json").stdout)
    assert (files / "new").read_bytes() == (files / "model").read_bytes()
    assert fitted["triples"] > 0
    assert json.loads(cli("info", "new", "--json").stdout) | {"fit_seconds": fitted["fit_seconds"]} == fitted
    assert "last_time" in cli("info", "new").stdout

    model, test = simulated_model(), simulated_split().test
    assert (
        json.loads(cli("evaluate", "new", "test.parquet", "--json").stdout) == iae_fast.evaluate(model, test).summary()
    )
    assert cli("rank", "new", "--cascades", "test.parquet", "--top", 3, "-o", "out.parquet").stdout == ""
    assert pyarrow.parquet.read_table(files / "out.parquet") == iae_fast.rank(model, cascades=test, top=3)
    cli("forecast", "new", "--all-sources", "-o", "out.parquet")
    assert pyarrow.parquet.read_table(files / "out.parquet") == iae_fast.forecast(model, all_sources=True)

    (files / "users.txt").write_text("u1\nu2\n")
    done = cli("rank", "new", "--source", "nobody", "--after", "u3", "--candidates", "users.txt", "--explain")
    assert "'nobody'" in done.stderr
    assert sorted(line.split()[2] for line in done.stdout.splitlines()) == ["u1", "u2", "user"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "train.csv", "-o", "train.csv"], "also an input"),
        (["fit", "train.csv", "-o", "nowhere/model"], "does not exist"),
        (["fit", "missing.csv", "-o", "model"], "missing.csv"),
        (["fit", "-o", "model"], "--dataset"),
        (["fit", "train.csv", "-o", "model", "--method", "magic"], "iae-plus"),
        (["fit", "train.csv", "-o", "model", "--learning-rate", "nan"], "--learning-rate must be above 0"),
        (["fit", "train.csv", "-o", "model", "--threads", "0"], "--threads"),
        (["rank", "model", "--cascades", "train.csv", "-o", "train.csv"], "also an input"),
        (["rank", "model", "--source", "u1", "-o", "out.ods"], ".parquet"),
        (["rank", "train.csv", "--source", "u1"], "not an iae-fast model"),
        (["evaluate", "model", "train.csv"], "was trained on"),
    ],
)
def test_bad_input_gets_one_message_and_changes_no_file(cli, files, arguments, message):
    before = {path: path.read_bytes() for path in files.iterdir()}
    done = cli(*arguments, ok=False)
    assert done.stdout == ""
    assert done.stderr.count("Error:") == 1
    assert message in done.stderr
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_the_version_is_the_packages(cli):
    assert cli("--version").stdout == f"iae-fast {metadata.version('iae-fast')}\n"
    assert iae_fast.__version__ == metadata.version("iae-fast")


@pytest.mark.parametrize("command", ["rank", "forecast"])
def test_each_repeated_source_is_asked_about_and_json_holds_the_same_rows(cli, files, command):
    printed = json.loads(cli(command, "model", "--source", "u1", "--source", "nobody", "--json").stdout)
    assert printed == {"results": getattr(simulated_model(), command)(["u1", "nobody"]).to_pylist()}
    assert {row["source"] for row in printed["results"]} == {"u1", "nobody"}


def test_json_of_many_batches_or_of_no_rows_is_one_object(cli, files):
    rows = json.loads(cli("rank", "model", "--all-sources", "--json").stdout)["results"]
    assert rows == simulated_model().rank(all_sources=True).to_pylist()
    (files / "users.txt").write_text("u1\n")
    assert cli("rank", "model", "--source", "u1", "--candidates", "users.txt", "--json").stdout == '{"results": []}\n'


def test_every_command_has_json():
    commands = typer.main.get_command(app).commands
    assert [name for name, one in commands.items() if not any("--json" in flag.opts for flag in one.params)] == []


def test_ids_cannot_act_as_escape_codes(cli, tmp_path):
    iae_fast.fit([["s", "\x1b[2Jx", "[red]y[/red]"]], "own").save(tmp_path / "model")
    done = cli("rank", "model", "--source", "s", "--after", "\x1b]0;title\x07")
    assert "\x1b" not in done.stdout + done.stderr
    assert "\\x1b[2Jx" in done.stdout
    assert "[red]y[/red]" in done.stdout


def test_ctrl_c_ends_a_long_fit_and_keeps_the_older_model(files):
    (files / "long.csv").write_text("cascade,user\n" + "".join(f"c,{user}\n" for user in range(20_000)))
    before = (files / "model").read_bytes()
    iae_fast.fit([["s", "a", "b"]], "iae")  # compiles
    command = [sys.executable, "-m", "iae_fast", "fit", "long.csv", "-o", "model", "--method", "iae", "--epochs", "900"]
    with subprocess.Popen([*command, "--threads", "2"], cwd=files, stderr=subprocess.PIPE, text=True) as process:
        assert any("roughly" in line for line in process.stderr)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(30) == 130
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()
    assert (files / "model").read_bytes() == before


STUCK_SAVE = """
import hashlib, os, sys, iae_fast.cli
os.fsync = lambda file: (print("saving", file=sys.stderr), hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1))
iae_fast.cli.main()
"""


def test_ctrl_c_does_not_wait_for_a_library_call_and_leaves_no_file(files):
    before = {path: path.read_bytes() for path in files.iterdir()}
    log = "cascade,user\nc,a\nc,b\n"
    command = [sys.executable, "-c", STUCK_SAVE, "fit", "-", "-o", "model", "--method", "own"]
    with subprocess.Popen(command, cwd=files, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdin.write(log)
        process.stdin.close()
        assert any("saving" in line for line in process.stderr)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.2)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(30) == 130
        finally:
            process.kill()
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_help_loads_no_heavy_library():
    program = "import sys, iae_fast.cli; print({'numba', 'numpy', 'pyarrow', 'torch'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "set()\n"
    )


def test_a_command_does_not_import_pandas(tmp_path):
    pytest.importorskip("pandas")
    (tmp_path / "log.csv").write_text("cascade,user,time\nm,ann,1\nm,bob,2\n")
    command = [sys.executable, "-X", "importtime", "-m", "iae_fast", "fit", "log.csv", "-o", "model"]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert "pyarrow.compute" in imports
    assert "pandas.core" not in imports


@pytest.mark.parametrize(
    ("times", "shown"),
    [
        (["0000-01-01 00:00", "0000-01-02 00:00"], "0000-01-02T00:00:00Z"),
        (["9999-12-31 22:00", "9999-12-31 23:00 -05:00"], "10000-01-01T04:00:00Z"),
        (["1969-01-01 00:00", "1969-07-20 20:17"], "1969-07-20T20:17:00Z"),
    ],
)
def test_any_year_can_be_shown(cli, tmp_path, times, shown):
    (tmp_path / "log.csv").write_text("cascade,user,time\nm,a,{}\nm,b,{}\n".format(*times))
    cli("fit", "log.csv", "-o", "years")
    assert shown in cli("info", "years").stdout
    assert shown in cli("forecast", "years", "--running").stdout
    for name in ("out.xlsx", "out.csv"):
        cli("prepare", "log.csv", "-o", name)
    assert shown[:-1] in (tmp_path / "out.csv").read_text()


def test_a_wrong_choice_is_said_plainly(cli):
    assert "'--task': 'soon' is not one of" in cli("rank", "model", "--task", "soon", ok=False).stderr
