"""A study as one HTML page that needs no other file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from iae_fast.data.profile import profile_log
from iae_fast.data.split import PART_NAMES
from iae_fast.evaluation.metrics import HEADLINE
from iae_fast.pages.html import write_page
from iae_fast.pages.plots import scores_plot, sweep_plot, time_plot
from iae_fast.runtime.arguments import check_type
from iae_fast.study.comparison import Comparison
from iae_fast.study.parts import Parts
from iae_fast.study.sweeps import Sweep
from iae_fast.study.tables import LEGEND, Shown, shown_tables, verdicts

_BUSIEST = 5
_IN_THE_PAPER = {"dim": "Figure 3", "learning_rate": "Table I", "epochs": "Figure 4 and Table III"}


def write_report(
    path: str | Path,
    parts: Parts,
    comparison: Comparison | None = None,
    sweeps: Sequence[Sweep] = (),
    command: str = "",
) -> None:
    """Write a study as one HTML page that needs no other file.

    Args:
        path: The file to write.
        parts: The divided log, whose profile the page shows.
        comparison: A result of `compare`, shown as a table and a plot for each task.
        sweeps: Results of `sweep`, shown likewise.
        command: The command that made these results, which the page quotes.

    Example:
        >>> parts = iae_fast.Parts(iae_fast.simulate())
        >>> iae_fast.write_report("study.html", parts, iae_fast.compare(parts, ["own", "popularity"]))
    """
    check_type("parts", parts, Parts)
    if comparison is not None:
        check_type("comparison", comparison, Comparison)
    sweeps = [sweeps] if isinstance(sweeps, Sweep) else sweeps
    failures = dict(comparison.failures) if comparison else {}
    for swept in sweeps:
        failures |= {f"{run}, in the sweep": error for run, error in swept.failures.items()}
    write_page(
        path,
        "study",
        title="Who shares what: a study",
        command=command,
        summary=verdicts(comparison) if comparison else [],
        profile=profile_log(parts.train).describe().splitlines(),
        parts=_part_rows(parts),
        carved=parts.valid is None,
        busiest=_busiest_sources(parts),
        legend=LEGEND,
        results=_results(comparison) if comparison else [],
        sweeps=[_swept(swept) for swept in sweeps if len(swept.results)],
        failures=failures,
    )


def _part_rows(parts: Parts) -> list[dict[str, Any]]:
    named = dict(zip(PART_NAMES, parts.split, strict=True))
    return [
        {"part": name, "cascades": len(part), "events": len(part.user), "users": len(np.unique(part.user))}
        for name, part in named.items()
        if part
    ]


def _busiest_sources(parts: Parts) -> list[dict[str, Any]]:
    log = parts.history.log
    started, adoptions = np.bincount(log.sources), np.bincount(log.sources, log.sizes - 1)
    return [
        {"source": log.users[source].as_py(), "cascades": int(started[source]), "adoptions": int(adoptions[source])}
        for source in np.argsort(-started, stable=True)[:_BUSIEST].tolist()
        if started[source]
    ]


def _results(comparison: Comparison) -> list[tuple[Shown, str]]:
    rows = comparison.results.to_pylist()
    metrics = [HEADLINE[task] for task in comparison.facts if HEADLINE[task] in comparison.results.column_names]
    images = [scores_plot(rows, metric) for metric in metrics]
    if timed := [row for row in rows if row["fit_seconds"] is not None]:
        images.append(time_plot([row for row in timed if row.get(metrics[0]) is not None], metrics[0]))
    return list(zip(shown_tables(comparison), images, strict=True))


def _swept(sweep: Sweep) -> tuple[Shown, str]:
    note = f"The experiment of the paper's {_IN_THE_PAPER[sweep.setting]}." if sweep.setting in _IN_THE_PAPER else ""
    title = f"{sweep.metric} against {sweep.setting.replace('_', ' ')}"
    return Shown(title, sweep.results.to_pylist(), note), sweep_plot(
        sweep.results.to_pylist(), sweep.setting, sweep.metric
    )
