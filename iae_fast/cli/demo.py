"""`iae-fast demo`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

import iae_fast
from iae_fast.cli.bars import progress_bars
from iae_fast.cli.flags import Json, Seed
from iae_fast.cli.startup import late_kernels_compiled
from iae_fast.cli.terminal import describe_training, print_json, print_rows
from iae_fast.runtime.files import check_outputs
from iae_fast.settings import DEFAULT_METHOD


def demo(
    seed: Seed = 0,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="OUT.html", help="The page.  [default: in a temporary folder]"),
    ] = None,
    json: Json = False,
) -> None:
    """Train, evaluate and rank on made-up data, and write the page that an analyst would get.

    \b
    Example:
      iae-fast demo
    """
    from iae_fast.data.split import split_cascades
    from iae_fast.read.log import read

    check_outputs([output])
    log = iae_fast.simulate(cascades=1000, users=2500, sources=120, median_size=10, seed=seed)
    if not json:
        print("This data is made up: simulated messages that spread over a simulated follower graph.\n", flush=True)
    with progress_bars(), late_kernels_compiled(DEFAULT_METHOD, None, scoring=True):
        train, _, test = split_cascades(read(log, quiet=True).cascades)
        model = iae_fast.fit(train, seed=seed)
        evaluation = model.evaluate(test)
        page = output or Path(tempfile.mkdtemp(prefix="iae-fast-"), "demo.html")
        summary = model.report(page)
    source = test.users[test.sources[0]].as_py()
    ranking = model.rank(source, top=5, explain=True)
    if json:
        results = {"model": model.info(), "evaluation": evaluation.summary(), "ranking": ranking.to_pylist()}
        print_json({"data": "made up", **results, "report": str(page), "summary": summary})
        return
    print(f"{describe_training(model.info())}.\n\nWho will share the later messages? Higher is better.\n")
    print(evaluation)
    print(f"\nWho will share {source}'s next message?\n")
    print_rows(ranking.drop_columns(["score", "basis"]).to_pylist())
    print("", *summary, sep="\n")
    print("\nOn your own log, start with: iae-fast fit shares.csv -o model.iae")
    print(f"All of this is on one page. Open it in a browser: {page.resolve().as_uri()}")
