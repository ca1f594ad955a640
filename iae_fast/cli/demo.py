"""`iae-fast demo`."""

import iae_fast
from iae_fast.cli.common import Seed
from iae_fast.cli.evaluate import print_evaluation
from iae_fast.cli.fit import describe_training
from iae_fast.cli.terminal import print_rows, progress_bars


def demo(seed: Seed = 0) -> None:
    """Train, evaluate and rank on made-up data. Writes no files."""
    from iae_fast.data.split import split_cascades
    from iae_fast.read import read

    print("This data is made up: simulated messages that spread over a simulated follower graph.\n", flush=True)
    with progress_bars():
        train, _, test = split_cascades(read(iae_fast.simulate(1000, 2500, 120, 10, seed)).cascades)
        model = iae_fast.fit(train, seed=seed)
        result = iae_fast.evaluate(model, test)
    print(f"{describe_training(model.info())}.\n\nWho will share the later messages? Higher is better.\n")
    print_evaluation(result)
    source = test.users[test.sources[0]].as_py()
    print(f"\nWho will share {source}'s next message?\n")
    print_rows(iae_fast.rank(model, source, top=5, explain=True).drop_columns(["score", "basis"]).to_pylist())
    print("\nNow on your own log: iae-fast fit shares.csv -o model.iae")
