"""A comparison as tables for people to read, the same in the terminal and in the report."""

from typing import Any, NamedTuple

from iae_fast.evaluation.bootstrap import LEVEL
from iae_fast.evaluation.metrics import HEADLINE, merit
from iae_fast.evaluation.scoring import describe_size_cases
from iae_fast.study.comparison import Comparison

LEGEND = (
    "The interval is a bootstrap over test cascades, and p is its paired test against the best method. "
    "sd is the deviation over seeds. A known source started a training cascade; a new one did not."
)
_QUESTIONS = {
    "audience": "who will share it?",
    "order": "who comes early?",
    "next": "who shares it next?",
    "size": "how many more will share it?",
}
_OTHER_METRICS = {
    "audience": ("recall@10", "recall@100", "ndcg@10"),
    "order": (),
    "next": ("hits@10", "hits@100"),
    "size": ("predicted_over_actual", "in_range"),
}
_COSTS = {"fit s": "fit_seconds", "tuning s": "tune_seconds", "seeds": "seeds", "dim": "dim", "epochs": "epochs"}


class Shown(NamedTuple):
    title: str
    rows: list[dict[str, Any]]
    note: str


def shown_tables(comparison: Comparison) -> list[Shown]:
    """One per task, best method first, and one of times and settings."""
    results, tables = comparison.results.to_pylist(), []
    for task, facts in comparison.facts.items():
        metric = HEADLINE[task]
        scored = _best_first(comparison, metric)
        note = (
            f"{facts['cascades']:,} test cascades, {facts['new_source_share']:.0%} from new sources. "
            f"{facts['unknown_share']:.0%} of the adopters to predict are not in the training log."
        )
        note = describe_size_cases(facts) if task == "size" else note
        if facts["overlap_share"]:
            note += f" {facts['overlap_share']:.0%} of training events come after the first test cascade starts."
        if scored:
            tables.append(Shown(f"{task}: {_QUESTIONS[task]}", [_task_row(row, task) for row in scored], note))
    costs = [
        {"method": row["method"]}
        | {label: row[name] for label, name in _COSTS.items()}
        | {"rate": row["learning_rate"]}
        for row in results
        if row["fit_seconds"] is not None
    ]
    if costs:
        note = f"Threads: {comparison.threads}. A fit time is the mean of the final fits, without compiling."
        tables.append(Shown("Times and settings", costs, note))
    return tables


def verdicts(comparison: Comparison) -> list[str]:
    """For each task, one sentence on which method is best, and whether that is sure."""
    sentences = []
    for task in comparison.facts:
        metric = HEADLINE[task]
        if scored := _best_first(comparison, metric):
            best, *others = scored
            close = [row["method"] for row in others if row[f"{metric}_p"] is None or row[f"{metric}_p"] >= 1 - LEVEL]
            sentence = f"{_QUESTIONS[task].capitalize()} {best['method']} scores {metric} {best[metric]:.3f}"
            if close:
                sentence += f", the best, but cannot be told from {', '.join(close)}"
            elif others:
                sentence += (
                    f", and beats every other method; next is {others[0]['method']}, with {others[0][metric]:.3f}"
                )
            sentences.append(f"{sentence}.")
    return sentences


def _best_first(comparison: Comparison, metric: str) -> list[dict[str, Any]]:
    scored = (row for row in comparison.results.to_pylist() if row.get(metric) is not None)
    return sorted(scored, key=lambda row: -merit(metric, row[metric]))


def spell_p(p: float | None) -> str:
    return "best" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _task_row(row: dict[str, Any], task: str) -> dict[str, Any]:
    metric = HEADLINE[task]
    return {
        "method": row["method"],
        metric: row[metric],
        "95% interval": f"{row[f'{metric}_low']:.4f}-{row[f'{metric}_high']:.4f}",
        "p": spell_p(row[f"{metric}_p"]),
        "sd": None if row[f"{metric}_sd"] is None else f"{row[f'{metric}_sd']:.4f}",
        "known": row[f"{metric}_known"],
        "new": row[f"{metric}_new"],
        **{name: row.get(name) for name in _OTHER_METRICS[task]},
    }
