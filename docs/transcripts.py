"""Running the commands in a page's `console` blocks, so that the page shows real output."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
PROMPT = "$ "
MAKE_LOG = "import iae_fast, pyarrow.csv; pyarrow.csv.write_csv(iae_fast.simulate(), 'shares.csv')"


def with_fresh_output(page):
    """A page's commands run in order in one folder, which starts with the made-up log `shares.csv`."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-c", MAKE_LOG], cwd=folder, check=True)

        def run(line):
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            done = subprocess.run(line.removeprefix(PROMPT), shell=True, cwd=folder, env=environment, **streams)
            if done.returncode:
                raise RuntimeError(f"{line}{done.stdout}")
            output = done.stdout.replace(data, "DATA") if (data := os.environ.get("IAE_FAST_DATA")) else done.stdout
            return line + re.sub("^Compiling kernels.*\n", "", output, flags=re.MULTILINE)

        def transcript(block):
            return "".join(run(line) for line in block[0].splitlines(keepends=True) if line.startswith(PROMPT))

        return BLOCK.sub(transcript, page)
