"""Summarising figures over data sets, and printing them for the docs."""

import numpy as np


def geometric(values):
    return float(np.exp(np.mean(np.log(values))))


def print_table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([f"{cell:.3f}" if isinstance(cell, float) else cell for cell in line] for line in lines)
    print("\n".join(f"| {' | '.join(line)} |" for line in cells), end="\n\n", flush=True)
