"""Bar and line charts as SVG, on logarithmic scales."""

import io
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import matplotlib  # type: ignore
from matplotlib.figure import Figure  # type: ignore

from runs import BENCH_OWN, backends

COLOURS = ["#d55e00", "#e69f00", "#009e73", "#0072b2", "#cc79a7", "#56b4e9",
           "#8c6d31"]
Points = list[tuple[float, float]]


def number(value: float) -> str:
    """Three digits, or more before the point."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"


def colour(name: str) -> str:
    colours = dict(zip(backends(BENCH_OWN), cycle(COLOURS)), llvm="#222222")
    return colours.get(name.partition(" -j")[0], "#888888")


def chart(**settings: str) -> Any:
    figure = Figure(figsize=(4.6, 3.1), layout="constrained")
    return figure.add_subplot(xscale="log", **settings)


def svg(axes: Any) -> str:
    """The same figures give the same bytes."""
    text = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}):
        axes.figure.savefig(text, format="svg", metadata={"Date": None})
    return text.getvalue()


def bars(title: str, unit: str, values: Mapping[str, float]) -> str:
    axes = chart(title=title, xlabel=unit)
    drawn = axes.barh(list(values), list(values.values()),
                      color=[colour(name) for name in values])
    axes.bar_label(drawn, [number(value) for value in values.values()],
                   padding=3)
    axes.set_xlim(min(values.values()) / 3, max(values.values()) * 5)
    axes.invert_yaxis()
    return svg(axes)


def lines(title: str, x_label: str, series: Mapping[str, Points]) -> str:
    axes = chart(title=title, xlabel=x_label, yscale="log")
    for name, points in series.items():
        axes.plot(*zip(*points), label=name, color=colour(name))
    axes.legend(fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))
    return svg(axes)
