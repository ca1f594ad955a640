"""`iae-fast demo`."""

import iae_fast
from iae_fast.cli.flags import Json, Seed
from iae_fast.cli.terminal import describe_training, print_json, print_rows, progress_bars


def demo(seed: Seed = 0, json: Json = False) -> None:
    """Train, evaluate and rank on made-up data. Writes no files.

    \b
    Example:
      iae-fast demo
    """
    from iae_fast.data.split import split_cascades
    from iae_fast.read.log import read

    log = iae_fast.simulate(cascades=1000, users=2500, sources=120, median_size=10, seed=seed)
    if not json:
        print("This data is made up: simulated messages that spread over a simulated follower graph.\n", flush=True)
    with progress_bars():
        train, _, test = split_cascades(read(log, quiet=True).cascades)
        model = iae_fast.fit(train, seed=seed)
        evaluation = model.evaluate(test)
    source = test.users[test.sources[0]].as_py()
    ranking = model.rank(source, top=5, explain=True)
    if json:
        results = {"model": model.info(), "evaluation": evaluation.summary(), "ranking": ranking.to_pylist()}
        print_json({"data": "made up", **results})
        return
    print(f"{describe_training(model.info())}.\n\nWho will share the later messages? Higher is better.\n")
    print(evaluation)
    print(f"\nWho will share {source}'s next message?\n")
    print_rows(ranking.drop_columns(["score", "basis"]).to_pylist())
    print("\nNow on your own log: iae-fast fit shares.csv -o model.iae")
