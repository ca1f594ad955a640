"""The page docs/results/study.md. Every figure and every verdict on it is derived here, from the study's results."""

from pathlib import Path

import jinja2
import numpy as np

from iae_fast.core.wording import count
from iae_fast.evaluation.bootstrap import paired_p, resample
from iae_fast.methods import METHODS, NEURAL
from iae_fast.pages.plots import sweep_plot, time_plot
from iae_fast.runtime.files import replacing
from iae_fast.study.statistics import mean_scores
from iae_fast.study.tables import spell_p

BASELINES = ("cdk", "pae", "topo-lstm", "dce")
SIGNIFICANT = 0.05
NEAR_THREE = (2.5, 3.5)
CONVERGED = 0.98  # of a method's best trained score
PLOTTED = "twitter"


def markdown(rows):
    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, ["---"] * len(names), *([str(row.get(name, "")) for name in names] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def verdict(held):
    """`held` says, for each set, whether the claim held there."""
    where = [name for name, yes in held.items() if yes]
    if len(where) in (0, len(held)):
        return f"**Held** on all {len(held)} sets" if where else f"**Did not hold** on any of the {len(held)} sets"
    return f"**Did not hold** on {len(held) - len(where)} of {len(held)} sets; held on {', '.join(where)}"


def by_method(comparison):
    return {row["method"]: row for row in comparison.results.to_pylist()}


def across_sets(results, cell, methods=METHODS):
    """A row per method and a column per set."""
    return markdown(
        [
            {"method": f"`{method}`"} | {name: cell(rows[method]) for name, rows in results.items() if method in rows}
            for method in methods
        ]
    )


def score_cell(metric):
    def cell(row):
        level_with_best = row[f"{metric}_p"] is None or row[f"{metric}_p"] >= SIGNIFICANT
        return f"**{row[metric]:.3f}**" if level_with_best else f"{row[metric]:.3f}"

    return cell


def p_between(comparison, *methods):
    cascade_scores = [mean_scores(comparison.by_method[method].cascade_scores["audience"]) for method in methods]
    return paired_p(
        *resample(np.array([scored.metrics["map"] for scored in cascade_scores]), cascade_scores[0].weight, 0)
    )


def against_baselines(tuned):
    rows, held = [], {}
    for name, comparison in tuned.items():
        scores = {method: row["map"] for method, row in by_method(comparison).items()}
        rivals = [method for method in BASELINES if method in scores]
        beaten, best = [method for method in rivals if scores["iae"] > scores[method]], max(rivals, key=scores.get)
        held[name] = beaten == rivals
        rows.append(
            {
                "set": name,
                "`iae`": f"{scores['iae']:.3f}",
                "best baseline": f"`{best}` {scores[best]:.3f}",
                "p": spell_p(p_between(comparison, "iae", best)),
                "baselines below `iae`": ", ".join(f"`{method}`" for method in beaten) or "none",
            }
        )
    return {"table": markdown(rows), "verdict": verdict(held)}


def best_value(sweeps, setting, claimed):
    rows, held, spreads = [], {}, []
    for name, swept in sweeps.items():
        scores = {row[setting]: row["map"] for row in swept[setting].results.to_pylist()}
        best = max(scores, key=scores.get)
        held[name] = best == claimed
        spreads.append(scores[best] - min(scores.values()))
        cells = {
            f"{value:g}": f"**{score:.4f}**" if value == best else f"{score:.4f}" for value, score in scores.items()
        }
        rows.append({"set": name} | cells)
    return {"table": markdown(rows), "verdict": verdict(held), "spread": f"{max(spreads):.3f}"}


def against_full(untuned):
    rows, better, slower, ratios, confirmed = [], {}, {}, [], 0
    for name, comparison in untuned.items():
        merged, full = (by_method(comparison)[method] for method in ("iae", "iae-full"))
        ratios.append(full["fit_seconds"] / merged["fit_seconds"])
        better[name], slower[name] = full["map"] > merged["map"], NEAR_THREE[0] <= ratios[-1] <= NEAR_THREE[1]
        p = p_between(comparison, "iae", "iae-full")
        confirmed += better[name] and p < SIGNIFICANT
        rows.append(
            {
                "set": name,
                "`iae`": f"{merged['map']:.4f}",
                "`iae-full`": f"{full['map']:.4f}",
                "p": spell_p(p),
                "`iae` s": f"{merged['fit_seconds']:.3f}",
                "`iae-full` s": f"{full['fit_seconds']:.3f}",
                "time ratio": f"{ratios[-1]:.2f}",
            }
        )
    spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
    return {
        "table": markdown(rows),
        "better": verdict(better),
        "confirmed": confirmed,
        "slower": verdict(slower),
        "ratios": spread,
    }


def convergence(sweeps):
    rows, held, untrained_best = [], {}, 0
    for name, swept in sweeps.items():
        row, needed = {"set": name}, {}
        for method in ("cdk", "pae", "iae"):
            curve = {
                run["epochs"]: run["map"] for run in swept["epochs"].results.to_pylist() if run["method"] == method
            }
            untrained, best = curve.pop(0), max(curve.values())
            needed[method] = min(epochs for epochs, score in curve.items() if score >= CONVERGED * best)
            row[f"`{method}`"] = f"{needed[method]} ({best:.3f})"
        rows.append(row | {"`iae` untrained": f"{untrained:.3f}"})
        held[name] = max(needed["pae"], needed["iae"]) < needed["cdk"]
        untrained_best += untrained > best
    return {"table": markdown(rows), "verdict": verdict(held), "untrained_best": untrained_best}


def effort(row):
    return f"{count(row['seeds'], 'seed')} on {count(row['threads'], 'thread')}"


def about_sets(tuned):
    return markdown(
        [
            {
                "set": name,
                "training cascades": f"{len(comparison.parts.train):,}",
                "test cascades": f"{len(comparison.parts.test):,}",
                "validation": "its own" if comparison.parts.valid else "carved",
                "new sources": f"{comparison.facts['audience']['new_source_share']:.0%}",
                "unknown adopters": f"{comparison.facts['audience']['unknown_share']:.0%}",
            }
            for name, comparison in tuned.items()
        ]
    )


def write_page(docs, studied, machine):
    tuned, untuned, sweeps = ({name: found[at] for name, found in studied.items() if found[at]} for at in range(3))
    results = {name: by_method(comparison) for name, comparison in tuned.items()}
    full = {name: rows for name, rows in results.items() if name in sweeps}
    template = Path(__file__).with_name("study.md.jinja").read_text("utf-8")
    page = jinja2.Template(template, undefined=jinja2.StrictUndefined, keep_trailing_newline=True).render(
        machine=machine,
        quick=effort(results[PLOTTED]["iae"]),
        neural=effort(results[PLOTTED][NEURAL[0]]),
        plotted=PLOTTED,
        sets=about_sets(tuned),
        scores={metric: across_sets(results, score_cell(metric)) for metric in ("map", "order", "map@10")},
        hits=across_sets(results, lambda row: f"{row['hits@100']:.1%}"),
        intervals=across_sets(full, "{0[map_low]:.3f} to {0[map_high]:.3f}".format),
        by_source=across_sets(full, "{0[map_known]:.3f} / {0[map_new]:.3f}".format),
        seconds=across_sets(results, "{0[fit_seconds]:.3f}".format),
        chosen=across_sets(
            results, "{0[dim]}, {0[learning_rate]:g}, {0[epochs]}".format, ("iae", "iae-full", *BASELINES)
        ),
        baselines=against_baselines(tuned),
        dim=best_value(sweeps, "dim", 75),
        rate=best_value(sweeps, "learning_rate", 0.01),
        full=against_full(untuned),
        convergence=convergence(sweeps),
    )
    (docs / "figures").mkdir(parents=True, exist_ok=True)
    files = {
        "study.md": page,
        "figures/study-time.svg": time_plot(list(results[PLOTTED].values()), "map"),
        "figures/study-epochs.svg": sweep_plot(sweeps[PLOTTED]["epochs"].results.to_pylist(), "epochs", "map"),
    }
    for name, text in files.items():
        with replacing(docs / name) as scratch:
            scratch.write_text(text, "utf-8")
