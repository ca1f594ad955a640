"""The pages' plots, each as the text of an SVG image."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator

from iae_fast.core.wording import shortened
from iae_fast.evaluation.metrics import merit
from iae_fast.methods import METHODS
from iae_fast.pages.findings import Course

_STYLE: Any = {
    "svg.fonttype": "none",  # the browser draws the text, so it needs no glyph of Matplotlib's fonts
    "svg.hashsalt": "iae-fast",  # equal plots give equal files
    "text.parse_math": False,  # a name with $...$ stays text
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}
_NARROW = 4.6  # inches, at which the text can still be read on a phone
_LONGEST_LABEL = 30
_DASHES = ("--", "-", ":")
_MARKERS = "osD^vP*Xph"


def scores_plot(results: list[dict[str, Any]], metric: str) -> str:
    """Each method's score and its interval."""
    rows = sorted((row for row in results if row.get(metric) is not None), key=lambda row: merit(metric, row[metric]))
    with _drawing(height=1 + 0.28 * len(rows)) as (axes, image):
        for place, row in enumerate(rows):
            look = _look(row["method"])
            axes.hlines(place, row[f"{metric}_low"], row[f"{metric}_high"], color=look["color"])
            axes.plot(row[metric], place, **look)
        axes.set_yticks(range(len(rows)), [shortened(row["method"], _LONGEST_LABEL) for row in rows])
        axes.set(xlabel=f"{metric} on test cascades, with its 95% interval", ylim=(-0.6, len(rows) - 0.4))
    return image.getvalue()


def time_plot(results: list[dict[str, Any]], metric: str) -> str:
    """Accuracy against fit time."""
    with _drawing() as (axes, image):
        for row in results:
            axes.plot(row["fit_seconds"], row[metric], linestyle="", label=row["method"], **_look(row["method"]))
        axes.set(xscale="log", xlabel="fit time in seconds", ylabel=f"{metric} on test cascades")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        _legend(axes)
    return image.getvalue()


def sweep_plot(rows: list[dict[str, Any]], setting: str, metric: str) -> str:
    with _drawing() as (axes, image):
        for method in dict.fromkeys(row["method"] for row in rows):
            points = [(row[setting], row[metric]) for row in rows if row["method"] == method]
            axes.plot(*zip(*points, strict=True), label=method, **_look(method))
        if setting != "dim":
            axes.set_xscale("log" if setting == "learning_rate" else "symlog")
        values = sorted({row[setting] for row in rows})
        axes.set_xticks(values, [f"{value:g}" for value in values])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set(xlabel=setting.replace("_", " "), ylabel=f"{metric} on validation cascades")
        _legend(axes)
    return image.getvalue()


def reliability_plot(bins: list[dict[str, Any]]) -> str:
    with _drawing(_NARROW, 3) as (axes, image):
        axes.axline((0, 0), (1, 1), color="grey", linewidth=1)
        axes.plot([row["predicted"] for row in bins], [row["adopted"] for row in bins], **_look("iae-plus"))
        axes.set(xlabel="predicted probability", ylabel="share who adopted", xlim=(0, 1), ylim=(0, 1))
    return image.getvalue()


def moments_plot(series: dict[str, Sequence[float]], label: str) -> str:
    """A line for each method, with a value for each moment of a backtest."""
    with _drawing(_NARROW, 3) as (axes, image):
        for number, (name, values) in enumerate(series.items()):
            look = _look(name) if name in METHODS else {"color": "black", "linestyle": _DASHES[number % len(_DASHES)]}
            axes.plot(range(1, len(values) + 1), values, label=name, markersize=3, **look)
        axes.set(xlabel="moment", ylabel=label)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    return image.getvalue()


def course_plot(course: Course, unit: str, length: float) -> str:
    """Time is shown in a `unit` of this `length`."""
    with _drawing(_NARROW, 2.1) as (axes, image):
        axes.step(course.past_time / length, course.past, where="post", color="black")
        axes.fill_between(course.future_time / length, course.low, course.high, color="C0", alpha=0.25, linewidth=0)
        axes.plot(course.future_time / length, course.typical, color="C0", linestyle="--")
        axes.axvline(0, color="grey", linewidth=1)
        axes.set(
            xlabel=f"{unit} from now", ylabel="shares", ylim=(0, 1.05 * max(course.high[-1], course.typical[-1], 1))
        )
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    return image.getvalue()


def coverage_plot(totals: Sequence[float]) -> str:
    with _drawing(_NARROW, 3) as (axes, image):
        axes.plot(range(len(totals) + 1), [0, *totals], color="C0")
        axes.set(xlabel="accounts watched", ylabel="later shares covered", xlim=(0, len(totals)), ylim=(0, 1))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter("{x:.0%}")
    return image.getvalue()


@contextmanager
def _drawing(width: float = 7, height: float = 3.4) -> Iterator[tuple[Axes, io.StringIO]]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, image = Figure((width, height), layout="constrained"), io.StringIO()
        yield figure.subplots(), image
        figure.savefig(image, format="svg", metadata={"Date": None})


def _look(method: str) -> dict[str, Any]:
    """A method looks the same in every plot. Outside predictions are black."""
    if method not in METHODS:
        return {"color": "black", "marker": "o"}
    number = METHODS.index(method)
    return {"color": f"C{number}", "marker": _MARKERS[number % len(_MARKERS)]}


def _legend(axes: Axes) -> None:
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
